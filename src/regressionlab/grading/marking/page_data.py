"""What the marking page shows, as plain data: the sheet of all marks, and each answer."""

import base64
from pathlib import Path
from typing import Any

from regressionlab.checking.verdict import Status
from regressionlab.grading import Refusal, digest, pictures, rendering
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import answers, marks, schemes
from regressionlab.grading.gradebook.facts import Score
from regressionlab.grading.gradebook.markbook import MarkBook
from regressionlab.grading.gradebook.marks import Mark
from regressionlab.grading.gradebook.rubrics import Item, Rubric
from regressionlab.grading.master import Question

Data = dict[str, Any]
_LARGEST_FILE, _LARGEST_TEXT = 25_000_000, 200_000  # bytes
_TEXT_FILES = (".txt", ".md", ".tex", ".html", ".htm", ".py")


def sheet(book: MarkBook) -> Data:
    """Each question that has something to mark, and its marks. Written questions come first."""
    known = book.of_class()
    graded = {student: own for student, own in known.items() if not own.problem}
    questions = []
    for question in sorted(book.assignment.questions.values(), key=lambda q: q.kind == "check"):
        rows = [
            _row(book, student, own.name, own.marks[question.key])
            for student, own in graded.items()
            if _is_worth_a_look(own.marks[question.key])
        ]
        if rows:
            rubric = book.rubrics.read()[question.key]
            questions.append(_question(book.assignment, question, rubric, rows))
    return {"questions": questions, "ungraded": len(known) - len(graded)}


def _is_worth_a_look(mark: Mark) -> bool:
    if mark.question.kind != "check" or mark.waits or mark.comment or mark.judgements:
        return True
    return _is_wrong_code(mark) and mark.verdict.get("status") != Status.NOT_ATTEMPTED


def _is_wrong_code(mark: Mark) -> bool:
    return mark.question.kind == "check" and (mark.auto or 0) < mark.question.points


def _row(book: MarkBook, student: str, name: str, mark: Mark) -> Data:
    verdict, look = mark.verdict, _look(book, student, mark)
    group = look
    if _is_wrong_code(mark):
        symptom = verdict.get("slip") or verdict.get("results") or look
        group = f"{symptom} {verdict.get('status')} {mark.auto}"
    return {
        "student": student,
        "name": name,
        "version": mark.result.version,
        "look": look,
        "group": group,
        "stamp": mark.stamp,
        "verdict": {field: verdict.get(field, "") for field in ("status", "slip", "text")},
        "auto": mark.auto,
        "waits": bool(mark.waits),
        "reason": "" if mark.waits == marks.UNMARKED else mark.waits,
        "mark": _said(mark, mark.given, mark.standing_comment, mark.marker)
        | {"settled": sorted(mark.settled), "isStale": mark.earlier is not None},
        "earlier": _earlier(mark),
        "offers": [
            _said(mark, held.score or Score(), held.comment or "", held.marker)
            | {"serial": held.serial, "version": held.version, "points": held.points}
            for held in mark.judgements
            if held.is_held_back
        ],
    }


def _look(book: MarkBook, student: str, mark: Mark) -> str:
    """Equal for answers that look the same. The same code can draw different pictures."""
    question = mark.question
    if question.kind == "check" or (question.kind == "manual" and not question.is_code):
        return mark.result.version
    found = _answer_of(book, student, question.key)
    return digest(mark.result.version, list(map(rendering.cell, (*found.cells, *found.added))))


def _earlier(mark: Mark) -> Data | None:
    """What was said before the answer or its points changed, for the marker to confirm."""
    if not (mark.earlier or mark.comment_is_old):
        return None
    said = _said(mark, mark.earlier or Score(), mark.comment, mark.marker)
    scored = [one for one in mark.judgements if one.counts and one.score]
    return said | {"points": scored[-1].points if scored else mark.question.points}


def _said(mark: Mark, score: Score, comment: str, marker: str) -> Data:
    items = [_item(mark.rubric[item_id]) for item_id in score.items]
    return vars(score) | {"items": items, "comment": comment, "marker": marker}


def _item(item: Item) -> Data:
    return {"id": item.id, "text": item.text, "worth": item.worth}


def _question(assignment: Assignment, question: Question, rubric: Rubric, rows: list[Data]) -> Data:
    in_use = {item["id"] for row in rows for item in row["mark"]["items"]}
    items = [
        _item(item)
        | {
            "html": rendering.markdown(item.text),
            "inMaster": item.worth_in_master is not None,
            "retired": item.is_retired,
        }
        for item in rubric.values()
        if item.id in in_use or not item.is_retired
    ]
    (master,) = (master for master in assignment.masters if master.name == question.notebook)
    prompts_pictures = {
        name: picture
        for cell in master.notebook.cells
        if cell.get("attachments") and cell.source.strip() in question.prompt
        for name, picture in cell.attachments.items()
    }
    scheme = schemes.of(question)
    model = master.notebook.cells[(*question.answers, question.place)[0]]
    is_one_of_several = len(assignment.masters) > 1
    return {
        "key": question.key,
        "name": f"{question.notebook}: {question.name}" if is_one_of_several else question.name,
        "points": question.points,
        "isCheck": question.kind == "check",
        "prompt": rendering.markdown(question.prompt, prompts_pictures),
        "model": rendering.cell(model | {"source": scheme.model, "outputs": []}),
        "advice": rendering.markdown(scheme.advice),
        "items": items,
        "rows": rows,
    }


def answer(book: MarkBook, student: str, key: str) -> Data:
    found = _answer_of(book, student, key)
    sources = "\n".join(cell["source"] for cell in (*found.cells, *found.added))
    files = [path for path in found.files if pictures.attachment_for(path.name) not in sources]
    return {
        "isBlank": all(book.assignment.was_given(cell["source"]) for cell in found.cells),
        "cells": "".join(map(_cell, found.cells)),
        "added": list(map(_cell, found.added)),
        "files": list(map(_file, files)),
    }


def _answer_of(book: MarkBook, student: str, key: str) -> answers.Answer:
    grading = book.grading_of(student)
    if key not in grading.results:
        raise Refusal("There is no such answer.")
    if found := answers.of_student(book.assignment, student, grading).get(key):
        return found
    raise Refusal("Some work is being graded. Try again when `regressionlab grade` has finished.")


def _cell(fields: Data) -> str:
    return pictures.shrunk_in(rendering.cell(fields))


def _file(path: Path) -> dict[str, str]:
    """A picture or a text is shown. Any other file can be opened."""
    suffix = path.suffix.lower()
    shown = {"name": path.name, "suffix": suffix, "html": "", "data": ""}
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST_FILE:
        return shown
    data = path.read_bytes()
    if kind := pictures.kind_of(path.name):
        kind, data = pictures.shrunk(kind, data)
        attached = {"it": {kind: base64.b64encode(data).decode()}}
        return shown | {"html": rendering.markdown("![](attachment:it)", attached)}
    if suffix in _TEXT_FILES and len(data) < _LARGEST_TEXT:
        cell_type = "code" if suffix == ".py" else "markdown"
        source = data.decode("utf-8-sig", errors="replace")
        shown["html"] = rendering.cell({"cell_type": cell_type, "source": source})
    return shown | {"data": base64.b64encode(data).decode()}
