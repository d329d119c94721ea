"""A late penalty follows the due date and the marks as they are now, with no regrading."""

import pytest

from regressionlab.grading import Refusal
from tests.grading.platforms import WEEK_1, blackboard, moodle, work

ZERO = 'c.LateSubmissionPlugin.penalty_method = "zero"'
HOURLY = """
from nbgrader.plugins import BasePlugin
class Hourly(BasePlugin):
    def late_submission_penalty(self, student, score, seconds):
        return seconds / 3600
c.AssignLatePenalties.plugin_class = Hourly
"""
CHICAGO = 'c.Platform.timezone = "America/Chicago"'  # six hours behind UTC in January


def set_due_date(term, when):
    term.command("due", WEEK_1, f"2027-{when}:00 UTC")


def extend(term, student, **length):
    with term.gradebook() as book:
        book.grant_extension(WEEK_1, student, **length)


def uploaded(term):
    return {row[0]: row[3] for row in term.export()[1:]}


def stored(term, student):
    with term.gradebook() as book:
        return book.find_submission(WEEK_1, student).late_submission_penalty


def timed(when):
    return (
        "Identifier,Full name,Grade,Last modified (submission),Last modified (grade)\n"
        f'Participant 1,A A,,"{when}",-'
    )


def test_it_follows_marks_rules_due_dates_and_extensions(term):
    for student, day in (("prompt", "01-31"), ("late", "02-02")):
        stamp = f"2027-{day} 09:00:00 UTC".encode()
        term.hand_in(student, {"least_squares.ipynb": work("7"), "timestamp.txt": stamp})
    term.mark()
    set_due_date(term, "02-01 12")
    assert uploaded(term) == {"prompt": "7", "late": "7"}
    term.configure(ZERO)
    assert term.exported() == {"prompt": "7.0", "late": "0.0"}
    set_due_date(term, "02-03 12")
    assert uploaded(term)["late"] == "7"
    set_due_date(term, "02-01 12")
    extend(term, "late", days=1)
    assert uploaded(term)["late"] == "7"


def test_the_formgrader_shows_it_and_the_export_names_the_student(term):
    term.configure(ZERO)
    term.take({"a_LATE_1_5_x.ipynb": "7"})
    term.mark()
    assert uploaded(term) == {"1": "0"}
    assert "A late penalty lowers the mark of a (1) from 7 to 0." in term.said
    assert "after a late penalty of 7" in term.feedback("1")
    assert stored(term, "1") == 7
    term.take({"a_1_5_x.ipynb": "7"}, day=11)  # the due date was moved on Canvas
    term.take({"a_LATE_1_5_x.ipynb": "7"}, day=10)
    term.grade(WEEK_1)
    assert (stored(term, "1"), uploaded(term)) == (0, {"1": "7"})


def test_canvas_says_only_that_work_is_late(term):
    term.take({"a_LATE_1_5_x.ipynb": "7", "b_2_6_x.ipynb": "8"})
    term.mark()
    assert uploaded(term) == {"1": "7", "2": "8"}
    assert "not known" not in term.said
    term.configure(HOURLY)
    assert uploaded(term) == {"1": "", "2": "8"}
    assert "Canvas says LATE, but not how late: put the time in timestamp.txt" in term.said

    set_due_date(term, "01-10 12")
    (term.folder("submitted", "1") / "timestamp.txt").write_text(
        "2027-01-10 08:00:00 America/Chicago"
    )
    term.grade(WEEK_1)
    assert uploaded(term) == {"1": "5", "2": "8"}


def test_an_extension_leaves_canvass_late_in_doubt(term):
    term.configure(ZERO)
    term.take({"a_LATE_1_5_x.ipynb": "7"})
    term.mark()
    extend(term, "1", days=1)
    assert uploaded(term) == {"1": "7"}
    assert "No late penalty for 1. Lateness is not known" in term.said


@pytest.mark.parametrize(
    ("path", "roster"),
    [
        (blackboard("1", "10-08"), None),
        ("1-9 - A A - Jan 10, 2027 800 AM/x.ipynb", None),
        (moodle("A A", 1), timed("Sunday, 10 January 2027, 8:00 AM")),
        (moodle("A A", 1), timed("dimanche 10 janvier 2027, 08:00")),
    ],
    ids=["blackboard", "brightspace", "moodle", "French"],
)
def test_a_platforms_time_counts_in_its_zone(term, path, roster):
    term.configure(HOURLY)
    term.take({path: "7"}, roster)
    term.mark()
    (student,) = term.answers()
    set_due_date(term, "01-10 12")
    assert uploaded(term) == {student: ""}
    assert "2027-01-10 08:00 has no zone: set c.Platform.timezone" in term.said
    term.configure(CHICAGO)
    assert uploaded(term) == {student: "5"}
    extend(term, student, hours=1)
    assert uploaded(term) == {student: "6"}


def test_no_zone_is_needed_where_all_agree(term):
    term.configure(ZERO)
    term.take({blackboard("early", "08-08"): "7", blackboard("late", "12-08"): "7"})
    term.mark()
    assert uploaded(term) == {"early": "7", "late": "7"}
    assert "there is no due date" in term.said
    set_due_date(term, "01-10 12")
    assert uploaded(term) == {"early": "7", "late": "0"}
    term.configure('c.Platform.timezone = "Chicago"')
    with pytest.raises(Refusal, match="America/Chicago"):
        term.export()


def test_a_worksheet_gives_times_at_export_too_but_not_for_later_work(term):
    term.configure(f"{ZERO}\n{CHICAGO}")
    term.take({moodle("A A", 1): "7"})
    term.mark()
    set_due_date(term, "01-10 12")
    assert uploaded(term) == {"1": "7"}
    assert "give the assignment's worksheet" in term.said
    early, late = timed("9 January 2027, 8:00 AM"), timed("11 January 2027, 8:00 AM")
    assert term.export(early)[1][2] == "7"
    assert "not known" not in term.said
    assert term.export(late)[1:] == []
    assert "have handed in again since your download" in term.said

    term.take({moodle("A A", 1): "9"}, early)
    term.mark()
    assert term.export(early)[1][2] == "9"
    assert "the worksheet is older than the work" in term.said
    assert term.export(late)[1][2] == "0"


@pytest.mark.parametrize("zone", ["", " CST"])
def test_a_due_date_that_nbgrader_may_have_misread_is_asked_about(term, zone):
    term.configure(f"{ZERO}\n{CHICAGO}")
    times = {"early": "10-08", "prompt": "10-22", "late": "11-08"}
    term.take({blackboard(student, time): "7" for student, time in times.items()})
    term.mark()
    term.run("nbgrader", "db", "assignment", "add", WEEK_1, f"--duedate=2027-01-10 23:59:00{zone}")
    assert uploaded(term) == {"early": "7", "prompt": "", "late": "0"}
    assert f"may be meant for your own zone: set it with `regressionlab due {WEEK_1}" in term.said
    assert "at 2027-01-11 05:59 UTC" in term.command("due", WEEK_1, "2027-01-10", "23:59")
    assert uploaded(term) == {"early": "7", "prompt": "7", "late": "0"}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["2027-01-10 23:59"], "Say which zone"),
        (["2027-01-10 23:59 CST"], "Give a name like 'America/Chicago'"),
        (["2027-02-30 23:59 UTC"], "is not a time like"),
        (["Sunday"], "is not a time like"),
        (["2027-01-10 23:59 UTC", "--student", "nobody"], "No student has the id or name"),
    ],
)
def test_due_refuses_what_it_cannot_be_sure_of(term, words, said):
    assert said in term.command("due", WEEK_1, *words, status=1)
    with term.gradebook() as book:
        assert [one.duedate for one in book.assignments if one.duedate] == []


@pytest.mark.parametrize(
    ("path", "roster"),
    [
        ("a_LATE_1_5_x.ipynb", "Student,ID\nA A,1"),
        (blackboard("1", "11-08"), "Username,First Name,Last Name\n1,A,A"),
        ("1-9 - A A - Jan 11, 2027 800 AM/x.ipynb", None),
        (moodle("A A", 1), timed("Monday, 11 January 2027, 8:00 AM")),
    ],
    ids=["canvas", "blackboard", "brightspace", "moodle"],
)
def test_one_command_gives_an_extension_on_any_platform(term, path, roster):
    term.configure(f"{ZERO}\n{CHICAGO}")
    term.take({path: "7"}, roster)
    term.mark()
    set_due_date(term, "01-10 12")
    assert list(uploaded(term).values()) == ["0"]
    term.command("due", WEEK_1, "2027-01-11 09:00", "--student", "A A")
    assert list(uploaded(term).values()) == ["7"]
