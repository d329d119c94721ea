"""What a student calls in a notebook: `check`, `hint`, `progress` and `ready`."""

import os
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from regressionlab import exercises
from regressionlab.checking import Exercise, Status, Verdict, judge, run, showing, try_answer

# One draw for each kernel: the failing case stays put while the student works on it.
_SEED = int.from_bytes(os.urandom(8))
_checked: dict[str, object] = {}
_hints_given: Counter[str] = Counter()


class CheckFailed(AssertionError):
    """An answer that is not right. Its traceback holds none of the checker's frames."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(showing.as_text(verdict))
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        name, status = self.verdict.name, self.verdict.status
        return [f'{name}: {status}. For a nudge, run hint("{name}") in a new cell.']


def check(name: str, answer: object) -> None:
    """Try `answer` on the exercise `name`, and say how it went. Raises unless it is right."""
    __tracebackhide__ = True
    exercise = exercises.find(name)
    _checked.pop(name, None)
    _checked[name] = answer
    cases = exercise.draw(np.random.default_rng(_SEED))
    outcome = run(exercise.task(cases), answer)
    verdict = judge(exercise, cases, outcome)
    if verdict.status is Status.WRONG:
        topic = exercises.of_topic(exercises.topic_of(name))
        for other in outcome.calls:
            if other != name and other in topic:
                verdict.message += f" It calls your `{other}`, so make sure that passes first."
    report(exercise, verdict)
    if not verdict.right:
        raise CheckFailed(verdict)


def report(exercise: Exercise, verdict: Verdict) -> None:
    picture = ""
    if exercise.picture and verdict.failure and not is_grading():
        from regressionlab.explorers.picture import sketch

        picture = sketch(exercise.picture, *verdict.failure)
    showing.show(showing.as_text(verdict), showing.as_html(verdict, picture))


def hint(name: str) -> None:
    """Show one more hint for the exercise called `name`."""
    hints = exercises.find(name).hints
    _hints_given[name] = given = min(_hints_given[name] + 1, len(hints))
    lines = [f"Hint {n} of {len(hints)}: {text}" for n, text in enumerate(hints[:given], 1)]
    if given < len(hints):
        lines.append("Run this cell again for the next hint.")
    showing.show_note(*lines)


def progress() -> None:
    """Check every answer of this notebook as it now stands, and say what to do next."""
    if is_grading():
        return
    answers = _checked | sys._getframe(1).f_globals
    topic = _current_topic(answers)
    if topic is None:
        showing.show_note("No answers yet. Run the cells of a lesson, then try this again.")
        return
    verdicts = [
        try_answer(exercise, answers.get(name, ...), _SEED)
        for name, exercise in exercises.of_topic(topic).items()
    ]
    left = [verdict for verdict in verdicts if not verdict.right]
    if not left:
        step = "Next: reread any written answers, which your instructor marks, and hand in."
    elif left[0].status is Status.NOT_ATTEMPTED:
        step = f"Next: write `{left[0].name}`, or run its cell if it is written already."
    else:
        step = f'Next: read the check of `{left[0].name}`, or try `hint("{left[0].name}")`.'
    count = f"{topic}: {len(verdicts) - len(left)} of {len(verdicts)} answers are right."
    showing.show_note(count, *map(showing.headline, verdicts), step)


def _current_topic(answers: dict[str, object]) -> str | None:
    if _checked:
        return exercises.topic_of(next(reversed(_checked)))
    if Path.cwd().name in exercises.TOPICS:
        return Path.cwd().name
    return next((t for t in exercises.TOPICS if answers.keys() & exercises.of_topic(t)), None)


def ready(**answers: object) -> bool:
    """Say whether these answers are right, for a cell that puts them to use. If not, say which."""
    if is_grading():
        return False
    if waiting := waiting_for(**answers):
        showing.show_note(waiting)
    return not waiting


def waiting_for(**answers: object) -> str:
    """A sentence on the first of these answers that is not right, or "" if all are."""
    for name, answer in answers.items():
        verdict = try_answer(exercises.find(name), answer, _SEED)
        if not verdict.right:
            return f"Waiting for `{name}` ({verdict.status}). Once it passes, run this cell again."
    return ""


def is_grading() -> bool:
    return "NBGRADER_EXECUTION" in os.environ
