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
        self.here: dict[str, list[HandIn]] = {}  # the histories of this assignment
        self._known: dict[str, list[tuple[str, Identity]]] = defaultdict(list)
        self._senders: dict[tuple[str, str], list[tuple[str, HandIn]]] = defaultdict(list)
        self._numbers: dict[tuple[str, str], set[str]] = defaultdict(set)
        histories: dict[str, list[HandIn]] = {student: [] for student in self._rows}
        for student, name in hand_ins.everyone(assignment):
            history = hand_ins.history(assignment, student, name)
            # If one id has had two senders, it stays with the one whose work it has now.
            last = list({hand_in.sender.platform: hand_in for hand_in in history}.values())
            histories.setdefault(student, []).extend(last)
            if name == assignment.name:
                self.here[student] = history
            for hand_in in last:
                platform, number = hand_in.sender.platform, hand_in.sender.id
                if name == assignment.name:
                    self._senders[platform, number].append((student, hand_in))
                if (
                    platform
                    and not hand_in.team
                    and (name == assignment.name or platform != "moodle")
                ):
                    self._numbers[student, platform].add(number)
        self._taken = {names.fold(student) for student in histories}
        self._ids = set(histories)
        for student, history in histories.items():
            for identity in self._identities(student, history):
                self._known[names.loose(identity.id)].append((student, identity))

    def knows(self, identity: str) -> bool:
        return identity in self._ids or any(i.id == identity for _, i in self._like(identity))

    def earlier(self, sender: Sender) -> list[tuple[str, HandIn]]:
        """Who has this assignment's work from a sender with the same id."""
        return self._senders.get((sender.platform, sender.id), [])

    def clashes(self, student: str, sender: Sender) -> bool:
        """Whether the platform knows this student by another id."""
        return sender.id not in self._numbers.get((student, sender.platform), {sender.id})

    def find(self, identity: Identity, rivals: set[str]) -> list[str]:
        """`rivals` are ids in use just now: with both `007` and `7` there, neither is the other."""
        alike = self._like(identity.id)
        found = [
            (known.id != identity.id, student != names.safe_name(identity.id), student)
            for student, known in alike
            if known.is_same(identity) and (known.id == identity.id or known.id not in rivals)
        ]
        return [student for *_, student in sorted(found)]

    def called(self, identity: str) -> list[str]:
        """The student with just this id, unless it is what `safe_name` made of another."""
        if identity not in self._ids:
            return []
        senders = (hand_in.sender for hand_in in self.here.get(identity, []))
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
        row = self._rows.setdefault(student, self._rows.get(student) or api.Student(id=student))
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
        found = {hand_in.person for hand_in in history if hand_in.person}
        senders = {o.sender for o in history if not o.team and (o.sender.platform or not o.person)}
        if not found:  # no roster has vouched for them, so we go by the gradebook
            row = self._rows.get(student)
            name = " ".join(filter(None, [row.first_name, row.last_name])) if row else ""
            if name:
                senders = {sender for sender in senders if sender.platform}
            if name and student == roster_headings.squash(name):
                found.add(Identity("name", names.letters(name), name))
            if not any(student == sender.id and sender.platform for sender in senders):
                spellings = [row and row.email or "", *(sender.id for sender in senders)]
                exact = next((s for s in spellings if names.safe_name(s) == student), student)
                found.add(Identity("", exact, name))
        return found | set(map(Identity.of, senders))
