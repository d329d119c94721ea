"""Watch copies of an answer and try edits on them, and add to its verdict what that shows."""

import ast
import inspect
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from regressionlab.checking import Case, Status
from regressionlab.checking.forms import close
from regressionlab.checking.judging import is_right
from regressionlab.checking.locating import edits, working
from regressionlab.checking.locating.asking import Job
from regressionlab.checking.locating.packing import nested
from regressionlab.checking.locating.rules import operands
from regressionlab.checking.locating.source import Source, span
from regressionlab.checking.locating.trials import GivenUp, Refused, call
from regressionlab.checking.running import describe_error
from regressionlab.checking.symptoms import flat
from regressionlab.checking.watching import is_students

MOST_LINES = 3
_CASES_FOR_STEPS = 3


class Repair(NamedTuple):
    source: Source
    node: Any
    subject: str  # what to look at
    complete: bool  # it passes every case


class Search:
    def __init__(self, job: Job) -> None:
        self.answer, self.verdict = job.answer, job.verdict
        self.key, *self._other_draws = job.keys.unpack()
        self.cases, self.case = self.key.cases, self.key.cases[job.verdict.failed[0]]
        self.helpers = {job.answer.codes[n]: passes for n, passes in job.helpers.items()}
        self.sources: list[Source] = []
        for code in job.answer.codes:
            with suppress(LookupError):
                self.sources.append(Source(code))
        self.repairs: list[Repair] = []
        self.seen: list[tuple[str, str]] = []  # lines to quote if no edit is found
        self._reached: dict[str, Any] = {}  # the steps that the answer gets right
        self._mended: set[tuple[Source, int]] = set()
        self._patience, self._seconds = 0.03, job.seconds

    def observe(self) -> bool:
        """Note what the unedited code does, and say whether edits are worth trying."""
        answer, error = self.answer.unpack(), None
        refusals, started = Refused.count, time.thread_time()
        try:
            result = call(answer, self.case, 0.5)
        except GivenUp:
            self._tick_steps()
            return True
        except Exception as raised:
            error = raised
        if Refused.count > refusals or bool(error) != (self.verdict.status is Status.CRASHED):
            return False  # the copy does not act as the answer did, so it is no evidence
        if isinstance(error, NameError):
            return False  # its own line is the one to look at
        self._patience = 0.01 + 3 * (time.thread_time() - started)
        if error:
            self.verdict.details += shapes(error, self.sources)
        else:
            self._note_oddities(answer, result)
        if self._passes({}, self.case):
            return False
        self._tick_steps()
        return True

    def _note_oddities(self, answer: Any, result: Any) -> None:
        with suppress(Exception, GivenUp):
            if self.verdict.failed != [*range(len(self.cases))] and np.isnan(flat(result)).any():
                self._find_nan(answer)
            if not close(*(flat(call(answer, self.cases[0], 0.5)) for _ in range(2))):
                self._note_memory()

    def _tick_steps(self) -> None:
        failed = self.verdict.failed
        if self.verdict.slip or not (self.key.steps and self.key.steps[failed[0]]):
            return
        worked = [n for n, steps in enumerate(self.key.steps) if steps]
        tried = [n for n in worked if n in failed][:_CASES_FOR_STEPS]
        if len(tried) == 1:
            tried += [n for n in worked if n not in failed][:1]
        records = [working.Record(self.answer, self.sources, self.cases[n]) for n in tried]
        self._reached = working.reached(records, [self.key.steps[n] for n in tried])
        for step in self.key.steps[failed[0]]:
            value = working.shown(self._reached.get(step.sentence, step.value))
            self.verdict.steps.append((step.sentence, value, step.sentence in self._reached))

    def _spoils_a_step(self) -> bool:
        """Such an edit puts a second fault in a sound line, which only cancels the first."""
        if not self._reached:
            return False
        record = working.Record(self.answer, self.sources, self.case)
        steps = self.key.steps[self.verdict.failed[0]]
        return any(record.form_of(s) is None for s in steps if s.sentence in self._reached)

    def try_edits(self) -> None:
        # One that passes its own check is sound. One that takes `*args` only passes a call on.
        open_to_doubt = [
            source
            for source in self.sources
            if not self.helpers.get(source.code) and not source.code.co_flags & inspect.CO_VARARGS
        ]
        for tier in edits.TIERS:
            for subject, editor in tier:
                # A kind of edit counts only once it has been tried on every line.
                self.repairs += [
                    Repair(source, node, subject, complete)
                    for source in open_to_doubt
                    for nodes in editor(source.tree)
                    if (complete := self._try(source, nodes)) is not None
                    # Taking a safeguard out may mend the ordinary cases, and is no repair.
                    if complete or subject not in (edits.WHOLE, edits.PARTS)
                    for node in nodes
                ]
            if self.repairs:
                return

    def _find_nan(self, answer: Any) -> None:
        try:
            with np.errstate(invalid="raise"):
                call(answer, self.case, 0.5)
        except FloatingPointError as error:
            self.seen = [(describe_error(error).line, "The first `nan` is made here.")]

    def _note_memory(self) -> None:
        self.verdict.message += (
            " Called twice on one input, it gives two results: it is random, or it keeps "
            "something between calls."
        )
        self.seen = [
            (source.quote(default), "A default value is made once, and every call shares it.")
            for source in self.sources
            for default in source.tree.args.defaults
            if isinstance(default, ast.List | ast.Dict)
        ][:1]

    def _try(self, source: Source, nodes: list[Any]) -> bool | None:
        """Does the edit mend every case, only some (False), or too few to count (None)?"""
        # Once a line is mended, other edits of it tell nothing, and edits of two lines mislead.
        lines = {(source, node.lineno) for node in nodes}
        if lines & self._mended or (len(lines) > 1 and self._mended):
            return None
        try:
            edited = {source.code: source.compiled()}
        except (SyntaxError, ValueError, TypeError):
            return None
        if not self._passes(edited, self.case) or self._spoils_a_step():
            return None
        complete, started = True, time.thread_time()
        # Mending the ordinary cases counts, though a second fault may still fail a special one.
        excused = {self.cases[index].about for index in self.verdict.failed} - {""}
        for count, case in enumerate(self._all_cases()):
            if count > 2 and time.thread_time() - started > self._seconds / 5:
                return False
            if not self._passes(edited, case):
                if self.case.about or case.about not in excused:
                    return None
                complete = False
        self._mended |= lines if complete else set()
        return complete

    def _passes(self, edited: dict[CodeType, CodeType], case: Case) -> bool:
        """A long loop is cut short, and gets more turns only while it nears the goal."""
        was_cut, gaps = False, []

        def shortened(*ends: int) -> range:
            nonlocal was_cut
            is_long = len(whole := range(*ends)) > max(turns, 50)
            was_cut |= is_long
            return whole[:turns] if is_long else whole

        limits = (self._patience,) if case is self.case else (0.1 + 5 * self._patience, 1e6)
        for turns in (10, 40, 200, sys.maxsize):
            was_cut = False
            with suppress(Exception, SystemExit, GivenUp):
                result = call(self.answer.unpack(edited, range=shortened), case, *limits)
                if is_right(self.key, case, result):
                    return True
                if was_cut:
                    goal = flat(case.expected)
                    gaps.append(np.linalg.norm(flat(result) - goal))
                    if gaps[-1] < 0.999**turns * [np.linalg.norm(goal), *gaps][-2]:
                        continue
            break
        return False

    def _all_cases(self) -> Iterator[Case]:
        for draw in (*self._other_draws, self.key):
            yield from draw.cases

    def conclude(self) -> None:
        found = self.repairs
        # Keep those that mend most, and those in a helper that fails its own check.
        found = [repair for repair in found if repair.complete] or found
        found = [repair for repair in found if repair.source.code in self.helpers] or found
        lines: dict[str, str] = {}
        for source, node, subject, _ in sorted(found, key=lambda repair: repair.node.lineno):
            lines.setdefault(source.quote(node), subject)
        message, crashed = self.verdict.message, self.verdict.status is Status.CRASHED
        if not lines or crashed + sum(f"`{line}`" not in message for line in lines) > MOST_LINES:
            self.verdict.suspects = self.seen
            return
        effect = "makes it pass" if found[0].complete else "gets more cases right"
        if len(lines) > 1:
            advice = f"A small change among the lines marked → {effect}. Not all need be wrong."
        elif crashed and f"`{min(lines)}`" not in message:
            advice = f"The cause may lie elsewhere: a small change to the line marked → {effect}."
        else:
            advice = f"A small change to the line marked → {effect}."
        self.verdict.message += f" {advice}"
        self.verdict.suspects = [(line, f"Look at {subject}.") for line, subject in lines.items()]


def shapes(error: Exception, sources: list[Source]) -> list[tuple[str, str]]:
    """The shapes of the arrays in the operation that raised an error."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    steps = zip(frames, traceback.extract_tb(error.__traceback__), strict=True)
    frame, at = [step for step in steps if is_students(step[1].filename)][-1]
    place, names = (
        (at.lineno, at.end_lineno, at.colno, at.end_colno),
        {**frame.f_globals, **frame.f_locals},
    )
    trees, found = [source.tree for source in sources if frame.f_code in nested(source.code)], {}
    for node in (node for tree in trees for node in ast.walk(tree)):
        if place in map(span, (node, *getattr(node, "targets", ()))):
            for text in map(ast.unparse, operands(node)):
                with suppress(Exception):
                    if isinstance(value := eval(text, names), np.ndarray):
                        found[text] = f"{text} is {value.shape}"
    return [("Shapes", "\n".join(found.values()))] if found else []
