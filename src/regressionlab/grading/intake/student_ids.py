"""Give each person one id in the gradebook, for the whole term, that nobody else has."""

import itertools
import re
from collections import defaultdict
from typing import Any

from nbgrader import api

from regressionlab.grading.assignment import Assignment
from regressionlab.grading.intake import hand_ins, names, roster_headings
from regressionlab.grading.intake.hand_ins import HandIn
from regressionlab.grading.intake.names import Identity, Sender
from regressionlab.grading.intake.rosters import Person


class StudentIds:
    """Everyone that the course knows, from what they have handed in and from the gradebook."""

    def __init__(self, assignment: Assignment, book: Any) -> None:
        self._book, self._rows = book, {row.id: row for row in book.students}
        self._here: dict[str, list[HandIn]] = {}  # each student's history, in this assignment
        # By a platform and its id for a sender: whose work in this assignment came from them.
        self._senders: dict[tuple[str, str], list[tuple[str, HandIn]]] = defaultdict(list)
        # By a student and a platform: the ids that it has for them.
        self._platform_ids: dict[tuple[str, str], set[str]] = defaultdict(set)
        latest: dict[str, list[HandIn]] = {student: [] for student in self._rows}
        for student, name in hand_ins.everyone(assignment):
            history, is_here = hand_ins.history(assignment, student, name), name == assignment.name
            if is_here:
                self._here[student] = history
            # If one id has had two senders, it stays with the one whose work it has now.
            last_on_each = {hand_in.sender.platform: hand_in for hand_in in history}
            latest.setdefault(student, []).extend(last_on_each.values())
            for hand_in in last_on_each.values():
                self._note(student, hand_in, is_here)
        self._ids = set(latest)
        self._taken = set(map(names.fold, self._ids))
        self._known: dict[str, list[tuple[str, Identity]]] = defaultdict(list)  # by a loose id
        for student, theirs in latest.items():
            for identity in self._identities(student, theirs):
                self._known[names.loose(identity.id)].append((student, identity))

    def _note(self, student: str, hand_in: HandIn, is_here: bool) -> None:
        sender = hand_in.sender
        if is_here:
            self._senders[sender.platform, sender.id].append((student, hand_in))
        id_holds = is_here or sender.platform != "moodle"  # it numbers afresh in each assignment
        if sender.platform and id_holds and not hand_in.team:
            self._platform_ids[student, sender.platform].add(sender.id)

    def knows(self, identity: str) -> bool:
        return identity in self._ids or any(i.id == identity for _, i in self._like(identity))

    def earlier(self, sender: Sender) -> list[tuple[str, HandIn]]:
        """Who has this assignment's work from a sender with the same id."""
        return self._senders.get((sender.platform, sender.id), [])

    def clashes(self, student: str, sender: Sender) -> bool:
        """Whether the platform knows this student by another id."""
        return sender.id not in self._platform_ids.get((student, sender.platform), {sender.id})

    def find(self, identity: Identity, rivals: set[str]) -> list[str]:
        """The students who have this identity, surest first.

        `rivals` are the ids in use just now: with both `007` and `7` there, neither is the other.
        """
        found = [
            (student, known)
            for student, known in self._like(identity.id)
            if known.is_same(identity) and (known.id == identity.id or known.id not in rivals)
        ]

        def doubt(match: tuple[str, Identity]) -> tuple[bool, bool, str]:
            student, known = match
            return known.id != identity.id, student != names.safe_name(identity.id), student

        return [student for student, _ in sorted(found, key=doubt)]

    def called(self, identity: str) -> list[str]:
        """The student with just this id, unless it is what `safe_name` made of another."""
        if identity not in self._ids:
            return []
        senders = (hand_in.sender for hand_in in self._here.get(identity, []))
        others = {sender.id for sender in senders if not sender.platform} - {identity}
        return [] if identity in map(names.safe_name, others) else [identity]

    def add(self, identity: Identity) -> str:
        plain = names.safe_name(identity.id or identity.name)
        choices = itertools.chain([plain], (f"{plain}-{n}" for n in itertools.count(2)))
        student = next(choice for choice in choices if names.fold(choice) not in self._taken)
        self._taken.add(names.fold(student))
        return student

    def enrol(self, student: str, sender: Sender, person: Person | None) -> None:
        """A roster's names replace older ones. A download's only fill a gap."""
        row = self._rows[student] = self._rows.get(student) or api.Student(id=student)
        if person:
            values = [person.first, person.last, person.ids.get("email", "")]
        else:
            values = [] if row.last_name else list(sender.name.rpartition(" ")[::2])
        for field, value in zip(("first_name", "last_name", "email"), values, strict=False):
            if value:  # the formgrader puts these in its pages as they are
                setattr(row, field, re.sub('[<>"]', "", value))
        self._book.db.add(row)

    def _like(self, identity: str) -> list[tuple[str, Identity]]:
        return self._known.get(names.loose(identity), [])

    def _identities(self, student: str, history: list[HandIn]) -> set[Identity]:
        """Every id by which a roster or a download has known them."""
        from_rosters = {hand_in.person for hand_in in history if hand_in.person}
        senders = {
            hand_in.sender
            for hand_in in history
            if not hand_in.team and (hand_in.sender.platform or not hand_in.person)
        }
        if from_rosters:
            return from_rosters | set(map(Identity.of, senders))
        return self._by_the_gradebook(student, senders)

    def _by_the_gradebook(self, student: str, senders: set[Sender]) -> set[Identity]:
        """With no roster to vouch for them, their own id may be a name, or an address made safe."""
        row = self._rows.get(student)
        name = " ".join(filter(None, [row.first_name, row.last_name])) if row else ""
        if name:
            senders = {sender for sender in senders if sender.platform}
        found = set(map(Identity.of, senders))
        if name and student == roster_headings.squash(name):
            found.add(Identity("name", names.letters(name), name))
        if not any(sender.platform and sender.id == student for sender in senders):
            email = (row.email if row else None) or ""
            spellings = [email, *(sender.id for sender in senders)]
            exact = next((text for text in spellings if names.safe_name(text) == student), student)
            found.add(Identity("", exact, name))
        return found
