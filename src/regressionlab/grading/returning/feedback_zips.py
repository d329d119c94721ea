"""The zip archive of feedback that a platform takes in one upload."""

import json
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook.marks import Marks
from regressionlab.grading.intake import hand_ins, names
from regressionlab.grading.intake.hand_ins import HandIn
from regressionlab.grading.intake.names import Sender
from regressionlab.grading.intake.roster_links import RosterLinks
from regressionlab.grading.intake.rosters import Person
from regressionlab.grading.returning import feedback, steps


@dataclass(frozen=True)
class _Address:
    """A file or folder in a platform's zip, which leads to one student or to one team."""

    platform: str
    path: str
    team: str = ""


def write(
    assignment: Assignment,
    known: dict[str, Marks],
    ready: set[str],
    links: RosterLinks | None,
    folder: Path,
) -> tuple[dict[str, Path], set[str]]:
    """Return each platform's zip, and which of the `ready` students have their feedback in one."""
    people: dict[str, list[Person]] = defaultdict(list)
    if links:
        for person, student in links.students.items():
            people[student].append(person)
    readers: dict[_Address, list[str]] = defaultdict(list)
    for student in known:
        if not links or people[student]:
            for address in _addresses(assignment, student, people[student], links):
                readers[address].append(student)
    # A team shares one page, so it must be true of every member.
    readers = {
        address: students
        for address, students in readers.items()
        if ready.issuperset(students) and len({feedback.summary(known[s]) for s in students}) == 1
    }
    zips = {}
    for platform in steps.FEEDBACK:
        path = folder / f"{assignment.name}-{platform}-feedback.zip"
        path.unlink(missing_ok=True)  # it may hold feedback that is no longer finished
        if own := {to: students[0] for to, students in readers.items() if to.platform == platform}:
            _pack(assignment, known, own, path)
            zips[platform] = path
    return zips, {student for students in readers.values() for student in students}


def _addresses(
    assignment: Assignment, student: str, people: list[Person], links: RosterLinks | None
) -> list[_Address]:
    hand_in = hand_ins.latest(hand_ins.history(assignment, student)) or HandIn(Sender("", student))
    sender = hand_in.sender
    if links and "moodle" in (sender.platform, links.search.roster.platform):
        return _on_moodle(hand_in, people, links)
    if sender.platform == "canvas" and hand_in.address:
        # Canvas takes the first two numbers between underscores for the user and the file.
        name = names.on_canvas(sender.name)
        name = f"group{name}" if name.isdecimal() else name
        return [_Address("canvas", f"{name}_{hand_in.address}_feedback.ipynb", hand_in.team)]
    if sender.platform == "brightspace" and hand_in.address:
        return [_Address("brightspace", hand_in.address, hand_in.team)]
    return []  # for Moodle, only a roster tells a participant's number from a team's


def _on_moodle(hand_in: HandIn, people: list[Person], links: RosterLinks) -> list[_Address]:
    """In a group assignment, Moodle takes any number for a group's, even a participant's."""
    sender = hand_in.sender
    if sender.platform != "moodle":
        if "team" in links.search.roster.columns:
            return []
        return [_Address("moodle", _moodle_folder(p.name, p.number)) for p in people]
    if not sender.id:  # the default group has no number, and can be sent nothing
        return []
    members = links.search.team(sender)
    if team := hand_in.team or (members[0].team if members else ""):
        return [_Address("moodle", hand_in.address or _moodle_folder(sender.name, sender.id), team)]
    return [_Address("moodle", _moodle_folder(sender.name, sender.id))]


def _moodle_folder(name: str, number: str) -> str:
    plain = re.sub(r"[_\s]+", " ", names.safe_name(name)).strip() or "Participant"
    return f"{plain}_{number}_assignsubmission_file_"


def _pack(
    assignment: Assignment, known: dict[str, Marks], students: dict[_Address, str], path: Path
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        for address, student in students.items():
            marks = replace(known[student], name=address.team or known[student].name)
            if address.platform == "canvas":
                notebook = feedback.as_notebook(assignment, student, marks)
                archive.writestr(address.path, json.dumps(notebook, indent=1))
            else:
                for master, page in feedback.as_pages(assignment, student, marks).items():
                    archive.writestr(f"{address.path}/{master}-feedback.html", page)
    partial.replace(path)
