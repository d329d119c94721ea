"""How far a wrong answer was right, and that each remark of a verdict is true and fits."""

import numpy as np
import pytest

from regressionlab import lessons
from regressionlab.checking import Case, Key, Step, showing, try_answer
from regressionlab.checking.forms import close
from regressionlab.checking.locating import asking, packing, working
from tests import masters
from tests.checking.bugs import Bug, cell


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(asking, "SECONDS", 60)
    monkeypatch.setattr(lessons, "_DRAW", 0)


def verdict(name, body):
    call = f"{name}({', '.join(lessons.find(name).cases[0].inputs)})"
    lines = "".join(f"    {line}\n" for line in body.strip("\n").splitlines())
    return Bug(name, "", f"def {call}:\n{lines}", []).check()[0]


def suspects(found):
    return [line for line, _ in found.suspects]


def ticks(source, *values):
    """For a made-up exercise whose steps are `a * a` and its sum."""
    key = Key("f", "function", [Case(-1.0, a=np.array(a)) for a in values])
    key.steps = [[Step("squares", c.a**2), Step("sum", c.a @ c.a)] for c in key.cases]
    answer = cell(f"def f(a):\n    {source}")["f"]
    asking.look_closer(key, list, answer, found := try_answer(key, answer), {})
    return [is_reached for *_, is_reached in found.steps]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("return (a * a).sum()", [True, True]),
        ("return (a * a).max()", [True, False]),
        ("return a @ a", [False, True]),
        ("t = 0\n    for v in a.tolist():\n        t += v * v\n    return t", [True, True]),
        ("return sum(v**2 for v in a)", [True, True]),
        ("return (a * a)[9]", [True, False]),
        ("import pandas\n    return pandas.Series(a).pow(2).max()", [True, False]),
        ("return (a + a).sum()", [False, False]),  # on the first case alone, it would seem right
    ],
    ids=["arrays", "stops", "skips", "loop", "generator", "crash", "pandas", "coincidence"],
)
def test_a_value_is_ticked_however_it_was_computed(source, expected, monkeypatch):
    monkeypatch.setattr(asking, "SECONDS", 2)
    assert ticks(source, [2.0, 2.0], [1.5, 0.3]) == expected


def test_a_value_that_stands_among_the_inputs_is_no_evidence():
    assert ticks("return a.max()", [1.0, 0.0], [0.0, 1.0]) == [False, False]


@pytest.mark.parametrize("start", ["from scipy import stats", "import scipy; stats = scipy.stats"])
def test_a_slow_import_costs_no_ticks(start):
    found = verdict(
        "confidence_intervals",
        f"""
{start}
t = stats.t.ppf((1 + level) / 2, len(X) - X.shape[1])
return np.linalg.lstsq(X, y)[0][:, None] + np.outer(t * standard_errors(X, y), [-3, 7])
""",
    )
    assert [is_reached for *_, is_reached in found.steps] == [True] * 4


FUNCTIONS = [
    (topic, name)
    for topic, lesson in lessons.installed().items()
    for name in lesson.exercises
    if lesson.key(name).kind == "function"
]
WITHOUT_STEPS = {
    *("best_epoch", "drop_missing", "dummies", "has_duplicates", "has_duplicates_pairwise"),
    *("is_functional", "predict_mass", "to_numbers"),
}
"""Their working holds only indices, masks and the inputs themselves, or has no one route."""


@pytest.mark.parametrize(("topic", "name"), FUNCTIONS)
def test_no_step_is_the_result_or_is_ticked_for_nothing(topic, name):
    key = lessons.installed()[topic].key(name)
    worked = [(case, steps) for case, steps in zip(key.cases, key.steps, strict=False) if steps]
    assert (len(worked) > 1) == (name not in WITHOUT_STEPS)
    idle = packing.pack(cell("def idle(*inputs):\n    return [given for given in inputs]")["idle"])
    sources = [working.Source(code) for code in idle.codes]
    records = [working.Record(idle, sources, case) for case, _ in worked]
    for sentence in {step.sentence for _, steps in worked for step in steps}:
        own = [
            (case, step, record)
            for (case, steps), record in zip(worked, records, strict=True)
            for step in steps
            if step.sentence == sentence
        ]
        assert not all(record.form_of(step) is not None for _, step, record in own), sentence
        if not isinstance(key.cases[0].expected, tuple):
            assert not all(close(step.value, case.expected) for case, step, _ in own), sentence


def test_a_missing_step_is_never_called_the_fault():
    found = verdict(
        "standard_errors",
        """
n, d = X.shape
r = y - X @ np.linalg.lstsq(X, y)[0]
SSE = r @ r
s2 = SSE / n-d
return np.sqrt(s2 * np.diag(np.linalg.inv(X.T @ X)))
""",
    )
    assert [is_reached for *_, is_reached in found.steps] == [True, True, False, True, False]
    for shown in (showing.as_text(found), showing.as_html(found)):
        assert "the sum of their squares" in shown and "A right answer may skip some" in shown
    assert ("`nan`" in found.message) == ("nan" in dict(found.details)["Your result"])


def test_nan_is_mentioned_only_if_the_result_shown_has_it():
    key = Key("f", "function", [Case(1.0, x=4.0), Case(1.0, x=-4.0)])
    assert "nan" not in try_answer(key, np.sqrt).message
    key.cases.reverse()
    assert "nan" in try_answer(key, np.sqrt).message


LASSO = """
w = np.zeros(X.shape[1])
for _ in range(100):
    for j in range(len(w)):
        r = y - X @ w{back}
        w[j] = soft_threshold(X[:, j] @ r, alpha / 2) / (X[:, j] @ X[:, j])
{indent}return w
"""


def test_the_ordinary_residual_in_a_sweep_is_explained():
    found = verdict("lasso_fit", LASSO.format(back="", indent=""))
    assert (
        "Use the residual without feature j" in found.message and "only where" not in found.message
    )


def test_a_return_inside_the_sweeps_is_pointed_at():
    found = verdict("lasso_fit", LASSO.format(back=" + X[:, j] * w[j]", indent="    "))
    assert suspects(found) == ["return w"] and "Make at least" not in found.message


def test_an_edit_that_only_cancels_the_fault_is_not_trusted():
    found = verdict(
        "cv_error",
        """
total = 0
for k in folds:
    held = folds == k
    w = ridge_fit(X[~held], y[~held], alpha)
    total += np.sum((y[held] - X[held] @ w) ** 2)
return total / len(y)
""",
    )
    assert suspects(found) in ([], ["for k in folds:"])
    assert [is_reached for *_, is_reached in found.steps] == [True, True, True, True, False]


def test_a_lost_transpose_gets_advice_that_fits():
    found = verdict("least_squares_qr", "Q, R = np.linalg.qr(X)\nreturn np.linalg.solve(R, Q @ y)")
    assert [advice for _, advice in found.suspects] == ["Look at which way round its matrices are."]


def test_a_crash_and_its_cause_are_told_apart():
    found = verdict("total_loss", "ones = np.ones(2)\nreturn (y - guess) ** 2 @ ones")
    assert suspects(found) == ["ones = np.ones(2)"]
    assert "The line `return (y - guess) ** 2 @ ones` raised" in found.message
    assert "The cause may lie elsewhere: a small change to the line marked →" in found.message


def test_an_open_task_gives_the_score():
    key, model = lessons.find("predict_mass"), masters.model("predict_mass")
    for answer in (model, lambda *given: 1.3 * model(*given), lambda *given: 0 * model(*given)):
        misses = answer(*key.cases[0].inputs.values()) - key.cases[0].expected
        assert f"is {np.sqrt(np.mean(misses**2)):.0f} g" in try_answer(key, answer).message


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("dummy_trap", (0, 1, 1, 1), "changes the prediction for Adelie by 1"),
        ("dummy_trap", (1, -1, -1, 2), "changes the prediction for Gentoo by 3"),
        ("fool_the_probe", [[10, 0], [0, 10]], "probes are 3.0 and 7.0"),
    ],
)
def test_a_wrong_example_is_told_what_is_wrong_with_it(name, answer, words):
    assert words in try_answer(lessons.find(name), answer).message


def test_a_count_in_a_formula_is_a_whole_number():
    for name in lessons.installed()["10_uncertainty"].exercises:
        for case in lessons.find(name).cases:
            assert case.inputs.get("n", 0) % 1 == 0


def test_a_formula_is_shown_as_an_output_of_tex_and_not_inside_html():
    import sympy

    c = sympy.Symbol("c")
    found = try_answer(lessons.find("miss_derivative"), [2 * (c - 12), c**2])
    assert "\\" not in showing.as_html(found)
    assert showing.as_latex(found)[1] == (
        r"$$\text{Line 2: } c^{2} \quad \leftarrow \textbf{look here}$$"
    )


def test_an_alternative_that_is_never_compared_is_found():
    found = verdict(
        "to_numbers",
        'blank = [c.strip() == "NA" or "" for c in cells]\n'
        "return np.array([np.nan if b else float(c) for b, c in zip(blank, cells)])",
    )
    assert suspects(found) == ['blank = [c.strip() == "NA" or "" for c in cells]']
