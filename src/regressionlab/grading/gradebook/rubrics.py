"""A question's rubric: the master's mark scheme, with the edits that were made while marking."""

from dataclasses import dataclass, replace

from regressionlab.grading import digest
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import schemes
from regressionlab.grading.gradebook.fact_table import WHOLE_CLASS, FactTable
from regressionlab.grading.gradebook.facts import Score, Start
from regressionlab.grading.master import Question


@dataclass(frozen=True)
class Item:
    id: str
    text: str  # Markdown
    worth: float
    worth_in_master: float | None = None  # None for one that was added while marking
    is_retired: bool = False  # no longer offered, but it counts for those who have it


Rubric = dict[str, Item]
"""By each item's id."""


def from_master(question: Question) -> Rubric:
    """An item is known by its words, so that ticks survive a change of order."""
    rubric: Rubric = {}
    for text, worth in schemes.of(question).items:
        item_id = digest(text)
        while item_id in rubric:
            item_id += "+"
        rubric[item_id] = Item(item_id, text, worth, worth_in_master=worth)
    return rubric


def up_to_date(stored: Rubric, question: Question) -> Rubric:
    """An edit stands until the master gives that item another worth. No item is ever dropped."""
    rubric = from_master(question)
    for item in stored.values():
        masters = rubric.get(item.id)
        if masters is None:
            has_left_the_master = item.worth_in_master is not None
            rubric[item.id] = replace(item, is_retired=item.is_retired or has_left_the_master)
        elif masters.worth == item.worth_in_master:
            rubric[item.id] = replace(item, is_retired=False)
        else:
            rubric[item.id] = replace(masters, text=item.text)
    return rubric


class RubricStore:
    """An assignment's rubrics. They are stored, since a mark has only the ids of its items."""

    def __init__(self, assignment: Assignment, facts: FactTable) -> None:
        self._questions, self._facts = assignment.questions, facts
        self._stored: object = None
        self._rubrics: dict[str, Rubric] = {}
        with facts.transaction():
            self._write(self.read())

    def read(self) -> dict[str, Rubric]:
        """By each question's key. A question that was dropped keeps its own."""
        stored = self._facts.of_class("rubrics", {})
        if stored != self._stored:
            self._stored = stored
            self._rubrics = {
                key: {item_id: Item(**item) for item_id, item in rubric.items()}
                for key, rubric in stored.items()
            }
            for key, question in self._questions.items():
                self._rubrics[key] = up_to_date(self._rubrics.get(key, {}), question)
        return self._rubrics

    def edit(self, key: str, changed: list[Item], removed: list[str]) -> None:
        with self._facts.transaction():
            rubric = dict(self.read()[key])
            for item in changed:
                old = rubric.get(item.id, item)
                rubric[item.id] = replace(old, text=item.text, worth=item.worth, is_retired=False)
            for item_id in removed:
                rubric[item_id] = replace(rubric[item_id], is_retired=True)
            self._write(self.read() | {key: rubric})

    def keep(self, key: str, ticked: list[Item]) -> None:
        """Within a transaction. An assistant's file may have items that we no longer know."""
        rubric = self.read()[key]
        if unknown := {i.id: replace(i, is_retired=True) for i in ticked if i.id not in rubric}:
            self._write(self.read() | {key: rubric | unknown})

    def _write(self, rubrics: dict[str, Rubric]) -> None:
        self._facts.put(WHOLE_CLASS, "rubrics", rubrics)


def total(score: Score, rubric: Rubric, points: float) -> float:
    """What the ticks and the adjustment come to, which may be more than the points."""
    worths = [rubric[item_id].worth for item_id in score.items]
    if score.start != Start.ZERO:
        worths = [points, *(worth for worth in worths if worth < 0)]
    return round(sum(worths) + (score.adjustment or 0), 4)


def value(score: Score, rubric: Rubric, points: float) -> float | None:
    """Without its bonus. Only a typed score can pass the points, as the formgrader allows."""
    if not score.items and score.start == Start.ZERO:
        return score.adjustment
    return min(max(total(score, rubric, points), 0.0), points)
