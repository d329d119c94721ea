"""Late penalties, by the instructor's own `LateSubmissionPlugin`.

nbgrader fixes a penalty at autograding, before any manual mark or extension. Here it is worked out
whenever marks are read.
"""

import logging
from dataclasses import dataclass, field

from nbgrader.preprocessors import AssignLatePenalties

from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook.lateness import Lateness


@dataclass
class Penalty:
    by_notebook: dict[str, float] = field(default_factory=dict)
    is_late: bool = False
    doubt: str = ""  # why it cannot be known, and what would settle that
    waits: bool = False  # otherwise the student has the benefit of the doubt

    @property
    def points(self) -> float:
        return float(sum(self.by_notebook.values()))

    @property
    def notes(self) -> list[str]:
        notes = ["handed in late"] if self.is_late else []
        if self.doubt:
            notes.append(f"lateness is not known, since {self.doubt}")
        return notes


class LateRule:
    def __init__(self, assignment: Assignment) -> None:
        settings = AssignLatePenalties(parent=assignment.course.parent)
        # Its own log would announce the rule each time that a mark is read.
        self._plugin = settings.plugin_class(parent=settings, log=logging.getLogger(__name__))

    def penalty(self, student: str, earned: dict[str, float], lateness: Lateness) -> Penalty:
        """It is known if the rule gives the same at both bounds. `earned` is by notebook."""
        lowest = self._by_notebook(student, earned, lateness.least)
        is_late = lateness.least > 0
        if lowest == self._by_notebook(student, earned, lateness.most):
            return Penalty(lowest, is_late)
        return Penalty({}, is_late, lateness.doubt, waits=not lateness.is_unknown)

    def _by_notebook(self, student: str, earned: dict[str, float], late: float) -> dict[str, float]:
        lost = dict.fromkeys(earned, 0.0)
        if late:
            for notebook, score in earned.items():
                asked = self._plugin.late_submission_penalty(student, score, late) or 0
                lost[notebook] = min(max(asked, 0), score)
        return lost
