"""Read marks out of the gradebook, and say which of them are finished."""

from dataclasses import dataclass, field
from typing import Any

from nbgrader import api

from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import penalties, records, rows
from regressionlab.grading.gradebook.records import Entry, Record
from regressionlab.grading.intake import reading
from regressionlab.grading.master import Question
from regressionlab.grading.running.exam import Exam

UNMARKED = "it is not marked yet"


@dataclass
class Mark:
    question: Question
    auto: float | None
    manual: float | None
    extra: float = 0.0
    waits: str = ""  # why there is no score
    comment: str = ""
    comment_is_old: bool = False  # whether it was made on an earlier answer
    basis: str = ""
    verdict: dict[str, str] = field(default_factory=dict)

    @property
    def score(self) -> float | None:
        given = self.auto if self.manual is None else self.manual
        return None if self.waits or given is None else given + self.extra


@dataclass
class Marks:
    name: str
    record: Record
    problem: str = ""
    marks: dict[str, Mark] = field(default_factory=dict)
    lateness: penalties.Penalty = field(default_factory=penalties.Penalty)

    @property
    def penalty(self) -> float:
        return self.lateness.points

    @property
    def notes(self) -> list[str]:
        return [*self.record.notes, *self.lateness.notes]

    @property
    def earned(self) -> float:
        return round(float(sum(mark.score or 0 for mark in self.marks.values())), 10)

    @property
    def total(self) -> float:
        return max(self.earned - self.penalty, 0.0)

    @property
    def waiting(self) -> int:
        return sum(mark.score is None for mark in self.marks.values())

    @property
    def unfinished(self) -> str:
        """Why this mark must not be uploaded yet, or "" if it may."""
        odd = [m for m in self.marks.values() if m.waits not in ("", UNMARKED)]
        reasons = "".join(f"; {mark.question.name}: {mark.waits}" for mark in odd)
        waits = f"waits for manual marks on {self.waiting} of its answers{reasons}"
        late = f"its late penalty is not known, since {self.lateness.doubt}" * self.lateness.waits
        return self.problem or (waits if self.waiting else late)


def of_class(
    assignment: Assignment, book: Any, only: str | None = None, exam: Exam | None = None
) -> dict[str, Marks]:
    """Everyone who has handed something in, or `only` one of them."""
    rule = penalties.Rule(assignment, book, only)
    grade, run = api.Grade, book.db.execute
    columns = grade.auto_score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade
    grades = {
        (s, key): row for s, key, *row in run(rows.of_class(assignment, grade, *columns, only=only))
    }
    texts = run(rows.of_class(assignment, api.Comment, api.Comment.manual_comment, only=only))
    comments = {(student, key): text for student, key, text in texts}
    people = book.db.query(api.Student.id, api.Student.first_name, api.Student.last_name)
    names = {student: " ".join(filter(None, name)) for student, *name in people}
    commented = {key: rows.commented_cell(assignment, key) for key in assignment.questions}
    exam = exam or Exam(assignment)
    known = {}
    for student in [only] if only else sorted({*assignment.students(), *(s for s, _ in grades)}):
        record = records.load(assignment, student)
        known[student] = own = Marks(names.get(student) or student, record)
        for key, question in assignment.questions.items():
            if (student, key) in grades and key in record.entries:
                comment = comments.get((student, commented[key])) or ""
                own.marks[key] = mark_of(
                    question, record.entries[key], grades[student, key], comment
                )
        is_whole = record.problem or len(own.marks) == len(assignment.questions)
        if record.work != reading.fingerprint(
            reading.files_in(assignment.folder("submitted", student))
        ):
            own.problem = "has not been graded since the work changed"
        elif not (is_whole and record.is_for(exam)):
            own.problem = "has not been graded since the questions or their checks changed"
        else:
            own.problem = record.problem
        earned = dict.fromkeys((master.name for master in assignment.masters), 0.0)
        for mark in own.marks.values():
            earned[mark.question.notebook] += mark.score or 0
        own.lateness = rule.of(student, earned.values())
    return known


def mark_of(question: Question, entry: Entry, grade: list[Any], comment: str) -> Mark:
    auto, manual, extra, is_flagged = grade
    mark = Mark(
        question, auto, manual, extra or 0.0, "", comment, False, entry.basis, entry.verdict
    )
    if is_flagged and entry.marked:
        changed = "the answer or its verdict changed" if entry.marked[0] != entry.basis else ""
        mark.waits = f"{changed or 'its points were lowered'} after it was marked"
    elif auto is None and manual is None:
        mark.waits = entry.waits or UNMARKED
    if comment and entry.comment:
        mark.comment_is_old = entry.comment[0] == comment and entry.comment[1] != entry.basis
    return mark
