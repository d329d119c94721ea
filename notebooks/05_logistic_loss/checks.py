"""Exercises of 05_logistic_loss."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import sympy as sp
from numpy.random import Generator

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
from regressionlab.checking.draws import between, numbers, other_units, with_integers, with_ones
from regressionlab.drills import exact, listed

from . import public

w, alpha = sp.symbols("w alpha")


def _entropy_slips(chances: Any) -> tuple[Slip, ...]:
    """`chances` are the probabilities that were given to the true labels."""
    return (
        Slip(
            "mean",
            "That is the loss for each point, on average. This one is a sum.",
            answer=-np.mean(np.log2(chances)),
        ),
        Slip(
            "nats",
            "You used natural logarithms. This exercise asks for bits: base 2.",
            answer=-np.sum(np.log(chances)),
        ),
        Slip(
            "nan",
            "0 · log 0 has become `nan`. A sure prediction that comes true costs nothing.",
            answer=np.nan,
        ),
    )


def _entropy_problem(rng: Generator) -> Problem:
    # Five points, where the graded exercise has four.
    y = rng.permutation(np.arange(5) % 2)
    bits = rng.choice([0, 1, 1, 2, 2, 3, 4], 5, replace=False)
    chances = 0.5**bits
    p = np.where(y, chances, 1 - chances)
    return Problem(
        f"For y = {listed(y)} and p = ({', '.join(map(exact, p))}), give the summed "
        "cross-entropy in bits.",
        bits.sum(),
        [
            "The true label was given p where y = 1, and 1 − p where y = 0: "
            f"({', '.join(map(exact, chances))}).",
            f"Minus the base-2 logarithms of those are {listed(bits)}.",
            f"They add up to {bits.sum()} bits.",
        ],
        slips=_entropy_slips(chances),
    )


def _sigmoid_cases(rng: Generator) -> Iterator[Case]:
    yield Case(z=abs(numbers(rng, 2, 0.2)) * [1, -1])
    yield Case(z=np.array([-17.3]))  # gives 3e-8, which rounding would lose
    yield Case(z=np.array([-13.8, 0, 13.8]))
    z = rng.permutation(np.array([-40.0, -3, 0, 1, 1, 40, rng.integers(2, 9)]))
    yield from with_integers(Case(z=z), "z")
    yield Case(about=public.EXTREME, z=np.array([-1000.0, 1000]))


def _entropy_cases(rng: Generator) -> Iterator[Case]:
    def case(y: Any, chances: Any, about: str = "") -> Case:
        y = np.array(y, dtype=float)
        return Case(about=about, y=y, p=abs(1 - y - chances).round(12))

    yield case([0, 1], rng.integers([55, 5], [95, 45]) / 100)
    yield case([1, 1, 1], rng.integers(5, 95, 3) / 100)
    chances = [0.002, 0.002, *rng.integers(5, 95, 3) / 100]
    yield from with_integers(case([1, 0, 0, 1, 0], chances), "y")
    order = rng.permutation(4)
    yield case(order % 2, np.array([1, 1, 0.3, between(rng, 0.1, 0.9)])[order], public.CERTAIN)
    yield case([1, 0], np.full(2, 1 - 1.5e-8), public.SURE)
    yield case(rng.integers(2, size=250), rng.integers(2, 6, 250) / 100, "there are many rows")


def _is_at_the_edge(case: Case) -> bool:
    return case.about in (public.CERTAIN, public.SURE)


def _penalized_branch(name: str, side: int) -> Formula:
    return Formula(
        name,
        domain={"w": (0.1, 4) if side > 0 else (-4, -0.1), "alpha": (0.05, 3)},
        corners=({"w": 0.003 * side, "alpha": 456.7}, {"w": 12.3 * side, "alpha": 0.0007}),
        slips=(
            Slip(
                "lost 2",
                "The data's part is half what it should be. There are two points, and each "
                "contributes the same.",
                answer=-1 / (1 + sp.exp(w)) + side * alpha,
            ),
            Slip(
                "branches swapped",
                "This is the derivative on the other side of 0. Is |w| equal to w or −w here?",
                answer=-2 / (1 + sp.exp(w)) - side * alpha,
            ),
        ),
        hints=(
            "Section 3 gives the derivative of ln σ(w).",
            "On this side of 0, write |w| without the bars. Then the penalty is a straight line.",
        ),
    )


def _gradient_cases(rng: Generator) -> Iterator[Case]:
    def at(X: Any, y: Any, about: str = "") -> Case:
        return Case(about=about, X=X, y=1.0 * y, w=numbers(rng, X.shape[1], 0.2, 1))

    yield at(numbers(rng, (3, 2), 0.2, 2), rng.permutation(3) % 2)
    yield at(numbers(rng, (2, 3), 0.2, 2), np.zeros(2))
    yield at(numbers(rng, (8, 2), 10, 40), np.arange(8) % 2, "the scores are large")
    case = at(numbers(rng, (20, 4), decimals=0), rng.permutation(20) % 2)
    yield from with_integers(case, "X", "y")
    yield from other_units(case, "X", inverse="w")


def _fit_cases(rng: Generator) -> Iterator[Case]:
    # Fixed problems with well-rounded bowls, so that a method converges on every draw or on none.
    def shuffled(X: Any, labels: str, turn: Any) -> Case:
        order, y = rng.permutation(len(X)), np.array(list(labels), dtype=float)
        return Case(X=X[order] @ turn, y=y[order])

    # Both weights are negative, then both positive, and then they are mixed.
    X = with_ones([2, 1.5, 1, -0.5, -1.5, -2])
    yield shuffled(X, "000110", np.eye(2))
    X = with_ones([2, 2, 1, 1, 0, 0, -1, -1, -2, -2, -3])
    case = shuffled(X, "11110011100", np.eye(2))
    yield from with_integers(case, "X", "y")
    X = np.array(list(product([-1, 1.5], [-1, 0.5, 1], [-1.5, 0, 1])))
    turn = np.linalg.qr(np.eye(3) + numbers(rng, (3, 3), 0, 0.15, 2)).Q
    yield shuffled(X, "101000011111111001", turn)


def _penalized(strength: float, first: int) -> Any:
    """Newton's method, with a ridge penalty on the weights from `first` on."""

    def fit(X: Any, y: Any) -> Any:
        w = np.zeros(X.shape[1])
        penalty = strength * np.diag(np.arange(len(w)) >= first)
        for _ in range(6):
            p = model.sigmoid(X @ w)
            curvature = X.T @ (X * (p * (1 - p))[:, None]) + penalty
            w = w - np.linalg.solve(curvature, X.T @ (p - y) + penalty @ w)
        return w

    return fit


def _softmax_cases(rng: Generator) -> Iterator[Case]:
    for shifts, classes in (([0, 1], 3), ([-2], 2), ([1000, -1000, 0], 2)):
        Z = np.log(rng.dirichlet(np.full(classes, 3), len(shifts))) + np.c_[shifts]
        yield Case(about=public.EXTREME if 1000 in shifts else "", Z=Z.round(2))
    Z = np.array([[2.0, 2, -1, 0], [-3, -1, -2, -6], [5, 5, 5, 5], [9, -8, 1, 3]])
    yield from with_integers(Case(Z=rng.permuted(Z, axis=1)), "Z")
    yield Case(about=public.EXTREME, Z=2000 * np.eye(2) - 1000)


def _classes(rng: Generator, rows: int, shape: Any, decimals: int = 1) -> tuple[Any, Any]:
    X = numbers(rng, (rows, shape[0]), 0.2, 1.6, decimals)
    return X, np.eye(shape[1])[rng.integers(shape[1], size=rows)]


def _class_gradient_cases(rng: Generator) -> Iterator[Case]:
    for rows, shape, size in ((3, (2, 3), 1), (6, (3, 2), 20), (15, (3, 4), 1)):
        W, (X, Y) = size * numbers(rng, shape, 0.1, 1), _classes(rng, rows, shape, int(rows < 15))
        case = Case(X=X, Y=Y, W=W)
        yield from [case] if rows < 15 else with_integers(case, "X", "Y")
    yield from other_units(case, "X", inverse="W")


def _iterates(X: Any, Y: Any, rate: float, steps: int) -> list[Any]:
    path = [np.zeros((X.shape[1], Y.shape[1]))]
    for _ in range(steps):
        path.append(path[-1] - rate * model.softmax_gradient(X, Y, path[-1]))
    return path


def _losses(path: Any, X: Any, labels: Any) -> Any:
    """Four scores of each iterate, for each table in `labels`.

    They are this section's loss, the two-class one, the squared error, and the count of mistakes.
    """
    scores = X @ np.array(path)
    logs = scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True)
    P, rest = np.exp(logs), np.log1p(1e-15 - np.exp(logs))
    # Each is what a row costs, for each class that it might be of.
    costs = (
        -logs,
        rest - rest.sum(axis=-1, keepdims=True) - logs,
        (P**2).sum(axis=-1, keepdims=True) - 2 * P + 1,
        logs < logs.max(axis=-1, keepdims=True),
    )
    return np.einsum("lic,ksic->kls", labels, costs)


def _by_two_class_loss(X: Any, Y: Any, X_val: Any, Y_val: Any, rate: float, steps: int) -> Any:
    def loss(W: Any) -> Any:
        P = model.softmax(X_val @ W)
        return -np.log(np.where(Y_val == 1, P, 1 - P)).sum()

    return min(_iterates(X, Y, rate, steps), key=loss)


def _first_dip(X: Any, Y: Any, X_val: Any, Y_val: Any, rate: float, steps: int) -> Any:
    path = _iterates(X, Y, rate, steps)
    losses = [-np.log(model.softmax(X_val @ W)[Y_val == 1]).sum() for W in path]
    return path[np.argmax(np.diff(losses, append=np.inf) > 0)]


def _stopping(
    rng: Generator, shape: Any, rate: float, steps: int, wanted: Any, decimals: int = 1
) -> Case:
    """Try all labels for four validation rows, for a clear best iterate that is as `wanted`."""
    labels = np.eye(shape[1])[np.indices([shape[1]] * 4).reshape(4, -1).T]
    while True:
        X, Y = _classes(rng, 5, shape, decimals)
        path = _iterates(X, Y, rate, steps)
        for _ in range(8):
            X_val = _classes(rng, 4, shape, decimals)[0]
            losses = _losses(path, X_val, labels)
            best = losses[0].argmin(axis=1)
            is_clear = (losses[0] < losses[0].min(axis=1, keepdims=True) + 1e-3).sum(axis=1) == 1
            if len(found := np.flatnonzero(is_clear & wanted(best, *losses))):
                Y_val = labels[rng.choice(found)]
                return Case(X=X, Y=Y, X_val=X_val, Y_val=Y_val, rate=rate, steps=steps)


def _stopping_cases(rng: Generator) -> Iterator[Case]:
    def midway(best: Any, own: Any, two_class: Any, squared: Any, mistakes: Any) -> Any:
        return (best % 4 > 0) & (mistakes[np.arange(len(best)), best] > mistakes.min(axis=1))

    def disputed(best: Any, own: Any, two_class: Any, squared: Any, mistakes: Any) -> Any:
        second, third = two_class.argmin(axis=1), squared.argmin(axis=1)
        return (best > 1) & (best != second) & (best != third) & (second != third)

    yield _stopping(rng, (2, 3), 0.2, 4, midway)
    yield _stopping(rng, (2, 3), 0.1, 2, lambda best, *_: best == 0)
    yield _stopping(rng, (2, 3), 0.1, 0, lambda *_: True)
    case = _stopping(rng, (3, 2), 0.05, 3, lambda best, *_: best == 3, decimals=0)
    yield from with_integers(case, "X", "Y")
    yield _stopping(rng, (2, 3), 0.2, 8, disputed)
    case = _stopping(
        rng, (2, 3), 1.0, 3, lambda best, own, *_: (best > 1) & (own[:, 1] > own[:, 0])
    )
    case.about = "the validation loss rises before it falls"
    yield case


def _gradient_slips(name: str) -> tuple[Slip, ...]:
    return (
        Slip(
            "sign",
            "Your result points downhill: it is the gradient of the log-likelihood, and the loss "
            "is minus that.",
            answer=lambda *inputs: -getattr(model, name)(*inputs),
        ),
        Slip(
            "mean",
            "It is the gradient divided by the number of rows. This loss is a sum, not a mean.",
            answer=lambda X, *others: getattr(model, name)(X, *others) / len(X),
        ),
    )


def _sigmoid_steps(z: Any) -> Iterator[Step]:
    powers = np.exp(-z), np.exp(z), np.exp(-abs(z))
    yield Step("the exponential of each score, or of its negative", powers[0], powers[1:])
    yield Step("1 more than that", 1 + powers[0], tuple(1 + power for power in powers[1:]))


def _cross_entropy_steps(y: Any, p: Any) -> Iterator[Step]:
    chances = np.where(y == 1, p, 1 - p)
    yield Step.of_either_sign("the log of the chance given to each true label", np.log(chances))
    yield Step("the sum of those logs", np.log(chances).sum())


def _logistic_gradient_steps(X: Any, y: Any, w: Any) -> Iterator[Step]:
    yield Step("the scores", X @ w)
    yield Step("the probabilities", model.sigmoid(X @ w))
    yield Step.of_either_sign("how far each is from its label", model.sigmoid(X @ w) - y)


def _logistic_fit_steps(X: Any, y: Any) -> Iterator[Step]:
    def hessian(p: Any) -> Any:
        return X.T @ (X * (p * (1 - p))[:, None])

    halves = np.full(len(y), 0.5)
    after = np.linalg.solve(hessian(halves), X.T @ (y - halves))
    chances = model.sigmoid(X @ after)
    yield Step.of_either_sign("the gradient at zero weights", X.T @ (halves - y))
    yield Step.of_either_sign("the Hessian there", hessian(halves))
    yield Step.of_either_sign("Newton's first step", after)
    yield Step("the probabilities after it", chances)
    yield Step.of_either_sign("the Hessian after it", hessian(chances))


def _softmax_steps(Z: Any) -> Iterator[Step]:
    shifted = Z - Z.max(axis=1, keepdims=True)
    yield Step("each row's largest score", Z.max(axis=1))
    yield Step("the row's scores, less that", shifted)
    yield Step("their exponentials", np.exp(shifted))
    yield Step("each row's sum of those", np.exp(shifted).sum(axis=1))


def _softmax_gradient_steps(X: Any, Y: Any, W: Any) -> Iterator[Step]:
    yield Step("the scores", X @ W)
    yield Step("the probabilities", model.softmax(X @ W))
    yield Step.of_either_sign("how far each is from its label", model.softmax(X @ W) - Y)


def _softmax_fit_steps(
    X: Any, Y: Any, X_val: Any, Y_val: Any, rate: float, steps: int
) -> Iterator[Step]:
    gradient = model.softmax_gradient(X, Y, np.zeros((X.shape[1], Y.shape[1])))
    after = -rate * gradient
    loss = -np.log(model.softmax(X_val @ after)[Y_val == 1]).sum()
    if steps > 0:
        yield Step.of_either_sign("the gradient at zero weights", gradient)
        yield Step("the weights after one step", after)
        yield Step("their validation loss, summed or averaged", loss, (loss / len(Y_val),))
    if steps > 1:
        yield Step(
            "the weights after two steps", after - rate * model.softmax_gradient(X, Y, after)
        )


EXERCISES = [
    Function(
        "sigmoid",
        cases=_sigmoid_cases,
        steps=_sigmoid_steps,
        ruled_out=("expit", "log_expit", "logistic"),
        slips=(
            Slip(
                "sign",
                "Your curve falls where it should rise. Check the sign in the exponent.",
                answer=lambda z: 1 / (1 + np.exp(z)),
            ),
            Slip(
                "overflow",
                "It fails only for huge scores. There the exponential overflows, and inf / inf is "
                "`nan`. With NumPy, 1 / inf is simply 0.",
                answer=lambda z: np.exp(z) / (1 + np.exp(z)),
                when=public.overflowed,
            ),
            Slip(
                "one number",
                "It handles one number, and `z` is a whole array. An `if` and `math.exp` take one "
                "number, while `np.where` and `np.exp` work entry by entry.",
                answer=lambda z: 1 / (1 + math.exp(-z)),
                when=public.wants_one_number,
                raises=("TypeError",),
            ),
        ),
        hints=(
            "`np.exp` works on a whole array. `math.exp` does not.",
            "Of the two forms above, which still gives a number when its exponential is inf?",
        ),
    ),
    Value(
        "cross_entropy_by_hand",
        practice=_entropy_problem,
        slips=_entropy_slips([1 / 4, 1, 1, 1 / 2]),
        hints=(
            "For each point, write down the probability that was given to what really happened.",
            "That is p where y = 1, and 1 − p where y = 0. A probability of 1/2ᵏ costs k bits.",
        ),
    ),
    Function(
        "cross_entropy",
        cases=_entropy_cases,
        steps=_cross_entropy_steps,
        slips=(
            Slip(
                "nan",
                "It fails only where p is exactly 0 or 1, because 0 · log 0 is `nan` in NumPy. "
                "Take the log only of the probability that was given to the true label.",
                answer=lambda y, p: -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p)),
            ),
            Slip(
                "mean",
                "Your result is the expected one divided by the number of rows. This is a sum.",
                answer=lambda y, p: model.cross_entropy(y, p) / len(y),
                despite=_is_at_the_edge,
            ),
            Slip(
                "base 2",
                "Your result is in bits. From here on, logarithms are natural.",
                answer=lambda y, p: model.cross_entropy(y, p) / np.log(2),
                despite=_is_at_the_edge,
            ),
            Slip(
                "one term",
                "Only the points with y = 1 are counted. Those with y = 0 have a cost too.",
                answer=lambda y, p: -np.sum(y * np.log(p)),
                despite=_is_at_the_edge,
            ),
            Slip(
                "sign",
                "That is the log-likelihood. The loss is minus that, and so is never negative.",
                answer=lambda y, p: -model.cross_entropy(y, p),
                despite=_is_at_the_edge,
            ),
            Slip(
                "clips too much",
                "It charges a little for predictions that are sure and right. If you clip `p`, "
                "do so by no more than 1e-9.",
                answer=lambda y, p: model.cross_entropy(y, np.clip(p, 1e-4, 1 - 1e-4)),
                when=public.charges_for_certainty,
            ),
        ),
        hints=(
            "Each point costs minus the log of one probability: p or 1 − p, according to y.",
            "`np.where(condition, a, b)` picks entry by entry. Pick first, and take logs after.",
        ),
    ),
    Choice(
        "symmetric_derivative_flaw",
        questions=(
            {
                "1": "Line 1 is the definition, with the three points put in.",
                "2": "Line 2 uses 1 − σ(−w) = σ(w) and σ(0) = 1/2, which are both true.",
                "4": "Line 4 does follow from line 3. Look earlier.",
                "5": "Line 5 does not follow from line 4, well spotted. But it is not the first.",
            },
        ),
        hints=(
            "At a large w the loss is rising. What sign does each line give there?",
            "Follow the bracket, and what stands in front of it, from line to line.",
        ),
    ),
    Formula(
        "symmetric_derivative",
        domain={"w": (-4, 4)},
        corners=({"w": -23.4}, {"w": 34.5}),
        slips=(
            Slip(
                "sign",
                "This is the slope of the log-likelihood. The loss has a minus in front.",
                answer=1 - 2 / (1 + sp.exp(-w)),
            ),
        ),
        hints=(
            "Start again from the last line that was right.",
            "Differentiate the inside of the bracket, and keep what stands in front of it.",
        ),
    ),
    Value(
        "symmetric_optimum",
        parts=("w", "p"),
        slips=(
            Slip(
                "base rate",
                "One label in three is 1, but this model has no intercept, so it cannot learn "
                "that. Put your w into σ(wx).",
                answer=(..., 1 / 3),
                also=((..., 0.33),),
            ),
        ),
        hints=("Set your derivative to zero.", "With that w, what is the score wx at any x?"),
    ),
    _penalized_branch("penalized_derivative_negative", -1),
    _penalized_branch("penalized_derivative_positive", 1),
    Formula(
        "penalized_minimizer",
        domain={"alpha": (0.02, 0.98)},
        corners=({"alpha": 0.0007}, {"alpha": 0.9991}),
        slips=(
            Slip(
                "lost 2",
                "This is the minimiser for one point. There are two, so the data pull twice as "
                "hard.",
                answer=sp.log(1 / alpha - 1),
            ),
            Slip(
                "lost 1",
                "You have solved for 1 + eʷ. One step remains before you take the logarithm.",
                answer=sp.log(2 / alpha),
            ),
        ),
        hints=(
            "Set the derivative for w > 0 to zero, and write σ(−w) as 1 / (1 + eʷ).",
            "Solve for eʷ first. `sp.log` is the natural logarithm.",
        ),
    ),
    Choice(
        "penalty_threshold_flaw",
        questions=(
            {
                "1": "Line 1 is only algebra: the formula does solve that equation.",
                "2": "Line 2 is right about where the logarithm is defined.",
                "4": "Line 4 is false, but only because it trusts an earlier line.",
            },
        ),
        hints=(
            "Put α = 1.5 into your formula. What sign has the result?",
            "For which w is the equation of line 1 really the derivative of the loss?",
        ),
    ),
    Value(
        "penalty_threshold",
        slips=(
            Slip(
                "the flaw",
                "That is where the formula stops being defined. It stops being positive, and so "
                "stops applying, before that.",
                answer=2,
            ),
        ),
        hints=(
            "The minimiser falls as α grows. At which α does your formula reach 0?",
            "A logarithm is 0 where its argument is 1.",
        ),
    ),
    Function(
        "logistic_gradient",
        cases=_gradient_cases,
        steps=_logistic_gradient_steps,
        slips=_gradient_slips("logistic_gradient"),
        hints=(
            "`X @ w` gives all the scores, and your `sigmoid` turns them into probabilities.",
            "A sum over i of a number times row i is `X.T @ numbers`.",
        ),
    ),
    Function(
        "logistic_fit",
        cases=_fit_cases,
        steps=_logistic_fit_steps,
        tolerance=5e-4,
        picture=public.draw_fit,
        slips=(
            Slip(
                "penalty",
                "Your weights are shrunk toward 0, just as a ridge penalty would shrink them. "
                "This fit has no penalty.",
                answer=_penalized(1, first=0),
                also=(
                    _penalized(1, first=1),
                    *(
                        _penalized(strength, first)
                        for strength in (0.02, 0.1, 0.2, 2)
                        for first in (0, 1)
                    ),
                ),
            ),
            Slip(
                "one step",
                "Your weights are those after Newton's first step from zeros. Repeat the step, "
                "with p, the gradient and H worked out afresh each time.",
                answer=lambda X, y: np.linalg.solve(X.T @ X / 4, X.T @ (y - 1 / 2)),
            ),
            Slip(
                "least squares",
                "These weights fit the labels by least squares, with no sigmoid. They do not "
                "minimise the cross-entropy.",
                answer=lambda X, y: np.linalg.lstsq(X, y)[0],
            ),
        ),
        hints=(
            "Start from `np.zeros(d)`. In each step, find p, then the gradient, then H.",
            "`X * weights[:, None]` scales each row of X by its own weight.",
            "Subtract `np.linalg.solve(H, gradient)` from w. Twenty steps are plenty.",
        ),
    ),
    Function(
        "softmax",
        cases=_softmax_cases,
        steps=_softmax_steps,
        ruled_out=("softmax", "log_softmax"),
        slips=(
            Slip(
                "overflow",
                "It fails only for huge scores, where the exponentials overflow or vanish. "
                "Subtract each row's own largest score first.",
                answer=lambda Z: np.exp(Z) / np.exp(Z).sum(axis=1, keepdims=True),
                when=public.overflowed,
            ),
            Slip(
                "wrong axis",
                "Your columns, or your whole table, add up to 1. Each row should.",
                answer=lambda Z: model.softmax(Z.T).T,
                also=(lambda Z: np.exp(Z) / np.exp(Z).sum(),),
                when=public.adds_up_otherwise,
                despite=lambda case: case.about == public.EXTREME,
            ),
        ),
        hints=(
            "`axis=1` works along each row, and `keepdims=True` leaves a column that broadcasts.",
            "You need that twice: for the largest score, and for the sum of the exponentials.",
        ),
    ),
    Function(
        "softmax_gradient",
        cases=_class_gradient_cases,
        steps=_softmax_gradient_steps,
        slips=(
            *_gradient_slips("softmax_gradient"),
            Slip(
                "true class only",
                "Only the true class's column gets a gradient. The other classes' probabilities "
                "are too high, so their columns must move too.",
                answer=lambda X, Y, W: X.T @ (Y * (model.softmax(X @ W) - 1)),
            ),
        ),
        hints=(
            "It has the shape of W, with one column for each class.",
            "It is `logistic_gradient` again, with matrices for the probabilities and the labels.",
        ),
    ),
    Function(
        "softmax_fit",
        cases=_stopping_cases,
        steps=_softmax_fit_steps,
        slips=(
            Slip(
                "last iterate",
                "You return the last iterate. Keep the one with the least validation loss, and "
                "do not let later steps change it in place.",
                answer=lambda X, Y, X_val, Y_val, rate, steps: _iterates(X, Y, rate, steps)[-1],
            ),
            Slip(
                "two-class loss",
                "You choose the iterate by the two-class cross-entropy, which also charges for the "
                "zeros in Y. Use this section's loss.",
                answer=_by_two_class_loss,
            ),
            Slip(
                "first dip",
                "You stop at the first step that raises the validation loss. It may fall again "
                "later, so take every step before you choose.",
                answer=_first_dip,
            ),
        ),
        hints=(
            "Collect every iterate in a list, beginning with the zeros.",
            "The validation loss needs `softmax(X_val @ W)`. Use `min(iterates, key=...)`.",
        ),
    ),
]
