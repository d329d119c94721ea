"""What a student calls in a notebook: `check`, `hint` and `ready`."""

import os
import re
import sys
import traceback
from collections import Counter
from pathlib import Path
from typing import Any

from regressionlab import lessons
from regressionlab.checking import Key, Status, Verdict, judge, run, showing, try_answer
from regressionlab.checking.plain import Crash, Outcome
from regressionlab.checking.running import brief_interrupts
from regressionlab.checking.watching import code_of, unwrapped

checked: dict[str, tuple[object, Verdict]] = {}
"""For each exercise, what its last `check` was given and concluded. The latest comes last."""
_hints_given: Counter[str] = Counter()


class CheckFailed(AssertionError):
    """An answer that is not right. Its traceback holds none of the checker's frames."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(showing.as_text(verdict))
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        name, status = self.verdict.name, self.verdict.status
        if status is Status.UNDECIDED:
            return [f"{name}: {status}. The mistake is not yours, so tell your instructor."]
        return [f'{name}: {status}. For a nudge, run hint("{name}") in a new cell.']


def check(name: str, answer: object) -> None:
    """Try `answer` on the exercise `name`, and say how it went. Raises unless it is right."""
    __tracebackhide__ = True
    lesson = lessons.lesson_of(name)
    key = lesson.key(name)
    checked.pop(name, None)
    with brief_interrupts():
        outcome = run(key.task(), answer)
        verdict = judge(key, outcome)
        if verdict.status is Status.WRONG and lesson.folder == Path.cwd():  # an author's own run
            verdict.message += " The model answer is the master's, as that was last saved."
        checked[name] = answer, verdict
        try:
            if verdict.failed and not is_grading():
                _look_closer(lesson, key, answer, outcome, verdict)
        finally:
            report(key, verdict)
    if not verdict.right:
        raise CheckFailed(verdict)


def _look_closer(
    lesson: lessons.Lesson, key: Key, answer: object, outcome: Outcome, verdict: Verdict
) -> None:
    """Add which of its helpers are wrong, how far it is right, and where the fault may lie."""
    from regressionlab.checking.locating.asking import look_closer

    errors = {result.error for result in outcome.results if isinstance(result, Crash)}
    if "NotImplementedError" in errors:
        return
    names, helpers = getattr(unwrapped(answer), "__globals__", {}), {}
    # After a runaway, trying its helpers could mean as long a wait again.
    for name in () if errors & {"TimeLimit", "MemoryLimit"} else outcome.calls:
        if name != key.name and name in names and name in lesson.exercises:
            passes = helpers[code_of(names[name])] = try_answer(lesson.key(name), names[name]).right
            if not passes:
                verdict.message += f" It calls your `{name}`, which does not pass yet: start there."
    # A slip that is known only by a symptom does not say which line has it.
    if not verdict.slip or any(slip.when for slip in key.slips if slip.name == verdict.slip):
        look_closer(key, lambda: lesson.other_keys(key.name), answer, verdict, helpers)


def _on_name_error(
    shell: Any, kind: Any, error: NameError, trace: Any, tb_offset: Any = None
) -> None:
    """`check("mse", mse)` fails before `check` is called, if the answer's cell has not been run."""
    line, name = traceback.extract_tb(trace)[-1].line or "", error.name or ""
    if re.match(rf"(\w+\.)?check\(\s*([\"']){name}\2,\s*{name}\s*\)", line):
        message = f"There is no `{name}` yet. Run the cell that holds your answer, then this check."
        verdict = Verdict(name, Status.NOT_ATTEMPTED, message)
        showing.show(showing.as_text(verdict), showing.as_html(verdict))
        kind, error = CheckFailed, CheckFailed(verdict)  # type: ignore[assignment]
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset, running_compiled_code=True)


def report(key: Key, verdict: Verdict) -> None:
    picture = ""
    try:
        if key.picture and verdict.failure and not is_grading():
            from regressionlab.explorers.picture import sketch

            picture = sketch(key.picture, *verdict.failure)
    finally:  # a fault in the picture must not hide the verdict
        text, html = showing.as_text(verdict), showing.as_html(verdict, picture)
        showing.show(text, html, showing.as_latex(verdict))


def hint(name: str) -> None:
    """Show one more hint for the exercise called `name`."""
    if is_grading():
        return
    hints = lessons.find(name).hints
    _hints_given[name] = given = min(_hints_given[name] + 1, len(hints))
    lines = [f"Hint {n} of {len(hints)}: {text}" for n, text in enumerate(hints[:given], 1)]
    if given < len(hints):
        lines.append("Run this cell again for the next hint.")
    showing.show_note(*lines)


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
        verdict = try_answer(lessons.find(name), answer)
        if not verdict.right:
            return f"Waiting for `{name}` ({verdict.status}). Once it passes, run this cell again."
    return ""


def is_grading() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


def _watch_for_unrun_cells() -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and not shell.custom_exceptions:  # there is room for only one such handler
        shell.set_custom_exc((NameError,), _on_name_error)


_watch_for_unrun_cells()
