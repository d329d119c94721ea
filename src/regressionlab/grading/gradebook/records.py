"""What is known of each submission beyond nbgrader's rows. A record is the last thing written."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regressionlab.grading import Refusal, digest, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import format_1
from regressionlab.grading.running.exam import Exam

FORMAT = 3
OLDER_EXAM = format_1.EXAM


@dataclass
class Entry:
    """One question, as it was last graded."""

    answer: str  # stands for the student's answer, and changes only when they change it
    seen: str  # the answer's digest, which another master or release may work out differently
    work: str  # the fingerprint of the files that it was found in
    points: float
    share: float | None = None  # of the points, that a check gave
    blank: bool = False  # a written answer that was surely not attempted
    verdict: dict[str, str] = field(default_factory=dict)
    waits: str = ""  # why a check could not decide
    marked: list[Any] | None = None  # the basis and points of a manual mark, if not today's
    comment: list[str] | None = None  # a comment, and the basis that it was made on

    @property
    def basis(self) -> str:
        """What a manual mark or a comment is about."""
        return digest(self.answer, self.share)


@dataclass
class Record:
    format: int = FORMAT
    work: str = ""  # a fingerprint of the files that were graded
    exam: str = ""  # of what the marks depend on; empty until the result is whole
    grader: str = ""  # of what else could change a result
    problem: str = ""  # why there are no marks
    notes: list[str] = field(default_factory=list)
    chosen: dict[str, str] = field(default_factory=dict)  # for each master, the file that counted
    files: list[str] = field(default_factory=list)  # that could hold a written answer
    entries: dict[str, Entry] = field(default_factory=dict)  # dropped questions' too

    def is_for(self, exam: Exam) -> bool:
        """Whether its automatic marks come from today's questions and checks."""
        if self.exam != OLDER_EXAM:
            return self.exam == exam.marks_depend_on
        asked = {(key, question.points) for key, question in exam.assignment.questions.items()}
        return asked <= {(key, e.points) for key, e in self.entries.items()} or bool(self.problem)


def path_of(work: Path, assignment: str, student: str) -> Path:
    return work / "records" / assignment / f"{student}.json"


def load(assignment: Assignment, student: str) -> Record:
    fields = workspace.read_json(
        path_of(assignment.work, assignment.name, student), {"format": FORMAT}
    )
    if "format" not in fields:
        fields = format_1.upgraded(assignment, student, fields)
    elif fields["format"] == 2:  # it differs only in how `exam` was worked out
        fields |= {"format": FORMAT, "exam": OLDER_EXAM if fields["exam"] else ""}
    elif fields["format"] > FORMAT:
        raise Refusal(f"{assignment.work} was written by a newer regressionlab. Upgrade this one.")
    entries = {key: Entry(**entry) for key, entry in fields.pop("entries", {}).items()}
    return Record(**fields, entries=entries)


def save(assignment: Assignment, student: str, record: Record) -> None:
    workspace.write(
        path_of(assignment.work, assignment.name, student), json.dumps(record, default=vars)
    )
