"""What the checks of 03_gradient_descent do with a student's result. Students get this file."""

from typing import Any

import numpy as np
from numpy.linalg import norm

from regressionlab.checking import Case
from regressionlab.explorers.sketches import iterates_on_contours


def draw_descent(axes: Any, case: Case, path: Any) -> str:
    return iterates_on_contours(axes, path, lambda w: norm(w @ case.X.T - case.y, axis=-1), "w")


def draw_errors(axes: Any, case: Case, epoch: Any) -> str:
    axes.plot(case.errors, "ko-", label="errors")
    axes.axvline(np.clip(epoch, -1, len(case.errors)), linestyle="--", label="your epoch")
    axes.set(xlabel="epoch", ylabel="validation error", xticks=range(len(case.errors)))
    return "The validation errors of the failing case, with the epoch that you returned."
