"""Rebuild a submission from the master, carrying over only the student's work."""

import copy
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from regressionlab.grading.assignment import Assignment, Role
from regressionlab.grading.kernels.program import names_defined
from regressionlab.grading.reading import Cell, Unreadable

_WORTH_A_LOOK = re.compile(r"BEGIN SOLUTION|regressionlab\.(exercises|checking)|setprofile")


@dataclass
class Rebuilt:
    cells: list[dict[str, Any]] = field(default_factory=list)  # in the master's order
    program: list[dict[str, Any]] = field(default_factory=list)  # code, in the student's order
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)
    blank: set[str] = field(default_factory=set)  # written answers that were surely not attempted
    notes: list[str] = field(default_factory=list)


def rebuild(assignment: Assignment, submitted: list[Cell]) -> Rebuilt:
    """Cells are plain dictionaries in Jupyter's format, shared between the fields."""
    roles, blank, rebuilt = assignment.roles, assignment.blank_cells, Rebuilt()
    submitted = [cell for cell in submitted if cell.source.strip()]
    places = [_place(assignment, cell) for cell in submitted]
    if not any(place is not None and roles[place] is Role.ANSWER for place in places):
        raise Unreadable("the notebook holds none of this assignment's answers")
    _place_loose_prose(assignment, submitted, places)
    counting = _versions_that_count(assignment, submitted, places, rebuilt.notes)

    own = [dict(cell) for cell in copy.deepcopy(assignment.template)]
    added: dict[int, list[dict[str, Any]]] = defaultdict(list)
    previous = 0
    for cell, place in zip(submitted, places, strict=True):
        previous = previous if place is None else place
        if place is not None and counting[place] is cell and roles[place] in Role.STUDENTS:
            target = own[place]
            _carry(cell, target)
            if cell.kind != target["cell_type"]:
                rebuilt.notes.append(f"{blank[place].grade_id} had become a {cell.kind} cell")
        elif place is not None and cell.source.strip() == blank[place].source.strip():
            if roles[place] is not Role.PROVIDED:
                continue
            target = own[place]
        else:
            target = _added_cell(cell, f"added-{sum(map(len, added.values()))}")
            added[previous].append(target)
            if place is not None and roles[place] is Role.CHECK:
                rebuilt.notes.append(f"restored the edited cell {blank[place].grade_id}")
        if target["cell_type"] == "code":
            rebuilt.program.append(target)

    _restore_provided(assignment, own, counting, rebuilt)
    has_prose = any(cell["cell_type"] == "markdown" for cells in added.values() for cell in cells)
    for place, kept in enumerate(own):
        rebuilt.cells += [kept, *added[place]]
        name, nearby = blank[place].grade_id, added[place] or added[place - 1]
        if roles[place] in Role.STUDENTS:
            rebuilt.answers[name] = kept
        if roles[place] in (Role.ANSWER, Role.WRITTEN, Role.CHECK) and place not in counting:
            rebuilt.notes.append(f"restored the missing cell {name}")
        untouched = kept["source"].strip() == blank[place].source.strip()
        if roles[place] is Role.WRITTEN and untouched and not (has_prose or nearby):
            rebuilt.blank.add(name)
    if sign := _WORTH_A_LOOK.search("\n".join(cell["source"] for cell in rebuilt.program)):
        rebuilt.notes.append(f"worth a look: the code holds {sign[0]!r}")
    return rebuilt


def _place(assignment: Assignment, cell: Cell) -> int | None:
    """Which cell of the master is this a version of?"""
    names = names_defined(cell.source) if cell.kind == "code" else set()
    clues = [("grade_id", cell.grade_id), ("id", cell.id), ("source", cell.source.strip())]
    clues += [("name", name) for name in sorted(names)]
    return next((assignment.places[clue] for clue in clues if clue in assignment.places), None)


def _place_loose_prose(assignment: Assignment, cells: list[Cell], places: list[int | None]) -> None:
    """A written answer that has lost its marks of identity is the text under its prompt."""
    known = set(places)
    for index in range(1, len(cells)):
        above, is_loose = places[index - 1], places[index] is None
        if above is not None and is_loose and cells[index].kind != "code":
            is_written = assignment.roles[above + 1 : above + 2] == [Role.WRITTEN]
            if is_written and above + 1 not in known:
                places[index] = above + 1


def _versions_that_count(
    assignment: Assignment, cells: list[Cell], places: list[int | None], notes: list[str]
) -> dict[int, Cell]:
    """For each place, the last version that has work in it."""
    counting: dict[int, Cell] = {}
    for cell, place in zip(cells, places, strict=True):
        if place is None:
            continue
        blank = assignment.blank_cells[place]
        if place in counting and blank.grade_id:
            notes.append(f"{blank.grade_id} appears more than once")
        if place not in counting or cell.source.strip() != blank.source.strip():
            counting[place] = cell
        if blank.grade_id and not cell.grade_id:
            notes.append("matched cells that had lost their metadata")
    return counting


def _restore_provided(
    assignment: Assignment, own: list[dict[str, Any]], counting: dict[int, Cell], rebuilt: Rebuilt
) -> None:
    """The setup cell runs first, wherever it went. Other lost cells run where they belong."""
    provided = [place for place, role in enumerate(assignment.roles) if role is Role.PROVIDED]
    for place in provided:
        earlier = {id(cell) for cell in own[:place]}
        running = [id(cell) for cell in rebuilt.program]
        if id(own[place]) not in running or (place == provided[0] and running[0] != id(own[place])):
            after = max((n + 1 for n, cell in enumerate(running) if cell in earlier), default=0)
            rebuilt.program.insert(after, own[place])
        if place not in counting and place == provided[0]:
            rebuilt.notes.append("restored the setup cell")


def _added_cell(cell: Cell, identity: str) -> dict[str, Any]:
    target: dict[str, Any] = {"cell_type": "markdown", "id": identity, "metadata": {}}
    if cell.kind == "code":
        target |= {"cell_type": "code", "outputs": [], "execution_count": None}
    _carry(cell, target)
    return target


def _carry(cell: Cell, target: dict[str, Any]) -> None:
    target["source"] = cell.source
    if target["cell_type"] == "markdown":
        target["source"] = _as_harmless_markdown(cell.source)
        target["attachments"] = _pictures(cell.attachments)


def _as_harmless_markdown(text: str) -> str:
    """The formgrader renders this text. A space breaks a tag or a link, and leaves maths alone."""
    return re.sub(r"<(?=[A-Za-z/!?])|\](?=:|\((?!attachment:))|\\(?=href)", r"\g<0> ", text)


def _pictures(attachments: dict[str, Any]) -> dict[str, Any]:
    """Photographs of handwritten work."""
    pictures = {}
    for name, bundle in attachments.items():
        for kind in ("image/png", "image/jpeg", "image/gif"):
            data = bundle.get(kind, "") if isinstance(bundle, dict) else ""
            data = "".join(map(str, data)) if isinstance(data, list) else str(data)
            if re.fullmatch(r"[\w+/=\s]+", data, re.ASCII):
                pictures[name] = {kind: data}
    return pictures
