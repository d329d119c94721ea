"""Checking an answer, in three steps that can run in different processes.

1. A lesson's `checks.py` and its model answers are compiled into a `Key`, which is data.
2. `run(key.task(), answer)` tries the answer on the key's inputs.
3. `judge(key, outcome)` turns what came back into a verdict.
"""

from regressionlab.checking.exercise import (
    Choice,
    Formula,
    Function,
    Problem,
    Slip,
    Value,
    borrow,
    made_by,
    model,
)
from regressionlab.checking.judging import judge
from regressionlab.checking.key import Case, Key, Step
from regressionlab.checking.running import run
from regressionlab.checking.verdict import Status, Verdict

__all__ = [
    "Case",
    "Choice",
    "Formula",
    "Function",
    "Key",
    "Problem",
    "Slip",
    "Status",
    "Step",
    "Value",
    "Verdict",
    "borrow",
    "judge",
    "made_by",
    "model",
    "run",
    "try_answer",
]


def try_answer(key: Key, answer: object) -> Verdict:
    """The last two steps, in this process."""
    return judge(key, run(key.task(), answer))
