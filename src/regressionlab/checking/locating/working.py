"""Work a failing case step by step, and tick each value that the student's code also computed."""

import ast
import contextlib
import copy
from collections import defaultdict
from typing import Any

import numpy as np

from regressionlab.checking import Case, Step
from regressionlab.checking.forms import size
from regressionlab.checking.locating.packing import Package
from regressionlab.checking.locating.source import Source
from regressionlab.checking.locating.trials import GivenUp, call
from regressionlab.checking.tables import is_pandas

_MOST_VALUES, _MOST_ENTRIES = 200, 2000  # kept of one expression, and in one value
_TOLERANCE = 1e-7
_SECONDS = 0.15  # for one case. Steps come early, so a long loop need not finish.


class Record:
    """The numbers that each expression of an answer came to, on one case."""

    def __init__(self, answer: Package, sources: list[Source], case: Case) -> None:
        self._values: dict[int, list[Any]] = defaultdict(list)
        noting = _Noting()
        edited = {one.code: one.compiled(noting.copy_of(one.tree)) for one in sources}
        with contextlib.suppress(Exception, SystemExit, GivenUp):  # the steps before it still count
            call(answer.unpack(edited, _note=self._note), case, _SECONDS)
        # Joined up, the turns of a loop give the same numbers as one operation on an array.
        self._runs = [np.concatenate(values) for values in self._values.values() if values]
        self._inputs: list[Any] = []
        for value in filter(_may_be_numbers, case.inputs.values()):
            with contextlib.suppress(ValueError, TypeError):
                self._inputs.append(np.array(value, dtype=float).ravel())

    def _note(self, expression: int, value: Any) -> Any:
        kept = self._values[expression]
        if len(kept) < _MOST_VALUES and _may_be_numbers(value):
            with contextlib.suppress(ValueError, TypeError, OverflowError):
                kept.append(np.array(value, dtype=float).ravel())
        return value

    def form_of(self, step: Step) -> Any:
        """The form of the step's value that the answer computed, or None."""
        for form in step.forms:
            orders = (
                [np.ravel(form), np.ravel(form, "F")] if np.ndim(form) > 1 else [np.ravel(form)]
            )
            if any(_holds(run, wanted) for wanted in orders for run in self._runs):
                return form
        return None

    def was_given(self, value: Any) -> bool:
        """Code that only reads its inputs comes upon such a value too."""
        return any(_holds(given, np.ravel(value)) for given in self._inputs)


def _may_be_numbers(value: Any) -> bool:
    if isinstance(value, np.ndarray) or is_pandas(value):
        return bool(np.size(value) <= _MOST_ENTRIES)
    if isinstance(value, list | tuple):
        return size(value, _MOST_ENTRIES) <= _MOST_ENTRIES
    return isinstance(value, float | int | np.floating | np.integer)


def _holds(run: Any, wanted: Any) -> bool:
    """Whether the wanted numbers stand one after another in the run."""
    if len(run) < len(wanted):
        return False
    slack = _TOLERANCE * (np.abs(wanted) + np.abs(wanted).max() / 100)
    starts = np.flatnonzero(np.abs(run[: len(run) - len(wanted) + 1] - wanted[0]) <= slack[0])
    return any((np.abs(run[n : n + len(wanted)] - wanted) <= slack).all() for n in starts[:200])


class _Noting(ast.NodeTransformer):
    """Turns each expression `e` into `_note(n, e)`, with a number of its own."""

    count = 0

    def copy_of(self, function: Any) -> Any:
        made = copy.deepcopy(function)
        is_lambda = isinstance(made, ast.Lambda)
        made.body = self.visit(made.body) if is_lambda else list(map(self.visit, made.body))
        return ast.fix_missing_locations(made)

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.pattern | ast.JoinedStr):
            return node
        node = self.generic_visit(node)
        kinds = ast.BinOp | ast.UnaryOp | ast.Call | ast.Name | ast.Attribute | ast.Subscript
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not (isinstance(node, kinds | ast.ListComp | ast.IfExp) and is_read):
            return node
        self.count += 1
        noted = ast.Call(ast.Name("_note", ast.Load()), [ast.Constant(self.count), node], [])
        return ast.copy_location(noted, node)


def reached(records: list[Record], steps: list[list[Step]]) -> dict[str, Any]:
    """By sentence, each step of the first case that the answer reaches, in the form that it does.

    One case gives coincidences, so a step must be reached on every case that has it, and be more
    than a part of the inputs.
    """
    found = {}
    for step in steps[0]:
        met = [
            (record, record.form_of(same))
            for record, theirs in zip(records, steps, strict=True)
            for same in theirs
            if same.sentence == step.sentence
        ]
        if any(form is None for _, form in met):
            continue
        made = [np.ravel(form) for record, form in met if not record.was_given(form)]
        if len(made) > 1 or any(np.count_nonzero(form % 1) > 1 for form in made):
            found[step.sentence] = met[0][1]
    return found


def shown(value: Any) -> str:
    """On one line, and short."""
    array = np.asarray(value)
    if array.ndim > 1 and array.size > 12:
        return f"[{shown(array[0])}, …]"
    if array.ndim > 1:
        return f"[{', '.join(map(shown, array))}]"
    # What rounding leaves of a 0 would only distract.
    array = np.where(np.abs(array) < 1e-12 * np.abs(array).max(), 0, array)
    entries = [f"{entry:.5g}" for entry in array.ravel()[:8]]
    if not array.ndim:
        return entries[0]
    return f"[{', '.join(entries)}{', …' if array.size > 8 else ''}]"
