"""Share the waiting answers out as files, and read the marks that come back."""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from regressionlab.grading import Refusal, workspace
from regressionlab.grading.gradebook.markbook import MarkBook
from regressionlab.grading.marking import changes, page_data, page_html
from regressionlab.grading.marking.page_data import Data

_LARGEST_PAGE = 40_000_000  # bytes of answers; an assistant with more gets several files
_LARGEST_RETURN = 50_000_000  # bytes

_Alike = dict[tuple[str, str], list[Data]]
"""For each question and look of an answer, the rows that have it."""


@dataclass
class Share:
    answers: int  # different ones
    pages: list[Path]


def split(book: MarkBook, names: list[str]) -> dict[str, Share]:
    """Shares are equal, and run in order, so that a question has as few markers as it can."""
    stems = [re.sub(r"[\W_]+", "_", name).strip("_") for name in names]
    if not all(stems) or len({stem.casefold() for stem in stems}) < len(names):
        raise Refusal("Give each assistant a different name, with a letter or digit in it.")
    assignment, questions = book.assignment, page_data.sheet(book)["questions"]
    waiting: _Alike = defaultdict(list)
    for question in questions:
        for row in sorted(question["rows"], key=lambda row: row["look"]):
            if row["waits"]:
                waiting[question["key"], row["look"]].append(row)
    if not waiting:
        raise Refusal(f"No answer in {assignment.name} is waiting for a mark.")
    dealt: list[_Alike] = [{} for _ in names]
    for place, (answer, rows) in enumerate(waiting.items()):
        dealt[place * min(len(names), len(waiting)) // len(waiting)][answer] = rows
    shares = {}
    for name, stem, own in zip(names, stems, dealt, strict=True):
        first = assignment.work / "marking" / f"{assignment.name}-{stem}.html"
        for old in (first, *first.parent.glob(f"{first.stem}-[0-9]*.html")):
            old.unlink(missing_ok=True)
        shares[name] = Share(len(own), [])
        for contents, path in zip(_pages(book, questions, own), _numbered(first), strict=False):
            workspace.write(path, page_html.page(assignment, name, contents))
            shares[name].pages.append(path)
    return shares


def _numbered(first: Path) -> Iterator[Path]:
    yield first
    yield from (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))


def _pages(book: MarkBook, questions: list[Data], share: _Alike) -> Iterator[Data]:
    """The contents of each of an assistant's files. Only one is in memory at a time."""
    answers: dict[tuple[str, str], Data] = {}
    size = 0
    for (key, look), rows in share.items():
        answer = page_data.answer(book, rows[0]["student"], key)
        answers_size = len(json.dumps(answer))
        if answers and size + answers_size > _LARGEST_PAGE:
            yield _contents(questions, share, answers)
            answers, size = {}, 0
        answers[key, look] = answer
        size += answers_size
    if answers:
        yield _contents(questions, share, answers)


def _contents(questions: list[Data], share: _Alike, answers: dict[tuple[str, str], Data]) -> Data:
    rows: dict[str, list[Data]] = defaultdict(list)
    for key, look in answers:
        rows[key] += [row | {"offers": []} for row in share[key, look]]  # for the instructor alone
    own = [one | {"rows": rows[one["key"]]} for one in questions if one["key"] in rows]
    return {
        "sheet": {"questions": own, "ungraded": 0},
        "answers": {f"{key} {look}": answer for (key, look), answer in answers.items()},
    }


def read(book: MarkBook, path: Path) -> list[changes.Change]:
    name = book.assignment.name
    if path.suffix.lower() in (".html", ".htm"):
        raise Refusal(f"{path} is the page, and holds no marks. Ask for the file that it saves.")
    if path.stat().st_size > _LARGEST_RETURN:
        raise Refusal(f"{path} is too large to be a file of marks.")
    try:
        match json.loads(path.read_bytes()):
            case {"assignment": str(other), "changes": _} if other != name:
                raise Refusal(f"{path} holds marks for {other!r}, not {name}.")
            case {"assignment": str(), "changes": list(sent)}:
                return changes.read_all(book, sent)
        raise ValueError("it is some other JSON")
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        raise Refusal(f"{path} is not a file that the marking page saved: {error}") from None
