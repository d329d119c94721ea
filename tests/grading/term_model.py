"""The rules for marks, stated afresh and with no storage, for `test_term` to compare with."""

from collections import defaultdict
from dataclasses import dataclass, replace

DOUBLES = {"return 2 * n": True, "return n + n": True, "return n": False}
FOURFOLDS = ["return double(double(n))", "return 4 * n", "return 1"]
PROOFS = ["YOUR ANSWER HERE", "Add it twice.", "It is clear."]
DUE = 8.5
"""A version is handed in at the hour that is its serial."""


@dataclass(frozen=True)
class Version:
    serial: int
    double: str
    fourfold: str
    proof: str
    photo: bytes | None
    filename: str  # empty for one that came by email

    def judged(self, question):
        """What a marker's mark on it is about, and the share that it earns without one."""
        if question == "proof":
            is_blank = self.proof == PROOFS[0] and not self.photo
            return (self.proof, self.photo), 0 if is_blank else None
        if question == "check-double":
            return self.double, DOUBLES[self.double]
        if "double" in self.fourfold:
            return (self.fourfold, self.double), DOUBLES[self.double]
        return self.fourfold, self.fourfold == "return 4 * n"


@dataclass(frozen=True)
class Given:
    typed: float | None = None
    ticks: frozenset = frozenset()
    is_full: bool = False
    bonus: float = 0


class Model:
    def __init__(self, platform):
        self.platform = platform
        self.points, self.dropped = {"check-double": 1, "check-fourfold": 2, "proof": 3}, ""
        self.worths = {"the idea": 2, "the algebra": 1}
        self.worths_in_master = dict(self.worths)
        self.graded_as = None  # the questions, when the class was last graded
        self.taken, self.extensions = {}, {}
        self.scores, self.comments = defaultdict(list), defaultdict(list)

    @property
    def asked(self):
        return {name: most for name, most in self.points.items() if name != self.dropped}

    @property
    def is_graded(self):
        return self.graded_as == self.asked

    def about(self, person, question):
        return self.taken[person].judged(question)[0], self.points[question]

    def give(self, person, question, given):
        self.scores[person, question].append((self.about(person, question), given))

    def say(self, person, question, text):
        self.comments[person, question].append((self.about(person, question)[0], text))

    def standing(self, person, question):
        """The score that a marker sees, and whether it waits to be confirmed."""
        scores = self.scores[person, question]
        if own := [given for about, given in scores if about == self.about(person, question)]:
            return own[-1], False
        return (scores[-1][1], True) if scores and scores[-1][1] != Given() else (Given(), False)

    def value(self, question, given):
        if given.is_full:
            return self.points[question]
        if given.ticks:
            return min(sum(self.worths[item] for item in given.ticks), self.points[question])
        return given.typed

    def type_in_formgrader(self, person, question, score, bonus):
        """It changes nothing to type what is there, unless that confirms a reopened mark."""
        shown, is_reopened = self.standing(person, question)
        given = shown if score == self.value(question, shown) else Given(typed=score)
        if is_reopened or replace(given, bonus=bonus) != shown:
            self.give(person, question, replace(given, bonus=bonus))

    def score(self, person, question):
        given, is_reopened = self.standing(person, question)
        value, share = self.value(question, given), self.taken[person].judged(question)[1]
        if is_reopened or (value is None and share is None):
            return None
        return (share * self.points[question] if value is None else value) + given.bonus

    def comment(self, person, question):
        """Its text, and whether that is about another version."""
        said = self.comments[person, question]
        if own := [text for about, text in said if about == self.about(person, question)[0]]:
            return own[-1], False
        return (said[-1][1], bool(said[-1][1])) if said else ("", False)

    def is_late(self, person):
        version = self.taken[person]
        if not version.filename or (self.platform == "canvas" and person in self.extensions):
            return False  # when it came is not known, and the student has the benefit of the doubt
        return version.serial > max(DUE, self.extensions.get(person, 0))

    def total(self, person):
        """None if the student must wait."""
        scores = [self.score(person, question) for question in self.asked]
        if None in scores or not self.is_graded:
            return None
        return 0 if self.is_late(person) else sum(scores)
