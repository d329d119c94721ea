"""Put an attempt in a student's folder, unless what is there is newer. Replaced work is kept."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from regressionlab.grading import workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.intake import attempts, hand_ins, names, submitted_files
from regressionlab.grading.intake.attempts import Attempt
from regressionlab.grading.intake.hand_ins import HandIn
from regressionlab.grading.intake.names import Sender


def store(assignment: Assignment, student: str, attempt: Attempt, hand_in: HandIn) -> list[str]:
    """Return what the instructor must look at. A copy that they have mended is left alone."""
    folder, history = assignment.folder("submitted", student), hand_ins.history(assignment, student)
    if history and not hand_in.person:
        hand_in = replace(hand_in, person=history[-1].person)
    if not folder.exists():
        _swap(assignment, student, attempt.files, hand_in, history)
        return []
    platform, now = hand_in.sender.platform, hand_ins.current(assignment, student)
    from_there = [old for old in history if old.sender.platform == platform]
    last = from_there[-1] if from_there else HandIn(Sender("", ""))
    if hand_in.attempt and hand_in.attempt < last.attempt:
        return []
    is_later_attempt = hand_in.attempt > last.attempt
    is_older_download = (
        bool(platform and hand_in.packed) and hand_in.packed < last.packed and not is_later_attempt
    )
    if now.digest in attempt.digests:  # the same work, of which this download may tell more
        if not is_older_download and (platform or not now.sender.platform):
            listing = now.with_listing(hand_in.listed, hand_in.status)
            hand_in = replace(hand_in, listed=listing.listed, status=listing.status)
            hand_ins.restate(assignment, student, hand_in)
        return []
    completes_last = last.may_lack_files and last.attempt in {p.attempt for p in attempt.parts}
    repeats_last = not is_later_attempt and (last.digest in attempt.digests or hand_in.attempt)
    if platform and from_there and last != now and (repeats_last or completes_last):
        return []  # the platform has nothing new, and other work has come since
    was_here_before = any(old.digest in attempt.digests for old in history)
    if is_older_download or (was_here_before and not is_later_attempt):
        return [
            f"{student}: this is older than their work here, so the newer stays. "
            f"To go back to it, move {os.path.relpath(folder)} away."
        ]
    files = attempt.files
    if completes_last:
        files = files | _taken_already(folder, attempt, last)
    elif all(part.is_loose for part in attempt.parts):
        files = _kept_from(folder, files) | files
    _swap(assignment, student, files, hand_in, history)
    return []


def _taken_already(folder: Path, attempt: Attempt, last: HandIn) -> dict[str, bytes]:
    """Our copies of the attempt's files, which the instructor may have mended."""
    pairs = zip(attempt.files, attempt.parts, strict=True)
    taken = {name for name, part in pairs if part.attempt <= last.attempt}
    return {name: data for name, data in _files_in(folder).items() if name in taken}


def _kept_from(folder: Path, sent: dict[str, bytes]) -> dict[str, bytes]:
    """A notebook sent by itself replaces only notebooks, and a picture only its namesake."""
    adds = all(attempts.is_attachment(Path(name)) for name in sent)
    taken = set(map(names.fold, sent))
    return {
        name: data
        for name, data in _files_in(folder).items()
        if (adds or attempts.is_attachment(Path(name))) and names.fold(name) not in taken
    }


def _files_in(folder: Path) -> dict[str, bytes]:
    paths = filter(submitted_files.is_plain_file, sorted(folder.iterdir()))
    return {
        path.name: path.read_bytes()
        for path in paths
        if path.name not in submitted_files.RECEIPTS
        and not submitted_files.is_clutter(Path(path.name))
    }


def _swap(
    assignment: Assignment,
    student: str,
    files: dict[str, bytes],
    hand_in: HandIn,
    history: list[HandIn],
) -> None:
    folder = assignment.folder("submitted", student)
    shelf = hand_ins.replaced_work(assignment, student)
    partial = folder.with_name(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    for name, data in files.items():
        workspace.write(partial / name, data)
    hand_ins.note_in(partial, hand_in)
    if folder.exists():
        shelf.mkdir(parents=True, exist_ok=True)
        digest = hand_ins.current(assignment, student).digest
        folder.rename(shelf / f"{len(list(shelf.iterdir())) + 1}-{digest[:12]}")
    partial.rename(folder)
    hand_ins.remember(assignment, student, [*history, hand_in])
