"""Each platform's upload of feedback, name by name."""

import re
import zipfile

import nbformat
import pytest

from tests.grading.platforms import WEEK_1, blackboard, moodle, worksheet

PAGE = "least_squares-feedback.html"
WHEN = "Jan 9, 2027 105 PM"
# For each platform: the download, the roster, and whose comment each name in the upload holds.
PLATFORMS = {
    "canvas": (
        {
            "alphaann_LATE_11_5_x.ipynb": "7 ann",
            "alphaann_LATE_11_6_proof.jpg": b"jpg",
            "team_3_12_7_link.ipynb": "8 bo",
            "gammacy_13_8_x.ipynb": "waits",
        },
        "Student,ID\nAnn Alpha,11\nBo Beta,12\nCy Gamma,13",
        {"alphaann_11_5_feedback.ipynb": "ann", "team3_12_7_feedback.ipynb": "bo"},
    ),
    "moodle": (
        {moodle("Twin Beta", 1): "7 ann", moodle("Twin Beta", 2): "8 bo", moodle("Cy", 3): "waits"},
        worksheet((1, "Twin Beta"), (2, "Twin Beta"), (3, "Cy")),
        {
            f"Twin Beta_1_assignsubmission_file_/{PAGE}": "ann",
            f"Twin Beta_2_assignsubmission_file_/{PAGE}": "bo",
        },
    ),
    "brightspace": (
        {
            f"61-9 - Ann Alpha - {WHEN}/x.ipynb": "7 ann",
            f"62-9 - N02 - Bo Beta- {WHEN} - x.ipynb": "8 bo",
            f"63-9 - Cy Gamma - {WHEN}/x.ipynb": "waits",
        },
        "OrgDefinedId,Name\nN01,Ann Alpha\nN02,Bo Beta\nN03,Cy Gamma",
        {
            f"61-9 - Ann Alpha - {WHEN}/{PAGE}": "ann",
            f"62-9 - N02 - Bo Beta- {WHEN}/{PAGE}": "bo",
        },
    ),
}


def contents(term, platform):
    with zipfile.ZipFile(term.work / "exports" / f"{WEEK_1}-{platform}-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def comments(term, platform):
    found = contents(term, platform).items()
    return {name: " ".join(re.findall(r"note-(\w+)", text)) for name, text in found}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_each_name_holds_its_own_students_finished_feedback(term, platform):
    files, roster, expected = PLATFORMS[platform]
    assert term.take(files, roster) == []
    term.mark()  # after the pages were written by grading
    for given in (roster,) if platform == "moodle" else (roster, None):
        term.export(given)
        assert comments(term, platform) == expected
        assert re.search(rf"Wrote \S*-{platform}-feedback.zip: .* choose ", term.said)
    for name, text in contents(term, platform).items():
        assert ("7 of 10 marks" if expected[name] == "ann" else "8 of 10 marks") in text
        if platform == "canvas":
            nbformat.validate(nbformat.reads(text, 4))


def test_blackboard_takes_feedback_beside_the_mark(term):
    term.take(
        {
            blackboard(user, "10-08"): text
            for user, text in {"a": "7 <b>", "b": "8 bo", "c": "waits"}.items()
        }
    )
    term.mark()
    header, ann, bo = term.export(
        "Username,Least squares [Total Pts: 10 Score] |1,Grading Notes\na,,mine\nb\nc"
    )
    assert header[2:] == ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
    assert ann[:4] + ann[5:] == ["a", "7", "mine", "SMART_TEXT", "HTML"]
    assert re.findall(r"note-.*", ann[4]) + re.findall(r"note-.*", bo[4]) == [
        "note-&lt;b&gt;",
        "note-bo",
    ]


def test_a_canvas_group_has_one_notebook_in_its_own_name(term):
    roster = "Student,ID,Group\nAnn Alpha,11,Team A\nBo Beta,12,Team A"
    term.take({"teama_11_5_x.ipynb": "9 team"}, roster)
    term.mark()
    term.export(roster)
    ((name, text),) = contents(term, "canvas").items()
    assert name == "teama_11_5_feedback.ipynb" and "For Team A" in text


def test_without_a_roster_a_moodle_number_gets_no_feedback(term):
    term.take({moodle("Team A", 7): "9 team"})
    term.mark()
    term.export()
    assert not list(term.work.glob("exports/*.zip"))
    assert "need --roster" in term.said


def test_emailed_work_goes_back_through_the_platform_where_it_can(term):
    term.take({"a_11_5_x.ipynb": "1 old"})
    term.email("11.ipynb", "7 ann")
    term.email("12.ipynb", "8 bo")
    term.mark()
    term.export()
    assert comments(term, "canvas") == {"a_11_5_feedback.ipynb": "ann"}
    assert "No upload has the feedback for 12." in term.said


def test_feedback_that_is_no_longer_finished_is_withdrawn(term):
    term.take({"a_11_5_x.ipynb": "7 ann"})
    term.mark()
    term.export()
    assert comments(term, "canvas")
    term.take({"a_11_6_x.ipynb": "changed"})
    term.export()
    assert not list(term.work.glob("exports/*.zip"))
