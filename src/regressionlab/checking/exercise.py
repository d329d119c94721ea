"""What an author writes in a lesson's `checks.py`. Students get a `Key` that is made from it."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from types import SimpleNamespace
from typing import Any

from numpy.random import Generator

from regressionlab.checking.key import Case, Picture, Remark, Step, Test

model = SimpleNamespace()
"""The master's answers, as in `model.mse(y, y_hat)`. It is filled in before `checks.py` runs."""


def _line_that_declares_it() -> str:
    frame = sys._getframe(2)
    return f"{frame.f_code.co_filename}, line {frame.f_lineno}"


@dataclass(frozen=True)
class Slip:
    """A known mistake. `answer` is the wrong answer itself, and `also` holds other versions of it.

    It is named when a student's results are those of `answer`. With `when`, it is named when that
    is true of every failing result, and `answer` is an example. A case counts neither way if
    `despite(case)` is true, if `when` gives `None`, or if it raised one of `raises`.
    """

    name: str
    message: str
    _: KW_ONLY
    answer: Any
    also: tuple[Any, ...] = ()
    when: Test | None = None
    despite: Callable[[Case], Any] | None = None
    raises: tuple[str, ...] = ()
    place: str = field(default_factory=_line_that_declares_it)


@dataclass(frozen=True)
class Problem:
    """A by-hand exercise with fresh numbers, for `practice`. The last fields are as in `Value`."""

    question: str
    answer: Any
    working: list[str]
    _: KW_ONLY
    slips: tuple[Slip, ...] = ()
    parts: tuple[str, ...] = ()
    picture: Picture | None = None
    given: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Exercise:
    """What the four kinds of answer share.

    A result is right when it has the form of the model answer's and is close to it, or, where
    `accepts` is given, when that says so. `remark` then tells the student how theirs stands.
    """

    name: str
    hints: tuple[str, ...]
    slips: tuple[Slip, ...] = ()
    accepts: Test | None = None
    picture: Picture | None = None
    practice: Callable[[Generator], Problem] | None = None
    remark: Remark | None = field(default=None, kw_only=True)
    place: str = field(default_factory=_line_that_declares_it)


@dataclass(frozen=True, kw_only=True)
class Function(Exercise):
    """A Python function. `cases` yields the smallest case first."""

    cases: Callable[[Generator], Iterable[Case]]
    steps: Callable[..., Iterable[Step]] | None = None  # takes the answer's own arguments
    tolerance: float = 1e-6
    any_length: bool = False  # how many rows come back is part of the answer, not of its form
    allows: tuple[str, ...] = ()  # libraries that other exercises rule out
    ruled_out: tuple[str, ...] = ()  # pandas, or SciPy routines that would do the whole job


@dataclass(frozen=True, kw_only=True)
class Formula(Exercise):
    """A SymPy expression, or the lines of a derivation, equal to the model on the `domain`."""

    domain: dict[str, tuple[float, float]]
    counts: tuple[str, ...] = ()  # the symbols that stand for whole numbers
    corners: tuple[dict[str, float], ...] = ()  # points to try besides, where pieces meet


@dataclass(frozen=True, kw_only=True)
class Value(Exercise):
    """Numbers worked out by hand. In a slip's answer, `...` stands for any entry."""

    parts: tuple[str, ...] = ()  # names for the entries
    given: dict[str, Any] = field(default_factory=dict)  # the prompt's data, for the picture


@dataclass(frozen=True, kw_only=True)
class Choice(Exercise):
    """One pick for each question, which maps its wrong options to what is wrong with them.

    An option that maps to `None` is right, as the model's pick is.
    """

    questions: tuple[dict[str, str | None], ...]


@dataclass(frozen=True)
class Borrowed:
    lesson: str
    name: str
    place: str = field(default_factory=_line_that_declares_it)


borrow = Borrowed
"""`borrow("01_least_squares", "mse")` stands for that lesson's exercise, as it is at the time."""


@dataclass(frozen=True)
class Recipe:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


def made_by(function: Callable[..., Any], *arguments: Any) -> Any:
    """Stands for `function(*arguments)`, where that is too large to store, or is not plain data."""
    return Recipe(function, arguments)
