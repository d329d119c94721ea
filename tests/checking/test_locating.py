"""The search for a faulty line: what it finds, when it keeps quiet, and what it leaves alone."""

import contextlib
import sys
import threading

import numpy as np
import psutil
import pytest

from regressionlab import check, lessons, ready
from regressionlab.checking import Case, Key, showing, try_answer
from regressionlab.checking.locating import asking, trials
from tests.checking import bugs
from tests.checking.bugs import cell, verdict_of


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(asking, "SECONDS", 60)
    monkeypatch.setattr(lessons, "_DRAW", 0)


def _cases(rng):
    for count in (3, 5):
        a, b = rng.normal(size=(2, count))
        yield Case(a @ a - b.sum(), a=a, b=b)


def located(source, cases=_cases, names=None):
    """As for an instructor's own exercise, which has these cases."""
    key, *others = (
        Key("score", "function", list(cases(np.random.default_rng(n)))) for n in range(5)
    )
    answer = cell(source, names)["score"]
    verdict = try_answer(key, answer)
    asking.look_closer(key, lambda: others, answer, verdict, {})
    return verdict


def lines(verdict):
    return [line for line, _ in verdict.suspects]


BODY = "def score(a, b):\n    first = a @ a\n    return first - b.max()\n"
FAULT = "return first - b.max()"
DECORATOR = """
def noted(function):
    def wrapper(*given):
        return function(*given)
    return wrapper
"""
CLASS = """
class Model:
    def __init__(self, a):
        self.first = self.square(a)
    @staticmethod
    def square(a):
        return a @ a
    def score(self, b):
        first = self.first
        return first - b.max()
score = lambda a, b: Model(a).score(b)
"""


@pytest.mark.parametrize(
    "source",
    [
        BODY,
        f"{DECORATOR}@noted\n{BODY}",
        f"@np.errstate(all='ignore')\n{BODY}",
        f"import functools\n{BODY}score = functools.partial(score)",
        f"{BODY}inner = score\nscore = lambda a, b: inner(a, b)",
        "def make(first_of):\n    def score(a, b, by=lambda: 1):\n        first = first_of(a)\n"
        f"        {FAULT}\n    return score\nscore = make(lambda a: a @ a)",
        f'def score(a, b):\n    """σ"""\n    first = a @ a; print("é", first)\n    {FAULT}',
        CLASS,
        "import dataclasses\n@dataclasses.dataclass\nclass Pair:\n    a: object\n    @property\n"
        "    def first(self):\n        return self.a @ self.a\n"
        + BODY.replace("a @ a", "Pair(a).first"),
        BODY.replace("first = ", "_, first = 0, "),
        BODY.replace("b):", "b, n=1):\n    if n:\n        return score(a, b, 0)"),
    ],
    ids=[
        "plain",
        "decorated",
        "by a library",
        "partial",
        "helper",
        "closure",
        "prints",
        "class",
        "dataclass",
        "underscore",
        "recursive",
    ],
)
def test_the_line_is_found_however_the_answer_is_written(source):
    verdict = located(source)
    assert verdict.suspects == [(FAULT, "Look at the functions that it calls.")]
    for shown in (showing.as_text(verdict), showing.as_html(verdict)):
        assert FAULT in shown
        assert "sum" not in shown


def test_a_helper_in_another_cell_and_lambdas_on_one_line():
    line = "square, total = lambda v: v @ v, lambda v: v.max()"
    names = cell(line)
    assert lines(located("score = lambda a, b: square(a) - total(b)", names=names)) == [line]


def test_a_helper_that_passes_its_own_check_is_not_suspected():
    names = cell("def mse(y, y_hat):\n    errors = y - y_hat\n    return np.mean(errors**2)")
    cell("def r_squared(y, y_hat):\n    return 1 + mse(y, y_hat) / y.var()", names)
    assert lines(verdict_of("r_squared", names["r_squared"])) == [
        "return 1 + mse(y, y_hat) / y.var()"
    ]


def test_a_helper_that_fails_its_own_check_is_suspected_first():
    names = cell("def mse(y, y_hat):\n    return -np.mean((y - y_hat) ** 2)")
    cell("def r_squared(y, y_hat):\n    return 1 - mse(y, y_hat) / y.var()", names)
    assert lines(verdict_of("r_squared", names["r_squared"])) == [
        "return -np.mean((y - y_hat) ** 2)"
    ]


def test_an_edit_that_suits_only_the_first_draw_is_not_believed():
    def cases(rng):
        b = float(rng.integers(1, 99))
        yield Case(b * b + 1, b=b)

    (case,) = cases(np.random.default_rng(0))
    assert not located(f"def score(b):\n    return {case.expected + 1}", cases).suspects


def test_nothing_is_said_where_many_lines_would_do():
    steps = "".join(f"    v{n + 1} = -v{n}\n" for n in range(5))
    assert not located(f"def score(a, b):\n    v0 = a @ a - b.sum()\n{steps}    return v5").suspects


def test_a_crash_shows_its_shapes_and_the_line_that_caused_it():
    source = "def score(a, b):\n    ones = np.ones(2)\n    return a @ a - (b + 0) @ ones"
    verdict = located(source)
    assert dict(verdict.details)["Shapes"] == "b + 0 is (3,)\nones is (2,)"
    assert lines(verdict) == ["ones = np.ones(2)"]


def test_the_line_that_makes_a_nan_is_found():
    cases = [Case(1.0, z=2.0), Case(7.5, z=0.0)]
    verdict = located("def score(z):\n    s = np.abs(z) / z\n    return s", lambda rng: cases)
    assert verdict.suspects == [("s = np.abs(z) / z", "The first `nan` is made here.")]


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("first = a @ a\n    return b @ b - a.sum()", "return b @ b - a.sum()"),
        ("kept.append(a @ a)\n    return sum(kept) - b.sum()", "kept.append(a @ a)"),
        ("t = 0\n    for v in b:\n        u = t + v\n    return a @ a - t", "u = t + v"),
    ],
    ids=["two names", "a global list", "an update"],
)
def test_faults_beyond_one_symbol(body, fault):
    assert fault in lines(located(f"kept = []\ndef score(a, b):\n    {body}"))


def test_an_answer_that_remembers_its_last_call_is_told_so():
    source = "def score(a, b, seen=[]):\n    seen.append(1)\n    return len(seen)"
    verdict = located(source)
    assert lines(verdict) == ["def score(a, b, seen=[]):"]
    assert "keeps something between calls" in verdict.message


MEDDLER = """
import functools
import matplotlib.pyplot as plt
log, count, table = [], 0, np.zeros(2)
@functools.cache
def one(n):
    return n // n
def score(a, b, seen=[]):
    global count
    count += 1
    log.append(np.random.rand()), seen.append(1)
    table[0] += 1
    print(a), np.log(-1), plt.plot(a)
    first = a @ a * one(len(a))
    return first - b.max()
"""


def test_the_search_leaves_no_trace(capfd):
    import matplotlib.pyplot as plt

    np.random.seed(0)
    names, trace = {"np": np}, sys.gettrace()
    assert lines(located(MEDDLER, names=names)) == [FAULT]
    # The check itself calls it once for each of the two cases.
    assert names["count"] == names["table"][0] == len(names["score"].__defaults__[0]) == 2
    assert [*names["log"], np.random.rand()] == list(np.random.RandomState(0).rand(3))
    assert names["one"].cache_info()[:2] == (0, 2)
    assert len(plt.gca().lines) == 2
    plt.close()
    assert capfd.readouterr() == ("", "")
    assert sys.gettrace() is trace


HELPER = """
import matplotlib.pyplot as plt
class Log:
    def note(self, value):
        entries.append(value)
        ax.plot(value)
        {more}
entries, log, ax = [], Log(), plt.subplots()[1]
def score(a, b):
    log.note(a)
    first = a @ a
    return first - b.max()
"""


def test_a_helper_object_leaves_no_trace():
    import matplotlib.pyplot as plt

    names = {"np": np}
    assert lines(located(HELPER.format(more=""), names=names)) == [FAULT]
    assert len(names["entries"]) == len(names["ax"].lines) == 2
    plt.close()


@pytest.mark.parametrize(
    "more",
    [
        "open(path, 'a').write('x')",
        "file.write('x'); file.flush()",
        "getattr(__import__('i' + 'o'), 'File' + 'IO')(path, 'a').write(b'x')",
        "import contextlib\n        with contextlib.suppress(OSError): open(path, 'a').write('x')",
        "import subprocess, sys; subprocess.run([sys.executable, '-c', APPEND, path])",
    ],
    ids=["by name", "already open", "under no known word", "and hides errors", "by a program"],
)
def test_code_that_acts_outside_itself_is_run_only_by_the_check(tmp_path, more):
    import matplotlib.pyplot as plt

    with open(path := tmp_path / "log", "a") as file:
        names = {"np": np, "path": path, "file": file}
        names["APPEND"] = "import sys; open(sys.argv[1], 'a').write('x')"
        assert not located(HELPER.format(more=more), names=names).suspects
    assert path.read_text() == "xx"
    plt.close()


def test_a_large_global_is_not_copied():
    names = {"np": np, "table": np.zeros(60_000_000)}
    before = psutil.Process().memory_info().rss
    assert not located(BODY.replace("a @ a", "a @ a + table[0]"), names=names).suspects
    assert psutil.Process().memory_info().rss - before < 100e6


def test_no_edit_can_take_the_machines_memory():
    """With `rows` for `len(a)`, this would fill 25 GB."""
    source = "def score(a, b):\n    rows = 56 * 10**3\n    first = a @ np.ones((len(a), len(a)))[0]"
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(0.005):
            with contextlib.suppress(psutil.Error):
                peak.extend(one.memory_info().rss for one in psutil.Process().children())

    (watcher := threading.Thread(target=watch)).start()
    located(f"{source} + a @ np.eye(len(a)) @ a\n    return first - b.sum()")
    done.set()
    watcher.join()
    assert 0 < max(peak) < 1.5e9


def test_edits_that_never_end_or_upset_lapack_are_survived(capfd):
    source = """
def score(a, b):
    first, n = np.linalg.lstsq(a[:, None] / (a @ a - 0), a)[0][0], 0
    while n < len(b) - 1:
        first -= b[n]
        n += 1
    return first
"""
    assert lines(located(source)) == ["while n < len(b) - 1:"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "step", ["path.append(path)", "path.append([path, a])", "a = np.outer(a, a).ravel()"]
)
def test_a_trial_is_given_up_before_it_can_fill_memory(step):
    source = f"def score(a):\n    path = []\n    for _ in range(3):\n        {step}\n    return 0"
    with pytest.raises(trials.GivenUp):
        trials.call(cell(source)["score"], Case(0, a=np.ones(3)), 60)


def test_a_process_that_is_stuck_in_a_library_is_ended(monkeypatch):
    monkeypatch.setattr(asking, "SECONDS", 0.2)
    monkeypatch.setattr(asking, "_START", "pow(3, 10**9, 10**(10**7) + 1)")
    before = psutil.Process().children()
    assert not located(BODY).suspects
    assert psutil.Process().children() == before


def test_an_interrupt_stops_the_search_and_keeps_the_verdict(monkeypatch, capsys):
    def interrupt(*given):
        raise KeyboardInterrupt

    monkeypatch.setattr(asking, "_wait_within_limits", interrupt)
    with pytest.raises(KeyboardInterrupt) as stop:
        check("mse", cell("mse = lambda y, f: np.mean((y + f) ** 2)")["mse"])
    assert len(stop.value._render_traceback_()) == 1
    assert "not right yet" in capsys.readouterr().out


def test_only_a_students_check_searches(monkeypatch):
    answer, searches = cell("mse = lambda y, f: np.mean((y + f) ** 2)")["mse"], []
    monkeypatch.setattr(asking, "look_closer", lambda *given: searches.append(given))
    verdict_of("mse", answer)
    ready(mse=answer)
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    verdict_of("mse", answer)
    assert len(searches) == 1


@pytest.mark.parametrize(
    "label",
    [
        "every batch starts from the first weights",
        "X overwritten by its training part",
        "columns in the other order",
        "rows are never added to the set",
        "answers the opposite question",
    ],
)
def test_a_slip_on_two_lines_a_wrong_target_and_an_unfilled_set(label):
    (bug,) = (bug for bug in bugs.read(bugs.TUNED) if bug.label == label)
    assert bug.fate(bug.check()[0]) == "located"


SLOW = (
    "divides by n, not the squared norm",
    "one depth counter shared by both branches",
    "rows joined into strings",
)
"""No edit mends the first two, so they take a whole search. The last is slow to run at all."""


def test_the_given_bugs_are_named_or_located():
    fates = {b.label: b.fate(b.check()[0]) for b in bugs.read(bugs.GIVEN) if b.label not in SLOW}
    assert len(fates) == 36
    assert {"PASSED", "MISLED", "not located"}.isdisjoint(fates.values()), fates
