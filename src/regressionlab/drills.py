"""`practice`: a by-hand exercise again, with other numbers, from those in the lesson's bank."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from regressionlab import lessons
from regressionlab.checking import Key, showing, try_answer
from regressionlab.tutor import is_grading, report

_last_posed: dict[str, int] = {}


@dataclass
class Practice:
    question: str
    working: list[str]
    key: Key

    def ask(self) -> None:
        showing.show_note(self.question, "Give fractions, or three significant digits.")

    def check(self, *answer: object) -> None:
        """Say whether the numbers given are right. Practice is not graded, so this never raises."""
        if not is_grading():
            report(self.key, try_answer(self.key, answer[0] if len(answer) == 1 else answer))

    def steps(self) -> None:
        """Show the working for these numbers."""
        showing.show_note(*(f"{n}. {step}" for n, step in enumerate(self.working, 1)))

    def _ipython_display_(self) -> None:
        """`practice` has shown the question already."""


def pose(name: str, seed: int | None = None) -> Practice:
    """Without a seed, no problem comes again until all the others have."""
    if lesson := lessons.offering("practice", name):
        problems = lesson.offers("practice")[name]
        if seed is None:
            before = _last_posed.get(name, random.SystemRandom().randrange(len(problems)))
            seed = _last_posed[name] = before + 1
        return Practice(*lesson.restore(problems[seed % len(problems)]))
    names = ", ".join(lessons.names("practice"))
    choices = f"Choose from: {names}." if names else "This lesson has none."
    raise LookupError(f"There is no practice for {name!r}. {choices}")


def practice(name: str, seed: int | None = None) -> Practice:
    """Pose a problem. Reply with its `check(answer)`; see it worked with its `steps()`."""
    if is_grading():  # where a lesson's drills are out of reach
        return Practice("", [], Key(name, "value", []))
    problem = pose(name, seed)
    problem.ask()
    return problem


def exact(number: float) -> str:
    return str(Fraction(float(number)).limit_denominator(10_000))


def listed(numbers: Iterable[float]) -> str:
    return f"({', '.join(f'{number + 0.0:g}' for number in numbers)})"
