"""What a check says, for each way that an answer can go."""

import functools
import warnings
from decimal import Decimal

import numpy as np
import pytest
import scipy.optimize
import scipy.stats
import sklearn.linear_model
import sympy as sp
from scipy.optimize import minimize_scalar as lowest
from scipy.special import expit as squash
from statsmodels.regression.linear_model import OLS

from regressionlab import datasets, lessons
from regressionlab.checking import Status, limits, plain, showing, try_answer
from regressionlab.checking.forms import to_three_digits

w, Sxx, Sxy = sp.symbols("w Sxx Sxy")


def verdict(name, answer):
    return try_answer(lessons.find(name), answer)


def slope(x, y):
    return x @ y / (x @ x)


@pytest.mark.parametrize(
    "dress",
    [
        *(float, np.float64, np.longdouble, np.array, np.matrix, Decimal, sp.Float, complex),
        *(lambda v: [v], lambda v: (v,), lambda v: np.array([[v]]), lambda v: sp.Matrix([v])),
    ],
)
def test_a_number_passes_in_any_dress(dress):
    assert verdict("origin_slope", lambda x, y: dress(slope(x, y))).right


def test_prints_warnings_and_changed_inputs_pass_unseen(capsys):
    def noisy(x, y, *, extra=1):
        result = slope(x, y)
        print("working")
        warnings.warn("careful", stacklevel=1)
        x[:] = y[:] = np.log(0)
        return result

    assert verdict("origin_slope", noisy).right
    assert capsys.readouterr() == ("", "")


def no_return(y, f):
    np.mean((y - f) ** 2)


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("mse", no_return, "Is a `return` missing?"),
        ("mse", lambda y, f: "1.5", "without quotes"),
        ("mse", lambda y, f: (y - f) ** 2, "of length 3, and should return a single number"),
        ("mse", lambda y, f: (v for v in y), "type generator"),
        ("mse", lambda y, f: 1j, "a complex number"),
        ("mse", lambda y: 0, "`mse(y, y_hat)`"),
        ("mse", 2.25, "`mse(y, y_hat)`"),
        ("fit_line", lambda x, y: 1.0, "should return a sequence of numbers, of length 2"),
        ("fit_line", lambda x, y: (1.0, None), "holds `None`"),
        ("fit_line", lambda x, y: {"slope": 1}, "type dict"),
        ("hat_matrix", [[1, 2, 3], [1, 2]], "different shapes"),
        (
            "hat_matrix",
            np.eye(2),
            "shape (2, 2), and should be an array of numbers, of shape (3, 3)",
        ),
        ("metrics_by_hand", ("9/4", 1.25, 0), "without quotes"),
        ("penalty_threshold", w + 1, "a formula with symbols"),
        ("origin_derivative", "2*w*Sxx", "a string, not a SymPy expression in `w`, `Sxx`, `Sxy`"),
        ("origin_derivative", sp.Symbol("S_xx") * w, "the symbol `S_xx`"),
        ("symmetric_derivative", 2 * sp.Function("sigma")(w) - 1, "the symbol `sigma`"),
        ("origin_derivative", sp.Eq(w, Sxy), "right-hand side"),
        ("origin_derivative", lambda w: w, "a function"),
        ("unit_change", 3, 'one of `"a"`, `"b"`, `"c"`'),
    ],
)
def test_form_is_told_apart_from_substance(name, answer, words):
    found = verdict(name, answer)
    assert found.status is Status.FORM
    assert words in found.message


def test_a_crash_quotes_the_students_own_line():
    def inner(v):
        return np.linalg.inv(v)

    found = verdict("mse", lambda y, f: inner(y))
    assert found.status is Status.CRASHED
    assert "`return np.linalg.inv(v)` raised `LinAlgError`" in found.message


def test_an_unwritten_callee_is_named():
    def origin_slope(x, y):
        raise NotImplementedError()

    def fit_line(x, y):
        return origin_slope(x, y), 0

    assert verdict("origin_slope", origin_slope).status is Status.NOT_ATTEMPTED
    assert "calls `origin_slope`, which is not written" in verdict("fit_line", fit_line).message


def test_an_unknown_mistake_gets_the_smallest_input_and_its_prints():
    def tripled(y, f):
        print("rows:", len(y))
        return 3 * np.abs(y - f).mean()

    found = verdict("mae", tripled)
    details = dict(found.details)
    assert "3 times" in found.message
    assert details["y"].count(",") == 2
    assert details["It printed"] == "rows: 3\n"
    assert float(details["Your result"]) == pytest.approx(3 * float(details["Expected"]))


def test_a_derivation_is_followed_line_by_line():
    lines = [-2 * (Sxy - w * Sxx), 2 * w * Sxx - 2 * Sxy, 2 * w * Sxx - Sxy, 2 * (w * Sxx - Sxy)]
    found = verdict("origin_derivative", lines)
    details = dict(found.details)
    point = {sp.Symbol(k): float(v) for k, v in (p.split(" = ") for p in details["At"].split(", "))}
    assert found.message.startswith("Line 3 does not follow from line 2")
    assert float(details["Line 3 gives"]) == pytest.approx(lines[2].subs(point))
    assert float(details["Line 2 gives"]) == pytest.approx(lines[1].subs(point))
    assert sp.latex(lines[2], mul_symbol=r"\,") + r" \quad \leftarrow" in showing.as_latex(found)[2]


@pytest.mark.parametrize(
    ("given", "true", "passes"),
    [
        *((-0.0286, -1 / 35, True), (-0.029, -1 / 35, False), (0.333, 1 / 3, True)),
        *((1.13, 1.125, True), (1.12, 1.125, True), (1.01, 1, False), (1235, 1234.6, True)),
        *((9e-7, 0, True), (2e-6, 0, False), (np.nan, 1, False)),
    ],
)
def test_three_significant_digits(given, true, passes):
    assert to_three_digits(given, true) == passes


def imports_inside(x, y):
    from sklearn.linear_model import LinearRegression

    return LinearRegression(fit_intercept=False).fit(x[:, None], y).coef_


def through_a_helper(x, y):
    return imports_inside(x, y)


def never_calls_it(x, y):
    """Not sklearn, nor scipy.optimize."""
    import sklearn.metrics  # noqa: F401

    return scipy.stats.linregress([*x, *-x], [*y, *-y]).slope


def expit(z):
    return 1 / (1 + np.exp(-z))


@pytest.mark.parametrize(
    ("name", "answer", "library"),
    [
        ("origin_slope", imports_inside, "scikit-learn"),
        ("origin_slope", through_a_helper, "scikit-learn"),
        ("origin_slope", lambda x, y: lowest(lambda v: sum((y - v * x) ** 2)).x, "scipy.optimize"),
        ("least_squares", lambda X, y: scipy.optimize.lsq_linear(X, y).x, "scipy.optimize"),
        ("least_squares", lambda X, y: scipy.optimize.nnls(X, y)[0], "scipy.optimize"),
        ("ridge_fit", functools.partial(sklearn.linear_model.ridge_regression), "scikit-learn"),
        (
            "mse",
            lambda y, f: to_three_digits(y, f).sum(),
            "regressionlab",
        ),
        ("mse", lambda y, f: len(datasets.penguins().sex), "datasets"),
        ("mse", lambda y, f: len(datasets.five_points().x), "datasets"),
        ("least_squares", lambda X, y: OLS(y, X).fit().params, "statsmodels"),
        ("sigmoid", lambda z: squash(z), "SciPy's expit"),
        ("sigmoid", lambda z: scipy.stats.logistic.cdf(z), "SciPy's logistic"),
    ],
)
def test_a_ruled_out_library_is_named(name, answer, library):
    found = verdict(name, answer)
    assert not found.right
    assert f"hands the job to {library}" in found.message


def test_nothing_else_is_ruled_out():
    assert verdict("origin_slope", never_calls_it).right
    assert verdict("sigmoid", lambda z: expit(z)).right


def endless(y, f):
    while True:
        print("again")


def swallows(y, f):
    while True:
        try:
            while True:
                try:
                    while True:
                        pass
                except BaseException:
                    pass
        except BaseException:
            pass


def hoards(y, f):
    kept = []
    while True:
        kept.append(np.ones(10**6))


@pytest.mark.parametrize(
    ("answer", "limit", "value", "words"),
    [
        (endless, "SECONDS", 0.2, "too long"),
        (swallows, "SECONDS", 0.2, "too long"),
        (hoards, "BYTES", 10**8, "memory kept growing"),
    ],
)
def test_a_runaway_is_stopped_and_the_next_check_works(monkeypatch, answer, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    found = verdict("mse", answer)
    assert found.status is Status.CRASHED
    assert words in found.message
    assert len(showing.as_text(found)) < 5000
    assert verdict("origin_slope", slope).right


def test_the_students_text_stays_text():
    def marked_up(y, f):
        raise ValueError("<b>bold</b>")

    assert "<b>" not in showing.as_html(verdict("mse", marked_up))


@pytest.mark.parametrize(
    "text", ['{"$": "array", "dtype": "O", "shape": [1], "data": "AAAAAAAAAAA="}', '{"$": "eval"}']
)
def test_only_plain_data_can_be_decoded(text):
    with pytest.raises(KeyError):
        plain.loads(text)
