"""Fill in the marks on a platform's own roster."""

import csv
import io
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from regressionlab import exercises
from regressionlab.grading import Refusal, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.marks import Marks, points_of
from regressionlab.grading.platforms.attempts import safe_name
from regressionlab.grading.platforms.downloads import Sender
from regressionlab.grading.platforms.intake import Origin
from regressionlab.grading.platforms.rosters import NotFound, Person, Roster, squash

# For each format: what a column of marks looks like, and the heading of a new one.
_COLUMNS = {
    "canvas": (r".*\(\d+\)", "{name}"),
    "moodle": (r"Grade", "Grade"),
    "blackboard": (r".*\[Total Pts:.*", "{name} [Total Pts: {most:g} Score]"),
    "brightspace": (r".* Points Grade\b.*", "{name} Points Grade"),
    "csv": (r"(?!)", "{name}"),
}


def write_csv(path: Path, rows: list[list[Any]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    workspace.write(path, text.getvalue())


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(cell, str) and re.match(r"\s*[=+@-](?![\d.,]*$)|[\t\r]", cell)
    return f"'{cell}" if is_formula else cell


def plain_table(marks: dict[str, Marks], students: dict[str, Any], most: float) -> list[list[Any]]:
    rows: list[list[Any]] = [
        ["student_id", "last_name", "first_name", "score", "max_score", "note"]
    ]
    for student, own in marks.items():
        names = [getattr(students.get(student), part, "") for part in ("last_name", "first_name")]
        score = "" if own.unfinished else f"{own.total:g}"
        rows.append([student, *names, score, f"{most:g}", own.unfinished])
    return rows


def roster_from_download(assignment: Assignment, students: list[str], platform: str) -> Roster:
    """The least that the platform needs, from the ids in its own download."""
    senders = [Origin.of(assignment, student).sender for student in students]
    if any(s.platform not in ("", platform) or s.platform == "brightspace" for s in senders):
        raise Refusal(f"The download had no ids that {platform} takes. Give its --roster.")
    header, rows = {
        "canvas": (["Student", "ID", "Section"], [[s.name, s.id, ""] for s in senders]),
        "moodle": (
            ["Identifier", "Full name", "Grade", "Last modified (grade)"],
            [[f"Participant {s.id}", s.name, "", "-"] for s in senders],
        ),
        "blackboard": (["Username"], [[s.id] for s in senders]),
        "brightspace": (["Username", "End-of-Line Indicator"], [[s.id, "#"] for s in senders]),
    }[platform]
    return Roster(header, rows)


def fill(
    assignment: Assignment, marks: dict[str, Marks], roster: Roster, platform: str, heading: str
) -> list[str]:
    """Write the finished marks into the roster's rows. Return what the instructor should know."""
    most = sum(points_of(assignment).values())
    column = _column(roster, assignment.name, platform, heading, most)
    notes = [f"The marks are in the column {roster.header[column]!r}."]
    owners = _owners(assignment, list(marks), roster, notes)
    for person in roster.people:
        if person not in owners:
            notes.append(f"No submission from {person.name} ({person.id}).")
            continue
        own, out_of = marks[owners[person]], _maximum(roster, column, person) or most
        person.row[column] = "" if own.unfinished else f"{round(own.total * out_of / most, 2):g}"
        if out_of != most:
            notes.append(f"That column is out of {out_of:g}, so marks out of {most:g} are scaled.")
    return list(dict.fromkeys(notes))


def _owners(
    assignment: Assignment, students: list[str], roster: Roster, notes: list[str]
) -> dict[Person, str]:
    claims: dict[Person, list[str]] = defaultdict(list)
    for student in students:
        sender = Origin.of(assignment, student).sender
        try:
            # An id other than the download's came from a roster, and is the surer guide.
            lasting = student != safe_name(sender.id)
            claims[_first_found(roster, [Sender("", student)] * lasting + [sender])].append(student)
        except NotFound as reason:
            notes.append(f"Not exported: {student} {sender.name} {reason}.".replace("  ", " "))
    owners: dict[Person, str] = {}
    for person, claimants in claims.items():
        chosen = claimants if len(claimants) == 1 else {safe_name(person.id)} & {*claimants}
        if chosen:
            (owners[person],) = chosen
        for student in sorted({*claimants} - {*chosen}):
            notes.append(f"Not exported: {student}, since other work matches {person.name} too.")
    return owners


def _first_found(roster: Roster, senders: list[Sender]) -> Person:
    try:
        return roster.find(senders[0])
    except NotFound:
        return roster.find(senders[-1])


def _column(roster: Roster, name: str, platform: str, heading: str, most: float) -> int:
    """The column asked for; else the one named for the lesson; else the only one, if empty."""
    pattern, new = _COLUMNS[platform]
    headings = dict(enumerate(roster.header))
    marked = [
        n for n, text in headings.items() if re.fullmatch(pattern, text, re.I) or text == name
    ]
    if heading:
        found = [n for n, text in headings.items() if squash(text) == squash(heading)]
        found = found or [n for n, text in headings.items() if _holds(text, heading)]
    else:
        found = [n for n in marked if platform == "moodle" or _names(headings[n], name)]
        others = [n for n in marked if any(_names(headings[n], t) for t in exercises.TOPICS)]
        spare = [n for n in marked if n not in others]
        if not (found or spare):
            return _add_column(roster, new.format(name=name, most=most), most)
        found = found or marked[: len(marked) == 1]
        # Marks that are there already are overwritten only in a column that is surely this one.
        found = [
            n
            for n in found
            if _title(headings[n]) in (_title(name), "grade")
            or not any(person.row[n].strip() for person in roster.people)
        ]
    if len(found) != 1:
        choices = "; ".join(headings[n] for n in marked or headings)
        raise Refusal(f"Say with --column which of these is for {name}: {choices}")
    return found[0]


def _names(heading: str, assignment: str) -> bool:
    return _holds(heading, assignment.lstrip("0123456789"))


def _holds(heading: str, words: str) -> bool:
    whole, part = (" ".join(re.findall(r"[^\W_]+", text.casefold())) for text in (heading, words))
    return f" {part} " in f" {whole} "


def _title(heading: str) -> str:
    """Without the lesson's number, or what a platform adds."""
    return squash(re.sub(r"^\d+|\(\d+\)$|\[Total Pts.*| Points Grade.*", "", heading))


def _is_maximum(row: list[str]) -> bool:
    return any(cell.strip().casefold() == "points possible" for cell in row)


def _add_column(roster: Roster, heading: str, most: float) -> int:
    ends_line = squash(roster.header[-1]) == "endoflineindicator"
    column = len(roster.header) - ends_line
    roster.header.insert(column, heading)
    for row in roster.rows:
        row.insert(column, f"{most:g}" if _is_maximum(row) else "")
    return column


def _maximum(roster: Roster, column: int, person: Person) -> float | None:
    """What the platform takes the column to be out of, if the roster says."""
    stated = re.findall(r"(?:Total Pts|MaxPoints): ?(?:up to )?([\d.,]+)", roster.header[column])
    stated += [row[column] for row in roster.other_rows if _is_maximum(row)]
    stated += [
        c for h, c in zip(roster.header, person.row, strict=False) if squash(h) == "maximumgrade"
    ]
    if not (stated and stated[0].strip()):
        return None
    if not re.fullmatch(r"\s*\d+([.,](\d\d?|\d{5}))?\s*|\d+\.\d+", stated[0]):
        raise Refusal(f"The column's maximum is {stated[0]!r}. Make it a plain number.")
    return float(stated[0].replace(",", "."))
