"""Explorers for 06_gauss_newton."""

from typing import Any

import numpy as np
import sympy as sp
from scipy.optimize import lsq_linear
from scipy.sparse.linalg import lsqr

from regressionlab.explorers.canvas import Canvas, panel
from regressionlab.explorers.controls import slider, steps
from regressionlab.explorers.picture import BLUE, GREEN, GREY, INK, RED, style
from regressionlab.explorers.shapes import contours, segments

__all__ = [
    "convergence",
    "damping",
    "logistic_drift",
    "rational_steps",
    "your_damping",
    "your_steps",
]

_X = np.array([0.1, 0.5, 1, 1.5, 2, 2.5])
_RATES = np.array([0.10, 0.28, 0.40, 0.40, 0.37, 0.32])
_GRID = np.linspace(0.001, 2.7, 90)


class _Model:
    """A function of `(a, b, x)`. SymPy works out its slopes."""

    def __init__(self, formula: str) -> None:
        a, b, _ = names = sp.symbols("a b x")
        self._value = sp.lambdify(names, sp.sympify(formula), "numpy")
        self.slopes = sp.lambdify(names, [sp.diff(formula, a), sp.diff(formula, b)], "numpy")

    def __call__(self, a: Any, b: Any, x: Any) -> Any:
        return self._value(a, b, x)


_rational, _logistic = _Model("x / (a + b * x**2)"), _Model("1 / (1 + exp(-a - b * x))")


def _linearised(model: _Model, y: Any, p: Any) -> tuple[Any, Any]:
    """The model's slopes, and its misses."""
    return np.column_stack(model.slopes(*p, _X)), y - model(p[0], p[1], _X)


def _walk(model: Any, y: Any, start: Any, count: int) -> Any:
    path = np.full((count + 1, 2), np.nan)
    path[0] = start
    for k in range(count):
        slopes, misses = _linearised(model, y, path[k])
        if not (np.isfinite(slopes).all() and np.isfinite(misses).all()):
            break
        path[k + 1] = path[k] + lsq_linear(slopes, misses).x
    return path


def _fit_canvas(
    model: Any, y: Any, heights: Any, a_range: Any, b_range: Any, label: str = "path"
) -> tuple[Canvas, Any]:
    """Contours beside the data, and a function that shows a path's last point on both."""
    canvas = Canvas(
        "A path of parameters on the contours of the loss, beside the data and the current curve.",
        panel("a", a_range, "b", b_range, title="contours of S"),
        panel("x", (0, 2.7), "y", heights),
    )
    plane, data = canvas.axes
    contours(plane, lambda a, b: ((y - model(a[..., None], b[..., None], _X)) ** 2).sum(axis=-1))
    data.plot(_X, y, "o", color=INK, label="data")
    trail = canvas.line(plane, ".-", color=RED, linewidth=1.2, label=label)
    marker = canvas.line(plane, "o", color=BLUE, markersize=8)
    curve = canvas.line(data, color=BLUE, label="current fit")

    def follow(path: Any) -> str:
        a, b = path[-1]
        trail.set_data(*path.T)
        marker.set_data([a], [b])
        curve.set_data(_GRID, model(a, b, _GRID))
        loss = ((y - model(a, b, _X)) ** 2).sum()
        if np.isnan(loss):
            return f"There is no fit to show at step {len(path) - 1}."
        return f"(a, b) = ({a:.6g}, {b:.6g}), and S = {loss:.6g}."

    return canvas, follow


def _rational_canvas(label: str) -> tuple[Canvas, Any]:
    return _fit_canvas(_rational, _RATES, (0, 0.8), (0.05, 4), (0.05, 3), label)


def _step_and_start(first: int, a: float, b: float) -> dict[str, Any]:
    return {
        "step": slider("step", first, 10, 1, first + 1),
        "a": slider("starting a", 0.2, 4, 0.1, a),
        "b": slider("starting b", 0.2, 3, 0.1, b),
    }


@style()
def rational_steps() -> None:
    """Step through Gauss-Newton on the contours and on the data, from any start."""
    canvas, follow = _rational_canvas("path")
    canvas.show(
        lambda a, b, step: follow(_walk(_rational, _RATES, (a, b), step)),
        **_step_and_start(0, 1, 1),
    )


@style()
def your_steps(rational_residuals: Any, rational_jacobian: Any, gauss_newton: Any) -> None:
    """The student's own iterates, over the path that the method should take."""
    canvas, follow = _rational_canvas("your iterates")
    should = canvas.line(canvas.axes[0], "o", color=GREEN, fillstyle="none", markersize=12)
    should.set_label("where each step should land")
    yours = canvas.answers(
        rational_residuals=rational_residuals,
        rational_jacobian=rational_jacobian,
        gauss_newton=gauss_newton,
    )

    # LAPACK writes to the terminal when it is given an infinity.
    def residuals(p: Any) -> Any:
        return np.asarray_chkfinite(
            rational_residuals(np.array(p), _X.copy(), _RATES.copy())
        ).ravel()

    def jacobian(p: Any) -> Any:
        return np.asarray_chkfinite(rational_jacobian(np.array(p), _X.copy()))

    def update(a: float, b: float, step: int) -> str:
        start = np.array([a, b])
        should.set_data(*_walk(_rational, _RATES, start, step).T)
        path = yours.call(gauss_newton, residuals, jacobian, start, step, shape=(step + 1, 2))
        return str(follow(path))

    canvas.show(update, **_step_and_start(1, 0.3, 2.6))


@style()
def convergence() -> None:
    """The error at each step, with the residuals at the minimum made smaller or larger."""
    best = _walk(_rational, _RATES, (1, 1), 40)[-1]
    exact = _rational(best[0], best[1], _X)
    canvas = Canvas(
        "Distance from the minimiser at each step, on a log scale. It falls along a straight "
        "line, except with zero residuals, where it plunges.",
        panel("step", (0, 12), "distance from the minimiser", (1e-15, 1), yscale="log"),
    )
    (axes,) = canvas.axes

    def errors(size: float) -> Any:
        path = _walk(_rational, exact + size * (_RATES - exact), (1, 1), 12)
        return np.linalg.norm(path - best, axis=1) + 1e-17

    axes.plot(errors(0), "s--", color=GREY, label="zero residuals")
    line = canvas.line(axes, "o-", color=BLUE, label="these residuals")

    def update(size: float) -> str:
        line.set_data(range(13), distances := errors(size))
        return f"After 5 steps the distance is {distances[5]:.1e}."

    canvas.show(update, size=steps("residuals, times", [0, 0.01, 0.1, 0.3, 1, 2, 3, 5, 8, 12], 4))


@style()
def logistic_drift() -> None:
    """Least squares with a sigmoid, on data where no minimiser exists."""
    labels = np.array([0.0, 0, 1, 1, 1, 0])
    canvas, follow = _fit_canvas(_logistic, labels, (-0.08, 1.08), (-12, 4), (-3, 16))
    path = _walk(_logistic, labels, (1, 1), 30)
    canvas.show(lambda step: follow(path[: step + 1]), step=slider("step", 0, 30, 1, 3))


@style()
def damping() -> None:
    """One damped step from a poor start, for every λ."""
    canvas, follow = _fit_canvas(_rational, _RATES, (0, 1.6), (0.05, 3.2), (0.05, 2.2))
    start, strengths = np.array([2.8, 1.9]), np.geomspace(1e-5, 1, 51)
    slopes, misses = _linearised(_rational, _RATES, start)
    ends = start + [lsqr(slopes, misses, damp, atol=0, btol=0)[0] for damp in np.sqrt(strengths)]
    canvas.axes[0].plot(*ends.T, "--", color=GREEN, label="where each λ lands")

    def update(strength: float) -> str:
        landed = follow(np.array([start, ends[np.searchsorted(strengths, strength)]]))
        return f"At the start S = {misses @ misses:.3g}. After the step, {landed}"

    canvas.show(update, strength=steps("λ", strengths))


def _points_tried(method: Any, start: Any) -> Any:
    """Each point at which a method asks for the residuals, in order, and then its result."""
    tried = {start: None}

    def residuals(p: Any) -> Any:
        a, b = np.ravel(p)
        tried[a, b] = None
        return _RATES - _rational(a, b, _X)

    def jacobian(p: Any) -> Any:
        return -_linearised(_rational, _RATES, np.ravel(p))[0]

    found = method(residuals, jacobian, np.array(start))
    return [*tried, np.ravel(found)]


@style()
def your_damping(levenberg_marquardt: Any) -> None:
    """Every point that the student's method tries, from several poor starts."""
    canvas, follow = _rational_canvas("best so far")
    plane, starts = canvas.axes[0], [(2.8, 1.9), (3.8, 2.8), (0.5, 2.9), (3.9, 0.2)]
    refusals = canvas.line(
        plane, "x:", color=INK, lw=1, markevery=(1, 3), label="tried, but uphill"
    )
    yours = canvas.answers(levenberg_marquardt=levenberg_marquardt)
    tried = {
        start: yours.call(_points_tried, levenberg_marquardt, start, shape=(1, 2), any_length=True)
        for start in starts
    }

    def update(tries: int, start: tuple[float, float]) -> str:
        points = np.vstack([start, tried[start][1 : tries + 1]])
        losses = ((_RATES - _rational(points[:, :1], points[:, 1:], _X)) ** 2).sum(axis=1)
        downhill = losses == np.fmin.accumulate(losses)
        standing = points[downhill][np.cumsum(downhill) - 1]
        refusals.set_data(*segments(*standing[~downhill].T, *points[~downhill].T))
        uphill = f"{(~downhill).sum()} of {len(points) - 1} tries went uphill."
        return f"{uphill} The best has {follow(points[downhill])}"

    canvas.show(update, tries=slider("tries", 0, 25, 1, 4), start=steps("start", starts))
