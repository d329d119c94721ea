"""The numbers and formulas that the lessons state, computed."""

import csv
import re

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from regressionlab import datasets, lessons
from regressionlab.checking.draws import with_ones
from tests import masters
from tests.masters import model

X6 = np.array([0.1, 0.5, 1, 1.5, 2, 2.5])
LABELS = np.array([0.0, 0, 1, 1, 1, 0])


def about(topic):
    return pytest.mark.skipif(topic not in lessons.installed(), reason=f"there is no {topic}")


def prose(topic):
    return "\n".join(cell.source for cell in masters.read(topic).cells)


def states(topic, *claims):
    text = prose(topic)
    assert [claim for claim in claims if claim not in text] == []


def from_latex(text):
    """Enough for a line of an `aligned` block."""
    if text.startswith(r"\frac{d}{dz}"):
        return from_latex(text.removeprefix(r"\frac{d}{dz}")).diff("z")
    text = re.sub(r"\\ln (\\sigma\(z\))", r"\\ln(\1)", text).replace(r"\big", "")
    names = {"sigma": lambda z: 1 / (1 + sp.exp(-z))}
    return sp.sympify(text.replace("\\", "").strip(" .,"), names)


def equations(topic, pattern):
    """The two sides of each equation that starts like this, as the lesson writes them."""
    lines = [line for line in prose(topic).splitlines() if "&=" in line and re.match(pattern, line)]
    return [tuple(map(from_latex, line.split("&="))) for line in lines]


def pair(values, digits):
    return "({:.{n}f},\\; {:.{n}f})".format(*values, n=digits)


@about("01_least_squares")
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


@about("03_gradient_descent")
def test_gradient_descent():
    birds = datasets.penguins()
    X = np.column_stack([np.ones(333), birds.flipper_length_mm, birds.bill_length_mm])
    error = np.sqrt(np.linalg.lstsq(X, birds.body_mass_g)[1][0] / 333)
    first, second = (model("best_epoch")([9, 7, 8, 8, 1], patience) for patience in (2, 3))
    states("03_gradient_descent", f"{error:.0f} g", f"gives {first} with", f"and {second} with")


@about("05_logistic_loss")
def test_logistic_loss():
    sides = equations("05_logistic_loss", r"1 - \\sigma\(z\)|\\frac{d}{dz}")
    assert [sp.simplify(left - right) for left, right in sides] == [0, 0, 0]
    launches = datasets.challenger()
    a, b = model("logistic_fit")(with_ones(launches.temp_F), launches.any_damage)
    risk = np.floor(1000 * model("sigmoid")(a + 31 * b)) / 10
    states("05_logistic_loss", f"{a:.4f} - {-b:.4f}", f"31 °F above {risk}%")
    stated = re.search(r"Its derivative is \$(.*) < 0", prose("05_logistic_loss"))[1]
    minimizer = model("penalized_minimizer")
    (alpha,) = minimizer.free_symbols
    slope = sp.sympify(stated.replace(r"\alpha(", "a*(").replace(r"\alpha", "a"), {"a": alpha})
    assert sp.simplify(slope - minimizer.diff(alpha)) == 0


@about("06_gauss_newton")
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


@about("07_knn")
def test_nearest_neighbours():
    X, y = vars(datasets.lattice()).values()
    query = np.array([[-1.2, 0]])
    squares = np.sort(((X - query) ** 2).sum(axis=1))[:6]
    rows = [" | ".join(f"{v:g}" for v in row).replace("-", "−") for row in y.reshape(5, 5)]
    prediction = model("knn_predict")(X, y, query, 4)[0]
    states("07_knn", " | ".join(f"{v:.2f}" for v in squares), f"/4 = {prediction}", *rows)
    ((left, right),) = equations("07_knn", r"0\.2\^2")
    assert sp.solve(left - right) == pytest.approx(model("neighbor_changes")[:1])
    grams = re.search(r"(\d+) g counts for more than the whole range", prose("07_knn"))[1]
    assert np.ptp(datasets.penguins().bill_depth_mm) < int(grams)


@about("09_duplicate_hash")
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


@about("10_uncertainty")
def test_uncertainty():
    birds, longley = datasets.penguins(), datasets.nist("Longley")
    table = with_ones(birds.flipper_length_mm), birds.body_mass_g
    low, high = model("confidence_intervals")(*table, 0.95)[1]
    gnp = longley.certified[2] / model("standard_errors")(with_ones(longley.x), longley.y)[2]
    rows = re.findall(r"\| \$[xy]\$ \|(.*)\|", prose("10_uncertainty"))
    x, y = (np.array(row.split("|"), float) for row in rows)
    assert model("slope_error_by_hand")[1] == pytest.approx(stats.linregress(x, y).stderr)
    states(
        "10_uncertainty",
        f"{(low + high) / 2:.2f}, give or take {model('standard_errors')(*table)[1]:.2f}",
        f"{low:.1f} to {high:.1f} g per mm",
        f"t = {stats.norm.ppf(0.975):.2f}$",
        "these points is ${:.0f}x + {:.0f}$".format(*np.polyfit(x, y, 1)),
        f"about {np.linalg.inv([[1, 0.99], [0.99, 1]])[0, 0] ** 0.5:.0f} at 0.99",
        f"negative, and only {-gnp:.2f} standard errors",
        f"R^2 = {np.corrcoef(longley.x[:, 1], longley.y)[0, 1] ** 2:.3f}",
        f"with the year is {np.corrcoef(longley.x.T)[1, 5]:.3f}",
    )


@about("11_real_data")
def test_real_data():
    with open(datasets.field_notes(), encoding="utf-8") as file:
        notes = list(csv.DictReader(file))
    columns = ([row[name] for row in notes] for name in ("flipper_length_mm", "body_mass_g"))
    x, y = map(model("to_numbers"), columns)
    x, y = x[~np.isnan(x + y)], y[~np.isnan(x + y)]
    bad, birds = model("leverages")(with_ones(x)).argmax(), datasets.penguins()
    mended = np.where(x == x[bad], 10 * x, x)
    bills = np.array([birds.bill_length_mm, birds.bill_depth_mm])
    within = [np.polyfit(*bills[:, birds.species == s], 1)[0] for s in np.unique(birds.species)]
    line = np.polyfit(birds.flipper_length_mm, birds.body_mass_g, 1, full=True)
    states(
        "11_real_data",
        f"records of {len(notes)} penguins",
        f"The slope is {np.polyfit(x, y, 1)[0]:.1f}. One row in {len(x)}",
        f"flippers of {x[bad]} mm",
        f"That is {model('huber_fit')(with_ones(x), y, 500)[1]:.1f}, where the mended file gives "
        f"{np.polyfit(mended, y, 1)[0]:.1f}",
        f"the slope is ${np.polyfit(*bills, 1)[0]:.3f}$",
        "${:.3f}$, ${:.3f}$ and ${:.3f}$".format(*within),
        f"gets about {round(np.sqrt(line[1][0] / 333), -1):.0f} g",
        f"below {lessons.lesson_of('predict_mass').module('data').PASS_MARK} g",
    )
    errors = [
        np.sqrt(np.mean((model("predict_mass")(**case.inputs) - case.expected) ** 2))
        for case in lessons.find("predict_mass").cases
    ]
    states("11_real_data", f"under {np.ceil(max(errors) / 10) * 10:.0f} g is possible")
