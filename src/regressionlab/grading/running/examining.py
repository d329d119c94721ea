"""Run one notebook as Restart and Run All would, and judge each check where it stands."""

import contextlib
import sys
from dataclasses import dataclass, field
from typing import Any

from regressionlab.checking import Status, Verdict, showing
from regressionlab.checking.plain import Crash
from regressionlab.grading import Refusal
from regressionlab.grading.master import Master, Question, Role
from regressionlab.grading.running.exam import Exam, results_digest
from regressionlab.grading.running.kernels.client import Launcher
from regressionlab.grading.running.kernels.session import Ran, Session
from regressionlab.grading.running.kernels.steps import Step
from regressionlab.grading.running.rebuilding import Line, Rebuilt

_OWN_TEST = "It did not pass your instructor's own test."
_OUR_FAULT = {
    "SyntaxError": f"Python {sys.version_info[0]}.{sys.version_info[1]} cannot read its code",
    "ModuleNotFoundError": "it imports a library that is not installed here",
}


@dataclass
class Judged:
    verdict: Verdict
    score: float
    results: str = ""
    calls: list[str] = field(default_factory=list)
    waits: str = ""  # why a person must decide instead
    hint: str = ""  # for feedback, where no slip explains the failure


@dataclass
class Examiner:
    """It learns from the model solution what each check cell does."""

    exam: Exam
    master: Master
    seconds: float
    exercises: dict[str, list[str]] = field(default_factory=dict)  # that each question checks
    scored: set[str] = field(default_factory=set)  # questions whose cell ends in a score
    is_proven: bool = False

    def prove(self, launcher: Launcher) -> None:
        """Refuse unless the master earns every automatic mark."""
        master, model = self.master, Rebuilt()
        questions = {q.place: q.key for q in master.questions if q.kind == "check"}
        for place, cell in enumerate(master.cells):
            if cell.kind == "code" and cell.source.strip() and master.roles[place] is not Role.TASK:
                step = Step(cell.source, len(model.program) + 1, questions.get(place, ""))
                model.program.append(Line(step, {}, place))
        judged = self.examine(launcher, model, {}) if questions else {}
        for question in master.questions:
            own = judged.get(question.key)
            if own and (own.waits or not own.verdict.right):
                shown = [
                    o["text"] for line in model.program for o in line.target.get("outputs", ())
                ]
                errors = [line for text in shown for line in text.splitlines() if "Error" in line]
                raise Refusal(
                    f"The model solution in {master.path} earns {own.score:g} of "
                    f"{question.points:g} on {question.cell}, so mend it first. "
                    + " ".join([own.waits or own.verdict.message, *dict.fromkeys(errors)])
                )
        self.is_proven = True

    def examine(
        self, launcher: Launcher, rebuilt: Rebuilt, files: dict[str, bytes]
    ) -> dict[str, Judged]:
        """A result for each check. What the cells showed goes into them."""
        source = "\n".join(line.step.source for line in (*rebuilt.program, *rebuilt.lost))
        attempts: dict[str, list[Judged]] = {}
        retry: dict[str, Line] = {}
        session = Session(
            launcher,
            source,
            files | self.exam.files_for(source),
            self.exam.tasks,
            self.exam.judge,
            self.seconds,
        )
        excuses: list[str] = []

        def run(lines: list[Line]) -> None:
            for line in lines:
                line.step.waits = line.step.question in self.scored or not self.is_proven
            for line, ran in zip(lines, session.run([line.step for line in lines]), strict=True):
                excuses.extend(_excuses(line, ran))
                if not (key := line.step.question):
                    _show_output(line, ran)
                    continue
                question = self.exam.assignment.questions[key]
                attempts.setdefault(key, []).append(own := self._judged(question, ran))
                if not own.verdict.right:
                    _show_output(line, ran)
                    if self.exercises[key] and not ran.hit_a_limit:
                        retry[key] = line

        with contextlib.closing(session):
            run(rebuilt.program)
            # An answer also counts as it stands at the end, which is what `progress()` tries.
            again = [line for key, line in retry.items() if not _best(attempts[key]).verdict.right]
            # The model gets no such second try, since its key was made from how it ends.
            if self.is_proven and (again or rebuilt.lost):
                run([*rebuilt.lost, Line(Step(""), {}), *again])
        judged = {key: _best(found) for key, found in attempts.items()}
        _explain_failures(list(judged.values()), excuses)
        for question in self.master.questions:
            if question.kind == "check":
                # An empty test never ran, and nbgrader gives it its points.
                passed = Judged(Verdict(question.name, Status.RIGHT), question.points)
                _show_verdict(rebuilt, question, judged.setdefault(question.key, passed))
        return judged

    def _judged(self, question: Question, ran: Ran) -> Judged:
        """nbgrader's rules for a test cell, and every exercise that it checks must be right."""
        key, verdicts = question.key, [verdict for verdict, _ in ran.checked]
        score = _as_number(ran.result)
        if not self.is_proven:
            self.exercises[key] = [verdict.name for verdict in verdicts]
            if score is not None and verdicts:
                self.scored.add(key)
        outcomes = [outcome for _, outcome in ran.checked]
        own = Judged(Verdict(question.name, Status.RIGHT), question.points)
        own.results = results_digest(outcomes) if outcomes else ""
        own.calls = [name for outcome in outcomes for name in outcome.calls]
        wrong = next((verdict for verdict in verdicts if not verdict.right), None)
        is_whole = [verdict.name for verdict in verdicts] == self.exercises[key]
        has_failed = bool(ran.errors or (ran.warned and not verdicts))
        if has_failed:
            own.score = 0.0
        elif score is not None and (key in self.scored or not self.exercises[key]):
            own.score = min(score, question.points)
            if score > question.points:
                own.waits = f"its test gave a score of {score:g}"
        elif wrong or not is_whole:
            own.score, has_failed = 0.0, True
        if wrong and wrong.status is Status.WRONG and not wrong.slip:
            own.hint = self.exam.first_hint(wrong.name)
        if wrong and wrong.doubt:
            own.waits = wrong.doubt
        if has_failed or own.score < question.points:
            is_blank = ran.errors[:1] == ["NotImplementedError"]
            own.verdict = wrong or Verdict(question.name, Status.WRONG, _OWN_TEST)
            if is_blank and not wrong:
                own.verdict = Verdict(question.name, Status.NOT_ATTEMPTED)
        return own


def _explain_failures(judged: list[Judged], excuses: list[str]) -> None:
    """A failure may be this machine's doing, or that of another answer which it calls."""
    failed = {own.verdict.name for own in judged if not own.verdict.right}
    for own in judged:
        if own.verdict.status in (Status.RIGHT, Status.NOT_ATTEMPTED):
            continue
        if excuses and not own.waits:
            own.waits = excuses[0]
        for name in sorted(failed.intersection(own.calls) - {own.verdict.name}):
            if f"`{name}`" not in own.verdict.message:
                own.verdict.message += f" It calls `{name}`, which is not right either."


def _best(attempts: list[Judged]) -> Judged:
    return max(
        attempts,
        key=lambda a: (
            a.score,
            a.verdict.right,
            bool(a.waits),
            a.verdict.status is not Status.NOT_ATTEMPTED,
        ),
    )


def _as_number(text: str) -> float | None:
    try:
        return float(text) if float(text) >= 0 else None
    except ValueError:
        return None


def _excuses(line: Line, ran: Ran) -> list[str]:
    """Errors that may come from this machine's Python, since the student's did not raise them."""
    crashes = (r for _, outcome in ran.checked for r in outcome.results if isinstance(r, Crash))
    errors = {*ran.errors, *(crash.error for crash in crashes)} & _OUR_FAULT.keys()
    cell = line.submitted
    saved = cell.saved_errors if cell else None
    # With no version to go by: it ran for the student, or the fault is in what 3.12 set free.
    seems_newer = saved is not None or (sys.version_info < (3, 12) and "f-string" in ran.text)
    is_newer = cell and (cell.python > sys.version_info[:2] if cell.python else seems_newer)
    if not is_newer or {"SyntaxError", "IndentationError", "TabError"}.intersection(saved or ()):
        errors.discard("SyntaxError")
    return [_OUR_FAULT[error] for error in sorted(errors.difference(saved or ()))]


def _show_output(line: Line, ran: Ran) -> None:
    if line.target.get("cell_type") != "markdown" and (ran.text or ran.pictures):
        outputs: list[dict[str, Any]] = []
        if ran.text:
            outputs.append({"output_type": "stream", "name": "stdout", "text": ran.text})
        for picture in ran.pictures:
            data = {"image/png": picture}
            outputs.append({"output_type": "display_data", "metadata": {}, "data": data})
        line.target["outputs"] = outputs


def _show_verdict(rebuilt: Rebuilt, question: Question, own: Judged) -> None:
    """For the formgrader, which only the instructor sees: verdicts come with their cases."""
    text = "\n".join(filter(None, [showing.as_text(own.verdict), own.waits]))
    passed = {"output_type": "stream", "name": "stdout", "text": text}
    failed = {"output_type": "error", "ename": "CheckFailed", "evalue": text, "traceback": [text]}
    for cell in rebuilt.cells:
        if cell["metadata"].get("nbgrader", {}).get("grade_id") == question.cell:
            cell["outputs"] = [passed] if own.verdict.right else [*cell["outputs"], failed]
