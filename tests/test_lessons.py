"""Finding a notebook's lesson, and `progress`."""

import ast
import graphlib
import re
import shutil

import nbformat
import numpy as np
import pytest

from regressionlab import (
    bank_cache,
    check,
    datasets,
    explorers,
    lessons,
    progress,
    tutor,
    use_lesson,
)
from regressionlab.grading.release import blanking
from regressionlab.lessons import Lesson, LessonError
from tests import houses, masters
from tests.houses import edit

PACKAGE = masters.ROOT / "src" / "regressionlab"


@pytest.fixture(autouse=True)
def shelf(tmp_path, monkeypatch):
    """A fresh kernel in an empty folder, where two installed lessons have the same names."""
    parent = tmp_path / "installed"
    for topic in ("12_houses", "13_flats"):
        houses.write(parent, topic)
    monkeypatch.setattr(lessons, "installed", lambda: lessons.in_folder(parent))
    monkeypatch.setattr(lessons, "_named", [])
    monkeypatch.setattr(lessons, "_pinned", [])
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    monkeypatch.chdir(tmp_path)
    tutor.checked.clear()
    return parent


def rename_dearest(folder):
    for name in ("checks.py", "houses.ipynb"):
        edit(folder / name, "dearest", "cheapest")


def test_a_shared_name_is_never_guessed(tmp_path, monkeypatch):
    with pytest.raises(LookupError, match=r'use_lesson\("12_houses"\) or use_lesson\("13_flats"\)'):
        lessons.find("mse")
    (tmp_path / "13_flats").mkdir()
    monkeypatch.chdir(tmp_path / "13_flats")
    assert lessons.lesson_of("mse").name == "13_flats"
    use_lesson("12_houses")
    assert lessons.lesson_of("mse").name == "12_houses"


def test_a_notebook_borrows_data_but_never_a_check(shelf):
    rename_dearest(shelf / "12_houses")
    (shelf / "12_houses" / "data.py").unlink()
    use_lesson("12_houses")
    assert datasets.rates().rate == [0.03]
    with pytest.raises(LookupError, match="no exercise called 'dearest' in 12_houses"):
        lessons.find("dearest")


def test_a_pinned_lesson_stands(shelf):
    lessons.pin(Lesson(shelf / "13_flats"))
    use_lesson("12_houses")
    assert lessons.lesson_of("mse").name == "13_flats"


def test_a_master_uses_its_own_folder_as_it_now_is(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := houses.write(tmp_path / "clone"))
    check("dearest", 250)
    edit(folder / "houses.ipynb", ".max()", ".min()")
    check("dearest", 110)
    edit(folder / "houses.csv", "110", "105")
    check("dearest", 105)
    edit(folder / "checks.py", "Look at", "Read of")
    assert lessons.find("dearest").hints == ("Read of the prices.",)


def test_a_bank_is_compiled_once_however_often_the_master_is_run_and_saved(shelf, monkeypatch):
    lesson = Lesson(shelf / "12_houses")
    before = lesson.bank()
    notebook = nbformat.read(path := lesson.folder / "houses.ipynb", 4)
    notebook.cells[1].execution_count = 3
    nbformat.write(notebook, path)
    monkeypatch.setattr(bank_cache, "_in_memory", {})
    monkeypatch.setattr(bank_cache, "_compile", pytest.fail)
    assert lesson.bank() == before


def test_a_notebook_that_stock_nbgrader_grades_is_not_its_own_key(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := houses.write(tmp_path / "autograded"))
    edit(folder / "houses.ipynb", ".max()", ".min()")
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    check("dearest", 250)
    with pytest.raises(AssertionError):
        check("dearest", 110)


def test_a_students_own_modules_are_no_lesson(tmp_path, monkeypatch):
    (folder := tmp_path / "notebooks" / "13_flats").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for name in ("checks.py", "data.py"):
        (folder / name).write_text("raise SystemExit")
    assert lessons.lesson_of("mse").folder != folder
    use_lesson("13_flats")
    assert lessons.lesson_of("mse").name == "13_flats"


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("checks.py", "def _cases(rng):", "def _cases(rng)", "line 4: SyntaxError"),
        ("checks.py", "cases=_cases", "cases=_caces", "line 11: NameError"),
        ("checks.py", "cases=_cases", "case=_cases", "line 9: TypeError"),
        ("checks.py", '"dearest"', '"mse"', "line 15: two exercises are called 'mse'"),
        ("checks.py", "EXERCISES = [", "EXERCISES = [3,", "line 8: `EXERCISES` must be a list"),
        ("checks.py", "EXERCISES", "EXERCISE", "line 16: `EXERCISES` must be a list"),
        ("drawing.py", "def prices", "import nmupy\ndef prices", "line 1: ModuleNotFoundError"),
    ],
)
def test_a_mistake_is_placed_and_spares_other_lessons(shelf, file, old, new, said):
    edit(shelf / "12_houses" / file, old, new)
    rename_dearest(shelf / "13_flats")
    assert lessons.lesson_of("cheapest").name == "13_flats"
    with pytest.raises(LookupError, match="Several lessons"):
        lessons.find("mse")
    use_lesson("12_houses")
    with pytest.raises(LessonError, match=re.escape(f"{shelf / '12_houses' / file}, {said}")):
        lessons.find("mse")


def test_a_broken_explorer_spares_the_others(shelf):
    (shelf / "12_houses" / "explorers.py").write_text("1 / 0")
    assert dir(explorers) == ["street"]
    assert callable(explorers.street)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Save a student's copy where the kernel was told that it is."""
    use_lesson("12_houses")
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "mine.ipynb"))

    def save(names=tuple(houses.SOLUTIONS), **answers):
        notebook = blanking.student_version(houses.master(names))
        nbformat.write(houses.solve(notebook, **answers), tmp_path / "mine.ipynb")

    return save


@pytest.fixture
def report(capsys):
    def run(**answers):
        capsys.readouterr()
        exec("progress()", {"progress": progress, "mse": np.var, "dearest": 250} | answers)
        return capsys.readouterr().out

    return run


def test_a_blank_written_answer_is_not_ready(saved, report):
    for blank in ("YOUR ANSWER HERE", " \n"):
        saved(why=blank)
        assert "○ `why`: not written yet" in report()
        assert "`mine.ipynb`, as it was last saved" in report()
        assert "hand in" not in report()
    saved(why="YOUR ANSWER HERE\n\nLand is dear.")
    assert "✎ `why`: written" in report()
    assert "Next: save, and hand in." in report()


def test_a_dropped_exercise_is_not_demanded(saved, report, shelf, tmp_path):
    saved(names=["mse"])
    assert "1 of 1 answers" in report()
    (tmp_path / "mine.ipynb").unlink()
    nbformat.write(houses.master(["mse"]), shelf / "12_houses" / "houses.ipynb")
    assert "1 of 1 answers" in report()


def test_a_notebook_renamed_while_it_runs_is_found_unless_it_has_a_twin(saved, report, tmp_path):
    saved(why="Land is dear.")
    check("dearest", 250)
    (tmp_path / "mine.ipynb").rename(tmp_path / "final.ipynb")
    assert "`final.ipynb`" in report()
    shutil.copy(tmp_path / "final.ipynb", tmp_path / "draft.ipynb")
    assert "? `why`: a written answer" in report()
    assert "look for any cell that still says YOUR ANSWER HERE" in report()


def test_an_answer_counts_at_its_check_or_at_the_end(saved, report):
    saved()
    assert "✗ `dearest`" in report(dearest=3)
    check("mse", np.var)
    with pytest.raises(AssertionError):
        check("dearest", 3)
    assert "2 of 2 answers" in report(mse=0.25)
    assert "`mse`: right at its check, but changed since" in report(mse=0.25)
    assert "changed" not in report()


def imports():
    """For each module of the package, those that it imports, at the top or inside a function."""
    paths = [path for path in PACKAGE.rglob("*.py") if PACKAGE / "notebooks" not in path.parents]
    dotted = (".".join(p.relative_to(PACKAGE.parent).with_suffix("").parts) for p in paths)
    modules = {name.removesuffix(".__init__"): p for name, p in zip(dotted, paths, strict=True)}
    graph = {name: set() for name in modules}
    for name, path in modules.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                graph[name] |= {alias.name for alias in node.names} & modules.keys()
            elif isinstance(node, ast.ImportFrom):
                assert not node.level
                full = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[name] |= {n if n in modules else node.module for n in full} & modules.keys()
    return graph


def test_imports_run_one_way():
    graph = imports()
    graphlib.TopologicalSorter(graph).prepare()
    assert "regressionlab.tutor" in graph["regressionlab.overview"]
    users = {name for name, used in graph.items() if any(".grading" in other for other in used)}
    assert {name for name in users if ".grading" not in name} == {"regressionlab.cli"}
