"""Killed graders, resubmissions, manual marks, and changes to the master."""

import glob
import sys
import time

import psutil
import pytest

from tests import masters
from tests.course import FILENAME, TOPIC, Course, Work, full

WRONG_MAE = "def mae(y, f):\n    return 0"


def cell_called(notebook, name):
    return next(cell for cell in notebook.cells if cell.id == name)


def test_a_killed_grader_carries_on(tmp_path):
    unbroken, broken = Course(tmp_path / "unbroken"), Course(tmp_path / "broken")
    for course in (unbroken, broken):
        for number in range(40):
            course.hand_in(f"s{number}", Work(mae=WRONG_MAE) if number % 2 else Work())
    unbroken.grade()

    def written():
        # Unlike `Path.glob`, this bears with a folder that is replaced while it looks.
        return len(glob.glob("autograded/*/*/*.ipynb", root_dir=broken.work))

    for more in (1, 4, 7):
        goal, grader = written() + more, broken.start("nbgrader", "autograde", TOPIC)
        while written() < goal:
            assert grader.poll() is None
            time.sleep(0.002)
        helpers = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
        grader.communicate()
        assert helpers
        assert all(_ended(process) for process in psutil.wait_procs(helpers, timeout=1)[1])
        assert all(marks in (full(), full("mae")) for marks in broken.marks().values())
    broken.grade()
    assert broken.grades() == unbroken.grades()


def _ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_resubmissions_and_manual_marks(course):
    for student in ("same", "mended", "rewrote", "damaged"):
        course.hand_in(student, Work(mae=WRONG_MAE, centroid_proof="First try."))
    course.grade()
    for student in course.marks():
        course.mark_by_hand(student, "centroid_proof", 2, "Say why b drops out.")
    before = course.grades()
    course.autograde("--force")
    assert course.grades() == before
    course.run("nbgrader", "generate_feedback", TOPIC)

    course.hand_in("mended", Work(centroid_proof="First try."))
    course.hand_in("rewrote", Work(mae=WRONG_MAE, centroid_proof="Second try."))
    course.hand_in("damaged", b'{"cells": [')
    assert "No mark for mended: has not been graded" in course.run("regressionlab", "export", TOPIC)
    log = course.autograde(status=1)
    assert "Graded 3 of 4" in log
    assert "rewrote: centroid_proof waits, as the answer or its verdict changed" in log
    grades = course.grades()
    assert course.marks()["mended"] == full()
    assert set(course.marks()["damaged"].values()) == {None}
    assert not course.folder("feedback", "damaged").exists()
    assert grades["mended"]["centroid_proof"] == (None, 2, False)
    assert grades["rewrote"]["centroid_proof"] == (None, 2, True)

    course.hand_in("damaged", Work(centroid_proof="First try."))
    course.grade()
    assert course.grades()["damaged"] == grades["mended"]
    assert course.grades()["rewrote"] == grades["rewrote"]
    assert "Say why b drops out." in course.feedback("damaged")


def test_a_changed_answer_outside_its_cell_waits_to_be_marked_again(course):
    course.hand_in("a", Work().add("No idea.", "centroid_proof", "markdown"))
    course.grade()
    course.mark_by_hand("a", "centroid_proof", 0)
    course.hand_in("a", Work().add("Divide by n.", "centroid_proof", "markdown"))
    course.grade()
    assert course.grades()["a"]["centroid_proof"] == (None, 0, True)


@pytest.mark.parametrize(
    ("proof", "text"), [(None, "Name: A"), ("See the top.", "So it is. " * 30)]
)
def test_text_at_the_top_is_shown_if_it_could_be_the_answer(course, proof, text):
    work = (Work(centroid_proof=proof) if proof else Work()).add(text, kind="markdown")
    work.cells.insert(0, work.cells.pop())
    course.hand_in("a", work)
    course.grade()
    assert course.totals() == {"a": None} and text.strip() in course.feedback("a")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_named_and_loses_nothing(course):
    course.hand_in("a", Work())
    course.grade()
    full_disk = course.work / "records" / f".{TOPIC}.texts.json.partial"
    full_disk.symlink_to("/dev/full")
    course.hand_in("a", Work(mae=WRONG_MAE))
    said = course.run("regressionlab", "grade", TOPIC, status=1)
    assert "No space left on device" in said
    assert "Traceback" not in said
    full_disk.unlink()
    course.grade()
    assert course.marks() == {"a": full("mae")}


def test_a_changed_master_is_graded_again(course):
    course.hand_in("a", Work())
    course.grade()
    assert "0 graded, 1 unchanged" in course.grade()
    course.edit_master(lambda nb: cell_called(nb, "check-mse").metadata.nbgrader.update(points=5))
    assert "1 graded, 0 unchanged" in course.grade()
    assert course.marks() == {"a": full() | {"mse": 5}}


def test_a_failed_release_leaves_the_old_one(course):
    course.run("nbgrader", "generate_assignment", TOPIC)
    release = course.work / "release" / TOPIC / FILENAME
    before = release.read_bytes()
    course.hand_in("a", Work())
    course.grade()

    def fails(cause):
        assert cause in course.run("nbgrader", "generate_assignment", TOPIC, "--force", status=1)
        assert release.read_bytes() == before

    def spoil(notebook):
        cell_called(notebook, "mae").source = cell_called(notebook, "mae").source.replace(
            "abs", "abz"
        )

    course.edit_master(spoil)
    fails("cell mae, line 3: AttributeError")
    assert "cell mae, line 3: AttributeError" in course.grade(status=1)
    course.edit_master(lambda nb: cell_called(nb, "mse").update(source="### BEGIN SOLUTION"))
    fails("no end solution statement")


def test_an_instructors_hidden_test_counts_and_stays_hidden(course):
    def add_test(notebook):
        cell_called(notebook, "check-mse").source += (
            "\n### BEGIN HIDDEN TESTS\nassert mse(np.ones(1), np.ones(1) * 7182) > 0\n"
            "### END HIDDEN TESTS"
        )

    course.edit_master(add_test)
    course.run("nbgrader", "generate_assignment", TOPIC)
    course.hand_in("passes", Work())
    course.hand_in("fails", Work(mse="def mse(y, f): return np.mean((y - f) ** 2) * (len(y) > 1)"))
    course.grade()
    assert course.marks() == {"passes": full(), "fails": full("mse")}
    released = (course.work / "release" / TOPIC / masters.path_of(TOPIC).name).read_text()
    assert "7182" not in released + course.feedback("fails")
