"""An instructor's own lesson, and ours when adapted, through release and grading."""

import shutil

import nbclient
import nbformat

from tests import houses, leaks
from tests.course import TOPIC, Course


def hand_in(course, student, released, topic=houses.TOPIC, **answers):
    notebook = houses.solve(nbformat.read(released / "houses.ipynb", 4), **answers)
    course.hand_in(student, {"houses.ipynb": nbformat.writes(notebook).encode()}, topic)
    return notebook


def test_a_lesson_that_is_not_installed_is_released_and_graded(tmp_path):
    course = Course(tmp_path / "course")
    folder = houses.write(course.root / "notebooks")
    course.run("nbgrader", "generate_assignment", houses.TOPIC)
    released = course.work / "release" / houses.TOPIC
    secrets = [*leaks.secrets_in(folder / "houses.ipynb"), houses.PRIVATE]
    assert leaks.found_in(released.rglob("*"), secrets) == []
    assert (released / "houses.csv").exists()

    notebook = hand_in(course, "right", released)
    nbclient.execute(notebook, cwd=str(tmp_path))
    assert "Your error is 4." in str(notebook.cells[-2].outputs)
    assert "12_houses: 2 of 2 answers are right" in str(notebook.cells[-1].outputs)
    hand_in(course, "slip", released, mse="def mse(y):\n    return y.std()")
    course.grade(houses.TOPIC)
    marks = {"right": {"mse": 2, "dearest": 2}, "slip": {"mse": 0, "dearest": 2}}
    assert course.marks(houses.TOPIC) == marks
    page = course.folder("feedback", "slip", houses.TOPIC) / "houses.html"
    assert "That is its root." in page.read_text("utf-8")


def test_deleting_a_lesson_and_dropping_an_exercise(tmp_path):
    course = Course(tmp_path)
    shutil.rmtree(course.root / "notebooks" / TOPIC)
    assert f"no assignment '{TOPIC}'" in course.grade(TOPIC, status=1)

    # It takes the name of an installed lesson, whose checks must play no part.
    folder = houses.write(course.root / "notebooks", TOPIC)
    hand_in(course, "early", course.release(TOPIC), TOPIC)
    nbformat.write(houses.master(["mse"]), folder / "houses.ipynb")
    notebook = hand_in(course, "late", course.release(TOPIC), TOPIC)
    course.grade(TOPIC)
    assert course.marks(TOPIC) == {"early": {"mse": 2}, "late": {"mse": 2}}
    nbclient.execute(notebook, cwd=str(tmp_path))
    assert "1 of 1 answers are right" in str(notebook.cells[-1].outputs)

    checks = folder / "checks.py"
    for old, new, line in (("cases=_cases", "cases=_caces", 11), ("y.std()", "y.sdt()", 12)):
        checks.write_text(houses.FILES["checks.py"].replace(old, new))
        assert f"{checks}, line {line}: " in course.grade(TOPIC, status=1)
