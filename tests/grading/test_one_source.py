"""Whatever shows a mark shows the present one."""

import contextlib
import shutil

import nbformat
import pytest
from nbgrader.apps import NbGraderAPI

from regressionlab import overview
from regressionlab.grading.release import blanking
from tests.course import AUTO, FILENAME, MOST, TOPIC, Course, Work
from tests.grading.platforms import WEEK_1
from tests.grading.test_marking import edit_proof
from tests.grading.test_own_material import cell, solution

RECEIPTS = {"timestamp.txt": b"2027-01-05 10:00:00 UTC", "submission_secret.txt": b"secret"}


@contextlib.contextmanager
def formgraders_buttons(course):
    with contextlib.chdir(course.root):
        folders = course.assignment().course
        yield NbGraderAPI(folders, parent=folders.parent)


def test_release_feedback_sends_the_present_page(course):
    def released():
        (page,) = course.work.glob("exchange/regressionlab/feedback/*.html")
        return page.read_text()

    course.hand_in("a", {FILENAME: Work(centroid_proof="So."), **RECEIPTS})
    course.grade()
    with formgraders_buttons(course) as buttons:
        course.mark_by_hand("a", "centroid_proof", 2)
        assert buttons.release_feedback(TOPIC)["success"]
        assert f"{AUTO + 2} of {MOST} marks" in released()
        assert buttons.autograde(TOPIC, "a")["success"]
        course.mark_by_hand("a", "centroid_proof", 1)
        assert buttons.release_feedback(TOPIC, "a")["success"]
        assert f"{AUTO + 1} of {MOST} marks" in released()
        edit_proof(course, points=4)
        result = buttons.release_feedback(TOPIC)
    assert not result["success"] and "a: has not been graded since" in str(result)


def test_no_stale_total_passes_as_graded_in_the_formgrader(course):
    for student in "ab":
        course.hand_in(student, Work())
    course.grade()

    def worth_five(notebook):
        (check,) = (one for one in notebook.cells if one.id == "check-mse")
        check.metadata.nbgrader.points = 5

    course.edit_master(worth_five)
    with formgraders_buttons(course) as buttons:
        assert buttons.autograde(TOPIC, "a")["success"]
        shown = {s["student"]: s for s in buttons.get_submissions(TOPIC)}
    assert (shown["a"]["score"], shown["a"]["needs_manual_grade"]) == (AUTO + 4, False)
    assert (shown["b"]["score"], shown["b"]["needs_manual_grade"]) == (0, True)
    course.grade()
    assert course.totals() == dict.fromkeys("ab", AUTO + 4)


def test_the_report_follows_marking_and_names_those_who_handed_in_nothing(term):
    roster = "Student,ID\nAnn Alpha,11\nBo Beta,12"
    term.take({"alphaann_11_5_x.ipynb": "7"}, roster)
    term.mark()
    report = term.work / "reports" / f"{WEEK_1}.html"
    assert "Answers that wait for you: 1" in report.read_text()
    term.export(roster)
    assert "Answers that wait for you: 0" in report.read_text()
    assert "<h2>Nothing handed in</h2>\n<ul>\n<li>Bo Beta (12)</li>" in report.read_text()
    term.take({"betabo_12_6_x.ipynb": "8"})
    term.grade(WEEK_1)
    assert "Nothing handed in" not in report.read_text()


def test_the_cure_for_a_deleted_folder_is_named_and_works(course):
    for student in ("stays", "left early"):
        course.hand_in(student, Work(centroid_proof="So."))
    course.grade()
    course.mark_by_hand("left early", "centroid_proof", 2)
    kept = shutil.move(course.work / "submitted/left early", course.root / "kept")
    assert "`nbgrader db student remove 'left early' --force`" in course.grade(status=1)
    course.run("nbgrader", "db", "student", "remove", "left early", "--force")
    assert "0 without a mark" in course.grade()
    shutil.move(kept, course.work / "submitted/left early")
    assert course.totals()["left early"] == AUTO + 2
    assert course.grades()["left early"]["centroid_proof"] == (None, 2, False)


@pytest.mark.parametrize("name", ["what? now", "a%20b", "C# & 100%"])
def test_the_courses_path_may_hold_any_sign(tmp_path, name):
    course = Course(tmp_path / name)
    course.hand_in("a", Work())
    course.run("regressionlab", "grade", TOPIC)
    assert course.exported() == {"a": f"{AUTO:.1f}"} and len(course.grades()) == 1
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(("typed", "is_written"), [("", False), ("\n\n", False), ("\nx", True)])
def test_progress_and_the_grader_agree_on_a_manual_code_cell(course, typed, is_written):
    source = "import math\n" + solution("print(math.pi)")
    asked = cell(source, "by_hand", "grade", "solution", points=2)
    course.edit_master(lambda notebook: notebook.cells.append(asked))
    given = blanking.student_version(nbformat.read(course.root / "notebooks" / TOPIC / FILENAME, 4))
    given.cells[-1].source += typed
    course.hand_in("a", nbformat.writes(given).encode())
    course.grade()
    saved = overview._read(course.folder("submitted", "a") / FILENAME)
    result = course.known()["a"].marks["least_squares/by_hand"].result
    assert saved.written["by_hand"] == (not result.is_blank) == is_written


def test_marks_that_were_given_under_stock_nbgrader_are_read_in(course):
    course.hand_in("a", Work(centroid_proof="So."))
    with course.book() as book:
        book.register()
    with course.gradebook() as stock:
        stock.add_student("a")
        stock.add_submission(TOPIC, "a")
    course.mark_by_hand("a", "centroid_proof", 2, "Good.")
    course.grade()
    assert course.totals() == {"a": AUTO + 2} and "Good." in course.feedback("a")
