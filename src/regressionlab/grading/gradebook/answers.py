"""Which cells of an autograded notebook hold the answer to each question."""

import functools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regressionlab.grading import digest, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.cells import names_defined
from regressionlab.grading.gradebook.facts import Grading
from regressionlab.grading.master import Master, Question

Fields = dict[str, Any]
_LONGEST_HEADING = 200
"""Characters. Text as short as this, above the first question, is taken for the student's name."""


@dataclass
class Answer:
    cells: list[Fields]  # the cells that were set for it
    added: list[Fields]  # others that may hold part of it
    files: list[Path] = field(default_factory=list)

    def digest(self, file_digests: list[str]) -> str:
        """In prose, spacing does not count."""
        texts = [
            (cell["source"].strip(), {})
            if cell["cell_type"] == "code"
            else ("".join(cell["source"].split()), cell.get("attachments") or {})
            for cell in (*self.cells, *self.added)
        ]
        return digest(texts, file_digests)


def of_student(assignment: Assignment, student: str, grading: Grading) -> dict[str, Answer]:
    """By each question's key, as last graded."""
    answers: dict[str, Answer] = {}
    for master in assignment.masters:
        answers |= of_notebook(assignment, master, graded_cells(assignment, student, master))
    # For a file inside a zip, the marker gets the zip.
    names = dict.fromkeys(re.sub(r"(?i)(?<=\.zip)/.*", "", name) for name in grading.other_files)
    for key, answer in answers.items():
        if assignment.questions[key].kind != "check":
            answer.files = [assignment.folder("submitted", student) / name for name in names]
    return answers


def graded_cells(assignment: Assignment, student: str, master: Master) -> list[Fields]:
    path = assignment.folder("autograded", student) / master.path.name
    return list(workspace.read_json(path, {"cells": []})["cells"])


def of_notebook(assignment: Assignment, master: Master, cells: list[Fields]) -> dict[str, Answer]:
    notebook, answers = _Notebook(cells), {}
    for question in master.questions:
        if question.cell not in notebook.places:
            continue
        own = notebook.named([master.cells[place].grade_id for place in question.answers])
        others = []
        if question.kind != "check":
            others += notebook.beside(question)
        if question.kind == "check" or question.is_code:
            others += notebook.used_by(own)
        else:
            is_written = not all(assignment.was_given(cell["source"]) for cell in own)
            others += notebook.added_prose(with_heading=not is_written)
        others += notebook.answers_within(question)
        answers[question.key] = Answer(own, list({id(cell): cell for cell in others}.values()))
    return answers


class _Notebook:
    """It may be from an earlier master, so its cells are found by `grade_id`."""

    def __init__(self, cells: list[Fields]) -> None:
        self._set: list[Fields] = []  # the master's cells, with the student's answers in them
        self._added: dict[int, list[Fields]] = defaultdict(list)  # by the place that they follow
        for cell in cells:
            if not is_added(cell):
                self._set.append(cell)
            elif cell["metadata"].get("regressionlab", {}).get("theirs", True):
                self._added[len(self._set) - 1].append(cell)
        self.places = {_grading(cell).get("grade_id"): n for n, cell in enumerate(self._set)}
        theirs = [cell for cell in self._set if _grading(cell).get("solution")]
        theirs += [cell for group in self._added.values() for cell in group]
        self._code = [(names_defined(c["source"]), c) for c in theirs if c["cell_type"] == "code"]

    def named(self, names: list[str]) -> list[Fields]:
        return [self._set[self.places[name]] for name in names if name in self.places]

    def beside(self, question: Question) -> list[Fields]:
        """What was added under its prompt, or anywhere within its reach."""
        reach = self._reach(question)
        return [cell for n in range(reach.start - 1, reach.stop) for cell in self._added.get(n, ())]

    def answers_within(self, question: Question) -> list[Fields]:
        later = (self._set[place] for place in self._reach(question)[1:])
        return [cell for cell in later if _grading(cell).get("solution")]

    def _reach(self, question: Question) -> range:
        """A task has no cell of its own to fill in, so it reaches to the next question."""
        start = self.places[question.cell]
        stop = start + 1
        while question.kind == "task" and stop < len(self._set) and not _is_graded(self._set[stop]):
            stop += 1
        return range(start, stop)

    def added_prose(self, with_heading: bool) -> list[Fields]:
        return [
            cell
            for place, group in self._added.items()
            for cell in group
            if _is_prose(cell) and (with_heading or not self._is_heading(cell, place))
        ]

    def _is_heading(self, cell: Fields, place: int) -> bool:
        """A few words above the first prompt, in a new cell or typed into the lesson's own."""
        if any(_is_graded(one) or _grading(one).get("solution") for one in self._set[: place + 2]):
            return False
        given = self._set[place]["source"].splitlines()
        typed = "".join(line for line in cell["source"].splitlines() if line not in given)
        return len(typed) <= _LONGEST_HEADING and not cell.get("attachments")

    def used_by(self, judged: list[Fields]) -> list[Fields]:
        """The student's other cells that define a name which these mention, and so on."""
        found = list(judged)
        for cell in found:  # the list grows as we go
            words = _mentioned(cell["source"], _grading(cell).get("grade_id"))
            for names, other in self._code:
                if names & words and all(other is not known for known in found):
                    found.append(other)
        return found[len(judged) :]


def is_added(cell: Fields) -> bool:
    return str(cell.get("id", "")).startswith("added-")


def _grading(cell: Fields) -> dict[str, Any]:
    return dict(cell["metadata"].get("nbgrader", {}))


def _is_graded(cell: Fields) -> bool:
    return bool(_grading(cell).get("grade") or _grading(cell).get("task"))


def _is_prose(cell: Fields) -> bool:
    """Text, or code that is only comments and long strings."""
    code = re.sub(r"(?s:\"{3}.*?\"{3}|'{3}.*?'{3})|#.*", "", cell["source"])
    return cell["cell_type"] != "code" or not code.strip()


@functools.lru_cache(4096)
def _mentioned(source: str, answer: str | None) -> set[str]:
    """An answer's cell owns what it defines, but for the answer, which may have other versions."""
    own = names_defined(source) - {answer} if answer else frozenset()
    return set(re.findall(r"\w+", re.sub("#.*", "", source))) - own
