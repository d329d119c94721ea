"""A correction never costs a student: what was right in the notebook that they got waits."""

import contextlib
import functools
import threading
from dataclasses import dataclass

from regressionlab import sources
from regressionlab.checking import Status, Verdict
from regressionlab.grading import Refusal
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.cells import Cell
from regressionlab.grading.master import Master, Question
from regressionlab.grading.running.exam import Exam
from regressionlab.grading.running.examining import Examiner, Judged
from regressionlab.grading.running.kernels.client import Launcher
from regressionlab.grading.running.rebuilding import rebuild
from regressionlab.stubs import without_stubs

RIGHT_THEN = "it is right by an earlier release, which this student has"
NOT_ASKED = "this student's release did not ask for it"
NOT_KEPT = "this student has another release, whose key is not in work/keys"
MAY_BE_EARLIER = "this notebook names no release, and may have been right by an earlier one"


@dataclass
class Work:
    """One notebook, as today's master has judged it."""

    master: Master
    cells: list[Cell]
    files: dict[str, bytes]
    missing: set[int]  # the places of the master's cells that it lacks
    judged: dict[str, Judged]

    def falls_short_on(self, question: Question) -> bool:
        return question.key in self.judged and self.judged[question.key].score < question.points

    def was_tried_in_vain(self, question: Question) -> bool:
        if not self.falls_short_on(question):
            return False
        return self.judged[question.key].verdict.status is not Status.NOT_ATTEMPTED

    def lacks(self, question: Question) -> bool:
        is_earned = question.kind == "check" and not self.falls_short_on(question)
        return question.place in self.missing and not is_earned


class EarlierReleases:
    def __init__(self, exam: Exam, seconds: float) -> None:
        self._exam, self._seconds, self._lock = exam, seconds, threading.Lock()
        self._kept = sources.kept_releases(exam.assignment.work, exam.assignment.name)
        self._examiners: dict[str, dict[str, Examiner] | None] = {}

    @functools.cached_property
    def _todays(self) -> str:
        return sources.release_id(self._exam.assignment.lesson.folder)

    def reasons_to_wait(self, work: Work, named: set[str], launcher: Launcher) -> dict[str, str]:
        """By question. `named` has the releases that the student's notebooks say they are."""
        questions = work.master.questions
        if not any(work.falls_short_on(question) or work.lacks(question) for question in questions):
            return {}
        waits = {}
        if not named:
            waits = {q.key: MAY_BE_EARLIER for q in questions if _looks_earlier(work, q)}
        for release in sorted((named or self._kept.keys()) - {self._todays}):
            if (examiners := self._examiners_of(release, launcher)) is not None:
                waits |= self._judged_by(examiners.get(work.master.name), work, launcher)
            elif named:
                doubtful = (q for q in questions if work.was_tried_in_vain(q) or work.lacks(q))
                waits = {question.key: NOT_KEPT for question in doubtful} | waits
        return waits

    def _judged_by(self, then: Examiner | None, work: Work, launcher: Launcher) -> dict[str, str]:
        asked = {question.key: question for question in then.master.questions} if then else {}
        questions = work.master.questions
        waits = {q.key: NOT_ASKED for q in questions if q.key not in asked and work.lacks(q)}
        short = [q for q in questions if q.key in asked and work.falls_short_on(q)]
        if not (then and short) or then.exam.marks_depend_on == self._exam.marks_depend_on:
            return waits
        rebuilt = rebuild(then.exam.assignment, then.master, work.cells)
        earlier = then.examine(launcher, rebuilt, work.files)
        for question in (q for q in short if q.key in earlier):
            now, old = work.judged[question.key], earlier[question.key]
            if old.score * question.points > now.score * asked[question.key].points:
                waits[question.key] = RIGHT_THEN
                # All such answers then form one group on the marking page.
                message = "It is right by the notebook that you got, which has since changed."
                now.verdict, now.results = Verdict(question.name, Status.UNDECIDED, message), "then"
            elif old.waits:
                waits[question.key] = old.waits
        return waits

    def _examiners_of(self, release: str, launcher: Launcher) -> dict[str, Examiner] | None:
        """By master. `None` if that release was not kept, or can no longer be run."""
        with self._lock:
            if release in self._kept and release not in self._examiners:
                self._examiners[release], today = None, self._exam.assignment
                with contextlib.suppress(Refusal):
                    exam = Exam(Assignment(today.course, today.name, self._kept[release]))
                    found = {
                        m.name: Examiner(exam, m, self._seconds) for m in exam.assignment.masters
                    }
                    if exam.marks_depend_on != self._exam.marks_depend_on:
                        for examiner in found.values():
                            examiner.prove(launcher)
                    self._examiners[release] = found
            return self._examiners.get(release)


def _looks_earlier(work: Work, question: Question) -> bool:
    """Its check passed on the student's screen, or its prompt is worded otherwise there."""
    if not work.was_tried_in_vain(question):
        return False
    for cell in work.cells:
        if (place := work.master.place_of(cell)) is None:
            continue
        if place == question.place and cell.saved_errors == []:
            return True
        is_its_prompt = work.master.blank_cells[place].source == question.prompt
        if is_its_prompt and without_stubs(cell.source) != without_stubs(question.prompt):
            return True
    return False
