"""From cases and plain results to a verdict. No code of the student's runs here."""

import contextlib
import copy
import functools
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from regressionlab.checking import picks, sealing
from regressionlab.checking.forms import FormError, close, conform, describe, size, within
from regressionlab.checking.key import Case, Key
from regressionlab.checking.plain import BLANK, Crash, Other, Outcome
from regressionlab.checking.sealing import Sealed
from regressionlab.checking.symptoms import (
    NOT_FINITE,
    first_difference,
    flat,
    is_among,
    kind_of_input,
    pattern,
    recognise,
)
from regressionlab.checking.tables import Table, is_pandas
from regressionlab.checking.verdict import Status, Verdict
from regressionlab.checking.watching import lessons_line

MOST_LINES = 100
"""Of a derivation."""


def judge(key: Key, outcome: Outcome) -> Verdict:
    pairs = zip(outcome.results, key.cases, strict=False)
    outcome = replace(outcome, results=[within(got, _room(key, case)) for got, case in pairs])
    for result in outcome.results[:1] if key.kind == "function" else outcome.results:
        if _holds_blank(result):
            message = (
                "A `...` is still in it. Put your answer there, run that cell, then this check."
            )
            return Verdict(key.name, Status.NOT_ATTEMPTED, message)
        if isinstance(result, Crash):
            verdict = _crashed(key, result)
            if verdict.status is Status.NOT_ATTEMPTED or key.kind != "function":
                return verdict
    try:
        with np.errstate(all="ignore"):
            return _JUDGES[key.kind](key, outcome)
    except Exception as error:
        if not (place := lessons_line(error)):
            raise
        fault = _lessons_fault(type(error).__name__, place)
        return Verdict(key.name, Status.UNDECIDED, f"On this answer, {fault}.", doubt=fault)


def _lessons_fault(error: str, place: str) -> str:
    return f"the lesson's own code raised `{error}` in {place}"


def _room(key: Key, case: Case) -> float:
    """How large a result may be. One a little too large may yet show a slip."""
    if key.any_length:
        inputs = [np.asarray(x) if is_pandas(x) else x for x in case.inputs.values()]
        return 2 * size([case.expected, *inputs]) + 10
    return 4 * size(case.expected.form if key.kind == "value" else case.expected) + 2500


def _holds_blank(result: Any) -> bool:
    if isinstance(result, list):
        return any(map(_holds_blank, result))
    return isinstance(result, Other) and result == BLANK


def _crashed(key: Key, crash: Crash) -> Verdict:
    helper = "" if crash.helper == key.name else crash.helper  # as under a decorator
    if crash.error == "NotImplementedError" and not helper:
        stub = "raise NotImplementedError()" if key.kind == "function" else "..."
        message = f"Put your answer in place of `{stub}`, run that cell, then run this check."
        return Verdict(key.name, Status.NOT_ATTEMPTED, message)
    place = f"In `{helper}`, the" if helper else "The"
    message = {
        "TimeLimit": "It was stopped because it ran for too long. Does every loop end?",
        "KernelDied": "It brought Python itself to a halt, by exiting or crashing.",
        "MemoryLimit": "It was stopped because its memory kept growing. Does every loop end?",
        "NotImplementedError": f"It calls `{helper}`, which is not written yet.",
    }.get(crash.error) or (
        f"{place} line `{crash.line}` raised `{crash.error}`."
        if crash.line
        else f"It raised `{crash.error}`."
    )
    for words, meaning in _PLAIN_WORDS.items():
        if crash.error == "TypeError" and re.search(words, crash.message):
            return Verdict(key.name, Status.CRASHED, f"{message} {meaning}")
    details = [("Python says", _excerpt(crash.message))] if crash.message else []
    return Verdict(key.name, Status.CRASHED, message, details=details)


_PLAIN_WORDS = {
    r"'bitwise_xor'|operand type\(s\) for \^": "In Python `^` is not a power. A square is `** 2`.",
    r"'ellipsis'": "It uses a `...` that has still to be filled in.",
}


def is_right(key: Key, case: Case, result: Any) -> bool:
    """Raises `FormError` if the result is not even in the right form."""
    value = conform(within(result, _room(key, case)), case.expected, key.any_length)
    if key.accepts:
        return bool(key.accepts(case, value))
    return close(value, case.expected, key.tolerance)


def _judge_function(key: Key, outcome: Outcome) -> Verdict:
    name, cases, results = key.name, key.cases, outcome.results
    if isinstance(results[0], Crash) and results[0].error == "Signature":
        call = f"{name}({', '.join(cases[0].inputs)})"
        return Verdict(
            name, Status.FORM, f"It should be a function that can be called as `{call}`."
        )
    if outcome.library:
        message = (
            f"It hands the job to {outcome.library}. That is often the thing to do at work, but "
            "here the point is to see how the job is done: write this one yourself, with NumPy."
        )
        return Verdict(name, Status.WRONG, message, "library")
    stopped = isinstance(results[-1], Crash)
    same = functools.partial(close, tolerance=key.tolerance)
    tried, failed, formed, misshapen = [], [], [], []
    for index, (case, result) in enumerate(zip(cases, results, strict=not stopped)):
        case = copy.copy(case)
        asked = outcome.asked[index] if index < len(outcome.asked) else {}
        case.asked = {f: asked[f] for f in case.inputs if f in asked and size(asked[f], 1e4) <= 1e4}
        tried.append((case, result))
        try:
            if is_right(key, case, result):
                continue
            formed.append((case, conform(result, case.expected, key.any_length)))
        except FormError as error:
            misshapen.append(error)
        failed.append(index)
    if not failed:
        return Verdict(name, Status.RIGHT, _remark(key, *tried[0]))

    (case, result), clues = tried[failed[0]], []
    if isinstance(result, Crash):
        verdict = _crashed(key, result)
    elif formed and formed[0][0] is case:
        verdict = Verdict(name, Status.WRONG, "Its result is not the expected one.")
        verdict.failure, value = formed[0], formed[0][1]
        verdict.details = [("Your result", _show(value))]
        if not key.accepts:  # where it decides, `expected` may be no more than a form
            verdict.details.append(("Expected", _show(case.expected)))
            clues = [pattern(formed) or first_difference(value, case.expected, same)]
        elif not np.isfinite(flat(value)).all():
            clues = [NOT_FINITE]
    else:
        verdict = _misshapen(key, misshapen[0], case.expected)
        if outcome.no_return:
            clues = ["Is a `return` missing? Printing a result does not return it."]
    if slip := recognise(key.slips, tried, failed, functools.partial(is_among, key)):
        crash = f"{verdict.message} " if verdict.status is Status.CRASHED else ""
        verdict.slip, verdict.message = slip.name, crash + slip.message
    else:
        passed = [case for index, (case, _) in enumerate(tried) if index not in failed]
        if verdict.status is Status.WRONG or passed:
            clues.append(kind_of_input([cases[index] for index in failed], passed))
        verdict.message = " ".join(filter(None, [verdict.message, *clues]))
    if verdict.failure and (remark := _remark(key, *verdict.failure)):
        verdict.message += f" {remark}"
    verdict.failed = failed
    # An input that is a function may have been misused, or may have a mistake of its own.
    for got in results:
        if isinstance(got, Crash) and got.in_the_lesson:
            verdict.doubt = _lessons_fault(got.error, got.in_the_lesson)
    verdict.details[:0] = [(label, _show(value, 13)) for label, value in case.inputs.items()]
    printed = outcome.printed[failed[0] : failed[0] + 1]
    verdict.details += [("It printed", _excerpt(text)) for text in printed if text]
    return verdict


def _remark(key: Key, case: Case, result: Any) -> str:
    return key.remark(case, conform(result, case.expected, key.any_length)) if key.remark else ""


def _judge_value(key: Key, outcome: Outcome) -> Verdict:
    (case,), (result,) = key.cases, outcome.results
    sealed, case = case.expected, Case(case.expected.form, **case.inputs)
    try:
        value = conform(result, sealed.form)
    except FormError as error:
        verdict = _misshapen(key, error, sealed.form)
    else:
        passes = key.accepts(case, value) if key.accepts else sealed.agrees(value).all()
        if passes:
            return Verdict(key.name, Status.RIGHT)
        message = _remark(key, case, value) or _first_wrong_entry(key, sealed, value)
        verdict = Verdict(key.name, Status.WRONG, message, failure=(case, value))
    if slip := recognise(key.slips, [(case, result)], [0], _is_among_by_hand):
        verdict.slip, verdict.message = slip.name, slip.message
    return verdict


def _is_among_by_hand(result: Any, versions: list[Sealed]) -> bool:
    """Each entry may be that of any version."""
    agreeing = []
    for version in versions:
        with contextlib.suppress(FormError):
            agreeing.append(np.ravel(version.agrees(conform(result, version.form))))
    return bool(agreeing and np.any(agreeing, axis=0).all())


def _first_wrong_entry(key: Key, expected: Sealed, value: Any) -> str:
    if key.accepts or np.asarray(value).dtype == bool:
        return "That is not it. Try your answer against the definition, one step at a time."
    if expected.is_close(value):
        return "It is close. Give exact fractions, or round to three significant digits."
    if np.ndim(value) == 0:
        return "That is not the value. Go through your steps once more."
    wrong = np.argwhere(~expected.agrees(value))
    place = [int(index) for index in wrong[0]]
    where = key.parts[place[0]] if key.parts else f"the one at index {place}"
    count = np.size(value)
    return f"Entries that are right: {count - len(wrong)} of {count}. The first to redo is {where}."


def _judge_formula(key: Key, outcome: Outcome) -> Verdict:
    name, cases = key.name, key.cases
    allowed = ", ".join(f"`{symbol}`" for symbol in cases[0].inputs)
    if not outcome.lines:
        message = f"It is {describe(outcome.results[0])}, not a SymPy expression in {allowed}."
        return Verdict(name, Status.FORM, message)
    if len(outcome.lines) > MOST_LINES:
        return Verdict(name, Status.FORM, f"It has more than {MOST_LINES} lines.")
    if unknown := sorted(set(outcome.symbols) - set(cases[0].inputs)):
        message = f"It uses the symbol `{unknown[0]}`, and should be written in {allowed} alone."
        return Verdict(name, Status.FORM, message, lines=outcome.lines)
    values = np.array(outcome.results, dtype=float).reshape(len(cases), len(outcome.lines))
    for line, column in enumerate(values.T):
        pairs = list(zip(cases, column.tolist(), strict=True))
        failed = [n for n, (case, value) in enumerate(pairs) if not close(value, case.expected)]
        if not failed:
            continue
        failures = [pairs[n] for n in failed]
        case, value = failures[0]
        subject = "Line 1" if len(outcome.lines) > 1 else "It"
        message = f"{subject} does not equal what was asked for."
        if line:
            message = f"Line {line + 1} does not follow from line {line}."
        slip = recognise(key.slips, pairs, failed, functools.partial(is_among, key))
        details = [
            ("At", ", ".join(f"{symbol} = {at:g}" for symbol, at in case.inputs.items())),
            (f"Line {line + 1} gives", _show(value)),
            (f"Line {line} gives" if line else "Expected", _show(case.expected)),
        ]
        message = f"{message} {slip.message if slip else pattern(failures)}".strip()
        slip_name = slip.name if slip else ""
        return Verdict(name, Status.WRONG, message, slip_name, details, outcome.lines, line)
    return Verdict(name, Status.RIGHT, lines=outcome.lines)


def _judge_choice(key: Key, outcome: Outcome) -> Verdict:
    (result,), count = outcome.results, len(key.questions)
    are_letters = all(len(option) == 1 for options in key.questions for option in options)
    given = picks.listed(result, count, are_letters)
    if len(given) != count:
        return _not_an_option(key, 0)
    meant = []
    for number, (pick, options) in enumerate(zip(given, key.questions, strict=True)):
        if (option := picks.option_meant(pick, options)) is None:
            return _not_an_option(key, number)
        meant.append(option)
    for number, (option, options) in enumerate(zip(meant, key.questions, strict=True), 1):
        if objection := sealing.objection_to(f"{key.name}/{number}", option, options):
            if count > 1:
                option, objection = f"{number}{option}", f"Question {number}: {objection}"
            return Verdict(key.name, Status.WRONG, objection, f"picked {option}")
    return Verdict(key.name, Status.RIGHT)


def _not_an_option(key: Key, number: int) -> Verdict:
    options = key.questions[number]
    wanted = "one of " + ", ".join(f"`{o}`" if o.isdigit() else f'`"{o}"`' for o in options)
    if len(key.questions) > 1:
        are_alike = all(other.keys() == options.keys() for other in key.questions)
        which = "each" if are_alike else f"and pick {number + 1}"
        wanted = f"a list of {len(key.questions)} picks, {which} {wanted}"
    return Verdict(key.name, Status.FORM, f"It should be {wanted}.")


def _misshapen(key: Key, error: FormError, like: Any) -> Verdict:
    found = str(error)
    if key.kind == "function":
        wanted = describe(like, sized=not key.any_length)
        if isinstance(like, Table) and like.names:
            wanted += " with the columns " + ", ".join(f"`{name}`" for name in like.names)
        message = f"It returns {found}, and should return {wanted}."
    else:
        wanted = describe(like)
        message = f"It is {found}, and should be {wanted}."
    if "string" in found and "string" not in wanted:
        message += " Write numbers without quotes."
    return Verdict(key.name, Status.FORM, message)


def _excerpt(text: str, most: int = 6) -> str:
    lines = text[:400].splitlines(keepends=True)
    kept = "".join(lines[:most])
    return kept if kept == text else f"{kept}…"


def _show(value: Any, digits: int = 8) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_show, value))})"
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    if isinstance(value, np.ndarray):
        floats: Any = {"float_kind": lambda number: f"{number:.{digits}g}"}
        return np.array2string(value, 80, separator=", ", formatter=floats, threshold=60)
    return str(value)


_JUDGES: dict[str, Callable[[Key, Outcome], Verdict]] = {
    "function": _judge_function,
    "value": _judge_value,
    "formula": _judge_formula,
    "choice": _judge_choice,
}
