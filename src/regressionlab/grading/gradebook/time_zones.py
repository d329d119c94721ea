"""The zone of the times that platforms write, and reading a time that an instructor types."""

import re
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from traitlets import Unicode
from traitlets.config import Configurable

from regressionlab.grading import Refusal

EXAMPLE = "2027-01-10 23:59 America/Chicago"


class Platform(Configurable):
    """Its settings go in `nbgrader_config.py`, as `c.Platform.timezone = "Europe/Paris"`."""

    timezone = Unicode("", help="The zone of the times in downloads.").tag(config=True)

    def zone(self) -> tzinfo | None:
        return _zone(self.timezone, "c.Platform.timezone") if self.timezone else None


def _zone(name: str, source: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise Refusal(f"{source} is {name!r}. Give a name like 'America/Chicago'.") from None


def in_utc(typed: str, usual_zone: tzinfo | None) -> datetime:
    """With no zone attached, which is how nbgrader keeps a time."""
    found = re.fullmatch(r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?)(?: +(\S+))?", typed.strip())
    try:
        local = datetime.fromisoformat(found[1] if found else "")
    except ValueError:
        raise Refusal(f'{typed!r} is not a time like "{EXAMPLE}".') from None
    zone = _zone(found[2], "The time's zone") if found and found[2] else usual_zone
    if zone is None:
        raise Refusal(f'Say which zone {typed!r} is in, as in "{EXAMPLE}".')
    return local.replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)
