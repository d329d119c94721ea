"""Judge one submission. Cases are drawn and judged here: a kernel sees only their inputs."""

import builtins
import re
import time
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from regressionlab import exercises
from regressionlab.checking import Case, Exercise, Status, Verdict, judge
from regressionlab.checking.plain import Crash, Other, Outcome, Task
from regressionlab.grading.kernels.client import Died, Kernel, Launcher, as_line
from regressionlab.grading.kernels.program import OUTPUT_LIMIT, names_defined
from regressionlab.grading.reading import Unreadable

LIMITS_IN_ALL = 45
"""A whole submission may take this many times as long as one answer."""
_LIMITS = ("TimeLimit", "MemoryLimit", "MemoryError", "KernelDied")
_ERRORS = {*_LIMITS, "Signature", "LinAlgError", "AxisError", *vars(builtins)}


@dataclass
class Check:
    """What one check cell does. It is prepared once for the whole class."""

    exercise: Exercise | None
    cases: list[Case]
    task: bytes
    test: bytes  # code of the instructor's own in the cell, if any

    @classmethod
    def prepare(cls, name: str, test: str, seed: int) -> "Check":
        own = as_line(Task("test", [{"source": test}])) if test else b""
        if not name:
            return cls(None, [], b"", own)
        exercise = exercises.find(name)
        cases = exercise.draw(np.random.default_rng([seed, zlib.crc32(name.encode())]))
        return cls(exercise, cases, as_line(exercise.task(cases)), own)


class Session:
    """One student's program. When a kernel dies, the next runs it again without the culprit."""

    def __init__(
        self, launcher: Launcher, cells: list[str], kinds: dict[str, str], seconds: float
    ) -> None:
        self.launcher, self.cells, self.source = launcher, cells, "\n".join(cells)
        self.setup: dict[str, Any] = {
            "cells": cells,
            "kinds": kinds,
            "seconds": seconds,
            "skip": {},
        }
        self.deadline = time.monotonic() + LIMITS_IN_ALL * max(seconds, 5)
        self.outputs: list[str] = []
        self._kernel: Kernel | None = None

    def ask(self, name: str, task: bytes, at_end: bool = False) -> Any:
        kernel = self._kernel or self._start()
        try:
            kernel.send(as_line([name, at_end]), task)
            outcome = _without_smuggling(kernel.receive()["outcome"], self.source)
        except Died as death:
            outcome = Outcome([Crash(str(death))])
        except Exception:  # only tampering gives a reply of another shape
            outcome = Outcome([Crash("KernelDied")])
        if _hit_a_limit(outcome):
            self.close()
        return outcome

    def close(self) -> None:
        kernel, self._kernel = self._kernel, None
        if kernel:
            kernel.close()

    def _start(self) -> Kernel:
        while time.monotonic() < self.deadline:
            self._kernel = kernel = Kernel(self.launcher, self.source, self.setup["seconds"])
            place = ""
            try:
                kernel.send(as_line(self.setup))
                while time.monotonic() < self.deadline:
                    message = kernel.receive()
                    if isinstance(outputs := message.get("outputs"), list):
                        self.outputs = [str(text)[:OUTPUT_LIMIT] for text in outputs]
                        return kernel
                    place = str(message.get("at"))
            except Died as death:
                if place in self.setup["skip"]:
                    raise Unreadable("its code breaks every kernel that runs it") from None
                self.setup["skip"][place] = str(death)
            self.close()
        raise Unreadable("so much of its code runs away that it could not be graded in time")


def mark(session: Session, checks: dict[str, Check]) -> dict[str, Verdict]:
    """A verdict for each check cell."""
    verdicts = {cell: _verdict(session, cell, check) for cell, check in checks.items()}
    failed = [verdict.name for verdict in verdicts.values() if not verdict.right]
    for verdict in verdicts.values():
        if verdict.status in (Status.WRONG, Status.CRASHED, Status.FORM):
            used = _callees(session.cells, verdict.name)
            for name in failed:
                if name in used and f"`{name}`" not in verdict.message:
                    verdict.message += f" It calls `{name}`, which is not right either."
    return verdicts


def _verdict(session: Session, cell: str, check: Check) -> Verdict:
    verdict = Verdict(cell, Status.RIGHT)
    if check.exercise:
        name = check.exercise.name
        outcome = session.ask(name, check.task)
        verdict = _judged(check.exercise, check.cases, outcome)
        # The student may have run the check after some later cell, which their answer needs.
        if verdict.status not in (Status.RIGHT, Status.NOT_ATTEMPTED) and not _hit_a_limit(outcome):
            again = _judged(check.exercise, check.cases, session.ask(name, check.task, True))
            verdict = again if again.right else verdict
    if verdict.right and check.test and session.ask(cell, check.test, True).results != [None]:
        return Verdict(verdict.name, Status.WRONG, "It did not pass your instructor's own test.")
    return verdict


def _judged(exercise: Exercise, cases: list[Case], outcome: Outcome) -> Verdict:
    try:
        return judge(exercise, cases, outcome)
    except Exception:  # results of a number or shape that running an answer never gives
        return Verdict(exercise.name, Status.CRASHED, "What it returned could not be judged.")


def _callees(cells: list[str], name: str) -> set[str]:
    """The student's names that the cells which define `name` call, and so on from those."""
    defined = [(names_defined(cell), re.sub("#.*", "", cell)) for cell in cells]
    everything = set().union(*(names for names, _ in defined))
    found, queue = {name}, [name]
    for current in queue:
        for names, code in defined:
            words = re.findall(r"(\w+)\(", code) if current in names else []
            queue += (new := everything.intersection(words) - found)
            found |= new
    return found - {name}


def _hit_a_limit(outcome: Outcome) -> bool:
    return any(isinstance(result, Crash) and result.error in _LIMITS for result in outcome.results)


def _without_smuggling(outcome: Outcome, source: str) -> Outcome:
    """Feedback quotes these texts, so keep only those that cannot carry a hidden input out."""

    def written(text: str, otherwise: str = "") -> str:
        return text if text in source else otherwise

    def cleaned(result: Any) -> Any:
        if isinstance(result, Crash):
            error = result.error if result.error in _ERRORS else written(result.error, "an error")
            return Crash(error, "", written(result.line), written(result.helper))
        if isinstance(result, Other):
            return Other("an object of another kind")
        return [cleaned(item) for item in result] if isinstance(result, list) else result

    return Outcome(
        cleaned(list(outcome.results)),
        visited=outcome.visited,
        library="a library that the lesson rules out" if outcome.library else "",
        symbols=[written(symbol, "?") for symbol in outcome.symbols],
        lines=["" for _ in outcome.lines],
    )
