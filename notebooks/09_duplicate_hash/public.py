"""What the checks of 09_duplicate_hash need on the student's side. Students get this file."""

import functools
from typing import Any

import numpy as np

from regressionlab.checking import Case
from regressionlab.checking.key import Test


@functools.cache
def large_table(has_a_duplicate: bool) -> Any:
    """The same on every draw, so that a short hash collides on all of them or on none."""
    if has_a_duplicate:
        X = large_table(False).copy()
        X[97_531] = X[12_468]
        return X
    return np.random.RandomState(0).random_sample((100_000, 6))  # a stream that NumPy has frozen


def fails_only_where(about: str, *results: Any) -> Test:
    """With one of these results, or else with any that an answer could well give."""
    return lambda case, got: case.about == about and got in (results or (0, 0.5, 1))


def ran_out_on_a_large_table(case: Case, got: Any) -> bool:
    return len(case.X) > 1000 and got.error in ("TimeLimit", "MemoryLimit", "MemoryError")


def keeps_a_nan(case: Case, got: Any) -> Any:
    return np.isnan(got[0]).any()


def fools_the_probe(case: Case, rows: Any) -> bool:
    v = np.array([0.3, 0.7])
    probes = (rows @ v, [row @ v for row in rows], (rows * v).sum(axis=1))
    different = np.isfinite(rows).all() and (rows[0] != rows[1]).any()
    return bool(different and any(first == second for first, second in probes))


def the_two_probes(case: Case, rows: Any) -> str:
    if not np.isfinite(rows).all():
        return "All four numbers must be finite."
    first, second = (rows @ [0.3, 0.7]).tolist()
    return f"Your rows' probes are {first!r} and {second!r}. They must be equal."


def are_equal_rows(case: Case, rows: Any) -> Any:
    return rows.shape == (2, 2) and (rows[0] == rows[1]).all()


def are_equal_on_paper(case: Case, rows: Any) -> Any:
    return abs((rows[0] - rows[1]) @ [0.3, 0.7]) < 1e-12
