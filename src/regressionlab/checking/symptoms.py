"""Explain wrong results: by one of the exercise's slips, or by a pattern common to any exercise."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from regressionlab.checking.forms import FormError, as_array, close, conform
from regressionlab.checking.key import WHOLE, Case, Key, KnownSlip
from regressionlab.checking.plain import Crash
from regressionlab.checking.tables import Table

Failure = tuple[Case, Any]
Same = Callable[[Any, Any], bool]
Matches = Callable[[Any, list[Any]], bool]
"""Says whether a result is one of those that a slip's versions give."""
NOT_FINITE = "It holds `nan` or `inf`. Look for 0/0, the log of 0 or less, or an overflow."
_INTEGERS = KnownSlip(
    "integers",
    "It is right on floats, and fails when the same numbers are stored as integers. An array of "
    "integers can hold no fraction, so convert it first, with `.astype(float)`.",
    results=[],
)


def recognise(
    slips: list[KnownSlip], tried: list[Failure], failed: list[int], matches: Matches
) -> KnownSlip | None:
    """The first slip that accounts for every failure, and predicts none where there was none."""
    for slip in slips:
        heard = failed if slip.when else range(len(tried))
        evidence = {n: _shows(slip, slip.results[n], *tried[n], matches) for n in heard}
        if any(evidence[n] for n in failed) and False not in evidence.values():
            return slip
    return _INTEGERS if all(tried[n][0].about == WHOLE for n in failed) else None


def _shows(
    slip: KnownSlip, versions: list[Any] | None, case: Case, result: Any, matches: Matches
) -> bool | None:
    """Whether one result speaks for the slip or against it, or `None` if it does neither."""
    if versions is None:
        return None
    if slip.when:
        shown = _holds(partial(slip.when, case, _in_best_form(result, case)))
    else:
        shown = matches(result, versions)
    if not shown and isinstance(result, Crash) and result.error in slip.raises:
        return None
    return shown


def is_among(key: Key, result: Any, versions: list[Any]) -> bool:
    for version in versions:
        with contextlib.suppress(FormError):
            if close(conform(result, version, key.any_length), version, key.tolerance):
                return True
    return False


def _in_best_form(result: Any, case: Case) -> Any:
    try:
        return conform(result, case.expected)
    except ValueError:
        array = as_array(result)
        if array is None or isinstance(result, Crash):
            return result
        return array if array.dtype.kind in "biuf" else None


def _holds(symptom: Callable[[], Any]) -> bool | None:
    """A symptom that cannot even be evaluated on a result is not there."""
    try:
        found = symptom()
        return None if found is None else bool(found)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return False


def pattern(failures: list[Failure]) -> str:
    """What the wrong numbers have in common. It must be true of the first, which is shown."""
    pairs = [(flat(result), flat(case.expected)) for case, result in failures]
    if any(result.shape != expected.shape or not result.size for result, expected in pairs):
        return ""
    result, expected = (np.concatenate(column) for column in zip(*pairs, strict=True))
    shown, its_expected = pairs[0]
    if not np.isfinite(shown[np.isfinite(its_expected)]).all():
        return NOT_FINITE
    if not (np.isfinite(result).all() and np.isfinite(expected).all()):
        return ""
    if all(abs(got - want).max() < 5e-3 * abs(want).max() for got, want in pairs):
        return "It is close, but not close enough."
    if all(close(np.sort(got), np.sort(want)) for got, want in pairs):
        return "It holds the right numbers, in the wrong order."
    ratio = result @ expected / (expected @ expected)
    if np.count_nonzero(expected) < 3 or not ratio:
        return ""
    if not all(np.allclose(got, ratio * want, 1e-6, 1e-9 * abs(got).max()) for got, want in pairs):
        return ""
    if np.isclose(ratio, -1):
        return "The size is right and the sign is not."
    return f"It is {ratio:.4g} times what it should be. Look for a lost or an extra factor."


def first_difference(result: Any, expected: Any, same: Same) -> str:
    """Where a result in the right form first parts from the expected one."""
    if isinstance(expected, Table):
        wrong = [name for name in expected.names if not same(result[name], expected[name])]
        return f"The first column that differs is `{wrong[0]}`." if wrong else ""
    if not isinstance(expected, tuple) and not np.ndim(expected):
        return ""
    unit = "part" if isinstance(expected, tuple) else "row" if np.ndim(expected) > 1 else "entry"
    if len(result) != len(expected):
        return f"It is too {'long' if len(result) > len(expected) else 'short'}."
    right = [same(*pair) for pair in zip(result, expected, strict=True)]
    if unit == "row" and not any(right):
        unit, columns = "column", (np.swapaxes(table, 0, 1) for table in (result, expected))
        right = [same(*pair) for pair in zip(*columns, strict=True)]
    if all(right) or not any(right):
        return ""
    first, count = right.index(False), f"{sum(right)} of {len(right)}"
    return f"Counting from 0, {unit} {first} is the first that differs (right: {count})."


def kind_of_input(failed: list[Case], passed: list[Case]) -> str:
    """Only the author's word for a case counts. Any trait that we noticed could be chance."""
    about = failed[0].about
    if not passed:
        score = f"It fails all {len(failed)} cases." if len(failed) > 1 else ""
        return f"{score} In this case {about}.".strip() if about else score
    score = f"It passes {len(passed)} of {len(passed) + len(failed)} cases"
    if about and {case.about for case in failed} == {about} - {case.about for case in passed}:
        return f"{score}, and fails only where {about}."
    return f"{score}. In this one {about}." if about else f"{score}."


def flat(value: Any) -> Any:
    """All the numbers in a result."""
    if isinstance(value, tuple | Table):
        parts = value.columns if isinstance(value, Table) else value
        return np.concatenate([np.empty(0), *map(flat, parts)])
    array = np.ravel(value)
    return array.astype(float) if array.dtype.kind in "iuf" else np.empty(0)
