"""Exercises of 07_knn."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator

from regressionlab.checking import Case, Choice, Function, Problem, Slip, Step, Value, model
from regressionlab.checking.draws import distinct, numbers, other_units, with_integers
from regressionlab.drills import listed

from . import public
from .data import LINES, TIMES, along, lattice


def _nearest(X: Any, queries: Any, order: int = 2) -> Any:
    """For each query, the rows of X from the nearest to the farthest."""
    return np.argsort(norm(queries[:, None] - X, order, axis=2))


def _on_the_lattice(queries: Any, k: int = 4) -> Any:
    points = lattice()
    return points.y[_nearest(points.X, queries)[:, :k]].mean(axis=1)


def _line_slips(queries: Any) -> tuple[Slip, ...]:
    """A query on an edge belongs to two squares, and is as near to one point as to another."""
    return (
        Slip(
            "corners",
            "You average the four corners of the square that holds the query. Near an edge, "
            "a point of the next square is closer than a far corner. Compare the distances.",
            answer=_on_the_lattice(np.floor(queries - 0.01) + 0.5),
            also=(_on_the_lattice(np.floor(queries + 0.01) + 0.5),),
        ),
        Slip(
            "axes swapped",
            "These are the values with x₁ and x₂ exchanged. x₁ picks the table's column, and "
            "x₂ its row.",
            answer=_on_the_lattice(queries[:, ::-1]),
        ),
        Slip(
            "one neighbour",
            "Each value is the label of the one nearest point. Average the nearest four.",
            answer=_on_the_lattice(queries - 0.01, k=1),
            also=(_on_the_lattice(queries + 0.01, k=1),),
        ),
    )


def _line(name: str) -> Value:
    queries = along(*LINES[name], TIMES)
    return Value(
        name,
        parts=tuple(f"t = {t:g}" for t in TIMES),
        picture=public.draw_line,
        given={"queries": queries, "times": TIMES},
        practice=partial(_line_problem, LINES[name][0]),
        slips=_line_slips(queries),
        hints=(
            "Compare squared distances. They are in the same order, and need no square roots.",
            "Where t is halfway between two whole numbers, the neighbours pair up across the line.",
            "Where t is whole, the two points level with the query are nearest. The next two lie "
            "either side of the nearer of those.",
        ),
    )


def _line_problem(fixed: int, rng: Generator) -> Problem:
    # Each of these lies in a strip of the lattice that no graded line uses.
    at = float(rng.choice([[-1.8, -1.3, 0.3, 0.8], [-1.7, -1.2, 0.2, 0.7]][fixed]))
    times = TIMES[rng.integers(5) :][:3]
    points, queries = lattice(), along(fixed, at, times)
    working = [
        f"Nearest to {listed(query)} are {', '.join(map(listed, points.X[near]))}. Their labels "
        f"{listed(points.y[near])} have the mean {points.y[near].mean():g}."
        for query, near in zip(queries, np.sort(_nearest(points.X, queries)[:, :4]), strict=True)
    ]
    return Problem(
        f"On the lesson's lattice, with k = 4, give f at {', '.join(map(listed, queries))}.",
        _on_the_lattice(queries),
        working,
        slips=_line_slips(queries),
        parts=tuple(f"t = {t:g}" for t in times),
        picture=public.draw_line,
        given={"queries": queries, "times": times},
    )


def _is_clear(X: Any, queries: Any, k: int, order: int = 2) -> Any:
    """No two of the k + 1 nearest points are tied."""
    gaps = np.sort(norm(queries[:, None] - X, order, axis=2))[:, : k + 1]
    return np.diff(gaps).min(initial=1) > 1e-6


def _points(rng: Generator, rows: int, columns: int, count: int, k: int) -> tuple[Any, Any]:
    while True:
        X, queries = numbers(rng, (rows, columns), 0), numbers(rng, (count, columns), 0)
        if _is_clear(X, queries, k) and _is_clear(X, queries, k, 1):
            return X, queries


def _telling_points(rng: Generator) -> tuple[Any, Any]:
    """Whole points whose three nearest change with another distance, or rescaled columns."""
    X = np.column_stack(
        [[-5, 6, 0, 3, -9, 8, 1, -2], [4, -2, 0, 3, 1, 5, -6, 7], [0, 1, 0, -2, 2, -1, 2, 1]]
    )
    queries, shift = (
        np.array([X[1], [-2, -3, 3], [6, -1, 3], [0, 3, -3]]),
        numbers(rng, 3, decimals=0),
    )
    return rng.permutation(X) + shift, queries + shift


def _labels(rng: Generator, count: int) -> Any:
    """Different ones, of which no two sets of neighbours have the same mean."""
    return rng.permutation((-2.0) ** np.arange(count)) + rng.integers(-3, 4)


def _without_own_row(X: Any, y: Any, queries: Any, k: int) -> Any:
    distances = norm(queries[:, None] - X, axis=2)
    return y[np.argsort(np.where(distances == 0, np.inf, distances))[:, :k]].mean(axis=1)


def _by_distance(kept: int, in_order: Any) -> Any:
    """It looks labels up by their distance, and so finds only one of those that share it."""

    def predict(X: Any, y: Any, queries: Any, k: int) -> Any:
        return [
            np.mean([y[distances == distance][kept] for distance in in_order(distances)[:k]])
            for distances in norm(queries[:, None] - X, axis=2)
        ]

    return predict


def _prediction_cases(rng: Generator) -> Iterator[Case]:
    def case(X: Any, y: Any, queries: Any, k: int, about: str = "") -> Case:
        facts = {"without its own row": _without_own_row(X, y, queries, k)}
        return Case(about=about, facts=facts, X=X, y=y, queries=queries, k=k)

    for rows, columns, count, k in ((4, 2, 2, 3), (5, 2, 3, 1), (5, 1, 2, 5)):
        X, queries = _points(rng, rows, columns, count, k)
        yield case(X, _labels(rng, rows), queries, k)
    X = np.array([[1.0, 0], [0, 1], [-2, 0], [0, 3], [4, 4]])
    yield case(
        X, _labels(rng, 5), np.zeros((1, 2)), 3, "two of the neighbours are equally far away"
    )
    X, queries = _telling_points(rng)
    y = 3 * _labels(rng, len(X)) + (queries[0] == X).all(axis=1)
    yield from with_integers(case(X, y, queries, 3), "X", "y", "queries")
    largest = abs(model.knn_predict(X, y, queries, 3)).max()
    for size, spacing, about in (
        (3e-8, 1e7, "the values in `y` are very small, and the points very far apart"),
        (3e7, 1e-8, "the values in `y` are very large, and the points very close"),
    ):
        yield case(X * spacing, y * float(f"{size / largest:.1e}"), queries * spacing, 3, about)
    # Enough rows for rounding to spoil some distance of 0, and the same ones on every draw.
    X = np.round(3 * np.sin(np.arange(256.0) ** 2), 3).reshape(32, 8)
    yield case(X, distinct(rng, len(X)), X, 2, public.OWN_ROWS)


def _validation_cases(rng: Generator) -> Iterator[Case]:
    def missed(X: Any, X_val: Any, k: int) -> Case:
        y, misses = 3 * _labels(rng, len(X)), numbers(rng, len(X_val), 2, 5, decimals=0)
        y[_nearest(X, X_val)[0, 0]] += 1  # so that some prediction is not whole
        y_val = model.knn_predict(X, y, X_val, k).round() + misses
        return Case(X=X, y=y, X_val=X_val, y_val=y_val, k=k)

    for rows, count, k in ((4, 2, 2), (5, 3, 1), (3, 1, 3)):
        yield missed(*_points(rng, rows, 2, count, k), k)
    yield from with_integers(case := missed(*_telling_points(rng), 3), "X", "y", "X_val", "y_val")
    yield from other_units(case, "y", "y_val", power=2)


def _knn_predict_steps(X: Any, y: Any, queries: Any, k: int) -> Iterator[Step]:
    squared = np.sum((X - queries[0]) ** 2, axis=1)
    nearest = y[np.argsort(squared)[:k]]
    yield Step("the distances, or their squares, from the first query", squared**0.5, (squared,))
    if k > 1:
        yield Step("the labels of its nearest rows", nearest)
    if len(queries) > 1:
        yield Step("the prediction for it", nearest.mean())


def _validation_mse_steps(X: Any, y: Any, X_val: Any, y_val: Any, k: int) -> Iterator[Step]:
    predictions = model.knn_predict(X, y, X_val, k)
    yield Step("the predictions for the validation rows", predictions)
    yield Step.of_either_sign("their misses", y_val - predictions)
    yield Step("the squares of those", (y_val - predictions) ** 2)


EXERCISES = [
    *map(_line, LINES),
    Value(
        "neighbor_changes",
        parts=("the first", "the second", "the third", "the fourth"),
        slips=(
            Slip(
                "integers",
                "At a whole t the query enters a new square, but its neighbours stay the same. "
                "They change where the fourth and fifth nearest points are equally far away.",
                answer=[1],
                when=public.are_all_whole,
            ),
            Slip(
                "top edge",
                "The last repeats the pattern of those before it, which would need a "
                "row above the top of the lattice. Which point joins instead?",
                answer=[..., ..., ..., 1.85],
            ),
        ),
        hints=(
            "List the four neighbours at t = 0, 0.5, 1, 1.5 and 2. Between each list and the next, "
            "one point leaves and one joins.",
            "Set the squared distances to those two points equal. The t² terms cancel.",
            "Between t = 0 and 0.5, the point (1, −1) leaves and (2, 1) joins.",
        ),
    ),
    Function(
        "knn_predict",
        cases=_prediction_cases,
        steps=_knn_predict_steps,
        slips=(
            Slip(
                "median",
                "You take the median of the neighbours' labels. This model takes their mean.",
                answer=lambda X, y, queries, k: np.median(y[_nearest(X, queries)[:, :k]], axis=1),
            ),
            Slip(
                "Manhattan",
                "You add up the sizes of the differences, which is Manhattan distance. "
                "Euclidean distance squares them.",
                answer=lambda X, y, queries, k: y[_nearest(X, queries, order=1)[:, :k]].mean(
                    axis=1
                ),
            ),
            Slip(
                "equal distances",
                "It fails only when two neighbours are equally far away: one gets lost. Looking "
                "points up by their distance does that. Sort their indices instead.",
                answer=_by_distance(0, sorted),
                also=(
                    _by_distance(-1, sorted),
                    _by_distance(0, np.unique),
                    _by_distance(-1, np.unique),
                ),
            ),
            Slip(
                "own row",
                "When a query is a row of X, that row is left out of its neighbours. Do you skip "
                "distances of 0, or take the root of a square that rounding has put just below 0?",
                answer=_without_own_row,
                when=public.skips_own_row,
            ),
            Slip(
                "standardised",
                "You rescale the columns before you measure. Use them as they are given: whether "
                "to standardise is the caller's choice.",
                answer=lambda X, y, queries, k: model.knn_predict(
                    X / X.std(axis=0), y, queries / X.std(axis=0), k
                ),
            ),
        ),
        hints=(
            "Solve it for one query, then loop. `X - query` gives every difference at once.",
            "`np.argsort(distances)` lists the rows from nearest to farthest. Keep the first k.",
        ),
    ),
    Function(
        "validation_mse",
        cases=_validation_cases,
        steps=_validation_mse_steps,
        slips=(
            Slip(
                "sum",
                "Your result is the expected one times the number of validation rows. "
                "Is this a sum or a mean?",
                answer=lambda X, y, X_val, y_val, k: (
                    len(y_val) * model.validation_mse(X, y, X_val, y_val, k)
                ),
            ),
            Slip(
                "root",
                "That is the root of the mean squared error. Return it without the root.",
                answer=lambda *inputs: np.sqrt(model.validation_mse(*inputs)),
            ),
        ),
        hints=(
            "The neighbours come from `X`, and the queries are `X_val`.",
            "Compare the predictions of your `knn_predict` with `y_val`.",
        ),
    ),
    Choice(
        "unit_change",
        questions=(
            {
                "a": "A least-squares line would not mind, as its weight absorbs the unit. "
                "A distance has no weights to do that.",
                "b": "The flipper's differences become a thousand times smaller, not larger.",
            },
        ),
        hints=(
            "Two penguins differ by 20 mm in flipper and 2 mm in bill. Find their distance.",
            "Now find it with 0.02 in place of 20.",
        ),
    ),
]
