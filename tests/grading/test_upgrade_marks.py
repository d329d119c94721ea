"""Each `marked_*.tar.xz` holds a course that was marked on that release's own page.

0.2 is commit 5a73cc4, and 0.3 is commit 70a89a7. `left.csv` is what it exported. Ana's file was
merged, and Ben's was still to come. The question `extra` was marked, and then dropped.
"""

import csv
import shutil
from pathlib import Path

import nbformat
import pytest

from regressionlab.grading.marking import page_data
from tests.course import Course
from tests.grading.test_own_material import cell

IDEA, ALGEBRA, SIGN, LAYOUT = "the idea", "the algebra", "a lost sign", "a neat layout"
# For each student's proof: the items, the marker and the comment.
PROOFS = {
    "bonus": ([], "", ""),
    "clashed": ([IDEA], "Grace", "From Grace."),
    "deducted": ([SIGN], "Ana", ""),
    "full": ([IDEA, ALGEBRA], "Grace", ""),
    "reopened": ([], "Grace", "Too short."),
    "rewrote": ([], "", "On the first."),
    "settled": ([IDEA, ALGEBRA], "Grace", ""),
    "ticked": ([IDEA, LAYOUT], "Grace", "Show the algebra."),
    "typed": ([], "", "Typed."),
    "waiting": ([], "", ""),
}


@pytest.fixture(params=["0.2", "0.3"])
def course(request, tmp_path):
    course = Course(tmp_path, [])
    shutil.unpack_archive(Path(__file__).with_name(f"marked_{request.param}.tar.xz"), tmp_path)
    return course


def left(course):
    rows = csv.DictReader((course.root / "left.csv").read_text().splitlines())
    return {row["student_id"]: float(row["score"]) if row["score"] else None for row in rows}


def assert_whole(course):
    assert course.totals("own") == left(course)
    known = course.known("own")
    proofs = {student: own.marks["work/proof"] for student, own in known.items()}
    said = {s: ([i.text for i in m.items], m.marker, m.comment) for s, m in proofs.items()}
    assert said == PROOFS
    assert [s for s, mark in proofs.items() if mark.comment_is_old] == ["reopened", "rewrote"]
    assert [s for s, mark in proofs.items() if mark.is_disputed] == ["clashed"]
    assert known["typed"].marks["work/check-double"].comment == "Nearly."
    with course.book("own") as book:
        rows = {row["student"]: row for row in page_data.sheet(book)["questions"][0]["rows"]}
    ((offer,), earlier) = rows["clashed"]["offers"], rows["reopened"]["earlier"]
    assert (offer["marker"], offer["comment"]) == ("Ana", "From Ana.")
    assert [item["text"] for item in (*offer["items"], *earlier["items"])] == [ALGEBRA] * 2


def test_it_opens_whole_and_stays_whole_when_graded_again(course):
    rows = course.grades("own")
    assert_whole(course)
    assert course.grades("own") == rows
    assert "10 graded" in course.grade("own")
    assert_whole(course)


def test_an_assistants_file_still_merges_and_only_once(course):
    merge = "mark", "own", "--merge"
    assert "0 saved, 3 already known" in course.command(*merge, "merged.json")
    assert_whole(course)
    said = course.command(*merge, "unmerged.json", status=1)
    assert "Clash: ticked, work/proof: Ben gave 0, and 1.75 from Grace stands." in said
    assert course.totals("own") == left(course) | {"waiting": 2 + 1.5}
    assert course.known("own")["waiting"].marks["work/proof"].comment == "From Ben."
    assert "0 saved, 2 already known" in course.command(*merge, "unmerged.json")


def test_the_marks_of_a_dropped_question_return_with_it(course):
    before = course.totals("own")
    master = nbformat.read(path := course.root / "notebooks/own/work.ipynb", 4)
    say = nbformat.v4.new_markdown_cell
    master.cells += [say("Say more."), cell("More.", "extra", "grade", "solution", new=say)]
    master.cells[-1].metadata.nbgrader.points = 1
    nbformat.write(master, path)
    course.grade("own")
    assert course.totals("own") == before | {"ticked": before["ticked"] + 1}
    assert "Kept aside." in (course.folder("feedback", "ticked", "own") / "work.html").read_text()
