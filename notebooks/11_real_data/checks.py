"""Exercises of 11_real_data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from regressionlab.checking import Case, Choice, Function, Problem, Slip, Step, Value, model
from regressionlab.checking.draws import (
    between,
    matrix,
    numbers,
    orthogonal_to,
    other_units,
    with_integers,
    with_ones,
)
from regressionlab.drills import listed

from . import public
from .data import PASS_MARK, SPECIES, split


def _text_cases(rng: Generator) -> Iterator[Case]:
    a, b, c = abs(numbers(rng, 3, 10, 60)) + 0.05
    whole = rng.integers(2, 10)
    for about, cells in (
        ("", [f"{a:.2f}", "NA", f"{whole}250"]),
        ("nothing is missing", [f"-{b:.2f}", "0", f"{whole}e-3"]),
        ("a cell is empty", ["", f"{c:.2f}", "NA"]),
        ("cells have spaces", [" NA", f" {a:.2f} ", "  ", "NA ", "7 "]),
        ("no cell is longer than NA", ["NA", f"{whole}", f"-{whole}"]),
        ("every cell is missing", ["NA"]),
    ):
        yield Case(about=about, cells=np.array(cells))


def _leverage_cases(rng: Generator) -> Iterator[Case]:
    whole = with_ones(rng.choice(np.arange(-2, 9), 4, replace=False))
    for X, about in (
        (whole, ""),
        (matrix(rng, 3, 1), "X is one column, and not of ones"),
        (whole[[0, 1, 1, 2, 3]].astype(int), "X holds integers, and a row comes twice"),
        (matrix(rng, 3, 3), "X is square"),
        (matrix(rng, 40, 4) * [1, 300, 0.05, -2], "the columns differ greatly in size"),
    ):
        yield Case(about=about, X=X)


def _weight_cases(rng: Generator) -> Iterator[Case]:
    for delta, multiples, about in (
        (between(rng, 1.5, 3), np.array([0.5, 2, -4]), ""),
        (between(rng, 0.1, 0.6), np.array([0, 1, -1, -0.3, 1.1, -1.25]), "a residual is 0"),
        (int(rng.integers(2, 7)) * 100, np.array([3, -1, 0, -8, 50]), "the inputs are integers"),
    ):
        yield Case(about=about, residuals=(multiples * delta).round(6), delta=delta)


def _huber_cases(rng: Generator) -> Iterator[Case]:
    # Plant the weights and the wild rows. The other residuals are then those that balance them.
    for rows, columns, wild, scale in ((7, 2, 1, 1), (8, 1, 2, 0.1), (40, 4, 6, 200)):
        delta, signs = between(rng, 1.5, 2.5) * scale, np.resize(rng.permutation([-1, 1]), wild)
        while True:
            X = matrix(rng, rows, columns, 3)
            X[:, 0] = 1 if columns > 1 else X[:, 0]
            pull = delta * signs @ X[:wild]
            tame = orthogonal_to(X[wild:], delta * rng.uniform(-0.4, 0.4, rows - wild))
            tame -= np.linalg.lstsq(X[wild:].T, pull)[0]
            share = np.linalg.norm(X[:wild] @ np.linalg.pinv(X[wild:]), 2)
            if 0.1 < abs(tame).max() / delta < 0.8 and share < 0.8 and abs(pull).max() > delta / 2:
                break
        w, order = numbers(rng, columns, low=1) * scale, rng.permutation(rows)
        y = X @ w + np.append(delta * signs * rng.uniform(3, 9, wild), tame)
        yield Case(X=X[order], y=y[order].round(4), delta=round(delta, 6))
    X, w = with_ones([-3, -2, -1, 0, 0, 1, 2, 3]), rng.integers(2, 9, 2) * [1, -1]
    y = X @ w + [0, 0, 0, rng.integers(40, 60), -7, 0, 0, 0]
    yield from with_integers(Case(X=X, y=y, delta=2.0), "X", "y")


def _reweighted(turns: int = 100, power: float = 1) -> Any:
    """Each row counts u to this power."""

    def fit(X: Any, y: Any, delta: float) -> Any:
        w = np.linalg.lstsq(X, y)[0]
        for _ in range(turns):
            weighted = X.T * model.huber_weights(y - X @ w, delta) ** power
            w = np.linalg.solve(weighted @ X, weighted @ y)
        return w

    return fit


def _categories(rng: Generator) -> Iterator[Case]:
    islands = np.array(["Dream", "Torgersen", "Biscoe", "Dream II"])
    for levels, codes, about in (
        (SPECIES, [0, 1, 2, 2, 0], ""),
        (np.array(["male", "female"]), [0, 1, 1], "the levels are not in alphabetical order"),
        (islands, [0, 2, 3, 2, 0, 3, 3], "one level has no row"),
        (np.array([2009, 2007, 2008]), [1, 2, 2, 1, 1], "no row has the baseline"),
        (SPECIES[::-1], [1], "there is one row"),
    ):
        yield Case(about=about, labels=levels[rng.permutation(codes)], levels=levels)


def _flags(labels: Any, levels: Any) -> Any:
    return (labels[:, None] == levels).astype(float)


def _design_cases(rng: Generator) -> Iterator[Case]:
    for case, kind in zip(_categories(rng), (float, float, float, int, float), strict=True):
        yield Case(
            about=case.about, x=numbers(rng, len(case.labels), 2, 9).astype(kind), **case.inputs
        )


def _in_pairs(x: Any, labels: Any, levels: Any) -> Any:
    pairs = [np.column_stack([flag, flag * x]) for flag in _flags(labels, levels[1:]).T]
    return np.column_stack([with_ones(x), *pairs])


_PARTS = "the slope", "the intercept", "the difference"


def _line_of(w: Any, level: int, at: float) -> tuple[float, float, float]:
    shift, tilt = w[1 + level], w[3 + level]
    return w[1] + tilt, w[0] + shift, shift + at * tilt


def _line_slips(w: Any, level: int, at: float) -> tuple[Slip, ...]:
    shift, tilt = w[1 + level], w[3 + level]
    slope, intercept, gap = _line_of(w, level, at)
    return (
        Slip(
            "differences",
            "Those two weights are differences from the baseline's line. Add that line back.",
            answer=(tilt, shift, gap),
        ),
        Slip(
            "dummy alone",
            "The line is right. But the lines are not parallel: their gap changes with x.",
            answer=(slope, intercept, shift),
        ),
        Slip(
            "other species",
            "That is the line of the other species. Which dummy is 1 for this bird?",
            answer=_line_of(w, 3 - level, at),
        ),
        Slip(
            "swapped",
            "The numbers are right. Give the slope first, and then the intercept.",
            answer=(intercept, slope, gap),
        ),
    )


def _lines_problem(rng: Generator) -> Problem:
    # Whole weights, where the graded exercise has decimals. No two have the same size.
    w = rng.choice(np.arange(1.0, 10), 6, replace=False) * rng.choice([-1, 1], 6)
    level, at = int(rng.integers(1, 3)), int(rng.integers(2, 6))
    name, shift, tilt = SPECIES[level], w[1 + level], w[3 + level]
    slope, intercept, gap = _line_of(w, level, at)
    return Problem(
        f"The columns are 1, x, C, G, xC and xG, and w = {listed(w)}. Give the slope of the {name} "
        f"line, its intercept, and the prediction for a {name} minus that for an Adélie, "
        f"at x = {at}.",
        (slope, intercept, gap),
        [
            f"For a {name}, {name[0]} is 1 and the other dummy is 0.",
            f"The weights of x and x{name[0]} are {w[1]:g} and {tilt:g}: the slope is {slope:g}.",
            f"Those of 1 and {name[0]} are {w[0]:g} and {shift:g}: the intercept is {intercept:g}.",
            f"An Adélie lacks both of the {name[0]} terms: {shift:g} + {at} × {tilt:g} = {gap:g}.",
        ],
        slips=_line_slips(w, level, at),
        parts=_PARTS,
    )


def _correlations(X: Any, y: Any) -> Any:
    return np.corrcoef(y, X.T)[0, 1:]


def _distinct(scores: Any) -> bool:
    return bool(np.diff(np.sort(abs(scores))).min() > 1e-3)


def _column_cases(rng: Generator) -> Iterator[Case]:
    for rows, columns, k, kind in (
        (4, 3, 2, float),
        (9, 4, 1, int),
        (7, 5, 5, float),
        (30, 12, 7, float),
    ):
        while True:
            X = (matrix(rng, rows, columns, 30) + numbers(rng, columns, 0, 4)).round(1)
            X *= rng.choice([3, 10, 200], columns) if rows > 4 else 1
            X, y = X.astype(kind), (numbers(rng, rows, 1, 9) + 9).astype(kind)
            if np.ptp(y) and _distinct(found := _correlations(X, y)):
                best = model.best_columns(X, y, k)
                if found[best[0]] < 0 < found[best[1:2]].min(initial=1):
                    break
        yield Case(X=X, y=y, k=k)


_ALL = slice(None)


def _study(
    X: Any, y: Any, k: int, choose: Any, fit: Any, score: Any, intercept: bool = True
) -> Any:
    """The RMSE, given the rows that each of the three steps sees."""
    X = X[:, model.best_columns(X[choose], y[choose], k)]
    X = with_ones(X) if intercept else X
    misses = y[score] - X[score] @ np.linalg.lstsq(X[fit], y[fit])[0]
    return np.sqrt(np.mean(misses**2))


def _study_cases(rng: Generator) -> Iterator[Case]:
    for rows, held, columns, k, kind in (
        (6, 2, 2, 1, float),
        (9, 1, 4, 2, int),
        (30, 12, 14, 4, float),
    ):
        while True:
            X, y = numbers(rng, (rows, columns), 1, 9), numbers(rng, rows, 1, 9) + 20
            X, y, train = X.astype(kind), y.astype(kind), rng.permutation(rows) >= held
            if not np.ptp(np.column_stack([X, y])[train], axis=0).all():
                continue
            chosen = model.best_columns(X[train], y[train], k)
            differ = set(chosen) != set(model.best_columns(X, y, k))
            posed = np.linalg.cond(with_ones(X[:, chosen])[train]) < 100
            clear = _distinct(_correlations(X[train], y[train])) and _distinct(_correlations(X, y))
            if differ and posed and clear:
                break
        yield (case := Case(X=X, y=y, train=train, k=k))
    yield from other_units(case, "y")


def _mass_cases(rng: Generator) -> Iterator[Case]:
    # The folds are fixed, and about equally hard, so that a method near the pass mark gets the
    # same verdict in the notebook as in grading. The order and the sack are drawn afresh.
    folds = np.random.RandomState(163).permutation(333) % 3
    for fold in range(3):
        seen, unseen = (rng.permutation(np.flatnonzero(f)) for f in (folds != fold, folds == fold))
        inputs, truth = split(seen, unseen, sack=int(rng.integers(450, 900)))
        yield Case(truth, about=f"any RMSE below {PASS_MARK} g would pass", **inputs)


def _linear_in(columns: list[int]) -> Any:
    def predict(sizes: Any, kinds: Any, mass: Any, new_sizes: Any, new_kinds: Any) -> Any:
        seen, unseen = with_ones(sizes[:, columns]), with_ones(new_sizes[:, columns])
        return unseen @ np.linalg.lstsq(seen, mass)[0]

    return predict


def _leverages_steps(X: Any) -> Iterator[Step]:
    inverse = np.linalg.pinv(X.T @ X)
    yield Step("XᵀX", X.T @ X)
    yield Step("its inverse", inverse)
    yield Step("the hat matrix", X @ inverse @ X.T)


def _huber_weights_steps(residuals: Any, delta: float) -> Iterator[Step]:
    if (is_far := abs(residuals) > delta).any():
        yield Step("the residuals' sizes", abs(residuals))
        weight = model.huber_weights(residuals, delta)[is_far][0]
        yield Step("the weight of the first that is past `delta`", weight)


def _huber_fit_steps(X: Any, y: Any, delta: float) -> Iterator[Step]:
    plain = np.linalg.lstsq(X, y)[0]
    weights = model.huber_weights(y - X @ plain, delta)
    refitted = np.linalg.lstsq(X * np.sqrt(weights)[:, None], y * np.sqrt(weights))[0]
    yield Step("the least-squares fit to start from", plain)
    yield Step.of_either_sign("its residuals", y - X @ plain)
    yield Step("the rows' weights for those residuals", weights)
    yield Step("the fit with those weights", refitted)
    yield Step.of_either_sign("that fit's residuals", y - X @ refitted)


def _interaction_design_steps(x: Any, labels: Any, levels: Any) -> Iterator[Step]:
    if len(levels) > 1:
        yield Step("the column of `x` for the second level alone", x * (labels == levels[1]))
    if len(levels) > 2:
        yield Step("that for the last level", x * (labels == levels[-1]))


def _best_columns_steps(X: Any, y: Any, k: int) -> Iterator[Step]:
    correlations = _correlations(X, y)
    yield Step("each column's correlation with `y`", correlations)
    yield Step("the sizes of those, or their squares", abs(correlations), (correlations**2,))


def _held_out_error_steps(X: Any, y: Any, train: Any, k: int) -> Iterator[Step]:
    chosen = X[:, model.best_columns(X[train], y[train], k)]
    kept = np.column_stack([np.ones(len(y)), chosen])
    weights = np.linalg.lstsq(kept[train], y[train])[0]
    misses = (y - kept @ weights)[~train]
    yield Step("the training rows of the chosen columns", chosen[train], (kept[train],))
    yield Step("the fitted weights of those columns", weights[1:])
    yield Step("the intercept", weights[0])
    yield Step("the predictions for the held-out rows", kept[~train] @ weights)
    yield Step.of_either_sign("their misses", misses)
    yield Step("the mean of those misses' squares", np.mean(misses**2))


EXERCISES = [
    Function(
        "to_numbers",
        cases=_text_cases,
        slips=(
            Slip(
                "zeros",
                "The gaps have become 0, which later steps would take for a measurement.",
                answer=lambda cells: np.nan_to_num(model.to_numbers(cells)),
            ),
            Slip(
                "dropped",
                "The gaps are gone, so this column no longer lines up with the others. Keep them.",
                answer=lambda cells: [
                    float(cell) for cell in cells if cell.strip() not in ("NA", "")
                ],
            ),
        ),
        hints=(
            "Go through the cells one at a time. `float(cell)` reads a number.",
            "`cell.strip()` takes the spaces off. Compare that with the two ways to write a gap.",
        ),
    ),
    Function(
        "leverages",
        cases=_leverage_cases,
        steps=_leverages_steps,
        slips=(
            Slip(
                "whole matrix",
                "That is all of H. The leverages are its diagonal.",
                answer=lambda X: X @ np.linalg.pinv(X),
                when=public.is_the_whole_matrix,
            ),
            Slip(
                "row sums",
                "These are the sums of the rows of H. The leverages are its diagonal.",
                answer=lambda X: (X @ np.linalg.pinv(X)).sum(axis=1),
            ),
            Slip(
                "no inverse",
                "This is the diagonal of XXᵀ. The inverse in the middle is missing.",
                answer=lambda X: np.diag(X @ X.T),
            ),
        ),
        hints=(
            "`@` multiplies matrices, `X.T` is the transpose, and `np.linalg.inv` inverts.",
            "`np.diag` takes out the diagonal. Test yourself: it should add up to d.",
        ),
    ),
    Function(
        "huber_weights",
        cases=_weight_cases,
        steps=_huber_weights_steps,
        slips=(
            Slip(
                "not capped",
                "Small residuals count more than once here. On the parabola, what is u?",
                answer=lambda residuals, delta: delta / abs(residuals),
            ),
            Slip(
                "one side",
                "Large negative residuals still count in full. Compare their size with δ.",
                answer=lambda residuals, delta: delta / np.maximum(residuals, delta),
            ),
            Slip(
                "negative",
                "A row cannot count a negative number of times. The slope of |r| has a sign too.",
                answer=lambda residuals, delta: np.where(
                    abs(residuals) > delta, delta / residuals, 1
                ),
            ),
            Slip(
                "cut off",
                "Rows beyond δ count for nothing here. On the straight piece they still pull.",
                answer=lambda residuals, delta: np.where(abs(residuals) > delta, 0, 1),
            ),
        ),
        hints=(
            "Differentiate each piece, and divide by 2r. The derivative of |r| is r / |r|.",
            "`np.where`, `np.minimum` or `np.maximum` can join the two pieces.",
        ),
    ),
    Function(
        "huber_fit",
        cases=_huber_cases,
        steps=_huber_fit_steps,
        tolerance=1e-4,
        slips=(
            Slip(
                "least squares",
                "This is still the least-squares fit. Do the uᵢ reach the next fit?",
                answer=_reweighted(turns=0),
            ),
            Slip(
                "one turn",
                "This is the fit after one turn. Each turn needs the residuals of the latest fit.",
                answer=_reweighted(turns=1),
            ),
            Slip(
                "no root",
                "Each row counts u² times here. Least squares will square what you multiply by.",
                answer=_reweighted(power=2),
            ),
            Slip(
                "extra root",
                "Each row counts √u times here. In the normal equations, u needs no root.",
                answer=_reweighted(power=0.5),
            ),
        ),
        hints=(
            "Fit once. Then loop: residuals, your `huber_weights`, and a new fit.",
            "For `s` of shape (n,), `X * s[:, None]` multiplies each row by its own number.",
            "Scale fresh copies of X and y in each turn, and take residuals from the originals.",
        ),
    ),
    Value(
        "dummy_trap",
        accepts=public.changes_nothing,
        remark=public.what_it_changes,
        slips=(
            Slip(
                "zeros",
                "Adding nothing does change nothing. Find a v that is not all 0.",
                answer=(0, 0, 0, 0),
            ),
            Slip(
                "same sign",
                "This moves every prediction twice. Make the two changes cancel.",
                answer=(1, 1, 1, 1),
                when=public.are_all_alike,
            ),
        ),
        hints=(
            "Each prediction is the intercept plus one other weight.",
            "Raise the intercept by 1. What must the other three weights do?",
        ),
    ),
    Function(
        "dummies",
        cases=_categories,
        slips=(
            Slip(
                "the trap",
                "Every level has a column, which is the trap. Leave out the baseline.",
                answer=_flags,
            ),
            Slip(
                "last dropped",
                "You left out the last level. The baseline is the first.",
                answer=lambda labels, levels: _flags(labels, levels[:-1]),
            ),
            Slip(
                "sorted",
                "Your columns follow the levels in sorted order. Keep the order that is given.",
                answer=lambda labels, levels: _flags(labels, np.sort(levels)[1:]),
            ),
            Slip(
                "levels seen",
                "Your columns come from the labels that occur. Use `levels`, so that new rows get "
                "the same columns as the training rows.",
                answer=lambda labels, levels: _flags(labels, np.unique(labels)[1:]),
            ),
        ),
        hints=(
            "`labels == level` is true on the rows of one level.",
            "Make such a column for each of `levels[1:]`, and join them with `np.column_stack`.",
        ),
    ),
    Value(
        "lines_by_hand",
        parts=_PARTS,
        practice=_lines_problem,
        slips=_line_slips([10, 0.2, -3, -5, 0.05, -0.08], level=2, at=40),
        hints=(
            "For this bird, one dummy is 1 and the other is 0. Put those in, and collect the x's.",
            "For an Adélie both dummies are 0. Subtract its line, and then put in x.",
        ),
    ),
    Function(
        "interaction_design",
        cases=_design_cases,
        steps=_interaction_design_steps,
        slips=(
            Slip(
                "in pairs",
                "The columns are all there. Put all the dummies first, and then all the products.",
                answer=_in_pairs,
            ),
            Slip(
                "no products",
                "These columns give parallel lines. Add each dummy times x.",
                answer=lambda x, labels, levels: np.column_stack(
                    [with_ones(x), _flags(labels, levels[1:])]
                ),
            ),
            Slip(
                "no ones",
                "The column of ones is missing, so the baseline has no intercept.",
                answer=lambda *inputs: model.interaction_design(*inputs)[:, 1:],
            ),
        ),
        hints=(
            "Call your `dummies`. `np.column_stack` joins columns and whole matrices alike.",
            "`x[:, None]` has shape (n, 1), so it multiplies every column of a matrix.",
        ),
    ),
    Function(
        "best_columns",
        cases=_column_cases,
        steps=_best_columns_steps,
        slips=(
            Slip(
                "signed",
                "A strong negative correlation predicts as well as a positive one. Compare sizes.",
                answer=lambda X, y, k: np.argsort(-_correlations(X, y))[:k],
            ),
            Slip(
                "weakest",
                "These are the weakest columns. `np.argsort` puts the smallest first.",
                answer=lambda X, y, k: np.argsort(abs(_correlations(X, y)))[:k],
            ),
            Slip(
                "strongest last",
                "These are the right columns, but the strongest comes last.",
                answer=lambda X, y, k: np.argsort(abs(_correlations(X, y)))[-k:],
            ),
            Slip(
                "covariance",
                "This ranks by covariance, which favours columns with large units. A correlation "
                "divides by the column's spread.",
                answer=lambda X, y, k: np.argsort(-abs((y - y.mean()) @ X))[:k],
            ),
        ),
        hints=(
            "`for column in X.T:` goes through the columns. Collect the size of each correlation.",
            "`np.argsort` gives indices from the smallest value up, and `[::-1]` reverses them.",
        ),
    ),
    Choice(
        "leakage_flaw",
        questions=(
            {
                "1": "Random features are useless, but a fair score would simply say so.",
                "3": "A random split is fair, if those birds have played no part yet. Have they?",
                "4": "This fit sees only training birds. The damage was done earlier.",
                "5": "The conclusion is false, but only because an earlier step spoiled the score.",
            },
        ),
        hints=(
            "A held-out bird should be like one that has not been caught yet.",
            "Which is the first step that uses the masses of the 20 birds?",
        ),
    ),
    Function(
        "held_out_error",
        cases=_study_cases,
        steps=_held_out_error_steps,
        slips=(
            Slip(
                "chosen on all",
                "This repeats the flaw: the held-out rows helped to choose the columns.",
                answer=lambda X, y, train, k: _study(X, y, k, _ALL, train, ~train),
            ),
            Slip(
                "fitted on all",
                "The columns are chosen fairly, but the weights are fitted to all the rows.",
                answer=lambda X, y, train, k: _study(X, y, k, train, _ALL, ~train),
            ),
            Slip(
                "training error",
                "This is the error on the training rows. `~train` picks the others.",
                answer=lambda X, y, train, k: _study(X, y, k, train, train, train),
            ),
            Slip(
                "no intercept",
                "This fit has no intercept. Add a column of ones after you choose the columns.",
                answer=lambda X, y, train, k: _study(
                    X, y, k, train, train, ~train, intercept=False
                ),
            ),
            Slip(
                "no root",
                "This is the mean squared error. Its root is in the units of y.",
                answer=lambda *inputs: model.held_out_error(*inputs) ** 2,
            ),
        ),
        hints=(
            "`X[train]` and `y[train]` are all that the choice and the fit may see.",
            "`X[:, columns]` keeps the chosen columns. The held-out rows need the same ones.",
        ),
    ),
    Function(
        "predict_mass",
        cases=_mass_cases,
        accepts=public.beats_the_pass_mark,
        remark=public.the_score,
        picture=public.draw_misses,
        slips=(
            Slip(
                "flipper alone",
                "This is the line on flipper length alone. You know more about each bird.",
                answer=_linear_in([2]),
            ),
            Slip(
                "sizes alone",
                "A plane in the three sizes is hardly better than the line. Use `kinds` too.",
                answer=_linear_in([0, 1, 2]),
            ),
            Slip(
                "sack",
                "Your predictions follow the birds, but are all off by about the same amount. "
                "Does the model learn an intercept from the `mass` that it is given?",
                answer=lambda *inputs: model.predict_mass(*inputs) - 600,
                when=public.is_shifted,
            ),
            Slip(
                "too far off",
                f"It runs, but its RMSE on unseen birds is not yet below {PASS_MARK} g. Is there "
                "something about each bird that it does not use?",
                answer=lambda sizes, kinds, mass, new_sizes, new_kinds: np.full(
                    len(new_sizes), mass.mean()
                ),
                when=public.is_too_far_off,
            ),
        ),
        hints=(
            "Start with least squares on a column of ones and `sizes`, and then add columns.",
            "`kinds[:, 0]` is the species and `kinds[:, 1]` the sex. Your `dummies` can code both.",
            "Build the columns in one helper, and call it for the old birds and for the new.",
        ),
    ),
]
