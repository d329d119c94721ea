"""The numbers and formulas that the lessons state, computed."""

import numpy as np
import pytest
import sympy as sp

from regressionlab import datasets
from tests import masters
from tests.masters import model

X6 = np.array([0.1, 0.5, 1, 1.5, 2, 2.5])
LABELS = np.array([0.0, 0, 1, 1, 1, 0])


def states(topic, *claims):
    prose = "\n".join(cell.source for cell in masters.read(topic).cells)
    assert [claim for claim in claims if claim not in prose] == []


def pair(values, digits):
    return "({:.{n}f},\\; {:.{n}f})".format(*values, n=digits)


def test_least_squares():
    x, y = vars(datasets.five_points()).values()
    slope, intercept = model("fit_line")(x, y)
    assert (slope, intercept) == pytest.approx((0.9372728, 0.4037871))  # R's lm
    birds = datasets.penguins()
    grams, offset = model("fit_line")(birds.flipper_length_mm, birds.body_mass_g)
    states(
        "01_least_squares",
        f"about {len(x) * model('mse')(y, slope * x + intercept):.1f}.",
        f"{slope:.3f}x + {intercept:.3f}",
        f"only {model('r_squared')(y, slope * x + intercept):.3f}",
        f"R^2 = {model('r_squared')(y, np.polyval(np.polyfit(x, y, 2), x)):.5f}",
        f"about {grams:.0f} g",
        f"near ${round(offset, -2):.0f}$ g",
    )


def test_gradient_descent():
    birds = datasets.penguins()
    X = np.column_stack([np.ones(333), birds.flipper_length_mm, birds.bill_length_mm])
    error = np.sqrt(np.linalg.lstsq(X, birds.body_mass_g)[1][0] / 333)
    first, second = (model("best_epoch")([9, 7, 8, 8, 1], patience) for patience in (2, 3))
    states("03_gradient_descent", f"{error:.0f} g", f"gives {first} with", f"and {second} with")


def test_the_sigmoids_identities():
    z, alpha = sp.symbols("z alpha")
    s = 1 / (1 + sp.exp(-z))
    for zero in (
        s - sp.exp(z) / (1 + sp.exp(z)),
        1 - s - s.subs(z, -z),
        sp.log(s).diff(z) - (1 - s),
        sp.log(1 - s).diff(z) + s,
        s.diff(z) - sp.exp(z) / (1 + sp.exp(z)) ** 2,
        2 * s - 1 - (sp.exp(z) - 1) / (sp.exp(z) + 1),
        sp.log(2 / alpha - 1).diff(alpha) + 2 / (alpha * (2 - alpha)),
    ):
        assert sp.simplify(zero) == 0
    assert s.subs(z, 15.0429 - 0.2322 * 31) > 0.999


def test_gauss_newton():
    rates = np.array([0.10, 0.28, 0.40, 0.40, 0.37, 0.32])
    residuals, jacobian = model("rational_residuals"), model("rational_jacobian")
    walk = model("gauss_newton")
    best = walk(lambda p: residuals(p, X6, rates), lambda p: jacobian(p, X6), [1, 1], 20)[-1]

    def misses(p):
        return LABELS - model("sigmoid")(p[0] + p[1] * X6)

    def flawed(p):
        return model("logistic_jacobian")(p, X6) * np.exp(np.outer(p[0] + p[1] * X6, [0, -2]))

    path = walk(misses, lambda p: model("logistic_jacobian")(p, X6), [1, 1], 30)
    S = np.array([misses(p) @ misses(p) for p in path])
    assert (np.diff(S) > 0).sum() == 1
    assert abs(S[6:14] - 1.36).max() < 0.01
    assert 0 < S[-1] - 1 < 1e-9
    a, b = np.mgrid[-20:20:401j, -20:20:401j][..., None]
    assert (misses((a, b)) ** 2).sum(axis=-1).min() > 1
    states(
        "06_gauss_newton",
        pair(best, 7),
        f"S = {sum(residuals(best, X6, rates) ** 2):.8f}",
        pair(walk(misses, flawed, [1, 1], 1)[1], 6),
        pair(path[1], 6),
        pair(model("logistic_fit")(np.vander(X6, 2, increasing=True), LABELS), 6),
    )


def test_nearest_neighbours():
    X, y = vars(datasets.lattice()).values()
    query = np.array([[-1.2, 0]])
    squares = np.sort(((X - query) ** 2).sum(axis=1))[:6]
    rows = [" | ".join(f"{v:g}" for v in row).replace("-", "−") for row in y.reshape(5, 5)]
    prediction = model("knn_predict")(X, y, query, 4)[0]
    states("07_knn", " | ".join(f"{v:.2f}" for v in squares), f"/4 = {prediction}", *rows)
    t = sp.Symbol("t")
    assert sp.expand(0.2**2 + (t + 1) ** 2 - 0.8**2 - (t - 1) ** 2).subs(t, 0.15) == pytest.approx(
        0, abs=1e-12
    )
    assert np.ptp(datasets.penguins().bill_depth_mm) < 10


def test_duplicates():
    pairs, iris = 100_000 * 99_999 / 2, datasets.iris()
    petals, sepals = (
        150 * model("bayes_error")(part, iris.y) for part in np.hsplit(iris.X, 2)[::-1]
    )
    assert len(np.unique(iris.X, axis=0)) == 149
    assert model("is_functional")(iris.X, iris.y)
    states(
        "09_duplicate_hash",
        f"{pairs / 1e9:.0f} billion",
        f"{pairs / 60e6:.0f} minutes",
        f"about {pairs / 2**32:.2f} collisions",
        f"at least {petals:.0f} flower",
        f"at least {sepals:.0f}.",
    )
