"""Plain data: all that comes back to the judge from the process where an answer runs."""

import base64
import json
import numbers
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regressionlab.checking.tables import Table, from_pandas, is_pandas


@dataclass
class Task:
    """What to do with an answer. It holds no expected result."""

    kind: str
    inputs: list[dict[str, Any]]
    allows: tuple[str, ...] = ()
    ruled_out: tuple[str, ...] = ()


@dataclass
class Crash:
    """An exception, with the last of the student's own lines that it passed through."""

    error: str
    message: str = ""
    line: str = ""
    helper: str = ""  # the function that holds the line, if it is not the answer itself
    in_the_lesson: str = ""  # a file and line, if it was raised in code that the lesson supplied


@dataclass
class Other:
    """Stands for an object that is not plain data."""

    description: str


@dataclass
class Outcome:
    """What an answer did: a result, or a `Crash`, for each input that was tried."""

    results: list[Any]
    printed: list[str] = field(default_factory=list)
    asked: list[Any] = field(default_factory=list)  # for each input, as in `Case.asked`
    calls: list[str] = field(default_factory=list)  # the student's names for functions that ran
    no_return: bool = False  # it has no `return` with a value
    library: str = ""  # a ruled-out library that it called
    symbols: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # a formula's lines, as LaTeX


BLANK = Other("`...`")
_RECORDS = {record.__name__: record for record in (Crash, Other, Outcome, Table)}


def to_plain(value: Any) -> Any:
    """Reduce whatever an answer gave to numbers, strings, lists, arrays and tables."""
    if isinstance(value, np.generic) and not isinstance(value, np.inexact):
        value = value.item()
    if value is None or isinstance(value, bool | str):
        return value
    if value is ...:
        return BLANK
    if isinstance(value, list | tuple | range):
        return [to_plain(item) for item in value]
    if is_pandas(value):
        return from_pandas(value)
    if hasattr(value, "__array__") and not isinstance(value, type):
        array = np.real_if_close(np.array(value), tol=1e6)
        if array.dtype.kind == "c":
            return Other("a complex number")
        if array.dtype.kind in "biuf" and array.ndim:
            return array
        return to_plain(array.astype(float).item() if array.dtype.kind == "f" else array.tolist())
    if isinstance(value, numbers.Number) or getattr(value, "is_number", False):
        number = complex(value)
        return Other("a complex number") if number.imag else number.real
    if getattr(value, "free_symbols", None):
        return Other("a formula with symbols in it")
    return Other("a function" if callable(value) else f"an object of type {type(value).__name__}")


def dumps(data: Any) -> str:
    return json.dumps(data, default=_encode)


def loads(text: str | bytes) -> Any:
    """Safe on hostile text: it can build nothing but arrays of numbers and the records above."""
    return json.loads(text, object_hook=_decode)


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        return {"$": type(value).__name__, **vars(value)}
    if value.dtype.kind == "U":
        return {"$": "strings", "items": value.tolist()}
    data = base64.b64encode(value.tobytes()).decode()
    return {"$": "array", "dtype": value.dtype.str, "shape": value.shape, "data": data}


def _decode(fields: dict[str, Any]) -> Any:
    match fields.pop("$", None):
        case None:
            return fields
        case "strings":
            return np.array(fields["items"], dtype=str)
        case "array" if np.dtype(fields["dtype"]).kind in "biuf":
            data = bytearray(base64.b64decode(fields["data"]))
            return np.frombuffer(data, fields["dtype"]).reshape(fields["shape"])
        case record:
            return _RECORDS[record](**fields)
