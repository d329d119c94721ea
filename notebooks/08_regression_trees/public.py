"""What the checks of 08_regression_trees do with a student's result. Students get this file.

A split is known here by how many points it sends left, and `case.facts` lists the right ones.
"""

from typing import Any

import numpy as np

from regressionlab.checking import Case
from regressionlab.checking.key import Test

EMPTY, NO_GAIN = "one side is empty", "no split lowers Q"


def counts_left(x: Any, thresholds: Any) -> list[int]:
    return sorted(np.searchsorted(np.sort(x), thresholds, "right").tolist())


def has_an_empty_side(case: Case, got: Any) -> bool:
    return case.about == EMPTY


def is_a_best_split(case: Case, threshold: Any) -> bool:
    return counts_left(case.x, [threshold])[0] in case.facts["best"]


def is_the_largest_x(case: Case, threshold: Any) -> Any:
    return threshold == case.x.max()


def is_best_for(slip: str, about: str) -> Test:
    """Any one threshold could suit a slip by chance, so only the cases made for it speak for it."""

    def test(case: Case, threshold: Any) -> bool | None:
        if counts_left(case.x, [float(threshold)])[0] not in case.facts[slip]:
            return False
        return True if case.about == about else None

    return test


def is_a_greedy_tree(case: Case, thresholds: Any) -> bool:
    return counts_left(case.x, thresholds) in case.facts["trees"]


def is_one_level_too_deep(case: Case, thresholds: Any) -> bool | None:
    if counts_left(case.x, thresholds) not in case.facts["deeper"]:
        return False
    return True if case.depth == 0 else None


def is_one_split(case: Case, thresholds: Any) -> bool:
    return case.depth > 1 and counts_left(case.x, thresholds) in case.facts["stumps"]


def stops_early(case: Case, thresholds: Any) -> bool:
    return case.about == NO_GAIN and thresholds.size == 0


def draw_splits(axes: Any, case: Case, thresholds: Any) -> str:
    axes.plot(case.x, case.y, "ko", label="data")
    for threshold in np.ravel(thresholds)[:20]:
        axes.axvline(threshold, linestyle="--", label="your split")
    axes.set(xlabel="x", ylabel="y")
    return "The points of the failing case, with a vertical line at each of your thresholds."
