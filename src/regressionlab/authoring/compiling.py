"""Turn one exercise and its model answer into keys, and refuse any that would not work."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from regressionlab import bank
from regressionlab.authoring import proving, results
from regressionlab.authoring.model_answers import Asked
from regressionlab.checking import Case, Choice, Formula, Function, Key, Problem, Slip, Value, picks
from regressionlab.checking.draws import Rescaled
from regressionlab.checking.exercise import Exercise
from regressionlab.checking.forms import size
from regressionlab.checking.key import KnownSlip, Step
from regressionlab.checking.plain import Crash, to_plain
from regressionlab.checking.running import arguments, quietly
from regressionlab.checking.sealing import seal, seal_objections
from regressionlab.checking.watching import LIBRARIES
from regressionlab.lessons import Lesson, LessonError

_LARGEST_WORKED_CASE = 120  # entries


class Compiler:
    def __init__(self, lesson: Lesson, exercise: Exercise) -> None:
        self.lesson, self.exercise = lesson, exercise
        self.has_draws = isinstance(exercise, Function | Formula)

    def key(self, asked: Asked, rng: Generator, prove: bool) -> tuple[Any, Any]:
        """One draw as it is stored, and the part of it that decides what is right."""
        exercise = self.exercise
        key = Key(exercise.name, "", [], exercise.hints, [], exercise.accepts, exercise.picture)
        key.remark = exercise.remark
        match exercise:
            case Function():
                right = self._fill_function(key, exercise, asked, rng)
            case Formula():
                right = self._fill_formula(key, exercise, asked, rng)
            case Value():
                right = _unless_it_crashed([results.of_value(asked.answer)], asked)[0]
                _fill_value(key, right, exercise)
            case Choice():
                right = _fill_choice(key, exercise, asked)
        stored = self._store(key)
        if prove:
            proving.prove(self.lesson.restore(stored), exercise, asked)
        rule = [right, key.accepts, key.tolerance, key.any_length, key.allows, key.ruled_out]
        return stored, self._store(rule)

    def practice(self, problem: Problem) -> Any:
        key = Key(self.exercise.name, "", [], picture=problem.picture)
        right = results.of_value(problem.answer)
        if isinstance(right, Crash):
            raise LessonError(f"{self.exercise.place}: in its practice's answer, {right.message}.")
        _fill_value(key, right, problem)
        return self._store([problem.question, problem.working, key])

    def _fill_function(self, key: Key, exercise: Function, asked: Asked, rng: Generator) -> Any:
        for library in set(exercise.allows) - LIBRARIES.keys():
            choices = ", ".join(map(repr, LIBRARIES))
            raise LessonError(f"{exercise.place}: `allows` takes {choices}, and not {library!r}.")
        key.kind, key.tolerance, key.any_length = (
            "function",
            exercise.tolerance,
            exercise.any_length,
        )
        key.allows, key.ruled_out = tuple(exercise.allows), tuple(exercise.ruled_out)
        key.cases = list(self._cases(exercise, asked, rng))
        if not key.cases:
            raise LessonError(f"{exercise.place}: {exercise.name} has no cases.")
        tried = [self._as_students_get(case) for case in key.cases]
        found = results.of_function(asked.answer, [case.inputs for case in tried])
        for case, twin, result in zip(
            key.cases, tried, _unless_it_crashed(found, asked), strict=True
        ):
            case.expected = result if case.expected is None else results.comparable(case.expected)
            twin.expected = case.expected

        def try_version(answer: Any, cases: list[Case]) -> list[Any]:
            found = results.of_function(answer, [case.inputs for case in cases])
            return [results.shortened(result, exercise.tolerance) for result in found]

        key.slips = [_known(slip, tried, try_version) for slip in exercise.slips]
        if exercise.steps:
            key.steps = [_steps(exercise, case) for case in tried]
        return key.cases

    def _cases(self, exercise: Function, asked: Asked, rng: Generator) -> Iterator[Case]:
        for case in exercise.cases(rng):
            if isinstance(case, Rescaled):
                found = results.of_function(asked.answer, [self._as_students_get(case).inputs])
                yield case.in_units_for(_unless_it_crashed(found, asked)[0])
            else:  # a copy, since the author may yield one case on every draw
                yield Case(case.expected, about=case.about, facts=case.facts, **case.inputs)

    def _fill_formula(self, key: Key, exercise: Formula, asked: Asked, rng: Generator) -> Any:
        key.kind, key.cases = "formula", [Case(**point) for point in _points(exercise, rng)]
        values = _unless_it_crashed(results.of_formula(asked.answer, key), asked)
        for case, value in zip(key.cases, values, strict=True):
            if not np.isfinite(value):
                raise LessonError(f"{exercise.place}: its model has no value at {case.inputs}.")
            case.expected = value

        def try_version(answer: Any, cases: list[Case]) -> list[Any]:
            return results.of_formula(answer, replace(key, cases=cases))

        key.slips = [_known(slip, key.cases, try_version) for slip in exercise.slips]
        return key.cases

    def _as_students_get(self, case: Case) -> Case:
        restored: Case = self.lesson.restore(self._store(case))
        return restored

    def _store(self, value: Any) -> Any:
        try:
            return bank.store(value)
        except bank.Unstorable as error:
            raise LessonError(f"{self.exercise.place}: in {self.exercise.name}, {error}") from None


def _unless_it_crashed(found: list[Any], asked: Asked) -> list[Any]:
    for crash in found:
        if isinstance(crash, Crash):
            place = crash.line or asked.place
            raise LessonError(f"The model solution fails. {place}: {crash.error}: {crash.message}")
    return found


def _known(slip: Slip, cases: list[Case], try_version: Any) -> KnownSlip:
    """Where every version raises an error, a case says nothing."""
    heard = [case for case in cases if not (slip.despite and slip.despite(case))]
    versions = () if slip.when or not heard else (slip.answer, *slip.also)
    found = [try_version(version, heard) for version in versions]
    by_case = {}
    for number, case in enumerate(heard):
        given = [each[number] for each in found if not isinstance(each[number], Crash)]
        by_case[case] = given if given or slip.when else None
    return KnownSlip(slip.name, slip.message, list(map(by_case.get, cases)), slip.when, slip.raises)


def _steps(exercise: Function, case: Case) -> list[Step]:
    """Of a case that is small enough for a student to follow."""
    if not exercise.steps or size(list(case.inputs.values())) > _LARGEST_WORKED_CASE:
        return []
    with quietly([]):
        steps = list(exercise.steps(*arguments(case.inputs, {})))
    stored = []
    for step in steps:
        try:
            forms = step.value, *step.also
            value, *also = (results.shortened(np.array(form, float), 1e-6) for form in forms)
        except (AttributeError, TypeError, ValueError):
            raise LessonError(
                f"{exercise.place}: its `steps` must yield `Step(sentence, numbers)`."
            ) from None
        if np.size(value) and np.isfinite(value).all():
            stored.append(replace(step, value=value, also=tuple(also)))
    return stored


def _points(exercise: Formula, rng: Generator) -> list[dict[str, Any]]:
    # One point in each of 24 slices of every range, so that no piece of it is missed. None is a
    # round number, where an equivalent form might divide 0 by 0.
    columns = [
        (low + (high - low) * (rng.permutation(24) + rng.random(24)) / 24).round(2) + n / 1000
        for n, (low, high) in enumerate(exercise.domain.values(), 1)
    ]
    for place, symbol in enumerate(exercise.domain):
        if symbol in exercise.counts:
            columns[place] = columns[place].round()
    rows = np.transpose(columns).round(6).tolist()
    return [*(dict(zip(exercise.domain, row, strict=True)) for row in rows), *exercise.corners]


def _fill_value(key: Key, right: Any, asked: Value | Problem) -> None:
    decoys = isinstance(asked, Value)  # the working of a practice problem shows its answer anyway
    # Where `accepts` decides, the model is one example of many, and only its form is needed.
    expected = seal(key.name, np.zeros_like(right) if key.accepts else right, decoys)
    key.kind, key.cases, key.parts = "value", [Case(expected, **asked.given)], asked.parts
    for slip in asked.slips:
        versions = [] if slip.when else [results.of_value(v) for v in (slip.answer, *slip.also)]
        for crash in (version for version in versions if isinstance(version, Crash)):
            raise LessonError(f"{slip.place}: in the slip {slip.name!r}, {crash.message}.")
        sealed = [seal(f"{slip.name}/{n}", version, decoys) for n, version in enumerate(versions)]
        key.slips.append(KnownSlip(slip.name, slip.message, [sealed], slip.when))


def _fill_choice(key: Key, exercise: Choice, asked: Asked) -> Any:
    """The options are sorted, so that the model's pick has no place of its own among them."""
    key.kind, key.cases, count = "choice", [Case()], len(exercise.questions)
    are_letters = all(len(option) == 1 for options in exercise.questions for option in options)
    chosen = picks.listed(to_plain(asked.answer), count, are_letters)
    if len(chosen) != count:
        raise LessonError(f"{asked.place}: the model has {len(chosen)} picks, and not {count}.")
    right = []
    for number, (pick, objections) in enumerate(zip(chosen, exercise.questions, strict=True), 1):
        option = picks.option_meant(pick, objections) or picks.bare(pick)
        if objections.get(option):
            raise LessonError(f"{exercise.place}: it objects to {option!r}, the model's own pick.")
        texts = {option: ""} | {other: text or "" for other, text in objections.items()}
        ordered = sorted(texts, key=lambda text: (text.isdigit() and len(text), text.casefold()))
        key.questions.append(
            seal_objections(f"{key.name}/{number}", {o: texts[o] for o in ordered})
        )
        right.append([other for other in ordered if not texts[other]])
    return right
