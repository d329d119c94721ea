"""What the checks of 05_logistic_loss do with a student's result. Students get this file."""

from typing import Any

import numpy as np

from regressionlab.checking import Case
from regressionlab.checking.plain import Crash

EXTREME = "some scores are as large as ±1000"
CERTAIN = "some predictions are exactly 0 or 1, and right"
SURE = "the predictions are right, and all but certain"


def overflowed(case: Case, got: Any) -> Any:
    lost = got.error == "OverflowError" if isinstance(got, Crash) else np.isnan(got).any()
    return case.about == EXTREME and lost


def wants_one_number(case: Case, got: Any) -> bool:
    return "truth value of an array" in got.message or "to Python scalars" in got.message


def charges_for_certainty(case: Case, got: Any) -> Any:
    return case.about in (CERTAIN, SURE) and 0 < got - case.expected < 0.01


def adds_up_otherwise(case: Case, got: Any) -> Any:
    return np.allclose(got.sum(axis=0), 1) or np.isclose(got.sum(), 1)


def draw_fit(axes: Any, case: Case, w: Any) -> str:
    from scipy.special import expit

    scores = case.X @ w
    axes.plot(scores, case.y, "ko", label="labels")
    grid = np.linspace(scores.min() - 1, scores.max() + 1)
    axes.plot(grid, expit(grid), label="your probabilities")
    axes.set(xlabel="your score, X @ w", ylabel="y")
    return "The labels of the failing case against the scores that your weights give."
