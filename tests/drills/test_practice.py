"""Each problem is solved here from its question alone, with the masters' model solutions."""

import re
from fractions import Fraction

import numpy as np
import pytest

from regressionlab import datasets, lessons, practice
from regressionlab.checking import try_answer
from regressionlab.drills import pose
from tests.masters import model


def tuples(text):
    found = re.findall(r"\(([-\d./, ]+)\)", text)
    return [np.array([float(Fraction(v)) for v in group.split(", ")]) for group in found]


def metrics(text):
    x, y = tuples(text)
    line = np.polyval([int(v) for v in re.search(r"= (-?\d)x \+ (\d)", text).groups()], x)
    return [model(name)(y, line) for name in ("mse", "mae", "r_squared")]


def one_point(fit):
    def solve(text):
        x, y, alpha = map(float, re.findall(r"\d+", text))
        assert x != 2
        return model(fit)(np.array([[x]]), np.array([y]), alpha)[0]

    return solve


def neighbors(text):
    return model("knn_predict")(*vars(datasets.lattice()).values(), np.array(tuples(text)), 4)


def slope_error(text):
    x, y = tuples(text)
    error = model("standard_errors")(np.vander(x, 2), y)[0]
    return error**2 * len(x) * x.var(), error


def lines(text):
    (w,), levels = tuples(text), np.array(["Adelie", "Chinstrap", "Gentoo"])
    name, at = re.search(r"for a (\w+) minus.* x = (\d)", text).groups()
    x, labels = np.array([0, 1, int(at), int(at)]), np.array([name, name, name, "Adelie"])
    start, next_one, its, baseline = model("interaction_design")(x, labels, levels) @ w
    return next_one - start, start, its - baseline


SOLVERS = {
    "slope_error_by_hand": slope_error,
    "lines_by_hand": lines,
    "metrics_by_hand": metrics,
    "predictions_by_hand": lambda text: np.array(tuples(text)[:-1]) @ tuples(text)[-1],
    "cross_entropy_by_hand": lambda text: model("cross_entropy")(*tuples(text)) / np.log(2),
    "split_scores_by_hand": lambda t: [model("split_score")(*tuples(t), c) for c in range(4)],
    "ridge_minimizer": one_point("ridge_fit"),
    "lasso_minimizer": one_point("lasso_fit"),
    **dict.fromkeys(["line_a", "line_b", "line_c", "line_d"], neighbors),
}


DRILLS = [
    pytest.param(lesson, name, id=name)
    for lesson in lessons.installed().values()
    for name in lesson.offers("practice")
]
NAMES = [drill.id for drill in DRILLS]


@pytest.mark.parametrize(("lesson", "name"), [drill for drill in DRILLS if drill.id in SOLVERS])
def test_practice(lesson, name, capsys):
    questions, graded = set(), model(name)
    for seed in range(len(lesson.offers("practice")[name])):
        problem = pose(name, seed)
        questions.add(problem.question)
        answer = np.array(SOLVERS[name](problem.question))
        problem.check(answer)
        assert capsys.readouterr().out == f"✓ `{name}`: right\n"
        assert not try_answer(problem.key, answer + 50).right
        if not seed:  # showing a wrong answer may draw a picture, which is slow
            problem.check(answer + 50)
            assert capsys.readouterr().out.startswith("✗")
        problem.steps()
        steps = re.findall(r"-?\d+(?:\.\d+|/\d+)?", capsys.readouterr().out)
        shown = np.array([float(Fraction(number)) for number in steps])
        assert all(np.isclose(shown, value, rtol=1e-3).any() for value in answer.ravel())

        if name.startswith("line_"):
            asked = lesson.key(name).cases[0].queries
            assert not (problem.key.cases[0].queries[:, None] == asked).all(axis=2).any()
        elif name.endswith("by_hand") and answer.size > 1:
            assert not np.array_equal(answer, graded)
    assert len(questions) >= 12


def test_no_problem_comes_again_before_the_others_have():
    assert len({pose("metrics_by_hand").question for _ in range(24)}) == 24


def test_practice_asks_its_question_or_lists_what_there_is(capsys):
    assert practice(NAMES[-1]).question in capsys.readouterr().out
    with pytest.raises(LookupError, match=f"Choose from: {NAMES[0]}"):
        practice("no_such_drill")


@pytest.mark.skipif("metrics_by_hand" not in NAMES, reason="that drill has been removed")
def test_a_right_r_squared_is_not_blamed():
    """R² can be all but the squared correlation, and then that slip would say nothing true."""
    for seed in range(24):
        problem = pose("metrics_by_hand", seed)
        mse, _, r_squared = metrics(problem.question)
        verdict = try_answer(problem.key, (mse, 0, float(f"{r_squared:.3g}")))
        assert verdict.message.endswith("The first to redo is the MAE.")
