"""List the files of a download: a zip archive, a folder, or one file."""

import contextlib
import functools
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath

from bs4 import UnicodeDammit

from regressionlab.grading import Refusal
from regressionlab.grading.intake import submitted_files

SIZE_LIMIT = 4 << 30
FILE_LIMIT = 50_000
READ_ERRORS = (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error)
_UTF8_NAME = 0x800


@dataclass(eq=False)
class File:
    path: PurePosixPath
    size: int
    read: Callable[[], bytes]
    packed: list[int] = field(default_factory=list)  # its date and time in the archive


@contextlib.contextmanager
def opened(source: Path) -> Iterator[list[File]]:
    """The files that are not clutter. Nothing is unpacked."""
    with contextlib.ExitStack() as stack:
        if source.is_dir():
            files = _in_folder(source)
        elif source.is_file() and source.suffix.lower() not in (".zip", ""):
            files = [File(_path(source.name), source.stat().st_size, source.read_bytes)]
        else:
            try:
                files = _in_archive(stack.enter_context(zipfile.ZipFile(source)))
            except (OSError, zipfile.BadZipFile) as error:
                raise Refusal(f"{source} is not a folder or a whole zip archive: {error}") from None
        if len(files) > FILE_LIMIT or sum(file.size for file in files) > SIZE_LIMIT:
            raise Refusal(
                f"{source} holds more than {FILE_LIMIT:,} files or {SIZE_LIMIT >> 30} GB."
            )
        yield [file for file in files if not submitted_files.is_clutter(file.path)]


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def _in_folder(folder: Path) -> list[File]:
    paths = [path for path in sorted(folder.rglob("*")) if path.is_symlink() or path.is_file()]
    if link := next(filter(Path.is_symlink, paths), None):
        raise Refusal(f"{link} is a link, which could lead outside the download. Remove it.")
    return [File(_path(str(p.relative_to(folder))), p.stat().st_size, p.read_bytes) for p in paths]


def _in_archive(archive: zipfile.ZipFile) -> list[File]:
    files = []
    for entry in archive.infolist():
        name = entry.filename
        if not (entry.flag_bits & _UTF8_NAME or name.isascii()):  # macOS writes UTF-8 unannounced
            name = str(UnicodeDammit(name.encode("cp437"), ["utf-8", "cp437"]).unicode_markup)
        path = _path(name)
        if (
            PureWindowsPath(name).anchor
            or ".." in path.parts
            or stat.S_ISLNK(entry.external_attr >> 16)
        ):
            raise Refusal(f"The archive is refused: {name!r} leads outside its folder.")
        if not entry.is_dir():
            read = functools.partial(archive.read, entry)
            files.append(File(path, entry.file_size, read, list(entry.date_time)))
    return files
