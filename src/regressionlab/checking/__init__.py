"""Checking an answer, in three steps that can run in different processes.

1. `exercise.draw(rng)` makes the cases.
2. `run(exercise.task(cases), answer)` tries the answer on their inputs.
3. `judge(exercise, cases, outcome)` turns what came back into a verdict.
"""

import numpy as np

from regressionlab.checking.exercise import Case, Choice, Exercise, Formula, Function, Slip, Value
from regressionlab.checking.judging import judge
from regressionlab.checking.running import run
from regressionlab.checking.verdict import Status, Verdict

__all__ = [
    "Case",
    "Choice",
    "Exercise",
    "Formula",
    "Function",
    "Slip",
    "Status",
    "Value",
    "Verdict",
    "judge",
    "run",
    "try_answer",
]


def try_answer(exercise: Exercise, answer: object, seed: int) -> Verdict:
    """All three steps, in this process."""
    cases = exercise.draw(np.random.default_rng(seed))
    return judge(exercise, cases, run(exercise.task(cases), answer))
