"""Keep one student's program running, and pass on only replies that are safe to show."""

import builtins
import pickle
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from regressionlab.checking import Verdict
from regressionlab.checking.plain import BLANK, Crash, Other, Outcome
from regressionlab.grading.cells import Unreadable
from regressionlab.grading.running.kernels.client import Died, Kernel, Launcher
from regressionlab.grading.running.kernels.steps import (
    PICTURE_LIMIT,
    TEXT_LIMIT,
    TOO_LARGE,
    Step,
    reply_limit,
)

LIMITS_IN_ALL = 45
"""A whole submission may take this many times as long as one answer."""
_CHECKS_IN_A_CELL = 100
_LIMITS = ("TimeLimit", "MemoryLimit", "MemoryError", "KernelDied")
_A_LESSONS_LINE = re.compile(r"(checks|data|public)\.py, line \d{1,4}")
_ERRORS = {*_LIMITS, "Signature", "LinAlgError", "AxisError", *vars(builtins)}


@dataclass
class Ran:
    """What came of one step."""

    checked: list[tuple[Verdict, Outcome]] = field(default_factory=list)
    text: str = ""
    pictures: list[str] = field(default_factory=list)
    result: str = ""
    errors: list[str] = field(default_factory=list)
    warned: bool = False

    @property
    def hit_a_limit(self) -> bool:
        results = (result for _, outcome in self.checked for result in outcome.results)
        errors = [*self.errors, *(r.error for r in results if isinstance(r, Crash))]
        return any(error in _LIMITS for error in errors)


class Session:
    """When a kernel dies, the next runs the program again without the culprit."""

    def __init__(
        self,
        launcher: Launcher,
        source: str,
        files: dict[str, bytes],
        tasks: dict[str, bytes],
        judge: Callable[[str, Outcome], Verdict],
        seconds: float,
    ) -> None:
        """`source` is all of the student's code. `tasks` holds a pickle for each exercise."""
        self._launcher, self._source, self._files = launcher, source, files
        self._tasks, self._judge, self._seconds = tasks, judge, seconds
        self._deadline = time.monotonic() + LIMITS_IN_ALL * max(seconds, 5)
        self._steps: list[Step] = []
        self._ran: list[Ran] = []
        self._skip: dict[str, str] = {}
        self._kernel: Kernel | None = None

    def run(self, steps: list[Step]) -> list[Ran]:
        """Carry on from the steps that were run before."""
        first = len(self._steps)
        self._steps += steps
        while len(self._ran) < len(self._steps):
            self._place = ""
            try:
                self._carry_on()
            except Died as death:
                if self._place in self._skip:
                    raise Unreadable("its code breaks every kernel that runs it") from None
                self._skip[self._place] = str(death)
                self.close()
        return self._ran[first:]

    def close(self) -> None:
        kernel, self._kernel = self._kernel, None
        if kernel:
            kernel.close()

    def _carry_on(self) -> None:
        done = len(self._ran)
        steps = list(enumerate(self._steps))[done:]
        if not self._kernel:
            self._kernel = Kernel(self._launcher, self._source, self._seconds)
            sizes = {name: len(task) for name, task in self._tasks.items()}
            setup = self._files, self._seconds, self._skip, sizes
            self._kernel.send(pickle.dumps(setup), *self._tasks.values())
            again = [replace(step, replay=True, draws=False) for step in self._steps[:done]]
            steps[:0] = enumerate(again)
        # All go at once, so that the kernel never waits for the grader.
        self._kernel.send(pickle.dumps(steps))
        for _, step in steps:
            ran = self._follow(self._kernel, step)
            if not step.replay:
                self._ran.append(ran)
                if ran.checked and ran.hit_a_limit:
                    return self.close()

    def _follow(self, kernel: Kernel, step: Step) -> Ran:
        ran = Ran()
        while time.monotonic() < self._deadline:
            message = kernel.receive()
            try:
                if "shown" in message:
                    return _with_output(ran, message["shown"])
                if "trying" not in message:
                    self._place = str(message["at"])
                    continue
                name = message["trying"]
                if step.replay or not step.question or len(ran.checked) > _CHECKS_IN_A_CELL:
                    raise Died("KernelDied")
                outcome = self._outcome(kernel, reply_limit(self._tasks[name]))
            except (LookupError, TypeError):  # only tampering gives a message of another shape
                raise Died("KernelDied") from None
            ran.checked.append((self._judge(name, outcome), outcome))
            if ran.hit_a_limit:
                self._skip[self._place] = "TimeLimit"
                return ran
            if step.waits:
                kernel.send(pickle.dumps(ran.checked[-1][0].right))
        raise Unreadable("so much of its code runs away that it could not be graded in time")

    def _outcome(self, kernel: Kernel, limit: int) -> Outcome:
        try:
            return _without_smuggling(kernel.receive(limit)["outcome"], self._source)
        except Died as death:
            return Outcome([Crash(str(death))])
        except Exception:
            return Outcome([Crash("KernelDied")])


def _with_output(ran: Ran, shown: dict[str, Any]) -> Ran:
    pictures = map(str, shown["pictures"][:PICTURE_LIMIT])
    ran.pictures = [picture for picture in pictures if re.fullmatch(r"[\w+/=\s]+", picture, re.A)]
    ran.text, ran.result = str(shown["text"])[:TEXT_LIMIT], str(shown["result"])[:100]
    ran.errors, ran.warned = list(map(str, shown["errors"][:100])), bool(shown["warned"])
    return ran


def _without_smuggling(outcome: Outcome, source: str) -> Outcome:
    """Feedback quotes these texts, so keep only those that cannot carry a hidden input out.

    An error's message stays, for slips to read. It is among the details, which feedback omits.
    """

    def written(text: str, otherwise: str = "") -> str:
        return text if text in source else otherwise

    def cleaned(result: Any) -> Any:
        if isinstance(result, Crash):
            error = result.error if result.error in _ERRORS else written(result.error, "an error")
            place = result.in_the_lesson if _A_LESSONS_LINE.fullmatch(result.in_the_lesson) else ""
            message = str(result.message)[:300]
            return Crash(error, message, written(result.line), written(result.helper), place)
        if isinstance(result, Other):
            return result if result in (BLANK, TOO_LARGE) else Other("an object of another kind")
        return [cleaned(item) for item in result] if isinstance(result, list) else result

    return Outcome(
        cleaned(list(outcome.results)),
        asked=outcome.asked,
        no_return=bool(outcome.no_return),
        calls=list(map(str, outcome.calls)),
        library="a library that the lesson rules out" if outcome.library else "",
        symbols=[written(symbol, "?") for symbol in outcome.symbols[:20]],
        lines=["" for _ in outcome.lines],
    )
