"""The one way to an assignment's marks. It joins the facts, the rules and nbgrader's copy."""

import contextlib
import json
import shlex
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import text

from regressionlab.grading import workspace
from regressionlab.grading.gradebook import nbgrader_cells, upgrading
from regressionlab.grading.gradebook.fact_table import WHOLE_CLASS, FactTable
from regressionlab.grading.gradebook.facts import UNKNOWN_EXAM, Grading, StudentFacts
from regressionlab.grading.gradebook.lateness import Clock
from regressionlab.grading.gradebook.marks import Marks, mark_of
from regressionlab.grading.gradebook.nbgrader_rows import StudentRows
from regressionlab.grading.gradebook.penalties import LateRule
from regressionlab.grading.gradebook.rubrics import RubricStore
from regressionlab.grading.intake import submitted_files
from regressionlab.grading.running.exam import Exam

_NAME = text("SELECT first_name, last_name FROM student WHERE id = :student")
_FOLDER_IS_GONE = (
    "their folder is gone from work/submitted. Put it back or, if they have left the course, "
    "run `nbgrader db student remove {student} --force`"
)


@contextlib.contextmanager
def opened(exam: Exam) -> Iterator["MarkBook"]:
    with exam.assignment.gradebook() as gradebook:
        yield MarkBook(exam, gradebook)


class MarkBook:
    def __init__(self, exam: Exam, gradebook: Any) -> None:
        """`gradebook` is nbgrader's."""
        self.exam, self.assignment, self.gradebook = exam, exam.assignment, gradebook
        self.facts = FactTable(gradebook.db, self.assignment.name)
        upgrading.convert(self.assignment, gradebook.db, self.facts)
        self.rubrics = RubricStore(self.assignment, self.facts)
        self._late_rule = LateRule(self.assignment)
        self.clock = Clock(self.assignment, gradebook.db, self.facts)

    def students(self) -> list[str]:
        """Everyone who has work here, or had some when it was graded."""
        graded = self.gradebook.db.query(api.SubmittedAssignment.student_id).join(api.Assignment)
        graded = graded.filter(api.Assignment.name == self.assignment.name)
        return sorted({*self.assignment.students(), *(student for (student,) in graded)})

    def of_class(self) -> dict[str, Marks]:
        self.clock = Clock(self.assignment, self.gradebook.db, self.facts)
        return {student: self.of_student(student) for student in self.students()}

    def of_student(self, student: str) -> Marks:
        """Their marks as they are now, which nbgrader's rows are also made to show."""
        folder = self.assignment.folder("submitted", student)
        files_digest = submitted_files.fingerprint(submitted_files.files_in(folder))
        with self.facts.transaction():
            facts, rows = self._read(student)
            own = self._derive(student, facts)
            if not folder.is_dir():
                own.problem = _FOLDER_IS_GONE.format(student=shlex.quote(student))
            elif facts.grading.files_digest != files_digest:
                own.problem = "has not been graded since the work changed"
            self._copy(student, facts, own, rows)
        return own

    @contextlib.contextmanager
    def changing(self, student: str) -> Iterator[Marks]:
        """A transaction in which to store judgements. It gives the marks from before them.

        Those do not say whether the student's files have changed, since a key press cannot wait
        for the files to be read.
        """
        with self.facts.transaction():
            facts, rows = self._read(student)
            yield self._derive(student, facts)
            facts = self.facts.of_student(student)
            self._copy(student, facts, self._derive(student, facts), rows)

    def grading_of(self, student: str) -> Grading:
        return self.facts.of_student(student).grading

    def save_grading(self, student: str, grading: Grading) -> None:
        with self.facts.transaction():
            facts, rows = self._read(student)
            facts.grading = grading
            self.facts.put(student, "grading", grading)
            self._read_back(student, facts, rows)  # marks given under stock nbgrader, if any
            if not grading.problem:
                rows.add_missing(grading.timestamp)
            self._copy(student, facts, self._derive(student, facts), rows)

    def register(self) -> None:
        """Give nbgrader today's cells and points, and remember what students have been given."""
        with self.facts.transaction():
            for student in self.students():
                self._read(student)  # while the rows are still those that the formgrader showed
            nbgrader_cells.register(self.assignment, self.gradebook)
            if not self.first_cells:
                cells = nbgrader_cells.registered(self.assignment, self.gradebook.db)
                self.facts.put(WHOLE_CLASS, "first cells", sorted(cells))
        texts = sorted(self.assignment.given_texts)
        workspace.write(self.assignment.given_texts_file, json.dumps(texts))

    @property
    def first_cells(self) -> set[str]:
        """The keys of the cells that the first release had."""
        return set(self.facts.of_class("first cells", []))

    def set_due_date(self, when: datetime, student: str | None) -> None:
        """For the class, or for one student. `when` is in UTC, with no zone, as nbgrader has it."""
        with self.facts.transaction():
            if student:
                self.facts.put(student, "extension", when.isoformat())
            else:
                nbgrader_cells.entry_of(self.assignment, self.gradebook).duedate = when
                self.facts.put(WHOLE_CLASS, "due date", when.isoformat())
        self.clock = Clock(self.assignment, self.gradebook.db, self.facts)

    def _read(self, student: str) -> tuple[StudentFacts, StudentRows]:
        facts = self.facts.of_student(student)
        rows = StudentRows(self.gradebook.db, self.assignment.name, student)
        self._read_back(student, facts, rows)
        return facts, rows

    def _read_back(self, student: str, facts: StudentFacts, rows: StudentRows) -> None:
        edits = rows.read_back(facts)
        for judgement in edits:
            self.facts.add(student, judgement)
            facts.judgements.append(judgement)
        if edits:
            self.facts.put(student, "copied", facts.copied)

    def _derive(self, student: str, facts: StudentFacts) -> Marks:
        rubrics = self.rubrics.read()
        marks = {
            key: mark_of(question, rubrics[key], facts)
            for key, question in self.assignment.questions.items()
            if key in facts.grading.results
        }
        own = Marks(self._name_of(student), facts.grading, marks, self._problem(facts.grading))
        earned = dict.fromkeys((master.name for master in self.assignment.masters), 0.0)
        for mark in marks.values():
            earned[mark.question.notebook] += mark.score or 0
        own.penalty = self._late_rule.penalty(student, earned, self.clock.lateness(student, facts))
        return own

    def _problem(self, grading: Grading) -> str:
        if grading.exam_digest == UNKNOWN_EXAM:
            graded = {(key, result.points) for key, result in grading.results.items()}
            asked = {(key, question.points) for key, question in self.assignment.questions.items()}
            is_current = asked <= graded or bool(grading.problem)
        else:
            is_current = grading.exam_digest == self.exam.marks_depend_on
        if not is_current:
            return "has not been graded since the questions or their checks changed"
        return grading.problem

    def _name_of(self, student: str) -> str:
        found = self.gradebook.db.connection().execute(_NAME, {"student": student}).first()
        return " ".join(filter(None, found or ())) or student

    def _copy(self, student: str, facts: StudentFacts, own: Marks, rows: StudentRows) -> None:
        before = dict(facts.copied)
        if not own.problem and own.marks.keys() - rows.grades.keys():
            rows.add_missing(facts.grading.timestamp)
        rows.write(facts, own)
        if facts.copied != before:
            self.facts.put(student, "copied", facts.copied)
