"""`regressionlab mark`."""

import asyncio
import contextlib
import getpass
import os
import threading
import webbrowser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from regressionlab.grading import Refusal
from regressionlab.grading.commands import course
from regressionlab.grading.commands.course import say
from regressionlab.grading.gradebook import rubrics
from regressionlab.grading.gradebook.facts import Outcome, Score
from regressionlab.grading.gradebook.markbook import MarkBook
from regressionlab.grading.gradebook.marks import Marks
from regressionlab.grading.marking import assistants, saving, server
from regressionlab.grading.marking.changes import Change
from regressionlab.grading.returning import feedback, report

_TROUBLES: dict[str, str] = {
    Outcome.CLASH: "Clash",
    Outcome.CHANGED: "The answer or its points have changed since",
    Outcome.OUT_OF_RANGE: "Not within the question's points",
    Outcome.UNKNOWN: "Not in the gradebook",
}


def serve(name: str, marker: str | None, port: int | None, opens_browser: bool) -> int:
    def announce(url: str) -> None:
        print(f"Mark at {url}\nEach mark is saved as you give it. Ctrl+C stops.", flush=True)
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    with _graded_book(name) as book:
        desk = server.Desk(book, marker or getpass.getuser())
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(server.serve(desk, server.listen(book.assignment, port), announce))
        book = desk.present_book()
        _finish(book, book.of_class())
    return 0


def split(name: str, assistants_names: list[str]) -> int:
    with _graded_book(name) as book:
        shares = assistants.split(book, assistants_names)
    for who, share in shares.items():
        pages = ", ".join(map(os.path.relpath, share.pages))
        what = f"{pages} (different answers: {share.answers})" if pages else "nothing is left"
        say(f"For {who}: {what}")
    say(f"When their marks come back: regressionlab mark {book.assignment.name} --merge FILE...")
    return 0


def merge(name: str, paths: list[Path]) -> int:
    """Every file is read before any mark is saved."""
    with _graded_book(name) as book:
        held_back = []
        for path, changes in [(path, assistants.read(book, path)) for path in paths]:
            outcomes = [saving.save(book, change) for change in changes]
            held_back += [one for one in zip(outcomes, changes, strict=True) if one[0] in _TROUBLES]
            count = Counter(outcomes)
            saved, same = count[Outcome.SAVED], count[Outcome.KNOWN]
            rest = len(changes) - saved - same
            say(f"{path}: {saved} saved, {same} already known, {rest} held back.")
        known = book.of_class()
        for outcome, change in held_back:
            say(f"  {_TROUBLES[outcome]}: {_described(change, known)}.")
        _finish(book, known)
    return int(bool(held_back))


@contextlib.contextmanager
def _graded_book(name: str) -> Iterator[MarkBook]:
    with course.book_of(name) as book:
        problems = [own.problem for own in book.of_class().values()]
        if all(problems):
            name = book.assignment.name
            raise Refusal(f"Nothing is ready to mark. Run `regressionlab grade {name}` first.")
        if ungraded := sum(map(bool, problems)):
            say(f"Submissions left out until they are graded: {ungraded}")
        yield book


def _described(change: Change, known: dict[str, Marks]) -> str:
    sent = change.judgement
    own = known.get(change.student)
    mark = own.marks.get(sent.question) if own else None
    rubric = {item.id: item for item in change.items} | (mark.rubric if mark else {})
    gave = "a comment"
    if (score := sent.score or Score()).is_given:
        gave = f"{rubrics.total(score, rubric, sent.points):g}"
    text = f"{change.student}, {sent.question}: {sent.marker} gave {gave}"
    if mark and mark.manual is not None:
        text += f", and {mark.manual:g} from {mark.marker or 'the formgrader'} stands"
    return text


def _finish(book: MarkBook, known: dict[str, Marks]) -> None:
    feedback.write(book.assignment, known)
    report.write(book, known)
    marks = [mark for own in known.values() if not own.problem for mark in own.marks.values()]
    waiting, name = sum(mark.score is None for mark in marks), book.assignment.name
    say(f"Answers that wait for a mark: {waiting}")
    if disputed := sum(mark.is_disputed for mark in marks):
        say(f"Marks to settle with `regressionlab mark {name}`: {disputed}")
    elif not waiting:
        say(f"Next: regressionlab export {name}")
