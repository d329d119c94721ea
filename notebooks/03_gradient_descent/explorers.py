"""Explorers for 03_gradient_descent."""

from typing import Any

import numpy as np
from numpy.polynomial import legendre

from regressionlab.explorers.canvas import Canvas, panel
from regressionlab.explorers.controls import slider, steps
from regressionlab.explorers.picture import BLUE, GREEN, GREY, INK, ORANGE, RED, style
from regressionlab.explorers.shapes import ellipses

__all__ = ["descent_paths", "early_stopping", "learning_curves", "your_descent"]


_START = np.array([-2.0, 3])
_COMPASS = np.array([[-1, 0], [0, -1], [1, 0], [0, 1]])


def _bowl_canvas(alt: str) -> tuple[Canvas, Any]:
    """Contours beside the errors, and a function that stretches feature 2 and gives the data."""
    rng = np.random.default_rng(3)
    base = np.linalg.qr(rng.normal(size=(32, 2))).Q * np.sqrt(32)
    noise = rng.normal(0, 0.7, 32)
    noise -= base @ (noise @ base) / 32
    canvas = Canvas(
        alt,
        panel("w₁", (-3, 4), "w₂", (-2, 4)),
        panel("step", (0, 30), "mean squared error", (0.1, 1000), yscale="log"),
    )
    canvas.axes[0].plot(2, 1, "*", color=INK, markersize=12, label="minimum")
    rings = canvas.line(canvas.axes[0], color=GREY, linewidth=0.7)

    def stretch(scale: float) -> tuple[Any, Any]:
        X = base * [1, scale]
        rings.set_data(*ellipses([2, 1], X.T @ X / 32, [0.3, 1.5, 4, 9, 18, 36]))
        return X, X @ [2, 1] + noise

    return canvas, stretch


def _height(places: Any, X: Any, y: Any) -> Any:
    misses = places @ X.T - y
    return np.einsum("ij,ij->i", misses, misses) / len(y)


def _follow(lines: Any, X: Any, y: Any, path: Any) -> str:
    """Draw a path on both panels, and say how it ends."""
    errors = _height(path, X, y)
    lines[0].set_data(*np.where(np.c_[errors] < 1e4, path, np.nan).T)
    lines[1].set_data(range(31), errors)
    if np.isnan(errors[-1]):
        return "there is no error to show."
    return f"the error is {errors[-1]:.3g}" + (", off the chart." if errors[-1] > 1000 else ".")


def _downhill(place: Any, X: Any, y: Any) -> Any:
    """Read off the picture: how far the bowl falls between four points around this place."""
    reach = 1 + abs(place).max()
    west, south, east, north = _height(place + reach * _COMPASS, X, y)
    return np.array([west - east, south - north]) / (2 * reach)


@style()
def descent_paths() -> None:
    """Batch, mini-batch and stochastic descent on the contours, with rate and feature scale."""
    canvas, stretch = _bowl_canvas(
        "Three descent paths on the contours of the loss, beside their errors at each step."
    )
    plane, history = canvas.axes
    draws = np.random.default_rng(3).permuted(np.tile(np.arange(32), (8, 1)), axis=1)
    lines = {
        size: (
            canvas.line(plane, dash, color=color, linewidth=width, label=label),
            canvas.line(history, dash, color=color, linewidth=width),
        )
        for size, dash, color, width, label in (
            (1, ":", ORANGE, 1.4, "1 row a step"),
            (8, "--", GREEN, 1.4, "8 rows a step"),
            (32, ".-", BLUE, 1.6, "all 32 rows"),
        )
    }

    def update(rate: float, scale: float) -> str:
        X, y = stretch(scale)
        for size, pair in lines.items():
            path = [_START]
            for rows in np.resize(draws, (30, size)):
                path.append(path[-1] + rate * _downhill(path[-1], X[rows], y[rows]))
            ending = _follow(pair, X, y, np.array(path))
        return f"After 30 steps on all the rows, {ending}"

    canvas.show(
        update,
        rate=steps("rate", np.geomspace(0.005, 1.2, 36), 15),
        scale=slider("scale of feature 2", 1, 5, 0.25, 2),
    )


@style()
def your_descent(gradient_descent: Any, largest_stable_rate: Any) -> None:
    """The student's iterates, at any share of the student's own speed limit."""
    canvas, stretch = _bowl_canvas(
        "Your iterates on the contours of the loss, beside their error at each step."
    )
    lines = [canvas.line(axes, ".-", color=BLUE, label="your iterates") for axes in canvas.axes]
    yours = canvas.answers(
        gradient_descent=gradient_descent, largest_stable_rate=largest_stable_rate
    )

    def update(percent: int, scale: float) -> str:
        X, y = stretch(scale)
        rate = percent / 100 * yours.call(largest_stable_rate, X)
        ending = _follow(
            lines, X, y, yours.call(gradient_descent, X, y, _START, rate, 30, shape=(31, 2))
        )
        if np.isnan(rate):
            return f"What will happen at {percent}% of the limit?"
        return f"{percent}% of your limit is a rate of {rate:.3g}. After 30 steps, {ending}"

    canvas.show(
        update,
        percent=slider("% of your limit", 2, 120, 2, 40),
        scale=slider("scale of feature 2", 1, 5, 0.25, 2),
    )


def _wave(count: int, seed: Any) -> tuple[Any, Any]:
    rng = np.random.default_rng(seed)
    x = -1 + 2 * (np.arange(count) + rng.random(count)) / count
    return x, np.sin(3.5 * x) + rng.normal(0, 0.3, count)


def _wave_canvas(alt: str, errors: dict[str, Any]) -> Canvas:
    canvas = Canvas(alt, panel("x", (-1, 1), "y", (-2.2, 2.2)), errors)
    grid = np.linspace(-1, 1, 100)
    canvas.axes[0].plot(grid, np.sin(3.5 * grid), ":", color=GREY, label="the truth")
    return canvas


@style()
def learning_curves() -> None:
    """Degree and sample size, against training and validation error."""
    sizes, grid = [14, 16, 20, 25, 30, 40, 60, 80], np.linspace(-1, 1, 100)
    x_val, y_val = _wave(300, 0)
    held = legendre.legvander(x_val, 12)
    errors = np.zeros((13, len(sizes), 15, 2))
    for place, repeat in np.ndindex(len(sizes), 15):
        x, y = _wave(sizes[place], [place, repeat])
        Q, R = np.linalg.qr(legendre.legvander(x, 12))
        # The first columns of one QR give the fit of every lower degree.
        for which, (basis, labels) in enumerate(((Q, y), (held @ np.linalg.inv(R), y_val))):
            fits = np.cumsum(basis * (y @ Q), axis=1)
            errors[:, place, repeat, which] = ((fits.T - labels) ** 2).mean(axis=1)
    typical = np.median(errors, axis=2)
    span = typical.min() / 2, typical.max() * 2
    canvas = _wave_canvas(
        "A polynomial fitted to noisy points, beside training and validation error for each "
        "sample size.",
        panel("training rows", (10, 82), "MSE, median of 15 samples", span, yscale="log"),
    )
    data, curves = canvas.axes
    points = canvas.line(data, "o", color=INK, markersize=4)
    fit = canvas.line(data, color=GREEN, label="the fit")
    training = canvas.line(curves, "o-", color=BLUE, markersize=4, label="training")
    validation = canvas.line(curves, "s--", color=RED, markersize=4, label="validation")
    cursor = canvas.line(curves, color=GREY, linewidth=1)

    def update(degree: int, rows: int) -> str:
        place = sizes.index(rows)
        x, y = _wave(rows, [place, 0])
        points.set_data(x, y)
        fit.set_data(grid, legendre.legval(grid, legendre.legfit(x, y, degree)))
        training.set_data(sizes, typical[degree, :, 0])
        validation.set_data(sizes, typical[degree, :, 1])
        cursor.set_data([rows, rows], span)
        return "Training error {:.3g}, validation error {:.3g}.".format(*typical[degree, place])

    canvas.show(update, degree=slider("degree", 0, 12, 1, 1), rows=steps("rows", sizes, 1))


@style()
def early_stopping() -> None:
    """Descent on a flexible model: the fit at each epoch, beside its errors."""
    (x, y), (x_val, y_val), grid = _wave(14, 7), _wave(200, 0), np.linspace(-1, 1, 150)
    X, epochs = legendre.legvander(x, 13), np.unique(np.geomspace(1, 100_000, 60).astype(int))
    U, s, Vt = np.linalg.svd(X)
    weights = (1 - (1 - 0.2 * s**2 / len(y)) ** epochs[:, None]) * (y @ U / s) @ Vt
    errors = [
        ((legendre.legval(at, weights.T) - labels) ** 2).mean(axis=1)
        for at, labels in ((x, y), (x_val, y_val))
    ]
    canvas = _wave_canvas(
        "A degree-13 polynomial part-way through training, beside its errors at each epoch.",
        panel("epoch", (1, 1e5), "mean squared error", (0, 0.8), xscale="log"),
    )
    data, curves = canvas.axes
    data.plot(x, y, "o", color=INK, markersize=4)
    curves.plot(epochs, errors[0], color=BLUE, label="training")
    curves.plot(epochs, errors[1], "--", color=RED, label="validation")
    fit = canvas.line(data, color=GREEN, label="the fit")
    cursor = canvas.line(curves, color=GREY, linewidth=1)

    def update(epoch: int) -> str:
        place = np.searchsorted(epochs, epoch)
        fit.set_data(grid, legendre.legval(grid, weights[place]))
        cursor.set_data([epoch, epoch], [0, 0.8])
        return f"Training error {errors[0][place]:.3f}, validation error {errors[1][place]:.3f}."

    canvas.show(update, epoch=steps("epoch", epochs.tolist(), 2))
