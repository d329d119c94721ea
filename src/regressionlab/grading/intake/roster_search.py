"""Find a sender on a roster: by an id, or by a name that is exact and that one person has."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from regressionlab.grading.intake import names, platform_times
from regressionlab.grading.intake.names import Identity, Sender
from regressionlab.grading.intake.rosters import Person, Roster


class NotFound(Exception):
    """The message says why."""


class Index:
    """The people who have each key, as `form` leaves it."""

    def __init__(
        self,
        people: list[Person],
        keys: Callable[[Person], Iterable[str]],
        form: Callable[[str], str] = str,
    ) -> None:
        self._form = form
        self._people: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            for key in set(map(form, keys(person))) - {""}:
                self._people[key].append(person)

    def __getitem__(self, key: str) -> list[Person]:
        return self._people.get(self._form(key), [])


class RosterSearch:
    def __init__(self, roster: Roster, senders: Iterable[Sender] = ()) -> None:
        """`senders` are all that the assignment has, and show whether a worksheet is its own."""
        self.roster, people = roster, roster.people
        self._loose_ids = Index(people, lambda p: p.ids.values(), names.loose)
        self._ids = [  # the surest first
            Index(people, lambda p: [p.id]),
            Index(people, lambda p: p.ids.values()),
            self._loose_ids,
            Index(people, lambda p: [p.ids.get("email", "").split("@")[0]], names.fold),
        ]
        self._numbers = Index(people, lambda p: [p.number])
        self._loose_numbers = Index(people, lambda p: [p.number], names.loose)
        self._names = Index(people, _spellings, names.letters)
        self._moodle_names = Index(people, _spellings, names.on_moodle)
        self._canvas_names = Index(people, lambda p: [p.last + p.first], names.on_canvas)
        self._teams = Index(people, lambda p: [p.team], names.on_canvas)
        # Moodle numbers its participants afresh in each assignment.
        senders = [sender for sender in senders if sender.platform == "moodle"]
        self._numbers_hold = roster.platform != "moodle" or any(
            self._numbered(sender) or self.team(sender) for sender in senders
        )

    def find(self, sender: Sender) -> list[Person]:
        """One person, or the members of a team."""
        if members := self.team(sender):
            return members
        found = self._numbered(sender) or self._without_number(sender)
        if len(found) > 1:
            raise NotFound(f"matches {len(found)} people on the roster")
        if not found:
            raise NotFound("is not on the roster")
        return found

    def team(self, sender: Sender) -> list[Person]:
        """The members, if this sender is a team that the roster names."""
        name = {
            "moodle": "" if self._numbered(sender) else sender.name,
            "canvas": sender.name,
            "blackboard": "" if self.with_id(sender.id) else sender.id,
            "brightspace": sender.name.rpartition(" - ")[0],
        }.get(sender.platform, "")
        members = self._teams[name]
        if sender.platform == "canvas":  # the file carries the id of one member
            own = {person.team for person in self.with_id(sender.id)}
            members = [p for p in members if p.team in own or not self.is_own(sender)]
        elif sender.platform == "moodle":
            members = [p for p in members if names.on_moodle(p.team) == names.on_moodle(name)]
        return members if len({person.team for person in members}) == 1 else []

    def with_id(self, identity: str) -> list[Person]:
        return next(filter(None, (index[identity] for index in self._ids)), [])

    def again(self, identity: Identity) -> list[Person]:
        """The person that some roster, this one or another, once gave this identity."""
        if identity.kind == "name":
            found = self._names[identity.id]
        elif identity.kind == "participant" and not identity.name:
            found = self._numbered(Sender("moodle", identity.id))
        elif not identity.kind:
            found = self.with_id(identity.id)
        else:
            found = [
                person
                for person in self._loose_ids[identity.id]
                if any(identity.is_same(Identity(*i, person.name)) for i in person.ids.items())
            ]
            found = [p for p in found if p.ids.get(identity.kind) == identity.id] or found
        return found if len(found) == 1 else []

    def is_own(self, sender: Sender) -> bool:
        """Whether the roster has the ids of this download, so that another id is another person."""
        is_alike = sender.platform == self.roster.platform not in ("brightspace", "csv")
        return is_alike and self._numbers_hold

    def confirms(self, sender: Sender, person: Person) -> bool:
        return self._numbered(sender) == [person]

    def listing(self, sender: Sender, person: Person) -> tuple[str, str]:
        """When this assignment's worksheet says that the work was handed in, and its status."""
        if not (self.confirms(sender, person) or person in self.team(sender)):
            return "", ""
        when = platform_times.read(self.roster.cell(person.row, "submitted"))
        return when, self.roster.cell(person.row, "status")

    def _numbered(self, sender: Sender) -> list[Person]:
        """Those with the platform's own id, unless the name contradicts it."""
        if sender.platform != self.roster.platform:
            return []
        found = self._numbers[sender.id] or self._loose_numbers[sender.id]
        if sender.platform != "moodle" or names.is_anonymous(sender.name):
            return found
        return [person for person in found if self._may_be(person, names.on_moodle(sender.name))]

    def _may_be(self, person: Person, name: str) -> bool:
        label = self.roster.cell(person.row, "participant")
        older = f"{person.team}-{person.written}"  # as Moodle 3 names a team member's folder
        own = ["", label, label.rstrip("0123456789"), older, *_spellings(person)]
        return name in map(names.on_moodle, own) or not (person.name or person.team)

    def _without_number(self, sender: Sender) -> list[Person]:
        is_listed = sender.platform == "moodle" and self._numbers[sender.id]
        if self.is_own(sender) and not is_listed:
            return []
        if sender.platform == "moodle":
            return self._moodle_names[sender.name]
        if sender.platform == "canvas":
            by_id, by_name = self.with_id(sender.id), self._canvas_names[sender.name]
            return [p for p in by_id if p in by_name] or by_id + by_name
        if sender.platform == "brightspace":
            identity, _, name = sender.name.rpartition(" - ")
            by_id, by_name = self.with_id(identity), self._names[name]
            if by_id or (identity and "orgdefinedid" in self.roster.columns):
                return [p for p in by_id if p in by_name or not p.name] or self._names[sender.name]
            return by_name
        return self.with_id(sender.id) or ([] if sender.platform else self._names[sender.id])


def _spellings(person: Person) -> list[str]:
    both = f"{person.last}, {person.first}" if person.first else ""
    return [person.name, person.written, both]
