"""What the checks of 02_normal_equations do with a student's result. Students get this file."""

from typing import Any

import numpy as np
from numpy.linalg import norm

from regressionlab.checking import Case
from regressionlab.checking.forms import alike
from regressionlab.checking.plain import Crash

ZERO_COLUMN = "one column of X is zero"
FILIP, NEAR_TWINS = "X is NIST's Filip problem", "the two columns differ by about 1e-8"


def breaks_additivity(case: Case, pair: Any) -> Any:
    u, v = pair
    sides = np.array([np.prod(u + v), -np.prod(u), -np.prod(v)])
    return abs(sides.sum()) > 1e-12 * abs(sides).sum()


def is_a_finite_pair(case: Case, got: Any) -> Any:
    return got.shape == (2, 2) and np.isfinite(got).all()


def needs_a_square(case: Case, got: Any) -> bool:
    return len(case.X) > case.X.shape[1] and "square" in got.message


def _is_singular(got: Any) -> bool:
    return isinstance(got, Crash) and "singular" in got.message.lower()


def _is_dependent(case: Case) -> Any:
    return np.linalg.matrix_rank(case.X) < case.X.shape[1]


def fits_as_well_but_longer(case: Case, got: Any) -> Any:
    fits_as_well = norm(case.X @ (got - case.expected)) < 1e-6 * norm(case.y)
    return _is_dependent(case) and fits_as_well and norm(got) > norm(case.expected)


def divided_by_zero(case: Case, got: Any) -> Any:
    if not _is_dependent(case):
        return False
    if _is_singular(got) or not (abs(got) < 1e6).all():
        return True
    # Rounding may leave a divisor that is not quite 0, and then any result can come of it.
    return False if case.about == ZERO_COLUMN else None


def has_six_digits(case: Case, got: Any) -> Any:
    return np.allclose(got, case.expected, rtol=1e-6, atol=1e-12 * abs(case.expected).max())


def is_cut_off(case: Case, got: Any) -> Any:
    """Far shorter weights that fit almost as well: some directions were left out."""
    misses = [norm(case.X @ w - case.y) for w in (got, case.expected)]
    return case.about == FILIP and norm(got) < norm(case.expected) / 2 and misses[0] < 2 * misses[1]


def lost_the_difference(case: Case, got: Any) -> Any:
    shared_out = np.full(2, case.expected.mean())
    return case.about == NEAR_TWINS and (_is_singular(got) or alike(got, shared_out))


def lost_orthogonality(case: Case, got: Any) -> Any:
    return case.about == NEAR_TWINS and np.isclose(got[1], np.diff(case.expected)[0] / 2)
