"""Read a record of release 0.1, which kept one fingerprint of everything, as one of today's."""

import hashlib
import json
from pathlib import PurePosixPath
from typing import Any

from regressionlab.grading import digest
from regressionlab.grading.assignment import Assignment, text_digest
from regressionlab.grading.gradebook import answer_cells
from regressionlab.grading.intake import reading

EXAM = "older"
"""Its checks are not known, so its marks stand until the work is next graded."""
_DOCUMENTS = (".doc", ".docx", ".heic", ".jpeg", ".jpg", ".odt", ".pdf", ".png")


def upgraded(assignment: Assignment, student: str, old: dict[str, Any]) -> dict[str, Any]:
    files = reading.files_in(assignment.folder("submitted", student))
    documents = [name for name in files if PurePosixPath(name).suffix.lower() in _DOCUMENTS]
    work = reading.fingerprint(files) if old["fingerprint"][64:] == _hash(files, documents) else ""
    contents = sorted(digest(files[name]) for name in documents)
    if not work:  # what its documents held is not known, so a mark on them must wait
        contents = [note for note in old["notes"] if note.startswith("also handed in")]
    verdicts = {verdict["cell"]: verdict for verdict in old["verdicts"]}
    entries = {}
    for master in assignment.masters:
        path = assignment.folder("autograded", student) / master.path.name
        cells = json.loads(path.read_bytes())["cells"] if path.exists() else []
        grading = {g["grade_id"]: g for c in cells if (g := c["metadata"].get("nbgrader"))}
        for key, answer in answer_cells.of_notebook(master, cells).items():
            cell = assignment.questions[key].cell
            verdict = verdicts.get(cell, {})
            seen = answer.digest([] if verdict else contents)
            is_untouched = [c["source"].strip() for c in answer.cells] == ["YOUR ANSWER HERE"]
            entries[key] = {
                "answer": seen,
                "seen": seen,
                "work": work,
                "points": grading[cell].get("points", 0),
                "share": float(verdict["status"] == "right") if verdict else None,
                "blank": is_untouched
                and not answer.added
                and len(files.keys() - reading.RECEIPTS) == 1,
                "verdict": {name: verdict[name] for name in ("status", "slip", "text") if verdict},
                "marked": ["", 0] if cell in old["remark"] else None,
            }
    return {
        "work": work,
        "exam": EXAM if work else "",
        "problem": old["problem"],
        "notes": old["notes"],
        "files": documents,
        "entries": entries,
    }


def given_texts(assignment: Assignment) -> set[str]:
    """It kept no list of these, but any notebook that it graded holds the master's cells."""
    graded = (assignment.folder("autograded", student) for student in assignment.students())
    path = next((path for folder in graded for path in folder.glob("*.ipynb")), None)
    cells = json.loads(path.read_bytes())["cells"] if path else []
    return {
        text_digest("".join(cell["source"]))
        for cell in cells
        if not answer_cells.is_added(cell)
        and not cell["metadata"].get("nbgrader", {}).get("solution")
    }


def _hash(files: reading.Files, documents: list[str]) -> str:
    total = hashlib.sha256()
    notebooks = [name for name in files if reading.is_notebook(PurePosixPath(name))]
    for name in (*notebooks, *documents, "timestamp.txt"):
        content = files.get(name)
        total.update(name.encode(errors="surrogateescape"))
        total.update(content if isinstance(content, bytes) else b"")
    return total.hexdigest()
