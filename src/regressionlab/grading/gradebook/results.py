"""Turn one student's run into an autograded notebook and a stored `Grading`."""

import json
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbgrader.utils import parse_utc

from regressionlab.grading import digest, formgrader, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import answers
from regressionlab.grading.gradebook.answers import Answer
from regressionlab.grading.gradebook.facts import UNKNOWN_EXAM, Grading, Result
from regressionlab.grading.gradebook.markbook import MarkBook
from regressionlab.grading.intake import submitted_files
from regressionlab.grading.intake.which_notebook import Submission
from regressionlab.grading.master import Master, Question
from regressionlab.grading.running.examining import Judged
from regressionlab.grading.running.rebuilding import Rebuilt

_ADDED_LATER = "it was added after the first release, and this notebook does not have it"
_EARNED_MORE = "it earned more by the checks of an earlier regressionlab"


@dataclass
class Run:
    """What came of running one student's work."""

    student: str
    grading: Grading  # still without its results
    submission: Submission = field(default_factory=Submission)
    rebuilt: dict[Master, Rebuilt] = field(default_factory=dict)
    judged: dict[str, Judged] = field(default_factory=dict)
    waits: dict[str, str] = field(default_factory=dict)  # for having an earlier release


def store(book: MarkBook, run: Run) -> None:
    assignment, student, grading = book.assignment, run.student, run.grading
    before = book.grading_of(student)
    if before.files_digest:
        # Should we be killed now, the last grading must not vouch for the new notebooks.
        book.save_grading(student, replace(before, files_digest=""))
    for step in ("feedback", "autograded"):
        shutil.rmtree(assignment.folder(step, student), ignore_errors=True)
    _read_timestamp(assignment.folder("submitted", student), grading)
    grading.results = dict(before.results)
    if not grading.problem:
        _write_notebooks(assignment, run)
        for key, result in _results(book, run).items():
            grading.results[key] = _following_on(before, key, result)
    grading.notes = list(dict.fromkeys(grading.notes))
    book.save_grading(student, grading)


def _results(book: MarkBook, run: Run) -> dict[str, Result]:
    assignment, first_cells, results = book.assignment, book.first_cells, {}
    for master, rebuilt in run.rebuilt.items():
        never_given = {
            place
            for place in rebuilt.missing
            if f"{master.name}/{master.cells[place].grade_id}" not in first_cells
        }
        for key, answer in answers.of_notebook(assignment, master, rebuilt.cells).items():
            question = assignment.questions[key]
            results[key] = result = _result(assignment, run, question, answer)
            if never_given.intersection(question.answers or [question.place]):
                result.waits = _ADDED_LATER
            result.waits = run.waits.get(key, result.waits)
    return results


def _result(assignment: Assignment, run: Run, question: Question, answer: Answer) -> Result:
    other_files = sorted(digest(content) for content in run.submission.others.values())
    answer_digest = answer.digest([] if question.kind == "check" else other_files)
    result = Result(
        answer_id=answer_digest,
        answer_digest=answer_digest,
        files_digest=run.grading.files_digest,
        answer_cell=question.answer_cell,
        points=question.points,
    )
    if judged := run.judged.get(question.key):
        verdict = judged.verdict
        result.share = judged.score / question.points if question.points else float(verdict.right)
        result.waits = judged.waits
        result.verdict = {
            "status": verdict.status,
            "slip": verdict.slip,
            "text": verdict.message,
            "hint": judged.hint,
            "results": judged.results,
        }
    elif question.kind == "manual" or question.notebook not in run.submission.notebooks:
        is_untouched = all(assignment.was_given(c["source"], question.cell) for c in answer.cells)
        may_be_elsewhere = bool(other_files) or any(map(answers.is_added, answer.added))
        result.is_blank = is_untouched and not may_be_elsewhere
    return result


def _following_on(before: Grading, key: str, new: Result) -> Result:
    """The same files hold the same answer, whatever has become of the master or of this code."""
    old = before.results.get(key)
    if not old or (old.answer_digest != new.answer_digest and old.files_digest != new.files_digest):
        return new
    new = replace(new, answer_id=old.answer_id, is_blank=old.is_blank or new.is_blank)
    if new.share is not None and new.share < 1:
        # With no key kept of what this student was given, their old mark must speak for it.
        has_fallen = before.exam_digest == UNKNOWN_EXAM and new.share < (old.share or 0)
        if has_fallen or old.waits == _EARNED_MORE:
            new.waits = _EARNED_MORE
    return new


def _write_notebooks(assignment: Assignment, run: Run) -> None:
    folder = assignment.folder("autograded", run.student)
    for master, rebuilt in run.rebuilt.items():
        for place, cell in enumerate(rebuilt.cells):
            cell.setdefault("id", f"cell-{place}")
        metadata = {**master.released.metadata, formgrader.GRADED_BY_US: True}
        notebook = {**master.released, "metadata": metadata, "cells": rebuilt.cells}
        workspace.write(folder / master.path.name, json.dumps(notebook | {"nbformat_minor": 5}))
    submitted_files.copy_receipts(assignment.folder("submitted", run.student), folder)
    if run.grading.timestamp is None:
        (folder / "timestamp.txt").unlink(missing_ok=True)


def _read_timestamp(folder: Path, grading: Grading) -> None:
    if submitted_files.is_plain_file(path := folder / "timestamp.txt"):
        try:
            grading.timestamp = parse_utc(path.read_text().strip()).isoformat()
        except (ValueError, OverflowError):
            grading.notes.append("ignored a timestamp.txt that holds no time")
