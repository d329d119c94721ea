"""All that students get of one lesson, be it in a release or in the wheel."""

import copy
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from regressionlab import bank, handouts, sources
from regressionlab.bank_cache import Order
from regressionlab.grading import Refusal
from regressionlab.grading.release import markers
from regressionlab.lessons import DRAWS, Lesson, LessonError

_FROM_A_MASTER = re.compile(rb'BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|"grade_id"\s*:')


@dataclass
class Handout:
    lesson: Lesson
    release: str  # its id
    notebooks: dict[str, Any]  # blank, by their files' names
    files: dict[str, bytes]  # by their paths in the lesson's folder
    beside: list[str]  # those of them that the notebooks name
    hiding: tuple[str, str]  # the markers of hidden tests

    @property
    def stamp(self) -> str:
        return f"{sources.RELEASE} {self.release}"

    def bank(self) -> bank.Data:
        """Several draws of each exercise, and nothing of one that only hidden tests check."""
        try:
            whole = self.lesson.bank(Order(tuple(range(DRAWS)), hiding=self.hiding))
        except LessonError as error:
            raise Refusal(str(error)) from None
        return {
            part: {
                name: draws for name, draws in whole[part].items() if name not in whole["hidden"]
            }
            for part in ("exercises", "practice")
        }

    def listing(self) -> str:
        """For the instructor to read before it goes out."""
        given = self.bank()["exercises"]
        names = [*self.notebooks, *self.files]
        if given:
            names.append(f"{bank.FILENAME}, with cases and results for {', '.join(given)}")
        return "\n  ".join([f"Release {self.release} of {self.lesson.name} hands out:", *names])


def prepare(lesson: Lesson, versions: dict[Path, tuple[Any, Any]], config: Any) -> Handout:
    """`versions` has each master's notebook, and its blank."""
    release, notebooks = sources.release_id(lesson.folder), {}
    for path, (master, blank) in versions.items():
        markers.refuse_mistyped(str(path), master, blank, config)
        notebooks[path.name] = copy.deepcopy(blank)
        notebooks[path.name].metadata["regressionlab"] = {"release": release}
    named = handouts.named_by((c for n in notebooks.values() for c in n.cells), lesson.folder)
    files = read_public(lesson, sorted({*handouts.public_half(lesson.folder), *named}))
    beside = [path.relative_to(lesson.folder).as_posix() for path in named]
    return Handout(lesson, release, notebooks, files, beside, markers.pairs(config)[1])


def read_public(lesson: Lesson, paths: list[Path]) -> dict[str, bytes]:
    """Refuse any that is private by its nature, or that could not run without a private one."""
    files = {path.relative_to(lesson.folder).as_posix(): path.read_bytes() for path in paths}
    for name, content in files.items():
        path = lesson.folder / name
        if name == "checks.py":
            raise Refusal(f"{path} is private, but a cell that students get names it.")
        if _FROM_A_MASTER.search(content):
            raise Refusal(f"Students would get {path}, which holds part of a master. Move it away.")
        if name.endswith(".py"):
            imports = handouts.imported_paths(
                handouts.parse(content.decode("utf-8-sig", "replace"))
            )
            for needed, statement in imports.items():
                target = path.parent / needed
                if target.is_file() and target not in paths:
                    raise Refusal(
                        f"{path}, line {statement.lineno}: students get this file, but not "
                        f"{needed}, which it imports. Move what it needs into public.py."
                    )
    return files


def as_file(data: bank.Data) -> bytes:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()
