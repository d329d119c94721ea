"""An instructor's own nbgrader material is graded as nbgrader grades it."""

import base64
import json
import shutil
from pathlib import Path

import nbformat
import nbgrader
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from regressionlab.grading.gradebook import answers
from regressionlab.grading.release import blanking
from tests.course import FILENAME, TOPIC, Course, Work, full

EXAMPLE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
WRONG_MAE = "def mae(y, f):\n    return 0.5"


def cell(source, name, *kinds, points=1, new=new_code_cell):
    grading = {kind: kind in kinds for kind in ("grade", "solution", "locked", "task")}
    grading |= {"grade_id": name, "schema_version": 3}
    grading |= {"points": points} if {"grade", "task"} & {*kinds} else {}
    return new(source, metadata={"nbgrader": grading})


def solution(text, indent=""):
    return "\n".join(indent + line for line in ("### BEGIN SOLUTION", text, "### END SOLUTION"))


def write(course, name, *cells):
    (folder := course.root / "notebooks/own").mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells), metadata=KERNEL), folder / f"{name}.ipynb")


def answered(course, name, *added, **sources):
    notebook = blanking.student_version(
        nbformat.read(course.root / f"notebooks/own/{name}.ipynb", 4)
    )
    for one in notebook.cells:
        one.source = sources.get(one.metadata.get("nbgrader", {}).get("grade_id"), one.source)
    notebook.cells += added
    return nbformat.writes(notebook).encode()


def automatic(course, topic="own"):
    grades = course.grades(topic)
    return {student: {name: row[0] for name, row in own.items()} for student, own in grades.items()}


def test_nbgraders_example_course_gets_nbgraders_marks(tmp_path):
    ours, stock = Course(tmp_path / "ours", []), Course(tmp_path / "stock", [])
    config = stock.root / "nbgrader_config.py"
    config.write_text(config.read_text().partition("# The safeguards")[0])
    for course in (ours, stock):
        shutil.copytree(EXAMPLE / "source", course.root / "notebooks")
        shutil.copytree(EXAMPLE / "submitted", course.work / "submitted")
        course.configure("c.IncludeHeaderFooter.header = 'notebooks/header.ipynb'")
    stock.run("nbgrader", "generate_assignment", "ps1")
    stock.run("nbgrader", "autograde", "ps1")
    ours.grade("ps1")
    assert ours.grades("ps1") == stock.grades("ps1")
    assert {own["correct_squares"][0] for own in ours.grades("ps1").values()} == {0, 1}


def test_autotests_are_written_out_and_not_passed_as_comments(tmp_path):
    course = Course(tmp_path, [])
    shutil.copy(EXAMPLE / "autotests.yml", course.root)
    write(
        course,
        "auto",
        cell("def double(n):\n" + solution("return 2 * n", "    "), "double", "solution"),
        cell("### AUTOTEST double(4)\n### HASHED AUTOTEST double(5)", "test", "grade"),
    )
    for student, factor in (("right", 2), ("wrong", 3)):
        work = answered(course, "auto", double=f"def double(n): return {factor} * n")
        course.hand_in(student, {"auto.ipynb": work}, "own")
    course.grade("own")
    assert automatic(course) == {"right": {"test": 1}, "wrong": {"test": 0}}
    assert "0 graded, 2 unchanged" in course.grade("own")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Two notebooks, with a data file, partial credit, a plot and a task."""
    course = Course(tmp_path_factory.mktemp("own"), [])
    write(
        course,
        "first",
        new_code_cell("import numpy as np\nprices = np.loadtxt('houses.csv')"),
        cell(solution("total = prices.sum()"), "cell-4c9a", "solution"),
        cell("assert total", "truthy", "grade"),
        cell(
            "score = 0\nscore += float(total > 0)\nscore += float(total == 6)\nscore",
            "part",
            "grade",
            points=2,
        ),
        cell("import sys\nif total < 0: print('no', file=sys.stderr)", "quiet", "grade"),
    )
    write(
        course,
        "second",
        cell("import matplotlib.pyplot as plt\nplt.plot([1, 2])", "plot", "grade", "solution"),
        cell("Explain the plot.", "task", "task", "locked", points=4, new=new_markdown_cell),
    )
    (course.root / "notebooks/own/houses.csv").write_text("1\n2\n3\n")
    plot = "import matplotlib.pyplot as plt\nplt.plot([3, 1])\nplt.show()\nplt.plot([2]);"
    second = answered(course, "second", new_markdown_cell("It falls."), plot=plot)
    for student, total in {"right": "prices.sum()", "part": "5", "none": "-1"}.items():
        first = answered(course, "first", **{"cell-4c9a": f"total = {total}"})
        files = {"first.ipynb": first, "second (1).ipynb": second, "houses.csv": b"1\n2\n3\n"}
        course.hand_in(student, files, "own")
    course.hand_in("blank", {f"{n}.ipynb": answered(course, n) for n in ("first", "second")}, "own")
    course.hand_in("half", {"second.ipynb": second}, "own")
    own_data = answered(course, "first", **{"cell-4c9a": "total = prices.sum()"})
    course.hand_in("own_data", {"first.ipynb": own_data, "houses.csv": b"-9"}, "own")
    course.grade("own")
    return course


@pytest.mark.parametrize(
    ("student", "marks"),
    {
        "right": (1, 2, 1, None, None),
        "part": (1, 1, 1, None, None),
        "none": (1, 0, 0, None, None),
        "blank": (0, 0, 0, 0, None),
        "half": (0, 0, 0, None, None),
        "own_data": (1, 2, 1, None, None),
    }.items(),
)
def test_marks_of_several_notebooks(own, student, marks):
    assert automatic(own)[student] == dict(
        zip(("truthy", "part", "quiet", "plot", "task"), marks, strict=True)
    )


def test_a_marker_sees_the_plots_and_the_answer_to_a_task(own):
    found = answers.of_student(own.assignment("own"), "right", own.known("own")["right"].grading)
    (plot,) = found["second/plot"].cells
    pictures = [output["data"]["image/png"] for output in plot["outputs"] if "data" in output]
    assert [base64.b64decode(picture)[1:4] for picture in pictures] == [b"PNG"] * 2
    assert [added["source"] for added in found["second/task"].added] == ["It falls."]
    page = (own.folder("feedback", "part", "own") / "first.html").read_text()
    assert "total = 5" in page
    assert "score +=" not in page


def test_odd_cells_of_ones_own(tmp_path):
    course = Course(tmp_path, [])
    hidden = "### BEGIN HIDDEN TESTS\nassert g(1) == 2\n### END HIDDEN TESTS"

    def write_both(remark):
        write(
            course,
            "one",
            new_code_cell("log, prices = [], [1000]"),
            cell(f"prices = [p / 1000 for p in prices]  # {remark}", "scale", "locked"),
            new_code_cell("print(prices)"),
            cell("def f(x):\n" + solution("log.append(x)", "    "), "f", "solution"),
            cell("f(prices[0])\nassert log == [1]", "once", "grade"),
            cell("def g(x):\n" + solution("return x + 1", "    "), "g", "grade", "solution"),
            cell(hidden, "hidden", "grade"),
            cell("assert g(0) == 5 - 4", "free", "grade", points=0),
            cell("print(prices)", "shown", "grade", "solution"),
        )
        write(
            course,
            "two",
            cell(solution("z = 2"), "f", "solution"),
            cell("assert z == 2", "z", "grade"),
        )

    def hand_in(**changes):
        sources = {"f": "def f(x): log.append(x)", "g": "def g(x): return up(x)", **changes}
        sources |= {"once": "f(prices[0])\nprint(log)\nassert log == [1]"}
        notebook = nbformat.reads(
            answered(course, "one", **{"shown": "print(prices)"} | sources).decode(), 4
        )
        notebook.cells.insert(6, new_code_cell("def up(x): return x + 1"))
        files = {"one.ipynb": nbformat.writes(notebook).encode(), "timestamp.txt": b"2027-01-01"}
        course.hand_in("a", files | {"mine.ipynb": answered(course, "two", f="z = 2")}, "own")

    write_both("tpyo")
    hand_in()
    write_both("typo")
    course.grade("own")
    assert automatic(course)["a"] == {
        "once": 1,
        "g": None,
        "hidden": 1,
        "free": 0,
        "shown": None,
        "z": 1,
    }

    hand_in(shown="print(g(3))", g="def g(x): return 0")
    course.grade("own")
    assert course.known("own")["a"].marks["one/free"].verdict["status"] != "right"
    with course.gradebook() as book:
        for name in ("hidden", "shown"):
            grade = book.find_grade(name, "one", "own", "a")
            grade.manual_score, grade.needs_manual_grade = 0.5, False
        book.db.commit()
    hand_in(shown="print(g(3))", g="def g(x): return -1")
    course.grade("own")
    marks = course.known("own")["a"].marks
    assert [marks[f"one/{name}"].score for name in ("hidden", "shown")] == [None, None]


def test_a_stub_runs_whatever_its_id(own):
    stub = json.loads(answered(own, "first"))["cells"][1]["source"]
    exec("".join(stub), names := {})
    assert names["total"] is ...


SPELLINGS = [
    "from regressionlab import check\ncheck('mae', mae)",
    'from regressionlab import check, hint\n\ncheck("mae", mae)  # is it right?',
    "import regressionlab as lab\nlab.check(answer=mae, name='mae')",
    "from regressionlab import check as try_it\nfor name in ['mae']:\n    try_it(name, eval(name))",
    "check('mse', mse)\ncheck('mae', mae)",
    "try:\n    check('mae', mae)\n    score = 1\nexcept AssertionError:\n    score = 0\nscore",
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_of_a_check(course, spelling):
    course.edit_master(
        lambda nb: next(c for c in nb.cells if c.id == "check-mae").update(source=spelling)
    )
    replaced = "import regressionlab\ncheck = regressionlab.check = lambda *a, **k: None"
    course.hand_in("right", Work())
    course.hand_in("wrong", Work(mae=WRONG_MAE).add(replaced, "mae"))
    course.grade()
    assert course.marks() == {"right": full(), "wrong": full("mae")}


def test_a_release_keeps_tags_and_drops_what_shows_the_model_answer(course):
    def edit(notebook):
        cells = {one.id: one for one in notebook.cells}
        cells["check-mae"].metadata.tags = ["mine"]
        proof = cells["centroid_proof"]
        proof.source = proof.source.replace("At the", "![](attachment:model.png) At the")
        proof.attachments = {"model.png": {"image/png": "U0VDUkVU"}}
        notebook.cells[0].source += "![](attachment:my%20logo.png)"
        notebook.cells[0].attachments = {"my logo.png": {"image/png": "TE9HTw=="}}
        notebook.metadata.widgets = {"state": "U0VDUkVU"}

    course.edit_master(edit)
    (course.root / "notebooks" / TOPIC / "least_squares.html").write_text("the master, exported")
    course.run("nbgrader", "generate_assignment", TOPIC)
    (released,) = (course.work / "release" / TOPIC).iterdir()
    assert released.name == FILENAME
    assert "U0VDUkVU" not in released.read_text()
    assert "TE9HTw==" in released.read_text()
    (check,) = (one for one in nbformat.read(released, 4).cells if one.id == "check-mae")
    assert check.metadata.tags == ["mine", "raises-exception"]


def test_a_spare_copy_of_the_master_is_refused(course):
    folder = course.root / "notebooks" / TOPIC
    shutil.copy(folder / FILENAME, folder / "old.ipynb")
    course.hand_in("a", Work())
    assert "If one is a copy, move it away" in course.grade(status=1)


def test_an_assignment_with_no_master_exports_its_stored_marks(course):
    course.hand_in("a", Work(mae=WRONG_MAE))
    course.grade()
    shutil.rmtree(course.root / "notebooks" / TOPIC)
    assert course.exported() == {"a": f"{sum(full('mae').values()):.1f}"}
