"""Explorers for 08_regression_trees."""

from typing import Any

import numpy as np

from regressionlab.explorers.canvas import Canvas, panel
from regressionlab.explorers.controls import slider
from regressionlab.explorers.picture import BLUE, GREEN, GREY, INK, ORANGE, RED, style
from regressionlab.explorers.shapes import segments

__all__ = ["slide_threshold", "three_models", "tree_depth", "your_tree"]

_GRID = np.linspace(0, 10, 400)


def _demand(count: int, seed: int) -> tuple[Any, Any]:
    """Simulated: a slope, a jump, a plateau, and a few wild readings."""
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 10, count))
    noise = rng.normal(0, 0.5, count) + 5 * (rng.random(count) < 0.05)
    return x, np.where(x < 4, 1 + 0.4 * x, np.where(x < 7.5, 7, 4)) + noise


def _tree(x: Any, y: Any, depth: int) -> Any:
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(criterion="absolute_error", max_depth=depth, random_state=0)
    return tree.fit(x[:, None], y)


@style()
def slide_threshold() -> None:
    """Slide a threshold, and see each side's median beside Q."""
    x, y = _demand(24, 5)
    # A tree that is told only which side each point is on predicts that side's median.
    sides = np.arange(len(x)) >= np.c_[: len(x) + 1]
    fits = np.array([_tree(side, y, 1).predict(side[:, None]) for side in sides])
    by_count = abs(y - fits).sum(axis=1)
    scores = by_count[np.searchsorted(x, _GRID, "right")]
    canvas = Canvas(
        "Points split by a threshold, with each side's median, beside Q for every threshold.",
        panel("x", (0, 10), "y", (0, 13)),
        panel("threshold", (0, 10), "Q", (0, 1.1 * max(scores))),
    )
    data, losses = canvas.axes
    data.plot(x, y, "o", color=INK, markersize=4, label="data")
    losses.plot(_GRID, scores, color=INK, drawstyle="steps-mid")
    misses = canvas.line(data, color=RED, linewidth=0.8, label="distances")
    levels = canvas.line(data, color=BLUE, label="medians")
    cut = canvas.line(data, "--", color=GREY, label="threshold")
    marker = canvas.line(losses, "o", color=BLUE, markersize=8)

    def update(threshold: float) -> str:
        count = np.searchsorted(x, threshold, "right")
        medians = np.where([count > 0, count < len(x)], fits[count, [0, -1]], np.nan)
        misses.set_data(*segments(x, y, x, fits[count]))
        levels.set_data(*segments([0, threshold], medians, [threshold, 10], medians))
        cut.set_data([threshold, threshold], [0, 13])
        marker.set_data([threshold], [by_count[count]])
        return f"{count} points go left, and Q = {by_count[count]:.1f}."

    canvas.show(update, threshold=slider("threshold", 0, 10, 0.1, 2))


@style()
def tree_depth() -> None:
    """A tree of each depth, beside its training and validation error."""
    training, validation, depths = _demand(70, 1), _demand(500, 2), range(1, 13)
    trees = [_tree(*training, depth) for depth in depths]
    fits = [tree.predict(_GRID[:, None]) for tree in trees]
    errors = np.array(
        [[abs(y - t.predict(x[:, None])).mean() for x, y in (training, validation)] for t in trees]
    )
    canvas = Canvas(
        "A regression tree's steps through the data, beside its errors at each depth.",
        panel("x", (0, 10), "y", (0, 13)),
        panel("depth", (0.5, 12.5), "mean absolute error", (0, 1.6)),
    )
    data, curves = canvas.axes
    data.plot(*training, ".", color=INK, label="data")
    curves.plot(depths, errors[:, 0], "o-", color=BLUE, label="training")
    curves.plot(depths, errors[:, 1], "s--", color=RED, label="validation")
    fit = canvas.line(data, color=GREEN, label="tree")
    cursor = canvas.line(curves, color=GREY, linewidth=1)

    def update(depth: int) -> str:
        fit.set_data(_GRID, fits[depth - 1])
        cursor.set_data([depth, depth], [0, 1.6])
        return "Training error {:.2f}, validation error {:.2f}.".format(*errors[depth - 1])

    canvas.show(update, depth=slider("depth", 1, 12, 1, 1))


@style()
def your_tree(grow_tree: Any) -> None:
    """The student's thresholds at each depth, on several samples from one source."""
    samples = [_demand(36, seed) for seed in range(11, 16)]
    canvas = Canvas(
        "Simulated points cut at your thresholds, with the median of each leaf.",
        panel("x", (0, 10), "y", (0, 13)),
    )
    yours = canvas.answers(grow_tree=grow_tree)
    trees = [
        [yours.call(grow_tree, *sample, depth, shape=(1,), any_length=True) for depth in range(5)]
        for sample in samples
    ]
    (axes,) = canvas.axes
    walls = canvas.line(axes, "--", color=GREY, linewidth=1, label="your thresholds")
    levels = canvas.line(axes, color=GREEN, linewidth=2.5, label="leaf medians")
    points = canvas.line(axes, "o", color=INK, markersize=4, label="data")

    def update(depth: int, sample: int) -> str:
        (x, y), cuts = samples[sample - 1], np.unique(trees[sample - 1][depth])
        leaves, leaf_of = np.unique(np.searchsorted(cuts, x), return_inverse=True)
        medians = np.array([np.median(y[leaf_of == n]) for n in range(len(leaves))])
        edges = np.r_[0, cuts, 10]
        points.set_data(x, y)
        walls.set_data(*segments(cuts, 0, cuts, 13))
        levels.set_data(*segments(edges[leaves], medians, edges[leaves + 1], medians))
        score = abs(y - medians[leaf_of]).sum()
        return f"Depth {depth}. Leaves: {len(leaves)}, with Q = {score:.1f} in all."

    canvas.show(update, depth=slider("depth", 0, 4, 1, 2), sample=slider("sample", 1, 5, 1, 1))


@style()
def three_models() -> None:
    """A line, nearest neighbours and a tree on the same data."""
    from sklearn.neighbors import KNeighborsRegressor

    (x, y), (x_val, y_val) = _demand(70, 1), _demand(500, 2)
    places = np.concatenate([_GRID, x_val])
    line = np.polyval(np.polyfit(x, y, 1), places)
    means = [
        KNeighborsRegressor(k).fit(x[:, None], y).predict(places[:, None]) for k in range(1, 31)
    ]
    trees = [_tree(x, y, depth).predict(places[:, None]) for depth in range(1, 9)]
    canvas = Canvas(
        "The same data fitted by a line, by nearest neighbours and by a tree.",
        *(panel("x", (0, 10), "y", (0, 13), title=t) for t in ("line", "neighbours", "tree")),
    )
    curves = []
    for axes, color in zip(canvas.axes, (BLUE, ORANGE, GREEN), strict=True):
        axes.plot(x, y, ".", color=INK, markersize=4)
        curves.append(canvas.line(axes, color=color))

    def update(k: int, depth: int) -> str:
        errors = []
        for curve, fit in zip(curves, (line, means[k - 1], trees[depth - 1]), strict=True):
            curve.set_data(_GRID, fit[: len(_GRID)])
            errors.append(abs(fit[len(_GRID) :] - y_val).mean())
        return "Validation MAE: line {:.2f}, neighbours {:.2f}, tree {:.2f}.".format(*errors)

    canvas.show(update, k=slider("k", 1, 30, 1, 5), depth=slider("depth", 1, 8, 1, 3))
