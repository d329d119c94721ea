"""From an author's `checks.py` and master to keys: what works, and what is refused."""

import re

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from nbformat.v4 import new_code_cell
from sklearn.linear_model import LinearRegression
from statsmodels.regression.linear_model import OLS

from regressionlab import datasets
from regressionlab.checking import Status, judge, plain, run, showing, try_answer
from regressionlab.lessons import LessonError
from tests.authoring.lessons import question, write
from tests.houses import edit

WORST = question("worst", "def worst(y):\n    return np.abs(y).max()")
CHECKS = """
from . import public
def cases(rng):
    yield Case(y=np.array([1.0, -rng.integers(3, 9)]))
    yield Case(y=np.array([5.0, 2]))
EXERCISES = [
    Function(
        "worst",
        cases=cases,
        slips=(Slip("signed", "Mind the sign.", answer=lambda y: y.max()),),
        hints=(),
    ),
]
"""
PUBLIC = """
def is_small(case, got):
    return got < case.expected
def mistyped(case, got):
    return got < case.expcted
"""


@pytest.fixture
def lesson(tmp_path):
    return write(tmp_path, CHECKS, *WORST, public=PUBLIC)


def refusal(lesson):
    with pytest.raises(LessonError) as refused:
        lesson.bank()
    return str(refused.value)


def test_the_model_says_what_is_right_and_a_slip_is_its_own_answer(lesson):
    assert try_answer(lesson.key("worst"), lambda y: max(abs(y))).right
    assert try_answer(lesson.key("worst"), max).slip == "signed"
    edit(lesson.folder / "own.ipynb", "np.abs(y).max()", "np.abs(y).sum()")
    assert not try_answer(lesson.key("worst"), lambda y: max(abs(y))).right
    assert try_answer(lesson.key("worst"), lambda y: sum(abs(y))).right


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("y.max()", "y.mxa()", "line 12: AttributeError"),
        ("y.max()", "nmp.max(y)", "line 12: NameError"),
        ("y.max()", "y.max() if y[0] < 3 else y.mxa()", "line 12: AttributeError"),
        ("y.max()", "model.wrost(y) - 1", "line 12: AttributeError"),
        ("y.max()", "None", "line 12: TypeError: it returns `None`"),
        ("lambda y: y.max()", "lambda x, y: y.max()", "line 12: TypeError"),
        ("y.max()", "abs(y).max()", "line 12: the slip 'signed' would never be named"),
        ("y.max()", "y.max(), when=public.mistyped", "line 12: the slip 'signed' would never"),
        ("y.max()", "y.max(), when=lambda case, got: True", "line 9: in worst, a function that"),
        ("y.max()", "y.max(), despite=lambda case: case.z", "line 12: AttributeError"),
        (
            "hints=()",
            "hints=(), accepts=public.is_small",
            "line 9: the model solution",
        ),
        ("hints=()", "hints=(), picture=cases", "line 9: worst needs code from checks.py"),
        ("hints=()", "hints=(), allows=('torch',)", "line 9: `allows` takes 'sklearn'"),
        ("np.array([5.0, 2])", "object()", "line 9: in worst, an object of type object is not"),
        ("Case(y=np.array([5.0, 2]))", "Case(4, y=np.ones(2))", "line 9: the model solution"),
    ],
)
def test_a_mistake_in_the_checks_is_refused_with_its_line(lesson, old, new, said):
    edit(lesson.folder / "checks.py", old, new)
    assert f"{lesson.folder / 'checks.py'}, {said}" in refusal(lesson)


def test_a_slip_that_another_hides_is_refused(lesson):
    first = 'Slip("small", "", answer=lambda y: 0, when=public.is_small), Slip('
    edit(lesson.folder / "checks.py", "Slip(", first)
    assert "is told of the slip 'small', which comes first" in refusal(lesson)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("np.abs(y).max()", "np.abz(y)", "own.ipynb, cell worst, line 3: AttributeError"),
        ("np.abs(y).max()", "{}", "it returns an object of type dict"),
        ("def worst(y):", "def worst(y)", "own.ipynb, cell worst: SyntaxError"),
        ('check(\\"worst', 'check(\\"best', "cell check-worst: checks.py has no exercise called"),
    ],
)
def test_a_mistake_in_the_master_is_refused_with_its_cell(lesson, old, new, said):
    edit(lesson.folder / "own.ipynb", old, new)
    assert said in refusal(lesson)


def test_a_master_may_use_magics_and_leaves_no_trace_in_its_folder(tmp_path):
    setup = "%matplotlib inline\nimport numpy as np\nopen('made.txt', 'w').close()\ndisplay(1)"
    lesson = write(tmp_path, CHECKS, new_code_cell("1 / 0"), *WORST, public=PUBLIC, setup=setup)
    assert lesson.exercises == ["worst"]
    assert not list(tmp_path.rglob("made.txt"))


@pytest.mark.parametrize(
    ("wrong", "model", "rights", "others"),
    [
        (["quadratic", "cubic"], "linear", ["linear", "Linear", " linear."], ["ar", "line"]),
        (["B", "C"], "A", ["A", "a", "(a)"], ["D"]),
        (["1", "10"], 2, [2, "2", "Line 2"], [3]),
    ],
)
def test_options_may_be_any_words(tmp_path, wrong, model, rights, others):
    checks = f"EXERCISES = [Choice('pick', (), questions=({dict.fromkeys(wrong, 'No.')},))]"
    key = write(tmp_path, checks, *question("pick", f"pick = {model!r}")).key("pick")
    assert all(try_answer(key, pick).right for pick in rights)
    assert [try_answer(key, pick).message for pick in wrong] == ["No.", "No."]
    assert all(try_answer(key, pick).status is Status.FORM for pick in others)


def test_several_picks_that_are_words_may_come_as_one_string(tmp_path):
    checks = "EXERCISES = [Choice('pick', (), questions=({'ridge': 'No.'}, {'lasso': 'No.'}))]"
    key = write(tmp_path, checks, *question("pick", "pick = ['lasso', 'ridge']")).key("pick")
    assert try_answer(key, "Lasso, ridge").right
    assert try_answer(key, ["lasso", "lasso"]).slip == "picked 2lasso"


def test_an_objection_to_the_models_own_pick_is_refused(tmp_path):
    checks = "EXERCISES = [Choice('pick', (), questions=({'a': 'No.', 'b': None},))]"
    assert "objects to 'a'" in refusal(write(tmp_path, checks, *question("pick", "pick = 'a'")))


def test_a_formula_is_the_last_line_of_its_model(tmp_path):
    checks = """
    import sympy as sp
    t = sp.Symbol("t")
    slips = (Slip("half", "Half.", answer=t),)
    EXERCISES = [Formula("rate", (), slips, domain={"t": (1, 2)})]
    """
    model = "import sympy as sp\nrate = [sp.Symbol('t') + sp.Symbol('t'), 2 * sp.Symbol('t')]"
    lesson, t = write(tmp_path, checks, *question("rate", model)), sp.Symbol("t")
    assert try_answer(lesson.key("rate"), 2 * t).right
    assert try_answer(lesson.key("rate"), t).slip == "half"
    edit(lesson.folder / "checks.py", "answer=t", "answer=sp.Symbol('s')")
    assert "line 6: the slip 'half' would never be named" in refusal(lesson)


def by_sklearn(x, y):
    return LinearRegression().fit(x[:, None], y).coef_[0]


def by_statsmodels(x, y):
    return OLS(y, np.vander(x, 2)).fit().params[0]


def by_pandas(x, y):
    return pd.Series(x).cov(pd.Series(y)) / pd.Series(x).var()


def with_penguins(x, y):
    return np.polyfit(x, y, 1)[0] + 0 * len(datasets.penguins().sex)


def slope_lesson(folder, rule, prompt, model="    return np.polyfit(x, y, 1)[0]"):
    cases = "lambda rng: [Case(x=np.arange(4.0), y=rng.normal(size=4))]"
    checks = f"EXERCISES = [Function('slope', (), cases={cases}, {rule})]"
    return write(folder, checks, *question("slope", f"def slope(x, y):\n{model}", prompt))


@pytest.mark.parametrize(
    ("rule", "prompt", "passing"),
    [
        ("", "", {by_pandas}),
        ("allows=('sklearn',)", "Use scikit-learn.", {by_sklearn, by_pandas}),
        ("allows=('statsmodels', 'pandas')", "statsmodels, pandas", {by_statsmodels, by_pandas}),
        ("allows=('datasets',)", "Call `datasets.penguins()`.", {with_penguins, by_pandas}),
        ("ruled_out=('pandas',)", "Do without pandas.", set()),
    ],
)
def test_an_exercise_chooses_its_libraries(tmp_path, rule, prompt, passing):
    key = slope_lesson(tmp_path, rule, prompt).key("slope")
    for answer in (by_sklearn, by_statsmodels, by_pandas, with_penguins):
        assert try_answer(key, answer).slip == ("" if answer in passing else "library")
        assert try_answer(key, answer).right == (answer in passing)


@pytest.mark.parametrize("rule", ["allows=('sklearn',)", "ruled_out=('expit', 'logistic')"])
def test_a_rule_that_the_prompt_does_not_state_is_refused(tmp_path, rule):
    said = refusal(slope_lesson(tmp_path, rule, "Do not use SciPy's `expit`."))
    assert re.search("slope (allows sklearn|rules out logistic), which its prompt does not", said)


def test_a_model_that_breaks_its_own_rule_is_refused(tmp_path):
    model = "    from sklearn.metrics import max_error\n    return max_error(x, y)"
    said = refusal(slope_lesson(tmp_path, "", "Use scikit-learn.", model))
    assert "hands the job to scikit-learn. To permit that, give the exercise `allows`" in said


TABLES = """
import pandas as pd
def cases(rng):
    birds = pd.DataFrame(
        {
            "kind": pd.Categorical(["b", "a", "b", "a"], ["b", "a"], ordered=True),
            "name": ["Ada", None, "$", "Dé"],
            "mass": [*rng.uniform(3, 6, 3), np.nan],
            "eggs": pd.array([1, 2, None, 0], dtype="Int64"),
            "seen": pd.to_datetime(["2020-01-02", None, "2021-03-04", "2021-03-05"]),
        },
        index=[7, 5, 3, 1],
    )
    yield Case(birds=birds)
slips = (Slip("sum", "Sums.", answer=lambda b: b.groupby("kind")[["mass", "eggs"]].sum()),)
EXERCISES = [
    Function("means", (), slips, cases=cases),
    Function("weighed", (), cases=cases, any_length=True),
    Function("counts", (), cases=cases),
]
"""


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    models = {
        "means": "birds.groupby('kind')[['mass', 'eggs']].mean()",
        "weighed": "birds.dropna(subset='mass')",
        "counts": "birds.kind.value_counts()",
    }
    cells = [c for n, m in models.items() for c in question(n, f"def {n}(birds):\n    return {m}")]
    return write(tmp_path_factory.mktemp("tables"), TABLES, *cells)


def means(birds):
    return birds.groupby("kind")[["mass", "eggs"]].mean()


def test_a_table_arrives_as_its_author_made_it(tables):
    birds = tables.key("means").cases[0].birds
    assert birds.index.tolist() == [7, 5, 3, 1]
    assert (birds.kind.cat.categories.tolist(), birds.kind.cat.ordered) == (["b", "a"], True)
    assert birds.isna().sum().tolist() == [0, 1, 1, 1, 1]
    assert (str(birds.eggs.dtype), birds.seen[3].year, birds.name[1]) == ("Int64", 2021, "Dé")


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("means", means, ": right"),
        ("means", lambda b: means(b).iloc[::-1, ::-1], ": right"),
        ("means", lambda b: b.groupby("kind")[["eggs", "mass"]].sum(), "Sums."),
        ("means", lambda b: means(b).assign(eggs=9), "The first column that differs is `eggs`"),
        ("means", lambda b: means(b).add_prefix("x"), "a table with the columns `mass`, `eggs`"),
        ("means", lambda b: means(b).reset_index(drop=True), "whose rows have other labels"),
        ("means", lambda b: means(b).astype(str), "a table with a column that is"),
        ("means", lambda b: means(b).to_numpy(float), "and should return a table"),
        ("weighed", lambda b: b[b.mass > 0].reset_index(drop=True), ": right"),
        ("weighed", lambda b: b.dropna(), "not right yet"),
        ("weighed", lambda b: b[b.mass > 0].assign(name="x"), "differs is `name`"),
        ("counts", lambda b: pd.Series({"a": 2, "b": 2}), ": right"),
        ("counts", lambda b: pd.Series({"a": 2, "b": 3}), "not right yet"),
        ("counts", lambda b: [2, 2], "should return a Series with labelled rows"),
    ],
)
def test_tables_are_compared_by_their_names_and_labels(tables, name, answer, words):
    key = tables.key(name)
    as_in_grading = plain.loads(plain.dumps(run(key.task(), answer)))
    for verdict in (try_answer(key, answer), judge(key, as_in_grading)):
        assert words in showing.as_text(verdict)


@pytest.mark.parametrize(
    ("old", "step"),
    [
        ("Slip('a', 'b', gives=lambda case: 1)", "write `answer=lambda"),
        ("Slip('a', 'b', when=lambda case, got: True)", "A `when` needs an `answer`"),
        ("Value('a', hints=(), case=lambda: Case(1))", "Delete `case=...`"),
        ("Formula('a', hints=(), domain={}, value=abs)", "Delete `value=...`"),
        ("from regressionlab.checking.draws import INTEGERS", "Delete `INTEGERS`"),
        ("from regressionlab.checking.draws import slope_of", "Delete the arithmetic"),
        ("from regressionlab.checking.draws import alike", "regressionlab.checking.forms"),
    ],
)
def test_checks_written_for_the_last_release_are_told_their_step(tmp_path, old, step):
    said = refusal(write(tmp_path, old, *WORST))
    assert "checks.py, line 4: " in said
    assert step in said.partition("To convert this from regressionlab 0.2:")[2]


def test_old_drills_are_told_their_step(lesson):
    (lesson.folder / "drills.py").write_text("DRILLS = {}")
    assert "as `practice=` of its exercise" in refusal(lesson)


def test_old_checks_that_plant_their_results_still_work(tmp_path):
    checks = """
    from regressionlab.checking.draws import other_units, with_integers
    def cases(rng):
        yield from with_integers(case := Case(7.0, y=np.array([1.0, -7])), "y")
        yield from other_units(case, "y")
    EXERCISES = [
        Function("worst", cases=cases, hints=()),
        Choice("pick", questions=({"a": "No.", "b": None},), hints=()),
    ]
    """
    lesson = write(tmp_path, checks, *WORST, *question("pick", "pick = 'b'"))
    assert try_answer(lesson.key("worst"), lambda y: max(abs(y))).right
    assert not try_answer(lesson.key("worst"), lambda y: round(max(abs(y)), 6)).right
    assert try_answer(lesson.key("pick"), "b").right
