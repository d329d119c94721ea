"""Whose a file is, by its name alone, and the downloads that are refused."""

from pathlib import PurePosixPath

import pytest

from regressionlab.grading import Refusal
from regressionlab.grading.intake import downloads
from regressionlab.grading.intake.download_layouts import Layout, Unclear
from tests.grading.platforms import WEEK_1, archive, blackboard


def senders(paths, known=()):
    """The id for each path, or None. `paths` may also give each file's bytes."""
    contents = paths if isinstance(paths, dict) else dict.fromkeys(paths, b"")
    files = [downloads.File(PurePosixPath(p), 0, lambda c=c: c) for p, c in contents.items()]
    layout, found = Layout(files, [WEEK_1, "least_squares"], known.__contains__), []
    for file in files:
        try:
            found.append(layout.part(file).sender.id)
        except Unclear:
            found.append(None)
    return found


@pytest.mark.parametrize(
    "paths",
    [
        ["a/least_squares.ipynb", "b/least_squares.ipynb"],
        [f"week1/a/{WEEK_1}/least_squares.ipynb", "week1/b/hw_1_2_final.ipynb"],
        ["a.ipynb", "b_least_squares (1).ipynb"],
        [f"{WEEK_1}/a.ipynb", f"{WEEK_1}/{WEEK_1}-b.ipynb"],
        ["a Least_Squares-Copy1.ipynb.json", "b.zip"],
    ],
)
def test_a_folder_or_a_file_for_each_student(paths):
    assert senders(paths) == ["a", "b"]


@pytest.mark.parametrize(
    ("paths", "known", "expected"),
    [
        (["late/bob.ipynb"], [], [None]),
        (["late/bob.ipynb"], ["bob"], ["bob"]),
        (["bob/final.ipynb"], ["bob"], ["bob"]),
        (["bob/hw_1_2_final.ipynb"], ["bob"], ["bob"]),
        (["least_squares.ipynb", "Untitled3.ipynb", "a.ipynb"], [], [None, None, "a"]),
        (["a.ipynb", "a.pdf", "notes.pdf"], [], ["a", "a", None]),
        (["s_01_least_squares.ipynb"], ["s_01"], ["s_01"]),
        (["s_01_least_squares.ipynb"], ["s_01", "s"], [None]),
        ([f"a_11_99_{WEEK_1}.ipynb", "b_LATE_12_98_x.ipynb"], [], ["11", "12"]),
        (["a_11_99_4711_hw.ipynb"], [], [None]),
        (["a_11_99_4711_hw.ipynb"], ["11"], ["11"]),
        (["a_11_99_4711_hw.ipynb", "a_11_98_proof.jpg"], [], ["11", "11"]),
        (["a_11_9_x.ipynb", "b_12_8_C_5_assignsubmission_file_x.ipynb"], [], ["11", "12"]),
        (["A A_5_assignsubmission_file_hw_1_2_x.ipynb"], [], ["5"]),
        (["a_" * 5000 + ".ipynb", "a_1_2_x.ipynb"], [], [None, "1"]),
    ],
)
def test_a_name_that_reads_two_ways_needs_a_known_id(paths, known, expected):
    assert senders(paths, known) == expected


@pytest.mark.parametrize(
    ("title", "users", "known", "receipts", "is_clear"),
    [
        ("Week_1", ["j_lee"], ["j_lee", "lee"], True, True),
        ("Week_1", ["j_lee"], ["j_lee", "lee"], False, False),
        ("Week 1", ["s_100", "s_200"], ["s_100", "s_200"], False, True),
        ("Week 1", ["s_100", "s_200"], [], True, True),
        ("Week 1", ["s_100", "s_200"], [], False, False),
        (WEEK_1, ["ann"], [], False, True),
    ],
)
def test_blackboard_usernames_are_told_from_the_title(title, users, known, receipts, is_clear):
    files = {blackboard(user, "10-08", title=title): b"" for user in users}
    for user in users * receipts:
        files[blackboard(user, "10-08", ".txt", title)] = f"Nom : A B ({user})\r\n".encode()
    assert senders(files, known)[: len(users)] == [user if is_clear else None for user in users]


@pytest.mark.parametrize("name", ["../a.ipynb", "/tmp/a.ipynb", "a\\..\\..\\b.ipynb", "C:/a.ipynb"])
def test_an_archive_that_escapes_is_refused(tmp_path, name):
    path = archive(tmp_path / "d.zip", {"ok/a.ipynb": b"", name: b""})
    with pytest.raises(Refusal, match="outside its folder"), downloads.opened(path):
        pass


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "SIZE_LIMIT", 1000)
    path = archive(tmp_path / "d.zip", {"a/a.ipynb": b" " * 1001})
    with pytest.raises(Refusal, match="holds more than"), downloads.opened(path):
        pass
