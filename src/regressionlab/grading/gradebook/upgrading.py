"""Convert what releases 0.1 to 0.3 stored. No other module knows those formats.

They kept a mark in up to four places: a record for each student in `work/records/`, nbgrader's
rows, the table `regressionlab_marking`, and a shelf for dropped questions. We leave those files and
that table as they are, and never read them again.
"""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from regressionlab.grading import Refusal, digest, workspace
from regressionlab.grading.assignment import Assignment, text_digest
from regressionlab.grading.gradebook import answers, nbgrader_cells, rubrics
from regressionlab.grading.gradebook.fact_table import WHOLE_CLASS, FactTable
from regressionlab.grading.gradebook.facts import (
    UNKNOWN_EXAM,
    Grading,
    Judgement,
    Outcome,
    Result,
    Score,
    Start,
    StudentFacts,
)
from regressionlab.grading.gradebook.marks import Mark
from regressionlab.grading.gradebook.nbgrader_rows import StudentRows
from regressionlab.grading.gradebook.rubrics import Item, Rubric
from regressionlab.grading.intake import hand_ins, submitted_files

FORMAT = 4
_Old = dict[str, Any]
_DOCUMENTS = (".doc", ".docx", ".heic", ".jpeg", ".jpg", ".odt", ".pdf", ".png")


def convert(assignment: Assignment, db: Any, table: FactTable) -> None:
    """Once for each assignment, in one transaction."""
    found = table.of_class("format", None)
    if found == FORMAT:
        return
    if found is not None:
        raise Refusal(f"{assignment.work} was written by a newer regressionlab. Upgrade this one.")
    _convert_hand_ins(assignment)
    with table.transaction():
        if table.of_class("format", None) is None:  # another command may have got here first
            _convert_marks(assignment, db, table)
            table.put(WHOLE_CLASS, "format", FORMAT)


def _convert_marks(assignment: Assignment, db: Any, table: FactTable) -> None:
    records = assignment.work / "records"
    paths = sorted((records / assignment.name).glob("[!.]*.json"))
    changes = workspace.read_json(records / f"{assignment.name}.changes.json", {})
    marking = _marking_table(assignment, db)
    all_rubrics = _rubrics(assignment, marking)
    for path in paths:
        student, record = path.stem, json.loads(path.read_bytes())
        if "format" not in record:
            record = _record_of_first_release(assignment, student, record)
        facts = StudentFacts(_grading(assignment, db, student, record))
        rows = StudentRows(db, assignment.name, student)
        for key, entry in record["entries"].items():
            result = facts.grading.results[key]
            by_hand = _by_hand(student, key, result, rows, changes.get("shelf", {}))
            old = _OldMark(key, result, entry, by_hand, marking.get((student, key), {}))
            standing = old.store(table, student, all_rubrics.setdefault(key, {}))
            if key in rows.grades:
                rows.note_as_copied(facts, key, standing.score or Score(), standing.marker)
        table.put(student, "grading", facts.grading)
        table.put(student, "copied", facts.copied)
    table.put(WHOLE_CLASS, "rubrics", all_rubrics)
    cells = nbgrader_cells.registered(assignment, db) | changes.get("shelf", {}).keys()
    table.put(WHOLE_CLASS, "first cells", sorted(cells - set(changes.get("added", []))))
    if paths and not assignment.given_texts_file.exists():
        assignment.given_texts |= _texts_of_first_release(assignment)
        workspace.write(assignment.given_texts_file, json.dumps(sorted(assignment.given_texts)))


def _grading(assignment: Assignment, db: Any, student: str, record: _Old) -> Grading:
    work = api.SubmittedAssignment
    stamps = db.query(work.timestamp).join(api.Assignment)
    stamp = stamps.filter(
        api.Assignment.name == assignment.name, work.student_id == student
    ).scalar()
    has_todays_kind_of_exam = record["format"] == 3 and record["exam"] != "older"
    return Grading(
        files_digest=record["work"] if record["exam"] else "",  # no exam: the run was cut short
        exam_digest=record["exam"] if has_todays_kind_of_exam else UNKNOWN_EXAM,
        timestamp=stamp.isoformat() if stamp else None,
        problem=record["problem"],
        notes=[note for note in record["notes"] if not _is_about_a_mark(note)],
        notebooks=record["chosen"],
        other_files=record["files"],
        results={key: _result(assignment, key, entry) for key, entry in record["entries"].items()},
    )


def _is_about_a_mark(note: str) -> bool:
    """Such a note is now derived, so that it goes once the answer is marked."""
    return " waits, as " in note or note.endswith("after you marked it")


def _result(assignment: Assignment, key: str, entry: _Old) -> Result:
    question = assignment.questions.get(key)
    return Result(
        answer_id=entry["answer"],
        answer_digest=entry["seen"],
        files_digest=entry["work"],
        answer_cell=question.answer_cell if question else key.replace("/check-", "/"),
        points=entry["points"],
        share=entry["share"],
        is_blank=entry["blank"],
        verdict=entry["verdict"],
        waits=entry["waits"],
    )


def _by_hand(student: str, key: str, result: Result, rows: StudentRows, shelf: _Old) -> _Old:
    """The columns of nbgrader's grade and comment, from the shelf if the question was dropped."""
    columns: _Old = dict.fromkeys(
        ["manual_score", "extra_credit", "needs_manual_grade", "manual_comment"]
    )
    for cell in (key, result.answer_cell):
        columns |= shelf.get(cell, {}).get(student, {})
    for row in (rows.grades.get(key), rows.comments.get(result.answer_cell)):
        if row:
            columns |= row._asdict()
    return columns


def _marking_table(assignment: Assignment, db: Any) -> dict[tuple[str, str], _Old]:
    """By student and question. Edits to a rubric were filed under no student."""
    if not sql.inspect(db.connection()).has_table("regressionlab_marking"):
        return {}
    table = sql.Table("regressionlab_marking", sql.MetaData(), autoload_with=db.connection())
    rows = db.execute(table.select().filter_by(assignment=assignment.name))
    return {(row.student, row.question): row.data for row in rows}


def _rubrics(assignment: Assignment, marking: dict[tuple[str, str], _Old]) -> dict[str, Rubric]:
    found: dict[str, Rubric] = {key: {} for key in assignment.questions}
    for (student, key), edits in marking.items():
        if student == WHOLE_CLASS:
            found[key] = {
                item_id: Item(item_id, edit["text"], edit["worth"], edit["in_master"])
                for item_id, edit in edits.items()
            }
    for key, question in assignment.questions.items():
        found[key] = rubrics.up_to_date(found[key], question)
    return found


@dataclass
class _OldMark:
    """All that was stored of one student's mark for one question."""

    key: str
    result: Result
    entry: _Old  # in the record
    by_hand: _Old  # in nbgrader's rows
    page: _Old  # in the marking table

    def store(self, table: FactTable, student: str, rubric: Rubric) -> Judgement:
        """As judgements. Return the one that nbgrader's row stood for."""
        settled = []
        for sitting, number in self.page.get("seen", {}).items():
            judgement = Judgement(self.key, self.result.version, self.result.points)
            judgement.sitting, judgement.number, judgement.outcome = sitting, number, Outcome.KNOWN
            if offer := self.page["offers"].get(name := f"{sitting}/{number}"):
                judgement.version, judgement.marker = offer["basis"], offer["marker"]
                judgement.score = _score(offer, rubric, self.result.points)
                judgement.comment, judgement.outcome = offer["comment"], Outcome.CLASH
            table.add(student, judgement)
            if offer and name in self.page["settled"]:
                settled.append(judgement.serial)
        standing = replace(self._standing(rubric), settles=settled)
        if standing.score or settled:
            table.add(student, standing)
        if comment := self._comment():
            table.add(student, replace(comment, sitting=standing.sitting))
        return standing

    def _standing(self, rubric: Rubric) -> Judgement:
        version, points = self.result.version, self.result.points
        if self.by_hand["needs_manual_grade"] and self.entry["marked"]:  # it had been reopened
            version, points = self.entry["marked"]
        judgement = Judgement(self.key, version, points)
        manual, given = self.by_hand["manual_score"], self.page.get("given")
        bonus = self.by_hand["extra_credit"] or 0.0
        # Ticks counted only for as long as the formgrader left their score alone.
        if given and manual == self.page["score"] and given["basis"] == version:
            judgement.score = replace(_score(given, rubric, points), bonus=bonus)
            judgement.marker, judgement.sitting = given["marker"], self.page["sitting"]
            if not judgement.score.items:
                judgement.score.adjustment = manual
        elif manual is not None or bonus:
            judgement.score = Score(adjustment=manual, bonus=bonus)
        return judgement

    def _comment(self) -> Judgement | None:
        if not (text := self.by_hand["manual_comment"]):
            return None
        noted_text, noted_version = self.entry["comment"] or ("", "")
        version = noted_version if noted_text == text else self.result.version
        return Judgement(self.key, version, self.result.points, comment=text.strip())


def _score(given: _Old, rubric: Rubric, points: float) -> Score:
    """Each mark had its own copy of its items, which may since have left the rubric."""
    for item in given["items"]:
        rubric.setdefault(item["id"], Item(**item, is_retired=True))
    item_ids = [item["id"] for item in given["items"]]
    return Score(item_ids, *_adjustment_and_start(given, points))


def _adjustment_and_start(given: _Old, points: float) -> tuple[float | None, Start]:
    """Full marks were every item ticked, and a deduction came off a typed score."""
    worths, adjustment = [item["worth"] for item in given["items"]], given["adjustment"]
    if worths and adjustment is None and min(worths) > 0 and abs(sum(worths) - points) < 0.001:
        return None, Start.FULL
    if worths and adjustment == points and max(worths) < 0:
        return None, Start.FULL_TO_DEDUCT
    return adjustment, Start.ZERO


def is_old_change(change: Any) -> bool:
    """Whether it is from an assistant's file, or a browser's unsent marks, of 0.2 or 0.3."""
    match change:
        case {"basis": str(), "student": str(), "key": str()}:
            return True
    return False


def converted_change(change: _Old, mark: Mark | None) -> _Old:
    """It has no points, and a stamp of another kind. It goes in if nobody has marked the answer."""
    points = mark.question.points if mark else 0
    adjustment, start = _adjustment_and_start(change, points)
    is_unmarked = mark and not mark.given.is_given and mark.standing_comment in change["comment"]
    return change | {
        "version": change["basis"],
        "points": points,
        "adjustment": adjustment,
        "start": start,
        "bonus": mark.given.bonus if mark else 0,
        "settled": [],
        "stamp": mark.stamp if mark and is_unmarked else "",
    }


# The rest is for release 0.1.


def _record_of_first_release(assignment: Assignment, student: str, old: _Old) -> _Old:
    """As 0.2 would have written it. It had one fingerprint of everything, and no entries."""
    files = submitted_files.files_in(assignment.folder("submitted", student))
    documents = [name for name in files if PurePosixPath(name).suffix.lower() in _DOCUMENTS]
    if old["fingerprint"][64:] == _fingerprint_of_first_release(files, documents):
        work = submitted_files.fingerprint(files)
        document_digests = sorted(digest(files[name]) for name in documents)
    else:  # what its documents held is not known, so a mark on them must wait
        work = ""
        document_digests = [note for note in old["notes"] if note.startswith("also handed in")]
    is_alone = len(files.keys() - submitted_files.RECEIPTS) == 1
    verdicts = {verdict["cell"]: verdict for verdict in old["verdicts"]}
    entries = {}
    for master in assignment.masters:
        cells = answers.graded_cells(assignment, student, master)
        grading = {g["grade_id"]: g for c in cells if (g := c["metadata"].get("nbgrader"))}
        for key, answer in answers.of_notebook(assignment, master, cells).items():
            cell = assignment.questions[key].cell
            verdict = verdicts.get(cell, {})
            answer_digest = answer.digest([] if verdict else document_digests)
            is_untouched = [c["source"].strip() for c in answer.cells] == ["YOUR ANSWER HERE"]
            entries[key] = {
                "answer": answer_digest,
                "seen": answer_digest,
                "work": work,
                "points": grading[cell].get("points", 0),
                "share": float(verdict["status"] == "right") if verdict else None,
                "blank": is_untouched and is_alone and not answer.added,
                "verdict": {name: verdict[name] for name in ("status", "slip", "text") if verdict},
                "waits": "",
                "marked": ["", 0] if cell in old["remark"] else None,
                "comment": None,
            }
    record = {"format": 1, "work": work, "exam": work, "chosen": {}, "files": documents}
    return record | {"problem": old["problem"], "notes": old["notes"], "entries": entries}


def _fingerprint_of_first_release(files: submitted_files.Files, documents: list[str]) -> str:
    total = hashlib.sha256()
    notebooks = [name for name in files if submitted_files.is_notebook(PurePosixPath(name))]
    for name in (*notebooks, *documents, "timestamp.txt"):
        content = files.get(name)
        total.update(name.encode(errors="surrogateescape"))
        total.update(content if isinstance(content, bytes) else b"")
    return total.hexdigest()


def _texts_of_first_release(assignment: Assignment) -> set[str]:
    """It kept no list of what it gave out, but any notebook that it graded has those cells."""
    graded = (assignment.folder("autograded", student) for student in assignment.students())
    path = next((path for folder in graded for path in folder.glob("*.ipynb")), None)
    return {
        text_digest("".join(cell["source"]))
        for cell in (json.loads(path.read_bytes())["cells"] if path else [])
        if not answers.is_added(cell) and not cell["metadata"].get("nbgrader", {}).get("solution")
    }


def _convert_hand_ins(assignment: Assignment) -> None:
    """It noted each hand-in only in its own folder, and kept only some files of one from Canvas.

    This is for the whole course, since one week's hand-ins say who is who in the next.
    """
    for student, name in hand_ins.everyone(assignment):
        if hand_ins.history_file(assignment, student, name).exists():
            continue
        replaced = hand_ins.replaced_work(assignment, student, name).glob("[0-9]*-*")
        folders = sorted(replaced, key=lambda folder: int(folder.name.partition("-")[0]))
        folders.append(assignment.folder("submitted", student).with_name(name))
        history = []
        for folder in folders:
            if hand_in := hand_ins.noted_in(folder):
                is_from_canvas = hand_in.sender.platform == "canvas" and bool(hand_in.attempt)
                hand_in.may_lack_files = is_from_canvas and not hand_in.address
                hand_ins.note_in(folder, hand_in)
                history.append(hand_in)
        if history:
            hand_ins.remember(assignment, student, history, name)
