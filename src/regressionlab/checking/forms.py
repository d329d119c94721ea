"""The form of a result, as apart from its value; and how close two values are."""

import math
from typing import Any

import numpy as np

from regressionlab.checking.plain import Crash, Other
from regressionlab.checking.tables import Table


class FormError(ValueError):
    """A result that cannot be compared with the expected one. The text describes what it is."""


def conform(result: Any, like: Any, any_length: bool = False) -> Any:
    """Give `result` the type and shape of `like`, accepting every way of writing the same thing."""
    if result is None or isinstance(result, str | Other | Crash):
        raise FormError(describe(result))
    if isinstance(like, Table):
        return _conform_table(result, like, any_length)
    if isinstance(result, Table):
        result = result.as_array()
    if isinstance(like, tuple):
        if isinstance(result, np.ndarray) and result.shape == (1, len(like)):
            result = result[0]
        if not isinstance(result, list | np.ndarray) or len(result) != len(like):
            raise FormError(describe(result))
        try:
            return tuple(conform(*pair, any_length) for pair in zip(result, like, strict=True))
        except FormError as part:
            raise FormError(f"a sequence that holds {part}") from None
    like, array = np.asarray(like), as_array(result)
    if array is None or (array.size and array.dtype.kind not in "biuf" + like.dtype.kind):
        raise FormError(describe(result))
    if any_length and (array.size == 0 or array.shape[1:] == like.shape[1:]) and array.ndim:
        array = array.reshape(-1, *like.shape[1:])
    elif array.squeeze().shape == like.squeeze().shape:
        array = array.reshape(like.shape)
    else:
        raise FormError(describe(result))
    if like.dtype.kind == "b" and not np.isin(array, (0, 1)).all():
        raise FormError(describe(result))
    return array.astype({"b": bool, "U": str}.get(like.dtype.kind, float))[()]


def _conform_table(result: Any, like: Table, any_length: bool) -> Table:
    """Columns may come in any order, and so may rows that the expected table labels with text."""
    if not isinstance(result, Table):
        raise FormError(describe(result))
    if like.names and sorted(result.names) != sorted(like.names):
        raise FormError("a table with other columns")
    if not like.names and len(result.columns) != 1:
        raise FormError(describe(result))
    columns = [result[name] for name in like.names] or result.columns
    if like.labels:
        if sorted(result.labels) != sorted(like.labels):
            raise FormError("a table whose rows have other labels")
        order = np.argsort(result.labels, kind="stable")[_ranks(like.labels)]
        columns = [column[order] for column in columns]
    try:
        columns = [conform(*pair, any_length) for pair in zip(columns, like.columns, strict=True)]
    except FormError as column:
        raise FormError(f"a table with a column that is {column}") from None
    return Table(like.names, columns, like.labels)


def _ranks(labels: list[str]) -> Any:
    return np.argsort(np.argsort(labels, kind="stable"))


def size(value: Any, most: float = math.inf) -> float:
    """How many entries plain data holds. Counting stops past `most`, or past any sensible depth."""
    count, level = 0, [value]
    for _ in range(8):
        level = [list(vars(item).values()) if isinstance(item, Table) else item for item in level]
        for item in level:
            if isinstance(item, np.ndarray):  # even an empty one may have many rows to walk
                count += math.prod(n or 1 for n in item.shape) * (1 + item.itemsize // 100)
            elif isinstance(item, list | tuple):
                count += not item
            else:
                count += 1 + (len(item) // 25 if isinstance(item, str) else 0)
        inner = [item for item in level if isinstance(item, list | tuple)]
        if not inner:
            return count
        if count + sum(map(len, inner)) > most:
            break
        level = [part for item in inner for part in item]
    return math.inf


def within(result: Any, most: float) -> Any:
    """A result, or a stand-in if it is so large that judging it could take long."""
    if size(result, most) <= most:
        return result
    is_array = isinstance(result, np.ndarray)
    return Other(describe(result) if is_array else "something far too large, or too deeply nested")


def as_array(result: Any) -> Any:
    try:
        return np.asarray(result.as_array() if isinstance(result, Table) else result)
    except ValueError:
        return None


def describe(value: Any, sized: bool = True) -> str:
    """Say what kind of thing a value is, and perhaps its size, without saying what it holds."""
    if value is None:
        return "`None`"
    if isinstance(value, Other):
        return value.description
    if isinstance(value, str | Crash):
        return "a string" if isinstance(value, str) else "an error"
    if isinstance(value, Table):
        return "a table" if value.names else "a Series with labelled rows"
    if isinstance(value, tuple) and not all(map(np.isscalar, value)):
        return f"a tuple ({', '.join(describe(part, sized) for part in value)})"
    array = as_array(value)
    if array is None:
        return "a sequence whose entries have different shapes"
    if array.dtype.kind == "O":
        odd = next(item for item in array.flat if not isinstance(item, float | int))
        return f"a sequence that holds {describe(odd)}"
    entries = {"b": "truth values", "U": "strings"}.get(array.dtype.kind, "numbers")
    if array.ndim == 0:
        return "`True` or `False`" if array.dtype.kind == "b" else "a single number"
    kind, size = "an array", f"shape {array.shape}"
    if array.ndim == 1:
        kind, size = "a sequence", f"length {len(array)}"
    return f"{kind} of {entries}, of {size}" if sized else f"{kind} of {entries}"


def close(result: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    """Equal to a relative tolerance. An entry near zero is held to a share of the largest."""
    if isinstance(expected, Table):
        return close(tuple(result.columns), tuple(expected.columns), tolerance)
    if isinstance(expected, tuple):
        return all(close(*pair, tolerance) for pair in zip(result, expected, strict=True))
    result, expected = np.asarray(result), np.asarray(expected)
    if result.shape != expected.shape:
        return False
    if expected.dtype.kind in "bU":
        return bool((result == expected).all())
    scale = np.abs(expected).max(initial=1, where=np.isfinite(expected))
    return bool(np.allclose(result, expected, tolerance, tolerance * scale / 100, equal_nan=True))


def alike(got: Any, symptom: Any, share: float = 1e-6) -> bool:
    """For a slip's `when`: equal at any scale. `np.allclose` takes all tiny values as equal."""
    same_shape = np.shape(got) == np.shape(symptom)
    return bool(same_shape and np.abs(got - symptom).max() <= share * np.abs(symptom).max())


def to_three_digits(result: Any, expected: Any) -> Any:
    """For each entry: is it within half a unit of the third significant digit (a 0, of 1e-6)?"""
    size = np.abs(np.asarray(expected, dtype=float))
    is_zero = size < 1e-12
    unit = 10 ** (np.floor(np.log10(np.where(is_zero, 1, size)) + 1e-9) - 2)
    error = np.abs(np.asarray(result, dtype=float) - np.asarray(expected, dtype=float))
    return error <= np.where(is_zero, 1e-6, 0.5000001 * unit)
