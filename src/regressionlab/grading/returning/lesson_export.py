"""One lesson's share of an export: its marks, its feedback, and what the instructor must know."""

import os
from collections import defaultdict
from pathlib import Path

from regressionlab.grading import Refusal
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import markbook
from regressionlab.grading.gradebook.fact_table import WHOLE_CLASS
from regressionlab.grading.intake import hand_ins, names, roster_headings
from regressionlab.grading.intake.moodle_status import Status
from regressionlab.grading.intake.roster_links import RosterLinks
from regressionlab.grading.intake.rosters import Person, Roster
from regressionlab.grading.returning import feedback, feedback_zips, report, steps, uploads
from regressionlab.grading.returning.pages import number
from regressionlab.grading.running.exam import Exam


class LessonExport:
    def __init__(self, assignment: Assignment, roster: Roster | None) -> None:
        """This reads the marks, and brings the feedback pages and the report up to date."""
        self.assignment, self._exam = assignment, Exam(assignment)
        self.lines: list[str] = []
        self._links: RosterLinks | None = None
        self._withheld: dict[Person, str] = {}  # why the platform should not get a finished mark
        self._uploaded: set[str] = set()
        with markbook.opened(self._exam) as book:
            if roster:
                self._links = RosterLinks(assignment, assignment.students(), roster)
                self._consult(self._links)
                report.note_absent(book, self._links)
            self.known = book.of_class()
            if not self.known:
                raise Refusal(
                    f"There are no submissions of {assignment.name}. "
                    "Run `regressionlab grade` first."
                )
            self.named_column: str = book.facts.of_class("column", "")
            feedback.write(assignment, self.known)
            report.write(book, self.known)
        self._say_what_is_unfinished()
        self._say_who_is_late()

    def remember_column(self, heading: str) -> None:
        with markbook.opened(self._exam) as book, book.facts.transaction():
            book.facts.put(WHOLE_CLASS, "column", heading)

    def fill(self, column: int, platform: str) -> uploads.Filled:
        assert self._links
        withheld = self._withheld if platform != "csv" else {}
        filled = uploads.fill(self.assignment, self.known, self._links, column, withheld)
        self._uploaded = {self._links.students[person] for person in filled.scores}
        self.lines += filled.notes
        if platform != "csv" and not filled.knows_the_maximum:
            self.lines.append(f"Make sure that it is out of {self.assignment.points:g} there.")
        if platform == "canvas" and any(own.penalty.points for own in filled.marks.values()):
            self.lines.append(steps.CANVAS_LATE_POLICY)
        return filled

    def write_feedback(self, folder: Path, platform: str) -> dict[str, Path]:
        """Return the zip for each platform that takes one."""
        finished = {student for student, own in self.known.items() if not own.unfinished}
        withheld = {self._links.students[p] for p in self._withheld} if self._links else set()
        zips, reached = feedback_zips.write(
            self.assignment, self.known, finished - withheld, self._links, folder
        )
        if platform == "blackboard":
            reached |= self._uploaded
        if others := sorted(finished - reached):
            pages = os.path.relpath(self.assignment.folder("feedback", "*"))
            self.lines.append(f"No upload has the feedback for {_some(others)}. It is in {pages}")
            if not self._links:
                self.lines.append("Moodle's and Blackboard's uploads of feedback need --roster.")
        return zips

    def _consult(self, links: RosterLinks) -> None:
        """Take in what a worksheet says of the work, and say what the roster casts doubt on."""
        search, roster = links.search, links.search.roster
        senders = [one.sender for one in links.hand_ins.values() if one.sender.platform == "moodle"]
        if roster.platform == "moodle" and senders and not search.is_own(senders[0]):
            self.lines.append(
                "The worksheet's numbers are not the download's. Is it another week's?"
            )
        has_newer_work = links.take_listings()
        for person, student in links.students.items():
            now = hand_ins.current(self.assignment, student)
            if Status(roster.cell(person.row, "status")).is_reopened:
                self._withheld[person] = (
                    "their submission was reopened, and the new attempt is empty. "
                    "The mark is for the attempt before it"
                )
            elif person in has_newer_work:
                self._withheld[person] = (
                    "the worksheet says that they have handed in again since your download. "
                    "Download again, and grade"
                )
            elif roster.is_locked(person):
                self._withheld[person] = (
                    "Moodle says that their grade cannot be changed. In its gradebook, clear the "
                    "lock or the override, and download the worksheet again"
                )
            elif now.is_draft:
                self.lines.append(f"{person} has only a draft on Moodle, which was graded.")
            is_lone_on_canvas = now.sender.platform == "canvas" and not now.team
            if is_lone_on_canvas and person.name and not _could_be(now.sender.name, person.name):
                self.lines.append(
                    f"{person} handed in as {now.sender.name}. If that is a group, name its "
                    "members in a Group column of the roster, so that all get the mark."
                )

    def _say_what_is_unfinished(self) -> None:
        for student, own in self.known.items():
            for mark in own.marks.values():
                if mark.is_disputed:
                    name = mark.question.name
                    self.lines.append(
                        f"Markers differ on {name} of {student}. The first mark stands."
                    )
            if own.unfinished:
                self.lines.append(f"No mark for {student}: {own.unfinished}")

    def _say_who_is_late(self) -> None:
        doubts = defaultdict(list)
        for student, own in self.known.items():
            if own.unfinished:
                continue
            if own.penalty.points:
                who = student if own.name == student else f"{own.name} ({student})"
                change = f"from {number(own.earned)} to {number(own.total)}"
                self.lines.append(f"A late penalty lowers the mark of {who} {change}.")
            elif own.penalty.doubt:
                doubts[own.penalty.doubt].append(student)
        for doubt, students in doubts.items():
            self.lines.append(
                f"No late penalty for {_some(students)}. Lateness is not known, since {doubt}."
            )


def _could_be(mangled: str, name: str) -> bool:
    """Canvas may drop letters from a name, or turn it round, but it adds none."""
    return set(names.on_canvas(mangled)) <= {*names.on_canvas(name), *roster_headings.squash(name)}


def _some(students: list[str]) -> str:
    more = f" and {len(students) - 10} more" if len(students) > 10 else ""
    return ", ".join(students[:10]) + more
