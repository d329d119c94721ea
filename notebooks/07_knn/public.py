"""What the checks of 07_knn do with a student's result. Students get this file."""

from typing import Any

import numpy as np

from regressionlab.checking import Case

OWN_ROWS = "the queries are the rows of X"


def are_all_whole(case: Case, got: Any) -> Any:
    return got.size and (got == got.round()).all()


def skips_own_row(case: Case, got: Any) -> bool | None:
    """Rounding may spoil the distance of 0 for some of the queries, and not for others."""
    either = [case.expected, case.facts["without its own row"]]
    if not np.isclose(got, either, atol=1e-9 * abs(case.y).max()).any(axis=0).all():
        return False
    return True if case.about == OWN_ROWS else None


def draw_line(axes: Any, case: Case, values: Any) -> str:
    from .explorers import draw_lattice

    figure = axes.figure
    figure.clear()
    figure.set_size_inches(7, 3.1)
    left, right = figure.subplots(1, 2)
    draw_lattice(left)
    left.plot(*case.queries.T, "x:", label="the queries")
    right.plot(case.times, values, "o-", color="C1", drawstyle="steps-mid", label="your values")
    right.set(xlabel="t", ylabel="your prediction")
    return "The lattice with the line's queries, beside your values drawn as steps."
