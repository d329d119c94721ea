"""`format_2.tar.xz` holds a `work/` folder that commit 5a73cc4 made, from its own releases.

Student 2's first notebook is from its wheel. The totals are as that release exported them.
"""

import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest

from tests.course import FILENAME, TOPIC, Course

TREES = "08_regression_trees"


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path, [TOPIC, TREES])
    shutil.unpack_archive(Path(__file__).with_name("format_2.tar.xz"), course.root)
    return course


def test_it_opens_whole_and_stays_whole_when_graded_again(course):
    def assert_whole():
        assert course.totals() == {"1": 15.5, "2": 12.5, "3": None}
        marks = [mark for own in course.known().values() for mark in own.marks.values()]
        assert [mark.comment for mark in marks if mark.comment] == [
            "Say why b drops out.",
            "Nearly.",
        ]
        assert not any(mark.comment_is_old for mark in marks)
        assert [mark.waits for mark in marks if mark.waits] == ["it is not marked yet"]

    assert_whole()
    assert "3 graded" in course.grade()
    assert_whole()


def test_an_answer_that_only_the_new_cases_fail_waits(course):
    before = course.totals(TREES)
    assert before["1"] == before["2"] > 0
    for _ in range(2):
        assert "1: best_split waits, as it earned more" in course.grade(TREES)
        assert course.totals(TREES) == before | {"1": None}
        with open(course.root / "notebooks" / TREES / "public.py", "a") as public:
            public.write("\nchanged = True\n")


def test_marks_can_be_read_before_the_instructors_checks_are_converted(course):
    before = course.totals()
    (course.root / "notebooks" / TOPIC / "drills.py").write_text("DRILLS = {}")
    assert "To convert this from regressionlab 0.2" in course.grade(status=1)
    assert course.totals() == before


@pytest.mark.parametrize(("student", "right"), [("1", 8), ("2", 7)])
def test_its_notebooks_still_run(course, student, right):
    notebook = nbformat.read(course.folder("submitted", student) / FILENAME, 4)
    nbclient.execute(notebook, cwd=str(course.root))
    assert f"{right} of 8 answers are right" in str(notebook.cells[-1].outputs)
