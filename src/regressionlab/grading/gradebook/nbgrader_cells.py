"""Tell nbgrader's gradebook which notebooks and cells an assignment has."""

import json
from typing import Any

from nbgrader import api, utils

from regressionlab.grading import Refusal
from regressionlab.grading.assignment import Assignment

_Rows = dict[tuple[Any, str], dict[str, Any]]
"""For each table and cell's name, the row's other columns."""


def registered(assignment: Assignment, db: Any) -> set[str]:
    """The keys of the cells that the gradebook has."""
    names = db.query(api.Notebook.name, api.BaseCell.name).select_from(api.Notebook)
    names = names.join(api.BaseCell, api.BaseCell.notebook_id == api.Notebook.id)
    names = names.join(api.Assignment).filter(api.Assignment.name == assignment.name)
    return {f"{notebook}/{cell}" for notebook, cell in names}


def entry_of(assignment: Assignment, book: Any) -> Any:
    """nbgrader's row for the assignment, which is made if need be."""
    entry = book.db.query(api.Assignment).filter_by(name=assignment.name).first()
    if entry is None:
        entry = api.Assignment(assignment.name, course_id=book.course_id)
        book.db.add(entry)
    return entry


def register(assignment: Assignment, book: Any) -> None:
    """Bring the gradebook into line with the masters. The caller commits."""
    db, entry = book.db, entry_of(assignment, book)
    masters = {master.name: master for master in assignment.masters}
    notebooks = {notebook.name: notebook for notebook in entry.notebooks}
    gone, new = notebooks.keys() - masters.keys(), masters.keys() - notebooks.keys()
    is_graded = db.query(api.SubmittedAssignment.id).filter_by(assignment=entry).first()
    if is_graded and gone and new:
        raise Refusal(f"There are marks for {min(gone)}.ipynb: give {min(new)}.ipynb that name.")
    for name in sorted(new):
        notebooks[name] = api.Notebook(name=name, assignment=entry)
        db.add(notebooks[name])
    for name, master in masters.items():
        notebooks[name].kernelspec = json.dumps(master.released.metadata.get("kernelspec", {}))
        _set_cells(db, notebooks[name], _rows_for(master.released.cells))
    for name in gone:
        _set_cells(db, notebooks[name], {})
        for row in (*notebooks[name].submissions, notebooks[name]):
            db.delete(row)
    db.flush()


def _set_cells(db: Any, notebook: Any, wanted: _Rows) -> None:
    """A dropped cell takes its grades and comments with it, since they are only copies."""
    cells = (*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells)
    there = {(type(row), row.name): row for row in (*cells, *notebook.source_cells)}
    for place in there.keys() - wanted.keys():
        row = there[place]
        for copies in (getattr(row, "grades", None), getattr(row, "comments", None)):
            for copy in copies or ():
                db.delete(copy)
        db.delete(row)
    for (table, name), columns in wanted.items():
        row = there.get((table, name)) or table(name=name, notebook=notebook)
        db.add(row)
        for column, value in columns.items():
            setattr(row, column, value)


def _rows_for(cells: list[Any]) -> _Rows:
    rows: _Rows = {}
    for cell in cells:
        grading = cell.metadata.get("nbgrader", {})
        name = grading.get("grade_id")
        graded = {"max_score": float(grading.get("points", 0)), "cell_type": cell.cell_type}
        if utils.is_grade(cell):
            rows[api.GradeCell, name] = graded
        if utils.is_solution(cell):
            rows[api.SolutionCell, name] = {}
        if utils.is_task(cell):
            rows[api.TaskCell, name] = graded
        if "checksum" in grading:
            rows[api.SourceCell, name] = {
                "cell_type": cell.cell_type,
                "locked": utils.is_locked(cell),
                "source": cell.source,
                "checksum": grading["checksum"],
            }
    return rows
