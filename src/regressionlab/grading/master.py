"""One master notebook: what each of its cells is for, and the questions that it asks."""

import copy
import functools
import re
from collections import Counter
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path
from typing import Any

from nbgrader import utils

from regressionlab.grading import Refusal
from regressionlab.grading.cells import Cell, names_defined, to_cell
from regressionlab.grading.release import blanking


class Role(Flag):
    TEXT = auto()
    PROVIDED = auto()
    ANSWER = auto()
    MANUAL = auto()
    CHECK = auto()
    TASK = auto()
    STUDENTS = ANSWER | MANUAL
    GRADED = MANUAL | CHECK | TASK


@dataclass(frozen=True)
class Question:
    """A cell that carries marks."""

    key: str
    notebook: str
    cell: str
    name: str
    points: float
    kind: str  # "check", "manual" or "task"
    prompt: str
    model: str  # the master's own answer, with its mark scheme
    place: int  # among the master's cells
    answers: tuple[int, ...]  # the places of the student's cells that it judges
    answer_cell: str  # the key of the first of those, or else its own
    is_code: bool  # whether that cell is


def _role(cell: Any) -> Role:
    if utils.is_solution(cell):
        return Role.MANUAL if utils.is_grade(cell) else Role.ANSWER
    if utils.is_task(cell) or (utils.is_grade(cell) and cell.cell_type != "code"):
        return Role.TASK
    if cell.cell_type != "code":
        return Role.TEXT
    return Role.CHECK if utils.is_grade(cell) else Role.PROVIDED


class Master:
    def __init__(self, path: Path, notebook: Any, config: Any) -> None:
        self.path, self.name, self.notebook = path, path.stem, notebook
        self.released = blanking.student_version(copy.deepcopy(notebook), config)
        self.cells = [to_cell(cell) for cell in notebook.cells]
        self.blank_cells = [to_cell(cell) for cell in self.released.cells]
        self.roles = [_role(cell) for cell in notebook.cells]
        sources = Counter(cell.source.strip() for cell in self.blank_cells)
        self._places: dict[tuple[str, str], int] = {}
        for place, cell in enumerate(self.blank_cells):
            clues = {"grade_id": cell.grade_id, "id": cell.id}
            if self.roles[place] is Role.ANSWER:
                clues["name"] = cell.grade_id
            if sources[cell.source.strip()] == 1:
                clues["source"] = cell.source.strip()
            self._places |= {clue: place for clue in clues.items() if clue[1]}

    def place_of(self, cell: Cell) -> int | None:
        """Which of the master's cells is this a version of?"""
        clues = [("grade_id", cell.grade_id), ("source", cell.source.strip()), ("id", cell.id)]
        names = names_defined(cell.source) if cell.kind == "code" else frozenset()
        clues += [("name", name) for name in sorted(names)]
        return next((self._places[clue] for clue in clues if clue in self._places), None)

    def places(self, roles: Role) -> list[int]:
        return [place for place, role in enumerate(self.roles) if role in roles]

    @functools.cached_property
    def questions(self) -> list[Question]:
        return [self._question(place) for place in self.places(Role.GRADED)]

    def _question(self, place: int) -> Question:
        role, cell = self.roles[place], self.cells[place].grade_id
        answers = {Role.MANUAL: [place], Role.CHECK: self._checked_by(place)}.get(role, [])
        first = answers[0] if answers else place + 1
        above = [p for p in range(first) if self.roles[p] in Role.TEXT | Role.TASK]
        is_named_for_it = len(answers) == 1 and cell == f"check-{self.cells[first].grade_id}"
        answer = self.cells[answers[0] if answers else place]
        return Question(
            key=f"{self.name}/{cell}",
            notebook=self.name,
            cell=cell,
            name=cell.removeprefix("check-") if is_named_for_it else cell,
            points=float(self.notebook.cells[place].metadata.nbgrader.points),
            kind=str(role.name).lower(),
            prompt=self.blank_cells[above[-1]].source if above else "",
            model="\n\n".join(self.cells[p].source for p in answers or [place]),
            place=place,
            answers=tuple(answers),
            answer_cell=f"{self.name}/{answer.grade_id}",
            is_code=answer.kind == "code",
        )

    def _checked_by(self, place: int) -> list[int]:
        """The answers whose names a check mentions, or else the nearest above it."""
        words = set(re.findall(r"\w+", self.cells[place].source))
        manual_code = [p for p in self.places(Role.MANUAL) if self.cells[p].kind == "code"]
        answers = sorted(self.places(Role.ANSWER) + manual_code)
        named = [p for p in answers if words & {self.cells[p].grade_id}]
        named = named or [p for p in answers if words & names_defined(self.cells[p].source)]
        return named or [p for p in answers if p < place][-1:]


def refuse_copies(notebooks: dict[Path, Any]) -> None:
    """A spare copy of a master would double every mark, and could hand out its solutions."""
    first_asked_in: dict[tuple[str, str], Path] = {}
    for path, notebook in notebooks.items():
        for cell in notebook.cells:
            if _role(cell) not in Role.GRADED:
                continue
            name = cell.metadata.nbgrader.grade_id
            other = first_asked_in.setdefault((name, cell.source), path)
            if other != path:
                raise Refusal(
                    f"{other} and {path.name} both ask {name}. If one is a copy, move it away."
                )
