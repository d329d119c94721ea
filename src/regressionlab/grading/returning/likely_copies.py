"""Work that students share letter for letter, where that is unlikely by chance. It is no proof."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from regressionlab.checking import Status
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import answers
from regressionlab.grading.gradebook.marks import Mark, Marks
from regressionlab.grading.master import Master
from regressionlab.stubs import without_stubs

LONG_PROSE = 120
"""Characters, not counting spaces."""
LONG_CODE = 25
"""Names, numbers and signs that the student typed."""


@dataclass(frozen=True)
class Evidence:
    what: str
    quote: str


def find(assignment: Assignment, graded: dict[str, Marks]) -> dict[tuple[str, ...], list[Evidence]]:
    """For each group of students, what they share. The groups that share most come first."""
    found: dict[tuple[str, str], dict[str, Evidence]] = defaultdict(dict)
    for student, marks in graded.items():
        for kind, key, evidence in _signs(assignment, student, marks):
            found[kind, key][student] = evidence
    groups = defaultdict(list)
    for (kind, _), holders in found.items():
        # What much of a class has in common came from a lecture, or is the natural mistake.
        if len(holders) > 1 and (kind == "prose" or len(holders) <= max(4, len(graded) // 20)):
            groups[tuple(holders)].append(next(iter(holders.values())))
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


_Sign = tuple[str, str, Evidence]
"""Its kind, the text that must be equal, and what to show."""


def _signs(assignment: Assignment, student: str, marks: Marks) -> Iterator[_Sign]:
    for master in assignment.masters:
        cells = answers.graded_cells(assignment, student, master)
        yield from _random_ids(master, cells)
        for key, answer in answers.of_notebook(assignment, master, cells).items():
            mark = marks.marks[key]
            own = answer.cells if mark.verdict else [*answer.cells, *answer.added]
            for cell in own:
                if not assignment.was_given(cell["source"]):
                    yield from _long_text(master, mark, cell["source"])


def _random_ids(master: Master, cells: list[answers.Fields]) -> Iterator[_Sign]:
    """Jupyter draws a cell's id at random. Tools that number their cells do not count."""
    given = {cell.id for cell in master.cells}
    for cell in cells:
        about = cell["metadata"].get("regressionlab", {})
        if not about.get("theirs") or (cell_id := about["id"]) in given:
            continue
        if len(cell_id) >= 8 and not re.fullmatch(r"\D*\d{1,4}", cell_id):
            what = f"an added cell with the same id, {cell_id}"
            yield "id", cell_id, Evidence(what, cell["source"])


def _long_text(master: Master, mark: Mark, text: str) -> Iterator[_Sign]:
    question = mark.question
    if not mark.verdict and len(bare := without_stubs(text).casefold()) >= LONG_PROSE:
        yield "prose", bare, Evidence(f"the same long answer to {question.name}", text)
    elif _is_unexplained(mark):
        stub = "\n".join(master.blank_cells[place].source for place in question.answers)
        if len(typed := _typed(text, stub)) >= LONG_CODE:
            what = f"the same unusual wrong code for {question.name}"
            yield "code", " ".join([question.key, *typed]), Evidence(what, text)


def _is_unexplained(mark: Mark) -> bool:
    """An answer that waits has a cause, such as an earlier release, that many may share."""
    if not mark.verdict or mark.result.waits or mark.verdict["slip"]:
        return False
    return mark.verdict["status"] not in (Status.RIGHT, Status.NOT_ATTEMPTED)


def _typed(source: str, stub: str) -> list[str]:
    lines = (line for line in source.splitlines() if line not in stub.splitlines())
    return re.findall(r"\w+|\S", "\n".join(re.sub("#.*", "", line) for line in lines))
