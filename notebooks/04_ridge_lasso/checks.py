"""Exercises of 04_ridge_lasso."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp
from numpy.random import Generator

from regressionlab.checking import Case, Choice, Formula, Function, Problem, Slip, Step, model
from regressionlab.checking.draws import between, matrix, numbers, other_units, with_integers
from regressionlab.drills import exact

from . import public

w, alpha = sp.symbols("w alpha")
_ALPHAS = ({"alpha": 0.0013}, {"alpha": 98765.4})  # for a formula that must hold for every α > 0


def _far_out(side: int) -> tuple[dict[str, float], ...]:
    return {"w": 0.003 * side, "alpha": 987.6}, {"w": 543.2 * side, "alpha": 0.07}


def _lasso_branch(name: str, side: int) -> Formula:
    return Formula(
        name,
        domain={"w": (0.1, 6) if side > 0 else (-6, -0.1), "alpha": (0.2, 40)},
        corners=_far_out(side),
        slips=(
            Slip(
                "branches swapped",
                "This is the derivative on the other side of 0. Is |w| equal to w or −w here?",
                answer=8 * w - 24 - side * alpha,
            ),
        ),
        hints=(
            "The first term is the same as in the ridge loss.",
            "On this side of 0, write |w| without the bars. Then the penalty is a straight line.",
        ),
    )


def _point(rng: Generator) -> tuple[int, int]:
    """Never the graded point, whose x is 2."""
    return int(rng.choice([1, 3, 4])), int(rng.integers(2, 9))


def _ridge_problem(rng: Generator) -> Problem:
    (x, y), alpha = _point(rng), int(rng.integers(1, 10))
    best = x * y / (x * x + alpha)
    return Problem(
        f"Which number w minimises ({x}w − {y})² + {alpha}w²?",
        best,
        [
            f"By the chain rule, L′(w) = 2·{x}·({x}w − {y}) + 2·{alpha}w.",
            f"Collecting terms, L′(w) = {2 * x * x + 2 * alpha}w − {2 * x * y}.",
            f"That is zero at w = {exact(best)}, and the parabola opens upward.",
        ],
        slips=(Slip("no penalty", "That ignores the penalty.", answer=y / x),),
    )


def _lasso_problem(rng: Generator) -> Problem:
    x, y = _point(rng)
    alpha = int(rng.integers(1, 3 * x * y))
    root = (2 * x * y - alpha) / (2 * x * x)
    working = [
        f"For w < 0, L′(w) = {2 * x * x}w − {2 * x * y} − {alpha}, which is always negative.",
        f"For w > 0, L′(w) = {2 * x * x}w − {2 * x * y} + {alpha}, which is zero at {exact(root)}.",
        f"That is above 0, so the minimiser is {exact(root)}."
        if root > 0
        else "That is not above 0. The loss falls up to 0 and rises after, so the minimiser is 0.",
    ]
    message = "That solves the equation for w > 0, but it is not above 0."
    question = f"Which number w minimises ({x}w − {y})² + {alpha}|w|?"
    return Problem(
        question, max(root, 0), working, slips=(Slip("no clipping", message, answer=root),)
    )


def _ridge_cases(rng: Generator) -> Iterator[Case]:
    for rows, columns, alpha in ((3, 2, rng.choice([1.25, 2.5, 4])), (3, 4, 0.05), (2, 1, 500)):
        about = "X has more columns than rows" if columns > rows else ""
        yield Case(
            about=about, X=matrix(rng, rows, columns), y=numbers(rng, rows), alpha=float(alpha)
        )
    case = Case(X=matrix(rng, 15, 5, decimals=0), y=numbers(rng, 15, 1, 30, decimals=0), alpha=0.5)
    yield from with_integers(case, "X", "y")
    yield from other_units(case, "y")


def _sparing_the_first(X: Any, y: Any, alpha: float) -> Any:
    penalty = alpha * np.eye(X.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(X.T @ X + penalty, X.T @ y)


def _threshold_cases(rng: Generator) -> Iterator[Case]:
    t, size = between(rng, 1.2, 2), between(rng, 0.3, 1.1)
    for z in (t + size, size, -t - size, -size, 0, t, -t):
        yield Case(z=float(round(z, 2)), t=t)
    for z in (-size, 0.0):
        yield Case(z=z, t=0.0)
    yield Case(z=-3, t=0.25)
    yield from other_units(Case(z=t + size, t=t), "z", "t")


_ALL_ZERO = "the penalty makes every weight 0"


def _planted(rng: Generator, l1: float, l2: float, names: tuple[str, ...]) -> Iterator[Case]:
    """Labels are made to suit sparse weights, so that none is only just 0, or only just not."""

    def planted(X: Any, w: Any, l1: float, l2: float, about: str = "") -> Case:
        pull = l1 / 2 * np.where(w, np.sign(w), np.resize([0.6, -0.3, 0.4], len(w))) + l2 * w
        noise = numbers(rng, len(X))
        y = X @ w + noise + np.linalg.lstsq(X.T, pull - noise @ X)[0]
        return Case(about=about, X=X, y=y, **dict(zip(names, (l1, l2), strict=False)))

    def sparse(signs: list[int]) -> Any:
        return abs(numbers(rng, len(signs), low=1)) * signs

    yield planted(matrix(rng, 4, 2, 2.5), sparse([0, 1]), l1, l2)
    yield planted(matrix(rng, 6, 3, 2.5) / 10, sparse([-1, 0, 1]), l1 / 8, l2 / 4)
    yield planted(matrix(rng, 4, 2, 2.5), np.zeros(2), 10 * l1, l2, _ALL_ZERO)
    X, w = matrix(rng, 12, 4, 2.5, decimals=0), sparse([1, 0, -1, 0])
    yield from with_integers(planted(X, w, l1, 5 * l2), "X")
    yield planted(X, 1e6 * w, 1e6 * l1, l2, "the labels are very large")
    # This one settles last. A draw only turns it, so the same number of sweeps always serves.
    X = 4 * np.linalg.qr(rng.normal(size=(10, 6))).Q @ np.linalg.cholesky(np.eye(6) + 2).T
    yield planted(X, np.array([2, 0, -1.5, 0, 1.2, 2.5]), 4.0, 1.5 * bool(l2), public.ALIKE)


def _lasso_cases(rng: Generator) -> Iterator[Case]:
    return _planted(rng, between(rng, 2.5, 5), 0, ("alpha",))


def _elastic_cases(rng: Generator) -> Iterator[Case]:
    return _planted(rng, between(rng, 3.8, 5), between(rng, 1.2, 1.8), ("l1", "l2"))


def _sweeps(
    X: Any, y: Any, l1: Any, l2: float = 0, *, count: int = 100, stale: bool = False
) -> Any:
    """Coordinate descent, with room for slips. `l1` may have an entry for each column."""
    w, thresholds = np.zeros(X.shape[1]), np.broadcast_to(l1 / 2, X.shape[1])
    for _ in range(count):
        before = w.copy()
        seen = before if stale else w
        for j, column in enumerate(X.T):
            pull = column @ (y - X @ seen + column * seen[j])
            w[j] = model.soft_threshold(pull, thresholds[j]) / (column @ column + l2)
        if abs(w - before).max() <= 1e-9 * abs(w).max():
            break
    return w


def _with_the_ordinary_residual(X: Any, y: Any, l1: float, l2: float = 0) -> Any:
    w = np.zeros(X.shape[1])
    for _ in range(100):
        for j, column in enumerate(X.T):
            w[j] = model.soft_threshold(column @ (y - X @ w), l1 / 2) / (column @ column + l2)
    return w


def _by_gradient_steps(X: Any, y: Any, l1: float, l2: float = 0) -> Any:
    w, rate = np.zeros(X.shape[1]), 1 / (2 * np.linalg.norm(X, 2) ** 2 + 2 * l2)
    for step in range(200):
        w = w - rate * 0.97**step * (2 * X.T @ (X @ w - y) + 2 * l2 * w + l1 * np.sign(w))
    return w


_SWEEP_SLIPS = (
    Slip(
        "ordinary residual",
        "Each update uses the ordinary residual, which already has this weight's share taken out. "
        "So the weight is fitted only to what it has missed. Use the residual without feature j.",
        answer=_with_the_ordinary_residual,
    ),
    Slip(
        "no exact zeros",
        "The weights are close, but those that should be exactly 0 are only small. Steps along a "
        "gradient hop over the corner at 0. Soft thresholding lands on it.",
        answer=_by_gradient_steps,
        when=public.lacks_exact_zeros,
        despite=lambda case: case.about == _ALL_ZERO,
    ),
    Slip(
        "stale weights",
        "The weights blow up when several columns are alike. Does each update see the weights "
        "that this sweep has already changed?",
        answer=lambda *inputs: _sweeps(*inputs, stale=True),
        when=public.blew_up,
        despite=lambda case: case.about != public.ALIKE and case.X.shape[1] > 2,
    ),
    Slip(
        "too few sweeps",
        "The weights have not settled, as if it stopped after a few sweeps. It needs about 100: "
        "does anything end the loop before then?",
        answer=lambda *inputs: _sweeps(*inputs, count=10),
        when=public.stopped_early,
    ),
)


def _fold_cases(rng: Generator) -> Iterator[Case]:
    for rows, columns, count, decimals in ((5, 2, 2, 1), (7, 2, 7, 1), (14, 3, 4, 0)):
        X, y = matrix(rng, rows, columns, decimals=decimals), numbers(rng, rows, decimals=decimals)
        folds = rng.permutation(np.minimum(np.arange(rows) % (count + (rows > 7)), count - 1))
        case = Case(X=X, y=y, alpha=between(rng, 1.3, 4), folds=folds)
        yield from [case] if decimals else with_integers(case, "X", "y")
    yield from other_units(case, "y", power=2)


def _mean_of_means(X: Any, y: Any, alpha: float, folds: Any) -> Any:
    means = []
    for held in (folds == fold for fold in np.unique(folds)):
        weights = model.ridge_fit(X[~held], y[~held], alpha)
        means.append(np.mean((y[held] - X[held] @ weights) ** 2))
    return np.mean(means)


def _errors(X: Any, y: Any, alphas: Any, folds: Any) -> Any:
    return np.array([model.cv_error(X, y, alpha, folds) for alpha in alphas])


def _choice_cases(rng: Generator) -> Iterator[Case]:
    # The best α is the `rank`-th smallest of four, and stands at `place`.
    for rows, rank, place in ((6, 1, 1), (9, 3, 2), (9, 0, 3)):
        while True:
            X, grid = numbers(rng, (rows, 2)), between(rng, 1, 3) * 4.0 ** np.arange(-4, 8)
            y = np.round(X @ numbers(rng, 2, 0.2, 0.6) + numbers(rng, rows), 1)
            grid, folds = grid.round(4), rng.permutation(rows) % 3
            errors = _errors(X, y, grid, folds)
            best = errors.argmin()
            if 3 <= best <= 8 and np.sort(errors)[1] > 1.001 * errors.min():
                break
        yield Case(X=X, y=y, alphas=np.roll(grid[best - rank :][:4], place - rank), folds=folds)
    # Other folds, one fold alone, or the sizes of the misses would all pick another α here.
    X = np.column_stack([[2.0, -3, 3, 1, 2, 3, -3, -3, -3], [-1, 3, -3, 2, -1, 2, -3, -1, -3]])
    y = np.array([1.0, -3, 2, -1, 2, -1, 0, -2, -2])
    folds = np.array([1, 0, 0, 2, 1, 2, 2, 0, 1])
    alphas = np.array([5, *rng.permutation([1.3, 2, 3.2, 8])])
    yield from with_integers(Case(X=X, y=y, alphas=alphas, folds=folds), "X", "y")
    errors = _errors(X, y, alphas, folds)
    # The worst comes first, and then the best. The last beats the first, and the one before it.
    yield Case(X=X, y=y, alphas=alphas[np.argsort(errors)[[4, 0, 3, 1]]], folds=folds)
    for size, least in (("small", 3e-8), ("large", 3e7)):
        unit = float(f"{np.sqrt(least / errors.min()):.1e}")
        about = f"the values in `y` are very {size}"
        yield Case(about=about, X=X, y=y * unit, alphas=alphas, folds=folds)


def _scaling_cases(rng: Generator) -> Iterator[Case]:
    yield Case(l1=between(rng, 1, 4), l2=between(rng, 3, 7), n=10)
    yield Case(l1=float(rng.integers(15_000, 60_000)), l2=float(rng.integers(1000, 7000)), n=442)
    yield Case(l1=between(rng, 20, 90), l2=0.0, n=50)
    yield Case(l1=0.015, l2=0.0225, n=10**6)
    yield Case(l1=3, l2=1, n=2)


def _ridge_fit_steps(X: Any, y: Any, alpha: float) -> Iterator[Step]:
    yield Step("the matrix of the plain normal equations", X.T @ X)
    yield Step("that matrix with the penalty in it", X.T @ X + alpha * np.eye(X.shape[1]))
    yield Step("the right-hand side", X.T @ y)


def _soft_threshold_steps(z: float, t: float) -> Iterator[Step]:
    yield Step.of_either_sign("how far the size of `z` is past `t`", abs(z) - t)


def _elastic_net_fit_steps(X: Any, y: Any, l1: float, l2: float) -> Iterator[Step]:
    w = _sweeps(X, y, l1, l2, count=1)
    first = X[:, 0]
    yield Step("the first column's dot product with its residual", first @ y)
    yield Step("that, after soft thresholding", model.soft_threshold(first @ y, l1 / 2))
    yield Step("the first weight after its update", w[0])
    if X.shape[1] > 1:
        yield Step(
            "the second column's dot product with its residual", X[:, 1] @ (y - first * w[0])
        )
        yield Step("the weights after one sweep", w)
        without_it = y - X[:, 1:] @ w[1:]
        yield Step("the first column's dot product in the second sweep", first @ without_it)


def _lasso_fit_steps(X: Any, y: Any, alpha: float) -> Iterator[Step]:
    return _elastic_net_fit_steps(X, y, alpha, 0)


def _cv_error_steps(X: Any, y: Any, alpha: float, folds: Any) -> Iterator[Step]:
    held = folds == folds.min()
    weights = model.ridge_fit(X[~held], y[~held], alpha)
    misses = y[held] - X[held] @ weights
    yield Step("the labels outside the first fold", y[~held])
    yield Step("the weights that are fitted to those rows", weights)
    yield Step.of_either_sign("their misses on that fold", misses)
    yield Step("the sum of those misses' squares", misses @ misses)
    yield Step("that sum over all the folds", len(y) * model.cv_error(X, y, alpha, folds))


def _choose_alpha_steps(X: Any, y: Any, alphas: Any, folds: Any) -> Iterator[Step]:
    errors = [model.cv_error(X, y, alpha, folds) for alpha in alphas]
    yield Step("the cross-validation error of the first strength", errors[0])
    yield Step("that of the last", errors[-1])
    yield Step("the lowest of them all", min(errors))


def _to_sklearn_steps(l1: float, l2: float, n: int) -> Iterator[Step]:
    alpha, ratio = model.to_sklearn(l1, l2, n)
    yield Step("what `alpha * l1_ratio` must come to", alpha * ratio)
    yield Step("what `alpha * (1 - l1_ratio)` must come to", alpha * (1 - ratio))
    yield Step("`alpha` itself", alpha)


EXERCISES = [
    Choice(
        "ridge_derivative_flaw",
        questions=(
            {
                "1": "Line 1 only says that the derivative of a sum is the sum of the derivatives.",
                "3": "Line 3 multiplies out line 2 correctly. The damage was done earlier.",
            },
        ),
        hints=(
            "The loss is a parabola, so its derivative should be a straight line. Is it?",
            "Find the first line that has w² in it once it is multiplied out.",
        ),
    ),
    Formula(
        "ridge_derivative",
        domain={"w": (-4, 6), "alpha": (0.2, 20)},
        corners=_far_out(-1),
        slips=(
            Slip(
                "the flaw",
                "This repeats the flaw above. The inside is 2w − 6: its derivative in w is not w.",
                answer=2 * (2 * w - 6) * w + 2 * alpha * w,
            ),
            Slip(
                "no chain rule",
                "The first term is half what it should be. Multiply by the inside's derivative.",
                answer=2 * (2 * w - 6) + 2 * alpha * w,
            ),
        ),
        hints=(
            "The derivative of u² is 2u times the derivative of u.",
            "Or multiply out (2w − 6)² first, and differentiate term by term.",
        ),
    ),
    Formula(
        "ridge_minimizer",
        domain={"alpha": (0.2, 30)},
        corners=_ALPHAS,
        slips=(
            Slip(
                "no chain rule",
                "This solves a derivative that lacks the chain rule's factor in its first term.",
                answer=6 / (2 + alpha),
            ),
            Slip(
                "penalty's 2",
                "The penalty counts for half of what it should. What is the derivative of αw²?",
                answer=24 / (8 + alpha),
            ),
            Slip(
                "constant pull",
                "This is a straight line in α, so it would pass 0. The penalty's derivative holds "
                "w too: collect all the terms in w before you divide.",
                answer=3 - alpha / 2,
            ),
        ),
        practice=_ridge_problem,
        hints=(
            "Set your derivative to zero, and collect the terms in w.",
            "Test your formula: α = 0 should give 3, and a huge α nearly 0.",
        ),
    ),
    _lasso_branch("lasso_derivative_negative", -1),
    _lasso_branch("lasso_derivative_positive", 1),
    Formula(
        "lasso_minimizer",
        domain={"alpha": (0.2, 48)},
        corners=({"alpha": 23.9}, {"alpha": 24.0}, {"alpha": 24.1}, {"alpha": 61.3}, *_ALPHAS),
        slips=(
            Slip(
                "no clipping",
                "For large α this is negative, but you derived it for w > 0. "
                "Where is the minimum when neither side has a zero derivative?",
                answer=3 - alpha / 8,
            ),
            Slip(
                "wrong branch",
                "Your weight grows with the penalty. It solves the equation for w < 0, "
                "yet it is positive.",
                answer=3 + alpha / 8,
            ),
            Slip(
                "no chain rule",
                "It shrinks twice as fast as it should. Check the coefficient of w in L′.",
                answer=sp.Max(0, 3 - alpha / 4),
            ),
            Slip(
                "neither",
                "It shrinks twice as fast as it should, and goes on past 0. First check the "
                "coefficient of w in L′.",
                answer=3 - alpha / 4,
            ),
        ),
        practice=_lasso_problem,
        hints=(
            "Solve L′ = 0 on each side. Keep a solution only if it lies on that side.",
            "If neither does, the loss falls up to w = 0 and rises after it.",
            "`sp.Max(0, something)` covers both ranges of α in one formula.",
        ),
    ),
    Function(
        "ridge_fit",
        cases=_ridge_cases,
        steps=_ridge_fit_steps,
        slips=(
            Slip(
                "every entry",
                "α has been added to every entry of XᵀX. It belongs on the diagonal alone.",
                answer=lambda X, y, alpha: np.linalg.lstsq(X.T @ X + alpha, X.T @ y)[0],
                despite=lambda case: case.X.shape[1] > len(case.y),  # that matrix may be singular
            ),
            Slip(
                "n alpha",
                "Your penalty is n times too strong, as if the loss were a mean. It is a sum.",
                answer=lambda X, y, alpha: model.ridge_fit(X, y, len(y) * alpha),
            ),
            Slip(
                "alpha squared",
                "Your penalty is α² rather than α. If you stack extra rows under X, remember "
                "that the loss squares them.",
                answer=lambda X, y, alpha: model.ridge_fit(X, y, alpha**2),
            ),
            Slip(
                "first spared",
                "Your penalty leaves out the first weight, as is usual for an intercept. This X "
                "has no column of ones, and every weight is charged.",
                answer=_sparing_the_first,
            ),
        ),
        hints=(
            "Set the gradient to zero, and write αw as αIw so that w factors out.",
            "`np.eye(X.shape[1])` is the identity of the right size. Use `np.linalg.solve`.",
        ),
    ),
    Function(
        "soft_threshold",
        cases=_threshold_cases,
        steps=_soft_threshold_steps,
        slips=(
            Slip(
                "hard",
                "A z beyond the threshold comes back unchanged. It should move toward 0 as well.",
                answer=lambda z, t: z if abs(z) > t else 0,
                despite=lambda case: abs(case.z) == case.t,
            ),
            Slip(
                "negative z",
                "It is right for positive z only. A negative z should give the mirror image.",
                answer=lambda z, t: max(z - t, 0),
                also=(lambda z, t: max(abs(z) - t, 0),),
            ),
            Slip(
                "overshoots",
                "A z inside the threshold is moved past 0 to the other side. It should stop at 0.",
                answer=lambda z, t: z - t * np.sign(z),
            ),
        ),
        hints=(
            "There are three cases: z above t, z below −t, and z in between.",
            "In the first two, move z toward 0 by t. In the third it gets all the way there.",
        ),
    ),
    Function(
        "lasso_fit",
        cases=_lasso_cases,
        steps=_lasso_fit_steps,
        accepts=public.is_the_sparse_fit,
        tolerance=1e-3,  # for the slips
        slips=(
            Slip(
                "threshold",
                "These weights are the best for a penalty of 2α. The square's derivative has a "
                "2 that the penalty's has not: what does that do to the threshold?",
                answer=lambda X, y, alpha: model.lasso_fit(X, y, 2 * alpha),
            ),
            Slip(
                "divides first",
                "You divide by the column's squared length and then threshold. That is right only "
                "for columns of length 1. Threshold first.",
                answer=lambda X, y, alpha: _sweeps(X, y, alpha * sum(X**2)),
            ),
            Slip(
                "mean loss",
                "These weights are the best for a penalty n or 2n times as strong, as if the loss "
                "were a mean, like scikit-learn's. This lesson's loss is a sum.",
                answer=lambda X, y, alpha: model.lasso_fit(X, y, len(y) * alpha),
                also=(lambda X, y, alpha: model.lasso_fit(X, y, 2 * len(y) * alpha),),
            ),
            *_SWEEP_SLIPS,
        ),
        hints=(
            "Start from `np.zeros(d)`. Use one loop for the sweeps, and one inside it for j.",
            "The residual without feature j is the ordinary one with `X[:, j] * w[j]` added back.",
            "Store each new weight at once, so that the next column sees it.",
        ),
    ),
    Function(
        "elastic_net_fit",
        cases=_elastic_cases,
        steps=_elastic_net_fit_steps,
        accepts=public.is_the_sparse_fit,
        tolerance=1e-3,  # for the slips
        slips=(
            Slip(
                "penalties swapped",
                "These weights are the best with `l1` and `l2` exchanged. "
                "Which penalty makes the zeros?",
                answer=lambda X, y, l1, l2: model.elastic_net_fit(X, y, l2, l1),
            ),
            Slip(
                "l2 factor",
                "The ridge part is out by a factor of 2. Its derivative has the same 2 as the "
                "squared residuals have.",
                answer=lambda X, y, l1, l2: model.elastic_net_fit(X, y, l1, 2 * l2),
                also=(lambda X, y, l1, l2: model.elastic_net_fit(X, y, l1, l2 / 2),),
            ),
            *_SWEEP_SLIPS,
        ),
        hints=(
            "Copy your `lasso_fit`. Only the line that updates one weight changes.",
            "In the one-weight loss, `l2` adds to the coefficient of w², as α did for ridge.",
        ),
    ),
    Function(
        "cv_error",
        cases=_fold_cases,
        steps=_cv_error_steps,
        slips=(
            Slip(
                "leak",
                "This is the training error: each fit has seen the rows that it is scored on.",
                answer=lambda X, y, alpha, folds: np.mean(
                    (y - X @ model.ridge_fit(X, y, alpha)) ** 2
                ),
            ),
            Slip(
                "mean of means",
                "You average the folds' means, but the folds differ in size. Average over rows.",
                answer=_mean_of_means,
            ),
            Slip(
                "sum",
                "Your result is the expected one times the number of rows. Return the mean.",
                answer=lambda X, y, alpha, folds: len(y) * model.cv_error(X, y, alpha, folds),
            ),
        ),
        hints=(
            "For each label k in `np.unique(folds)`, the mask `folds == k` picks one fold.",
            "Fit on `X[~mask]` and predict `X[mask]`. Add up all the squares, and divide by n.",
        ),
    ),
    Function(
        "choose_alpha",
        cases=_choice_cases,
        steps=_choose_alpha_steps,
        slips=(
            Slip(
                "index",
                "That is the position of the best α in `alphas`. Return the α itself.",
                answer=lambda *inputs: np.argmin(_errors(*inputs)),
            ),
            Slip(
                "smallest",
                "You always pick the weakest penalty, as the training error would. "
                "Score each α on held-out rows.",
                answer=lambda X, y, alphas, folds: min(alphas),
            ),
            Slip(
                "the error",
                "That is the least cross-validation error. Return the α that achieves it.",
                answer=lambda *inputs: min(_errors(*inputs)),
            ),
        ),
        hints=("Make a list of `cv_error` for each α.", "`np.argmin` finds the lowest entry."),
    ),
    Function(
        "to_sklearn",
        cases=_scaling_cases,
        steps=_to_sklearn_steps,
        slips=(
            Slip(
                "no n",
                "The ratio is right, and alpha is n times too large. Their loss is a mean.",
                answer=lambda l1, l2, n: model.to_sklearn(l1, l2, 1),
            ),
            Slip(
                "no half",
                "You compare `l1` and `l2` on the same scale, but scikit-learn puts a ½ on its "
                "squared penalty, and none on its absolute one.",
                answer=lambda l1, l2, n: ((l1 + l2) / (2 * n), l1 / (l1 + l2)),
                also=(
                    lambda l1, l2, n: ((l1 + l2) / n, l1 / (l1 + l2)),
                    lambda l1, l2, n: (model.to_sklearn(l1, l2, n)[0], l1 / (l1 + l2)),
                ),
            ),
        ),
        hints=(
            "Divide our loss by 2n. That moves no minimum, and makes the first terms agree.",
            "Match the two penalties to get aρ and a(1 − ρ). Their sum is a.",
        ),
    ),
    Choice(
        "which_penalty",
        questions=(
            {
                "a": "Ridge shrinks weights toward 0, but its pull fades as they get there: "
                "it makes no zeros.",
                "c": "No penalty can lower the training error: plain least squares minimises it.",
            },
            {
                "b": "The LASSO picks features that predict. Among correlated ones its pick can "
                "change with the sample, so they need not be the true ones.",
                "c": "It is ridge that shares weight between twins. The LASSO tends to keep one.",
            },
            {
                "a": "It has two strengths to choose, so it needs more tuning, not less.",
                "b": "The added ridge part spreads weight out, which tends to keep more features.",
            },
        ),
        hints=(
            "Think of the disc and the diamond: which has corners, and which is round?",
            "With twin columns, which penalty cares how the weight is shared between them?",
        ),
    ),
]
