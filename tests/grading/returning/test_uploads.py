"""An upload has the marks that we know, in the right column, and changes nothing else."""

import csv
import json

import pytest

from regressionlab.grading import Refusal
from tests.course import AUTO, FILENAME, MOST, TOPIC, Work
from tests.grading.platforms import CANVAS, WEEK_1, WEEK_2, archive, blackboard, moodle, worksheet

GRADEBOOK = f"""{CANVAS},Notes,Quiz (7),Least squares (8),Ridge lasso (9),Current Score
    Points Possible,,,,,,3,10.00,20.00,(read only)
"Alpha, Zoë",11,007,za,A,shy,3,,,50
"Beta, Twin",12,008,tb1,A,,2,EX,,50
"Beta, Twin",13,009,tb2,A,,1,17,4,50
"Delta, Absent",15,011,ad,A,,,5,,50"""
ON_CANVAS = {"alphazoë_11_5_x.ipynb": "7", "betatwin_12_6_x.ipynb": "8"}
# For each platform: the download, the roster, and the upload.
PLATFORMS = {
    "canvas": (
        ON_CANVAS | {"betatwin_13_7_x.ipynb": "waits"},
        GRADEBOOK,
        [
            [*CANVAS.split(","), "Least squares (8)"],
            ["Points Possible", "", "", "", "", "10.00"],
            ["Alpha, Zoë", "11", "007", "za", "A", "7"],
        ],
    ),
    "moodle": (
        {moodle("Twin Beta", 502): "7", moodle("Twin Beta", 503): "waits"},
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung),Feedback\n"
        'Teilnehmer/in502,Twin Beta,-,,"100,00",-,old\n'
        'Teilnehmer/in503,Twin Beta,-,"5,00","100,00",-,\n'
        'Teilnehmer/in505,Absent Delta,-,,"100,00",-,',
        [
            [
                "ID",
                "Vollständiger Name",
                "Bewertung",
                "Bestwertung",
                "Zuletzt geändert (Bewertung)",
            ],
            ["Teilnehmer/in502", "Twin Beta", "70", "100,00", "-"],
        ],
    ),
    "brightspace": (
        {
            "61-9 - Mary-Jo van Beta - Jan 9, 2027 105 PM/x.ipynb": "7",
            "64-9 - Waits Gamma - Jan 9, 2027 905 AM/x.ipynb": "waits",
        },
        "OrgDefinedId,Last Name,First Name,Ridge lasso Points Grade,End-of-Line Indicator\n"
        "#008,van Beta,Mary-Jo,3,#\n#010,Gamma,Waits,,#\n#011,Delta,Absent,,#",
        [
            [
                "OrgDefinedId",
                "Last Name",
                "First Name",
                f"{WEEK_1} Points Grade",
                "End-of-Line Indicator",
            ],
            ["#008", "van Beta", "Mary-Jo", "7", "#"],
        ],
    ),
}


@pytest.mark.parametrize("taken_with_roster", [True, False])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_only_finished_marks_and_our_column_go_up(term, platform, taken_with_roster):
    files, roster, upload = PLATFORMS[platform]
    assert term.take(files, roster if taken_with_roster else None) == []
    term.mark()
    assert term.export(roster) == upload
    assert "No submission from Absent Delta" in term.said
    assert "waits for manual marks" in term.said


def test_the_commands_take_a_download_to_an_upload(course):
    files = {f"alphazoë_11_5_{FILENAME}": bytes(Work()), "betatwin_13_6_x.ipynb": b"{"}
    archive(course.root / "d.zip", files)
    (course.root / "r.csv").write_text(GRADEBOOK.replace("10.00", f"{MOST}"), "utf-8")
    said = course.run("regressionlab", "grade", TOPIC, "--from=d.zip", "--roster=r.csv", status=1)
    assert "13: x.ipynb is cut short" in said
    said = course.run("regressionlab", "export", "--roster=r.csv")
    assert 'Wrote work/exports/all-canvas.csv: in Grades, choose "Import".' in said
    assert f"Wrote work/exports/{TOPIC}-canvas-feedback.zip: " in said
    rows = (course.work / "exports" / "all-canvas.csv").read_text("utf-8").splitlines()
    assert rows[2:] == [f'"Alpha, Zoë",11,007,za,A,{AUTO}']


@pytest.fixture
def marked(term):
    term.take(ON_CANVAS)
    term.mark()
    return term


def test_without_a_roster_the_downloads_ids_serve(marked):
    assert marked.export(platform="canvas") == [
        ["Student", "ID", "Section", WEEK_1],
        ["alphazoë", "11", "", "7"],
        ["betatwin", "12", "", "8"],
    ]
    with pytest.raises(Refusal, match="Give its --roster"):
        marked.export(platform="moodle")


def test_canvas_split_names_and_non_breaking_spaces(marked):
    roster = (
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Least squares (8)\n"
        "Points Possible,,,,,, 20.00 \nAlpha,Zoë,11,007,za,A,"
    )
    rows = marked.export(roster)
    assert rows[2] == ["Alpha", "Zoë", "11", "007", "za", "A", "14"]
    assert marked.export(roster.replace(" ", "\xa0")) == rows


def test_blackboards_calculated_column_takes_no_marks(term):
    term.take({blackboard("za", "10-08"): "7"})
    term.mark()
    total, week = (
        "Overall Grade [Total Pts: up to 0 Letter] |1",
        "Least squares [Total Pts: 50 Score] |2",
    )
    assert term.export(f"Username,{total}\nza,")[0][1] == f"{WEEK_1} [Total Pts: 10 Score]"
    assert "arrives as text" in term.said
    roster = f"Username,{total},{week}\nza,,Needs Grading"
    assert [row[:2] for row in term.export(roster)] == [["Username", week], ["za", "35"]]
    assert (term.root / "out.csv").read_text().startswith('"Username","Least')
    with pytest.raises(Refusal, match="--column"):
        term.export(roster, column="Overall Grade")


def test_an_unclear_column_is_asked_for_once(marked):
    roster = "Student,ID,Least squares quiz (7),Week 10 (8)\nPoints Possible,,5,20\nZ A,11,5,2"
    for column in ("", "Week 1"):
        with pytest.raises(Refusal, match="--column"):
            marked.export(roster, column=column)
    assert marked.export(roster, column="week 10")[2] == ["Z A", "11", "14"]
    assert "which this replaces with another: 1" in marked.said
    assert marked.export(roster)[2] == ["Z A", "11", "14"]


def test_a_column_is_never_guessed_and_an_old_guess_is_forgotten(marked):
    (marked.work / "records/columns.json").write_text(json.dumps({WEEK_1: "Midterm (7)"}))
    with pytest.raises(Refusal, match=r"which of these is for .*: Midterm \(7\)"):
        marked.export("Student,ID,Midterm (7)\nZoë Alpha,11,")
    assert marked.export("Student,ID,Midterm (7)\nZoë Alpha,11,", column=WEEK_1)[0][2:] == [WEEK_1]
    assert marked.export("Student,ID,Midterm (7),Least squares (8)\nZoë Alpha,11,88,") == [
        ["Student", "ID", "Least squares (8)"],
        ["Zoë Alpha", "11", "7"],
    ]
    for near in ("Least squares quiz (9)", "Week 1 (9)"):
        with pytest.raises(Refusal, match="--column"):
            marked.export(f"Student,ID,{near}\nZoë Alpha,11,")


def test_a_column_is_added_beside_those_of_other_lessons(marked):
    assert marked.export("Student,ID,Ridge lasso (7)\nZoë Alpha,11,")[0][2:] == [WEEK_1]
    assert "Make sure that it is out of 10 there." in marked.said


def test_points_possible_is_found_behind_columns_of_ones_own(marked):
    roster = (
        "Tutor,Room,Seat,Student,ID,Least squares (8)\n"
        ",,,    Points Possible,,20.00\nX,1,2,Zoë Alpha,11,"
    )
    assert marked.export(roster)[1:] == [
        ["Points Possible", "", "20.00"],
        ["Zoë Alpha", "11", "14"],
    ]


def test_a_team_gets_its_mark_even_if_the_roster_came_late(term):
    term.take({moodle("Team A", 7): "9"})
    term.mark()
    assert term.export(worksheet((7, "Cy Gamma")))[1:] == []
    roster = (
        "Identifier,Full name,Group,Grade\nParticipant 5,A A,Team A,\nParticipant 6,B B,Team A,"
    )
    rows = term.export(f"{roster}\nParticipant 7,Cy Gamma,Team B,")
    assert rows[1:] == [["Participant 5", "A A", "9"], ["Participant 6", "B B", "9"]]


def test_a_canvas_group_whose_members_are_unknown_is_pointed_out(term):
    term.take({"team3_11_5_x.ipynb": "9", "betatwin_13_6_x.ipynb": "8"}, GRADEBOOK)
    term.mark()
    term.export(GRADEBOOK)
    assert term.said.count("If that is a group") == 1
    assert "Zoë Alpha (11) handed in as team3" in term.said


def test_a_namesake_does_not_inherit_the_mark_of_someone_who_left(term):
    header = "OrgDefinedId,Last Name,First Name"
    term.take({"61-9 - A B - Jan 9, 2027 105 PM/x.ipynb": "7"}, f"{header}\n#1,B,A")
    term.mark()
    assert term.export(f"{header}\n#2,B,A")[1:] == []


def test_every_lesson_goes_up_at_once(marked):
    marked.take({"alphazoë_11_8_x.ipynb": "5", "deltaabsent_15_9_x.ipynb": "6"}, week=WEEK_2)
    marked.mark(WEEK_2)
    # The roster's old 5 for student 15 must not go up again, so each lesson has its own file.
    first = marked.export(GRADEBOOK, None)
    second = csv.reader((marked.root / "out-2.csv").read_text("utf-8").splitlines())
    assert [[row[1:2] + row[5:] for row in rows] for rows in (first, second)] == [
        [["ID", "Least squares (8)"], ["", "10.00"], ["11", "7"]],
        [["ID", "Ridge lasso (9)"], ["", "20.00"], ["11", "10"], ["15", "12"]],
    ]
    assert marked.said.count('choose "Import"') == 2
    without_15 = GRADEBOOK.rpartition("\n")[0]
    assert [row[5:] for row in marked.export(without_15, None)[2:]] == [["7", "10"]]
    assert len(list(marked.work.glob("exports/*-canvas-feedback.zip"))) == 2
    assert [row[:1] + row[3:] for row in marked.export(week=None)] == [
        ["student_id", WEEK_1, WEEK_2],
        *(["11", "7", "5"], ["12", "8", ""], ["15", "", "6"]),
    ]
    rows = marked.export(GRADEBOOK.replace("Ridge lasso", "Week 4"), None)
    assert rows[0][5:] == ["Least squares (8)"]
    assert "Left out, until you have exported it alone" in marked.said
    for roster, platform in ((None, "canvas"), (worksheet((1, "A A")), None)):
        with pytest.raises(Refusal, match="would blank|for one lesson"):
            marked.export(roster, None, platform)


def test_a_class_list_keeps_its_rows_and_columns(marked):
    rows = marked.export("id,name,tutor\n11,Zoë Alpha,X\n99,A Z,Y".encode("cp1252"))
    assert rows[1:] == [["11", "Zoë Alpha", "X", "7"], ["99", "A Z", "Y", ""]]
    assert "read as Windows-1252" in marked.said


def test_no_name_can_act_as_a_formula(term):
    term.take({moodle("=cmd() @x", 501): "7"})
    term.mark()
    assert term.export()[1] == ["501", "'@x", "'=cmd()", "7", "10", ""]
    assert term.export(platform="moodle")[1] == ["Participant 501", "'=cmd() @x", "7", "-"]
