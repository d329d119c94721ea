"""nbgrader's grades and comments are a copy of our marks, for the formgrader to show.

We remember what we copied. A row that differs from that was edited in the formgrader, and is read
back as one more judgement.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import text, update

from regressionlab.grading.gradebook.facts import Judgement, Score, StudentFacts
from regressionlab.grading.gradebook.marks import Mark, Marks

_OF_ONE_STUDENT = """
    JOIN submitted_notebook AS handed_in ON handed_in.id = own.notebook_id
    JOIN submitted_assignment AS submission ON submission.id = handed_in.assignment_id
    JOIN assignment ON assignment.id = submission.assignment_id
    JOIN notebook ON notebook.id = handed_in.notebook_id
    JOIN base_cell AS cell ON cell.id = own.cell_id
    LEFT JOIN grade_cells ON grade_cells.id = cell.id
    LEFT JOIN task_cells ON task_cells.id = cell.id
    WHERE assignment.name = :assignment AND submission.student_id = :student
"""
_GRADES = text(f"""
    SELECT own.*, notebook.name AS notebook, cell.name AS cell, handed_in.late_submission_penalty,
        COALESCE(grade_cells.max_score, task_cells.max_score) AS points
    FROM grade AS own {_OF_ONE_STUDENT}
""")
_COMMENTS = text(f"""
    SELECT own.*, notebook.name AS notebook, cell.name AS cell
    FROM comment AS own {_OF_ONE_STUDENT}
""")
_CELLS = text("""
    SELECT notebook.id AS notebook_id, notebook.name AS notebook, cell.id, cell.name, cell.type
    FROM base_cell AS cell
    JOIN notebook ON notebook.id = cell.notebook_id
    JOIN assignment ON assignment.id = notebook.assignment_id
    WHERE assignment.name = :assignment
""")
_SET_GRADE = text("""
    UPDATE grade SET auto_score = :auto_score, manual_score = :manual_score,
        extra_credit = :extra_credit, needs_manual_grade = :needs_manual_grade
    WHERE id = :id
""")
_SET_COMMENT = text("""
    UPDATE comment SET auto_comment = :auto_comment, manual_comment = :manual_comment WHERE id = :id
""")
_SET_PENALTY = text("UPDATE submitted_notebook SET late_submission_penalty = :late WHERE id = :id")


@dataclass
class _Copy:
    """What a question's rows held when we last saw them, and the score behind that."""

    row_id: str
    manual_score: float | None = None
    extra_credit: float | None = None
    needs_manual_grade: bool = False
    manual_comment: str | None = None
    score: dict[str, Any] = field(default_factory=dict)
    marker: str = ""


class StudentRows:
    """One student's rows for one assignment, as they are within a transaction."""

    def __init__(self, db: Any, assignment: str, student: str) -> None:
        self._run = db.connection().execute
        self._whose = {"assignment": assignment, "student": student}
        self._read()

    def _read(self) -> None:
        self.grades, self.comments = self._by_key(_GRADES), self._by_key(_COMMENTS)

    def _by_key(self, query: Any) -> dict[str, Any]:
        return {f"{row.notebook}/{row.cell}": row for row in self._run(query, self._whose)}

    def read_back(self, facts: StudentFacts) -> list[Judgement]:
        """What has been typed in the formgrader since the last copy. Each is given only once."""
        edits = []
        for key in sorted(self.grades.keys() & facts.grading.results.keys()):
            grade, result = self.grades[key], facts.grading.results[key]
            known = facts.copied.get(key)
            copy = _Copy(**known) if known and known["row_id"] == grade.id else _Copy(grade.id)
            edit = Judgement(key, result.version, grade.points)
            edit.score, edit.marker = _score_typed(grade, copy)
            comment = self.comments.get(result.answer_cell)
            if comment and comment.manual_comment != copy.manual_comment:
                edit.comment = (comment.manual_comment or "").strip()
            if edit.score is not None or edit.comment is not None:
                edits.append(edit)
                self.note_as_copied(facts, key, edit.score or Score(**copy.score), edit.marker)
        return edits

    def note_as_copied(self, facts: StudentFacts, key: str, score: Score, marker: str) -> None:
        """Take a question's rows, as they stand, for a copy of this score."""
        grade = self.grades[key]
        comment = self.comments.get(facts.grading.results[key].answer_cell)
        copy = _Copy(
            grade.id,
            grade.manual_score,
            grade.extra_credit,
            bool(grade.needs_manual_grade),
            comment.manual_comment if comment else None,
            vars(score),
            marker,
        )
        facts.copied[key] = vars(copy)

    def write(self, facts: StudentFacts, own: Marks) -> None:
        grades, comments, penalties = [], [], {}
        marks = {key: mark for key, mark in own.marks.items() if key in self.grades}
        for key, mark in marks.items():
            row = self.grades[key]
            grades += _if_changed(row, _as_grade(mark, is_current=not own.problem))
            comments += _if_changed(self.comments.get(mark.result.answer_cell), _as_comment(mark))
            penalty = own.penalty.by_notebook.get(row.notebook) or None
            if penalty != row.late_submission_penalty:
                penalties[row.notebook_id] = {"id": row.notebook_id, "late": penalty}
        if grades:
            self._run(_SET_GRADE, grades)
        if comments:
            self._run(_SET_COMMENT, comments)
        if penalties:
            self._run(_SET_PENALTY, list(penalties.values()))
        if grades or comments:
            self._read()
        for key, mark in marks.items():
            self.note_as_copied(facts, key, mark.earlier or mark.given, mark.marker)

    def add_missing(self, timestamp: str | None) -> None:
        """Give the student a submission with this time, and a row for every registered cell."""
        if not (cells := self._run(_CELLS, self._whose).all()):
            return
        student = self._row_id(api.Student, id=self._whose["student"])
        assignment = self._row_id(api.Assignment, name=self._whose["assignment"])
        submission = self._row_id(
            api.SubmittedAssignment, assignment_id=assignment, student_id=student
        )
        table = api.SubmittedAssignment.__table__
        when = datetime.fromisoformat(timestamp) if timestamp else None
        self._run(update(table).filter_by(id=submission), {"timestamp": when})
        handed_in = {
            notebook: self._row_id(
                api.SubmittedNotebook, assignment_id=submission, notebook_id=notebook
            )
            for notebook in {cell.notebook_id for cell in cells}
        }
        for model, there, kinds in (
            (api.Grade, self.grades, ("GradeCell", "TaskCell")),
            (api.Comment, self.comments, ("SolutionCell", "TaskCell")),
        ):
            missing = [
                {"cell_id": cell.id, "notebook_id": handed_in[cell.notebook_id]}
                for cell in cells
                if cell.type in kinds and f"{cell.notebook}/{cell.name}" not in there
            ]
            if missing:
                self._run(model.__table__.insert(), missing)
        self._read()

    def _row_id(self, model: Any, **columns: str) -> str:
        """Of the row that has these values, which is made if there is none."""
        table = model.__table__
        if found := self._run(table.select().filter_by(**columns)).first():
            return str(found.id)
        return str(self._run(table.insert(), columns).inserted_primary_key.id)


def _score_typed(grade: Any, copy: _Copy) -> tuple[Score | None, str]:
    """The new score, if any, and its marker. A bonus or Resolve leaves the ticks as they were."""
    bonus = grade.extra_credit or 0.0
    if grade.manual_score != copy.manual_score:
        return Score(adjustment=grade.manual_score, bonus=bonus), ""
    is_resolved = copy.needs_manual_grade and not grade.needs_manual_grade
    if is_resolved or grade.extra_credit != copy.extra_credit:
        return replace(Score(**copy.score), bonus=bonus), copy.marker
    return None, copy.marker


def _as_grade(mark: Mark, is_current: bool) -> dict[str, Any]:
    """A reopened mark shows its earlier score, which the formgrader's Resolve confirms."""
    shown = mark.earlier or mark.given
    return {
        "auto_score": mark.auto if is_current else None,
        "manual_score": mark.value_of(shown),
        "extra_credit": shown.bonus or None,
        "needs_manual_grade": bool(mark.waits) or not is_current,
    }


def _as_comment(mark: Mark) -> dict[str, Any]:
    return {
        "auto_comment": "No response." if mark.result.is_blank else None,
        "manual_comment": mark.comment or None,
    }


def _if_changed(row: Any, columns: dict[str, Any]) -> list[dict[str, Any]]:
    if row is None or all(getattr(row, name) == value for name, value in columns.items()):
        return []
    return [columns | {"id": row.id}]
