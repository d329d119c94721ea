"""A platform's upload of marks. It holds only what we know, so that it undoes nothing there."""

import html
from dataclasses import dataclass, field

from regressionlab.grading import Refusal
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook.marks import Marks
from regressionlab.grading.intake import hand_ins, roster_headings
from regressionlab.grading.intake.names import Sender
from regressionlab.grading.intake.roster_links import RosterLinks
from regressionlab.grading.intake.rosters import Person, Roster
from regressionlab.grading.returning import columns, feedback
from regressionlab.grading.returning.pages import number

_KEPT = (*roster_headings.IDS, "name", "first", "last", "section", "account", "maximum", "graded")
_BLACKBOARD_NOTES = {"Grading Notes": "", "Notes Format": "SMART_TEXT"}


@dataclass
class Filled:
    """One assignment's column."""

    column: int
    knows_the_maximum: bool
    scores: dict[Person, str] = field(default_factory=dict)
    marks: dict[Person, Marks] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def roster_from_download(assignment: Assignment, platform: str) -> Roster:
    """The least that the platform needs, from the ids in its own download."""
    senders = []
    for student in assignment.students():
        hand_in = hand_ins.latest(hand_ins.history(assignment, student))
        sender = hand_in.sender if hand_in and hand_in.sender.platform else Sender("", student)
        is_foreign = sender.platform not in ("", platform) or sender.platform == "brightspace"
        if is_foreign or (hand_in and hand_in.team):
            raise Refusal(f"The download had no ids that {platform} takes. Give its --roster.")
        senders.append(sender)
    header, rows = {
        "canvas": (["Student", "ID", "Section"], [[s.name, s.id, ""] for s in senders]),
        "moodle": (
            ["Identifier", "Full name", "Grade", "Last modified (grade)"],
            [[f"Participant {s.id}", s.name, "", "-"] for s in senders if s.id.isdecimal()],
        ),
        "blackboard": (["Username"], [[s.id] for s in senders]),
        "brightspace": (["Username", "End-of-Line Indicator"], [[s.id, "#"] for s in senders]),
    }[platform]
    return Roster(header, rows)


def fill(
    assignment: Assignment,
    known: dict[str, Marks],
    links: RosterLinks,
    column: int,
    withheld: dict[Person, str],
) -> Filled:
    """The finished marks, on the column's own scale. `withheld` says why others stay out."""
    roster, most = links.search.roster, assignment.points
    maximum = columns.maximum(roster, column)
    filled, out_of, replaced = Filled(column, bool(maximum)), maximum or most, 0
    filled.notes.append(f"The marks are in the column {roster.header[column]!r}.")
    if out_of != most:
        filled.notes.append(
            f"That column is out of {out_of:g}, so marks out of {most:g} are scaled."
        )
    for person in roster.people:
        cell = person.row[column]
        if person not in links.students:
            filled.notes.append(f"No submission from {person}.")
        elif person in withheld:
            filled.notes.append(f"Not exported: {person}, as {withheld[person]}.")
        elif columns.is_excused(cell):
            filled.notes.append(f"{person} is excused, and stays so.")
        elif not (own := known[links.students[person]]).unfinished:
            filled.scores[person] = score = number(own.total * out_of / (most or 1))
            filled.marks[person] = own
            if columns.has_mark(cell) and _plain(cell) != score:
                replaced += 1
    if replaced:
        filled.notes.append(f"Marks in that column which this replaces with another: {replaced}.")
    for student, reason in links.strays.items():
        who = " ".join(dict.fromkeys([student, links.hand_ins[student].sender.name])).strip()
        filled.notes.append(f"Not exported: {who} {reason}.")
    return filled


def whole_roster(roster: Roster, filled: list[Filled]) -> list[list[str]]:
    _enter(filled)
    return [roster.header, *roster.rows]


def only_ours(roster: Roster, filled: list[Filled]) -> list[list[str]]:
    """A platform takes a blank or an old value as a change, so other rows and columns stay out.

    Each of the `filled` must have marks for the same students.
    """
    _enter(filled)
    identifying = {roster.columns[role] for role in _KEPT if role in roster.columns}
    order = sorted(identifying | {one.column for one in filled})
    if "end" in roster.columns:
        order.append(roster.columns["end"])
    rows = [roster.header, *roster.rows_of_maxima, *(person.row for person in filled[0].scores)]
    return [[row[column] for column in order] for row in rows]


def _enter(filled: list[Filled]) -> None:
    for one in filled:
        for person, score in one.scores.items():
            person.row[one.column] = score


def with_feedback(roster: Roster, filled: Filled) -> list[list[str]]:
    """Blackboard takes feedback as text, in the columns after a mark's."""
    header, *rows = only_ours(roster, [filled])
    after = header.index(roster.header[filled.column]) + 1
    header[after:after] = [*_BLACKBOARD_NOTES, "Feedback to Learner", "Feedback Format"]
    for row, (person, marks) in zip(rows, filled.marks.items(), strict=True):
        own = dict(zip(roster.header, person.row, strict=False))
        notes = [own.get(heading) or empty for heading, empty in _BLACKBOARD_NOTES.items()]
        text = html.escape(feedback.summary(marks)).replace("\n", "<br>")
        row[after:after] = [*notes, text, "HTML"]
    return [header, *rows]


def _plain(cell: str) -> str:
    """A mark as we would write it."""
    try:
        return number(float(cell.replace(",", ".")))
    except ValueError:
        return cell
