"""Decide which students each sender of a download is. What is not certain is asked about."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from regressionlab.grading.assignment import Assignment
from regressionlab.grading.intake import names
from regressionlab.grading.intake.names import Identity, Sender
from regressionlab.grading.intake.roster_links import RosterLinks
from regressionlab.grading.intake.roster_search import NotFound
from regressionlab.grading.intake.rosters import Person, Roster
from regressionlab.grading.intake.student_ids import StudentIds


@dataclass
class Place:
    """The student under whose id a sender's work is kept."""

    student: str
    identity: Identity | None  # None leaves it as it was
    person: Person | None = None
    team: str = ""


class Identifier:
    def __init__(
        self,
        assignment: Assignment,
        students: StudentIds,
        roster: Roster | None,
        senders: list[Sender],
    ) -> None:
        self._students, self._senders = students, senders
        self._present = set(assignment.students())
        self.links = RosterLinks(assignment, self._present, roster, senders) if roster else None
        self._ids_in_use = {p.id for p in roster.people} if roster else {s.id for s in senders}
        self._senders_by_name = Counter(names.letters(sender.name) for sender in senders)
        self._senders_by_id = Counter(sender.id for sender in senders)
        self._have_a_row = set(self.links.students.values() if self.links else ())
        self._new_ids: dict[Person, str] = {}

    def identify_all(self) -> tuple[dict[Sender, list[Place]], dict[Sender, str]]:
        """The places of each sender's work, and why the other senders have none."""
        places, reasons = {}, {}
        claims: dict[str, list[tuple[Sender, Place]]] = defaultdict(list)
        for sender in self._senders:
            try:
                places[sender] = self._places(sender)
            except NotFound as reason:
                reasons[sender] = str(reason)
            for place in places.get(sender, []):
                claims[place.student].append((sender, place))
        contested = {student: rivals for student, rivals in claims.items() if len(rivals) > 1}
        for student, rivals in contested.items():
            sure = [sender for sender, place in rivals if self._confirms(sender, place.person)]
            for sender, _ in rivals:
                if [sender] != sure:
                    reasons[sender] = f"matches {student}, and so does another sender"
                    places.pop(sender, None)
        return places, reasons

    def _places(self, sender: Sender) -> list[Place]:
        earlier = self._as_before(sender)
        if not self.links:
            return earlier or [self._without_a_roster(sender)]
        try:
            people = self.links.search.find(sender)
        except NotFound:
            if earlier and not any(place.student in self.links.strays for place in earlier):
                return earlier
            raise
        if self.links.search.team(sender):
            if earlier and not earlier[0].team:
                return earlier  # it came without a roster, and may have been marked as one
            return [self._on_the_roster(sender, person, person.team) for person in people]
        if earlier and not earlier[0].team:
            return [Place(earlier[0].student, people[0].identity, people[0])]
        return [self._on_the_roster(sender, people[0])]

    def _as_before(self, sender: Sender) -> list[Place]:
        """Whoever has work here from this sender keeps their id, and so their manual marks."""
        if not sender.platform:
            if self.links and self.links.search.with_id(sender.id):
                return []  # the roster says who this is
            if called := [s for s in self._students.called(sender.id) if s in self._present]:
                return [Place(called[0], None)]
        found = [
            Place(student, None, team=hand_in.team)
            for student, hand_in in self._students.earlier(sender)
            if sender.platform != "moodle" or _agree(hand_in.sender.name, sender.name)
        ]
        found = [place for place in found if place.student in self._present] or found
        return [place for place in found if place.team] or found[:1]

    def _without_a_roster(self, sender: Sender) -> Place:
        if not sender.id:
            raise NotFound("is a team, whose members only the --roster can tell")
        is_shared = self._students.earlier(sender) or self._senders_by_id[sender.id] > 1
        if sender.platform == "moodle" and is_shared:
            raise NotFound("has a number that also came with another name: give the --roster")
        identity = Identity.of(sender)
        if self._senders_by_name[names.letters(sender.name)] > 1:
            identity = replace(identity, name="")
        found = self._students.find(identity, self._ids_in_use)
        if not found and not sender.platform:
            found = self._students.called(sender.id)
        found = [student for student in found if not self._students.clashes(student, sender)]
        return Place(found[0] if found else self._students.add(identity), identity)

    def _on_the_roster(self, sender: Sender, person: Person, team: str = "") -> Place:
        assert self.links
        found = [self.links.students[person]] if person in self.links.students else []
        known = self._students.find(person.identity, self._ids_in_use)
        if sender.platform and sender.platform != "moodle" and not team:
            known += self._students.find(Identity.of(sender), self._ids_in_use)
        # Work that is here already, and is not this person's, is never replaced by theirs.
        found += [student for student in known if student not in self._have_a_row]
        free = [s for s in found if team or not self._students.clashes(s, sender)]
        if found and not free and not self._confirms(sender, person):
            raise NotFound(f"has the name of {person}, whom the platform knows by another id")
        if not free and person not in self._new_ids:
            self._new_ids[person] = self._students.add(person.identity)
        return Place(free[0] if free else self._new_ids[person], person.identity, person, team)

    def _confirms(self, sender: Sender, person: Person | None) -> bool:
        return bool(self.links and person and self.links.search.confirms(sender, person))


def _agree(one: str, other: str) -> bool:
    return names.letters(one) == names.letters(other) or any(map(names.is_anonymous, (one, other)))
