"""Read the times that platforms write: in the teacher's language, and with no time zone."""

import functools
import re

_CLOCK = r"(?<=\d{4})(\D+)(\d\d?)[_:.h ]?(\d\d)(?=\s?([AaPp]\.? ?[Mm]\.?)?$)"


@functools.cache
def read(text: str) -> str:
    """As `2027-01-09 13:05:00`, which sorts. It is "" if the text is no time, or reads two ways."""
    has_month = re.search(r"[^\W\d_]{3}|月|월|^\d{4}-\d\d-", text)
    if not (has_month and re.search(r"\d{4}", text)):
        return ""
    import dateparser  # slow to load, and most downloads have no need of it

    # A file's name can hold no colon.
    found = dateparser.parse(
        re.sub(_CLOCK, r"\1\2:\3", text),
        settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
    )
    return f"{found:%Y-%m-%d %H:%M:%S}" if found else ""
