"""What the `Status` column of a Moodle worksheet says, as in "Submitted - 10 hours 7 mins late"."""

import re
from dataclasses import dataclass

_SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
_LENGTH = rf"(\d+) ({'|'.join(_SECONDS)})s?\b"


@dataclass(frozen=True)
class Status:
    text: str

    @property
    def is_draft(self) -> bool:
        return self.text.startswith("Draft")

    @property
    def is_reopened(self) -> bool:
        """There is a new attempt, to which the student has added nothing."""
        return self.text.startswith("Reopened")

    # In any language, only two remarks have digits: an extension has a year, and lateness has none.
    @property
    def has_extension(self) -> bool:
        return bool(re.search(r"\d{4}", self.text))

    @property
    def is_late(self) -> bool:
        return bool(self._lateness)

    @property
    def seconds_late(self) -> tuple[float, float] | None:
        """Bounds, since Moodle gives only the two largest units. None if it is not in English."""
        units = [(int(n), _SECONDS[unit]) for n, unit in re.findall(_LENGTH, self._lateness)]
        if not (units and self._lateness.endswith(" late")):
            return None
        least = sum(count * seconds for count, seconds in units)
        return least, least + units[-1][1]

    @property
    def _lateness(self) -> str:
        remarks = [remark for remark in self.text.split(" - ") if re.search(r"\d", remark)]
        return next((remark for remark in remarks if not re.search(r"\d{4}", remark)), "")
