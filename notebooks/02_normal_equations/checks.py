"""Exercises of 02_normal_equations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator

from regressionlab import datasets
from regressionlab.checking import Case, Function, Problem, Slip, Step, Value, made_by, model
from regressionlab.checking.draws import matrix, numbers, other_units, with_integers, with_ones
from regressionlab.drills import listed

from . import public


def _rows(count: int) -> tuple[str, ...]:
    return tuple(f"the prediction for row {row + 1}" for row in range(count))


def _prediction_slips(X: Any, w: Any) -> tuple[Slip, ...]:
    return (
        Slip(
            "lost minus",
            "These are the predictions if every weight were positive. One of them is not.",
            answer=X @ abs(w),
        ),
        Slip(
            "wrong axis",
            "You have one number for each column. Each row is one example, and gets one "
            "prediction.",
            answer=(X * w).sum(axis=0),
        ),
    )


def _predictions_problem(rng: Generator) -> Problem:
    # Three rows of four features, where the graded exercise has four of three.
    X = rng.choice([-3.0, -2, -1, 1, 2, 3], (3, 4))
    w = rng.integers(1, 4, 4) * rng.permutation([1.0, 1, 1, -1])
    working = [
        f"Row {number}: "
        + " + ".join(f"({x:g})({weight:g})" for x, weight in zip(row, w, strict=True))
        + f" = {row @ w:g}."
        for number, row in enumerate(X, 1)
    ]
    question = f"X has the rows {', '.join(map(listed, X))}, and w = {listed(w)}. Give Xw."
    return Problem(question, X @ w, working, slips=_prediction_slips(X, w), parts=_rows(3))


def _system_cases(rng: Generator) -> Iterator[Case]:
    yield Case(X=abs(numbers(rng, (3, 2))), y=abs(numbers(rng, 3)))
    yield Case(X=abs(numbers(rng, (2, 2))) * [1, -1], y=abs(numbers(rng, 2)))
    X, y = numbers(rng, (12, 2), 1, decimals=0), np.append(numbers(rng, 11, decimals=0), 0.1)
    yield from with_integers(case := Case(X=X, y=y), "X")
    yield from other_units(case, "X", "y", power=2)


def _gradient_cases(rng: Generator) -> Iterator[Case]:
    for rows, columns in ((3, 2), (3, 5), (2, 1)):
        yield Case(X=numbers(rng, (rows, columns)), y=numbers(rng, rows), w=numbers(rng, columns))
    X, y = numbers(rng, (15, 4), decimals=0), numbers(rng, 15, decimals=0)
    yield from with_integers(case := Case(X=X, y=y, w=numbers(rng, 4)), "X", "y")
    yield from other_units(case, "y", "w")


def _full_rank_cases(rng: Generator) -> Iterator[Case]:
    for rows, columns in ((3, 2), (3, 3), (4, 1)):
        yield Case(X=matrix(rng, rows, columns), y=numbers(rng, rows))
    case = Case(X=matrix(rng, 30, 5, decimals=0), y=numbers(rng, 30, decimals=0))
    yield from with_integers(case, "X", "y")
    yield from other_units(case, "y")


def _any_rank_cases(rng: Generator) -> Iterator[Case]:
    yield Case(X=matrix(rng, 3, 2), y=numbers(rng, 3))
    for rows, columns, rank in ((3, 2, 1), (2, 3, 2), (3, 5, 2), (5, 4, 2)):
        about = f"X has {columns} columns but rank {rank}"
        yield Case(about=about, X=_of_rank(rng, rows, columns, rank), y=numbers(rng, rows))
    X = matrix(rng, 4, 3) * rng.permutation([1, 0, 1])
    yield Case(about=public.ZERO_COLUMN, X=X, y=numbers(rng, 4))
    X = matrix(rng, 5, 3, 4, decimals=0)
    y = np.round(X @ numbers(rng, 3, decimals=2) * 10)
    yield from with_integers(case := Case(X=X, y=y), "X", "y")
    yield from other_units(case, "y")
    yield Case(about="every entry of X is very small", X=X / 2**50, y=y / 2**50)
    yield Case(about="one singular value is small, but far from zero", X=X * [1, 1, 1e-4], y=y)


def _of_rank(rng: Generator, rows: int, columns: int, rank: int) -> Any:
    """Its rank is plain to see: rounding leaves no singular value near any routine's cut-off."""
    while True:
        X = (rng.integers(-3, 4, (rows, rank)) @ rng.integers(-2, 3, (rank, columns))) * 1.0
        values, squares = np.linalg.svd(X).S, np.linalg.svd(X.T @ X).S
        noise = np.linalg.lstsq(X, X[:, 0])[3][rank:].sum() + values[rank:].sum()
        clear = noise < 1e-16 * values[0] and squares[rank:].sum() < 2e-16 * squares[0]
        if clear and values[rank - 1] > values[0] / 10 and X.any(axis=0).all():
            return X


def _another_minimiser(X: Any, y: Any) -> Any:
    sent_to_zero = np.linalg.svd(X).Vh[np.linalg.matrix_rank(X) :]
    return model.minimum_norm(X, y) + sent_to_zero.sum(axis=0)


def _hard_cases(rng: Generator) -> Iterator[Case]:
    yield Case(X=matrix(rng, 3, 2), y=numbers(rng, 3))
    case = Case(X=matrix(rng, 8, 4, decimals=0), y=numbers(rng, 8, 1, 30, decimals=0))
    yield from with_integers(case, "X", "y")
    yield from other_units(case, "y")
    # On these two the model has rounding errors of its own, so the exact weights are expected.
    # Läuchli's matrix: forming XᵀX rounds the difference between its columns away.
    X, w = np.vstack([np.ones(2), np.eye(2) / 2**27]), rng.integers(1, 5, 2) * [1.0, 5]
    yield Case(w, about=public.NEAR_TWINS, X=X, y=X @ w)
    # A power of 2 changes the answer without changing any rounding.
    filip = datasets.nist(Path(__file__).parent / "files" / "Filip.dat")
    scale = 2.0 ** rng.integers(0, 12) * rng.choice([-1, 1])
    powers = made_by(np.vander, filip.x, 11, True)
    yield Case(filip.certified * scale, about=public.FILIP, X=powers, y=filip.y * scale)


def _by_gram_schmidt(X: Any, y: Any) -> Any:
    Q, R = X.astype(float), np.zeros((X.shape[1], X.shape[1]))
    for j in range(len(R)):
        R[:j, j] = Q[:, :j].T @ X[:, j]
        Q[:, j] -= Q[:, :j] @ R[:j, j]
        R[j, j] = norm(Q[:, j])
        Q[:, j] /= R[j, j]
    return np.linalg.solve(R, Q.T @ y)


def _two_feature_system_steps(X: Any, y: Any) -> Iterator[Step]:
    first, second = X.T
    yield Step("the first column with itself", first @ first)
    yield Step("the second column with itself", second @ second)
    yield Step("one column with the other", first @ second)
    yield Step("the first column with `y`", first @ y)
    yield Step("the second column with `y`", second @ y)


def _loss_gradient_steps(X: Any, y: Any, w: Any) -> Iterator[Step]:
    yield Step("the predictions", X @ w)
    yield Step.of_either_sign("the residuals", y - X @ w)
    yield Step.of_either_sign("each column's dot product with them", X.T @ (y - X @ w))


def _least_squares_steps(X: Any, y: Any) -> Iterator[Step]:
    yield Step("the matrix of the normal equations", X.T @ X)
    yield Step("their right-hand side", X.T @ y)
    yield Step("that matrix's inverse, if you use one", np.linalg.pinv(X.T @ X))


def _minimum_norm_steps(X: Any, y: Any) -> Iterator[Step]:
    U, s, _ = np.linalg.svd(X, full_matrices=False)
    kept = s > 1e-10 * s.max()
    yield Step("the singular values that are not 0", s[kept])
    yield Step("how much of `y` lies along each of their left vectors", U[:, kept].T @ y)
    yield Step("how much of each right vector that takes", U[:, kept].T @ y / s[kept])


def _least_squares_qr_steps(X: Any, y: Any) -> Iterator[Step]:
    Q, R = np.linalg.qr(X)
    yield Step("the triangular factor", R)
    yield Step("how much of `y` lies along each column of Q", Q.T @ y)


EXERCISES = [
    Value(
        "predictions_by_hand",
        parts=_rows(4),
        practice=_predictions_problem,
        slips=_prediction_slips(
            np.array([[1, 0, 1], [-1, 2, 2], [3, -1, 0], [0, 2, -2]]), np.array([2, 1, -1])
        ),
        hints=(
            "Take one row at a time.",
            "Multiply the row's entries by the weights, in order, and add the products.",
        ),
    ),
    Value(
        "is_linear",
        slips=(
            Slip(
                "affine",
                "A flat graph is not enough to be linear. What must a linear function give at "
                "(0, 0)?",
                answer=(..., ..., True),
            ),
        ),
        hints=(
            "Try the scaling rule first: does doubling both inputs double the output?",
            "Every linear function of two variables can be written as w₁x₁ + w₂x₂.",
        ),
    ),
    Value(
        "product_counterexample",
        accepts=public.breaks_additivity,
        slips=(
            Slip(
                "it holds",
                "For this pair, f(u + v) does equal f(u) + f(v). The rule can hold by luck on "
                "some pairs: find one on which it fails.",
                answer=((1, 0), (2, 0)),
                when=public.is_a_finite_pair,
            ),
        ),
        hints=(
            "Multiply out f(u + v) = (u₁ + v₁)(u₂ + v₂). Which terms are not in f(u) + f(v)?",
            "Choose small whole numbers for which those extra terms do not add up to 0.",
        ),
    ),
    Function(
        "two_feature_system",
        cases=_system_cases,
        steps=_two_feature_system_steps,
        slips=(
            Slip(
                "no cross terms",
                "Your A is zero off the diagonal, as if each weight could be fitted alone. "
                "The residual in the first equation still holds w₂.",
                answer=lambda X, y: (np.diag(sum(X**2)), X.T @ y),
            ),
            Slip(
                "products of sums",
                "You add up two columns and then multiply. Multiply row by row, and then add.",
                answer=lambda X, y: (np.outer(sum(X), sum(X)), X.T @ y),
                also=(lambda X, y: (np.outer(sum(X), sum(X)), sum(X) * sum(y)),),
            ),
            Slip(
                "scale",
                "The equations are right but scaled. The prompt wants plain sums of products.",
                answer=lambda X, y: (2 * X.T @ X, 2 * X.T @ y),
                also=(
                    lambda X, y: (-2 * X.T @ X, -2 * X.T @ y),
                    lambda X, y: (X.T @ X / len(y), X.T @ y / len(y)),
                ),
            ),
        ),
        hints=(
            "The second equation is the first with xᵢ₂ in place of the leading xᵢ₁.",
            "Split each sum in three, and move the part that holds y to the right-hand side.",
            "Every entry of A and b is a dot product of two of `X[:, 0]`, `X[:, 1]` and `y`.",
        ),
    ),
    Function(
        "loss_gradient",
        cases=_gradient_cases,
        steps=_loss_gradient_steps,
        slips=(
            Slip(
                "sign",
                "Your vector points downhill, and a gradient points uphill. "
                "Is it y − Xw or Xw − y that you need?",
                answer=lambda X, y, w: 2 * X.T @ (y - X @ w),
            ),
            Slip(
                "lost 2",
                "It is half the gradient. What comes down when you differentiate a square?",
                answer=lambda X, y, w: X.T @ (X @ w - y),
            ),
            Slip(
                "mean",
                "It is the gradient divided by the number of rows. This loss is a sum, not a mean.",
                answer=lambda X, y, w: model.loss_gradient(X, y, w) / len(y),
            ),
        ),
        hints=(
            "Entry j is a multiple of the dot product of column j with the residuals.",
            "`X.T @ v` gives the dot products of all the columns with v at once.",
        ),
    ),
    Function(
        "least_squares",
        cases=_full_rank_cases,
        steps=_least_squares_steps,
        slips=(
            Slip(
                "intercept",
                "You return one weight more than X has columns. Add no column of ones: a caller "
                "who wants an intercept puts it in X.",
                answer=lambda X, y: np.linalg.lstsq(with_ones(X), y)[0],
                despite=lambda case: len(case.X) == case.X.shape[1],
            ),
            Slip(
                "XXᵀ",
                "You use XXᵀ, which is n by n. The system needs one equation for each weight.",
                answer=lambda X, y: np.linalg.solve(X @ X.T, X.T @ y),
                raises=("ValueError", "LinAlgError"),
            ),
            Slip(
                "square only",
                "You invert X itself, or solve with it, which works only when it is square. "
                "Which matrix of the normal equations is d by d?",
                answer=lambda X, y: np.linalg.solve(X, y),
                when=public.needs_a_square,
                raises=("LinAlgError",),
            ),
            Slip(
                "each alone",
                "You fit each column as if it were the only one. The columns overlap, so their "
                "weights must be found together, from one system of equations.",
                answer=lambda X, y: X.T @ y / sum(X**2),
            ),
            Slip(
                "entry by entry",
                "You take 1 over each entry of XᵀX. That is what `** -1` and `1 / A` do to an "
                "array, and it is not the inverse of the matrix.",
                answer=lambda X, y: (1 / (X.T @ X)) @ X.T @ y,
                despite=lambda case: len(case.X) > 4,  # an entry may be 0, or an integer
            ),
        ),
        hints=(
            "Set your gradient to zero, and put it in the form Aw = b.",
            "`np.linalg.solve(A, b)` solves such a system, with no need for an inverse.",
        ),
    ),
    Function(
        "minimum_norm",
        cases=_any_rank_cases,
        steps=_minimum_norm_steps,
        tolerance=1e-4,
        slips=(
            Slip(
                "other minimiser",
                "Your w has the least loss, but a shorter w has the same loss. "
                "Remove its part along the directions that X sends to zero.",
                answer=_another_minimiser,
                when=public.fits_as_well_but_longer,
            ),
            Slip(
                "singular",
                "It fails only when the columns are dependent. Then XᵀX has no inverse, and some "
                "singular values are zero, or nearly so: never divide by those.",
                answer=lambda X, y: np.linalg.inv(X.T @ X) @ X.T @ y,
                when=public.divided_by_zero,
                raises=("LinAlgError",),
            ),
            Slip(
                "fixed cut-off",
                "It takes a matrix of very small numbers for zero. Whether a singular value counts "
                "as zero depends on its size beside the largest one.",
                answer=lambda X, y: np.linalg.pinv(X, rcond=1e-10 / norm(X, 2)) @ y,
            ),
        ),
        hints=(
            "The sum over the singular values, above, is the whole method.",
            "With `full_matrices=False`, `np.linalg.svd` gives three arrays: the u's as columns, "
            "the singular values, and the v's as rows. Loop over k, and skip the tiny values.",
            "That sum is also the pseudoinverse of X times y, and NumPy has a pseudoinverse.",
        ),
    ),
    Function(
        "least_squares_qr",
        cases=_hard_cases,
        steps=_least_squares_qr_steps,
        accepts=public.has_six_digits,
        slips=(
            Slip(
                "cut-off",
                "It passes every case but Filip, where it gets under 6 digits. `lstsq` and `pinv` "
                "drop small singular values, and Filip needs them all. Solve with R directly.",
                answer=lambda X, y: np.linalg.lstsq(X, y)[0],
                when=public.is_cut_off,
            ),
            Slip(
                "forms XᵀX",
                "It cannot tell nearly equal columns apart. That is what forming XᵀX (or RᵀR) "
                "does: it squares the condition number. Work with Q and R alone.",
                answer=lambda X, y: np.linalg.solve(X.T @ X, X.T @ y),
                when=public.lost_the_difference,
                despite=lambda case: case.about == public.FILIP,
                raises=("LinAlgError",),
            ),
            Slip(
                "Gram-Schmidt",
                "Your Q is not orthogonal when columns are nearly equal. Gram-Schmidt is right on "
                "paper but loses that in floating point. `np.linalg.qr` keeps it.",
                answer=_by_gram_schmidt,
                when=public.lost_orthogonality,
                despite=lambda case: case.about == public.FILIP,
            ),
        ),
        hints=(
            "`Q, R = np.linalg.qr(X)` gives Q of shape (n, d) and R of shape (d, d).",
            "The last line of the derivation is a square system. Hand it to `np.linalg.solve`.",
        ),
    ),
]
