"""What the checks of 04_ridge_lasso do with a student's result. Students get this file."""

from typing import Any

import numpy as np

from regressionlab.checking import Case

ALIKE = "several columns are alike"


def _is_near(case: Case, w: Any, share: float) -> Any:
    return abs(w - case.expected).max() <= share * abs(case.expected).max()


def is_the_sparse_fit(case: Case, w: Any) -> Any:
    return _is_near(case, w, 1e-4) and not w[case.expected == 0].any()


def lacks_exact_zeros(case: Case, w: Any) -> Any:
    return _is_near(case, w, 0.1) and w[case.expected == 0].all()


def blew_up(case: Case, w: Any) -> bool:
    return case.about == ALIKE and not (abs(w) < 1e6).all()


def stopped_early(case: Case, w: Any) -> bool | None:
    """A sweep leaves its last weight exactly the best, and the others only once they settle."""
    _, _, l1, l2 = (*case.inputs.values(), 0)[:4]
    pull = 2 * (case.X[:, -1] @ (case.y - case.X @ w) - l2 * w[-1]) / l1
    is_best = abs(pull - np.sign(w[-1])) < 1e-8 if w[-1] else abs(pull) < 1 + 1e-8
    if not (is_best and w[case.expected != 0].all()):
        return False
    return True if case.about == ALIKE else None  # with few columns, it may be so by chance
