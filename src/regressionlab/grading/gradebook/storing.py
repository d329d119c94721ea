"""Store one student's result: the notebooks, then the rows, then the record that vouches."""

import json
import shutil
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader import api
from nbgrader.utils import parse_utc

from regressionlab.grading import digest, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import answer_cells, records, rows
from regressionlab.grading.gradebook.records import Entry, Record
from regressionlab.grading.intake import reading
from regressionlab.grading.intake.choosing import Submission
from regressionlab.grading.master import Master
from regressionlab.grading.running.examining import Judged
from regressionlab.grading.running.rebuilding import Rebuilt

_EARNED_MORE = "it earned more by the checks of an earlier regressionlab"


@dataclass
class Result:
    student: str
    record: Record
    submission: Submission = field(default_factory=Submission)
    rebuilt: dict[Master, Rebuilt] = field(default_factory=dict)
    judged: dict[str, Judged] = field(default_factory=dict)
    waits: dict[str, str] = field(default_factory=dict)  # for having an earlier release


def store(assignment: Assignment, ledger: rows.Ledger, result: Result, is_known: bool) -> None:
    """`is_known` says whether the student has rows already."""
    student, record = result.student, result.record
    before = records.load(assignment, student)
    if before.exam:
        records.save(assignment, student, replace(before, exam=""))
    for step in ("feedback", "autograded"):
        shutil.rmtree(assignment.folder(step, student), ignore_errors=True)
    record.entries = dict(before.entries)
    timestamp = _timestamp(assignment.folder("submitted", student), record.notes)
    if not record.problem:
        _write_notebooks(assignment, result, timestamp)
        for master in result.rebuilt:
            record.entries |= _entries(assignment, master, result, before, ledger.added_late)
    if is_known or not record.problem:
        own = ledger.open(student, timestamp)
        _settle(assignment, own[api.Grade], own[api.Comment], before, record)
        ledger.commit(own)
    record.notes = list(dict.fromkeys(record.notes))
    records.save(assignment, student, record)


def _entries(
    assignment: Assignment, master: Master, result: Result, before: Record, added_late: set[str]
) -> dict[str, Entry]:
    rebuilt, others, entries = result.rebuilt[master], result.submission.others, {}
    files = sorted(digest(content) for content in others.values())
    for key, answer in answer_cells.of_notebook(master, rebuilt.cells).items():
        question, old = assignment.questions[key], before.entries.get(key)
        seen = answer.digest(files if question.kind != "check" else [])
        entries[key] = entry = Entry(seen, seen, result.record.work, question.points)
        if judged := result.judged.get(key):
            verdict = judged.verdict
            entry.share, entry.waits = (
                judged.score / question.points if question.points else float(verdict.right),
                judged.waits,
            )
            entry.verdict = {"status": verdict.status, "slip": verdict.slip}
            entry.verdict |= {"text": verdict.message, "results": judged.results}
        elif question.kind == "manual" or master.name not in result.submission.notebooks:
            is_untouched = all(
                assignment.was_given(c["source"], question.cell) for c in answer.cells
            )
            entry.blank = is_untouched and not (
                any(map(answer_cells.is_added, answer.added)) or files
            )
        asked = question.answers or (question.place,)
        if any(
            place in rebuilt.missing
            and f"{master.name}/{master.cells[place].grade_id}" in added_late
            for place in asked
        ):
            entry.waits = "it was added after the first release, and this notebook does not have it"
        entry.waits = result.waits.get(key, entry.waits)
        # The same files hold the same answer, whatever has become of the master or of this code.
        if old and (old.seen == seen or old.work == result.record.work):
            entry.answer, entry.blank = old.answer, old.blank or entry.blank
            if _earned_more_before_the_upgrade(before, old, entry):
                entry.waits = _EARNED_MORE
    return entries


def _earned_more_before_the_upgrade(before: Record, old: Entry, entry: Entry) -> bool:
    """No key was kept of what such a student was given, so their old mark must speak for it."""
    if entry.share is None or entry.share == 1:
        return False
    is_less = before.exam == records.OLDER_EXAM and entry.share < (old.share or 0)
    return is_less or old.waits == _EARNED_MORE


def _settle(
    assignment: Assignment,
    grades: dict[str, Any],
    comments: dict[str, Any],
    before: Record,
    now: Record,
) -> None:
    """Put in the automatic marks. What was given by hand stays, and waits if its basis has gone."""
    for key in assignment.questions:
        grade, old, entry = grades[key], before.entries.get(key), now.entries.get(key)
        is_by_hand = grade["manual_score"] is not None or bool(grade["extra_credit"])
        is_flagged = bool(grade["needs_manual_grade"])
        grade["auto_score"] = None
        if now.problem or entry is None:
            grade["needs_manual_grade"] = is_flagged or not is_by_hand
            continue
        if not entry.waits and (entry.blank or entry.share is not None):
            grade["auto_score"] = round((entry.share or 0.0) * entry.points, 10)
        if old and is_by_hand:
            basis, points = old.marked if is_flagged and old.marked else (old.basis, old.points)
            is_stale = basis != entry.basis or entry.points < points
            entry.marked = [basis, points] if is_stale else None
        is_unmarked = grade["auto_score"] is None and grade["manual_score"] is None
        grade["needs_manual_grade"] = is_unmarked or bool(entry.marked)
        if comment := comments.get(rows.commented_cell(assignment, key)):
            comment["auto_comment"] = "No response." if entry.blank else None
            if old and (text := comment["manual_comment"]):
                is_noted = old.comment and old.comment[0] == text
                entry.comment = old.comment if is_noted else [text, old.basis]
        if entry.waits:
            now.notes.append(f"{assignment.questions[key].name} waits, as {entry.waits}")
        if entry.marked:
            now.notes.append(f"{assignment.questions[key].name} changed after you marked it")


def copy_receipts(source: Path, target: Path) -> None:
    for name in reading.RECEIPTS:
        if reading.is_plain_file(source / name):
            workspace.write(target / name, (source / name).read_bytes())


def _write_notebooks(assignment: Assignment, result: Result, timestamp: datetime | None) -> None:
    folder = assignment.folder("autograded", result.student)
    for master, rebuilt in result.rebuilt.items():
        notebook = {**master.released, "nbformat_minor": 5, "cells": rebuilt.cells}
        for place, cell in enumerate(rebuilt.cells):
            cell.setdefault("id", f"cell-{place}")
        workspace.write(folder / master.path.name, json.dumps(notebook))
    copy_receipts(assignment.folder("submitted", result.student), folder)
    if timestamp is None:
        (folder / "timestamp.txt").unlink(missing_ok=True)


def _timestamp(folder: Path, notes: list[str]) -> datetime | None:
    if not reading.is_plain_file(path := folder / "timestamp.txt"):
        return None
    try:
        timestamp: datetime = parse_utc(path.read_text().strip())
    except (ValueError, OverflowError):
        notes.append("ignored a timestamp.txt that holds no time")
        return None
    return timestamp
