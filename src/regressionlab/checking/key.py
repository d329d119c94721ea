"""What the judge knows of an exercise: one draw of its cases, and the results that they give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from regressionlab.checking.plain import Task

WHOLE = "the numbers are stored as integers"
"""What a case is about, if it repeats the one before it with arrays of integers."""


class Case:
    """Inputs for an answer, with what only the judge needs.

    `Case(x=x, y=y)` tries `answer(x, y)`, and expects what the model answer gives. `Case(3.0, x=x)`
    expects 3.0 instead. `about` finishes the sentence "In this case ...", and `facts` is any plain
    data that the exercise's `accepts` or a slip's `when` needs.
    """

    def __init__(
        self, expected: Any = None, /, *, about: str = "", facts: Any = None, **inputs: Any
    ) -> None:
        self.expected = expected
        self.about = about
        self.facts = facts
        self.inputs = inputs
        # Once judged: for each input that is a function, the arguments of its first calls.
        self.asked: dict[str, list[Any]] = {}

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["inputs"][name]
        except KeyError:
            raise AttributeError(name) from None


Test = Callable[[Case, Any], Any]
"""Says whether a result, the second argument, has some property on a case."""
Picture = Callable[[Any, Case, Any], str]
"""Draws a case and a wrong result on some axes, and returns the alt text."""
Remark = Callable[[Case, Any], str]
"""Says how a result stands, where no one result is the right one."""


@dataclass
class Step:
    """A value that most solutions pass through, such as `Step("the misses", y - guess)`.

    `also` has other forms that are as good, such as a mean in place of a sum.
    """

    sentence: str
    value: Any
    also: tuple[Any, ...] = ()
    either_sign: bool = False

    @classmethod
    def of_either_sign(cls, sentence: str, value: Any) -> "Step":
        return cls(sentence, value, either_sign=True)

    @property
    def forms(self) -> tuple[Any, ...]:
        return self.value, *self.also, *([-self.value] if self.either_sign else [])


@dataclass
class KnownSlip:
    """A slip without its code.

    For each case, `results` lists what the slip's versions give. It holds `None` for a case that
    says nothing about this slip.
    """

    name: str
    message: str
    results: list[list[Any] | None]
    when: Test | None = None
    raises: tuple[str, ...] = ()


@dataclass
class Key:
    """`kind` is "function", "formula", "value" or "choice". Most fields are as in `exercise`."""

    name: str
    kind: str
    cases: list[Case]
    hints: tuple[str, ...] = ()
    slips: list[KnownSlip] = field(default_factory=list)
    accepts: Test | None = None
    picture: Picture | None = None
    tolerance: float = 1e-6
    any_length: bool = False
    allows: tuple[str, ...] = ()
    ruled_out: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    questions: list[dict[str, str]] = field(default_factory=list)  # options, sealed objections
    steps: list[list[Step]] = field(default_factory=list)  # for each case; a large one has none
    remark: Remark | None = None

    def task(self) -> Task:
        inputs = [case.inputs for case in self.cases if self.kind in ("function", "formula")]
        return Task(self.kind, inputs, self.allows, self.ruled_out)
