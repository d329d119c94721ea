"""Try edits on copies of an answer, and add to its verdict what that shows."""

import ast
import functools
import inspect
import random
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from regressionlab.checking import Case, Key, Status, Verdict
from regressionlab.checking.forms import close, size
from regressionlab.checking.judging import is_right
from regressionlab.checking.limits import Guard
from regressionlab.checking.locating import edits
from regressionlab.checking.locating.copies import Copier, Source, nested, span
from regressionlab.checking.locating.rules import operands
from regressionlab.checking.locating.trials import GivenUp, call
from regressionlab.checking.running import describe_error, quietly
from regressionlab.checking.symptoms import flat
from regressionlab.checking.watching import is_students

SECONDS = 2.4
"""Processor time for the whole search."""
FRESH_DRAWS = 4
MOST_LINES = 3
LARGEST_CASE = 2000
"""Entries. On more, one edited call into NumPy, which nothing can stop, could take long."""
_REACHING_OUT = {
    *("open", "input", "get_ipython", "sleep", "exec", "eval", "os", "sys", "shutil", "subprocess"),
    *("pathlib", "Path", "save", "savez", "savetxt", "tofile", "to_csv", "write", "write_text"),
    *("matplotlib", "matplotlib.pyplot", "pyplot", "IPython.display", "logging", "logger"),
}
"""Code that names one of these acts outside its own variables, and is not run again."""


class Repair(NamedTuple):
    source: Source
    node: Any
    subject: str  # what to look at
    complete: bool  # it passes every case


def locate(
    key: Key,
    draws: Callable[[], list[Key]],
    answer: Any,
    verdict: Verdict,
    helpers: dict[Any, bool],
) -> None:
    """`draws` gives the exercise's other draws, on which an edit must also pass.

    `helpers` says, for the code of each other answer that this one calls, whether it passes.
    """
    search = Search(key, draws, answer, verdict, helpers)
    states = np.random.get_state(), random.getstate()
    try:
        # Code that cannot be read or copied gets no advice, which is no error of the student's.
        with quietly([]), suppress(Exception):
            Guard(SECONDS).call(search.run)
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])
    search.conclude()


class Search:
    def __init__(
        self,
        key: Key,
        draws: Callable[[], list[Key]],
        answer: Any,
        verdict: Verdict,
        helpers: dict[Any, bool],
    ) -> None:
        self.key, self.answer, self.verdict, self.helpers = key, answer, verdict, helpers
        self.cases, self.case = key.cases, key.cases[verdict.failed[0]]
        self.sources: list[Source] = []
        self.repairs: list[Repair] = []
        self.seen: list[tuple[str, str]] = []  # lines to quote if no edit is found
        self._mended: set[tuple[Source, int]] = set()
        self._draws = functools.cache(draws)  # in a clone they are compiled when first needed
        self._patience = 0.03

    def run(self) -> None:
        copier = Copier({})
        copier.copy(self.answer)
        codes = list(dict.fromkeys(function.__code__ for function in copier.functions))
        words = {word for code in codes for inner in nested(code) for word in inner.co_names}
        if words & _REACHING_OUT or not _is_small(self.case):
            return
        for code in codes:
            with suppress(LookupError):
                self.sources.append(Source(code))
        if not self._observe():
            return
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

    def _observe(self) -> bool:
        """Note what the unedited code does, and say whether a search is called for."""
        answer, started = Copier({}).copy(self.answer), time.thread_time()
        try:
            result = call(answer, self.case, 0.5)
        except GivenUp:
            return True
        except Exception as error:
            self.verdict.details += shapes(error, self.sources)
            return type(error) is not NameError  # its own line is the one to look at
        self._patience = 0.01 + 3 * (time.thread_time() - started)
        with suppress(Exception, GivenUp):
            if self.verdict.failed != [*range(len(self.cases))] and np.isnan(flat(result)).any():
                self._find_nan(answer)
            if not close(*(flat(call(answer, self.cases[0], 0.5)) for _ in range(2))):
                self._note_memory()
        return not self._passes({}, self.case)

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
        if not self._passes(edited, self.case):
            return None
        complete, started = True, time.thread_time()
        # Mending the ordinary cases counts, though a second fault may still fail a special one.
        excused = {self.cases[index].about for index in self.verdict.failed} - {""}
        for count, case in enumerate(self._all_cases()):
            if count > 2 and time.thread_time() - started > SECONDS / 5:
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
                result = call(Copier(edited, range=shortened).copy(self.answer), case, *limits)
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
        for draw in self._draws()[:FRESH_DRAWS]:
            yield from filter(_is_small, draw.cases)
        yield from filter(_is_small, self.cases)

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
        self.verdict.message += (
            f" A small change to this line {effect}."
            if len(lines) == 1
            else f" A small change among these lines {effect}. They need not all be wrong."
        )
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


def _is_small(case: Case) -> bool:
    return size(list(case.inputs.values()), LARGEST_CASE) <= LARGEST_CASE
