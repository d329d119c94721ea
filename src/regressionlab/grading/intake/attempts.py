"""Which of one sender's files in a download count, and under what names they are kept."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import PurePath, PurePosixPath

from regressionlab.grading.assignment import Assignment
from regressionlab.grading.intake import names, submitted_files
from regressionlab.grading.intake.download_layouts import Part
from regressionlab.grading.intake.downloads import READ_ERRORS


@dataclass
class Attempt:
    parts: list[Part]
    files: dict[str, bytes]  # by the names that they are kept under
    digests: tuple[str, str]  # of the files sorted, and in this order: a hand-in may have either

    @property
    def address(self) -> str:
        """Canvas gives feedback the name of the file that it answers: best a notebook's."""
        best = max(self.parts, key=lambda p: (submitted_files.is_notebook(p.file.path), p.attempt))
        return best.address


def is_attachment(path: PurePath) -> bool:
    """Such as a photograph of a proof, which a notebook sent later does not replace."""
    return not submitted_files.is_notebook(path) and path.suffix.lower() != ".zip"


def latest(assignment: Assignment, parts: list[Part], problems: list[str]) -> Attempt | None:
    """Every file of the latest attempt at this lesson, and the attachments of earlier ones."""
    if not (work := [part for part in parts if part.own_path]):
        problems.append(f"{parts[0].file.path}: there is a receipt, but no file. Ask for one.")
    attempts = _newest_first(work, problems)
    for n, attempt in enumerate(attempts):
        contents = _read(attempt, problems)
        notebooks = [part for part in attempt if submitted_files.is_notebook(part.file.path)]
        others = {p: submitted_files.belongs_elsewhere(assignment, contents[p]) for p in notebooks}
        if notebooks and all(others.values()):
            problems += [
                f"{part.file.path}: it belongs to {other}. Ask for the right notebook."
                for part, other in others.items()
            ]
            continue
        own = [data for part, data in contents.items() if not others.get(part)]
        files = _named(contents)
        for earlier in attempts[n + 1 :]:
            attached = [part for part in earlier if is_attachment(part.file.path)]
            files = _named(_read(attached, problems)) | files
        receipts = [p for p in parts if not p.own_path and p.attempt == attempt[0].attempt]
        if typed := _typed_text(b"".join(_read(receipts, problems).values())):
            files.setdefault("submission text.txt", typed)
        return Attempt(attempt, files, (_digest(sorted(own)), _digest(own)))
    return None


def _newest_first(work: list[Part], problems: list[str]) -> list[list[Part]]:
    if work and work[0].sender.platform == "canvas":  # it holds one attempt, and numbers files
        return [sorted(work, key=lambda part: part.attempt)]
    is_dated = bool(work) and work[0].sender.platform == "brightspace"
    if is_dated and len({p.address for p in work}) > 1 and not all(p.attempt for p in work):
        problems.append(
            f"{work[0].file.path}: the dates of their attempts cannot be read. "
            "Remove all but the last from the download."
        )
        return []
    order = sorted({part.attempt for part in work}, reverse=True)
    return [[part for part in work if part.attempt == attempt] for attempt in order]


def _read(parts: list[Part], problems: list[str]) -> dict[Part, bytes]:
    contents = {}
    for part in parts:
        try:
            if part.file.size > submitted_files.SIZE_LIMIT:
                raise OSError(f"it is larger than {submitted_files.SIZE_LIMIT >> 20} MB")
            contents[part] = part.file.read()
        except READ_ERRORS as error:
            problems.append(f"{part.file.path}: {error}. Ask for another copy.")
            contents[part] = b""  # so that an earlier attempt is not graded in its place
    return contents


def _typed_text(receipt: bytes) -> bytes:
    """What was typed into Blackboard's own box is only in the receipt."""
    found = re.search(rb"\nSubmission Field:(.*?)\nComments:", receipt, re.S)
    text = found[1].strip() if found else b""
    return b"" if text.startswith(b"There is no student submission text") else text


def _digest(contents: list[bytes]) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()


def _named(contents: dict[Part, bytes]) -> dict[str, bytes]:
    """One flat folder, in which a file from a subfolder never takes the name of one above it."""
    paths = {part: PurePosixPath(part.own_path) for part in contents}
    top = os.path.commonpath([path.parent for path in paths.values()] or [PurePosixPath()])
    files, taken = {}, {*submitted_files.RECEIPTS}
    for part, data in contents.items():
        name = plain = names.safe_name(" - ".join(paths[part].relative_to(top).parts))
        copies = 1
        while names.fold(name) in taken:
            copies += 1
            name = f"{copies} - {plain}"
        taken.add(names.fold(name))
        files[name] = data
    return files
