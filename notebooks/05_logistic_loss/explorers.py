"""Explorers for 05_logistic_loss."""

from typing import Any

import numpy as np
from scipy.special import expit

from regressionlab import datasets
from regressionlab.explorers.canvas import Canvas, panel
from regressionlab.explorers.controls import slider, steps
from regressionlab.explorers.picture import BLUE, GREY, INK, ORANGE, RED, style
from regressionlab.explorers.shapes import segments

__all__ = ["decision_boundary", "o_rings", "separable", "sigmoid_and_loss"]


def _chance(x: Any, slope: float, intercept: float = 0) -> Any:
    return expit(intercept + slope * x)


def _curve_and_loss(x: Any, y: Any, weights: Any, top: float) -> tuple[Canvas, Any, Any]:
    """A canvas with the data on the left; their loss at each weight; a function to move w."""
    grid = np.linspace(-2.5, 2.5, 101)
    loss = np.logaddexp(0, np.outer(weights, x - 2 * x * y)).sum(axis=1)
    canvas = Canvas(
        "A sigmoid curve through labelled points, beside its loss for every weight w.",
        panel("x", (-2.5, 2.5), "probability that y = 1", (-0.08, 1.08)),
        panel("w", weights[[0, -1]], "loss", (0, top)),
    )
    data, bowl = canvas.axes
    data.plot(x, y, "o", color=INK, label="labels")
    gaps = canvas.line(data, ":", color=RED)
    curve = canvas.line(data, color=BLUE, label="σ(wx)")
    marker = canvas.line(bowl, "o", color=BLUE, markersize=9, clip_on=False)

    def move(w: float, height: float) -> None:
        curve.set_data(grid, _chance(grid, w))
        gaps.set_data(*segments(x, y, x, _chance(x, w)))
        marker.set_data([w], [height])

    return canvas, loss, move


@style()
def sigmoid_and_loss() -> None:
    """A sigmoid through six points, beside its cross-entropy."""
    x, y = np.array([-2, -1.2, -0.5, 0.4, 1, 2]), np.array([0, 0, 1, 0, 1, 1])
    weights = np.linspace(-2, 8, 101)
    canvas, loss, move = _curve_and_loss(x, y, weights, 15)
    canvas.axes[1].plot(weights, loss, color=INK, label="cross-entropy")

    def update(w: float) -> str:
        move(w, height := float(np.interp(w, weights, loss)))
        return f"The cross-entropy is {height:.2f}."

    canvas.show(update, w=slider("w", -2, 8, 0.1, 0.3))


@style()
def separable() -> None:
    """Two points that a threshold separates: w runs away until a penalty holds it."""
    weights = np.arange(-100, 1001) / 100
    canvas, loss, move = _curve_and_loss(np.array([-1, 1]), np.array([0, 1]), weights, 3)
    canvas.axes[1].plot(weights, loss, ":", color=GREY, label="no penalty")
    total = canvas.line(canvas.axes[1], color=ORANGE, label="with the penalty")

    def update(alpha: float) -> str:
        penalized = loss + alpha * abs(weights)
        w = weights[penalized.argmin()]
        total.set_data(weights[::10], penalized[::10])
        move(w, penalized.min())
        if alpha == 0:
            return "With no penalty, the loss is still falling where the picture ends."
        return f"The loss is least at w = {w:.2f}."

    alphas = [0, 0.001, 0.003, 0.01, 0.03, *np.arange(1, 21) / 10]
    canvas.show(update, alpha=steps("α", alphas))


@style()
def decision_boundary() -> None:
    """Place a boundary between two species of penguin, and choose how sure it is."""
    birds = datasets.penguins()
    two = birds.species != "Gentoo"
    X = np.column_stack([birds.bill_length_mm, birds.bill_depth_mm])[two]
    chinstrap = birds.species[two] == "Chinstrap"
    canvas = Canvas(
        "Adelie and Chinstrap penguins by bill length and depth, with lines of equal probability.",
        panel("bill length (mm)", (30, 60), "bill depth (mm)", (15, 22)),
    )
    (axes,) = canvas.axes
    axes.plot(*X[~chinstrap].T, "o", color=BLUE, markersize=3.5, label="Adelie (y = 0)")
    axes.plot(*X[chinstrap].T, "^", color=ORANGE, markersize=4.5, label="Chinstrap (y = 1)")
    boundary = canvas.line(axes, color=INK, label="p = 0.5")
    margins = canvas.line(axes, "--", color=INK, linewidth=1, label="p = 0.1 and 0.9")

    def update(place: float, tilt: float, sharpness: float) -> str:
        scores = sharpness * (X[:, 0] - place - tilt * (X[:, 1] - 18.5))
        low, high = place + tilt * np.array([-3.5, 3.5])
        offsets = np.log(9) / sharpness * np.array([-1, 1])
        boundary.set_data([low, high], [15, 22])
        margins.set_data(*segments(low + offsets, 15, high + offsets, 22))
        loss = np.logaddexp(0, np.where(chinstrap, -scores, scores)).sum()
        return f"Cross-entropy {loss:.1f}, with {((scores > 0) != chinstrap).sum()} birds wrong."

    canvas.show(
        update,
        place=slider("position (mm)", 36, 52, 0.1, 41),
        tilt=slider("tilt", -3, 3, 0.1, 0),
        sharpness=slider("sharpness", 0.2, 4, 0.1, 0.6),
    )


@style()
def o_rings(logistic_fit: Any) -> None:
    """The student's fit to the Challenger data, carried to any temperature."""
    launches, grid = datasets.challenger(), np.linspace(28, 85, 100)
    canvas = Canvas(
        "O-ring damage against launch temperature, with a fitted probability curve.",
        panel("temperature (°F)", (28, 85), "probability of damage", (-0.08, 1.08)),
    )
    (axes,) = canvas.axes
    axes.plot(launches.temp_F, launches.any_damage, "o", color=INK, alpha=0.5, label="launches")
    # Standardised, so that a fit by gradient descent converges too.
    mean, spread = launches.temp_F.mean(), launches.temp_F.std()
    X = np.vander((launches.temp_F - mean) / spread, 2, increasing=True)
    yours = canvas.answers(logistic_fit=logistic_fit)
    w = yours.call(logistic_fit, X, launches.any_damage, shape=(2,))
    intercept, slope = w[0] - w[1] * mean / spread, w[1] / spread
    axes.plot(grid, _chance(grid, slope, intercept), color=BLUE, label="your fit")
    guide = canvas.line(axes, "o:", color=RED, markevery=[3], label="a new launch")

    def update(degrees: int) -> str:
        chance = _chance(degrees, slope, intercept)
        guide.set_data([degrees] * 4, [0, 1, np.nan, chance])
        if np.isnan(chance):
            return f"Would you launch at {degrees} °F?"
        return f"Intercept {intercept:.4f}, slope {slope:.4f}. At {degrees} °F, p = {chance:.4f}."

    canvas.show(update, degrees=slider("temperature (°F)", 30, 84, 1, 70))
