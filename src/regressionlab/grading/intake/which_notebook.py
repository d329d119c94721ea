"""Which of a student's notebooks counts for each master. Where that is unclear, nothing does."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from regressionlab.grading import cells, digest
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.cells import Cell, Unreadable
from regressionlab.grading.intake import submitted_files
from regressionlab.grading.master import Master, Role

_LESSONS_MODULES = ("checks.py", "data.py", "drills.py", "explorers.py", "public.py")
"""A student may hand these back with the notebook. They hold no answer."""


@dataclass
class Submission:
    notebooks: dict[str, list[Cell]] = field(default_factory=dict)  # by the master's name
    chosen: dict[str, str] = field(default_factory=dict)  # and the files that they came from
    others: submitted_files.Files = field(default_factory=dict)  # each could hold a written answer
    notes: list[str] = field(default_factory=list)


def choose(assignment: Assignment, files: submitted_files.Files) -> Submission:
    submission, broken = Submission(), {}
    candidates: dict[Master, dict[str, list[Cell]]] = {master: {} for master in assignment.masters}
    for name, data in submitted_files.unpacked(files).items():
        if (
            name in (*submitted_files.RECEIPTS, *_LESSONS_MODULES)
            or digest(data) in assignment.given_texts
        ):
            continue
        submission.others[name] = data
        try:
            if isinstance(data, str) and name.lower().endswith(".zip"):
                raise Unreadable(data)
            if submitted_files.is_notebook(PurePosixPath(name)):
                notebook = _parsed(data)
                if other := submitted_files.other_lesson(assignment, notebook):
                    submission.notes.append(f"{name} belongs to {other}")
                elif master := _master_of(assignment, name, notebook):
                    candidates[master][name] = notebook
                else:
                    submission.notes.append(f"{name} holds none of this assignment's answers")
        except Unreadable as problem:
            broken[name] = f"{name} {problem}"
    for master, found in candidates.items():
        works = {name: _work(assignment, master, notebook) for name, notebook in found.items()}
        # What cannot be read may be the real work, unless that is here under its proper name.
        if broken and not (master.path.name in works and works[master.path.name].answers):
            raise Unreadable("; ".join(broken.values()))
        if found:
            chosen = _counting(master, works, "timestamp.txt" in files)
            _take(assignment, master, found, chosen, submission)
    if not submission.notebooks:
        listed = ", ".join(submission.others) or "an empty folder"
        raise Unreadable("; ".join(submission.notes) or f"there is no notebook, only: {listed}")
    submission.notes += [f"also handed in {name}" for name in submission.others]
    return submission


def _parsed(data: bytes | str) -> list[Cell]:
    if isinstance(data, str):
        raise Unreadable(data)
    return cells.parse(data)


def _master_of(assignment: Assignment, name: str, notebook: list[Cell]) -> Master | None:
    """By the questions that it shares, then by the text, then by the file's name."""
    texts = {cell.source.strip() for cell in notebook}

    likeness = {}
    for master in assignment.masters:
        asked = set(master.places(Role.STUDENTS | Role.TASK) or range(len(master.cells)))
        if shared := len(asked.intersection(map(master.place_of, notebook))):
            alike = len(texts.intersection(cell.source.strip() for cell in master.blank_cells))
            likeness[master] = shared + alike, PurePosixPath(name).name == master.path.name
    best = [master for master in likeness if likeness[master] == max(likeness.values())]
    if len(best) > 1:
        raise Unreadable(f"could be {' or '.join(m.path.name for m in best)}: give it that name")
    return best[0] if best else None


@dataclass
class _Work:
    answers: dict[int, list[str]]  # for each that was attempted, the text of its versions
    other_code: set[str]


def _work(assignment: Assignment, master: Master, notebook: list[Cell]) -> _Work:
    work = _Work({}, set())
    for cell in notebook:
        place = master.place_of(cell)
        if place is not None and master.roles[place] in Role.STUDENTS:
            if not assignment.was_given(cell.source, master.cells[place].grade_id):
                work.answers.setdefault(place, []).append(cell.source.strip())
        elif cell.kind == "code" and not assignment.was_given(cell.source):
            work.other_code.add(cell.source.strip())
    return work


def _counting(master: Master, works: dict[str, _Work], exchanged: bool) -> str:
    """The one that outdoes or repeats each of the others."""
    proper = master.path.name

    def gives_way(name: str, to: str) -> bool:
        own, theirs = works[name].answers, works[to].answers
        # In a subfolder, which a download's intake joins on with a dash, or Jupyter's duplicate.
        is_spare = exchanged or re.search(rf"/| - {re.escape(proper)}$|-Copy\d+\.", name)
        if not own or (to == proper and is_spare):
            return own.keys() <= theirs.keys()
        if own == theirs:
            return works[name].other_code <= works[to].other_code
        if name == proper and not own.items() <= theirs.items():
            return False  # different answers never outdo those under the master's own name
        return own.keys() < theirs.keys()

    for name in sorted(works, key=lambda name: name != proper):
        if all(gives_way(other, to=name) for other in works):
            return name
    rivals = ", ".join(name for name, work in works.items() if work.answers)
    raise Unreadable(f"which counts of {rivals}? Move the others out of their folder in submitted/")


def _take(
    assignment: Assignment,
    master: Master,
    found: dict[str, list[Cell]],
    chosen: str,
    submission: Submission,
) -> None:
    submission.notebooks[master.name], submission.chosen[master.name] = found[chosen], chosen
    if chosen != master.path.name:
        submission.notes.append(f"graded {chosen} in place of {master.path.name}")
    seen = {cell.source for cell in found[chosen]}
    for name, notebook in found.items():
        prose = [cell.source for cell in notebook if cell.kind != "code"]
        if all(text in seen or assignment.was_given(text) for text in prose):
            del submission.others[name]
        if name != chosen:
            submission.notes.append(f"set aside {name}")
