"""Marks as plain CSV, in our columns or in nbgrader's. Unfinished work gets no score."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from regressionlab.grading import workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook.marks import Marks

NBGRADER_COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
]


def of_class(book: Any, parts: list[tuple[Assignment, dict[str, Marks]]]) -> list[list[str]]:
    """One assignment has its maximum and a note beside the score. Several have a column each."""
    names = {student.id: [student.last_name, student.first_name] for student in book.students}
    (first, firsts_marks), is_alone = parts[0], len(parts) == 1
    headings = ["score", "max_score", "note"] if is_alone else [one.name for one, _ in parts]
    rows = [["student_id", "last_name", "first_name", *headings]]
    for student in sorted({student for _, known in parts for student in known}):
        cells = [_total(known.get(student)) for _, known in parts]
        if is_alone:
            cells += [f"{first.points:g}", firsts_marks[student].unfinished]
        rows.append([student, *names.get(student, ["", ""]), *cells])
    return rows


def _total(own: Marks | None) -> str:
    return f"{own.total:g}" if own and not own.unfinished else ""


def as_nbgrader(book: Any, entry: Any, marks: dict[str, Marks]) -> Iterator[tuple[str, list[Any]]]:
    """Each student and their row, for the gradebook's `entry` of one assignment."""
    people = {s.id: [s.last_name, s.first_name, s.email] for s in book.students}
    stored = {work.student_id: work for work in entry.submissions}
    for student in sorted({*people, *marks}):
        work = stored.get(student)
        scores = _scores(marks.get(student), work)
        who = [student, *people.get(student, [""] * 3)]
        when = [entry.duedate, work and work.timestamp]
        yield student, [entry.name, *when, *who, *scores, entry.max_score]


def _scores(own: Marks | None, work: Any) -> list[Any]:
    """The raw score, the penalty, and what is left. `work` is nbgrader's own submission."""
    if own:
        return ["", "", ""] if own.unfinished else [own.earned, own.penalty.points, own.total]
    if work:  # of an assignment that has no master here
        penalty = work.late_submission_penalty or 0.0
        return [work.score, penalty, max(work.score - penalty, 0.0)]
    return [0.0, 0.0, 0.0]


def write_csv(path: Path, rows: list[list[Any]], quoted: bool = False) -> None:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL)
    writer.writerows([_as_text(cell) for cell in row] for row in rows)
    workspace.write(path, text.getvalue())


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(cell, str) and re.match(r"\s*[=+@-](?![\d.,]*$)|[\t\r]", cell)
    return f"'{cell}" if is_formula else cell
