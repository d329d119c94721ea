"""What a verdict says of a mistake that no slip names, and what it must not say."""

import numpy as np
import pytest
import sympy as sp

from regressionlab import lessons
from regressionlab.checking import Case, Key, Status, judge, limits, run, showing, try_answer
from regressionlab.checking.key import KnownSlip
from regressionlab.checking.plain import Outcome
from tests.checking.bugs import cell

TABLE = np.arange(1.0, 13).reshape(4, 3)


def doubling(*inputs, **options):
    cases = [x if isinstance(x, Case) else Case(2 * x, x=x) for x in inputs]
    return Key("double", "function", cases, **options)


def verdict(key, answer):
    return try_answer(lessons.find(key) if isinstance(key, str) else key, answer)


@pytest.mark.parametrize(
    ("x", "answer", "words"),
    [
        (TABLE, lambda x: 2 * x + (x > 7), "row 2 is the first that differs (right: 2 of 4)"),
        (TABLE, lambda x: 2 * x + [0, 5, 0], "column 1 is the first that differs (right: 2 of 3)"),
        (TABLE[0], lambda x: 2 * x + [0, 0, 1], "entry 2 is the first"),
        (TABLE, lambda x: 2 * x[::-1], "in the wrong order"),
        (TABLE, lambda x: 2.001 * x + 1e-4, "close"),
        (TABLE * 1e-6, lambda x: 6 * x, "3 times"),
    ],
)
def test_it_says_how_a_result_differs(x, answer, words):
    assert words in verdict(doubling(x), answer).message


def test_it_says_which_kind_of_input_fails():
    found = verdict(doubling(1.0, -2.0, 3.0, -4.0), lambda x: 2 * abs(x))
    assert found.message.endswith("It passes 2 of 4 cases.")  # their signs could be chance
    large = [Case(2 * x, about="x is large", x=x) for x in (50.0, 90.0)]
    assert "only where x is large" in verdict(doubling(1.0, *large), lambda x: 2).message
    assert "only where" not in verdict(doubling(*large), lambda x: 100).message


def test_a_return_is_missing_only_where_there_is_none():
    def prints(x):
        print(2 * x)

    def gives_up(x):
        best = None
        return best

    assert "`return` missing" in verdict(doubling(1.0), prints).message
    for answer in (gives_up, lambda x: [x].sort(), lambda x: 2 * x if x < 2 else None):
        found = verdict(doubling(1.0, 3.0), answer)
        assert "returns `None`" in found.message
        assert "missing" not in found.message


def test_an_excused_case_cannot_name_a_slip():
    def half(x):
        return x * float(1 // int(x) >= 0)

    raising = KnownSlip("half", "", [[1.0], [0.0]], raises=("ZeroDivisionError",))
    for slip in (raising, KnownSlip("half", "", [[1.0], None])):
        exercise = doubling(1.0, 0.0, slips=[slip])
        assert verdict(exercise, half).slip == "half"
        assert not verdict(exercise, lambda x: 2 * half(x)).slip
        assert not verdict(exercise, lambda x: 1 // 0).slip


def test_a_caret_is_explained():
    for answer in (lambda y, guess: sum((y - guess) ^ 2), lambda y, guess: guess ^ 2):
        text = showing.as_text(verdict("total_loss", answer))
        assert "`^` is not a power" in text
        assert "Python says" not in text


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("metrics_by_hand", (2.25, ..., 0)),
        ("hat_matrix", np.array([[1, 2, 3], [1, ..., 3], [1, 2, 3]])),
        ("miss_derivative", [2 * (sp.Symbol("c") - 12), ...]),
        ("rising_error", ["a", ...]),
        ("fit_line", lambda x, y: (1.0, ...)),
        ("mse", lambda y, f: y.sum() / ...),
    ],
)
def test_a_blank_among_the_rest_is_called_a_blank(name, answer):
    text = showing.as_text(verdict(name, answer))
    assert "`...`" in text
    assert "ellipsis" not in text


def test_a_loop_that_prints_leaves_a_short_verdict():
    def chatty(x):
        for step in range(1000):
            print(step)

    assert dict(verdict(doubling(1.0), chatty).details)["It printed"] == "0\n1\n2\n3\n4\n5\n…"


CALLS = """
import functools
short = lambda x: x
@functools.cache
def cached(x):
    return short(x)
def unused(x):
    pass
def double(x):
    def unused(x):
        return x
    unused(cached(x))
    {ending}
"""


@pytest.mark.parametrize("ending", ["return 2", "1 / 0", "while True: pass"])
def test_calls_are_known_however_an_answer_ends(ending, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0.1 if "while" in ending else 10)
    exercise, answer = doubling(1.0), cell(CALLS.format(ending=ending))["double"]
    assert run(exercise.task(), answer).calls == ["cached", "short"]


def nest(depth):
    return [nest(depth - 1)] if depth else 1.0


@pytest.mark.parametrize(
    "result",
    [[1.5] * 10**4, np.ones(10**4), np.empty((10**9, 0)), [[]] * 10**4, ["1" * 10**6], nest(30)],
    ids=range(6),
)
@pytest.mark.parametrize("any_length", [False, True])
def test_a_huge_result_reaches_no_code_of_the_lesson(result, any_length):
    seen = []
    look = KnownSlip("look", "", [[]], when=lambda case, got: seen.append((got, case.asked)))
    exercise = doubling(TABLE[0], accepts=look.when, slips=(look,), any_length=any_length)
    found = judge(exercise, Outcome([result], asked=[{"x": [result] * 9}]))
    assert found.status is Status.FORM
    assert seen == [(None, {})]


def test_a_thousand_thresholds_or_lines_are_refused():
    assert verdict("grow_tree", lambda x, y, depth: [x.mean()] * 1000).status is Status.FORM
    exercise = lessons.find("miss_derivative")
    outcome = Outcome([[0.0] * 1000] * 24, lines=[""] * 1000)
    assert "more than" in judge(exercise, outcome).message
