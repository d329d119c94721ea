"""What `hooks` and the gradebook lean on in nbgrader, beyond its documentation."""

import contextlib
import getpass
import inspect

import pytest
from nbconvert.exporters import Exporter
from nbgrader import api, converters
from nbgrader.apps import NbGraderAPI
from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeFactory, default
from nbgrader.preprocessors import SaveCells

from tests.course import TOPIC, Course, Work, full

CONVERTERS = [converters.GenerateAssignment, converters.Autograde, converters.GenerateFeedback]


@pytest.mark.parametrize("converter", CONVERTERS)
def test_a_converter_makes_its_exporter_before_it_touches_anything(course, converter):
    course.hand_in("a", Work())
    course.grade()
    listed = []

    class TakesOver(Exporter):
        def __init__(self, parent, **options):
            super().__init__(parent=parent, **options)
            listed.extend(parent.assignments)
            parent.assignments = {}

    def files():
        return {path: path.stat().st_mtime_ns for path in course.root.rglob("*")}

    folders = course.assignment().course
    before, folders.assignment_id = files(), TOPIC
    job = converter(coursedir=folders)
    job.exporter_class, job.force = TakesOver, True
    job.start()
    assert [folder.endswith(TOPIC) for folder in listed] == [True]
    assert files() == before


def test_the_exchange_has_the_methods_that_are_overridden():
    assert "self.do_copy(src_path, dest_path" in inspect.getsource(
        default.ExchangeCollect.copy_files
    )
    assert "self.src_records" in inspect.getsource(default.ExchangeCollect.init_src)
    assert "student_id_exclude" in inspect.getsource(default.ExchangeReleaseFeedback.copy_files)


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # of nbgrader's own code
def test_our_rows_are_those_that_nbgrader_would_write(tmp_path):
    def described(book):
        notebook = book.find_notebook("least_squares", TOPIC)
        cells = (*notebook.grade_cells, *notebook.solution_cells, *notebook.source_cells)
        submitted = book.find_submission_notebook("least_squares", TOPIC, "a")
        return (
            sorted(str(cell.to_dict() | {"id": ""}) for cell in cells),
            sorted(grade.name for grade in submitted.grades),
            sorted(comment.name for comment in submitted.comments),
        )

    ours, theirs = Course(tmp_path / "ours"), Course(tmp_path / "theirs")
    assert "There are no submissions" in theirs.grade(status=1)
    ours.hand_in("a", Work())
    ours.grade()
    assignment = theirs.assignment()
    with ours.gradebook() as book, assignment.gradebook() as stock:
        stock.add_assignment(TOPIC)
        names = {
            "assignment": TOPIC,
            "notebook": "least_squares",
            "db_url": assignment.course.db_url,
        }
        SaveCells().preprocess(assignment.masters[0].released, {"nbgrader": names})
        stock.add_student("a")
        stock.add_submission(TOPIC, "a")
        assert described(book) == described(stock)
    copied = {
        api.Grade: {"auto_score", "manual_score", "extra_credit", "needs_manual_grade"},
        api.Comment: {"auto_comment", "manual_comment"},
    }
    for table, columns in copied.items():
        assert set(table.__table__.columns.keys()) == columns | {"id", "cell_id", "notebook_id"}


def test_the_formgraders_buttons_work_and_warn_of_nothing(course, caplog):
    course.hand_in("a", Work())
    course.grade()
    with contextlib.chdir(course.root):
        folders = course.assignment().course
        buttons = NbGraderAPI(folders, parent=folders.parent)
        pressed = [buttons.autograde(TOPIC, "a"), buttons.generate_feedback(TOPIC, "a")]
    assert [result["success"] for result in pressed] == [True, True]
    assert "WARNING" not in str(pressed) + caplog.text
    assert course.marks() == {"a": full()}


def test_feedback_is_fetched_under_the_students_own_name(course):
    for folder in ("inbound", f"outbound/{TOPIC}"):
        (course.work / "exchange/regressionlab" / folder).mkdir(parents=True)
    (course.root / TOPIC).mkdir()
    (course.root / TOPIC / "my_work.ipynb").write_bytes(bytes(Work()))
    with contextlib.chdir(course.root):
        folders = course.assignment().course
        folders.assignment_id, app = TOPIC, folders.parent
        exchange = ExchangeFactory(parent=app)
        how = {"coursedir": folders, "authenticator": Authenticator(parent=app), "parent": app}
        exchange.Submit(**how).start()
        course.grade()
        exchange.ReleaseFeedback(**how).start()
        exchange.FetchFeedback(**how).start()
    (page,) = (course.root / TOPIC / "feedback").glob("*/*.html")
    assert page.name == "my_work.html"
    assert f"For {getpass.getuser()}" in page.read_text()
