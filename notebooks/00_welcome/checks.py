"""Exercises of 00_welcome."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp
from numpy.random import Generator

from regressionlab.checking import Case, Formula, Function, Slip, Step, Value
from regressionlab.checking.draws import numbers, other_units, with_integers

c = sp.symbols("c")


def _journeys(rng: Generator) -> Iterator[Case]:
    guess = float(rng.integers(10, 20))
    yield Case(y=guess + abs(numbers(rng, 3, low=1.2)) * [1, -1, 1], guess=guess)
    yield Case(y=np.array([guess - 1.5]), guess=guess + 1)
    case = Case(y=guess + np.append(numbers(rng, 5, decimals=0), [3, 3]), guess=guess + 0.5)
    yield from with_integers(case, "y")
    yield from other_units(case, "y", "guess", power=2)


def _total_loss_steps(y: Any, guess: float) -> Iterator[Step]:
    yield Step.of_either_sign("the misses", y - guess)
    yield Step("their squares", (y - guess) ** 2)


EXERCISES = [
    Value(
        "best_guess",
        slips=(
            Slip(
                "median",
                "That is the middle journey. Squaring makes the one long journey count for more.",
                answer=15,
            ),
            Slip(
                "total",
                "That is the three journeys added up. A guess is for one journey.",
                answer=12 + 15 + 24,
            ),
        ),
        hints=(
            "In the explorer, the best guess was 19. How is 19 related to those five journeys?",
            "The five journeys add up to 95 minutes. Do to the three what turns 95 into 19.",
        ),
    ),
    Formula(
        "miss_derivative",
        domain={"c": (-5, 30)},
        corners=({"c": -987.6}, {"c": 12345.6}),
        slips=(
            Slip(
                "sign",
                "The chain rule brings in the derivative of the inside. Does `12 - c` rise with c?",
                answer=2 * (12 - c),
            ),
        ),
        hints=(
            "It is a square of something, so use the chain rule.",
            "The derivative of u² is 2u times the derivative of u. Here u is `12 - c`.",
        ),
    ),
    Function(
        "total_loss",
        cases=_journeys,
        steps=_total_loss_steps,
        slips=(
            Slip(
                "mean",
                "Your result is the expected one divided by the number of journeys. "
                "Is this a sum or a mean?",
                answer=lambda y, guess: np.mean((y - guess) ** 2),
            ),
            Slip(
                "squared last",
                "Misses above and below the guess cancel in your result. Square before adding.",
                answer=lambda y, guess: np.sum(y - guess) ** 2,
            ),
        ),
        hints=(
            "`y - guess` gives all the misses at once, as an array.",
            "`** 2` squares each entry of an array, and `np.sum` adds the entries up.",
        ),
    ),
]
