"""Which column of a roster takes an assignment's marks, and what it is out of."""

import re

from regressionlab import lessons
from regressionlab.grading import Refusal
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.intake.roster_headings import squash
from regressionlab.grading.intake.rosters import Roster

# For each format: what a column of marks looks like, and the heading of a new one.
_COLUMNS = {
    "canvas": (r".*\(\d+\)", "{name}"),
    "moodle": (r"(?!)", "Grade"),
    "blackboard": (r".*\[[^\[\]:]*: ?\d[^\[\]]*\].*", "{name} [Total Pts: {most:g} Score]"),
    "brightspace": (r".* Points Grade\b.*", "{name} Points Grade"),
    "csv": (r"(?!)", "{name}"),
}
_CALCULATED = r"\[[^\[\]:]*: ?[^\d\s][^\[\]]*\]"  # Blackboard's `[Total Pts: up to 0 Letter]`


class Unclear(Refusal):
    """No column is surely the assignment's."""


def find(
    roster: Roster, assignment: Assignment, platform: str, asked: str, asked_before: str
) -> int | None:
    """The column asked for, now or before, or else the one with the lesson's title. Never a guess.

    None means that a column must be added.
    """
    name = assignment.name
    headings = {n: text for n, text in enumerate(roster.header) if _takes_marks(roster, n)}
    of_marks = {
        n: text
        for n, text in headings.items()
        if re.fullmatch(_COLUMNS[platform][0], text, re.I) or text == name
    }
    if asked:
        found = [n for n, text in headings.items() if squash(text) == squash(asked)]
        found = found or [n for n, text in headings.items() if _holds(text, asked)]
        if not found and asked == name:
            return None
    elif platform == "moodle":
        if "grade" in roster.columns:
            return roster.columns["grade"]
        if squash(roster.header[roster.columns["participant"]]) == "identifier":
            return None
        found = []
    else:
        found = [n for n, text in headings.items() if asked_before and text == asked_before]
        found = found or [n for n, text in of_marks.items() if _title(text) == _title(name)]
        titles = set(map(_title, lessons.installed() | lessons.in_folder(assignment.source)))
        if not found and all(_title(text) in titles for text in of_marks.values()):
            return None  # every column of marks is some other lesson's
    if len(found) != 1:
        choices = "; ".join((of_marks or headings).values())
        raise Unclear(
            f"Say with --column which of these is for {name}: {choices}. "
            f"For a new column, give --column {name}"
        )
    return found[0]


def add(roster: Roster, assignment: Assignment, platform: str) -> int:
    column = len(roster.header)
    roster.header.append(_COLUMNS[platform][1].format(name=assignment.name, most=assignment.points))
    for row in roster.rows:
        row.insert(column, "")
    for row in roster.rows_of_maxima:
        row[column] = f"{assignment.points:g}"
    return column


def has_mark(cell: str) -> bool:
    """Not `Needs Grading`, in any language, nor `EX`. A letter grade is a mark."""
    return bool(re.search(r"\d|^[A-F][+-]?$|^(?i:(in)?complete|pass|fail)$", cell))


def is_excused(cell: str) -> bool:
    return bool(re.fullmatch(r"ex|excused|exempt(ed)?", cell, re.I))


def maximum(roster: Roster, column: int) -> float | None:
    """What the platform takes the column to be out of, if the roster says."""
    stated = re.findall(r"(?:\[[^\[\]:]*|MaxPoints): ?(\d(?:[\d.,]| \d)*)", roster.header[column])
    stated += [row[column] for row in roster.rows_of_maxima]
    stated += [roster.cell(person.row, "maximum") for person in roster.people]
    if not (text := next(filter(None, stated), "")):
        return None
    if not re.fullmatch(r"\d+(,(\d\d?|\d{5})|\.\d+)?", text):
        raise Refusal(f"The column's maximum is {text!r}. Make it a plain number.")
    return float(text.replace(",", "."))


def _takes_marks(roster: Roster, column: int) -> bool:
    """Not one that names a student, or that the platform calculates."""
    is_fixed = any("(" in row[column] for row in roster.rows_of_maxima)  # "(read only)"
    is_other = column in roster.columns.values() and column != roster.columns.get("grade")
    return not (is_fixed or is_other or re.search(_CALCULATED, roster.header[column]))


def _holds(heading: str, words: str) -> bool:
    whole, part = (" ".join(re.findall(r"[^\W_]+", text.casefold())) for text in (heading, words))
    return f" {part} " in f" {whole} "


def _title(heading: str) -> str:
    """Without what a platform adds, or the lesson's number."""
    return squash(re.sub(r"^\d+|\(\d+\)$|\[[^\[\]:]*:.*| Points Grade.*", "", heading))
