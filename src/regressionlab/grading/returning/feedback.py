"""What a student is told: their own work, the verdicts' messages, marks and comments.

It holds no case, output or test, and of a mark scheme only the items that they earned.
"""

import shutil
from dataclasses import dataclass, field
from typing import Any

from regressionlab.checking import Status, showing
from regressionlab.grading import pictures, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import answers
from regressionlab.grading.gradebook.marks import Mark, Marks
from regressionlab.grading.intake import submitted_files
from regressionlab.grading.returning.pages import number, template


@dataclass
class Part:
    """One question's share of the feedback."""

    mark: Mark
    comment: str
    work: list[dict[str, Any]] = field(default_factory=list)
    files: list[str] = field(default_factory=list)

    @property
    def looks(self) -> tuple[str, str] | None:
        return showing.LOOKS[Status(self.mark.verdict["status"])] if self.mark.verdict else None

    @property
    def score(self) -> str:
        given = "not marked yet" if self.mark.score is None else number(self.mark.score)
        return f"{given} / {number(self.mark.question.points)}"

    @property
    def items(self) -> list[tuple[float, str]]:
        """What made up the score, and the worth of each."""
        given = self.mark.given
        items = [(item.worth, item.text) for item in self.mark.items]
        if items and given.adjustment:
            items.append((round(given.adjustment, 2), "the rest of your answer"))
        if given.bonus:
            items.append((given.bonus, "a bonus"))
        return items

    @property
    def prompt(self) -> str:
        """The question as it was released, for an answer that did not earn all of its marks."""
        question = self.mark.question
        return "" if (self.mark.score or 0) >= question.points else question.prompt

    @property
    def hint(self) -> str:
        hint = self.mark.verdict.get("hint")
        return f"A hint: {hint}" if hint else ""

    @property
    def override(self) -> str:
        mark = self.mark
        if not mark.verdict or mark.auto is None or mark.manual in (None, mark.auto):
            return ""
        return f"The check gave {number(mark.auto)}, and your marker changed the mark."

    @property
    def comment_label(self) -> str:
        is_old = self.mark.comment_is_old
        return "On an earlier version, your marker said:" if is_old else "Your marker says:"


def _parts(marks: Marks) -> list[Part]:
    """A comment that several questions share is given once."""
    parts, commented = [], set()
    for mark in marks.marks.values():
        parts.append(Part(mark, "" if mark.result.answer_cell in commented else mark.comment))
        commented.add(mark.result.answer_cell)
    return parts


def _parts_with_work(assignment: Assignment, student: str, marks: Marks) -> list[Part]:
    parts, found = _parts(marks), answers.of_student(assignment, student, marks.grading)
    for part in parts:
        if answer := found.get(part.mark.question.key):
            # Another answer that a check leans on has a part of its own.
            added = [c for c in answer.added if not part.mark.verdict or answers.is_added(c)]
            part.work = [cell | {"outputs": []} for cell in (*answer.cells, *added)]
            part.files = [path.name for path in answer.files]
    return parts


def _headline(marks: Marks) -> str:
    most = sum(mark.question.points for mark in marks.marks.values())
    headline = f"{number(marks.total)} of {number(most)} marks"
    if marks.penalty.points:
        headline += f", after a late penalty of {number(marks.penalty.points)}"
    return headline


def write(assignment: Assignment, known: dict[str, Marks]) -> None:
    """Into `work/feedback/`. A student whose marks are out of date has no page there."""
    for student, marks in known.items():
        folder = assignment.folder("feedback", student)
        if marks.problem:
            shutil.rmtree(folder, ignore_errors=True)
            continue
        submitted_files.copy_receipts(assignment.folder("autograded", student), folder)
        for master, page in as_pages(assignment, student, marks).items():
            workspace.write(folder / f"{master}.html", page)


def as_pages(assignment: Assignment, student: str, marks: Marks) -> dict[str, str]:
    """By each master's name."""
    parts, pages = _parts_with_work(assignment, student, marks), {}
    for master in assignment.masters:
        is_alone = len(assignment.masters) == 1
        page = template("feedback.html").render(
            title=assignment.name if is_alone else f"{assignment.name}, {master.name}",
            marks=marks,
            headline=_headline(marks),
            parts=[part for part in parts if part.mark.question.notebook == master.name],
        )
        pages[master.name] = pictures.shrunk_in(page)
    return pages


def _cell(source: str, **fields: Any) -> dict[str, Any]:
    """nbformat's own makers validate each cell, which would be most of an export's time."""
    return {"cell_type": "markdown", "metadata": {}, "source": source, **fields}


def as_notebook(assignment: Assignment, student: str, marks: Marks) -> dict[str, Any]:
    """For a platform that gives feedback the name of the student's own file."""
    cells = [_cell(f"# Feedback on {assignment.name}\n\nFor {marks.name}: **{_headline(marks)}**.")]
    for part in _parts_with_work(assignment, student, marks):
        verdict = part.mark.verdict
        status = f"{verdict['status']}, " if verdict else ""
        question = "".join(f"> {line}" for line in part.prompt.splitlines(keepends=True))
        heading = f"## `{part.mark.question.name}`: {status}{part.score}"
        said = [heading, question, verdict.get("text", "")]
        cells.append(_cell("\n\n".join(filter(None, [*said, part.hint, part.override]))))
        for cell in part.work:
            if cell["cell_type"] == "code":
                cells.append(
                    _cell(cell["source"], cell_type="code", outputs=[], execution_count=None)
                )
            else:
                cells.append(_cell(cell["source"], attachments=cell.get("attachments", {})))
        if part.items:
            cells.append(_cell("\n".join(f"- **{worth:+g}** {text}" for worth, text in part.items)))
        if part.comment:
            cells.append(_cell(f"**{part.comment_label}**\n\n{part.comment}"))
    numbered = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": numbered}


def summary(marks: Marks) -> str:
    """A line of plain text for each question."""
    lines = [f"{_headline(marks)}."]
    for part in _parts(marks):
        mark = part.mark
        comment = f"{part.comment_label} {part.comment}" if part.comment else ""
        said = [mark.verdict.get("text", ""), part.hint, part.override, comment]
        lines.append(" ".join(filter(None, [f"{mark.question.name}: {part.score}.", *said])))
    return "\n".join(lines)
