"""The class report: who needs attention, what to teach again, and likely copies."""

from collections import Counter, defaultdict
from pathlib import Path

from regressionlab.grading import workspace
from regressionlab.grading.gradebook.fact_table import WHOLE_CLASS
from regressionlab.grading.gradebook.markbook import MarkBook
from regressionlab.grading.gradebook.marks import Mark, Marks
from regressionlab.grading.intake.roster_links import RosterLinks
from regressionlab.grading.returning import likely_copies
from regressionlab.grading.returning.pages import template


def note_unplaced(book: MarkBook, problems: list[str]) -> None:
    """The report is written again after marking, and must still show these."""
    with book.facts.transaction():
        book.facts.put(WHOLE_CLASS, "unplaced", problems)


def note_absent(book: MarkBook, links: RosterLinks) -> None:
    """Who is on the roster, and has no work here."""
    absent = {p.id: str(p) for p in links.search.roster.people if p not in links.students}
    with book.facts.transaction():
        book.facts.put(WHOLE_CLASS, "absent", absent)


def write(book: MarkBook, known: dict[str, Marks]) -> Path:
    assignment = book.assignment
    graded = {student: own for student, own in known.items() if not own.problem}
    totals = sorted(own.total for own in graded.values())
    checked = [mark for own in graded.values() for mark in own.marks.values() if mark.verdict]
    statuses: dict[str, Counter[str]] = defaultdict(Counter)
    for mark in checked:
        statuses[mark.question.key][mark.verdict["status"]] += 1
    page = template("report.html").render(
        assignment=assignment,
        marks=known,
        unplaced=book.facts.of_class("unplaced", []),
        absent=[who for student, who in _expected(book).items() if student not in known],
        totals=totals,
        bands=Counter(min(int(10 * total / (assignment.points or 1)), 9) for total in totals),
        statuses=statuses,
        slips=_commonest_slips(checked),
        copies=likely_copies.find(assignment, graded),
    )
    path = assignment.work / "reports" / f"{assignment.name}.html"
    workspace.write(path, page)
    return path


def _expected(book: MarkBook) -> dict[str, str]:
    """Those whom the last roster missed work from, or without one, everyone in the gradebook."""
    if (absent := book.facts.of_class("absent", None)) is not None:
        return dict(absent)
    names = {
        one.id: f"{one.first_name or ''} {one.last_name or ''}" for one in book.gradebook.students
    }
    return {s: f"{name.strip()} ({s})" if name.strip() else s for s, name in names.items()}


def _commonest_slips(checked: list[Mark]) -> list[tuple[str, str, int, str]]:
    """The question, the slip, how many made it, and the shortest message, which is the plainest."""
    messages = defaultdict(list)
    for mark in checked:
        if mark.verdict["slip"]:
            messages[mark.question.name, mark.verdict["slip"]].append(mark.verdict["text"])
    slips = [(*slip, len(said), min(said, key=len)) for slip, said in messages.items()]
    return sorted(slips, key=lambda slip: -slip[2])[:20]
