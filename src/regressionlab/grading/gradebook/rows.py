"""nbgrader's rows for one assignment: its cells, and each student's marks and comments."""

import functools
import json
from datetime import datetime
from typing import Any

from nbgrader import api, utils
from sqlalchemy import bindparam, func, select, update

from regressionlab.grading import Refusal, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import format_1
from regressionlab.grading.master import Master

BY_HAND = {
    api.Grade: ("manual_score", "extra_credit", "needs_manual_grade"),
    api.Comment: ("manual_comment",),
}


def register(assignment: Assignment, book: Any) -> None:
    """Bring the gradebook into line with the masters.

    What was given by hand for a dropped cell goes on a shelf, and returns if the cell does.
    """
    db, masters = book.db, {master.name: master for master in assignment.masters}
    entry = db.query(api.Assignment).filter_by(name=assignment.name).first()
    was_given_out = bool(entry and entry.notebooks)
    if entry is None:
        db.add(entry := api.Assignment(assignment.name, course_id=book.course_id))
    notebooks = {notebook.name: notebook for notebook in entry.notebooks}
    is_graded = db.query(api.SubmittedAssignment.id).filter_by(assignment=entry).first()
    gone, new = notebooks.keys() - masters.keys(), masters.keys() - notebooks.keys()
    if is_graded and gone and new:
        db.rollback()
        raise Refusal(f"There are marks for {min(gone)}.ipynb: give {min(new)}.ipynb that name.")
    if is_graded and not assignment.kept("texts").exists():
        assignment.given_texts |= format_1.given_texts(assignment)
    changes = workspace.read_json(assignment.kept("changes"), {"shelf": {}, "added": []})
    for name in sorted(new):
        db.add(notebooks.setdefault(name, api.Notebook(name=name, assignment=entry)))
    for name, notebook in notebooks.items():
        added = _register_cells(db, notebook, masters.get(name), changes["shelf"])
        changes["added"] += added if was_given_out else []
    for name in gone:
        for row in (*notebooks[name].submissions, notebooks[name]):
            db.delete(row)
    changes["added"] = sorted(set(changes["added"]))
    workspace.write(assignment.kept("changes"), json.dumps(changes))
    workspace.write(assignment.kept("texts"), json.dumps(sorted(assignment.given_texts)))
    db.commit()


def _register_cells(
    db: Any, notebook: Any, master: Master | None, shelf: dict[str, Any]
) -> list[str]:
    """Return the keys of the cells that students are asked for the first time."""
    wanted = {}
    if master:
        notebook.kernelspec = json.dumps(master.released.metadata.get("kernelspec", {}))
        wanted = {place: fields for cell in master.released.cells for place, fields in _rows(cell)}
    cells = (*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells)
    there = {(type(row), row.name): row for row in (*cells, *notebook.source_cells)}
    for (table, name), row in there.items():
        if (table, name) not in wanted:
            given = (*(getattr(row, "grades", None) or ()), *(getattr(row, "comments", None) or ()))
            for mark in given:
                kept = shelf.setdefault(f"{notebook.name}/{name}", {})
                own = kept.setdefault(mark.notebook.assignment.student_id, {})
                own |= {column: getattr(mark, column) for column in BY_HAND[type(mark)]}
                db.delete(mark)
            db.delete(row)
    for (table, name), fields in wanted.items():
        db.add(row := there.get((table, name)) or table(name=name, notebook=notebook))
        for column, value in fields.items():
            setattr(row, column, value)
    keys = (f"{notebook.name}/{name}" for _, name in wanted.keys() - there.keys())
    return [key for key in keys if key not in shelf]


def _rows(cell: Any) -> list[tuple[tuple[Any, str], dict[str, Any]]]:
    grading = cell.metadata.get("nbgrader", {})
    graded = {"max_score": float(grading.get("points", 0)), "cell_type": cell.cell_type}
    source = {"cell_type": cell.cell_type, "locked": utils.is_locked(cell), "source": cell.source}
    tables = [
        (api.GradeCell, utils.is_grade(cell), graded),
        (api.SolutionCell, utils.is_solution(cell), {}),
        (api.TaskCell, utils.is_task(cell), graded),
        (api.SourceCell, "checksum" in grading, source | {"checksum": grading.get("checksum")}),
    ]
    return [((table, grading["grade_id"]), fields) for table, has, fields in tables if has]


def of_class(assignment: Assignment, table: Any, *columns: Any, only: str | None = None) -> Any:
    """A query for `Grade` or `Comment`: the student, the cell's key, then the `columns`."""
    student, key = api.SubmittedAssignment.student_id, api.Notebook.name + "/" + api.BaseCell.name
    query = (
        select(student, key, *columns)
        .select_from(table)
        .join(api.BaseCell, api.BaseCell.id == table.cell_id)
        .join(api.Notebook, api.Notebook.id == api.BaseCell.notebook_id)
        .join(api.SubmittedNotebook, api.SubmittedNotebook.id == table.notebook_id)
        .join(
            api.SubmittedAssignment,
            api.SubmittedAssignment.id == api.SubmittedNotebook.assignment_id,
        )
        .join(api.Assignment, api.Assignment.id == api.SubmittedAssignment.assignment_id)
        .where(api.Assignment.name == assignment.name)
    )
    return query.where(student == only) if only else query


def commented_cell(assignment: Assignment, key: str) -> str:
    """nbgrader keeps a comment with an answer's cell, and not with the check of it."""
    question = assignment.questions[key]
    (master,) = (master for master in assignment.masters if master.name == question.notebook)
    return f"{master.name}/{master.cells[(*question.answers, question.place)[0]].grade_id}"


@functools.cache
def _select(model: Any, *columns: str) -> Any:
    """Making a statement takes longer than running it."""
    return select(model.__table__).filter_by(**{name: bindparam(name) for name in columns})


class Ledger:
    """Writes one student at a time, each in a single transaction."""

    def __init__(self, assignment: Assignment, book: Any) -> None:
        self.db, entry = book.db, book.find_assignment(assignment.name)
        self._assignment_id = entry.id
        changes = workspace.read_json(assignment.kept("changes"), {})
        self._shelf, self.added_late = changes["shelf"], set(changes["added"])
        self._cells: dict[str, dict[Any, dict[str, str]]] = {}
        for book_of in entry.notebooks:
            graded, commented = book_of.grade_cells, book_of.solution_cells
            self._cells[book_of.id] = {
                table: {c.id: f"{book_of.name}/{c.name}" for c in (*cells, *book_of.task_cells)}
                for table, cells in ((api.Grade, graded), (api.Comment, commented))
            }

    def students(self) -> dict[str, bool]:
        """Those who have rows, and whether they have one for every question."""
        submission, notebook = api.SubmittedAssignment, api.SubmittedNotebook
        counts = (
            select(submission.student_id, func.count(api.Grade.id))
            .outerjoin(notebook, notebook.assignment_id == submission.id)
            .outerjoin(api.Grade, api.Grade.notebook_id == notebook.id)
            .where(submission.assignment_id == self._assignment_id)
            .group_by(submission.student_id)
        )
        asked = sum(len(tables[api.Grade]) for tables in self._cells.values())
        return {student: count == asked for student, count in self.db.execute(counts)}

    def open(
        self, student: str, timestamp: datetime | None
    ) -> dict[Any, dict[str, dict[str, Any]]]:
        """The student's grades and comments by key, to be changed and then given to `commit`."""
        run, submissions = self.db.connection().execute, api.SubmittedAssignment.__table__
        whose = {"assignment_id": self._assignment_id, "student_id": student}
        # Writing first takes the lock, so a mark that is being saved comes wholly before or after.
        run(update(submissions).filter_by(**whose).values(timestamp=timestamp))
        self._row(api.Student, {"id": student})
        submission = self._row(api.SubmittedAssignment, whose, timestamp=timestamp)
        rows: dict[Any, dict[str, dict[str, Any]]] = {api.Grade: {}, api.Comment: {}}
        for notebook_id, tables in self._cells.items():
            own = self._row(
                api.SubmittedNotebook, {"notebook_id": notebook_id, "assignment_id": submission}
            )
            for table, cells in tables.items():
                found = run(_select(table, "notebook_id"), {"notebook_id": own}).mappings()
                there = {row["cell_id"]: dict(row) for row in found}
                for cell, key in cells.items():
                    shelved = self._shelf.get(key, {}).get(student, {})
                    fresh = dict.fromkeys(table.__table__.columns.keys())
                    fresh |= {column: shelved.get(column) for column in BY_HAND[table]}
                    fresh |= {"id": api.new_uuid(), "cell_id": cell, "notebook_id": own}
                    rows[table][key] = there.get(cell, fresh)
        return rows

    def commit(self, rows: dict[Any, dict[str, dict[str, Any]]]) -> None:
        run = self.db.connection().execute
        for table, by_key in rows.items():
            if by_key:
                columns = table.__table__
                ids = [row["id"] for row in by_key.values()]
                run(columns.delete().where(columns.c.id.in_(ids)))
                run(columns.insert(), list(by_key.values()))
        self.db.commit()

    def _row(self, model: Any, where: dict[str, Any], **values: Any) -> str:
        """The id of the row that is there, or of a new one."""
        if found := self.db.connection().execute(_select(model, *where), where).first():
            return str(found.id)
        row = {"id": api.new_uuid()} | where | values
        self.db.connection().execute(model.__table__.insert(), row)
        return str(row["id"])
