"""Exercises of 10_uncertainty."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import sympy as sp
from numpy.random import Generator
from scipy.special import ndtri, stdtrit

from regressionlab.checking import (
    Case,
    Choice,
    Formula,
    Function,
    Problem,
    Slip,
    Step,
    Value,
    model,
)
from regressionlab.checking.draws import matrix, numbers, other_units, with_integers, with_ones
from regressionlab.drills import exact, listed

n, sigma, SSE, Sxx = sp.symbols("n sigma SSE Sxx")
_LOG_FACTOR = sp.log(sigma * sp.sqrt(2 * sp.pi))


def _fit(X: Any, y: Any) -> Any:
    return np.linalg.lstsq(X, y)[0]


def _sse(X: Any, y: Any) -> Any:
    return np.sum((y - X @ _fit(X, y)) ** 2)


def _freedom(X: Any) -> int:
    return int(len(X) - X.shape[1])


def _s(X: Any, y: Any) -> Any:
    return np.sqrt(_sse(X, y) / _freedom(X))


def _tables(rng: Generator) -> Iterator[tuple[Any, Any, str]]:
    """`X`, `y` and what is special about them. The last is whole. s is never near 0 or 1."""
    whole = with_ones(rng.choice(np.arange(-2, 9), 4, replace=False))
    for X, scale, about in (
        (whole, 4, ""),
        (matrix(rng, 5, 1), 4, "X is one column, and not of ones"),
        (matrix(rng, 4, 3), 0.2, "there is only one more row than there are weights"),
        (matrix(rng, 30, 4) * [1, 40, 0.1, -3], 500, "the columns differ greatly in size"),
        (whole, 10, ""),
    ):
        while True:
            y = (numbers(rng, len(X)) * scale).round(2)
            s = _s(X, y)
            if s > scale / 4 and abs(s - 1) > 0.2:
                break
        yield X, y, about


def _with_twins(cases: list[Case], *scaled: str) -> list[Case]:
    """Add the first case in other units, and the last as integers."""
    arrays = [name for name in cases[-1].inputs if name not in ("level", "picks")]
    return [*cases[:-1], *other_units(cases[0], *scaled), *with_integers(cases[-1], *arrays)]


def _refit_cases(rng: Generator) -> Iterator[Case]:
    for (X, _, about), count in zip(_tables(rng), (3, 1, 4, 6, 5), strict=True):
        w = numbers(rng, X.shape[1], 1, 9, decimals=0)
        noise = numbers(rng, (count, len(X)), 1, 9, decimals=0)
        yield Case(about=about, X=X, w=w, noise=noise)


_PARTS = "s²", "the standard error"


def _slope_error_slips(x: Any, y: Any) -> tuple[Slip, ...]:
    count, sse, sxx = len(x), _sse(with_ones(x), y), np.sum((x - x.mean()) ** 2)
    variance = sse / (count - 2)
    return (
        Slip(
            "n",
            "You divided SSE by the number of points. The fit has used up some of them.",
            answer=(sse / count, np.sqrt(sse / count / sxx)),
        ),
        Slip(
            "n - 1",
            "You allowed for one fitted weight. The intercept counts as well as the slope.",
            answer=(sse / (count - 1), np.sqrt(sse / (count - 1) / sxx)),
        ),
        Slip(
            "no root",
            "s² is right, but the second entry is the slope's variance. One step remains.",
            answer=(variance, variance / sxx),
        ),
        Slip(
            "not centred",
            "s² is right. In Sxx, measure each x from the mean of x before you square it.",
            answer=(variance, np.sqrt(variance / (x @ x))),
        ),
        Slip(
            "s",
            "The standard error is right, but the first entry is s. Give its square.",
            answer=(np.sqrt(variance), np.sqrt(variance / sxx)),
        ),
    )


def _slope_error_problem(rng: Generator) -> Problem:
    # Five points, where the graded exercise has four. With these residuals, the line is the fit.
    every_choice = np.indices([7] * 5).reshape(5, -1).T - 3
    balanced = every_choice[every_choice.sum(axis=1) == 0]
    while True:
        x = np.sort(rng.choice(range(-2, 8), 5, replace=False))
        residuals = rng.choice(balanced[balanced @ x == 0])
        sse, sxx = residuals @ residuals, round(5 * x.var())
        if x.sum() in (5, 10, 15, 20) and sse not in (0, 3 * sxx):
            break
    slope, intercept = rng.choice([-2, 2, 3]), rng.integers(1, 6)
    y, variance = slope * x + intercept + residuals, sse / 3
    error = np.sqrt(variance / sxx)
    return Problem(
        f"For x = {listed(x)} and y = {listed(y)}, the least-squares line is "
        f"{slope}x + {intercept}. Give `(s², standard error of the slope)`.",
        (variance, error),
        [
            f"The residuals are {listed(residuals)}, and their squares add up to SSE = {sse}.",
            f"There are 5 points and 2 weights, so s² = {sse} / 3 = {variance:.4g}.",
            f"The mean of x is {x.mean():g}. The squared distances from it add up to Sxx = {sxx}.",
            f"The slope's variance is estimated by {exact(error**2)}, whose root is {error:.4g}.",
        ],
        slips=_slope_error_slips(x, y),
        parts=_PARTS,
    )


def _error_cases(rng: Generator) -> Iterator[Case]:
    for X, y, about in _tables(rng):
        yield Case(about=about, X=X, y=y)


def _errors(X: Any, noise_variance: float) -> Any:
    return np.sqrt(noise_variance * np.diag(np.linalg.inv(X.T @ X)))


def _interval_cases(rng: Generator) -> Iterator[Case]:
    levels = (0.95, 0.9, 0.8, 0.99, float(rng.integers(30, 70) / 100))
    for (X, y, about), level in zip(_tables(rng), levels, strict=True):
        yield Case(about=about, X=X, y=y, level=level)


def _around(X: Any, y: Any, multiple: float) -> Any:
    reach = multiple * model.standard_errors(X, y)
    return np.column_stack([_fit(X, y) - reach, _fit(X, y) + reach])


def _prediction_cases(rng: Generator) -> Iterator[Case]:
    for (X, y, about), count in zip(_tables(rng), (3, 1, 3, 5, 7), strict=True):
        queries = numbers(rng, (count, X.shape[1]), 1, 9, decimals=int(count < 7))
        if (X[:, 0] == 1).all():
            queries[:, 0] = 1
        yield Case(about=about, X=X, y=y, queries=queries)


def _from_errors(result: Callable[..., Any]) -> Any:
    """`result` is given the right errors, of the mean and of a new label, and s."""
    return lambda X, y, queries: result(*model.prediction_errors(X, y, queries), _s(X, y))


def _bootstrap_cases(rng: Generator) -> Iterator[Case]:
    for (X, y, about), count in zip(_tables(rng), (3, 2, 0, 12, 5), strict=True):
        while count:  # with one row to spare, hardly a resample could be fitted
            picks = rng.integers(len(X), size=(count, len(X)))
            can_be_fitted = all(np.linalg.matrix_rank(X[rows]) == X.shape[1] for rows in picks)
            differ = set(picks[0]) != set(picks[1])
            if can_be_fitted and differ and model.bootstrap_errors(X, y, picks).min() > 0.01:
                yield Case(about=about, X=X, y=y, picks=picks)
                break


def _without_covariances(X: Any, y: Any, queries: Any) -> Any:
    of_the_mean, of_a_label = model.prediction_errors(X, y, queries)
    variances = queries**2 @ model.standard_errors(X, y) ** 2
    return np.sqrt(variances), np.sqrt(variances + of_a_label**2 - of_the_mean**2)


def _noise_steps(X: Any, y: Any) -> Iterator[Step]:
    residuals = y - X @ _fit(X, y)
    variance = residuals @ residuals / _freedom(X)
    yield Step.of_either_sign("the fit's residuals", residuals)
    yield Step("the sum of their squares", residuals @ residuals)
    yield Step("the estimate s², or s", variance, (np.sqrt(variance),))


def _refit_steps(X: Any, w: Any, noise: Any) -> Iterator[Step]:
    yield Step("the labels without any noise", X @ w)
    yield Step("the labels of the first imagined sample", X @ w + noise[0])
    if len(noise) > 1:
        yield Step("the weights that are fitted to them", _fit(X, X @ w + noise[0]))
        yield Step("the labels of the second sample", X @ w + noise[1])


def _standard_errors_steps(X: Any, y: Any) -> Iterator[Step]:
    yield from _noise_steps(X, y)
    yield Step("the inverse of XᵀX", np.linalg.pinv(X) @ np.linalg.pinv(X).T)
    yield Step("the variances of the weights", model.standard_errors(X, y) ** 2)


def _confidence_intervals_steps(X: Any, y: Any, level: float) -> Iterator[Step]:
    errors, t = model.standard_errors(X, y), stdtrit(_freedom(X), (1 + level) / 2)
    yield Step("the fitted weights", _fit(X, y))
    yield Step("their standard errors", errors)
    yield Step.of_either_sign("the quantile of the t distribution", t)
    yield Step.of_either_sign("how far each interval reaches from its centre", t * errors)


def _prediction_errors_steps(X: Any, y: Any, queries: Any) -> Iterator[Step]:
    of_the_mean, _ = model.prediction_errors(X, y, queries)
    yield from _noise_steps(X, y)
    yield Step("the inverse of XᵀX", np.linalg.pinv(X) @ np.linalg.pinv(X).T)
    yield Step("the variance or the error of the fit at each query", of_the_mean**2, (of_the_mean,))


def _bootstrap_errors_steps(X: Any, y: Any, picks: Any) -> Iterator[Step]:
    fits = np.array([_fit(X[rows], y[rows]) for rows in picks])
    yield Step("the labels of the first resample", y[picks[0]])
    yield Step("the weights that are fitted to it", fits[0])
    yield Step("the weights for the second resample", fits[1])
    yield Step("the weights for all of them", fits)


EXERCISES = [
    Function(
        "refit",
        cases=lambda rng: _with_twins([*_refit_cases(rng)], "w", "noise"),
        steps=_refit_steps,
        slips=(
            Slip(
                "noise alone",
                "These are fits to the noise alone. The labels are the truth, Xw, plus the noise.",
                answer=lambda X, w, noise: model.refit(X, 0 * w, noise),
            ),
            Slip(
                "no noise",
                "Every row is the true w, so the noise never reached the labels.",
                answer=lambda X, w, noise: model.refit(X, w, 0 * noise),
            ),
            Slip(
                "subtracted",
                "The noise has been taken away from Xw. It should be added.",
                answer=lambda X, w, noise: model.refit(X, w, -noise),
            ),
            Slip(
                "piled up",
                "Each expedition keeps the noise of those before it. Start afresh from Xw.",
                answer=lambda X, w, noise: model.refit(X, w, np.cumsum(noise, axis=0)),
            ),
            Slip(
                "transposed",
                "The fits are right, but stand in columns. Each should be a row.",
                answer=lambda X, w, noise: model.refit(X, w, noise).T,
            ),
        ),
        hints=(
            "`for row in noise:` gives one expedition's noise at a time.",
            "That expedition's labels are `X @ w` plus its row. Fit them, and collect the fits.",
        ),
    ),
    Formula(
        "log_likelihood",
        domain={"n": (3, 40), "sigma": (0.3, 6), "SSE": (0.5, 60)},
        counts=("n",),
        slips=(
            Slip(
                "sign",
                "This is minus the log-likelihood. Larger residuals should make it smaller.",
                answer=n * _LOG_FACTOR + SSE / (2 * sigma**2),
            ),
            Slip(
                "one factor",
                "The factor in front of the exponential is there once for every residual.",
                answer=-_LOG_FACTOR - SSE / (2 * sigma**2),
            ),
            Slip(
                "no constant",
                "Only the term with π is missing. It moves no maximum, but keep it here.",
                answer=-n * sp.log(sigma) - SSE / (2 * sigma**2),
            ),
            Slip(
                "lost 2",
                "The term with SSE is twice what it should be. Look at the exponent again.",
                answer=-n * _LOG_FACTOR - SSE / sigma**2,
            ),
            Slip(
                "n times SSE",
                "SSE is a sum over all the residuals already, so that term needs no factor n.",
                answer=-n * _LOG_FACTOR - n * SSE / (2 * sigma**2),
            ),
        ),
        hints=(
            "The logarithm of a product is the sum of the logarithms. Write down ln p(r) first.",
            "ln p(r) has a term without r, and a term in r². Add each over the n residuals.",
        ),
    ),
    Formula(
        "likeliest_variance",
        domain={"SSE": (0.5, 60), "n": (3, 40)},
        counts=("n",),
        slips=(
            Slip(
                "sigma",
                "That is the likeliest σ. The exercise asks for its square.",
                answer=sp.sqrt(SSE / n),
            ),
            Slip(
                "lost 2",
                "This is half the answer. What is the derivative of 1/σ²?",
                answer=SSE / (2 * n),
            ),
            Slip(
                "n - 1",
                "That corrects a bias, which the likelihood does not do. Follow the derivative.",
                answer=SSE / (n - 1),
            ),
        ),
        hints=(
            "Differentiate your `log_likelihood` with respect to σ, and set that to zero.",
            "The derivative has a term in 1/σ and a term in 1/σ³. Multiply through by σ³.",
        ),
    ),
    Choice(
        "slope_variance_flaw",
        questions=(
            {
                "1": "Line 1 is sound: the true w is a constant, and adding one moves no variance.",
                "2": "Line 2 is sound: the noise is independent, so the variances add.",
                "4": "Line 4 follows from line 3: distances from a mean do add up to 0.",
            },
        ),
        hints=(
            "Some of the cᵢ are negative. Can a term that is a variance be negative?",
            "If you double a random number, what happens to its variance?",
        ),
    ),
    Formula(
        "slope_variance",
        domain={"sigma": (0.2, 8), "Sxx": (0.3, 50)},
        slips=(
            Slip(
                "deviation",
                "That is the slope's standard deviation. The variance is its square.",
                answer=sigma / sp.sqrt(Sxx),
            ),
            Slip(
                "numerators lost",
                "You squared the denominator of cᵢ. What do the squared numerators add up to?",
                answer=sigma**2 / Sxx**2,
            ),
            Slip(
                "sigma not squared",
                "σ is the noise's standard deviation. What is its variance?",
                answer=sigma / Sxx,
            ),
        ),
        hints=(
            "A constant comes out of a variance squared.",
            "Write out the sum of the cᵢ², and look for the definition of Sxx in its numerator.",
        ),
    ),
    Value(
        "slope_error_by_hand",
        parts=_PARTS,
        practice=_slope_error_problem,
        slips=_slope_error_slips(np.array([0, 1, 3, 4]), np.array([3, 0, 8, 9])),
        hints=(
            "Start with the residuals. They should add up to 0. SSE is the sum of their squares.",
            "A line has d = 2 weights. Sxx is the sum of the squared distances of x from its mean.",
            "Put s² and Sxx into your `slope_variance`, and take the square root.",
        ),
    ),
    Function(
        "standard_errors",
        cases=lambda rng: _with_twins([*_error_cases(rng)], "y"),
        steps=_standard_errors_steps,
        slips=(
            Slip(
                "n",
                "SSE has been divided by n. Each fitted weight uses up one row.",
                answer=lambda X, y: _errors(X, _sse(X, y) / len(y)),
            ),
            Slip(
                "n - 1",
                "SSE has been divided by n − 1, which allows for one weight. There are d of them.",
                answer=lambda X, y: _errors(X, _sse(X, y) / (len(y) - 1)),
            ),
            Slip(
                "n - 2",
                "SSE has been divided by n − 2, which is right only for a line. Count X's columns.",
                answer=lambda X, y: _errors(X, _sse(X, y) / (len(y) - 2)),
            ),
            Slip(
                "variances",
                "These are the variances. A standard error is in the same units as its weight.",
                answer=lambda X, y: model.standard_errors(X, y) ** 2,
            ),
            Slip(
                "s for s squared",
                "The matrix has been multiplied by s, where C has s².",
                answer=lambda X, y: _errors(X, _s(X, y)),
            ),
            Slip(
                "s squared outside",
                "The square root has missed s². Take it after you multiply.",
                answer=lambda X, y: _s(X, y) ** 2 * _errors(X, 1),
            ),
            Slip(
                "diagonal inverted",
                "You inverted the diagonal of XᵀX entry by entry. Invert the whole matrix first.",
                answer=lambda X, y: _s(X, y) / np.sqrt(np.diag(X.T @ X)),
            ),
        ),
        hints=(
            "Fit, take the residuals, and turn their sum of squares into s².",
            "`np.linalg.inv` inverts a matrix, and `np.diag` takes out its diagonal.",
            "The diagonal of C holds variances. Finish with a square root.",
        ),
    ),
    Function(
        "confidence_intervals",
        cases=lambda rng: _with_twins([*_interval_cases(rng)], "y"),
        steps=_confidence_intervals_steps,
        slips=(
            Slip(
                "one tail",
                "Your t leaves out all of 1 − level on each side. The two sides should share it.",
                answer=lambda X, y, level: _around(X, y, stdtrit(_freedom(X), level)),
            ),
            Slip(
                "gaussian",
                "This multiple comes from the Gaussian. With few rows, Student's t is much larger.",
                answer=lambda X, y, level: _around(X, y, ndtri((1 + level) / 2)),
            ),
            Slip(
                "1.96",
                "Your multiple is always 1.96. It should depend on the level, and on n − d.",
                answer=lambda X, y, level: _around(X, y, 1.96),
            ),
            Slip(
                "n - 1",
                "Your t has n − 1 degrees of freedom. It needs the same number as s² has.",
                answer=lambda X, y, level: _around(X, y, stdtrit(len(y) - 1, (1 + level) / 2)),
            ),
            Slip(
                "root n again",
                "You divide by √n, as for a mean. A standard error has shrunk with n already.",
                answer=lambda X, y, level: _around(
                    X, y, stdtrit(_freedom(X), (1 + level) / 2) / np.sqrt(len(y))
                ),
            ),
            Slip(
                "high first",
                "The ends are right, but the high one comes first. Is your t negative?",
                answer=lambda *inputs: model.confidence_intervals(*inputs)[:, ::-1],
            ),
            Slip(
                "transposed",
                "You have a row of lows and a row of highs. `np.column_stack` makes them columns.",
                answer=lambda *inputs: model.confidence_intervals(*inputs).T,
            ),
        ),
        hints=(
            "For a level of 0.95, the upper end has a share 0.975 below it. And for any level?",
            "Multiply your `standard_errors` by t. Subtract that from the fit, and add it.",
            "`np.column_stack([low, high])` puts two arrays side by side.",
        ),
    ),
    Choice(
        "interval_meaning",
        questions=(
            {
                "a": "One penguin has no slope. The interval is about the line for all of them.",
                "b": "Our interval is centred on our own estimate, which is itself off. On average "
                "it catches fewer than 95% of other expeditions' slopes.",
            },
            {
                "a": "Large birds have both long flippers and heavy bodies. A slope, however "
                "sure, does not say what causes what.",
                "c": "The interval assumes a line, so it cannot test one. A residual plot can.",
            },
        ),
        hints=(
            "In the explorer, what stood still, what moved, and what did you count?",
            "An interval allows for noise, and for nothing else.",
        ),
    ),
    Function(
        "prediction_errors",
        cases=lambda rng: _with_twins([*_prediction_cases(rng)], "y"),
        steps=_prediction_errors_steps,
        slips=(
            Slip(
                "swapped",
                "Both are right, but in the other order. The mean comes first.",
                answer=_from_errors(lambda mean, new, s: (new, mean)),
            ),
            Slip(
                "variances",
                "These are the two variances. A standard error is the square root of one.",
                answer=_from_errors(lambda mean, new, s: (mean**2, new**2)),
            ),
            Slip(
                "errors added",
                "The first is right. For the second you added standard errors: add variances.",
                answer=_from_errors(lambda mean, new, s: (mean, mean + s)),
            ),
            Slip(
                "noise alone",
                "The first is right. The second has a label's own noise, but not the fit's error.",
                answer=_from_errors(lambda mean, new, s: (mean, np.full(len(mean), s))),
            ),
            Slip(
                "n",
                "Your s² divides SSE by n. Use the same s² as in `standard_errors`.",
                answer=lambda X, y, queries: tuple(
                    errors * np.sqrt(_freedom(X) / len(y))
                    for errors in model.prediction_errors(X, y, queries)
                ),
            ),
            Slip(
                "no covariances",
                "You add the weights' variances as if their errors were independent. They vary "
                "together, so the entries off the diagonal count too.",
                answer=_without_covariances,
            ),
        ),
        hints=(
            "Compute s² and C as in `standard_errors`, but keep the whole matrix.",
            "For one row `q` of the queries, `q @ C @ q` is a number: the variance for the mean.",
            "The variance of a new label's own noise is estimated by s².",
        ),
    ),
    Function(
        "bootstrap_errors",
        cases=lambda rng: _with_twins([*_bootstrap_cases(rng)], "y"),
        steps=_bootstrap_errors_steps,
        slips=(
            Slip(
                "m",
                "This standard deviation divides by m, as NumPy's does unless told otherwise.",
                answer=lambda X, y, picks: np.std(
                    [_fit(X[rows], y[rows]) for rows in picks], axis=0
                ),
            ),
            Slip(
                "divided by root m",
                "You divided by √m, as for the error of a mean. The spread of the fits is itself "
                "the standard error: more resamples bring no more data.",
                answer=lambda X, y, picks: (
                    model.bootstrap_errors(X, y, picks) / np.sqrt(len(picks))
                ),
            ),
            Slip(
                "variances",
                "These are the variances of the fits. Give their standard deviations.",
                answer=lambda X, y, picks: model.bootstrap_errors(X, y, picks) ** 2,
            ),
            Slip(
                "repeats dropped",
                "A row that is picked twice has counted only once. Keep the repeats.",
                answer=lambda X, y, picks: model.bootstrap_errors(
                    X, y, list(map(np.unique, picks))
                ),
            ),
            Slip(
                "labels alone",
                "You resampled y but not X, which parts each label from its features.",
                answer=lambda X, y, picks: np.std(
                    [_fit(X, y[rows]) for rows in picks], axis=0, ddof=1
                ),
            ),
        ),
        hints=(
            "For one row `rows` of `picks`, `X[rows]` is the resampled matrix, repeats and all.",
            "Collect the fits in shape (m, d). `np.std` takes an `axis`, and `ddof`.",
        ),
    ),
]
