"""Read the files that one student handed in, and tell which lesson a notebook is from."""

import functools
import io
import re
import zipfile
import zlib
from pathlib import Path, PurePath, PurePosixPath

from regressionlab import lessons
from regressionlab.grading import cells, digest, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.cells import Cell, Unreadable

SIZE_LIMIT = 50 << 20
TOTAL_LIMIT = 500 << 20
ARCHIVE_LIMIT = 1000
RECEIPTS = ("timestamp.txt", "submission_secret.txt")  # the exchange finds feedback by these

Files = dict[str, bytes | str]
"""By each file's path: what it holds, or a few words on why it cannot be read."""


def is_clutter(path: PurePath) -> bool:
    made = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
    return any(part.startswith(".") or part in made for part in path.parts)


def is_notebook(path: PurePath) -> bool:
    """Browsers and mail programs add `.json` or `.txt`."""
    return bool(re.search(r"\.ipynb(\.json|\.txt)?$", path.name, re.I))


def is_plain_file(path: Path) -> bool:
    """A link could lead to a master, or to another student's work."""
    return path.is_file() and not path.is_symlink() and path.stat().st_size <= SIZE_LIMIT


def files_in(folder: Path) -> Files:
    files: Files = {}
    room = TOTAL_LIMIT
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if is_clutter(name) or (path.is_dir() and not path.is_symlink()):
            continue
        content: bytes | str = f"is a link, or is larger than {SIZE_LIMIT >> 20} MB"
        try:
            if is_plain_file(path):
                room -= path.stat().st_size
                too_much = f"takes the submission past {TOTAL_LIMIT >> 20} MB"
                content = path.read_bytes() if room >= 0 else too_much
        except OSError as error:
            content = f"cannot be opened ({error.strerror})"
        files[name.as_posix()] = content
    return files


def copy_receipts(source: Path, target: Path) -> None:
    for name in RECEIPTS:
        if is_plain_file(source / name):
            workspace.write(target / name, (source / name).read_bytes())


def fingerprint(files: Files) -> str:
    return digest(*(part for pair in files.items() for part in pair))


def unpacked(files: Files) -> Files:
    """With the files of each zip archive in its place, as `hw1.zip/name`."""
    flat: Files = {}
    for name, data in files.items():
        if isinstance(data, bytes) and name.lower().endswith(".zip"):
            room = TOTAL_LIMIT - sum(map(len, flat.values()))
            flat |= _in_archive(name, data, min(room, SIZE_LIMIT))
        else:
            flat[name] = data
    return flat


def _in_archive(name: str, data: bytes, room: int) -> Files:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            paths = {e: PurePosixPath(e.filename.replace("\\", "/")) for e in archive.infolist()}
            entries = [e for e, path in paths.items() if not (e.is_dir() or is_clutter(path))]
            if len(entries) > ARCHIVE_LIMIT or sum(entry.file_size for entry in entries) > room:
                return {name: f"holds more than {ARCHIVE_LIMIT:,} files or {SIZE_LIMIT >> 20} MB"}
            return {f"{name}/{paths[e]}".replace("//", "/"): archive.read(e) for e in entries}
    except (OSError, RuntimeError, EOFError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        return {name: f"cannot be unpacked ({error})"}


def belongs_elsewhere(assignment: Assignment, data: bytes) -> str:
    """The other lesson that this notebook is from, or ""."""
    try:
        return other_lesson(assignment, cells.parse(data))
    except Unreadable:
        return ""


def other_lesson(assignment: Assignment, submitted: list[Cell]) -> str:
    """One that holds under half of any master's cells here, and more of another lesson's."""
    names = {name for c in submitted for name in (c.grade_id, *cells.names_defined(c.source))}
    own = [_grade_ids(master.cells) for master in assignment.masters]
    if any(2 * len(ids & names) >= len(ids) for ids in own):
        return ""
    others = lessons.installed() | lessons.in_folder(assignment.source)
    counts = {name: len(_ids_of(lesson.folder) & names) for name, lesson in others.items()}
    counts[assignment.name] = len(set().union(*own) & names)
    best = max(counts, key=lambda name: (counts[name], name == assignment.name))
    return "" if best == assignment.name else best


def _grade_ids(notebook: list[Cell]) -> set[str]:
    return {cell.grade_id for cell in notebook} - {""}


@functools.cache
def _ids_of(folder: Path) -> set[str]:
    try:
        return _grade_ids([c for p in folder.glob("*.ipynb") for c in cells.parse(p.read_bytes())])
    except Unreadable:
        return set()
