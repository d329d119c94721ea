"""Whose row of a roster each stored submission belongs to."""

from collections import defaultdict
from collections.abc import Iterable

from regressionlab.grading.assignment import Assignment
from regressionlab.grading.intake import hand_ins, names
from regressionlab.grading.intake.hand_ins import HandIn
from regressionlab.grading.intake.names import Identity, Sender
from regressionlab.grading.intake.roster_search import NotFound, RosterSearch
from regressionlab.grading.intake.rosters import Person, Roster


class RosterLinks:
    def __init__(
        self,
        assignment: Assignment,
        students: Iterable[str],
        roster: Roster,
        arriving: Iterable[Sender] = (),
    ) -> None:
        self._assignment = assignment
        histories = {student: hand_ins.history(assignment, student) for student in students}
        self.hand_ins = {
            student: hand_ins.latest(history) or HandIn(Sender("", student))
            for student, history in histories.items()
        }
        senders = [*arriving, *(hand_in.sender for hand_in in self.hand_ins.values())]
        self.search = RosterSearch(roster, senders)
        self.students: dict[Person, str] = {}
        self.strays: dict[str, str] = {}  # why each has no row
        claims: dict[Person, list[str]] = defaultdict(list)
        for student, history in histories.items():
            try:
                for person in self._people(student, history[-1].person if history else None):
                    claims[person].append(student)
            except NotFound as reason:
                self.strays[student] = str(reason)
        for person, claimants in claims.items():
            chosen = self._surest(person, claimants)
            if len(chosen) == 1:
                self.students[person] = chosen[0]
            for student in set(claimants) - {self.students.get(person)}:
                self.strays[student] = f"matches {person}, and so does other work"

    def take_listings(self) -> list[Person]:
        """Note what a Moodle worksheet says of each hand-in. Return those who have a newer one."""
        assignment, newer = self._assignment, []
        for person, student in self.students.items():
            now = hand_ins.current(assignment, student)
            listed, status = self.search.listing(now.sender, person)
            is_later = bool(now.listed) and listed > now.listed
            if is_later and not hand_ins.has_an_earlier_works_time(assignment, student, now):
                newer.append(person)
            elif listed or status:
                hand_ins.restate(assignment, student, now.with_listing(listed, status))
        return newer

    def _people(self, student: str, placed: Identity | None) -> list[Person]:
        """`placed` is whom an earlier roster took them for. A team's work has several people."""
        hand_in, search = self.hand_ins[student], self.search
        sender = hand_in.sender
        # A name gives way to the platform's own number, which namesakes do not share.
        is_weak = placed and placed.kind == "name" and search.is_own(sender) and not hand_in.team
        if placed and not is_weak and (found := search.again(placed)):
            return found
        if hand_in.team:
            raise NotFound("is not on the roster")
        try:
            found = search.find(sender)
        except NotFound:
            is_alike = sender.platform == search.roster.platform != "brightspace"
            if placed or is_alike or student == sender.id:
                raise
            return search.find(Sender("", student))  # the id itself may have come from a roster
        # If the roster has their kind of id, and not theirs, then what we found is a namesake.
        has_left = placed and placed.kind in search.roster.columns.keys() - {"name", "participant"}
        if has_left and not (search.team(sender) or search.confirms(sender, found[0])):
            raise NotFound("is not on the roster")
        return found

    def _surest(self, person: Person, claimants: list[str]) -> list[str]:
        """Those with the platform's own id for the person, and of them the one with their id."""
        senders = {student: self.hand_ins[student].sender for student in claimants}
        if len({sender.platform for sender in senders.values()}) == 1:
            confirmed = [s for s, sender in senders.items() if self.search.confirms(sender, person)]
            claimants = confirmed or claimants
        own_id = names.safe_name(person.id)
        return [own_id] if own_id in claimants else claimants
