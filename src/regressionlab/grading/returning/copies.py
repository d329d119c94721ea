"""Work that students share letter for letter, where that is unlikely by chance. It is no proof."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from regressionlab.checking import Status
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.cells import without_stubs
from regressionlab.grading.gradebook import answer_cells
from regressionlab.grading.gradebook.marks import Marks
from regressionlab.grading.gradebook.records import Entry

LONG_PROSE = 120
"""Characters, not counting spaces."""
LONG_CODE = 25
"""Names, numbers and signs that the student typed."""


@dataclass(frozen=True)
class Evidence:
    what: str
    quote: str


def likely(
    assignment: Assignment, graded: dict[str, Marks]
) -> dict[tuple[str, ...], list[Evidence]]:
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


def _signs(
    assignment: Assignment, student: str, marks: Marks
) -> Iterator[tuple[str, str, Evidence]]:
    for master in assignment.masters:
        path = assignment.folder("autograded", student) / master.path.name
        cells, given = json.loads(path.read_bytes())["cells"], {c.id for c in master.cells}
        for cell in cells:
            about = cell["metadata"].get("regressionlab", {})
            identity = about["id"] if about.get("theirs") and about["id"] not in given else ""
            # Jupyter draws an id at random. Tools that number their cells do not count.
            if len(identity) >= 8 and not re.fullmatch(r"\D*\d{1,4}", identity):
                what = f"an added cell with the same id, {identity}"
                yield "id", identity, Evidence(what, cell["source"])
        for key, answer in answer_cells.of_notebook(master, cells).items():
            mark = marks.marks[key]
            own = answer.cells if mark.verdict else [*answer.cells, *answer.added]
            for text in (c["source"] for c in own if not assignment.was_given(c["source"])):
                name = mark.question.name
                if not mark.verdict and len(bare := without_stubs(text).casefold()) >= LONG_PROSE:
                    yield "prose", bare, Evidence(f"the same long answer to {name}", text)
                elif _is_unexplained(marks.record.entries[key]):
                    stub = "\n".join(master.blank_cells[p].source for p in mark.question.answers)
                    if len(typed := _typed(text, stub)) >= LONG_CODE:
                        what = f"the same unusual wrong code for {name}"
                        yield "code", " ".join([key, *typed]), Evidence(what, text)


def _is_unexplained(entry: Entry) -> bool:
    """An answer that waits has a cause, such as an earlier release, that many may share."""
    if not entry.verdict or entry.waits or entry.verdict["slip"]:
        return False
    return entry.verdict["status"] not in (Status.RIGHT, Status.NOT_ATTEMPTED)


def _typed(source: str, stub: str) -> list[str]:
    lines = (line for line in source.splitlines() if line not in stub.splitlines())
    return re.findall(r"\w+|\S", "\n".join(re.sub("#.*", "", line) for line in lines))
