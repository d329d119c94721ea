"""Exercises of 03_gradient_descent."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from regressionlab.checking import Case, Choice, Function, Slip, Step, model
from regressionlab.checking.draws import between, matrix, numbers, other_units, with_integers

from . import public

_CONSTANT = "a column is constant"


def _standardize_cases(rng: Generator) -> Iterator[Case]:
    def planted(columns: list[Any], scales: list[float], about: str = "") -> Case:
        Z = rng.permuted(np.array(columns, dtype=float).T, axis=0)
        means = rng.permutation(len(columns)) * 7 - rng.integers(1, 6)
        order = rng.permutation(len(columns))
        return Case(about=about, X=(Z * scales + means)[:, order])

    # Each planted column has mean 0 and standard deviation 1, or is all zeros.
    even, skewed = [1.5, -1.5, 0.5, -0.5, 0], [2, -0.5, -0.5, -0.5, -0.5]
    yield from with_integers(planted([even, skewed], [2, 10]), "X")
    yield planted([skewed, [0] * 5, even, [0] * 5], [4, 0, 0.5, 0], _CONSTANT)
    yield planted([[0], [0]], [0, 0], _CONSTANT)
    uneven = np.array([-23, -9, -4, 0.3, 5.7, 30])
    uneven /= uneven.std()
    yield planted(
        [uneven, -uneven, uneven], [1 / 512, 1, 3e6], "the columns differ widely in scale"
    )


def _descent_cases(rng: Generator) -> Iterator[Case]:
    def descent(rows: int, columns: int, steps: int, rate: float, decimals: int = 1) -> Case:
        X, y = matrix(rng, rows, columns, decimals=decimals), numbers(rng, rows, decimals=decimals)
        return Case(X=X, y=y, start=numbers(rng, columns), rate=rate, steps=steps)

    yield descent(3, 2, 3, between(rng, 0.02, 0.05))
    yield descent(3, 2, 0, 0.1)
    yield descent(2, 3, 4, 1.5)  # a rate that is far too high
    yield from with_integers(case := descent(12, 4, 12, between(rng, 0.02, 0.05), 0), "X", "y")
    yield from other_units(case, "y", "start")


def _with_the_rate_times(factor: Callable[[int], float]) -> Any:
    return lambda X, y, start, rate, steps: model.gradient_descent(
        X, y, start, rate * factor(len(y)), steps
    )


def _overwritten(*inputs: Any, kept: int) -> Any:
    path = model.gradient_descent(*inputs)
    path[kept:] = path[-1]
    return path


def _one_weight_at_a_time(X: Any, y: Any, w: Any, rate: float, steps: int) -> Any:
    path = [w.copy()]
    for _ in range(steps):
        for j, column in enumerate(X.T):
            w[j] -= rate * 2 * column @ (X @ w - y) / len(y)
        path.append(w.copy())
    return path


def _rate_cases(rng: Generator) -> Iterator[Case]:
    yield Case(X=matrix(rng, 3, 2) * [1, 2])
    yield Case(X=numbers(rng, (2, 1)))
    # At right angles, with the longest in the middle: an unsorted list has its eigenvalue there.
    X = np.array([[1.0, 1, 1], [1, -1, 1], [1, 1, -1], [1, -1, -1]]) * [2, rng.integers(3, 9), 1]
    yield from with_integers(Case(X=X), "X")
    yield (case := Case(X=matrix(rng, 20, 4)))
    yield from other_units(case, "X", power=-2)


def _epoch_cases(rng: Generator) -> Iterator[Case]:
    def epoch(order: Any, columns: int, size: int, decimals: int = 1) -> Case:
        X, y = (
            numbers(rng, shape, decimals=decimals) for shape in ((len(order), columns), len(order))
        )
        w, rate = numbers(rng, columns), between(rng, 0.02, 0.05)
        return Case(X=X, y=y, w=w, rate=rate, batch_size=size, order=np.array(order))

    yield epoch([1, 2, 0], 2, 2)
    yield epoch([0, 3, 1, 2], 2, 1)
    yield epoch(rng.permutation(3), 2, 5)
    yield epoch(rng.permutation(6), 2, 3)
    yield from with_integers(case := epoch(rng.permutation(10), 3, 4, 0), "X", "y")
    yield from other_units(case, "y", "w")


def _without_the_last_batch(X: Any, y: Any, w: Any, rate: float, size: int, order: Any) -> Any:
    return model.minibatch_epoch(X, y, w, rate, size, order[: len(order) // size * size])


def _dividing_by(divisor: Callable[[int, int], int]) -> Any:
    def epoch(X: Any, y: Any, w: Any, rate: float, batch_size: int, order: Any) -> Any:
        for first in range(0, len(order), batch_size):
            rows = order[first : first + batch_size]
            w = w - rate * 2 * X[rows].T @ (X[rows] @ w - y[rows]) / divisor(len(y), batch_size)
        return w

    return epoch


def _power_cases(rng: Generator) -> Iterator[Case]:
    yield Case(x=abs(numbers(rng, 2, low=1.2)) * [1, -1], degree=2)
    yield Case(x=numbers(rng, 3), degree=1)
    yield Case(x=numbers(rng, 4), degree=0)
    yield Case(x=np.array([between(rng, 2.8, 3.3) / 1000]), degree=3)
    yield Case(x=numbers(rng, 2, 100, 300), degree=9)
    yield from with_integers(Case(x=rng.permutation([0.0, 2, 2, -3, 1, 5]), degree=5), "x")


def _curve_cases(rng: Generator) -> Iterator[Case]:
    # The shape of each curve is planted. Its length and heights are drawn.
    for shape, patience, about in (
        ([5, 3, 4, 6, 1], 2, ""),
        ([5, 3, 4, 2, 6], 1, ""),
        ([5, 3, 4, 6, 7, 4, 1], 2, ""),
        ([5, 3, 4, 2, 6, 7, 1], 2, ""),
        ([5, 4, 3, 2], 2, ""),
        ([6, 4, 5, 3, 5, 2, 7], 2, "the count must restart at each new low"),
        ([6, 2, 5, 4, 3, 1], 3, "some errors fall without reaching a new low"),
        ([5, 3, 3, 3, 2], 2, "some errors are equal"),
        ([1, 2, 3], 5, ""),
        ([2, 2, 3], 2, "some errors are equal"),
        ([5, 2, 4, 2, 6], 4, "some errors are equal"),
        ([3], 1, ""),
    ):
        lead = int(rng.integers(0, 3)) if shape[0] > min(shape) else 0
        heights = np.cumsum(rng.integers(1, 9, 10)) / 10
        errors = heights[[*range(7 + lead, 7, -1), *shape]]
        yield Case(about=about, errors=errors, patience=patience)
    errors = np.array([5.0, 3, 4, 0, 2, 1, 6]) * rng.integers(1, 4)
    yield from with_integers(Case(errors=errors, patience=2), "errors")
    yield Case(about="the errors are very small", errors=errors * 1e-8, patience=2)
    yield Case(about="the errors are very large", errors=errors + 3e7, patience=2)


def _against_the_previous_epoch(errors: Any, patience: int) -> Any:
    waited = 0
    for epoch in range(1, len(errors)):
        waited = 0 if errors[epoch] < errors[epoch - 1] else waited + 1
        if waited == patience:
            return np.argmin(errors[:epoch])
    return np.argmin(errors)


def _counting_every_setback(errors: Any, patience: int) -> Any:
    setbacks = np.cumsum(errors[1:] >= np.minimum.accumulate(errors)[:-1])
    return np.argmin(errors[: 2 + np.count_nonzero(setbacks < patience)])


def _gradient_descent_steps(X: Any, y: Any, start: Any, rate: float, steps: int) -> Iterator[Step]:
    iterates = model.gradient_descent(X, y, start, rate, steps)
    if steps > 0:
        yield Step.of_either_sign("the residuals at the start", y - X @ start)
        yield Step.of_either_sign("the gradient there", 2 * X.T @ (X @ start - y) / len(y))
        yield Step("the weights after one step", iterates[1])
    if steps > 1:
        yield Step.of_either_sign("the residuals at those weights", y - X @ iterates[1])
        yield Step("the weights after two steps", iterates[2])


def _largest_stable_rate_steps(X: Any) -> Iterator[Step]:
    def scaled(sentence: str, value: Any) -> Step:
        return Step(sentence, value, (value / len(X), 2 * value / len(X), 2 * value))

    yield scaled("XᵀX, or the Hessian that is made from it", X.T @ X)
    yield scaled("its largest eigenvalue", np.linalg.eigvalsh(X.T @ X).max())


def _standardize_steps(X: Any) -> Iterator[Step]:
    yield Step("each column's mean", X.mean(axis=0))
    yield Step("the columns, centred", X - X.mean(axis=0))
    yield Step("each column's standard deviation", X.std(axis=0))


def _minibatch_epoch_steps(
    X: Any, y: Any, w: Any, rate: float, batch_size: int, order: Any
) -> Iterator[Step]:
    first, second = order[:batch_size], order[batch_size : 2 * batch_size]
    after = model.minibatch_epoch(X, y, w, rate, batch_size, first)
    yield Step("the first batch's predictions", X[first] @ w)
    yield Step.of_either_sign("the residuals of the first batch", y[first] - X[first] @ w)
    yield Step.of_either_sign("that batch's gradient", (w - after) / rate)
    if len(second):
        yield Step("the weights after it", after)
        yield Step.of_either_sign(
            "the residuals of the second batch", y[second] - X[second] @ after
        )


def _polynomial_features_steps(x: Any, degree: int) -> Iterator[Step]:
    if degree > 1:
        yield Step("the column of squares", x**2)
    if degree > 2:
        yield Step("the column of the highest power", x**degree)


EXERCISES = [
    Function(
        "gradient_descent",
        cases=_descent_cases,
        steps=_gradient_descent_steps,
        picture=public.draw_descent,
        slips=(
            Slip(
                "ascent",
                "Your iterates climb. The gradient points uphill, so step against it.",
                answer=_with_the_rate_times(lambda rows: -1),
            ),
            Slip(
                "sum",
                "Your steps are too long by a factor of the number of rows. "
                "Is this loss a sum or a mean?",
                answer=_with_the_rate_times(lambda rows: rows),
            ),
            Slip(
                "lost 2",
                "Your steps are half as long as they should be. Is the 2 in your gradient?",
                answer=_with_the_rate_times(lambda rows: 1 / 2),
            ),
            Slip(
                "same row",
                "The last iterate is right, but the other rows are copies of it. `w -= ...` "
                "changes the one array that you stored each time. `w = w - ...` makes a new one.",
                answer=lambda *inputs: _overwritten(*inputs, kept=0),
                also=(lambda *inputs: _overwritten(*inputs, kept=1),),
            ),
            Slip(
                "no start",
                "The iterates are right, but `start` itself should be the first row.",
                answer=lambda *inputs: model.gradient_descent(*inputs)[1:],
                despite=lambda case: case.steps == 0,
            ),
            Slip(
                "last only",
                "That is the last iterate, and it is right. Return all of them, one in each row.",
                answer=lambda *inputs: model.gradient_descent(*inputs)[-1],
            ),
            Slip(
                "one at a time",
                "You move one weight, and use its new value in the next weight's derivative. "
                "Work out the whole gradient first, and then move all the weights at once.",
                answer=_one_weight_at_a_time,
            ),
        ),
        hints=(
            "Keep a list that begins with `start`, and append one new iterate at each step.",
            "The gradient is the last lesson's, divided by `len(y)`. Finish with `np.array`.",
        ),
    ),
    Function(
        "largest_stable_rate",
        cases=_rate_cases,
        steps=_largest_stable_rate_steps,
        slips=(
            Slip(
                "factor 2",
                "You are out by a factor of 2. There are two of them: one in the gradient, and "
                "one from the factor reaching −1 rather than 0.",
                answer=lambda X: 2 * model.largest_stable_rate(X),
                also=(lambda X: model.largest_stable_rate(X) / 2,),
            ),
            Slip(
                "smallest eigenvalue",
                "That rate suits the flattest direction. The steepest one blows up first.",
                answer=lambda X: len(X) / np.linalg.eigvalsh(X.T @ X).min(),
            ),
            Slip(
                "no n",
                "Your rate is the limit for a summed loss. This lesson's loss is a mean, so the "
                "number of rows comes in.",
                answer=lambda X: 1 / np.linalg.eigvalsh(X.T @ X).max(),
            ),
        ),
        hints=(
            "Every factor must stay above −1. Solve that inequality for the rate.",
            "As the rate grows, which eigenvalue's factor is the first to reach −1?",
        ),
    ),
    Function(
        "standardize",
        cases=_standardize_cases,
        steps=_standardize_steps,
        tolerance=1e-4,  # allows for a small number added to the standard deviation
        slips=(
            Slip(
                "nan",
                "It fails only on a constant column, whose standard deviation is 0. "
                "That column should come out as zeros.",
                answer=lambda X: (X - X.mean(axis=0)) / X.std(axis=0),
            ),
            Slip(
                "ddof",
                "Your columns come out a little too narrow. You divide by n − 1 in the standard "
                "deviation, and this one divides by n.",
                answer=lambda X: (X - X.mean(axis=0)) / X.std(axis=0, ddof=1),
                despite=lambda case: case.about == _CONSTANT,
            ),
            Slip(
                "wrong axis",
                "You standardise along the rows, or over the whole table. A feature is a column: "
                "which `axis` gives one mean for each?",
                answer=lambda X: (X - X.mean()) / X.std(),
                also=(lambda X: model.standardize(X.T).T,),
            ),
        ),
        hints=(
            "`X.mean(axis=0)` and `X.std(axis=0)` each give one number for each column.",
            "`np.ptp(X, axis=0) == 0` marks the constant columns. Set those to 0 at the end.",
        ),
    ),
    Function(
        "minibatch_epoch",
        cases=_epoch_cases,
        steps=_minibatch_epoch_steps,
        slips=(
            Slip(
                "drops last batch",
                "It skips the rows that are left over. A short last batch still gets its step.",
                answer=_without_the_last_batch,
            ),
            Slip(
                "ignores order",
                "You visit the rows as they stand in X. Take them as `order` lists them.",
                answer=lambda *inputs: model.minibatch_epoch(*inputs[:-1], np.sort(inputs[-1])),
            ),
            Slip(
                "short batch",
                "The short last batch is divided by `batch_size`. Divide by its own length.",
                answer=_dividing_by(lambda rows, batch_size: batch_size),
            ),
            Slip(
                "sum",
                "Each step is too long by the number of rows in its batch. A batch's loss is "
                "the mean of its squared errors.",
                answer=_dividing_by(lambda rows, batch_size: 1),
            ),
            Slip(
                "all rows",
                "Each batch's gradient is divided by the number of rows in all of X. Divide by the "
                "number in that batch.",
                answer=_dividing_by(lambda rows, batch_size: rows),
            ),
        ),
        hints=(
            "`range(0, len(y), batch_size)` gives the place where each batch begins.",
            "A slice of `order` gives a batch's rows, even if it runs past the end. Take one "
            "ordinary step with `X[rows]` and `y[rows]`.",
        ),
    ),
    Function(
        "polynomial_features",
        cases=_power_cases,
        steps=_polynomial_features_steps,
        slips=(
            Slip(
                "reversed",
                "The columns are right, in the reverse order. Begin with power 0.",
                answer=lambda x, degree: np.vander(x, degree + 1),
            ),
            Slip(
                "no ones",
                "Power 0, the column of ones, is missing. It gives the model its intercept.",
                answer=lambda x, degree: x[:, None] ** np.arange(1, degree + 1),
                despite=lambda case: case.degree == 0,
            ),
            Slip(
                "transposed",
                "You have a row for each power. A feature is a column, and each x is a row.",
                answer=lambda x, degree: [x**power for power in range(degree + 1)],
            ),
        ),
        hints=(
            "Column k is `x**k`.",
            "Make a list of the columns, then join them with `np.column_stack`.",
        ),
    ),
    Function(
        "best_epoch",
        cases=_curve_cases,
        picture=public.draw_errors,
        slips=(
            Slip(
                "global minimum",
                "You return the lowest error of all. Training would have stopped before it.",
                answer=lambda errors, patience: np.argmin(errors),
            ),
            Slip(
                "stopping index",
                "You return the epoch at which training stops. Return the best one seen by then.",
                answer=lambda errors, patience: min(
                    model.best_epoch(errors, patience) + patience, len(errors) - 1
                ),
            ),
            Slip(
                "the error",
                "That is the lowest error that you saw. Return its index.",
                answer=lambda errors, patience: errors[model.best_epoch(errors, patience)],
            ),
            Slip(
                "previous epoch",
                "You compare each error with the one before it. An epoch counts as progress only "
                "if it beats the lowest error so far.",
                answer=_against_the_previous_epoch,
            ),
            Slip(
                "never forgiven",
                "You count every epoch without progress since the start. Only those in a row "
                "count, so the count begins again at each new lowest error.",
                answer=_counting_every_setback,
            ),
            Slip(
                "one too many",
                "You wait one epoch longer than `patience` before you stop.",
                answer=lambda errors, patience: model.best_epoch(errors, patience + 1),
            ),
        ),
        hints=(
            "Walk along the errors, and remember the index of the lowest so far.",
            "Only a strictly lower error replaces it. Stop when you are `patience` epochs past it.",
        ),
    ),
    Choice(
        "rising_error",
        questions=(
            {
                "b": "An overfitting model gets better on its training data. This one gets worse.",
                "c": "A model that is too simple levels off at a high error. It does not climb.",
            },
            {
                "a": "A rate that is too high spoils the training error as well, and here that "
                "falls. The rate cannot be blamed for every rise.",
                "c": "A model that is too simple does about equally badly on both sets. "
                "Here they move apart.",
            },
        ),
        hints=(
            "Descent sees only the training data. Is it succeeding at its own job?",
            "If it is, it must be learning something that the validation data do not share.",
        ),
    ),
]
