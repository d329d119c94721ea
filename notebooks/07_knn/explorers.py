"""Explorers for 07_knn."""

import contextlib
from typing import Any

import numpy as np
from numpy.linalg import norm

from regressionlab import datasets
from regressionlab.checking.forms import FormError, conform
from regressionlab.checking.plain import to_plain
from regressionlab.explorers.canvas import Canvas, panel
from regressionlab.explorers.controls import slider, steps
from regressionlab.explorers.picture import BLUE, GREEN, GREY, INK, ORANGE, RED, style

from . import data
from .data import LINES, TIMES, along

__all__ = ["choose_k", "four_lines", "nearest_four", "sliding_point"]

_PLANE = panel("x₁", (-2.5, 2.5), "x₂", (-2.5, 2.6), aspect="equal")
_PROFILE = panel("t", (-2.1, 2.1), "prediction g(t)", (-6.5, 6.5))


def draw_lattice(axes: Any) -> None:
    lattice = data.lattice()
    axes.set(**_PLANE, xticks=range(-2, 3), yticks=range(-2, 3))
    axes.plot(*lattice.X.T, "o", color="#e8e8e8", markersize=14)
    for (x1, x2), label in zip(lattice.X, lattice.y, strict=True):
        axes.text(x1, x2, f"{label:g}".replace("-", "−"), ha="center", va="center_baseline", size=8)


def _by_distance(X: Any, queries: Any) -> Any:
    """A tie goes to the earlier row, and not to whichever the last bits happen to favour."""
    from scipy.spatial import KDTree

    handicaps = 1e-5 * np.sqrt(np.arange(len(X)))
    level = np.insert(queries, X.shape[1], 0, axis=-1)
    return KDTree(np.column_stack([X, handicaps])).query(level, k=len(X))[1]


def _spotlight(canvas: Canvas) -> Any:
    """Draw the lattice, and give a function that lights up a query's neighbours."""
    axes, lattice = canvas.axes[0], data.lattice()
    draw_lattice(axes)
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 60))
    reach = canvas.line(axes, ":", color=GREY)
    lit = canvas.line(axes, "o", color=ORANGE, fillstyle="none", ms=16, mew=2.5, label="neighbours")
    point = canvas.line(axes, "X", color=RED, markersize=9, label="query")

    def light(query: Any, k: int) -> str:
        near = _by_distance(lattice.X, query)[:k]
        edge = norm(lattice.X[near[-1]] - query) * circle
        reach.set_data(query[0] + edge.real, query[1] + edge.imag)
        lit.set_data(*lattice.X[near].T)
        point.set_data(*np.c_[query])
        labels = ", ".join(f"{label:g}" for label in lattice.y[near])
        caption = f"The labels {labels} have the mean {lattice.y[near].mean():.3g}."
        if (norm(lattice.X - query, axis=1) < abs(edge[0]) + 1e-9).sum() > k:
            caption += " There is a tie for the last place, which goes to the first in the table."
        return caption

    return light


@style()
def nearest_four() -> None:
    """Move a query about one part of the lattice, and see its four neighbours."""
    canvas = Canvas("The labelled lattice, with a query and its four nearest points.", _PLANE)
    light = _spotlight(canvas)
    canvas.show(
        lambda x1, x2: light(np.array([x1, x2]), 4),
        x1=slider("x₁", -2, -0.5, 0.05, -1.4),
        x2=slider("x₂", -0.6, 1.4, 0.05, 0.45),
    )


@style()
def four_lines(line_a: Any, line_b: Any, line_c: Any, line_d: Any, knn_predict: Any) -> None:
    """The student's values as a sketch, and the whole step function once they can compute it."""
    answers = dict(zip(LINES, (line_a, line_b, line_c, line_d), strict=True))
    lattice = data.lattice()
    canvas = Canvas(
        "A line across the lattice, beside your predictions along it.",
        _PLANE,
        _PROFILE,
    )
    plane, profile = canvas.axes
    draw_lattice(plane)
    route = canvas.line(plane, "x-", color=RED, label="the line")
    whole = canvas.line(profile, color=BLUE, drawstyle="steps-mid", label="your knn_predict")
    sketch = canvas.line(profile, "x:", color=RED, markersize=8, label="your values by hand")
    times, yours = np.arange(-1.995, 2, 0.01), canvas.answers(knn_predict=knn_predict)
    curves = {
        name: yours.call(knn_predict, lattice.X, lattice.y, along(*at, times), 4, shape=times.shape)
        for name, at in LINES.items()
    }

    def update(name: str) -> str:
        route.set_data(*along(*LINES[name], TIMES).T)
        whole.set_data(times, curves[name])
        sketch.set_data([], [])
        with contextlib.suppress(FormError):
            sketch.set_data(TIMES, conform(to_plain(answers[name]), TIMES))
            return f"The crosses are your `{name}`."
        return f"Waiting for seven numbers in `{name}`."

    canvas.show(update, name=steps("line", LINES))


@style()
def sliding_point() -> None:
    """A point slides along any line, with its neighbours lit, beside g(t), for any k."""
    lattice, times = data.lattice(), np.linspace(-1.99, 1.99, 200)  # between the round ties
    canvas = Canvas(
        "A query on a line across the lattice, beside the step function of its predictions.",
        _PLANE,
        _PROFILE,
    )
    route = canvas.line(canvas.axes[0], color=BLUE, linewidth=1)
    light = _spotlight(canvas)
    curve = canvas.line(canvas.axes[1], color=BLUE, drawstyle="steps-mid", label="g(t)")
    marker = canvas.line(canvas.axes[1], "X", color=RED, markersize=9)

    def update(t: float, k: int, angle: int, offset: float) -> str:
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        queries = np.outer([*times, t], [cos, sin]) + offset * np.array([-sin, cos])
        values = lattice.y[_by_distance(lattice.X, queries)[:, :k]].mean(axis=1)
        route.set_data(*queries[[0, -2]].T)
        curve.set_data(times, values[:-1])
        marker.set_data([t], values[-1:])
        return str(light(queries[-1], k))

    canvas.show(
        update,
        t=slider("t", -2, 2, 0.02, 0.3),
        k=slider("k", 1, 25, 1, 4),
        angle=slider("angle (°)", 0, 180, 5, 30),
        offset=slider("offset", -2, 2, 0.05, 0.2),
    )


@style()
def choose_k() -> None:
    """Validation error against k on the penguins, with the features raw or standardised."""
    birds, ks = datasets.penguins(), np.arange(1, 101)
    raw, y = np.column_stack([birds.body_mass_g, birds.bill_depth_mm]), birds.flipper_length_mm
    held = np.arange(len(y)) % 3 == 0
    canvas = Canvas(
        "One penguin's neighbours by mass and bill depth, beside the validation error for each k.",
        panel("body mass (g)", (2500, 6500), "bill depth (mm)", (12.5, 22)),
        panel("k", (0, 100), "validation MSE of flipper (mm²)", (0, 100)),
    )
    cloud, curves = canvas.axes
    cloud.plot(*raw[~held].T, ".", color=GREY)
    query, orders, errors = np.array([4500, 14.5]), {}, {}
    for units, scale, look in (
        ("raw", np.ones(2), {"color": BLUE, "linestyle": "--"}),
        ("standardised", raw[~held].std(axis=0), {"color": GREEN}),
    ):
        order = _by_distance(raw[~held] / scale, np.vstack([raw[held], query]) / scale)[:, :100]
        means = np.cumsum(y[~held][order[:-1]], axis=1) / ks
        orders[units], errors[units] = order[-1], ((means.T - y[held]) ** 2).mean(axis=1)
        curves.plot(ks, errors[units], **look, label=units)
    lit = canvas.line(cloud, "o", color=ORANGE, markersize=5, label="neighbours")
    canvas.line(cloud, "X", color=RED, markersize=10, label="query").set_data(*np.c_[query])
    marker = canvas.line(curves, "o", color=INK)

    def update(k: int, units: str) -> str:
        lit.set_data(*raw[~held][orders[units][:k]].T)
        marker.set_data([k], [errors[units][k - 1]])
        return f"With {units} features and k = {k}, the error is {errors[units][k - 1]:.1f}."

    canvas.show(update, k=slider("k", 1, 100, 1, 20), units=steps("features", orders))
