"""Exercises of 06_gauss_newton."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from regressionlab.checking import Case, Choice, Function, Slip, Step, made_by, model
from regressionlab.checking.draws import matrix, numbers, orthogonal_to, other_units, with_integers

from . import public


def _points(rng: Generator) -> Iterator[tuple[Any, Any]]:
    """Parameters and points of each sign, far from any pole. The last points are whole."""
    p = np.array([rng.integers(12, 20), rng.integers(3, 9)]) / 10
    yield p, np.sort(rng.choice(np.arange(11, 30), 3, replace=False)) / 10
    yield p * [-1, 1], np.array([-0.5, rng.integers(30, 50) / 10])
    yield p * [1, -2.5], np.array([-20.5])
    yield p * [-1, -1], rng.permutation([-6.0, -2, 0, 1, 1, 3])


def _residual_cases(rng: Generator) -> Iterator[Case]:
    for p, x in _points(rng):
        case = Case(p=p, x=x, y=numbers(rng, len(x), 2, 5, decimals=int(len(x) < 6)))
        yield from [case] if len(x) < 6 else with_integers(case, "x", "y")
    yield from other_units(case, "y", inverse="p")


def _rational_cases(rng: Generator) -> Iterator[Case]:
    *cases, last = (Case(p=p, x=x) for p, x in _points(rng))
    yield from (*cases, *with_integers(last, "x"), *other_units(last, "p", power=-2))


def _logistic_cases(rng: Generator) -> Iterator[Case]:
    *cases, last = (Case(p=p, x=x) for p, x in _points(rng))
    yield from (*cases, *with_integers(last, "x"))
    yield Case(about="a + bx is far from 0", p=np.array([0, 17.3]), x=np.array([-1.0, 1]))


def _flawed(power: int) -> Any:
    """The Jacobian, with its second column multiplied by this power of eᶻ."""

    def jacobian(p: Any, x: Any) -> Any:
        z = p[0] + p[1] * x
        slopes = -np.exp(z) / (1 + np.exp(z)) ** 2
        return np.column_stack([slopes, slopes * x * np.exp(power * z)])

    return jacobian


def _step_cases(rng: Generator) -> Iterator[Case]:
    for rows, columns in ((3, 2), (3, 3), (2, 1)):
        J, step = matrix(rng, rows, columns), numbers(rng, columns)
        yield Case(r=(orthogonal_to(J, numbers(rng, rows)) - J @ step).round(1), J=J)
    J, r = matrix(rng, 12, 4, decimals=0), numbers(rng, 12, decimals=0)
    yield from with_integers(case := Case(r=r, J=J), "r", "J")
    yield from other_units(case, "r")


def _labels(curve: str, x: Any, best: Any, noise: Any) -> Any:
    """Those whose least-squares fit is `best`."""
    shape = public.CURVES[curve]
    return shape.value(best, x) + orthogonal_to(np.column_stack(shape.slopes(best, x)), noise)


def _functions(curve: str, x: Any, y: Any, origin: Any = 0.0) -> dict[str, Any]:
    return {
        "residuals": made_by(public.Residuals, curve, x, y, origin),
        "jacobian": made_by(public.Jacobian, curve, x, origin),
    }


def _iteration_cases(rng: Generator) -> Iterator[Case]:
    def case(curve: str, best: Any, start: Any, steps: int, about: str = "") -> Case:
        x, best = np.array([0.5, 1, 2, 3, 4]), best + numbers(rng, len(best), 0, 0.04, decimals=2)
        y = _labels(curve, x, best, numbers(rng, 5, 0.1, 0.3) / 4)
        return Case(
            about=about, **_functions(curve, x, y), start=np.array(start, float), steps=steps
        )

    yield from with_integers(case("saturation", [4.4, 1.5], [3, 1], 2), "start")
    yield case("saturation", [3.6, 1.4], [2.5, 1], 0)
    yield case("growth", [-4, -0.5], [-2, -0.9], 2, "the first step raises the loss")
    yield case("decay", [3.5, 0.8, 1.5], [3, 1, 2e-7], 9)


def _overwritten(*inputs: Any, kept: int) -> Any:
    path = model.gauss_newton(*inputs)
    path[kept:] = path[-1]
    return path


def _difference_cases(rng: Generator) -> Iterator[Case]:
    for curve, signs, count, about in (
        ("growth", [1, 1], 3, ""),
        ("growth", [-1, -1], 2, ""),
        ("decay", [1, 1, 0], 5, "one parameter is 0"),
        ("decay", [30, 1, -30], 2, "there are more parameters than residuals"),
    ):
        x, p = np.arange(1, count + 1) / 2, abs(numbers(rng, len(signs), 0.4, 1.2)) * signs
        residuals = made_by(public.Residuals, curve, x, numbers(rng, count))
        yield Case(about=about, residuals=residuals, p=p)


def _by_proportional_nudges(residuals: Any, p: Any) -> Any:
    nudges = np.diag(1e-6 * p)
    return np.column_stack([(residuals(p + h) - residuals(p - h)) / (2 * h.sum()) for h in nudges])


def _damping_cases(rng: Generator) -> Iterator[Case]:
    # Fixed problems on which every usual schedule for λ converges. A draw only moves them.
    x, noise = np.array([0.5, 1, 2, 3, 4]), np.array([0.1, -0.1, 0.05, 0.1, -0.1])
    for curve, points, best, start in (
        ("saturation", x, [5, 1], [4, 2]),
        ("decay", x, [3, 0.8, 1], [2, 1, 0.5]),
        ("growth", x, [400, -0.5], [50, -3]),  # steep: even from λ = 10, a step must be refused
        ("saturation", x, [5, 1], [1, 10]),
        ("arctan", np.arange(-2.0, 3), [1, 1.5], [4, 4]),
    ):
        is_first, is_last = start == [4, 2], curve == "arctan"
        origin = rng.integers(6, 13, len(best)) / 4
        origin = origin.round() if is_first else -origin - 1.5 if is_last else origin
        y = _labels(curve, points, np.array(best, dtype=float), noise)
        r, J = public.Residuals(curve, points, y)(start), public.Jacobian(curve, points)(start)
        facts = {"undamped step": np.linalg.lstsq(J, -r)[0]}
        case = Case(facts=facts, **_functions(curve, points, y, origin), start=start + origin)
        yield from with_integers(case, "start") if is_first else [case]


def _damped(
    residuals: Any, jacobian: Any, p: Any, *, damping: float = 1e-3, takes_all: bool = False
) -> Any:
    for _ in range(30):
        r, J = residuals(p), jacobian(p)
        step = np.linalg.solve(J.T @ J + damping * np.eye(len(p)), -J.T @ r)
        is_lower = np.sum(residuals(p + step) ** 2) < np.sum(r**2)
        damping *= 0.1 if is_lower else 10
        if is_lower or takes_all:
            p = p + step
    return p


def _of_the_model(name: str) -> Slip:
    return Slip(
        "sign",
        "This is the Jacobian of the model. A residual is y minus the model.",
        answer=lambda *inputs: -getattr(model, name)(*inputs),
    )


def _transposed(name: str) -> Slip:
    return Slip(
        "transposed",
        "The entries are right, but transposed. Use a row for each point and a column for each "
        "parameter.",
        answer=lambda *inputs: getattr(model, name)(*inputs).T,
    )


def _rational_residuals_steps(p: Any, x: Any, y: Any) -> Iterator[Step]:
    yield Step("the denominators", p[0] + p[1] * x**2)
    yield Step("the predictions", x / (p[0] + p[1] * x**2))


def _rational_jacobian_steps(p: Any, x: Any) -> Iterator[Step]:
    by_a, by_b = model.rational_jacobian(p, x).T
    yield Step("the model's denominators", p[0] + p[1] * x**2)
    yield Step("the derivatives by a", by_a)
    yield Step("the derivatives by b", by_b)


def _gauss_newton_step_steps(r: Any, J: Any) -> Iterator[Step]:
    yield Step("the matrix of the normal equations", J.T @ J)
    yield Step.of_either_sign("their right-hand side", -J.T @ r)


def _gauss_newton_steps(residuals: Any, jacobian: Any, start: Any, steps: int) -> Iterator[Step]:
    iterates = model.gauss_newton(residuals, jacobian, start, steps)
    if steps > 0:
        yield Step("the residuals at the start", residuals(start))
        yield Step.of_either_sign("the first step", iterates[1] - iterates[0])
        yield Step("the parameters after it", iterates[1])
    if steps > 1:
        yield Step("the residuals there", residuals(iterates[1]))
        yield Step("the parameters after two steps", iterates[2])


def _numeric_jacobian_steps(residuals: Any, p: Any) -> Iterator[Step]:
    J = model.numeric_jacobian(residuals, p)
    yield Step("the slopes along the first parameter", J[:, 0])
    if len(p) > 1:
        yield Step("the slopes along the last parameter", J[:, -1])


def _logistic_jacobian_steps(p: Any, x: Any) -> Iterator[Step]:
    scores = p[0] + p[1] * x
    chances = 1 / (1 + np.exp(-scores))
    yield Step.of_either_sign("the scores", scores)
    yield Step("the curve's heights", chances)
    yield Step.of_either_sign("its slopes with respect to the score", chances * (1 - chances))


def _levenberg_marquardt_steps(residuals: Any, jacobian: Any, start: Any) -> Iterator[Step]:
    r, J = residuals(start), jacobian(start)
    plain, scaled = (J.T @ J + 1e-3 * added for added in (np.eye(len(start)), np.diag(sum(J**2))))
    step, other = (-np.linalg.lstsq(matrix, J.T @ r, rcond=0)[0] for matrix in (plain, scaled))
    after, other_after = (np.sum(residuals(start + delta) ** 2) for delta in (step, other))
    yield Step("the sum of squares at the start", r @ r)
    yield Step("the first damped matrix", plain, (scaled,))
    yield Step("the first step that is tried", step, (other, -step, -other))
    yield Step("the sum of squares after that step", after, (other_after,))


EXERCISES = [
    Function(
        "rational_residuals",
        cases=_residual_cases,
        steps=_rational_residuals_steps,
        slips=(
            Slip(
                "sign",
                "The sign is reversed. In this course a residual is y minus the prediction.",
                answer=lambda p, x, y: x / (p[0] + p[1] * x**2) - y,
            ),
        ),
        hints=("`a, b = p` unpacks the parameters.", "Arithmetic on `x` works on every point."),
    ),
    Function(
        "rational_jacobian",
        cases=_rational_cases,
        steps=_rational_jacobian_steps,
        slips=(
            _of_the_model("rational_jacobian"),
            Slip(
                "x squared",
                "The second column is short of a factor x. The chain rule brings x², and the "
                "numerator had an x already.",
                answer=lambda p, x: np.column_stack([x, x**2]) / np.c_[p[0] + p[1] * x**2] ** 2,
            ),
            Slip(
                "unsquared",
                "The denominator's power is too low. What is the derivative of 1/u?",
                answer=lambda p, x: np.column_stack([x, x**3]) / np.c_[p[0] + p[1] * x**2],
            ),
            _transposed("rational_jacobian"),
        ),
        hints=(
            "Call the denominator u, so that the residual is y − x/u. Differentiate that in u.",
            "Multiply by ∂u/∂a for the first column, and by ∂u/∂b for the second.",
            "`np.column_stack([first, second])` puts them side by side.",
        ),
    ),
    Function(
        "gauss_newton_step",
        cases=_step_cases,
        steps=_gauss_newton_step_steps,
        slips=(
            Slip(
                "sign",
                "Your step goes the opposite way. Jδ should cancel r, not equal it.",
                answer=lambda r, J: np.linalg.lstsq(J, r)[0],
            ),
            Slip(
                "gradient step",
                "Your step is along the gradient Jᵀr. Gauss-Newton also solves a linear system, "
                "which allows for the curvature.",
                answer=lambda r, J: -J.T @ r,
                when=public.is_along_the_gradient,
                despite=lambda case: case.J.shape[1] == 1,  # any step is along the gradient
            ),
        ),
        hints=(
            "Compare ‖r + Jδ‖ with ‖y − Xw‖. What plays the part of X, and what of y?",
            "`np.linalg.lstsq(X, y)[0]` minimises ‖y − Xw‖.",
        ),
    ),
    Function(
        "gauss_newton",
        cases=_iteration_cases,
        steps=_gauss_newton_steps,
        picture=public.draw_iterates,
        slips=(
            Slip(
                "stale Jacobian",
                "The first step is right, but later ones reuse its Jacobian. Compute it afresh "
                "at each iterate.",
                answer=lambda residuals, jacobian, start, steps: model.gauss_newton(
                    residuals, lambda p: jacobian(start), start, steps
                ),
            ),
            Slip(
                "no start",
                "These are the iterates after each step. Put `start` before them, as row 0.",
                answer=lambda *inputs: model.gauss_newton(*inputs)[1:],
                despite=lambda case: case.steps == 0,
            ),
            Slip(
                "same row",
                "Your rows are all the last iterate. `p += ...` changes the very array that you "
                "have stored, so store a copy, or write `p = p + ...`.",
                answer=lambda *inputs: _overwritten(*inputs, kept=0),
                also=(lambda *inputs: _overwritten(*inputs, kept=1),),
                despite=lambda case: case.start.dtype == int,
            ),
        ),
        hints=(
            "Keep a list that begins with `np.array(start, dtype=float)`.",
            "At each step call both functions on the latest iterate, and append it plus your step.",
        ),
    ),
    Function(
        "numeric_jacobian",
        cases=_difference_cases,
        steps=_numeric_jacobian_steps,
        tolerance=1e-3,
        slips=(
            _transposed("numeric_jacobian"),
            Slip(
                "half the width",
                "Every entry is twice what it should be. How far apart are p − h and p + h?",
                answer=lambda residuals, p: 2 * model.numeric_jacobian(residuals, p),
            ),
            Slip(
                "step of zero",
                "It fails only where a parameter is 0. A nudge in proportion to it is 0 too, "
                "which gives 0 / 0.",
                answer=_by_proportional_nudges,
            ),
        ),
        hints=(
            "The rows of `h * np.eye(len(p))` are the nudges, one for each parameter.",
            "Each nudge gives one column. Collect them in a list for `np.column_stack`.",
        ),
    ),
    Choice(
        "logistic_jacobian_flaw",
        questions=(
            {
                "1": "Line 1 is the residual, with σ written out.",
                "2": "Line 2 is right: the quotient rule gives it.",
                "3": "Line 3 is right, and the first column agrees with the finite differences.",
            },
        ),
        hints=(
            "Which column disagrees with your `numeric_jacobian`?",
            "By the chain rule, each column is line 2 times the derivative of z.",
        ),
    ),
    Function(
        "logistic_jacobian",
        cases=_logistic_cases,
        steps=_logistic_jacobian_steps,
        slips=(
            Slip(
                "the flaw",
                "The second column has the worked solution's flaw: it is off by a factor of "
                "e^(−2z), or its inverse. Both columns should share the same ∂r/∂z.",
                answer=_flawed(-2),
                also=(_flawed(2),),
            ),
            _of_the_model("logistic_jacobian"),
            _transposed("logistic_jacobian"),
        ),
        hints=(
            "Compute z, then σ(z), then ∂r/∂z, once for all the points.",
            "Multiply by ∂z/∂a for the first column, and by ∂z/∂b for the second.",
        ),
    ),
    Function(
        "levenberg_marquardt",
        cases=_damping_cases,
        steps=_levenberg_marquardt_steps,
        tolerance=5e-4,
        picture=public.draw_curve,
        slips=(
            Slip(
                "sign",
                "Your very first trial step points uphill, which no λ can mend. Check the sign in "
                "the system for δ, and that δ is added to p.",
                answer=lambda residuals, jacobian, start: _damped(
                    residuals, lambda p: -jacobian(p), start
                ),
                when=public.points_uphill,
            ),
            Slip(
                "no damping",
                "Your first move is the full Gauss-Newton step, which can "
                "overshoot. Add the damping term to JᵀJ.",
                answer=lambda *inputs: _damped(*inputs, damping=0, takes_all=True),
                when=public.is_undamped,
                raises=("LinAlgError",),
            ),
            Slip(
                "never moves",
                "It returns the start unchanged, and its trial steps get no shorter. After a step "
                "is refused, λ must grow, and so it must begin above 0.",
                answer=lambda *inputs: _damped(*inputs, damping=0),
                when=public.never_shortens,
            ),
            Slip(
                "uphill",
                "You move to points where the loss is higher. When a step goes uphill, raise λ "
                "and stay where you are.",
                answer=lambda *inputs: _damped(*inputs, takes_all=True),
                when=public.goes_uphill,
                raises=("LinAlgError",),
            ),
        ),
        hints=(
            "Each pass of the loop proposes a step, and then either takes it or does not.",
            "Compare the sum of squared residuals at p + δ with that at p. Take the step only if "
            "it is lower, which also refuses `nan`.",
            "Divide λ by 10 after a success, and multiply it by 10 after a failure.",
        ),
    ),
]
