"""Marks given on the marking page or in an assistant's file, and what happens to them after."""

import io
import itertools
import json
import re

import nbformat
import numpy as np
import pytest
from PIL import Image

from regressionlab.grading.marking import assistants, server
from tests import masters
from tests.course import AUTO, FILENAME, TOPIC, Work

PROOF, MSE = "least_squares/centroid_proof", "least_squares/check-mse"
SUM = "def mse(y, f):\n    return np.sum((y - f) ** 2)"
NUMBERS = itertools.count(1)


def command(course, *options, status=0):
    return course.command("mark", TOPIC, *options, status=status)


@pytest.fixture
def desk(course):
    course.hand_in("a", Work(centroid_proof="One.", mse=SUM))
    course.hand_in("b", Work(centroid_proof="Two."))
    course.grade()
    with course.book() as book:
        yield server.Desk(book, "Grace")


def question(desk, key=PROOF):
    return next(each for each in desk.sheet()["questions"] if each["key"] == key)


def row(desk, student, key=PROOF):
    return next(each for each in question(desk, key)["rows"] if each["student"] == student)


def change(desk, student, *ticks, key=PROOF, marker="Grace", **fields):
    """What a page that was opened now would send."""
    asked = question(desk, key)
    (seen,) = (each for each in asked["rows"] if each["student"] == student)
    mark = {"items": [asked["items"][tick - 1] for tick in ticks], "adjustment": None}
    mark |= {"start": "zero", "bonus": seen["mark"]["bonus"], "comment": "", "settled": []}
    mark |= {"isStale": False, "marker": marker, "sitting": marker, "number": next(NUMBERS)}
    where = {"student": student, "key": key, "points": asked["points"]}
    return mark | where | {"version": seen["version"], "stamp": seen["stamp"]} | fields


def merge(course, *changes, topic=TOPIC, status=0):
    (path := course.root / "marks.json").write_text(
        json.dumps({"assignment": topic, "changes": changes})
    )
    return course.command("mark", topic, "--merge", path, status=status)


def earned(course):
    marks = {student: own.marks[PROOF] for student, own in course.known().items()}
    return {s: [item.worth for item in mark.items] for s, mark in marks.items() if mark.items}


def edit_proof(course, old="", new="", **metadata):
    def edit(notebook):
        (cell,) = (c for c in notebook.cells if masters.name_of(c) == "centroid_proof")
        assert old in cell.source
        cell.source = cell.source.replace(old, new)
        cell.metadata.nbgrader.update(metadata)

    course.edit_master(edit)


def give_bonus(course, student, bonus):
    with course.gradebook() as book:
        grade = book.find_grade("centroid_proof", "least_squares", TOPIC, student)
        grade.extra_credit, grade.needs_manual_grade = bonus, False
        book.db.commit()


def test_feedback_lists_only_the_items_earned_and_only_while_they_stand(course, desk):
    assert desk.save([change(desk, "a", 1, 3), change(desk, "b", 2)]) == ["saved", "saved"]
    assert course.grades()["a"]["centroid_proof"] == (None, 2, False)
    course.mark_by_hand("b", "centroid_proof", 2.5)
    course.grade()
    assert earned(course) == {"a": [1, 1]}
    assert "set to zero" in course.feedback("a") and "splitting" not in course.feedback("a")
    assert "splitting" not in course.feedback("b")
    assert row(desk, "b")["mark"]["adjustment"] == 2.5


def test_a_comment_leaves_a_score_from_the_formgrader_that_is_past_the_points(course, desk):
    course.mark_by_hand("b", "centroid_proof", 4)
    assert desk.save([change(desk, "b", adjustment=4, comment="Lovely.")]) == ["saved"]
    assert course.totals()["b"] == AUTO + 4


def test_a_bonus_keeps_the_ticks_and_shows_everywhere(course, desk):
    desk.save([change(desk, "b", 1)])
    give_bonus(course, "b", 0.5)
    assert row(desk, "b")["mark"]["bonus"] == 0.5 and earned(course) == {"b": [1]}
    desk.save([change(desk, "b", 1, 2)])
    course.command("export", TOPIC)
    assert course.totals()["b"] == AUTO + 2.5 and "a bonus" in course.feedback("b")


def test_a_new_worth_reaches_everyone_who_has_the_item(course, desk):
    late = change(desk, "b", 1, marker="Ana")
    desk.save([change(desk, "a", 1, 2, adjustment=0.25)])
    first = question(desk)["items"][0]
    desk.rubric({"key": PROOF, "items": [first | {"worth": 0.5}], "removed": []})
    desk.save([late])
    assert course.totals() == {"a": AUTO - 1 + 1.75, "b": AUTO + 0.5}

    edit_proof(course, "1 mark for the partial", "1.5 marks for the partial")
    edit_proof(course, "splitting the sum", "parting the sum")
    items = question(desk)["items"]
    assert [(item["worth"], item["retired"]) for item in items[::3]] == [(1.5, False), (1, True)]
    assert course.totals() == {"a": AUTO - 1 + 2.75, "b": AUTO + 1.5}


def test_the_same_ticks_export_alike_whenever_they_were_given(course, desk):
    later = change(desk, "b", 1, marker="Ana")
    desk.save([change(desk, "a", 1), change(desk, "a", key=MSE, adjustment=1)])
    edit_proof(course, "1 mark for the partial", "2 marks for the partial")
    merge(course, later)
    alike = dict.fromkeys("ab", f"{AUTO + 2:g}")
    assert course.exported("regressionlab", "export", TOPIC, "--to=grades.csv") == alike
    edit_proof(course, "the partial", "any partial")  # it leaves the scheme, at its last worth
    assert course.totals() == dict.fromkeys("ab", AUTO + 2)


@pytest.mark.parametrize("worth", [0.5, 2])
def test_full_marks_stay_full_when_an_items_worth_changes(course, desk, worth):
    desk.save([change(desk, "b", 1, 2, 3, start="full")])
    first = question(desk)["items"][0]
    desk.rubric({"key": PROOF, "items": [first | {"worth": worth}], "removed": []})
    course.command("export", TOPIC)
    assert course.totals()["b"] == AUTO + 3 and "the rest of" not in course.feedback("b")


def test_full_credit_waits_when_the_points_are_raised(course, desk):
    unaware = change(desk, "a", adjustment=3, marker="Ana")
    desk.save([change(desk, "b", start="full")])
    edit_proof(course, points=8)
    course.grade()
    assert course.totals() == {"a": None, "b": None}
    assert "its points have changed since: a" in merge(course, unaware, status=1)
    assert course.grades()["b"]["centroid_proof"] == (None, 8, True)
    course.mark_by_hand("b", "centroid_proof", 8)  # Resolve
    assert course.totals() == {"a": None, "b": AUTO + 8}


def test_a_changed_answer_waits_and_confirming_it_can_be_undone(course, desk):
    desk.save([change(desk, "a", 1, 2, comment="Close.")])
    desk.save([change(desk, "a", key=MSE, adjustment=0.5)])
    unaware = change(desk, "a", 3, marker="Ana")
    course.hand_in("a", Work(centroid_proof="One, again."))
    course.grade()
    assert desk.save([unaware]) == ["changed"]
    seen = row(desk, "a")
    assert seen["mark"]["isStale"] and not seen["mark"]["items"] and earned(course) == {}
    assert (len(seen["earlier"]["items"]), seen["earlier"]["comment"]) == (2, "Close.")

    desk.save([change(desk, "a", 1, 2, comment="Close."), change(desk, "a", key=MSE)])
    assert course.totals()["a"] == AUTO + 2 and earned(course) == {"a": [1, 1]}
    assert not course.known()["a"].marks[PROOF].comment_is_old

    desk.save([change(desk, "a", key=key, isStale=True) for key in (PROOF, MSE)])
    marks = course.known()["a"].marks
    assert [marks[key].score for key in (PROOF, MSE)] == [None, None]
    assert marks[PROOF].comment_is_old and row(desk, "a")["earlier"] == seen["earlier"]


def test_a_change_is_safe_to_repeat_and_overwrites_nobody_else(course, desk):
    first, second = (change(desk, "a", *ticks) for ticks in ([1], [1, 2]))
    agreeing, differing = change(desk, "a", 2, 3, marker="Ana"), change(desk, "a", 3, marker="Ben")
    third = change(desk, "a", 1, 2, 3)
    sent = [first, second, first, agreeing, differing, differing]
    assert desk.save(sent) == ["saved", "saved", "known", "known", "clash", "known"]
    course.mark_by_hand("a", "centroid_proof", 1.5)
    assert desk.save([third]) == ["clash"]
    assert [offer["marker"] for offer in row(desk, "a")["offers"]] == ["Ben", "Grace"]
    assert course.grades()["a"]["centroid_proof"] == (None, 1.5, False)
    assert course.known()["a"].marks[PROOF].is_disputed


def test_a_file_that_was_edited_by_hand_is_held_back_and_named(course, desk):
    sent, other = (change(desk, student, adjustment=2, marker="Ana") for student in "ab")
    merge(course, sent)
    said = merge(course, sent | {"adjustment": 2.5}, other | {"adjustment": 25}, status=1)
    assert f"Clash: a, {PROOF}: Ana gave 2.5, and 2 from Ana stands." in said
    assert f"Not within the question's points: b, {PROOF}: Ana gave 25." in said
    for field in ({"adjustment": -1}, {"bonus": 9}, {"start": "full", "adjustment": 1}):
        assert "Not within" in merge(course, other | field, status=1)
    assert course.totals() == {"a": AUTO - 1 + 2, "b": None}
    assert "1 saved" in merge(course, other | {"adjustment": 2.5})
    assert not course.known()["b"].marks[PROOF].is_disputed


def test_a_bad_file_is_named_and_nothing_is_merged(course, desk, tmp_path):
    good, sent = tmp_path / "good.json", change(desk, "a", 1)
    whole = json.dumps({"assignment": TOPIC, "changes": [sent, sent | {"student": "../nobody"}]})
    good.write_text(whole, "utf-8-sig")
    bad = {
        "page.html": ("<html>", "is the page"),
        "cut.json": (whole[:-9], "not a file that"),
        "other.json": (whole.replace(TOPIC, "02"), "marks for '02'"),
        "nan.json": (whole.replace('"adjustment": null', '"adjustment": NaN'), "not in the form"),
    }
    for name, (text, said) in bad.items():
        (tmp_path / name).write_text(text)
        assert re.search(
            f"{name}.*{said}", command(course, "--merge", good, tmp_path / name, status=1)
        )
    assert earned(course) == {}
    assert "Not in the gradebook: ../nobody" in command(course, "--merge", good, status=1)
    assert earned(course) == {"a": [1]}


def test_each_waiting_answer_goes_to_one_assistant(course, desk):
    assert "different name" in command(course, "--split", "Ana B", "ana/b", status=1)
    assert "For Cy: nothing is left" in command(course, "--split", "Ana", "Bén", "Cy")
    pages = [path.read_text() for path in (course.work / "marking").glob("*.html")]
    assert sorted(("One." in page, "Two." in page) for page in pages) == [(0, 1), (1, 0)]
    assert not any("np.sum((y - f)" in page for page in pages)


def photograph(seed, size=(3000, 2000), **options):
    grain = np.random.default_rng(seed).integers(0, 256, (size[1] // 4, size[0] // 4, 3), "uint8")
    Image.fromarray(grain).resize(size).save(data := io.BytesIO(), "jpeg", quality=95, **options)
    return data.getvalue()


def test_photographs_are_made_small_and_shared_over_several_files(course, monkeypatch):
    for number in range(3):
        course.hand_in(f"s{number}", {FILENAME: Work(), "proof.jpg": photograph(number)})
    course.grade()
    monkeypatch.setattr(assistants, "_LARGEST_PAGE", 1000)
    assert f"{TOPIC}-Ana-3.html (different answers: 3)" in command(course, "--split", "Ana")
    sizes = [path.stat().st_size for path in course.work.glob("marking/*.html")]
    assert len(sizes) == 3 and max(sizes) < len(photograph(0)) / 2
    monkeypatch.undo()
    command(course, "--split", "Ana")
    assert len(list(course.work.glob("marking/*.html"))) == 1


def test_the_same_code_is_marked_apart_if_it_drew_something_else(course):
    scheme = (
        "### BEGIN SOLUTION\nplt.plot([height])\n# Mark scheme: 2 for a plot.\n### END SOLUTION"
    )
    cell = nbformat.v4.new_code_cell(scheme)
    cell.metadata.nbgrader = {"grade_id": "plot", "grade": True, "solution": True, "points": 2}
    cell.metadata.nbgrader |= {"locked": False, "task": False, "schema_version": 3}
    cell.source = "import matplotlib.pyplot as plt\nheight = 1\n" + scheme
    course.edit_master(lambda notebook: notebook.cells.append(cell))
    for student, mse in {"a": SUM, "b": SUM, "c": SUM + " + 1"}.items():
        work = Work(mse=mse)
        work.cells.append(nbformat.from_dict(cell | {"source": ""}))
        work.cells[-1].source = "import matplotlib.pyplot as plt\nplt.bar(0, mse(np.ones(2), 0));"
        course.hand_in(student, {FILENAME: work})
    course.grade()
    with course.book() as book:
        desk = server.Desk(book, "Grace")
        plot = question(desk, "least_squares/plot")
        assert "<img" in desk.answer({"student": "a", "key": plot["key"]})["cells"]
    a, b, c = (each["group"] for each in plot["rows"])
    assert a == b != c and [item["text"] for item in plot["items"]] == ["a plot"]
