"""Files in the shape that Moodle 4.3 writes, and a model of how it reads ours. Made-up names."""

import csv
import re
import zipfile

import pytest

from regressionlab.grading import Refusal
from tests.grading.platforms import WEEK_1, archive, moodle, work
from tests.grading.test_penalties import CHICAGO, HOURLY, ZERO

SUBMITTED = "Submitted for grading"
ON_TIME, NEXT_MORNING = "Friday, 1 January 2027, 8:15 PM", "Saturday, 2 January 2027, 9:07 AM"
LATE = f"{SUBMITTED} - 10 hours 7 mins late"
EXTENDED = f"{SUBMITTED} - Extension granted until: Tuesday, 5 January 2027, 11:00 PM"


def sheet(*people, teams=False):
    """Each is a number, a name, and whichever of the other columns are unusual."""
    lines = [
        '\ufeffIdentifier,"Full name","Email address",Status,'
        + "Group," * teams
        + 'Grade,"Maximum Grade","Grade can be changed","Last modified (submission)",'
        '"Last modified (grade)","Feedback comments"'
    ]
    for number, name, unusual in people:
        own = {"status": SUBMITTED, "changeable": "Yes", "time": ON_TIME} | unusual
        team = f'"{own["team"]}",' if teams else ""
        lines.append(
            f'"Participant {number}","{name}",p{number}@example.invalid,"{own["status"]}",{team},'
            f'100.00,{own["changeable"]},"{own["time"]}",-,'
        )
    return "\n".join(lines)


def taken(term, *people, rule=ZERO):
    term.configure(f"{rule}\n{CHICAGO}")
    term.take({moodle(name, number): "7" for number, name, _ in people}, sheet(*people))
    term.mark()
    term.command("due", WEEK_1, "2027-01-01 23:00")


def grades(term, *people, **options):
    return {row[1]: row[3] for row in term.export(sheet(*people, **options))[1:]}


def feedback(term):
    with zipfile.ZipFile(term.work / "exports" / f"{WEEK_1}-moodle-feedback.zip") as pages:
        return {name.split("/")[0]: pages.read(name).decode() for name in pages.namelist()}


def test_doing_what_export_prints_delivers_every_grade(term):
    people = [(1, "Ann Alpha", {}), (2, "Bo Beta", {})]
    taken(term, *people)
    term.export(sheet(*people))
    enabled, touched, delivered = set(), set(), {}
    for line in term.said.splitlines():
        enabled |= set(re.findall('"(Feedback files|Offline grading worksheet)"', line))
        if "Upload grading worksheet" in line and "Offline grading worksheet" in enabled:
            for row in csv.DictReader((term.root / "out.csv").read_text("utf-8").splitlines()):
                if (number := row["Identifier"].split()[1]) not in touched:  # else it is stale
                    delivered[number] = row["Grade"]
        elif "Upload multiple feedback files" in line and "Feedback files" in enabled:
            touched |= {folder.split("_")[1] for folder in feedback(term)}
    assert (delivered, touched) == ({"1": "70", "2": "70"}, {"1", "2"})


def test_anonymous_grades_need_identities_revealed(term):
    roster = 'Identifier,Status,Grade,"Maximum Grade"\n"Participant 22",Submitted,,100.00'
    term.take({moodle("Participant", 22): "7"}, roster)
    term.mark()
    assert term.export(roster)[1] == ["Participant 22", "70", "100.00"]
    assert term.said.splitlines()[-1].startswith('Last, choose "Reveal student identities"')


TEAMS = [
    (2, "Ann Alpha", {"team": "Team A"}),
    (3, "Bo Beta", {"team": "Team A"}),
    (1, "Cy Gamma", {"team": "L'équipe_2"}),
    (4, "Di Delta", {"team": "Default group"}),
    (5, "Ed Epsilon", {"team": "Idle"}),
]


@pytest.mark.parametrize("joint", ["/", "_"], ids=["folders", "flat"])
def test_each_team_has_one_folder_named_as_downloaded(term, joint):
    folders = {"Team A_1": "7 a", "Léquipe 2_2": "8 b", "Default group": "9 c"}
    files = {f"{name}_assignsubmission_file{joint}x.ipynb": text for name, text in folders.items()}
    assert term.take(files, sheet(*TEAMS, teams=True)) == []
    term.email("p5@example.invalid.ipynb", "6 d", sheet(*TEAMS, teams=True))
    term.mark()
    assert list(grades(term, *TEAMS, teams=True).values()) == ["70", "70", "80", "90", "60"]
    ending = "_assignsubmission_file" + joint.strip("/")
    shown = {f: re.findall(r"For ([^:]+):|note-(\w)", page) for f, page in feedback(term).items()}
    assert shown == {
        f"Team A_1{ending}": [("Team A", ""), ("", "a")],
        f"Léquipe 2_2{ending}": [("L&#39;équipe_2", ""), ("", "b")],
    }
    assert "No upload has the feedback for p4@example.invalid, p5@example.invalid" in term.said


def test_a_team_whose_members_marks_differ_gets_no_shared_page(term):
    term.take({moodle("Team A", 1): "7", moodle("Léquipe 2", 2): "8"}, sheet(*TEAMS, teams=True))
    term.mark()
    with term.gradebook() as book:
        book.find_grade("proof-01", "least_squares", WEEK_1, "p3@example.invalid").manual_score = 1
        book.db.commit()
    assert list(grades(term, *TEAMS, teams=True).values()) == ["70", "10", "80"]
    assert list(feedback(term)) == ["Léquipe 2_2_assignsubmission_file"]


@pytest.mark.parametrize(
    "columns",
    [
        '"Assignment: Least squares (Real)","Last downloaded from this course"',
        '"Aufgabe: Woche 1 (Punkte)","Zuletzt aus diesem Kurs geladen"',
    ],
)
def test_the_gradebooks_export_leads_to_the_worksheet(term, columns):
    roster = (
        f'"First name","Last name","Email address",{columns}\nAnn,Alpha,a@x.invalid,-,1798902961'
    )
    assert term.take({moodle("Ann Alpha", 1): "7"}, roster) == []
    term.mark()
    for week in (WEEK_1, None):
        with pytest.raises(Refusal, match='would lock the column.*"Download grading worksheet"'):
            term.export(roster, week)


def test_a_grade_that_cannot_be_changed_is_named(term):
    people = [(1, "Ann Alpha", {"changeable": "No"}), (2, "Bo Beta", {})]
    taken(term, *people)
    assert grades(term, *people) == {"Bo Beta": "70"}
    assert re.search("Not exported: Ann Alpha .* their grade cannot be changed", term.said)


@pytest.mark.parametrize(
    ("status", "time", "by_zero", "by_the_hour"),
    [
        (LATE, NEXT_MORNING, "0", "0"),
        (f"{SUBMITTED} - 2 hours late - Graded", "Saturday, 2 January 2027, 1:00 AM", "0", "50"),
        (EXTENDED, NEXT_MORNING, "70", "70"),
        (f"{SUBMITTED} - 3 hours late - {EXTENDED[24:]}", "6 January 2027, 2:00 AM", "0", "40"),
        ("Zur Bewertung abgegeben - 2 Stunden zu spät", "2 January 2027, 1:00 AM", "0", "50"),
        # The teacher's profile is six hours ahead of c.Platform.timezone, and then behind it.
        (SUBMITTED, "Saturday, 2 January 2027, 2:15 AM", "70", "70"),
        (f"{SUBMITTED} - 2 hours late", "Saturday, 2 January 2027, 7:00 AM", "0", None),
        (f"{SUBMITTED} - 2 hours late", "Friday, 1 January 2027, 7:00 PM", None, None),
    ],
)
def test_no_penalty_goes_against_the_status(term, status, time, by_zero, by_the_hour):
    ann = 1, "Ann Alpha", {"status": status, "time": time}
    taken(term, ann)
    assert grades(term, ann).get("Ann Alpha") == by_zero
    assert ("A late penalty lowers the mark of Ann Alpha" in term.said) == (by_zero == "0")
    term.configure(HOURLY)
    assert grades(term, ann).get("Ann Alpha") == by_the_hour
    assert ("check c.Platform.timezone" in term.said) == (by_the_hour is None)


def test_an_extension_that_is_granted_after_grading_counts(term):
    taken(term, (1, "Ann Alpha", {"status": LATE, "time": NEXT_MORNING}))
    assert grades(term, (1, "Ann Alpha", {"status": EXTENDED, "time": NEXT_MORNING})) == {
        "Ann Alpha": "70"
    }


def test_a_draft_is_named(term):
    ann = 1, "Ann Alpha", {"status": "Draft (not submitted)"}
    download = archive(term.root / "download.zip", {moodle("Ann Alpha", 1): work("7")})
    said = term.grade(WEEK_1, download, term.saved(sheet(ann)))
    assert "Graded, though only a draft on Moodle: p1@example.invalid" in said
    term.mark()
    assert grades(term, ann) == {"Ann Alpha": "70"} and "has only a draft" in term.said


def test_an_empty_reopened_attempt_gets_no_mark_and_costs_none(term):
    taken(term, (1, "Ann Alpha", {}))
    reopened = {"status": "Reopened - 10 hours 7 mins late", "time": NEXT_MORNING}
    assert grades(term, (1, "Ann Alpha", reopened)) == {}
    assert "the new attempt is empty" in term.said and "handed in again" not in term.said
    assert list(term.totals().values()) == [7] and not list(term.work.glob("exports/*.zip"))
