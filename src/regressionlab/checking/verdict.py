"""What a check concludes."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from regressionlab.checking.key import Case


class Status(StrEnum):
    RIGHT = "right"
    NOT_ATTEMPTED = "not attempted"
    CRASHED = "crashed"
    FORM = "not in the form asked for"
    WRONG = "not right yet"
    UNDECIDED = "could not be judged"  # the lesson's own code raised


@dataclass
class Verdict:
    """`message` never quotes a case, so feedback shows it. `details` do, so feedback does not."""

    name: str
    status: Status
    message: str = ""
    slip: str = ""
    details: list[tuple[str, str]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # a formula's lines, as LaTeX
    wrong_line: int | None = None
    failure: tuple[Case, Any] | None = None  # a case and its wrong result, for the picture
    failed: list[int] = field(default_factory=list)  # which of a function's cases
    suspects: list[tuple[str, str]] = field(default_factory=list)  # lines of code, with advice
    steps: list[tuple[str, str, bool]] = field(default_factory=list)  # name, value, and if reached
    doubt: str = ""  # why the fault may be the lesson's, so that a person must give the mark

    @property
    def right(self) -> bool:
        return self.status is Status.RIGHT
