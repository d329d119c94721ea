"""Explorers for 04_ridge_lasso."""

from typing import Any

import numpy as np

from regressionlab import datasets
from regressionlab.explorers.canvas import Canvas, panel
from regressionlab.explorers.controls import slider, steps
from regressionlab.explorers.picture import BLUE, COLORS, GREEN, GREY, INK, RED, style
from regressionlab.explorers.shapes import ellipses, segments

__all__ = ["choosing_alpha", "coefficient_paths", "disc_and_diamond", "one_point"]


@style()
def one_point() -> None:
    """Both penalised losses for the one point, with their minimisers."""
    w = np.arange(-400, 1801) / 400
    canvas = Canvas(
        "The ridge loss and the LASSO loss against w, each with its lowest point marked.",
        panel("w", (-1, 4.5), "loss", (0, 75), title="ridge"),
        panel("w", (-1, 4.5), "loss", (0, 75), title="LASSO"),
    )
    moving = []
    for axes, penalty in zip(canvas.axes, (w**2, abs(w)), strict=True):
        axes.plot(w, (2 * w - 6) ** 2, ":", color=GREY, label="no penalty")
        axes.axvline(0, color=GREY, linewidth=0.7)
        curve = canvas.line(axes, color=BLUE, label="with the penalty")
        moving.append((penalty, curve, canvas.line(axes, "o", color=RED, label="minimum")))

    def update(alpha: float) -> str:
        best = []
        for penalty, curve, marker in moving:
            loss = (2 * w - 6) ** 2 + alpha * penalty
            best.append(w[loss.argmin()])
            curve.set_data(w[::20], loss[::20])
            marker.set_data(best[-1:], [loss.min()])
        return "Ridge is least at w = {:.2f}, and the LASSO at w = {:.2f}.".format(*best)

    canvas.show(update, alpha=slider("α", 0, 40, 0.5, 4))


@style()
def disc_and_diamond() -> None:
    """The loss's contours grow until they meet the weights that a budget allows."""
    hessian, angles = np.array([[1, 0.45], [0.45, 1]]), np.linspace(0, 2 * np.pi, 1441)
    circle = np.array([np.cos(angles), np.sin(angles)]).round(12) + 0.0
    canvas = Canvas(
        "Elliptical contours of the loss touching a disc for ridge, and a diamond for the LASSO.",
        panel("w₁", (-4.5, 4.5), "w₂", (-3.5, 3.5), title="ridge", aspect="equal"),
        panel("w₁", (-4.5, 4.5), "w₂", (-3.5, 3.5), title="LASSO", aspect="equal"),
    )
    moving = []
    for axes, shape in zip(canvas.axes, (circle, circle / abs(circle).sum(axis=0)), strict=True):
        axes.axhline(0, color=GREY, linewidth=0.5)
        axes.axvline(0, color=GREY, linewidth=0.5)
        rings = canvas.line(axes, color=GREY, linewidth=1, label="contours of the loss")
        edge = canvas.line(axes, color=BLUE, label="the budget")
        free = canvas.line(axes, "*", color=INK, markersize=10, label="least squares")
        touch = canvas.line(axes, "o", color=RED, label="best within budget")
        moving.append((shape, rings, edge, free, touch))

    def update(budget: float, direction: int) -> str:
        center, best = 2.6 * circle[:, [4 * direction]], []
        for shape, rings, edge, free, touch in moving:
            gaps = budget * shape - center
            loss = (gaps * (hessian @ gaps)).sum(axis=0)
            best += list(budget * shape[:, loss.argmin()])
            rings.set_data(*ellipses(center, hessian, loss.min() * np.array([0.15, 0.5, 1])))
            edge.set_data(*budget * shape[:, ::12])
            free.set_data(*center)
            touch.set_data(best[-2:-1], best[-1:])
        return "Ridge: ({:.2f}, {:.2f}). LASSO: ({:.2f}, {:.2f}).".format(*best)

    canvas.show(
        update,
        budget=slider("budget", 0.2, 2.4, 0.1, 1.2),
        direction=slider("direction (°)", 0, 360, 3, 15),
    )


@style()
def coefficient_paths(ridge_fit: Any = None, lasso_fit: Any = None) -> None:
    """The diabetes weights at every α, for ridge and for the LASSO, with the student's as dots."""
    from sklearn.linear_model import lars_path, ridge_regression

    data, alphas = datasets.diabetes(), np.geomspace(10, 100_000, 81)
    ridge = ridge_regression(data.X, np.tile(data.y[:, None], len(alphas)), alphas, solver="svd")
    knots, _, weights = lars_path(data.X, data.y, method="lasso")
    knots *= 2 * len(data.y)
    lasso = np.transpose([np.interp(alphas, knots[::-1], row[::-1]) for row in weights])
    canvas = Canvas(
        "Ten weights against α. With ridge they fade together. With the LASSO they reach zero "
        "one by one.",
        panel("α", (10, 1e5), "weight", (-38, 38), title="ridge", xscale="log"),
        panel("α", (10, 1e5), "weight", (-38, 38), title="LASSO", xscale="log"),
    )
    cursors = []
    for axes, paths in zip(canvas.axes, (ridge, lasso), strict=True):
        for j, name in enumerate(data.columns):
            dash = ("-", "--", ":")[j // 4]
            axes.plot(alphas, paths[:, j], dash, color=COLORS[j % 4], label=f"{j + 1} {name}")
        cursors.append(canvas.line(axes, color=INK, linewidth=1))
    # Ten rows with the same loss but for a constant, which spare a student's loops the other 432.
    Q, R = np.linalg.qr(data.X)
    few, tried = (R, data.y @ Q), alphas[::-8]
    fits = {"ridge_fit": ridge_fit, "lasso_fit": lasso_fit}
    for axes, (name, fit) in zip(canvas.axes, fits.items(), strict=True):
        if fit is not None:
            yours = canvas.answers(**{name: fit})
            found = [yours.call(fit, *few, alpha, shape=(10,)) for alpha in tried]
            axes.plot(tried.repeat(10), np.ravel(found), "o", color=INK, ms=2.5, label="your fits")

    def update(alpha: float) -> str:
        for cursor in cursors:
            cursor.set_data([alpha, alpha], [-38, 38])
        kept = np.array(data.columns)[abs(lasso[np.searchsorted(alphas, alpha)]) > 1e-9]
        return f"Ridge keeps all 10. The LASSO keeps {len(kept)}: {', '.join(kept) or 'none'}."

    canvas.show(update, alpha=steps("α", alphas, 60))


@style()
def choosing_alpha(ridge_fit: Any, cv_error: Any) -> None:
    """The student's ridge fit to 30 patients, beside three ways to score it."""
    data, alphas = datasets.diabetes(), np.geomspace(0.01, 1000, 21)
    seen, features = (data.X[:30], data.y[:30]), np.arange(1, 11)
    canvas = Canvas(
        "Your ten ridge weights, beside the training, cross-validation and test errors at each α.",
        panel("feature", (0.4, 10.6), "weight", (-80, 80), xticks=features),
        panel("α", (0.01, 1000), "mean squared error", (0, 8000), xscale="log"),
    )
    weights, curves = canvas.axes
    yours = canvas.answers(ridge_fit=ridge_fit, cv_error=cv_error)
    fits = np.array([yours.call(ridge_fit, *seen, alpha, shape=(10,)) for alpha in alphas])
    squares = (fits @ data.X.T - data.y) ** 2
    errors = {
        "training": squares[:, :30].mean(axis=1),
        "your cv_error": [yours.call(cv_error, *seen, a, np.arange(30) % 5) for a in alphas],
        "412 new patients": squares[:, 30:].mean(axis=1),
    }
    for label, dash, color in zip(errors, (":", ".-", "--"), (GREEN, BLUE, RED), strict=True):
        curves.plot(alphas, errors[label], dash, color=color, label=label)
    weights.axhline(0, color=GREY, linewidth=1)
    bars = canvas.line(weights, color=BLUE, linewidth=14, solid_capstyle="butt")
    cursor = canvas.line(curves, color=INK, linewidth=1)

    def update(alpha: float) -> str:
        place = int(np.searchsorted(alphas, alpha))
        bars.set_data(*segments(features, 0, features, fits[place]))
        cursor.set_data([alpha, alpha], [0, 8000])
        known = [f"{label} {e[place]:.0f}" for label, e in errors.items() if not np.isnan(e[place])]
        return f"Errors: {'; '.join(known)}." if known else f"How good is α = {alpha:.3g}?"

    canvas.show(update, alpha=steps("α", alphas, 4))
