"""`format_1.tar.xz` holds a `work/` folder that commit 3d12378 made, with its download and roster.

The names are made up. Each mark is in `LEFT`, as that release exported it.
"""

import shutil
from pathlib import Path

import pytest

from tests.course import FILENAME, Work

LEFT = {"zoealpha": 15, "502": 12.5, "503": 16, "againgamma": None, "brokendelta": None}
NAMES = ["Twin Beta", "Twin Beta", "Again Gamma", "Broken Delta", "Zoë Alpha"]
COMMENTS = {("zoealpha", "centroid_proof"): "Say why b drops out.", ("502", "mse"): "Nearly."}


@pytest.fixture
def course(course):
    shutil.unpack_archive(Path(__file__).with_name("format_1.tar.xz"), course.root)
    return course


def assert_whole(course):
    known = course.known()
    assert course.totals() == LEFT
    assert [own.name for own in known.values()] == NAMES
    assert "changed after it was marked" in known["againgamma"].unfinished
    assert "cut short" in known["brokendelta"].unfinished
    marks = {(s, m.question.name): m for s, own in known.items() for m in own.marks.values()}
    assert {where: mark.comment for where, mark in marks.items() if mark.comment} == COMMENTS
    assert not any(mark.comment_is_old for mark in marks.values())


def test_it_opens_whole_and_stays_whole_when_graded_again(course):
    def records():
        return {path: path.read_bytes() for path in (course.work / "records").glob("*/*.json")}

    before = records()
    assert_whole(course)
    assert records() == before
    files = course.root / "download.zip", course.root / "roster.csv"
    assert "4 graded" in course.grade(source=files[0], roster=files[1], status=1)
    assert_whole(course)
    assert "Say why b drops out." in course.feedback("zoealpha")
    assert "0 graded" in course.grade(status=1)


def test_work_that_arrives_with_the_upgrade_reopens_only_what_changed(course):
    for student, old, new in (
        ("zoealpha", "np.abs", "abs"),
        ("502", "np.sum((y - f)", "sum((y - f)"),
    ):
        path = course.folder("submitted", student) / FILENAME
        assert old in path.read_text("utf-8")
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    (course.folder("submitted", "503") / "proof.jpg").write_bytes(b"another")
    course.hand_in("brokendelta", Work())
    assert set(course.totals().values()) == {None}
    course.grade()
    assert course.totals() == LEFT | {"502": None, "503": None, "brokendelta": 13}
