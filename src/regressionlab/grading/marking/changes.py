"""A change that a marking page sends, or that an assistant's file holds."""

import math
from dataclasses import dataclass
from typing import Any

from regressionlab.grading import digest
from regressionlab.grading.gradebook import upgrading
from regressionlab.grading.gradebook.facts import Judgement, Score, Start
from regressionlab.grading.gradebook.markbook import MarkBook
from regressionlab.grading.gradebook.rubrics import Item


@dataclass
class Change:
    """The whole of one mark, so that it may safely be sent twice, or skipped for a later one."""

    student: str
    judgement: Judgement
    items: list[Item]  # those ticked, as the marker saw them
    stamp: str  # of the mark that the marker started from


def read_all(book: MarkBook, sent: list[Any]) -> list[Change]:
    """Raise `ValueError` for anything that the page would not write."""
    changes = []
    for data in sent:
        if upgrading.is_old_change(data):
            with book.changing(data["student"]) as own:
                data = upgrading.converted_change(data, own.marks.get(data["key"]))
        changes.append(_read(data))
    return changes


def _read(data: Any) -> Change:
    match data:
        case {
            "student": str(student),
            "key": str(key),
            "version": str(version),
            "points": int() | float() as points,
            "items": list(ticked),
            "adjustment": int() | float() | None as adjustment,
            "start": str(start),
            "bonus": int() | float() as bonus,
            "comment": str(comment),
            "marker": str(marker),
            "settled": list(settled),
            "isStale": bool(is_still_reopened),
            "stamp": str(stamp),
            "sitting": str(sitting),
            "number": int(number),
        } if math.isfinite(points + (adjustment or 0) + bonus) and sitting:
            items = list({item.id: item for item in map(read_item, ticked)}.values())
            comment = comment.encode(errors="replace").decode().strip()
            judgement = Judgement(
                key,
                version,
                points,
                Score([item.id for item in items], adjustment, Start(start), bonus),
                comment,
                marker,
                settles=[serial for serial in settled if isinstance(serial, int)],
                sitting=sitting,
                number=number,
                sent_digest=digest([(i.id, i.worth) for i in items], adjustment, start, comment),
            )
            if is_still_reopened:  # the marker has only commented, or has undone their score
                judgement.score, judgement.comment = None, comment or None
            return Change(student, judgement, items, stamp)
    raise ValueError("a mark is not in the form that the marking page writes")


def read_item(data: Any) -> Item:
    match data:
        case {"id": str(item_id), "text": str(text), "worth": int() | float() as worth}:
            if math.isfinite(worth):
                return Item(item_id, text, worth)
    raise ValueError("an item of the rubric needs words, and a number for its worth")
