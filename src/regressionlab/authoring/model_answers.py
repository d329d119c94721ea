"""Run a lesson's masters, and see what each `check` is given. Those are the model answers."""

import copy
import random
import shutil
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import regressionlab
from regressionlab import handouts, lessons, tutor
from regressionlab.authoring.cells import fresh_names, run_cell
from regressionlab.handouts import role_of
from regressionlab.lessons import Lesson, LessonError


@dataclass
class Asked:
    answer: Any
    place: str
    prompt: str  # the prose since the question before
    is_hidden: bool  # whether only hidden tests check it


def asked_by(lesson: Lesson, hiding: tuple[str, str]) -> tuple[dict[str, Asked], dict[str, Any]]:
    """By exercise; and every name that the masters define. The working folder must be a spare."""
    masters = {path: handouts.cells_of(path) for path in lesson.notebooks()}
    every_cell = [cell for cells in masters.values() for cell in cells]
    for path in {
        *handouts.public_half(lesson.folder),
        *handouts.named_by(every_cell, lesson.folder),
    }:
        (target := path.relative_to(lesson.folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    lessons.pin(lesson)
    recorder = _Recorder(hiding)
    vars(regressionlab)["check"] = vars(tutor)["check"] = recorder.check
    defined: dict[str, Any] = {}
    for path, cells in masters.items():
        defined |= recorder.run(path, cells)
    return recorder.asked, defined


def _may_check(cell: dict[str, Any]) -> bool:
    return cell["cell_type"] == "code" and bool(
        "check" in cell["source"] or role_of(cell).get("grade")
    )


class _Recorder:
    def __init__(self, hiding: tuple[str, str]) -> None:
        self.asked: dict[str, Asked] = {}
        self._hiding = hiding

    def run(self, path: Path, cells: list[dict[str, Any]]) -> dict[str, Any]:
        """Up to the last check. As in grading, an error matters only if it spoils one."""
        random.seed(0)
        np.random.seed(0)
        names, self._prose, earlier_error = fresh_names(), "", ""
        is_used = False  # whether a question has come since that prose
        last = max((n for n, cell in enumerate(cells) if _may_check(cell)), default=-1)
        for number, cell in enumerate(cells[: last + 1]):
            role = role_of(cell)
            if cell["cell_type"] == "markdown" and not role.get("solution"):
                self._prose = ("" if is_used else f"{self._prose}\n") + cell["source"]
                is_used = False
            elif cell["cell_type"] == "code" and not role.get("task"):
                self._source, self._is_an_answer = cell["source"], bool(role.get("solution"))
                self._label = f"{path}, cell {role.get('grade_id') or number + 1}"
                error = self._error_of_running(names)
                if error and role.get("grade") and "check" in cell["source"]:
                    raise LessonError(f"The model solution fails. {earlier_error}{error}")
                earlier_error = f"{error}\n" if error else earlier_error
            is_used |= bool(role.get("grade"))
        return names

    def _error_of_running(self, names: dict[str, Any]) -> str:
        try:
            run_cell(self._source, self._label, names)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}" for frame in frames if frame.filename == self._label]
            return f"{self._label}{''.join(lines[:1])}: {type(error).__name__}: {error}"
        return ""

    def check(self, name: str, answer: Any) -> None:
        """Stands in for `check`, however the master spells that."""
        is_hidden = self._is_an_answer or self._is_called_from_hidden_tests()
        if name in self.asked:
            self.asked[name].is_hidden &= is_hidden
        else:  # a later cell may change a value in place
            kept = answer if callable(answer) else copy.deepcopy(answer)
            self.asked[name] = Asked(kept, self._label, self._prose, is_hidden)

    def _is_called_from_hidden_tests(self) -> bool:
        begin, end = self._hiding
        stack = traceback.walk_stack(sys._getframe())
        lines = [line for frame, line in stack if frame.f_code.co_filename == self._label]
        if not lines:  # IPython ran the cell, so the line is not known
            return begin in self._source
        above = "\n".join(self._source.split("\n")[: lines[-1]])
        return above.count(begin) > above.count(end)
