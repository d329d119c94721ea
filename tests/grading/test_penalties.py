"""A late penalty follows the due date and the marks as they are now, with no regrading."""

import pytest

from tests.course import AUTO, FILENAME, MOST, TOPIC, Work

ZERO = 'c.LateSubmissionPlugin.penalty_method = "zero"'
MARKED = AUTO + 2


def set_due_date(course, day):
    course.run("nbgrader", "db", "assignment", "add", TOPIC, f"--duedate=2027-{day} 12:00:00 UTC")


def uploaded(course):
    return course.exported("regressionlab", "export", TOPIC, "--to=grades.csv")


@pytest.fixture
def course(course):
    for student, day in (("prompt", "01-31"), ("late", "02-02")):
        stamp = f"2027-{day} 09:00:00 UTC".encode()
        work = Work(centroid_proof="Set the derivative to zero.")
        course.hand_in(student, {FILENAME: work, "timestamp.txt": stamp})
    return course


def test_it_takes_in_later_marks_and_extensions(course):
    course.configure(ZERO)
    set_due_date(course, "02-01")
    course.autograde()
    with course.gradebook() as book:
        assert book.find_submission(TOPIC, "late").late_submission_penalty == AUTO
    for student in ("prompt", "late"):
        course.mark_by_hand(student, "centroid_proof", 2)
    assert course.exported() == {"prompt": f"{MARKED:.1f}", "late": "0.0"}

    with course.gradebook() as book:
        book.grant_extension(TOPIC, "late", days=1)
    course.run("nbgrader", "generate_feedback", TOPIC)
    assert f"{MARKED} of {MOST} marks" in course.feedback("late")


def test_it_follows_a_due_date_and_a_rule_that_change(course):
    course.autograde()
    for student in ("prompt", "late"):
        course.mark_by_hand(student, "centroid_proof", 2)
    set_due_date(course, "02-01")
    assert uploaded(course) == {"prompt": f"{MARKED}", "late": f"{MARKED}"}
    course.configure(ZERO)
    assert uploaded(course) == {"prompt": f"{MARKED}", "late": "0"}
    set_due_date(course, "02-03")
    assert uploaded(course) == {"prompt": f"{MARKED}", "late": f"{MARKED}"}
