"""Watch which functions an answer calls: the student's own, and libraries that are ruled out."""

import functools
import inspect
import os
import site
import sysconfig
import traceback
from types import CodeType, FrameType
from typing import Any

from regressionlab.checking.plain import Task

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_SITES = [path for path in site.getsitepackages() if path.endswith("-packages")]
_FOLDERS = (_PACKAGE, sysconfig.get_path("stdlib"), site.getusersitepackages(), *_SITES)
# Python may have been started by a path with `..` or a link in it, which its files' names lack.
_INSTALLED = tuple(os.path.realpath(folder) + os.sep for folder in _FOLDERS)
_NOT_FILES = (
    "<frozen",
    "<dynamic-code",  # a lesson's function, once it has been sent to a grading kernel
)
LIBRARIES = {
    "sklearn": "scikit-learn",
    "statsmodels": "statsmodels",
    "scipy.optimize": "scipy.optimize",
    "pandas": "pandas",
    "datasets": "datasets",
}
"""What an exercise can allow, and what a prompt calls it. Only pandas is allowed without that."""
LESSON_PACKAGES = "regressionlab.lessons.at_"
"""How the name of each module of a lesson begins."""
# An answer reaches these by using a callable input, by printing, or by being stopped.
_ALLOWED = tuple(f"regressionlab.checking.{name}" for name in ("running", "limits"))


@functools.cache
def is_students(filename: str) -> bool:
    is_a_lessons = os.path.basename(filename) in ("checks.py", "public.py")
    if is_a_lessons or filename.startswith(_NOT_FILES):
        return False
    return filename.startswith("<") or not os.path.realpath(filename).startswith(_INSTALLED)


def lessons_line(error: BaseException) -> str:
    """The last of a lesson's own lines that an error passed through, if any."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if (module := frame.f_globals.get("__name__") or "").startswith(LESSON_PACKAGES):
            return f"{module.rpartition('.')[2]}.py, line {line}"
    return ""


def unwrapped(answer: Any) -> Any:
    """The function inside a partial, or inside a decorator that says what it wraps."""
    answer = answer.func if isinstance(answer, functools.partial) else answer
    return inspect.unwrap(getattr(answer, "pyfunc", answer)) if callable(answer) else answer


def code_of(answer: Any) -> CodeType | None:
    function = unwrapped(answer)
    return function.__code__ if inspect.isfunction(function) else None


@functools.cache
def _library_of(module: str) -> str:
    """One of `LIBRARIES`, "regressionlab" for the rest of this package, or else ""."""
    is_a_loader = module.startswith(LESSON_PACKAGES) and module.endswith(".data")
    if is_a_loader or module == "regressionlab.datasets":
        return "datasets"
    for library in ("sklearn", "statsmodels", "scipy.optimize", "pandas", "regressionlab"):
        if f"{module}.".startswith(f"{library}.") and module not in _ALLOWED:
            return library
    return ""


class Watcher:
    """A profile function. Importing a library is no offence: only calling it is."""

    def __init__(self, answer: Any, task: Task) -> None:
        self.routines = [name for name in task.ruled_out if name not in LIBRARIES]
        allowed = {"pandas", *task.allows} - set(task.ruled_out)
        self.banned = {name: told for name, told in LIBRARIES.items() if name not in allowed}
        self.banned["regressionlab"] = "regressionlab"
        self.ran: dict[CodeType, dict[str, Any]] = {}  # the student's code, with its globals
        answer = getattr(answer, "func", answer)
        module = getattr(answer, "__module__", None) or ""
        self.library = self.banned.get(_library_of(module)) or self._routine(answer, "")

    def on_event(self, frame: FrameType, event: str, argument: Any) -> None:
        if event != "call" or self.library:
            return
        code, module = frame.f_code, frame.f_globals.get("__name__") or ""
        library = _library_of(module)
        if not library and is_students(code.co_filename):
            self.ran[code] = frame.f_globals
            # A call to a ufunc makes no event, so look for its name.
            for name in code.co_names if self.routines else ():
                self.library = self.library or self._routine(frame.f_globals.get(name), name)
            return
        offence = self.banned.get(library)
        if code.co_name in self.routines and module.startswith("scipy."):
            offence = f"SciPy's {code.co_name}"
        if offence and code.co_name != "__getattr__" and _called_by_student(frame):
            self.library = offence

    def calls(self) -> list[str]:
        """The global names by which the student's code reached functions of theirs that ran."""
        named = {
            name: scope.get(name) for code, scope in self.ran.items() for name in code.co_names
        }
        return sorted(name for name, value in named.items() if code_of(value) in self.ran)

    def _routine(self, found: Any, name: str) -> str:
        """Name the ruled-out routine that `found` is, under any alias, or that `name` names."""
        if hasattr(found, "__code__") and is_students(found.__code__.co_filename):
            return ""
        name = getattr(found, "__name__", name)
        return f"SciPy's {name}" if name in self.routines else ""


def _called_by_student(frame: FrameType) -> bool:
    caller = frame.f_back
    while caller and caller.f_globals.get("__name__", "").startswith("scipy._lib"):  # decorators
        caller = caller.f_back
    if caller is None or _library_of(caller.f_globals.get("__name__") or ""):
        return False
    return is_students(caller.f_code.co_filename)
