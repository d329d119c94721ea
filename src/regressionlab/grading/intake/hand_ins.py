"""Where each submission came from, and everything that has been taken in before it."""

import json
import re
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from regressionlab.grading import workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.intake.moodle_status import Status
from regressionlab.grading.intake.names import Identity, Sender

_FILE = ".origin.json"


@dataclass
class HandIn:
    """One student's work, as it came in one download."""

    sender: Sender
    attempt: str = ""  # sorts by time, among those of one platform
    digest: str = ""
    late: bool = False
    person: Identity | None = None  # whom a roster took the sender for
    team: str = ""
    listed: str = ""  # when a Moodle worksheet says that it was handed in
    status: str = ""  # what else the worksheet says of it
    address: str = ""  # how the platform's upload of feedback names it
    packed: list[int] = field(default_factory=list)  # when the download was made, roughly
    may_lack_files: bool = False  # whether only some files of the attempt were kept

    @property
    def time(self) -> datetime | None:
        """When it was handed in, by the platform's own clock."""
        is_dated = self.sender.platform in ("blackboard", "brightspace")
        numbers = re.findall(r"\d+", self.attempt if is_dated else self.listed)
        try:
            return datetime.strptime(" ".join(numbers).lstrip("0"), "%Y %m %d %H %M %S")
        except ValueError:
            return None

    @property
    def is_draft(self) -> bool:
        return Status(self.status).is_draft

    def with_listing(self, listed: str, status: str) -> "HandIn":
        """With what a worksheet says of it, unless a later one has spoken already."""
        if listed < self.listed or Status(status).is_reopened:
            return self
        return replace(self, listed=listed, status=status or self.status)


def current(assignment: Assignment, student: str) -> HandIn:
    """Of the work that is there now."""
    return noted_in(assignment.folder("submitted", student)) or HandIn(Sender("", student))


def history(assignment: Assignment, student: str, name: str = "") -> list[HandIn]:
    """Oldest first, for this assignment or the one called `name`. The exchange adds nothing."""
    name = name or assignment.name
    found = list(map(_parse, workspace.read_json(history_file(assignment, student, name), [])))
    now = noted_in(assignment.folder("submitted", student).with_name(name))
    return found if not now or now in found[-1:] else [*found, now]


def latest(hand_ins: list[HandIn]) -> HandIn | None:
    """The last that came from a platform, or else the last."""
    found = [hand_in for hand_in in hand_ins if hand_in.sender.platform] or hand_ins
    return found[-1] if found else None


def everyone(assignment: Assignment) -> list[tuple[str, str]]:
    """Each student and assignment for which there is work, or has been."""
    submitted = assignment.folder("submitted", "x").parents[1].glob("[!.]*/[!.]*")
    pairs = {(path.parent.name, path.name) for path in submitted if path.is_dir()}
    histories = (assignment.work / "origins").glob("*/[!.]*.json")
    return sorted(pairs | {(path.stem, path.parent.name) for path in histories})


def replaced_work(assignment: Assignment, student: str, name: str = "") -> Path:
    """The folder in which it is kept."""
    return assignment.work / "replaced" / student / (name or assignment.name)


def note_in(folder: Path, hand_in: HandIn) -> None:
    workspace.write(folder / _FILE, json.dumps(asdict(hand_in)))


def remember(assignment: Assignment, student: str, hand_ins: list[HandIn], name: str = "") -> None:
    """Outside the submission's folder, which collecting from the exchange deletes."""
    text = json.dumps([asdict(hand_in) for hand_in in hand_ins])
    workspace.write(history_file(assignment, student, name or assignment.name), text)


def restate(assignment: Assignment, student: str, hand_in: HandIn) -> None:
    """For the work that is there now, of which a roster or a later download has told more."""
    *earlier, now = history(assignment, student)
    if hand_in != now:
        note_in(assignment.folder("submitted", student), hand_in)
        kept = [] if now.sender.platform == hand_in.sender.platform else [now]
        remember(assignment, student, [*earlier, *kept, hand_in])


def has_an_earlier_works_time(assignment: Assignment, student: str, now: HandIn) -> bool:
    """As happens when the worksheet is older than the download."""
    earlier = history(assignment, student) if now.listed else []
    return any(old.listed == now.listed and old.digest != now.digest for old in earlier)


def history_file(assignment: Assignment, student: str, name: str) -> Path:
    return assignment.work / "origins" / name / f"{student}.json"


def noted_in(folder: Path) -> HandIn | None:
    # Work from the exchange has a timestamp, and its other files are the student's own.
    if not (folder / _FILE).exists() or (folder / "timestamp.txt").exists():
        return None
    return _parse(json.loads((folder / _FILE).read_bytes()))


def _parse(fields: dict[str, Any]) -> HandIn:
    sender, person = fields.pop("sender"), fields.pop("person", None)
    return HandIn(Sender(**sender), person=person and Identity(**person), **fields)
