"""The curves that the checks of 06_gauss_newton hand to an answer. Students get this file."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import norm

from regressionlab.checking import Case
from regressionlab.explorers.sketches import iterates_on_contours


class Curve(NamedTuple):
    text: str
    value: Callable[[Any, Any], Any]
    slopes: Callable[[Any, Any], list[Any]]  # its derivative in each parameter


CURVES = {
    "growth": Curve(
        "p[0] * exp(p[1] * x)",
        lambda p, x: p[0] * np.exp(p[1] * x),
        lambda p, x: [np.exp(p[1] * x), p[0] * x * np.exp(p[1] * x)],
    ),
    "saturation": Curve(
        "p[0] * x / (p[1] + x)",
        lambda p, x: p[0] * x / (p[1] + x),
        lambda p, x: [x / (p[1] + x), -p[0] * x / (p[1] + x) ** 2],
    ),
    "decay": Curve(
        "p[0] * exp(-p[1] * x) + p[2]",
        lambda p, x: p[0] * np.exp(-p[1] * x) + p[2],
        lambda p, x: [np.exp(-p[1] * x), -p[0] * x * np.exp(-p[1] * x), np.ones(len(x))],
    ),
    "arctan": Curve(
        "arctan(p[0] + x) + arctan(p[1] - x)",
        lambda p, x: np.arctan(p[0] + x) + np.arctan(p[1] - x),
        lambda p, x: [1 / (1 + (p[0] + x) ** 2), 1 / (1 + (p[1] - x) ** 2)],
    ),
}


@dataclass
class Residuals:
    """Those of a curve on some data, as a function of its parameters."""

    curve: str
    x: Any
    y: Any
    origin: Any = 0.0  # moves the whole problem, without making it any easier or harder

    def __call__(self, p: Any) -> Any:
        return self.y - CURVES[self.curve].value(np.ravel(p).astype(float) - self.origin, self.x)

    def __str__(self) -> str:
        formula = CURVES[self.curve].text
        for j, shift in enumerate(np.ravel(self.origin)):
            moved = f"(p[{j}] {'-' if shift > 0 else '+'} {abs(shift):g})"
            formula = formula.replace(f"p[{j}]", moved) if shift else formula
        data = f"x = {self.x.tolist()}\ny = {self.y.round(8).tolist()}"
        return f"y - ({formula}), where\n{data}"


@dataclass
class Jacobian:
    curve: str
    x: Any
    origin: Any = 0.0

    def __call__(self, p: Any) -> Any:
        slopes = CURVES[self.curve].slopes(np.ravel(p).astype(float) - self.origin, self.x)
        return -np.column_stack(slopes)

    def __str__(self) -> str:
        return "the Jacobian of those residuals"


def is_along_the_gradient(case: Case, step: Any) -> Any:
    gradient = case.r @ case.J
    return step.any() and np.isclose(abs(step @ gradient), norm(step) * norm(gradient), rtol=1e-9)


def _moves(case: Case) -> Any:
    """The different points at which the answer asked for the Jacobian, in order."""
    points = np.array([np.ravel(p) for (p,) in case.asked["jacobian"]], dtype=float)
    return points[np.append(True, np.diff(points, axis=0).any(axis=1))]


def _trials(case: Case) -> Any:
    """The steps from the start to the other points at which the answer asked for residuals."""
    steps = np.array([np.ravel(p) for (p,) in case.asked["residuals"]], dtype=float) - case.start
    return steps[steps.any(axis=1)] if (_moves(case)[0] == case.start).all() else steps[:0]


def points_uphill(case: Case, got: Any) -> Any:
    step, r = _trials(case)[0], case.residuals(case.start)
    return norm(step) > 1e-3 and r @ case.jacobian(case.start) @ step > 0


def is_undamped(case: Case, got: Any) -> Any:
    return np.allclose(_moves(case)[1], case.start + case.facts["undamped step"], rtol=1e-9)


def never_shortens(case: Case, got: Any) -> Any:
    lengths = norm(_trials(case), axis=1)
    return (got == case.start).all() and len(lengths) > 2 and lengths[-1] > 0.99 * lengths[0]


def goes_uphill(case: Case, got: Any) -> Any:
    """Some move sets off downhill, and ends higher up: it should have been refused."""
    return any(
        norm(case.residuals(new)) > 1.001 * norm(r := case.residuals(old))
        and r @ case.jacobian(old) @ (new - old) < 0
        for old, new in pairwise(_moves(case))
    )


def draw_iterates(axes: Any, case: Case, path: Any) -> str:
    data = case.residuals

    def loss(p: Any) -> Any:
        predictions = CURVES[data.curve].value(np.moveaxis(p, -1, 0)[..., None], data.x)
        return norm(data.y - predictions, axis=-1)

    return iterates_on_contours(axes, path, loss, "p")


def draw_curve(axes: Any, case: Case, p: Any) -> str:
    data = case.residuals
    grid = np.linspace(data.x.min(), data.x.max())
    axes.plot(data.x, data.y, "ko", label="data")
    fitted = CURVES[data.curve].value(p - data.origin, grid)
    axes.plot(grid, np.clip(fitted, -1e6, 1e6), label="your fit")
    axes.set(xlabel="x", ylabel="y")
    return "The data of the failing case, with the curve that your parameters give."
