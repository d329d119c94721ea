"""A mark waits when what it judged has changed, and stands when anything else has."""

import copy
import re

import pytest

from tests.course import AUTO, FILENAME, TOPIC, Course, Work, full, points

PROOF = "Set the derivative to zero."
WRONG_MSE = "def mse(y, f):\n    return np.sum((y - f) ** 2)"
WRONG_SLOPE = "def origin_slope(x, y):\n    return 1.0"


def cell_called(notebook, name):
    return next(cell for cell in notebook.cells if cell.id == name)


def edit_file(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.fixture
def marked(course):
    course.hand_in("a", Work(centroid_proof=PROOF))
    course.hand_in("blank", Work())
    course.hand_in("stripped", Work().strip_metadata())
    course.grade()
    course.mark_by_hand("a", "centroid_proof", 3, "Good.")
    assert course.totals() == STANDING
    return course


STANDING = {"a": AUTO + 3, "blank": AUTO, "stripped": AUTO}


def test_prose_saving_and_comments_change_nothing(marked):
    def edit(notebook):
        notebook.metadata.language_info = {"name": "python", "version": "3.12.1"}
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = cell.source.replace("the", "that", 1)
            else:
                cell.source, cell.execution_count = f"{cell.source}\n# a remark", 4
        del notebook.cells[0]

    marked.edit_master(edit)
    edit_file(marked.root / "notebooks" / TOPIC / "checks.py", "\n\n", "\n\n# a remark\n")
    assert marked.totals() == STANDING
    assert "0 graded, 3 unchanged" in marked.grade()
    # They hand in again, still from the notebook that they were first given.
    marked.hand_in("a", Work(centroid_proof=PROOF).add("1 + 1"))
    marked.hand_in("stripped", Work().add("1 + 1").strip_metadata())
    assert "2 graded" in marked.grade()
    assert marked.totals() == STANDING
    assert not marked.known()["a"].marks["least_squares/centroid_proof"].comment_is_old


def test_a_new_hint_leaves_marks_standing_and_is_taken_up(marked):
    edit_file(marked.root / "notebooks" / TOPIC / "checks.py", "hints=(", "hints=('Think.',) + (")
    assert marked.totals() == STANDING
    assert "3 graded" in marked.grade()
    assert marked.totals() == STANDING


def test_changed_data_is_graded_again(tmp_path):
    course = Course(tmp_path, ["07_knn"])
    course.hand_in("a", Work("07_knn"), "07_knn")
    course.grade("07_knn")
    edit_file(course.root / "notebooks/07_knn/data.py", "[-6, -3,", "[-7, -3,")
    assert "since the questions or their checks changed" in course.known("07_knn")["a"].unfinished
    assert "1 graded" in course.grade("07_knn")


@pytest.mark.parametrize("helper", [Work()["origin_slope"].source, WRONG_SLOPE + "1"])
def test_an_override_waits_when_a_helper_changes(course, helper):
    course.hand_in("a", Work(origin_slope=WRONG_SLOPE))
    course.grade()
    course.mark_by_hand("a", "check-fit_line", 1.5)
    overridden = sum(full("origin_slope", "fit_line").values()) + 1.5
    course.grade()
    assert "your marker changed the mark" in course.feedback("a")
    course.hand_in("a", Work(origin_slope=helper))
    course.grade()
    assert "fit_line: the answer or its verdict changed" in course.known()["a"].unfinished
    course.hand_in("a", Work(origin_slope=WRONG_SLOPE))
    course.grade()
    assert course.totals() == {"a": overridden}


def test_a_comment_on_earlier_work_says_so(course):
    course.hand_in("a", Work(mse=WRONG_MSE))
    course.grade()
    course.mark_by_hand("a", "check-mse", None, "Divide by n.")
    course.grade()
    assert re.search("(?s)Your marker says.*Divide by n", course.feedback("a"))
    course.hand_in("a", Work())
    course.grade()
    assert course.totals() == {"a": AUTO}
    assert re.search("(?s)On an earlier version.*Divide by n", course.feedback("a"))
    course.mark_by_hand("a", "check-mse", None, "That is it.")
    course.grade()
    assert "earlier version" not in course.feedback("a")


def test_a_mark_waits_while_its_question_has_other_points(marked):
    def worth(most):
        marked.edit_master(
            lambda nb: cell_called(nb, "centroid_proof").metadata.nbgrader.update(points=most)
        )
        assert set(marked.totals().values()) == {None}
        marked.grade()
        return marked.totals()

    assert worth(1) == STANDING | {"a": None}
    assert "its points changed" in marked.known()["a"].unfinished
    assert worth(5) == STANDING | {"a": None}
    assert worth(3) == STANDING


def test_dropped_questions_stop_counting_and_return(marked):
    master = marked.root / "notebooks" / TOPIC / FILENAME
    whole, dropped = master.read_bytes(), ("mae", "check-mae", "centroid_proof")
    marked.edit_master(lambda nb: nb.update(cells=[c for c in nb.cells if c.id not in dropped]))
    marked.grade()
    assert marked.totals() == dict.fromkeys(STANDING, AUTO - points()["mae"])
    with marked.gradebook() as book:
        submission = book.find_submission(TOPIC, "a")
        assert submission.score == submission.max_score == AUTO - points()["mae"]
    master.write_bytes(whole)
    marked.grade()
    assert marked.totals() == STANDING
    assert "Good." in marked.feedback("a")


def test_a_question_that_only_a_release_dropped_returns(marked):
    master = marked.root / "notebooks" / TOPIC / FILENAME
    whole = master.read_bytes()
    marked.edit_master(lambda nb: nb.cells.remove(cell_called(nb, "centroid_proof")))
    with marked.book() as book:
        book.register()
    master.write_bytes(whole)
    marked.grade()
    assert marked.totals() == STANDING


def test_a_question_that_came_later_is_no_zero_for_those_who_never_had_it(marked):
    def add(notebook):
        notebook.cells.append(cell := copy.deepcopy(cell_called(notebook, "centroid_proof")))
        cell.id = cell.metadata.nbgrader.grade_id = "extra"

    marked.edit_master(add)
    marked.hand_in("new", Work().change(lambda work: add(work.notebook)))
    marked.grade()
    assert marked.totals() == dict.fromkeys(STANDING) | {"new": AUTO}
    assert "added after the first release" in marked.known()["a"].unfinished


def test_a_renamed_master_is_asked_about(marked):
    master = marked.root / "notebooks" / TOPIC / FILENAME
    master.rename(master.with_name("week1.ipynb"))
    assert "There are marks for least_squares.ipynb" in marked.grade(status=1)
