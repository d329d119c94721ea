"""What a release hands out, what it keeps back, and when it stops."""

import json
import shutil

import nbclient
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from traitlets.config import Config

from regressionlab import handouts, lessons
from regressionlab.grading import Refusal
from regressionlab.grading.release import blanking, markers, releasing
from tests import houses, leaks, masters
from tests.authoring.lessons import question, write
from tests.course import TOPIC, Course
from tests.grading.test_carrying import carried
from tests.houses import edit, role


def carried_by(folder):
    (path,) = folder.glob("*.ipynb")
    files = carried(next(c for c in nbformat.read(path, 4).cells if c.cell_type == "code"))
    return {n.removeprefix("notebooks/"): v for n, v in files.items() if n.startswith("notebooks/")}


@pytest.fixture
def own(tmp_path):
    course = Course(tmp_path / "course", [])
    course.lesson = houses.write(course.root / "notebooks")
    return course


def refusal(course, topic=houses.TOPIC):
    with pytest.raises(Refusal) as refused:
        course.release(topic)
    assert not (course.work / "release" / topic).exists()
    return str(refused.value)


@pytest.mark.parametrize("topic", lessons.installed())
def test_a_release_is_small_and_holds_nothing_private(topic, tmp_path):
    course = Course(tmp_path, [topic])
    houses.litter(lesson := course.root / "notebooks" / topic)
    released = course.release(topic)
    assert leaks.found_in(released.rglob("*"), [*leaks.all_secrets(), houses.PRIVATE]) == []
    files, master = carried_by(released), masters.path_of(topic)
    public = {path.relative_to(lesson).as_posix() for path in handouts.public_half(lesson)}
    assert set(files) == {f"{topic}/{name}" for name in (*public, "bank.json", master.name)}
    assert json.loads(files[f"{topic}/bank.json"]).keys() == {"exercises", "practice"}
    assert (released / master.name).stat().st_size - master.stat().st_size < 300_000


def test_it_prints_exactly_what_it_hands_out(own):
    printed = own.run("nbgrader", "generate_assignment", houses.TOPIC)
    files = carried_by(released := own.work / "release" / houses.TOPIC)
    given = {name.removeprefix(f"{houses.TOPIC}/") for name in files}
    assert given == houses.PUBLIC | {"houses.ipynb", "bank.json"}
    listed = printed.partition("hands out:\n")[2].splitlines()
    assert {line.strip().split(",")[0] for line in listed if line.startswith("  ")} == given
    assert leaks.found_in(released.rglob("*"), houses.SECRETS) == []
    assert (released / "files" / "high_resolution.csv").exists()


@pytest.mark.parametrize(
    ("cell", "named"),
    [
        (new_code_cell("open('more/a.csv'), open('./marks.csv')"), ["marks.csv", "more/a.csv"]),
        (new_code_cell("%matplotlib inline\nimport scratch"), ["scratch.py"]),
        (new_code_cell("%run scratch.py"), ["scratch.py"]),
        (new_code_cell("from data import scratch"), ["data/scratch.py", "data.py"]),
        (new_code_cell("f'files/{name}.csv'"), ["files/high_resolution.csv", "files/rates.csv"]),
        (new_code_cell("open('files/rates.csv')"), ["files/rates.csv"]),
        (
            new_markdown_cell("![a](more/b%202.csv) <img src='answers'>"),
            ["answers", "more/b 2.csv"],
        ),
        (new_markdown_cell("See marks.csv, or `answers`. <!-- [a](notes.txt) -->"), []),
        (new_markdown_cell("[back](houses.ipynb), [out](../12_houses/marks.csv)"), []),
        (new_code_cell("# open('marks.csv')\n'''notes.txt'''\nprint('the answers', 'a.csv')"), []),
        (new_code_cell("print('more', 'old', f'{kind}answers'), open(f'more/{name}.csv')"), []),
    ],
)
def test_a_file_is_named_by_its_exact_path(own, cell, named):
    (own.lesson / "more").mkdir()
    for name in ("a.csv", "b 2.csv"):
        (own.lesson / "more" / name).touch()
    found = handouts.named_by([cell], own.lesson)
    assert [path.relative_to(own.lesson).as_posix() for path in found] == named


def test_a_file_that_only_a_solution_names_is_for_grading_alone(own):
    edit(own.lesson / "houses.ipynb", "# the top", "; open('marks.csv')")
    assert "marks.csv" in own.assignment(houses.TOPIC).files(hidden_too=True)
    assert leaks.found_in(own.release(houses.TOPIC).rglob("*"), [houses.PRIVATE]) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("houses.ipynb", "skiprows=1)", "skiprows=1); 'checks.py'.title()", "checks.py is private"),
        ("houses.ipynb", "skiprows=1)", "skiprows=1); len('houses.ipynb.bak')", "part of a master"),
        ("files/rates.csv", "0.03", "### BEGIN SOLUTION", "part of a master"),
        (
            "explorers.py",
            "    def update",
            "    from . import checks\n    def update",
            "line 8: st",
        ),
        ("data.py", "from pathlib", "from .drawing import prices\nfrom pathlib", "not drawing.py"),
    ],
)
def test_what_is_private_cannot_be_brought_along(own, file, old, new, said):
    edit(own.lesson / file, old, new)
    assert said in refusal(own)


SCHEME = "=== BEGIN SOLUTION ===\nBecause.\n=== END SOLUTION ===\n"
WRITTEN = role("why", grade=True, solution=True, points=1)


def try_markers(cell):
    master = nbformat.v4.new_notebook(cells=[new_markdown_cell("# Title"), cell])
    blank = blanking.student_version(nbformat.from_dict(json.loads(json.dumps(master))))
    markers.refuse_mistyped("own.ipynb", master, blank, Config())


@pytest.mark.parametrize(
    "cell",
    [
        new_code_cell("### begin solution\nx = 1\n### end solution"),
        new_code_cell("x = 1  # SOLUTION"),
        new_code_cell("x = 1  # solution no prompt"),
        new_code_cell("### BEGIN HIDDEN TEST\nassert x == 1\n### END HIDDEN TEST"),
        new_code_cell("### BEGIN HIDEN TESTS\nassert x == 1\n### END HIDDEN TESTS"),
        new_code_cell("assert x == 1\n### END HIDDEN TESTS"),
        new_code_cell("#BEGIN  SOLUTON\nx = 1\n#END  SOLUTON"),
        new_code_cell("### BEGIN_SOLUTION\nx = 1\n### END_SOLUTION"),
        new_code_cell("# Start of solution\nx = 1"),
        new_markdown_cell("=== Begin mark scheme ===\n1 for x\n=== End mark scheme ==="),
        new_markdown_cell("**Mark scheme.** 1 mark for x."),
        new_markdown_cell(f"{SCHEME}\n**Mark scheme.** 1 mark for x.", metadata=WRITTEN),
        new_markdown_cell(f"{SCHEME}\n## Rubric\n- 1 for x", metadata=WRITTEN),
    ],
)
def test_a_mistyped_marker_is_refused_with_its_cell(cell):
    with pytest.raises(Refusal, match="own.ipynb, cell (2|why): "):
        try_markers(cell)


@pytest.mark.parametrize(
    "cell",
    [
        new_code_cell("# Find solution\nsolution = 1  # the solution of the system"),
        new_code_cell("### Begin simulation\nx = 1"),
        new_markdown_cell("## Solution\nWe begin the solution. A mark scheme comes later."),
        new_markdown_cell("**Rubric.** Clarity counts for half."),
        new_markdown_cell("Because.\n\n**Mark scheme.** 1 mark for x.", metadata=WRITTEN),
    ],
)
def test_ordinary_words_are_no_marker(cell):
    assert try_markers(cell) is None


def test_a_mistyped_marker_stops_the_release(own):
    edit(own.lesson / "houses.ipynb", "skiprows=1)", "skiprows=1)  # SOLUTION")
    assert "looks like a marker" in refusal(own)


def drop(course, *names):
    course.edit_master(lambda nb: nb.update(cells=[c for c in nb.cells if c.id not in names]))


def test_a_notebook_that_would_not_run_to_its_end_is_refused_with_that_cell(course):
    drop(course, "r_squared", "check-r_squared")
    said = refusal(course, TOPIC)
    assert "if ready(fit_line=fit_line, r_squared=r_squared):" in said
    assert "NameError" in said
    course.edit_master(
        lambda nb: nb.update(cells=[c for c in nb.cells if "r_squared=" not in c.source])
    )
    assert b"r_squared" not in carried_by(course.release())[f"{TOPIC}/bank.json"]


@pytest.mark.parametrize(
    ("line", "error"),
    [("mse(houses)", "NotImplementedError"), ("open('old' + '/houses.csv')", "FileNotFoundError")],
)
def test_so_is_one_that_needs_an_answer_or_a_private_file(own, line, error):
    edit(own.lesson / "houses.ipynb", "explorers.street(mse)", line)
    assert error in refusal(own)


def test_plain_nbgrader_material_is_tried_with_its_answers(own):
    cells = (*question("twice", "def twice(n):\n    return 2 * n", test="assert twice(1) == 2"),)
    lesson = write(own.root / "notebooks", "", *cells, new_code_cell("twice(3)"))
    (lesson.folder / "checks.py").unlink()
    shutil.rmtree(own.release("own"))
    edit(lesson.folder / "own.ipynb", "twice(3)", "thrice(3)")
    assert "thrice(3)" in refusal(own, "own")


HIDDEN = """
def is_exact(case, got):
    return got == case.expected
def fresh(rng):
    return Problem("A secret drill.", 1, [])
EXERCISES = [
    Function("twice", (), cases=lambda rng: [Case(n=3)]),
    Function("on_a_secret", ("A secret.",), cases=lambda rng: [Case(n=98765)], accepts=is_exact),
    Value("unseen", ("A secret hint.",), practice=fresh),
]
"""


@pytest.mark.parametrize("word", ["HIDDEN TESTS", "SECRETS"])
def test_a_hidden_check_leaves_nothing_in_a_release_and_still_counts(own, word):
    own.configure(f"c.ClearHiddenTests.begin_test_delimeter = 'BEGIN {word}'")
    own.configure(f"c.ClearHiddenTests.end_test_delimeter = 'END {word}'")
    hide = f"### BEGIN {word}\n{{}}\n### END {word}".format
    test = "check('twice', twice)\n" + hide("for name in ['on_a_secret']:\n    check(name, twice)")
    cells = question("twice", "def twice(n):\n    return 2 * n", test=test)
    cells += question("unseen", "unseen = 4321", test=hide("check('unseen', unseen)"))
    lesson = write(own.root / "notebooks", HIDDEN, *cells)
    released = own.release("own")
    secrets = ["on_a_secret", "98765", "197530", "A secret", "is_exact", "4321"]
    assert leaks.found_in(released.rglob("*"), secrets) == []
    assert list(json.loads(carried_by(released)["own/bank.json"])["exercises"]) == ["twice"]

    for student, twice, unseen in (("right", "2 * n", 4321), ("fitted", "6", 0)):
        answers = {"twice": f"def twice(n): return {twice}", "unseen": f"unseen = {unseen}"}
        notebook = houses.solve(nbformat.read(released / "own.ipynb", 4), **answers)
        own.hand_in(student, {"own.ipynb": nbformat.writes(notebook).encode()}, "own")
    own.grade("own")
    marks = {"right": {"twice": 1, "unseen": 1}, "fitted": {"twice": 0, "unseen": 0}}
    assert own.marks("own") == marks

    edit(
        lesson.folder / "own.ipynb",
        "import numpy as np",
        "import regressionlab as r; r.hint('unseen')",
    )
    with pytest.raises(Refusal, match="no exercise called 'unseen'"):
        releasing.prepare(own.assignment("own"))


BORROWED = {
    "01_least_squares": "origin_slope",
    "06_gauss_newton": "numeric_jacobian",
    "07_knn": "line_a",
}


def test_a_homework_borrows_from_three_lessons_and_follows_their_corrections(tmp_path):
    course = Course(tmp_path / "course", BORROWED)
    lines = ", ".join(f"borrow({topic!r}, {name!r})" for topic, name in BORROWED.items())
    cells = [
        cell
        for topic, name in BORROWED.items()
        for cell in masters.read(topic).cells
        if masters.name_of(cell) in (name, f"check-{name}")
    ]
    drill = new_code_cell("from regressionlab import practice\npractice('line_a').steps()")
    write(course.root / "notebooks", f"EXERCISES = [{lines}]", *cells, drill)
    released = course.release("own")
    assert leaks.found_in(released.rglob("*"), leaks.all_secrets()) == []
    assert json.loads(carried_by(released)["own/bank.json"])["exercises"].keys() == {
        *BORROWED.values()
    }

    answers = {
        name: masters.answer_cells(masters.read(t))[name].source for t, name in BORROWED.items()
    }
    answers["origin_slope"] = "def origin_slope(x, y): return y.sum() / x.sum()"
    notebook = houses.solve(nbformat.read(released / "own.ipynb", 4), **answers)
    shown = json.dumps(nbclient.execute(notebook, cwd=str(tmp_path)).cells[2:])
    for words in (
        "passes through the mean point",
        "<img",
        "`numeric_jacobian`: right",
        "Nearest to",
    ):
        assert words in shown
    course.hand_in("a", {"own.ipynb": nbformat.writes(notebook).encode()}, "own")
    course.grade("own")
    assert course.marks("own") == {"a": {"origin_slope": 0, "numeric_jacobian": 2, "line_a": 2}}

    edit(course.root / "notebooks/01_least_squares/checks.py", "the mean point", "the centroid")
    course.grade("own")
    assert (
        "the centroid" in course.known("own")["a"].marks["own/check-origin_slope"].verdict["text"]
    )


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("borrow('12_huoses', 'mse')", "line 4: there is no lesson '12_huoses'"),
        ("borrow('12_houses', 'mae'), borrow('12_houses', 'mse')", "checks no 'mae'"),
        ("borrow('own', 'mse')", "own borrows from own"),
        ("borrow('12_houses', 'mse')", "the model solution of mse fails"),
    ],
)
def test_a_borrowing_that_cannot_work_is_refused(own, line, said):
    write(
        own.root / "notebooks",
        f"EXERCISES = [{line}]",
        *question("mse", "def mse(y):\n    return 1"),
    )
    assert said in refusal(own, "own")
