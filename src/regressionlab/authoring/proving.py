"""Try a key as a student would: the model must pass, and each slip must be named."""

from typing import Any

import numpy as np

from regressionlab.authoring import results
from regressionlab.authoring.model_answers import Asked
from regressionlab.checking import Key, Slip, judge, run, try_answer
from regressionlab.checking.exercise import Exercise
from regressionlab.checking.plain import Crash, Outcome, to_plain
from regressionlab.lessons import LessonError


def prove(key: Key, exercise: Exercise, asked: Asked) -> None:
    if key.parts and len(key.parts) != len(np.atleast_1d(key.cases[0].expected.form)):
        raise LessonError(f"{exercise.place}: `parts` must name each entry of the model answer.")
    prove_model(key, asked, exercise.place)
    for slip in exercise.slips:
        for version in (slip.answer, *slip.also):
            _prove_slip(key, slip, _outcome_of(version, key, slip, asked))


def prove_model(key: Key, asked: Asked, place: str) -> None:
    verdict = try_answer(key, asked.answer)
    why = verdict.message
    if verdict.slip == "library":
        why = f"{why.split('. ')[0]}. To permit that, give the exercise `allows`."
    if not verdict.right:
        raise LessonError(f"{place}: the model solution of {key.name} fails. {why}")


def _prove_slip(key: Key, slip: Slip, outcome: Outcome) -> None:
    verdict = judge(key, outcome)
    if verdict.slip == slip.name:
        return
    if verdict.right:
        why = "its answer passes the check. Mend it, or add a case that it fails."
    elif verdict.slip:
        why = f"its answer is told of the slip {verdict.slip!r}, which comes first."
    else:
        why = f"its own answer is told only this. {verdict.message}"
    raise LessonError(f"{slip.place}: the slip {slip.name!r} would never be named, since {why}")


def _outcome_of(version: Any, key: Key, slip: Slip, asked: Asked) -> Outcome:
    if key.kind == "value":
        return Outcome([to_plain(_filled_in(version, asked.answer))])
    if key.kind == "formula":
        return run(key.task(), version)
    found = results.of_function(version, [case.inputs for case in key.cases])
    for crash in found:
        if isinstance(crash, Crash) and crash.error not in slip.raises:
            raise LessonError(
                f"{crash.line or slip.place}: {crash.error}: {crash.message}\nIf the slip "
                f'{slip.name!r} is meant to raise that, give it `raises=("{crash.error}",)`.'
            )
    if not slip.when:
        return Outcome([list(result) if isinstance(result, tuple) else result for result in found])
    outcome = run(key.task(), version)  # `when` may ask what it gave to its callable inputs
    outcome.library = ""
    return outcome


def _filled_in(version: Any, model: Any) -> Any:
    """Each `...` becomes the right entry, so that the others must make the slip wrong."""
    entries, right = results.of_value(version), results.of_value(model)
    filled = right.flat if right.shape == entries.shape else np.zeros(entries.size)
    pairs = zip(entries.flat, filled, strict=True)
    return np.reshape([other if entry is ... else entry for entry, other in pairs], entries.shape)
