"""What is stored: only things that happened. `marks` works out every mark from these."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from regressionlab.grading import digest

UNKNOWN_EXAM = "unknown"
"""In place of an exam's digest, for a grading whose checks were not recorded."""


@dataclass
class Result:
    """What the grader found for one question."""

    answer_id: str  # the answer's first digest, which stays until the student changes the answer
    answer_digest: str  # as it was last worked out, which another master may do differently
    files_digest: str  # of the submission that the answer was found in
    answer_cell: str  # questions about one cell share its comment
    points: float
    share: float | None = None  # of the points, that a check gave
    is_blank: bool = False  # a written answer that was surely not attempted
    verdict: dict[str, str] = field(default_factory=dict)
    waits: str = ""  # why the grader could not decide

    @property
    def version(self) -> str:
        """Stands for the answer and its verdict, which is what a marker judges."""
        return digest(self.answer_id, self.share)


@dataclass
class Grading:
    """The last run of one student's work."""

    files_digest: str = ""
    exam_digest: str = ""  # of all that the automatic marks depend on
    wording_digest: str = ""  # of what can change only the messages
    timestamp: str | None = None  # when it was handed in, in UTC, if a timestamp.txt says
    problem: str = ""  # why it could not be run
    notes: list[str] = field(default_factory=list)
    notebooks: dict[str, str] = field(default_factory=dict)  # for each master, the file graded
    other_files: list[str] = field(default_factory=list)  # that could hold a written answer
    results: dict[str, Result] = field(default_factory=dict)  # those of dropped questions too

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Grading":
        results = {key: Result(**result) for key, result in data["results"].items()}
        return replace(cls(**data), results=results)


class Start(StrEnum):
    """What a score counts from."""

    ZERO = "zero"
    FULL = "full"  # the marker gave full marks, whatever the items come to
    FULL_TO_DEDUCT = "full to deduct"  # the marker ticked only deductions


@dataclass
class Score:
    """What a marker gave. Its value depends on the rubric, so it holds no total."""

    items: list[str] = field(default_factory=list)  # the ids of those ticked
    adjustment: float | None = None  # a typed score, less the items' worth
    start: str = Start.ZERO
    bonus: float = 0.0  # the formgrader's extra credit

    @property
    def is_given(self) -> bool:
        """Otherwise the automatic mark counts, if there is one."""
        return bool(self.items) or self.adjustment is not None or self.start != Start.ZERO


class Outcome(StrEnum):
    """What became of a marker's judgement when it arrived."""

    SAVED = "saved"
    KNOWN = "known"  # it came before, or it adds nothing to the mark that is there
    CLASH = "clash"  # somebody else has marked the answer differently
    CHANGED = "changed"  # the answer or its points are no longer what the marker saw
    OUT_OF_RANGE = "out of range"
    UNKNOWN = "unknown"  # there is no such student or question


@dataclass
class Judgement:
    """What one person said of one version of an answer, when it was worth so many points."""

    question: str
    version: str
    points: float
    score: Score | None = None  # None says nothing of the score
    comment: str | None = None  # None says nothing of the comment, and "" takes it away
    marker: str = ""  # nobody is named in the formgrader
    outcome: str = Outcome.SAVED
    settles: list[int] = field(default_factory=list)  # the serials of those it has ruled on
    # A page numbers the changes of each sitting, so that one is safe to send twice.
    sitting: str = ""
    number: int = 0
    sent_digest: str = ""  # of the change as it was sent, if that is known
    serial: int = 0  # its place among all facts, once it is stored

    @property
    def counts(self) -> bool:
        return self.outcome == Outcome.SAVED

    @property
    def is_held_back(self) -> bool:
        return self.outcome not in (Outcome.SAVED, Outcome.KNOWN)

    @classmethod
    def from_json(cls, data: dict[str, Any], serial: int) -> "Judgement":
        score = Score(**data["score"]) if data["score"] else None
        return replace(cls(**data), score=score, serial=serial)


@dataclass
class StudentFacts:
    grading: Grading = field(default_factory=Grading)
    judgements: list[Judgement] = field(default_factory=list)  # oldest first
    extension: str | None = None  # their own due date, in UTC
    copied: dict[str, Any] = field(default_factory=dict)  # what `nbgrader_rows` last wrote
