import subprocess
import sys

import nbformat
import numpy as np
import pytest
from IPython import InteractiveShell
from traitlets.config import Config

from regressionlab import check, hint, lessons, overview, practice, progress, ready, tutor
from regressionlab.checking.locating import asking
from tests.checking.bugs import cell, verdict_of
from tests.course import Work
from tests.drills.test_practice import metrics


@pytest.fixture(autouse=True)
def fresh_kernel():
    tutor.checked.clear()
    tutor._hints_given.clear()


def test_right_is_quiet_and_wrong_raises(capsys):
    assert check("best_guess", 17) is None
    assert capsys.readouterr().out == "✓ `best_guess`: right\n"
    with pytest.raises(AssertionError, match="middle journey"):
        check("best_guess", 15)


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(LookupError, match="Did you mean 'fit_line'"):
        hint("fitline")
    with pytest.raises(TypeError, match="in quotes"):
        check(len, "mse")


FIT_LINE = """
def fit_line(x, y):
    slope = origin_slope(x - x.mean(), y - y.mean())
    return slope, y.mean() + slope * x.mean()
"""


def test_a_callee_is_pointed_out_only_if_it_fails(monkeypatch):
    monkeypatch.setattr(asking, "look_closer", lambda *given: None)
    names = cell("origin_slope = lambda x, y: x @ y / (x @ x)" + FIT_LINE)
    assert "origin_slope" not in verdict_of("fit_line", names["fit_line"]).message
    for wrong in ("1.0", "x[99]"):
        cell(f"origin_slope = lambda x, y: {wrong}", names)
        found = verdict_of("fit_line", names["fit_line"])
        assert "It calls your `origin_slope`, which does not pass" in found.message


@pytest.fixture
def shell():
    """A shell of its own, in which `regressionlab` has just been imported."""
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    tutor._watch_for_unrun_cells()
    yield shell
    InteractiveShell.clear_instance()


def test_a_check_before_its_answer_is_not_attempted(shell, capsys):
    assert not shell.run_cell('from regressionlab import check\n\ncheck("mse", mse)').success
    out = capsys.readouterr().out
    assert "○ `mse`: not attempted" in out
    assert "NameError" not in out
    for other in ('check("mse", typo)', "mse + 1", 'mse = 1 / zero; check("mse", mse)'):
        shell.run_cell(other)
        out = capsys.readouterr().out
        assert "NameError" in out
        assert "not attempted" not in out


def test_an_interrupt_is_reported_in_one_line(shell, capsys):
    shell.run_cell("from regressionlab import check\ndef mse(y, f):\n    raise KeyboardInterrupt")
    assert not shell.run_cell('check("mse", mse)').success
    assert capsys.readouterr().out == "Interrupted at the line: raise KeyboardInterrupt\n"


@pytest.mark.parametrize("top", ["", "%%time\n", "%%capture\n", "\n%precision 3\nfiles = %pwd\n"])
def test_a_fault_is_located_in_a_cell_with_magics(shell, monkeypatch, top):
    monkeypatch.setattr(asking, "SECONDS", 60)
    shell.run_cell("def origin_slope(x, y):\n    return x @ y / (x @ x)", store_history=True)
    shell.run_cell(top + FIT_LINE.lstrip(), store_history=True)
    ((line, _),) = verdict_of("fit_line", shell.user_ns["fit_line"]).suspects
    assert line == "return slope, y.mean() + slope * x.mean()"


def test_practice_takes_its_numbers_with_or_without_brackets(capsys):
    problem = practice("metrics_by_hand", 1)
    capsys.readouterr()
    problem.check(*metrics(problem.question))
    problem.check()
    assert [line[0] for line in capsys.readouterr().out.splitlines()[:2]] == ["✓", "○"]


def test_hints_and_practice_are_silent_in_grading(monkeypatch, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    hint("unknown")
    practice("unknown").steps()
    assert not capsys.readouterr().out.strip()


def test_hints_come_one_at_a_time(capsys):
    hints = lessons.find("fit_line").hints
    for shown in (1, 2, 3, 3):
        hint("fit_line")
        out = capsys.readouterr().out
        assert [text in out for text in hints] == [n < shown for n in range(3)]


def test_progress_judges_the_answers_as_they_now_stand(capsys):
    names = {"progress": progress, "best_guess": 17, "total_loss": lambda y, guess: 0}
    exec("progress()", names)
    assert capsys.readouterr().out.splitlines() == [
        "00_welcome: 1 of 3 answers are right.",
        "✓ `best_guess`: right",
        "○ `miss_derivative`: not attempted",
        "✗ `total_loss`: not right yet",
        "Next: write `miss_derivative`, or run its cell if it is written already.",
    ]
    exec("best_guess = 15; progress()", names)
    assert 'hint("best_guess")' in capsys.readouterr().out


def test_progress_alone_says_to_run_the_notebook_first(capsys, tmp_path, monkeypatch):
    nbformat.write(Work().notebook, tmp_path / "mine.ipynb")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JPY_SESSION_NAME", "mine.ipynb")
    monkeypatch.setattr(overview, "checked", {})
    exec("progress()", {"progress": progress})
    said = capsys.readouterr().out
    assert "Run All Cells" in said and "0 of" not in said


def test_progress_reads_its_own_notebook_after_a_rename(capsys, tmp_path, monkeypatch):
    mine, fresh = Work(centroid_proof="Divide by n."), Work(solved=False)
    mine["mse"].execution_count = 1
    nbformat.write(mine.notebook, tmp_path / "renamed.ipynb")
    nbformat.write(fresh.notebook, tmp_path / "least_squares.ipynb")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "least_squares.ipynb"))
    exec("progress()", {"progress": progress, "mse": ..., "In": ["", mine["mse"].source]})
    said = capsys.readouterr().out
    assert "`centroid_proof`: written" in said and "read from `renamed.ipynb`" in said


def test_ready_says_what_it_waits_for(capsys):
    assert ready(mae=lambda y, f: np.abs(y - f).mean())
    assert not ready(best_guess=17, mae=...)
    assert "Waiting for `mae` (not attempted)" in capsys.readouterr().out


def test_a_first_check_imports_nothing_heavy_or_unix_only():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['fcntl', 'resource', 'pwd']));"
        "import numpy, regressionlab; from regressionlab import cli, lessons;"
        "regressionlab.check('fit_line', lambda x, y: numpy.polyfit(x, y, 1));"
        "[lesson.exercises for lesson in lessons.installed().values()]; print(*sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", code], capture_output=True, check=True
    )
    heavy = {"sympy", "scipy", "matplotlib", "sklearn", "nbgrader", "regressionlab.grading"}
    heavy |= {"regressionlab.checking.locating"}
    assert heavy.isdisjoint(run.stdout.decode().split())
