"""Neither a correction of ours, nor a mistake, ever costs a student a mark."""

import copy
import shutil

import nbformat
import pytest

from regressionlab.grading.marking import page_data
from tests import houses
from tests.authoring.lessons import question, write
from tests.course import AUTO, FILENAME, TOPIC, Course, Work, full
from tests.houses import edit

OLD_HAT, NEW_HAT = (
    "[[4, -2, -4], [-2, 1, 2], [-4, 2, 4]]) / 9",
    "[[1, 2, 2], [2, 4, 4], [2, 4, 4]]) / 9",
)


def filled_in(released, **answers):
    work = Work(**answers)
    notebook = nbformat.read(released / FILENAME, 4)
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution") and cell.id != "extra":
            cell.source = work[cell.metadata.nbgrader.grade_id].source
    work.notebook, work.cells = notebook, notebook.cells
    return work


def change_the_numbers(course):
    master = course.root / "notebooks" / TOPIC / FILENAME
    edit(master, OLD_HAT, NEW_HAT)
    edit(master, "x = (-2, 1, 2)", "x = (1, 2, 2)")


def waits(course, topic=TOPIC):
    return {
        student: {mark.question.name: mark.waits for mark in own.marks.values() if mark.waits}
        for student, own in course.known(topic).items()
    }


def test_those_who_were_right_by_their_release_wait_as_one_group(course):
    first = shutil.copytree(course.release(), course.root / "first")
    change_the_numbers(course)
    second = course.release()
    rounded = f"hat_matrix = (np.array({OLD_HAT}).round(3)"
    handed_in = {
        "early": filled_in(first),
        "early_too": filled_in(first),
        "rounded": filled_in(first, hat_matrix=rounded).strip_metadata(),
        "unnamed": filled_in(first).delete("regressionlab-setup").strip_metadata(),
        "early_wrong": filled_in(first, hat_matrix="hat_matrix = np.eye(3)"),
        "late": filled_in(second, hat_matrix=f"hat_matrix = np.array({NEW_HAT}"),
        "late_copied": filled_in(second),
    }
    for student, work in handed_in.items():
        course.hand_in(student, work)
    said = course.grade()
    group = ["early", "early_too", "rounded", "unnamed"]
    assert f"{', '.join(group)}: hat_matrix waits, as it is right by an earlier release" in said
    lost = sum(full("hat_matrix").values())
    finished = {"early_wrong": lost, "late": AUTO, "late_copied": lost}
    assert course.totals() == dict.fromkeys(group) | finished
    assert "None was found." in (course.work / "reports" / f"{TOPIC}.html").read_text("utf-8")

    with course.book() as book:
        questions = page_data.sheet(book)["questions"]
    (asked,) = (question for question in questions if question["name"] == "hat_matrix")
    assert len({row["group"] for row in asked["rows"]}) == 3
    assert len({row["group"] for row in asked["rows"] if row["student"] in group}) == 1
    course.mark_by_hand("early", "check-hat_matrix", full()["hat_matrix"])
    edit(course.root / "notebooks" / TOPIC / "checks.py", "Write the slope as", "Give the slope as")
    assert "7 graded" in course.grade()
    assert course.totals()["early"] == AUTO


def test_a_question_that_their_release_did_not_ask_waits(course):
    first = shutil.copytree(course.release(), course.root / "first")

    def add(notebook):
        notebook.cells.append(written := copy.deepcopy(notebook.cells[22]))
        written.id = written.metadata.nbgrader.grade_id = "extra"
        notebook.cells += question("twice", "twice = 2", test="assert twice == 2")

    course.edit_master(add)
    course.hand_in("early", filled_in(first))
    course.hand_in("late", {FILENAME: (course.release() / FILENAME).read_bytes()})
    course.grade()
    reason = "this student's release did not ask for it"
    assert waits(course) == {"early": {"extra": reason, "twice": reason}, "late": {}}


def test_a_stricter_check_costs_nothing_even_if_it_is_never_released(tmp_path):
    course = Course(tmp_path, [])
    checks = "EXERCISES = [Function('size', (), cases=lambda rng: [Case(n=3)])]"
    lesson = write(
        tmp_path / "notebooks", checks, *question("size", "def size(n):\n    return abs(n)")
    )
    released = course.release("own")
    for student, result in (("right", "abs(n)"), ("lax", "n"), ("wrong", "0")):
        notebook = nbformat.read(released / "own.ipynb", 4)
        houses.solve(notebook, size=f"def size(n): return {result}")
        course.hand_in(student, {"own.ipynb": nbformat.writes(notebook).encode()}, "own")
    edit(lesson.folder / "checks.py", "Case(n=3)", "Case(n=3), Case(n=-3)")
    course.grade("own")
    assert course.totals("own") == {"right": 1, "lax": None, "wrong": 0}

    shutil.rmtree(course.work / "keys")
    edit(lesson.folder / "checks.py", "n=-3", "n=-4")
    assert "lax, wrong: size waits, as this student has another release" in course.grade("own")


def test_a_notebook_that_names_no_release_waits_where_it_looks_earlier(course):
    passed = Work(mae="def mae(y, f): return 0")
    passed["check-mae"].execution_count = 7
    course.hand_in("passed", passed)
    course.hand_in("reworded", Work())
    course.hand_in("wrong", Work(mse="def mse(y, f): return 0", hat_matrix="hat_matrix = ..."))
    change_the_numbers(course)
    course.grade()
    found = {student: sorted(names) for student, names in waits(course).items()}
    assert found == {"passed": ["hat_matrix", "mae"], "reworded": ["hat_matrix"], "wrong": []}


JUDGE = """
def is_a_root(case, got):
    if got < 0:
        return -gto == case.expected
    return str(got) != "0.0" and got == case.expected
"""


@pytest.fixture
def roots(tmp_path):
    course = Course(tmp_path, [])
    checks = """
    from . import public
    EXERCISES = [Function("root", (), cases=lambda rng: [Case(n=4)], accepts=public.is_a_root)]
    """
    cells = question("root", "def root(n):\n    return n**0.5")
    course.lesson = write(tmp_path / "notebooks", checks, *cells, public=JUDGE).folder
    course.released = course.release("own") / "own.ipynb"
    for student, result in (("plus", "2"), ("minus", "-2"), ("wrong", "3")):
        notebook = houses.solve(
            nbformat.read(course.released, 4), root=f"root = lambda n: {result}"
        )
        course.hand_in(student, {"own.ipynb": nbformat.writes(notebook).encode()}, "own")
    return course


def test_an_answer_on_which_the_lessons_code_raises_waits(roots):
    said = roots.grade("own")
    assert (
        "minus: root waits, as the lesson's own code raised `NameError` in public.py, line 3"
        in said
    )
    assert roots.totals("own") == {"plus": 1, "minus": None, "wrong": 0}
    edit(roots.lesson / "public.py", "gto", "got")
    roots.grade("own")
    assert roots.totals("own") == {"plus": 1, "minus": 1, "wrong": 0}


def test_so_does_one_on_which_an_input_of_the_lessons_raises(tmp_path):
    course = Course(tmp_path, [])
    checks = """
    from . import public
    EXERCISES = [Function("top", (), cases=lambda rng: [Case(f=public.size)])]
    """
    public = "def size(x):\n    return x if x > 0 else -xx"
    cells = question("top", "def top(f):\n    return f(2)")
    write(tmp_path / "notebooks", checks, *cells, public=public)
    released = course.release("own") / "own.ipynb"
    for student, result in (("minus", "f(-2)"), ("crashes", "f(two)")):
        notebook = houses.solve(nbformat.read(released, 4), top=f"top = lambda f: {result}")
        course.hand_in(student, {"own.ipynb": nbformat.writes(notebook).encode()}, "own")
    assert "`NameError` in public.py, line 2" in course.grade("own")
    assert course.totals("own") == {"minus": None, "crashes": 0}


def test_a_changed_string_in_a_judge_makes_marks_stale(roots):
    roots.grade("own")
    edit(roots.lesson / "public.py", "    if got", "    # a remark\n    if got")
    assert roots.totals("own")["plus"] == 1
    edit(roots.lesson / "public.py", '"0.0"', '"1.0"')
    assert "since the questions or their checks changed" in roots.known("own")["plus"].unfinished
