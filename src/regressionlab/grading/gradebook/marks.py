"""Work out marks from facts. Everything that shows or exports a mark gets it from `mark_of`."""

from dataclasses import dataclass, field

from regressionlab.grading import digest
from regressionlab.grading.gradebook import rubrics
from regressionlab.grading.gradebook.facts import Grading, Judgement, Result, Score, StudentFacts
from regressionlab.grading.gradebook.penalties import Penalty
from regressionlab.grading.gradebook.rubrics import Item, Rubric
from regressionlab.grading.master import Question

UNMARKED = "it is not marked yet"


@dataclass
class Mark:
    """One student's mark for one question."""

    question: Question
    rubric: Rubric
    result: Result
    judgements: list[Judgement]  # all that were made on this question, oldest first
    given: Score = field(default_factory=Score)  # for this answer, at these points
    earlier: Score | None = None  # for another version, if that is why this one waits
    marker: str = ""  # of whichever of those two there is
    waits: str = ""  # why there is no score
    comment: str = ""
    comment_is_old: bool = False  # whether it was made on another version

    @property
    def auto(self) -> float | None:
        result = self.result
        if result.waits or (result.share is None and not result.is_blank):
            return None
        return round((result.share or 0.0) * self.question.points, 10)

    @property
    def manual(self) -> float | None:
        return self.value_of(self.given)

    @property
    def score(self) -> float | None:
        earned = self.auto if self.manual is None else self.manual
        return None if self.waits or earned is None else earned + self.given.bonus

    @property
    def items(self) -> list[Item]:
        return [self.rubric[item_id] for item_id in self.given.items]

    @property
    def verdict(self) -> dict[str, str]:
        return self.result.verdict

    @property
    def standing_comment(self) -> str:
        return "" if self.comment_is_old else self.comment

    @property
    def stamp(self) -> str:
        """Changes when anybody changes the score or the comment."""
        return digest([one.serial for one in self.judgements if one.counts], self.comment)

    @property
    def settled(self) -> set[int]:
        return {serial for one in self.judgements if one.counts for serial in one.settles}

    @property
    def is_disputed(self) -> bool:
        """Whether a judgement was held back, and nobody has ruled on it."""
        return any(one.is_held_back and one.serial not in self.settled for one in self.judgements)

    def value_of(self, score: Score) -> float | None:
        return rubrics.value(score, self.rubric, self.question.points)


def mark_of(question: Question, rubric: Rubric, facts: StudentFacts) -> Mark:
    """The last score for this version of the answer, at today's points, is the one that stands.

    If there are scores only for other versions, the mark waits to be given again.
    """
    result = facts.grading.results[question.key]
    judgements = [one for one in facts.judgements if one.question == question.key]
    mark = Mark(question, rubric, result, judgements)
    scored = [(one, one.score) for one in judgements if one.counts and one.score]
    matching = [
        (one, score)
        for one, score in scored
        if one.version == result.version and one.points == question.points
    ]
    if matching:
        last, mark.given = matching[-1]
        mark.marker = last.marker
    elif scored:
        last, score = scored[-1]
        if score.is_given or score.bonus:
            mark.earlier, mark.marker = score, last.marker
            what = "its points" if last.version == result.version else "the answer or its verdict"
            mark.waits = f"{what} changed after it was marked"
    if not mark.waits and mark.auto is None and mark.manual is None:
        mark.waits = result.waits or UNMARKED
    mark.comment, mark.comment_is_old = _comment_on(result.answer_cell, facts)
    return mark


def _comment_on(answer_cell: str, facts: StudentFacts) -> tuple[str, bool]:
    """The last comment on this version, or else the last of all; and whether it is that."""
    results = facts.grading.results.items()
    versions = {key: result.version for key, result in results if result.answer_cell == answer_cell}
    said = [
        one
        for one in facts.judgements
        if one.counts and one.comment is not None and one.question in versions
    ]
    if matching := [one for one in said if one.version == versions[one.question]]:
        return matching[-1].comment or "", False
    if said and said[-1].comment:
        return said[-1].comment, True
    return "", False


@dataclass
class Marks:
    """One student's marks for an assignment."""

    name: str
    grading: Grading
    marks: dict[str, Mark]  # by each question's key
    problem: str = ""  # why none of them counts
    penalty: Penalty = field(default_factory=Penalty)

    @property
    def earned(self) -> float:
        return round(float(sum(mark.score or 0 for mark in self.marks.values())), 10)

    @property
    def total(self) -> float:
        return max(self.earned - self.penalty.points, 0.0)

    @property
    def waiting(self) -> int:
        return sum(mark.score is None for mark in self.marks.values())

    @property
    def waiting_for_a_reason(self) -> list[Mark]:
        """Those that wait for more than not having been marked."""
        return [mark for mark in self.marks.values() if mark.waits not in ("", UNMARKED)]

    @property
    def notes(self) -> list[str]:
        waits = [f"{m.question.name} waits, as {m.waits}" for m in self.waiting_for_a_reason]
        return [*self.grading.notes, *waits, *self.penalty.notes]

    @property
    def unfinished(self) -> str:
        """Why the total must not be uploaded yet, or "" if it may."""
        if self.problem:
            return self.problem
        if self.waiting:
            reasons = [f"{mark.question.name}: {mark.waits}" for mark in self.waiting_for_a_reason]
            return "; ".join([f"waits for manual marks on {self.waiting} of its answers", *reasons])
        if self.penalty.waits:
            return f"its late penalty is not known, since {self.penalty.doubt}"
        return ""
