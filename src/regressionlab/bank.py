"""A lesson's keys as JSON. That is all that students get of its checks and its model answers."""

import importlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from regressionlab.checking.exercise import Recipe
from regressionlab.checking.key import Case, Key, KnownSlip, Step
from regressionlab.checking.sealing import Sealed
from regressionlab.checking.tables import Table, is_pandas
from regressionlab.checking.watching import LESSON_PACKAGES

FILENAME = "bank.json"
Data = dict[str, Any]
"""A bank has `exercises` and `practice`, which map a name to a list of stored draws.

One that is compiled here also has `hidden`, a list of names, and `rules`, which has a digest of
what decides each exercise's verdict. Students get neither.
"""
FindModule = Callable[[str, str], Any]
"""Gives the module with a name, the second argument, in the lesson with a name."""
_RECORDS = {record.__name__: record for record in (Key, KnownSlip, Sealed, Step, Table)}


class Unstorable(ValueError):
    """The message says what cannot go in a bank, and what to do instead."""


def empty() -> Data:
    return {"exercises": {}, "practice": {}, "hidden": [], "rules": {}}


def store(value: Any) -> Any:
    """As JSON can hold it. A function is stored as its name, so its code stays where it is."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [store(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": store(list(value))}
    if isinstance(value, dict):
        return {"dict": [store(list(pair)) for pair in value.items()]}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        return {"array": [value.dtype.str, value.shape, value.ravel().tolist()]}
    if is_pandas(value):
        return _store_pandas(value)
    if isinstance(value, Case):
        return {"Case": store([value.expected, value.about, value.facts, value.inputs])}
    if type(value) in _RECORDS.values():
        return {type(value).__name__: store(list(vars(value).values()))}
    if isinstance(value, Recipe):
        return {"made by": store([value.function, *value.arguments])}
    if callable(value) and hasattr(value, "__name__"):
        return {"code": _address_of(value)}
    raise Unstorable(
        f"an object of type {type(value).__name__} is not plain data. Write a function in "
        "public.py that makes it, and use `made_by(public.that_function, ...)`."
    )


def restore(stored: Any, find_module: FindModule) -> Any:
    if isinstance(stored, list):
        return [restore(item, find_module) for item in stored]
    if not isinstance(stored, dict):
        return stored
    ((kind, parts),) = stored.items()
    if kind == "array":
        return np.array(parts[2], parts[0]).reshape(parts[1])
    parts = restore(parts, find_module)
    match kind:
        case "tuple":
            return tuple(parts)
        case "dict":
            return dict(parts)
        case "Case":
            return Case(parts[0], about=parts[1], facts=parts[2], **parts[3])
        case "made by":
            return parts[0](*parts[1:])
        case "code":
            lesson, module, name = parts
            home = find_module(lesson, module) if lesson else importlib.import_module(module)
            return getattr(home, name)
        case "DataFrame" | "Series":
            return _restore_pandas(kind, parts)
    return _RECORDS[kind](*parts)


def modules_used(stored: Any) -> set[tuple[str, str]]:
    """The lessons' modules that stored keys need, each as its lesson's name and its own."""
    if isinstance(stored, list):
        return set().union(*map(modules_used, stored))
    if not isinstance(stored, dict) or "array" in stored:
        return set()
    if "code" in stored:
        lesson, module, _ = stored["code"]
        return {(lesson, module)} if lesson else set()
    return modules_used(list(stored.values()))


def modules_used_by(data: Data) -> set[tuple[str, str]]:
    return modules_used([*data["exercises"].values(), *data["practice"].values()])


def _address_of(function: Any) -> list[str]:
    module = sys.modules[getattr(function, "__module__", "numpy")]  # a ufunc may not say
    name: str = function.__name__
    if getattr(module, name, None) is not function:
        raise Unstorable(
            "a function that runs on a student's result or input must be defined at the top of "
            "public.py, with `def`. Move it there, and name it as `public.that_function`."
        )
    if module.__name__.startswith(LESSON_PACKAGES):
        path = Path(inspect.getfile(module))
        return [path.parent.name, path.stem, name]
    return ["", module.__name__, name]


def _store_pandas(table: Any) -> Data:
    if table.index.nlevels > 1:
        raise Unstorable("a table whose rows have several levels of labels needs `made_by`.")
    columns = [column for _, column in table.items()] if table.ndim == 2 else [table]
    return {
        "DataFrame" if table.ndim == 2 else "Series": store(
            [*map(_column, [table.index, *columns])]
        )
    }


def _column(column: Any) -> list[Any]:
    """Its name, its values, and their type. Text is left to each pandas to type in its own way."""
    kind: Any = str(column.dtype)
    if kind == "category":
        kind = [column.dtype.categories.tolist(), column.dtype.ordered]
    elif column.dtype.kind == "O":
        kind = None
    values = column.astype(str) if column.dtype.kind in "mM" else column
    gaps = column.isna().tolist()
    return [column.name, [None if gap else x for x, gap in zip(values, gaps, strict=True)], kind]


def _restore_pandas(kind: str, stored: list[list[Any]]) -> Any:
    import pandas

    columns = []
    for name, values, dtype in stored:
        dtype = pandas.CategoricalDtype(*dtype) if isinstance(dtype, list) else dtype
        columns.append(pandas.Series(values, dtype=dtype, name=name))
    index, *columns = columns
    table = pandas.concat(columns, axis=1) if kind == "DataFrame" else columns[0]
    return table.set_axis(pandas.Index(index))
