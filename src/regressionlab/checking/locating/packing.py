"""Pack a student's function with all that it names, so that another process can make copies."""

import builtins
import dis
import functools
import importlib
import io
import marshal
import pickle
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from regressionlab.checking.watching import LESSON_PACKAGES, code_of, is_students

LARGEST = 8 << 20
"""Bytes. An answer that reads more than this is not packed, as each trial would copy it all."""
_MADE_WITH_A_CLASS = ("__dict__", "__weakref__", "__slots__", "__annotate", "__dataclass", "_abc_")


class Inert:
    """Stands for Matplotlib and `print`, which would only slow a trial down."""

    def __call__(self, *given: Any, **options: Any) -> "Inert":
        return self

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("__") and name != "__path__":
            raise AttributeError(name)
        return self

    __getitem__ = __call__

    def __iter__(self) -> Iterator["Inert"]:
        return iter([self, self])  # as in `figure, axes = plt.subplots()`


@dataclass
class Package:
    data: bytes = b""
    marshalled: list[bytes] = field(default_factory=list)  # the code of the student's functions

    @functools.cached_property
    def codes(self) -> list[CodeType]:
        return list(map(marshal.loads, self.marshalled))

    def unpack(self, edited: dict[CodeType, CodeType] | None = None, **names: Any) -> Any:
        """A fresh copy. `edited` has code to use instead, and `names` are added to its globals."""
        names |= {"__name__": "", "__builtins__": builtins, "_np": np}
        names |= {"print": Inert(), "display": Inert()}
        scopes: dict[int, dict[str, Any]] = {}

        class Unpickler(pickle.Unpickler):
            def persistent_load(_, reference: tuple[str, int]) -> Any:
                kind, number = reference
                if kind == "scope":
                    return scopes.setdefault(number, dict(names))
                return (edited or {}).get(self.codes[number], self.codes[number])

        return Unpickler(io.BytesIO(self.data)).load()


def pack(value: Any) -> Package:
    """Raises as pickle does if it names something that cannot be copied, like an open file."""
    packer = _Packer(file := _Limited())
    packer.dump(value)
    return Package(file.getvalue(), list(map(marshal.dumps, packer.codes)))


class _Limited(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > LARGEST:
            raise MemoryError
        return super().write(data)


@dataclass
class _Scope:
    """Stands for a function's globals."""

    number: int


class _Packer(pickle.Pickler):
    """Pickle refers to a function or class by its name, which only the student's kernel knows."""

    def __init__(self, file: Any) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.codes: list[CodeType] = []

    def persistent_id(self, value: Any) -> tuple[str, int] | None:
        if isinstance(value, _Scope):
            return "scope", value.number
        if isinstance(value, CodeType):
            if value not in self.codes:
                self.codes.append(value)
            return "code", self.codes.index(value)
        return None

    def reducer_override(self, value: Any) -> Any:
        home = value.__name__ if isinstance(value, ModuleType) else _home_of(value)
        is_defined = isinstance(value, FunctionType | type)
        if home.partition(".")[0] == "matplotlib":
            return Inert, ()
        if isinstance(value, ModuleType):
            return _module(value)
        if is_defined and home.startswith(LESSON_PACKAGES) and "<" not in value.__qualname__:
            return getattr, (sys.modules[home], value.__name__)
        if isinstance(value, FunctionType) and _goes_whole(value):
            return _function(value)
        if isinstance(value, type) and _is_students_class(value):
            return _class(value)
        if isinstance(value, np.ndarray) and value.nbytes > LARGEST:
            raise MemoryError
        return _wrapper(value)


def _home_of(value: Any) -> str:
    is_defined = isinstance(value, FunctionType | type)
    return str((value if is_defined else type(value)).__module__)


def _goes_whole(function: FunctionType) -> bool:
    is_a_lessons_closure = _home_of(function).startswith(LESSON_PACKAGES)
    return is_students(function.__code__.co_filename) or is_a_lessons_closure


def _module(module: ModuleType) -> Any:
    if module.__name__.startswith(LESSON_PACKAGES):
        return _import_from_a_lesson, (Path(str(module.__file__)),)
    return importlib.import_module, (module.__name__,)


def _import_from_a_lesson(path: Path) -> Any:
    from regressionlab.lessons import Lesson

    return Lesson(path.parent).module(path.stem)


def _function(function: FunctionType) -> Any:
    code, scope = function.__code__, function.__globals__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    state = (
        {name: scope[name] for name in sorted(scope.keys() & _globals_named(code))},
        {name: cell.cell_contents for name, cell in cells},
        function.__defaults__,
        function.__kwdefaults__,
        vars(function),
    )
    return _new_function, (code, _Scope(id(scope))), state, None, None, _fill_function


def _new_function(code: CodeType, scope: dict[str, Any]) -> FunctionType:
    return FunctionType(code, scope, closure=tuple(CellType() for _ in code.co_freevars))


def _fill_function(function: FunctionType, state: Any) -> None:
    """It is made first and filled in after, since it may name itself."""
    named, closed_on, function.__defaults__, function.__kwdefaults__, attributes = state
    for name, value in named.items():
        function.__globals__.setdefault(name, value)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        cell.cell_contents = closed_on[name]
    vars(function).update(attributes)


def _is_students_class(kind: type) -> bool:
    if kind.__module__ == "__main__":
        return True
    module = sys.modules.get(kind.__module__)
    is_importable = getattr(module, kind.__name__, None) is kind
    methods = filter(None, map(code_of, vars(kind).values()))
    return not is_importable and any(is_students(code.co_filename) for code in methods)


def _class(kind: type) -> Any:
    parts = {name: v for name, v in vars(kind).items() if not name.startswith(_MADE_WITH_A_CLASS)}
    return type, (kind.__name__, kind.__bases__, {}), parts, None, None, _fill_class


def _fill_class(kind: type, parts: dict[str, Any]) -> None:
    for name, part in parts.items():
        setattr(kind, name, part)


def _wrapper(value: Any) -> Any:
    """What holds a function of the student's, and pickle could not take apart."""
    if isinstance(value, staticmethod | classmethod):
        return type(value), (value.__func__,)
    if isinstance(value, property):
        return property, (value.fget, value.fset)
    if isinstance(value, np.vectorize):
        options = value.otypes, None, value.excluded, False, value.signature
        return np.vectorize, (value.pyfunc, *options)
    is_decorated = callable(value) and not isinstance(value, type) and hasattr(value, "__wrapped__")
    if is_decorated and (code := code_of(value)) and is_students(code.co_filename):
        return _itself, (value.__wrapped__,)  # such as a cache, which a copy can do without
    return NotImplemented


def _itself(value: Any) -> Any:
    return value


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _globals_named(code: CodeType) -> set[str]:
    steps = (step for inner in nested(code) for step in dis.get_instructions(inner))
    return {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
