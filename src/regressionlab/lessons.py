"""Find lessons. A lesson is a folder, with a notebook and perhaps checks, explorers and data."""

import contextlib
import functools
import importlib
import json
import os
import re
import sys
import traceback
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from regressionlab import bank, bank_cache, handouts
from regressionlab.bank_cache import Order
from regressionlab.checking import Key
from regressionlab.checking.watching import LESSON_PACKAGES

INSTALLED = Path(__file__).parent / "notebooks"
DRAWS = 6
"""How many draws of each exercise's cases students get."""
# A kernel keeps to one of them, so the failing case stays put while the student works on it.
_DRAW = os.urandom(1)[0]
_OF_A_LESSON = re.compile(rb"^(EXERCISES|__all__|from regressionlab.checking)", re.M)
_pinned: list["Lesson"] = []
_named: list[str] = []
_restored: dict[str, tuple[Any, Key]] = {}  # by exercise: a stored draw, and its key
_imported_from: dict[str, list[bytes]] = {}


class LessonError(Exception):
    """A mistake in a lesson's own code. The message names the file and the line."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class NoSuchExercise(LookupError):
    pass


@dataclass(frozen=True)
class Lesson:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    def notebooks(self) -> list[Path]:
        return handouts.notebooks(self.folder)

    def others(self) -> list["Lesson"]:
        """Those that it may borrow from: the lessons beside it, and any that are installed."""
        known = installed() | in_folder(self.folder.parent)
        return [lesson for name, lesson in known.items() if name != self.name]

    def module(self, part: str) -> ModuleType | None:
        """The folder is a package of its own, so its modules can import each other with a dot."""
        if not (self.folder / f"{part}.py").is_file():
            return None
        package = f"{LESSON_PACKAGES}{zlib.crc32(bytes(self.folder)):08x}"
        sources = [path.read_bytes() for path in sorted(self.folder.glob("[!.]*.py"))]
        if _imported_from.get(package) != sources:  # a server or a kernel outlives an edit
            for name in [name for name in sys.modules if name.startswith(package)]:
                del sys.modules[name]
            spec = ModuleSpec(package, None, is_package=True)
            spec.submodule_search_locations = [os.path.abspath(self.folder)]
            sys.modules[package], _imported_from[package] = module_from_spec(spec), sources
        with self.mistakes(part):
            return importlib.import_module(f"{package}.{part}")

    @contextlib.contextmanager
    def mistakes(self, part: str = "checks") -> Iterator[None]:
        """Turn an error in the lesson's code into a `LessonError`."""
        try:
            yield
        except LessonError:
            raise
        except Exception as error:
            places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
            if isinstance(error, SyntaxError):
                places.append((error.filename or "", error.lineno))
            inside = os.path.abspath(self.folder) + os.sep
            ours = [f"{file}, line {line}" for file, line in places if file.startswith(inside)]
            place = ours[-1] if ours else f"{inside}{part}.py"
            what = getattr(error, "msg", error)
            raise LessonError(f"{place}: {type(error).__name__}: {what}") from error

    def bank(self, order: Order | None = None) -> dict[str, Any]:
        """Students have it ready-made. In a clone it is compiled, by default with one draw."""
        if not (self.folder / "checks.py").is_file():
            return self._bank_handed_out
        try:
            return bank_cache.get(self.folder, order or Order())
        except bank_cache.NotCompiled as error:
            raise LessonError(str(error)) from None

    @functools.cached_property
    def _bank_handed_out(self) -> dict[str, Any]:
        path = self.folder / bank.FILENAME
        return bank.empty() | (json.loads(path.read_bytes()) if path.is_file() else {})

    @property
    def exercises(self) -> list[str]:
        return list(self.bank()["exercises"])

    def key(self, name: str) -> Key:
        """This kernel's draw of an exercise."""
        draws = self.bank()["exercises"][name]
        stored = draws[_DRAW % len(draws)]
        if name not in _restored or _restored[name][0] is not stored:
            _restored[name] = stored, self.restore(stored)
        return _restored[name][1]

    def other_keys(self, name: str) -> list[Key]:
        """For the locator. A clone compiles them only now; its own key is the first."""
        draws = self.bank(Order(tuple(range(DRAWS)), only=name))["exercises"][name]
        return [self.restore(draw) for draw in draws[1:] if draw is not draws[_DRAW % len(draws)]]

    def restore(self, stored: Any) -> Any:
        """Part of its bank, as objects. That may name public code of a lesson that lent it."""

        def find_module(lesson: str, part: str) -> ModuleType | None:
            return Lesson(self.folder.parent / lesson).module(part)

        return bank.restore(stored, find_module)

    def offers(self, part: str) -> dict[str, Any]:
        """Its "exercises", "practice", "explorers" or "data", by name."""
        if part in ("exercises", "practice"):
            return dict(self.bank()[part])
        module = self.module(part)
        with self.mistakes(part):
            return {name: getattr(module, name) for name in getattr(module, "__all__", ())}

    def mentions(self, part: str, name: str) -> bool:
        """Whether it may offer that. This is quick, where importing or compiling it is not."""
        paths = [self.folder / f"{part}.py"]
        if part in ("exercises", "practice"):
            paths = [self.folder / "checks.py", self.folder / bank.FILENAME]
            paths += self.notebooks() if paths[0].is_file() else []
        return any(name.encode() in path.read_bytes() for path in paths if path.is_file())


def in_folder(parent: Path) -> dict[str, Lesson]:
    folders = sorted({notebook.parent for notebook in parent.glob("[!.]*/[!.]*.ipynb")})
    return {folder.name: Lesson(folder.absolute()) for folder in folders}


@functools.cache
def installed() -> dict[str, Lesson]:
    """An editable install has its clone's own lessons."""
    clone = Path(__file__).parents[2]
    return in_folder(clone / "notebooks" if os.path.exists(clone / "hatch_build.py") else INSTALLED)


def pin(lesson: Lesson) -> None:
    """From now on, this is the running notebook's lesson, whatever else it says."""
    _pinned[:] = [lesson]


def use_lesson(name: str) -> None:
    """Say which lesson this notebook is, so that it can be renamed or moved."""
    _named[:] = [name]


def own() -> Lesson | None:
    """The running notebook's lesson, where that is certain."""
    if _pinned:
        return _pinned[0]
    here = Path.cwd()
    named = installed().get(_named[0]) if _named else None
    # Stock nbgrader copies checks.py beside a student's notebook, which must not pass for a master.
    if (named and named.name != here.name) or os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return named
    # A student may have files of these names too, so look inside them.
    modules = (here / name for name in ("checks.py", *(() if named else handouts.PUBLIC_MODULES)))
    is_lesson = any(path.is_file() and _OF_A_LESSON.search(path.read_bytes()) for path in modules)
    return Lesson(here) if is_lesson else named


def nearest_first() -> list[Lesson]:
    if lesson := own():
        return [lesson]
    return sorted(installed().values(), key=lambda lesson: lesson.name != Path.cwd().name)


def offering(part: str, name: str) -> Lesson | None:
    """The lesson whose `part` has `name`. Only `borrow` brings another lesson's exercise."""
    certain = own()
    likely = certain or installed().get(Path.cwd().name)
    if likely and name in likely.offers(part):
        return likely
    if certain and part == "exercises":
        return None
    found = []
    for lesson in installed().values():
        try:
            found += [lesson] if lesson.mentions(part, name) and name in lesson.offers(part) else []
        except LessonError:  # it may be the one, and will then say what is wrong with it
            found.append(lesson)
    if len(found) > 1 and not certain:
        calls = " or ".join(f'use_lesson("{lesson.name}")' for lesson in found)
        raise LookupError(
            f"Several lessons have {name!r}. To say which this notebook is, add "
            f"`from regressionlab import use_lesson` to its first code cell, and then {calls}."
        )
    return found[0] if found else None


def names(part: str) -> list[str]:
    """All that the running notebook could mean, for suggestions."""
    known: list[str] = []
    for lesson in nearest_first():
        with contextlib.suppress(LessonError):
            known += lesson.offers(part)
    return known


def lesson_of(name: str) -> Lesson:
    """The lesson that has the exercise called `name`."""
    if not isinstance(name, str):
        raise TypeError('The name of the exercise comes first, in quotes: check("mse", mse).')
    if lesson := offering("exercises", name):
        return lesson
    import difflib

    close = difflib.get_close_matches(name, names("exercises"), 1)
    where = f" in {lesson.name}" if (lesson := own()) else ""
    guess = f" Did you mean {close[0]!r}?" if close else ""
    if lesson and (lesson.folder / "checks.py").is_file():
        guess += " It needs a place in checks.py, and a check in the master as last saved."
    raise NoSuchExercise(f"There is no exercise called {name!r}{where}.{guess}")


def find(name: str) -> Key:
    return lesson_of(name).key(name)
