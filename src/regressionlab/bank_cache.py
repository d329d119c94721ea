"""Get the bank of a lesson that has its private half: compile it, unless that has been done.

Compiling runs the master, so it has a process and a folder of its own. What comes of it is kept in
the lesson's `__pycache__`, until a file that it was made from changes.
"""

import contextlib
import functools
import json
import os
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from regressionlab import apart, bank, handouts, sources

_in_memory: dict[Path, bank.Data] = {}


@dataclass(frozen=True)
class Order:
    """What to compile."""

    seeds: tuple[int, ...] = (0,)  # one for each draw
    only: str = ""  # the name of an exercise, or "" for all
    proven: int = 1  # on how many of the draws each slip must be seen to work
    hiding: tuple[str, str] = ("BEGIN HIDDEN TESTS", "END HIDDEN TESTS")


class NotCompiled(Exception):
    """The message names the mistake in the lesson, and its line."""


def get(folder: Path, order: Order) -> bank.Data:
    request, made_from = json.dumps(asdict(order)), _state_of(folder)
    path = folder / "__pycache__" / f"bank-{zlib.crc32(request.encode()):08x}.json"

    def is_current(data: bank.Data) -> bool:
        return data.get("made from") == [request, made_from]

    if not is_current(data := _in_memory.get(path, {})):
        with contextlib.suppress(OSError, ValueError):
            data = json.loads(path.read_bytes())
    if not is_current(data):
        data = _compile(folder, order) | {"made from": [request, made_from]}
        with contextlib.suppress(OSError):  # a clone may be read-only
            _save(path, data)
    _in_memory[path] = data
    return data


def _state_of(folder: Path) -> list[Any]:
    """Every check asks this, so it reads only the files' times and sizes, unless those change."""
    state: list[Any] = [_state_of_the_package()]
    for each in sources.folders(folder):
        versions = list(_versions(each))
        notebooks = tuple(version for version in versions if version[0].endswith(".ipynb"))
        state.append([each.name, _digest_of_masters(each, notebooks)])
        state += [list(version) for version in versions if version not in notebooks]
    return state


def _versions(folder: Path | os.DirEntry[str]) -> Iterator[tuple[str, int, int]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name == "__pycache__":
            continue
        if entry.is_dir():
            yield from _versions(entry)
        elif entry.is_file():
            yield entry.name, entry.stat().st_mtime_ns, entry.stat().st_size


@functools.lru_cache(64)
def _digest_of_masters(folder: Path, versions: object) -> int:
    """By what they say, since JupyterLab saves an open notebook every two minutes."""
    return zlib.crc32(b"".join(map(sources.text_of, handouts.notebooks(folder))))


@functools.cache
def _state_of_the_package() -> list[Any]:
    package = Path(__file__).parent
    patterns = ("bank.py", "authoring/*.py", "checking/*.py", "datasets/*.py")
    paths = sorted(path for pattern in patterns for path in package.glob(pattern))
    return [np.__version__, zlib.crc32(b"".join(path.read_bytes() for path in paths))]


def _compile(folder: Path, order: Order) -> bank.Data:
    request = {"folder": str(folder.absolute()), "order": asdict(order)}
    try:
        # As in grading, explorers and the cells under `if ready` are skipped.
        data: bank.Data = apart.ask(
            "regressionlab.authoring", request, NBGRADER_EXECUTION="autograde"
        )
    except apart.NoReply as trouble:
        raise NotCompiled(f"The master in {folder} was run, and {trouble}") from None
    if "mistake" in data:
        raise NotCompiled(data["mistake"])
    return data


def _save(path: Path, data: bank.Data) -> None:
    path.parent.mkdir(exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as partial:
        partial.write(json.dumps(data))
    os.replace(partial.name, path)
