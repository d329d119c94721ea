"""Say how to convert a `checks.py` that was written for release 0.2."""

import re

_STEPS = {
    r"Slip.*('gives'|'answer')": (
        "A slip is the wrong answer itself: in place of `gives=lambda case: ...`, write "
        "`answer=lambda y, guess: ...`, or the wrong value or formula. A `when` needs an `answer` "
        "too, and moves to public.py."
    ),
    r"Value.*argument 'case'": "Delete `case=...`, since the master's answer gives the value.",
    r"Formula.*argument 'value'": "Delete `value=...`, since the master's answer gives it.",
    r"import name 'INTEGERS'": "Delete `INTEGERS`, since every exercise now knows that slip.",
    r"import name '(slope_of|lowest_point)'": (
        "Delete the arithmetic that uses it, and write `Case(x=x)` for `Case(expected, x=x)`, "
        "since the master's answer gives the result."
    ),
    r"import name 'alike'": "Import it from `regressionlab.checking.forms`.",
    r"import name 'Test'": "Import it from `regressionlab.checking.key`.",
    r"drills\.py": (
        "Move each drill into checks.py, as `practice=` of its exercise, where it returns "
        "`Problem(question, answer, working)`. Then delete drills.py."
    ),
}


def with_its_step(mistake: str) -> str:
    for sign, step in _STEPS.items():
        if re.search(sign, mistake):
            return f"{mistake}\nTo convert this from regressionlab 0.2: {step}"
    return mistake
