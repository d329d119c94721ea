"""How late a student's work is. A download often gives only bounds on that."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from nbgrader import api

from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook.fact_table import FactTable
from regressionlab.grading.gradebook.facts import StudentFacts
from regressionlab.grading.gradebook.time_zones import Platform
from regressionlab.grading.intake import hand_ins
from regressionlab.grading.intake.hand_ins import HandIn
from regressionlab.grading.intake.moodle_status import Status

_A_MINUTE, _A_YEAR = 60, timedelta(days=365).total_seconds()
_FURTHEST_ZONES = [timezone(timedelta(hours=hours)) for hours in (14, -12)]
_GIVE_A_TIME = (
    "put the time in timestamp.txt in their folder in work/submitted, as in "
    "2027-01-10 08:00:00 America/Chicago, and grade again"
)


@dataclass(frozen=True)
class Lateness:
    """In seconds."""

    least: float = 0
    most: float = 0
    doubt: str = ""  # why those differ, and what would settle it

    @classmethod
    def unknown(cls, doubt: str) -> "Lateness":
        return cls(0, _A_YEAR, doubt)

    @property
    def is_unknown(self) -> bool:
        return (self.least, self.most) == (0, _A_YEAR)


class Clock:
    """It has one assignment's due date and extensions, as they were when it was made."""

    def __init__(self, assignment: Assignment, db: Any, facts: FactTable) -> None:
        self._assignment = assignment
        self.zone = Platform(parent=assignment.course.parent).zone()
        is_ours = api.Assignment.name == assignment.name
        self._due: datetime | None = db.query(api.Assignment.duedate).filter(is_ours).scalar()
        self._due_that_we_set = facts.of_class("due date", "")
        work = api.SubmittedAssignment
        extensions = db.query(work.student_id, work.extension).join(api.Assignment).filter(is_ours)
        self._extensions: dict[str, timedelta] = {s: extra for s, extra in extensions if extra}
        self._set_due_date = f'`regressionlab due {assignment.name} "DATE TIME ZONE"`'

    def lateness(self, student: str, facts: StudentFacts) -> Lateness:
        dues = self._due_dates(student, facts)
        if facts.grading.timestamp:
            handed_in = datetime.fromisoformat(facts.grading.timestamp).replace(tzinfo=UTC)
            return self._between([handed_in], dues) if dues else Lateness()
        hand_in = hand_ins.current(self._assignment, student)
        is_extended = student in self._extensions or bool(facts.extension)
        if hand_in.sender.platform == "canvas":
            return _by_canvas(hand_in, is_extended)
        lateness = self._by_the_time(hand_in, dues)
        if hand_in.status:
            lateness = self._with_status(lateness, Status(hand_in.status), is_extended)
        if hand_ins.has_an_earlier_works_time(self._assignment, student, hand_in):
            doubt = "the worksheet is older than the work: give a new one"
            return Lateness(lateness.least, _A_YEAR, doubt)
        return lateness

    def _due_dates(self, student: str, facts: StudentFacts) -> list[datetime]:
        """Each that the instructor may have meant, earliest first.

        nbgrader takes a due date with no zone, or with one like `CST`, to be in UTC. So unless we
        set it ourselves, it may be meant for the platform's zone, where it falls later.
        """
        dues = []
        if self._due:
            due = self._due + self._extensions.get(student, timedelta())
            dues.append(due.replace(tzinfo=UTC))
            if self.zone and self._due.isoformat() != self._due_that_we_set:
                dues.append(max(due.replace(tzinfo=self.zone), dues[0]))
        if facts.extension:
            own = datetime.fromisoformat(facts.extension).replace(tzinfo=UTC)
            return [max(due, own) for due in dues] or [own]
        return dues

    def _between(self, times: list[datetime], dues: list[datetime]) -> Lateness:
        """The work came at one of the `times`, and was due at one of the `dues`."""
        late = [max(time.timestamp() - due.timestamp(), 0) for time in times for due in dues]
        doubt = (
            f"nbgrader has the due date as {dues[0]:%Y-%m-%d %H:%M} UTC, which may be meant for "
            f"your own zone: set it with {self._set_due_date}"
        )
        return Lateness(min(late), max(late), doubt)

    def _by_the_time(self, hand_in: HandIn, dues: list[datetime]) -> Lateness:
        if not dues:
            return Lateness.unknown(f"there is no due date: give one with {self._set_due_date}")
        if not (local := hand_in.time):
            is_moodle = hand_in.sender.platform == "moodle"
            step = "give the assignment's worksheet as --roster" if is_moodle else _GIVE_A_TIME
            return Lateness.unknown(f"the work came with no time: {step}")
        # The hour in which clocks go back comes twice.
        zones = [self.zone] if self.zone else _FURTHEST_ZONES
        times = [local.replace(tzinfo=zone, fold=fold) for zone in zones for fold in (0, 1)]
        lateness = self._between(times, dues)
        if len({time.timestamp() for time in times}) == 1:
            return lateness
        step = _GIVE_A_TIME if self.zone else "set c.Platform.timezone in nbgrader_config.py"
        return replace(lateness, doubt=f"the time {local:%Y-%m-%d %H:%M} has no zone: {step}")

    def _with_status(self, by_time: Lateness, status: Status, is_extended: bool) -> Lateness:
        """Moodle says whether work is late, with no need of a zone, and in English how late."""
        if not status.is_late:
            return Lateness()
        if is_extended:  # here, which Moodle does not know
            return by_time
        if status.has_extension:
            by_time = Lateness.unknown(f"it is past their extension on Moodle: {_GIVE_A_TIME}")
        least, most = status.seconds_late or (1, _A_YEAR)
        latest = by_time.most + _A_MINUTE  # the worksheet's times have no seconds
        is_on_time_here = not by_time.most and not status.seconds_late
        if by_time.least > most or latest < least or is_on_time_here:
            doubt = (
                f"Moodle says {status.text!r}, which its time and our due date do not bear out: "
                f"check c.Platform.timezone, and {self._set_due_date}"
            )
            return Lateness(min(least, by_time.least), max(least, by_time.most), doubt)
        least = max(least, by_time.least)
        most = least if status.seconds_late else max(least, by_time.most)
        return Lateness(least, most, by_time.doubt)


def _by_canvas(hand_in: HandIn, is_extended: bool) -> Lateness:
    """Canvas gives no time."""
    if not hand_in.late:
        return Lateness()
    if is_extended:
        doubt = "Canvas says LATE, but not whether it is past their extension"
        return Lateness.unknown(f"{doubt}: {_GIVE_A_TIME}")
    return Lateness(1, _A_YEAR, f"Canvas says LATE, but not how late: {_GIVE_A_TIME}")
