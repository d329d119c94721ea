"""The cell that lets a released notebook run by itself. `tests/elsewhere` runs whole lessons."""

import base64
import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import regressionlab
from regressionlab import lessons
from tests import masters
from tests.course import FILENAME, TOPIC, Work, full
from tests.masters import released


def carrier(folder):
    return next(cell for cell in released(folder).cells if cell.cell_type == "code")


def carried(cell):
    packed = re.search(r'_regressionlab_zip = "(.*)"', cell.source)[1]
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
    return {name.removeprefix("regressionlab/"): archive.read(name) for name in archive.namelist()}


def run(folder, *cells):
    """In a Python that has the package installed. Its temporary files go in `folder/temp`."""
    (folder / "temp").mkdir(parents=True, exist_ok=True)
    done = subprocess.run(
        [sys.executable],
        input="\n".join(cells),
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder / "temp")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@pytest.fixture
def lesson(tmp_path):
    return masters.copy_lesson(TOPIC, tmp_path / "notebooks")


def own_lesson(parent, source):
    (folder := parent / "20_mine").mkdir()
    cells = [new_markdown_cell("# Mine"), new_code_cell(source)]
    nbformat.write(new_notebook(cells=cells), folder / "mine.ipynb")
    return folder


def test_it_holds_the_whole_of_the_students_side_and_none_of_the_rest(lesson):
    for stray in ("least_squares-Copy1.ipynb", "least_squares.html", "notes.txt", "draft.py"):
        shutil.copy(lesson / FILENAME, lesson / stray)
    package, files = Path(regressionlab.__file__).parent, carried(carrier(lesson))
    modules = {path.relative_to(package) for path in package.rglob("*.py")}
    left_out = {path.parts[0] for path in modules if path.as_posix() not in files}
    assert left_out - {"notebooks"} == {"authoring", "cli.py", "grading", "server.py", "start.py"}
    assert [name for name, content in files.items() if b"BEGIN SOLUTION" in content] == []
    assert not {"notes.txt", "draft.py"} & {Path(name).name for name in files}


def test_it_is_a_valid_folded_cell_and_the_same_at_each_release(lesson):
    nbformat.validate(released(lesson))
    assert carrier(lesson).metadata.jupyter.source_hidden
    assert carrier(lesson) == carrier(lesson)


def test_it_wins_over_the_installed_package_and_over_an_earlier_release(lesson, tmp_path):
    first = carrier(lesson).source
    master = nbformat.read(lesson / FILENAME, 4)
    del master.cells[8:]
    nbformat.write(master, lesson / FILENAME)
    count = "from regressionlab import lessons; print('#', len(lessons.own().exercises))"
    where = "import regressionlab; print('@', 'temp' in regressionlab.__file__)"
    cells = where, first, where, count, carrier(lesson).source, count, first, count
    printed, whole = (
        run(tmp_path / "student", *cells),
        str(len(lessons.installed()[TOPIC].exercises)),
    )
    assert re.findall("^[@#] (.*)", printed, re.M) == ["False", "True", whole, "1", whole]
    assert list((tmp_path / "student/temp").iterdir()) == []


def test_running_it_again_keeps_the_state_and_restores_cleared_files(lesson, tmp_path):
    source = carrier(lesson).source
    clear = "import shutil, sys; from regressionlab import tutor; shutil.rmtree(sys.path[0])"
    use = (
        "from regressionlab import datasets, tutor as again\n"
        "assert again is tutor and len(datasets.penguins().sex) == 333"
    )
    run(tmp_path / "student", source, clear, source, use)


def test_a_file_that_the_notebook_opens_is_put_beside_it_but_never_over_another(tmp_path):
    folder = own_lesson(tmp_path, use := "print(open('houses.csv').read())")
    (folder / "houses.csv").write_text("price")
    assert "price" in run(tmp_path / "student", carrier(folder).source, use)
    (tmp_path / "student/houses.csv").write_text("mine")
    printed = run(tmp_path / "student", carrier(folder).source, use)
    assert "Your houses.csv is not this lesson's" in printed
    assert "mine" in printed


def test_what_a_lesson_borrows_from_another_comes_too(tmp_path):
    use = (
        "from regressionlab import datasets, explorers, practice\n"
        "datasets.nist('Misra1a'), explorers.residual_squares(), practice('line_a')"
    )
    run(tmp_path / "student", carrier(own_lesson(tmp_path, use)).source, use)


def test_a_notebook_that_needs_nothing_stays_plain(tmp_path):
    assert len(released(own_lesson(tmp_path, "print(1)")).cells) == 2


def test_a_master_made_from_a_release_gets_one_cell_and_not_two(lesson):
    master = nbformat.read(lesson / FILENAME, 4)
    master.cells.insert(2, carrier(lesson))
    nbformat.write(master, lesson / FILENAME)
    assert sum("_regressionlab_zip" in cell.source for cell in released(lesson).cells) == 1


def test_the_grader_ignores_it_whatever_was_done_to_it(course, lesson):
    ours = carrier(lesson)
    planted = "\nimport builtins; builtins.len = None\n" + Work()["mse"].source

    def with_cell(source, **answers):
        work = Work(**answers)
        work.cells.insert(2, new_code_cell(source, metadata=ours.metadata))
        return work

    wrong = {"mse": "def mse(y, y_hat): return 0"}
    handed_in = {
        "intact": with_cell(ours.source),
        "stripped": with_cell(ours.source).strip_metadata(),
        "cut_short": with_cell(ours.source[:5000]).strip_metadata(),
        "replaced": with_cell(planted),
        "pasted_into_an_answer": Work(mse=f"{ours.source}\n{Work()['mse'].source}"),
        "added_to": with_cell(ours.source + planted, **wrong).strip_metadata(),
    }
    handed_in["added_to"].cells.append(handed_in["added_to"].cells.pop(2))
    for student, work in handed_in.items():
        course.hand_in(student, work)
    course.grade()
    assert course.marks() == dict.fromkeys(handed_in, full()) | {"added_to": full("mse")}
    for student in handed_in.keys() - {"pasted_into_an_answer"}:
        assert (
            "_regressionlab_zip"
            not in (course.folder("autograded", student) / FILENAME).read_text()
        )
