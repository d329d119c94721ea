"""What the author's own answers give, be they models or slips."""

import math
import traceback
from typing import Any

import numpy as np

from regressionlab.checking import Key, run
from regressionlab.checking.forms import as_array, describe
from regressionlab.checking.limits import Guard
from regressionlab.checking.plain import Crash, to_plain
from regressionlab.checking.running import arguments, quietly
from regressionlab.checking.tables import Table


def of_function(answer: Any, inputs: list[dict[str, Any]]) -> list[Any]:
    """A result for each of the inputs. A `Crash` has, as its line, where the author should look."""
    results: list[Any] = []

    def call() -> None:
        for given in inputs:
            try:
                results.append(comparable(answer(*arguments(given, {}))))
            except Exception as error:
                results.append(Crash(type(error).__name__, str(error), _line_of(error)))

    guard = Guard()
    with quietly([]):
        guard.call(call)
    return results + [Crash(guard.passed, "it was stopped")] * (len(inputs) - len(results))


def of_formula(answer: Any, key: Key) -> list[Any]:
    """The value of its last line at each of the key's points."""
    outcome = run(key.task(), answer)
    if len(outcome.results) == len(key.cases) and isinstance(outcome.results[0], list):
        return [values[-1] for values in outcome.results]
    symbols = ", ".join(key.cases[0].inputs)
    return [Crash("TypeError", f"it is not a SymPy expression in {symbols}")] * len(key.cases)


def of_value(answer: Any) -> Any:
    """An array of numbers, in which a slip may have left entries open with `...`."""
    entries = np.array(answer, dtype=object)
    is_open = np.reshape([entry is ... for entry in entries.flat], entries.shape)
    array = as_array(to_plain(np.where(is_open, 0, entries) if is_open.any() else answer))
    if array is None or array.dtype.kind not in "biuf":
        return Crash("TypeError", f"it is {describe(to_plain(answer))}, and not numbers")
    return np.where(is_open, np.array(..., dtype=object), array) if is_open.any() else array


def comparable(result: Any) -> Any:
    """In the form that students' results are held to: an array, a table, or a tuple of those."""
    plain = to_plain(result)
    if isinstance(plain, Table):
        return plain
    array = as_array(plain)
    if isinstance(result, tuple) or (isinstance(result, list) and array is None):
        return tuple(map(comparable, result))
    if array is None or array.dtype.kind not in "biufU" or isinstance(plain, str):
        raise TypeError(
            f"it returns {describe(plain)}, and not numbers, a table or a tuple of them"
        )
    array = array.astype(float) if array.dtype.kind in "iuf" else array
    return array if array.ndim else array.item()


def shortened(result: Any, tolerance: float) -> Any:
    """Without the digits that no comparison will see, which would be most of a bank."""
    if isinstance(result, tuple):
        return tuple(shortened(part, tolerance) for part in result)
    if not isinstance(result, float | np.ndarray) or np.asarray(result).dtype.kind != "f":
        return result
    digits = 3 - math.floor(math.log10(max(tolerance, 1e-15)))
    entries = [float(f"{entry:.{digits}g}") for entry in np.ravel(result).tolist()]
    return np.reshape(entries, np.shape(result))[()]


def _line_of(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    ours = [f for f in frames if f.filename.endswith("checks.py") or ".ipynb, cell " in f.filename]
    return f"{ours[-1].filename}, line {ours[-1].lineno}" if ours else ""
