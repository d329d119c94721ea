"""Put each student's latest attempt from a download into `work/submitted/`."""

import contextlib
from collections import Counter, defaultdict
from pathlib import Path

from regressionlab.grading import digest
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.intake import attempts, downloads, hand_ins, latest_work, submitted_files
from regressionlab.grading.intake.download_layouts import Layout, Part, Unclear
from regressionlab.grading.intake.downloads import File
from regressionlab.grading.intake.hand_ins import HandIn
from regressionlab.grading.intake.identifying_senders import Identifier, Place
from regressionlab.grading.intake.names import Identity, Sender
from regressionlab.grading.intake.roster_links import RosterLinks
from regressionlab.grading.intake.roster_search import RosterSearch
from regressionlab.grading.intake.rosters import Roster
from regressionlab.grading.intake.student_ids import StudentIds

_BY_HAND = "name the file after the student's id, and grade it with --from."


def take_in(assignment: Assignment, source: Path, roster: Roster | None) -> list[str]:
    """Return a sentence for each file or sender that could not be placed, with what to do."""
    problems: list[str] = []
    with downloads.opened(source) as files, assignment.gradebook() as book:
        students = StudentIds(assignment, book)
        sent, unclear = _by_sender(assignment, files, students, roster)
        identifier = Identifier(assignment, students, roster, list(sent))
        places, reasons = identifier.identify_all()
        unplaced = [[part.file for part in sent[sender]] for sender in reasons]
        settled = _placed_by_hand(assignment, [*unplaced, *([file] for file in unclear)])
        for file, reason in unclear.items():
            if file not in settled:
                problems.append(f"{file.path}: {reason}. To place it, {_BY_HAND}")
        for sender, reason in reasons.items():
            first = sent[sender][0].file
            if student := settled.get(first):
                identity = hand_ins.current(assignment, student).person or Identity("", student)
                places[sender] = [Place(student, identity)]
            else:
                problems.append(f"{first.path}: {_advice(sender, reason)}")
        for sender, found in places.items():
            if attempt := attempts.latest(assignment, sent[sender], problems):
                for place in found:
                    hand_in = _hand_in(sender, attempt, place, identifier.links)
                    problems += latest_work.store(assignment, place.student, attempt, hand_in)
                    students.enrol(place.student, sender, place.person)
        book.db.commit()
    return problems if files else [f"{source} holds no submissions"]


def _by_sender(
    assignment: Assignment, files: list[File], students: StudentIds, roster: Roster | None
) -> tuple[dict[Sender, list[Part]], dict[File, str]]:
    search = RosterSearch(roster) if roster else None

    def knows(identity: str) -> bool:
        return bool(search.with_id(identity)) if search else students.knows(identity)

    layout = Layout(files, [assignment.name, *(m.name for m in assignment.masters)], knows)
    sent: dict[Sender, list[Part]] = defaultdict(list)
    unclear = {}
    for file in files:
        try:
            part = layout.part(file)
            sent[part.sender].append(part)
        except Unclear as reason:
            if not layout.is_index(file):
                unclear[file] = str(reason)
    return sent, unclear


def _advice(sender: Sender, reason: str) -> str:
    step = "To place it,"
    if reason == "is not on the roster":
        teams = ", with a Group column if this is a team" if sender.platform else ""
        step = f"Give a fresh roster{teams}. Or"
    return f"{sender.name or sender.id} {reason}. {step} {_BY_HAND}"


def _placed_by_hand(assignment: Assignment, unplaced: list[list[File]]) -> dict[File, str]:
    """Files that the instructor has already given to a student, by naming a copy after them.

    Each group of files is one sender's, and is known in the result by its first.
    """
    holders = _holders_of_loose_files(assignment) if unplaced else {}
    if not holders:
        return {}
    digests = {files[0]: _digests_of_work(files) for files in unplaced}
    times_sent = Counter(one for own in digests.values() for one in own)
    placed = {}
    for first, own in digests.items():
        theirs_alone = (one for one in own if times_sent[one] == 1)
        students = {student for one in theirs_alone for student in holders.get(one, ())}
        if len(students) == 1:
            placed[first] = students.pop()
    return placed


def _holders_of_loose_files(assignment: Assignment) -> dict[str, set[str]]:
    """By a file's digest, the students who have it from no platform."""
    holders = defaultdict(set)
    for student in assignment.students():
        if not hand_ins.current(assignment, student).sender.platform:
            paths = assignment.folder("submitted", student).glob("*")
            for path in filter(submitted_files.is_plain_file, paths):
                holders[digest(path.read_bytes())].add(student)
    return holders


def _digests_of_work(files: list[File]) -> set[str]:
    """Of the notebooks and zips, or of the attachments if there is nothing else."""
    digests = set()
    for file in [file for file in files if not attempts.is_attachment(file.path)] or files:
        with contextlib.suppress(*downloads.READ_ERRORS):
            if file.size <= submitted_files.SIZE_LIMIT:
                digests.add(digest(file.read()))
    return digests


def _hand_in(
    sender: Sender, attempt: attempts.Attempt, place: Place, links: RosterLinks | None
) -> HandIn:
    hand_in = HandIn(
        sender,
        attempt=max(part.attempt for part in attempt.parts),
        digest=attempt.digests[0],
        late=any(part.late for part in attempt.parts),
        person=place.identity,
        team=place.team,
        address=attempt.address,
        packed=max(part.file.packed for part in attempt.parts),
    )
    if links and place.person:
        return hand_in.with_listing(*links.search.listing(sender, place.person))
    return hand_in
