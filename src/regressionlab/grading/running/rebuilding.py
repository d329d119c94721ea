"""Rebuild a submission from the master, carrying over only the student's work."""

import ast
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from regressionlab.grading.assignment import Assignment
from regressionlab.grading.cells import Cell, names_defined
from regressionlab.grading.master import Master, Role
from regressionlab.grading.running.kernels.steps import Step
from regressionlab.stubs import without_stubs

_WORTH_A_LOOK = re.compile(
    r"BEGIN SOLUTION|setprofile|\bchecks\.py|\bbank\.json"
    r"|regressionlab(?:\.|\s+import[\w\s,()]*?\b)(?:bank|exercises|lessons|checking|grading|tutor)\b"
)
Fields = dict[str, Any]
"""A cell in Jupyter's format."""


@dataclass
class Line:
    """One step of the program, and the cell that shows its output."""

    step: Step
    target: Fields
    place: int | None = None  # if it is the master's cell there, or the answer in it
    submitted: Cell | None = None


@dataclass
class Rebuilt:
    cells: list[Fields] = field(default_factory=list)  # in the master's order
    program: list[Line] = field(default_factory=list)  # in the student's order
    lost: list[Line] = field(default_factory=list)  # code that had become text
    missing: set[int] = field(default_factory=set)  # places of which the student has no version
    notes: list[str] = field(default_factory=list)


def rebuild(assignment: Assignment, master: Master, submitted: list[Cell]) -> Rebuilt:
    rebuilt = Rebuilt()
    places = [master.place_of(cell) for cell in submitted]
    _place_loose_prose(assignment, master, submitted, places)
    placed = _with_prose_joined(master, submitted, places)
    counting = _versions_that_count(assignment, master, placed, rebuilt.notes)
    own = [dict(cell) for cell in master.released.cells]
    added: dict[int, list[Fields]] = defaultdict(list)  # by the master's cell that they follow
    last_place = 0
    for number, (cell, place) in enumerate(placed):
        last_place = last_place if place is None else place
        if place is not None and counting[place] is cell and master.roles[place] in Role.STUDENTS:
            _carry_answer(master, cell, place, own[place], rebuilt)
            continue
        kept = None
        if not assignment.was_given(cell.source):
            kept = _added_cell(cell, number, place is None or _is_written_in(master, cell, place))
            added[last_place].append(kept)
            if place is not None and master.roles[place] is Role.CHECK:
                rebuilt.notes.append(f"restored the edited cell {master.cells[place].grade_id}")
        draws = cell.kind == "code" and _is_marked_by_hand(master, last_place)
        rebuilt.program += _lines_for(master, cell, place, kept, own, draws)
    rebuilt.program = [line for line in rebuilt.program if line.step.source.strip()]
    rebuilt.missing = {*range(len(own))} - counting.keys()
    _restore_missing(master, own, rebuilt)
    rebuilt.cells = [cell for place, kept in enumerate(own) for cell in (kept, *added[place])]
    theirs = [cell.source for cell in submitted if not assignment.was_given(cell.source)]
    if sign := _WORTH_A_LOOK.search("\n".join(theirs)):
        rebuilt.notes.append(f"worth a look: the code holds {' '.join(sign[0].split())[:80]!r}")
    return rebuilt


def _lines_for(
    master: Master,
    cell: Cell,
    place: int | None,
    kept: Fields | None,
    own: list[Fields],
    draws: bool,
) -> list[Line]:
    """What runs for a cell that is no answer. `kept` is our copy, if the student wrote in it."""
    if place is not None and _must_run_as_set(master, place, cell):
        masters = _masters_line(master, place, own, cell.count)
        if kept is None or cell.kind != "code":
            return [masters]
        theirs = Step(_statements_added(master.cells[place], cell), cell.count, draws=draws)
        return [Line(theirs, kept, None, cell), masters]
    if cell.kind != "code":
        return []
    step = Step(cell.source, cell.count, draws=draws)
    if kept is None and place is not None and master.roles[place] is Role.PROVIDED:
        return [Line(step, own[place], place, cell)]
    return [Line(step, kept or {}, None, cell)]


def _carry_answer(master: Master, cell: Cell, place: int, target: Fields, rebuilt: Rebuilt) -> None:
    name = master.cells[place].grade_id
    _carry(cell, target)
    if cell.kind != target["cell_type"]:
        rebuilt.notes.append(f"{name} had become a {cell.kind} cell")
    step = Step(cell.source, cell.count, draws=master.roles[place] is Role.MANUAL)
    if cell.kind == "code":
        rebuilt.program.append(Line(step, target, place, cell))
    elif target["cell_type"] == "code" and cell.source.strip():
        step.unless = name if name.isidentifier() else min(names_defined(cell.source), default="")
        rebuilt.lost.append(Line(step, target, place, cell))


def _is_written_in(master: Master, cell: Cell, place: int) -> bool:
    """Whether a changed cell of the master's may hold an answer, or is from another release."""
    if master.roles[place] in Role.STUDENTS | Role.TASK:
        return True
    if cell.kind == "code":
        return master.roles[place] is Role.PROVIDED
    letters = iter(without_stubs(cell.source))  # each search goes on from the last
    given = without_stubs(master.blank_cells[place].source)
    only_gained = all(letter in letters for letter in given)
    return only_gained or Role.MANUAL in master.roles[max(place - 1, 0) : place + 2]


def _is_marked_by_hand(master: Master, place: int) -> bool:
    """Whether a person will mark what is here, and so will want its pictures."""
    above = [master.roles[p] for p in master.places(Role.GRADED) if p <= place]
    return above[-1:] == [Role.TASK] or Role.MANUAL in master.roles[place : place + 2]


def _must_run_as_set(master: Master, place: int, cell: Cell) -> bool:
    """Checks, and locked code, are the master's whatever the student made of them."""
    if master.roles[place] is Role.PROVIDED:
        is_locked = master.released.cells[place].metadata.get("nbgrader", {}).get("locked")
        is_changed = cell.source.strip() != master.cells[place].source.strip()
        return cell.kind != "code" or bool(is_locked and is_changed)
    return master.roles[place] is Role.CHECK


def _statements_added(original: Cell, edited: Cell) -> str:
    """The rest will run in the master's own version, and must not run twice."""
    try:
        before, after = (map(ast.unparse, ast.parse(c.source).body) for c in (original, edited))
        return "\n".join(itertools.filterfalse(set(before).__contains__, after))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""


def _masters_line(master: Master, place: int, own: list[Fields], count: int = 0) -> Line:
    cell = master.cells[place]
    question = f"{master.name}/{cell.grade_id}" if master.roles[place] is Role.CHECK else ""
    return Line(Step(cell.source, count, question), own[place], place)


def _restore_missing(master: Master, own: list[Fields], rebuilt: Rebuilt) -> None:
    """Lost cells run where they belong, and the setup cell runs first, wherever it went."""
    program, code = rebuilt.program, master.places(Role.PROVIDED | Role.CHECK)
    code = [place for place in code if master.cells[place].source.strip()]
    for place in filter(rebuilt.missing.__contains__, code):
        earlier = (n + 1 for n, line in enumerate(program) if line.place in range(place))
        program.insert(max(earlier, default=0), _masters_line(master, place, own))
    if code and all(cell.kind != "code" for cell in master.cells[: code[0]]):
        if without_stubs(program[0].step.source) != without_stubs(master.cells[code[0]].source):
            program.insert(0, _masters_line(master, code[0], own))
        if code[0] in rebuilt.missing:
            rebuilt.notes.append("restored the setup cell")
    names = (master.cells[place].grade_id for place in sorted(rebuilt.missing))
    rebuilt.notes += [f"restored the missing cell {name}" for name in names if name]


def _place_loose_prose(
    assignment: Assignment, master: Master, cells: list[Cell], places: list[int | None]
) -> None:
    """A written answer that has lost its marks of identity is the text under its prompt."""
    known = set(places)
    for index, cell in enumerate(cells[1:], 1):
        above = places[index - 1]
        if above is not None and places[index] is None and cell.kind != "code":
            is_written = master.roles[above + 1 : above + 2] == [Role.MANUAL]
            if is_written and above + 1 not in known and not assignment.was_given(cell.source):
                places[index] = above + 1


def _with_prose_joined(
    master: Master, cells: list[Cell], places: list[int | None]
) -> list[tuple[Cell, int | None]]:
    """The marker sees every part of a written answer that was split or copied, in one cell."""
    first: dict[int, Cell] = {}
    kept: list[tuple[Cell, int | None]] = []
    for cell, place in zip(cells, places, strict=True):
        if (
            place is None
            or (master.roles[place], master.cells[place].kind) != (Role.MANUAL, "markdown")
            or (whole := first.setdefault(place, cell)) is cell
        ):
            kept.append((cell, place))
        elif cell.source not in whole.source:
            whole.source += f"\n\n{cell.source}"
            whole.attachments |= cell.attachments
    return kept


def _versions_that_count(
    assignment: Assignment, master: Master, placed: list[tuple[Cell, int | None]], notes: list[str]
) -> dict[int, Cell]:
    """The version to show in each place. All are run, so this decides no automatic mark."""
    versions = defaultdict(list)
    for cell, place in placed:
        if place is not None:
            versions[place].append(cell)
    counting = {}
    for place, found in versions.items():
        blank = master.blank_cells[place]
        ranks = [
            (not assignment.was_given(c.source), c.kind == blank.kind, bool(c.grade_id))
            for c in found
        ]
        counting[place] = found[ranks.index(max(ranks))]
        if blank.grade_id and len(found) > 1:
            notes.append(f"{blank.grade_id} appears more than once")
        if blank.grade_id and not any(cell.grade_id for cell in found):
            notes.append("matched cells that had lost their metadata")
    return counting


def _added_cell(cell: Cell, number: int, is_theirs: bool) -> Fields:
    about = {"regressionlab": {"id": cell.id[:64], "theirs": is_theirs}}
    target: Fields = {"cell_type": "markdown", "id": f"added-{number}", "metadata": about}
    if cell.kind == "code":
        target |= {"cell_type": "code", "outputs": [], "execution_count": None}
    _carry(cell, target)
    return target


def _carry(cell: Cell, target: Fields) -> None:
    target["source"] = cell.source
    if target["cell_type"] == "markdown":
        target["attachments"] = _pictures(cell.attachments)


def _pictures(attachments: dict[str, Any]) -> dict[str, Any]:
    """Photographs of handwritten work."""
    pictures = {}
    for name, bundle in attachments.items():
        for kind in ("image/png", "image/jpeg", "image/gif", "image/webp"):
            data = bundle.get(kind, "") if isinstance(bundle, dict) else ""
            data = "".join(map(str, data)) if isinstance(data, list) else str(data)
            if re.fullmatch(r"[\w+/=\s]+", data, re.ASCII):
                pictures[name] = {kind: data}
    return pictures
