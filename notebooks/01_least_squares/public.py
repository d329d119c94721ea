"""What the checks of 01_least_squares do with a student's result. Students get this file."""

from typing import Any

import numpy as np

from regressionlab.checking import Case


def draw_line(axes: Any, case: Case, result: Any) -> str:
    slope, intercept = np.append(result, 0)[:2]
    ends = np.array([min(case.x.min(), 0) - 0.5, case.x.max() + 0.5])
    axes.plot(case.x, case.y, "ko", label="data")
    axes.plot(ends, slope * ends + intercept, label="your line")
    axes.set(xlabel="x", ylabel="y")
    return "The points of the failing case, with the line that your function returned."
