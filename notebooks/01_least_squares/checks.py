"""Exercises of 01_least_squares."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import sympy as sp
from numpy.random import Generator

from regressionlab.checking import Case, Formula, Function, Problem, Slip, Step, Value, model
from regressionlab.checking.draws import distinct, numbers, other_units, with_integers
from regressionlab.drills import exact, listed

from . import public

w, Sxx, Sxy = sp.symbols("w Sxx Sxy")


def _scatter(rng: Generator) -> Iterator[Case]:
    def labels(x: Any) -> Any:
        return np.round(numbers(rng) * x + numbers(rng, low=2) + numbers(rng, len(x), 0.1, 1), 1)

    x = distinct(rng, 3)
    yield Case(x=x, y=labels(x))
    x = rng.permutation([0, 1.5, 1.5, -2, 4])
    y = labels(x)
    yield from (Case(x=x, y=y), Case(x=x, y=-y))
    yield Case(x=np.array([-110.0, -120]), y=np.sort(numbers(rng, 2)) + [0, 1])
    x = distinct(rng, 25)
    yield (case := Case(x=x / 100, y=labels(x)))
    yield from other_units(case, "y")


def _through_centroid(x: Any, y: Any, slope: float) -> tuple[float, float]:
    return slope, y.mean() - slope * x.mean()


def _predictions(rng: Generator, count: int, noise: float, decimals: int = 1) -> tuple[Any, Any]:
    """Labels, and predictions that miss on both sides, with an R² that is well away from 0."""
    while True:
        y = np.round(distinct(rng, count), decimals) + 0.0
        misses = numbers(rng, count, 0.3, 1.4, decimals) * noise
        misses[:2] = abs(misses[0]), -abs(misses[1])
        if abs(misses @ misses / (count * y.var()) - 1) > 0.3:
            return y, y + misses


def _metric_cases(rng: Generator) -> list[Case]:
    """The last has whole numbers, and the one before it the same as floats."""
    tables = [_predictions(rng, 3, 1), _predictions(rng, 6, 30), _predictions(rng, 20, 2, 0)]
    *cases, last = (Case(y=y, y_hat=y_hat) for y, y_hat in tables)
    last.y[2:6], last.y_hat[2:6] = (0, 7, 7, 1), (0, 4, 4, -1)
    return [*cases, *with_integers(last, "y", "y_hat")]


def _error_cases(rng: Generator, power: int) -> Iterator[Case]:
    yield from (cases := _metric_cases(rng))
    yield from other_units(cases[-2], "y", "y_hat", power=power)


def _r_squared_cases(rng: Generator) -> Iterator[Case]:
    yield from (cases := _metric_cases(rng))
    y, y_hat = cases[-2].y, cases[-2].y_hat
    yield Case(about="the labels differ only a little", y=y / 100 - 3, y_hat=y_hat / 100 - 3)
    stretch = np.sqrt((1 - 3e-8) / (1 - model.r_squared(y, y_hat)))
    yield Case(about="R² is just above 0", y=y, y_hat=y + stretch * (y_hat - y))


def _residuals_cancel(case: Case) -> Any:
    residuals = case.y - case.y_hat
    return abs(residuals.mean()) < 1e-6 * abs(residuals).mean()


def _squared_correlation(y: Any, y_hat: Any) -> Any:
    return np.corrcoef(y, y_hat)[0, 1] ** 2


_METRICS = "the MSE", "the MAE", "R²"


def _metric_slips(y: Any, y_hat: Any) -> tuple[Slip, ...]:
    return (
        Slip(
            "sums",
            "The first two are totals over the points. What does the M in MSE stand for?",
            answer=(np.sum((y - y_hat) ** 2), np.sum(abs(y - y_hat)), ...),
        ),
        Slip(
            "squared correlation",
            "Your R² is the squared correlation. The two agree for a least-squares line, and "
            "this line is not one. Use SSE and SST, and do not be put off by the sign.",
            answer=(..., ..., _squared_correlation(y, y_hat)),
        ),
    )


def _metrics_problem(rng: Generator) -> Problem:
    # Five points, where the graded exercise has four.
    while True:
        x = rng.choice(range(-3, 5), 5, replace=False).astype(float)
        slope, intercept = rng.choice([-2, 2, 3]), rng.integers(1, 4)
        residuals = rng.choice(range(-3, 4), 5, replace=False)
        y_hat = slope * x + intercept
        y = y_hat + residuals
        sse, sizes, sst = residuals @ residuals, abs(residuals).sum(), 5 * y.var()
        if abs(1 - sse / sst - _squared_correlation(y, y_hat)) > 0.01:
            break
    return Problem(
        f"For x = {listed(x)}, y = {listed(y)} and f(x) = {slope}x + {intercept}, "
        "give `(MSE, MAE, R²)`.",
        (sse / 5, sizes / 5, 1 - sse / sst),
        [
            f"The predictions are {listed(y_hat)}, so the residuals are {listed(residuals)}.",
            f"Their squares add up to SSE = {sse}. Divided by 5, MSE = {exact(sse / 5)}.",
            f"Their sizes add up to {sizes}. Divided by 5, MAE = {exact(sizes / 5)}.",
            f"The mean of y is {y.mean():g}. The squared distances from it add up to "
            f"SST = {exact(sst)}.",
            f"R² = 1 − {sse} / ({exact(sst)}) = {1 - sse / sst:.4g}.",
        ],
        slips=_metric_slips(y, y_hat),
        parts=_METRICS,
    )


def _sum(answer: Callable[..., Any]) -> Slip:
    return Slip(
        "sum",
        "Your result is the expected one times the number of rows. Is this a sum or a mean?",
        answer=answer,
    )


def _total(sentence: str, terms: Any) -> Step:
    return Step(f"{sentence}, summed or averaged", terms.sum(), (terms.mean(),))


def _origin_slope_steps(x: Any, y: Any) -> Iterator[Step]:
    yield Step("each `x` times its `y`", x * y)
    yield _total("those products", x * y)
    yield _total("the squares of `x`", x**2)


def _fit_line_steps(x: Any, y: Any) -> Iterator[Step]:
    def spread(sentence: str, total: float) -> Step:
        return Step(sentence, total, (total / len(x), total / (len(x) - 1), total * len(x)))

    yield Step("the mean or the sum of `x`", x.mean(), (x.sum(),))
    yield Step("the mean or the sum of `y`", y.mean(), (y.sum(),))
    yield spread("how `x` and `y` vary together about their means", (x - x.mean()) @ y)
    yield spread("how `x` varies about its mean", (x - x.mean()) @ x)
    yield Step("the slope", model.fit_line(x, y)[0])


def _mse_steps(y: Any, y_hat: Any) -> Iterator[Step]:
    yield Step.of_either_sign("the residuals", y - y_hat)
    yield Step("their squares", (y - y_hat) ** 2)
    yield Step("the sum of those", np.sum((y - y_hat) ** 2))


def _mae_steps(y: Any, y_hat: Any) -> Iterator[Step]:
    yield Step.of_either_sign("the residuals", y - y_hat)
    yield Step("their sizes", abs(y - y_hat))
    yield Step("the sum of those", abs(y - y_hat).sum())


def _r_squared_steps(y: Any, y_hat: Any) -> Iterator[Step]:
    yield Step.of_either_sign("the residuals", y - y_hat)
    yield _total("their squares", (y - y_hat) ** 2)
    yield _total("the squared misses of always guessing the mean", (y - y.mean()) ** 2)
    yield Step("the share that is left unexplained", 1 - model.r_squared(y, y_hat))


EXERCISES = [
    Formula(
        "origin_derivative",
        domain={"w": (-3, 3), "Sxx": (1, 9), "Sxy": (-5, 5)},
        corners=({"w": -87.6, "Sxx": 0.013, "Sxy": 0.7}, {"w": 54.3, "Sxx": 765.4, "Sxy": -4321.5}),
        slips=(
            Slip(
                "sign",
                "The sign is reversed. What is the derivative of the inside, y − wx, in w?",
                answer=2 * Sxy - 2 * w * Sxx,
            ),
            Slip(
                "lost 2",
                "It is half the derivative. What comes down when you differentiate a square?",
                answer=w * Sxx - Sxy,
            ),
        ),
        hints=(
            "Start from the expanded loss just above the exercise. Only w is a variable there.",
            "The first term has no w. The second is a constant times w, the third one times w².",
        ),
    ),
    Function(
        "origin_slope",
        cases=_scatter,
        steps=_origin_slope_steps,
        picture=public.draw_line,
        slips=(
            Slip(
                "ratio of sums",
                "Your line passes through the mean point, but that does not make the squares "
                "least. Solve L′(w) = 0: both sums in it are sums of products.",
                answer=lambda x, y: y.sum() / x.sum(),
            ),
            Slip(
                "square of sum",
                "You add the x values and then square. Sxx squares each one first.",
                answer=lambda x, y: x @ y / x.sum() ** 2,
            ),
            Slip(
                "intercept",
                "This is the slope of a line that has an intercept. Here the line must pass "
                "through the origin, so subtract no means.",
                answer=lambda x, y: np.polyfit(x, y, 1)[0],
            ),
            Slip(
                "mean of ratios",
                "You average each point's own slope y / x. Least squares listens more to points "
                "far from the origin. Solve L′(w) = 0.",
                answer=lambda x, y: np.mean(y / x),
                despite=lambda case: 0 in case.x,
            ),
        ),
        hints=(
            "Set your derivative to zero and solve for w.",
            "For arrays, `np.sum(a * b)` or `a @ b` is the sum of the products. You need two.",
        ),
    ),
    Value(
        "hat_matrix",
        slips=(
            Slip(
                "no division",
                "The pattern is right, but every entry is too large by the same factor. "
                "What is the denominator of the slope?",
                answer=np.outer([-2, 1, 2], [-2, 1, 2]),
            ),
            Slip(
                "one row",
                "That is a single row, which gives a single number from y. H gives three "
                "predictions, so it needs three rows of three.",
                answer=(..., ..., ...),
            ),
        ),
        hints=(
            "Write the slope as a weighted sum of y₁, y₂ and y₃, with numbers for the weights.",
            "Prediction i is xᵢ times the slope. Row i of H lists its weights on y₁, y₂ and y₃.",
            "The entry in row i and column j is built from xᵢ, xⱼ and Sxx.",
        ),
    ),
    Function(
        "fit_line",
        cases=_scatter,
        steps=_fit_line_steps,
        picture=public.draw_line,
        slips=(
            Slip(
                "swapped",
                "Both numbers are right, in the other order. The slope comes first.",
                answer=lambda x, y: model.fit_line(x, y)[::-1],
            ),
            Slip(
                "x on y",
                "This line makes the horizontal misses small: it predicts x from y. "
                "Whose spread belongs in the denominator?",
                answer=lambda x, y: model.fit_line(y, x),
                also=(
                    lambda x, y: _through_centroid(x, y, model.fit_line(y, x)[0]),
                    lambda x, y: _through_centroid(x, y, 1 / model.fit_line(y, x)[0]),
                ),  # both lines pass through two points
            ),
            Slip(
                "no intercept",
                "Your slope is that of the line through the origin. Move the centroid to the "
                "origin first.",
                answer=lambda x, y: (x @ y / (x @ x), 0),
                also=(lambda x, y: _through_centroid(x, y, x @ y / (x @ x)),),
            ),
            Slip(
                "n and n - 1",
                "Your slope is out by a factor of n / (n − 1). `np.cov` divides by n − 1 and "
                "`np.var` by n, so their ratio is not the ratio of the two sums.",
                answer=lambda x, y: _through_centroid(x, y, np.cov(x, y)[0, 1] / np.var(x)),
            ),
        ),
        hints=(
            "Subtract the mean from x and from y. The best line for those passes through 0.",
            "The slope is your `origin_slope` of the centred data.",
            "Choose the intercept so that the line gives the mean of y at the mean of x.",
        ),
    ),
    Value(
        "metrics_by_hand",
        parts=_METRICS,
        practice=_metrics_problem,
        slips=(
            Slip(
                "f(1)",
                "These would be right if the third point had no residual. Work out f(1) again.",
                answer=(5 / 4, 3 / 4, ...),
            ),
            *_metric_slips(np.array([4, 1, 2, 0]), 1 - np.array([-2, 0, 1, 3])),
        ),
        hints=(
            "Make a table with a row for each point: x, y, the prediction, the residual.",
            "MSE averages the squared residuals, and MAE averages their sizes.",
            "SSE is the sum of squared residuals. SST is the same sum for the model that always "
            "predicts the mean of y. R² compares the two, and can be below 0.",
        ),
    ),
    Function(
        "mse",
        cases=lambda rng: _error_cases(rng, power=2),
        steps=_mse_steps,
        slips=(
            _sum(lambda y, y_hat: np.sum((y - y_hat) ** 2)),
            Slip(
                "root",
                "That is the RMSE, which is in the units of y. The MSE is in squared units.",
                answer=lambda y, y_hat: np.sqrt(model.mse(y, y_hat)),
            ),
            Slip(
                "half",
                "It is half the MSE. Some books add a ½ to tidy the derivative, but not this one.",
                answer=lambda y, y_hat: model.mse(y, y_hat) / 2,
            ),
            Slip(
                "variance",
                "That is the variance of the residuals, which forgives predictions that are all "
                "too high. Measure the residuals from 0, not from their mean.",
                answer=lambda y, y_hat: np.var(y - y_hat),
            ),
        ),
        hints=("`y - y_hat` is the array of residuals.", "Square them, then use `np.mean`."),
    ),
    Function(
        "mae",
        cases=lambda rng: _error_cases(rng, power=1),
        steps=_mae_steps,
        slips=(
            _sum(lambda y, y_hat: np.sum(abs(y - y_hat))),
            Slip(
                "cancels",
                "Residuals of opposite signs cancel in your result. Take sizes before averaging.",
                answer=lambda y, y_hat: np.mean(y - y_hat),
                also=(lambda y, y_hat: np.mean(y_hat - y),),
                despite=_residuals_cancel,
            ),
        ),
        hints=("It is like `mse`, with one step changed.", "`np.abs` gives each entry's size."),
    ),
    Function(
        "r_squared",
        cases=_r_squared_cases,
        steps=_r_squared_steps,
        slips=(
            Slip(
                "arguments swapped",
                "Your SST measures the spread of the predictions. It should measure that of y.",
                answer=lambda y, y_hat: model.r_squared(y_hat, y),
            ),
            Slip(
                "squared correlation",
                "That is the squared correlation, which does not notice predictions that are all "
                "too high, and is never negative. Use SSE and SST.",
                answer=_squared_correlation,
            ),
            Slip(
                "unexplained",
                "That is the share of the spread that is left over. A perfect fit should score 1.",
                answer=lambda y, y_hat: 1 - model.r_squared(y, y_hat),
            ),
            Slip(
                "clipped",
                "R² is negative for a model that is worse than the mean. Do not clip it at 0.",
                answer=lambda y, y_hat: max(model.r_squared(y, y_hat), 0),
            ),
            Slip(
                "mean prediction",
                "Your SST measures y from the mean of the predictions. The model to beat always "
                "guesses the mean of y.",
                answer=lambda y, y_hat: 1 - sum((y - y_hat) ** 2) / sum((y - y_hat.mean()) ** 2),
            ),
            Slip(
                "explained",
                "You divide the spread of the predictions by SST. That equals R² only for a "
                "least-squares fit with an intercept. Use SSE, which holds for any predictions.",
                answer=lambda y, y_hat: np.mean((y_hat - y.mean()) ** 2) / y.var(),
                also=(lambda y, y_hat: y_hat.var() / y.var(),),
            ),
        ),
        hints=(
            "SSE adds up the squares of `y - y_hat`.",
            "SST is the same sum with the mean of y in place of every prediction.",
        ),
    ),
]
