"""Random inputs that are well posed, and short enough to read when a check shows them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from regressionlab.checking.key import WHOLE, Case
from regressionlab.checking.symptoms import flat


def numbers(
    rng: Generator, shape: Any = None, low: float = 0.5, high: float = 3, decimals: int = 1
) -> Any:
    """Numbers of either sign, whose size is between `low` and `high` before it is rounded."""
    drawn = np.round(rng.uniform(low, high, shape), decimals) * (
        2 * rng.integers(2, size=shape) - 1
    )
    return float(drawn) if shape is None else drawn + 0.0


def between(rng: Generator, low: float, high: float) -> float:
    return round(float(rng.uniform(low, high)), 2)


def distinct(rng: Generator, count: int) -> Any:
    """Different halves of whole numbers, in no order, with a mean well away from 0."""
    while True:
        x = rng.choice(np.arange(-count, 2 * count + 3), count, replace=False) / 2
        if abs(x.mean()) > 0.3:
            return x


def matrix(rng: Generator, rows: int, columns: int, condition: float = 8, decimals: int = 1) -> Any:
    """A matrix of full rank, whose condition number is below `condition`."""
    while True:
        X = numbers(rng, (rows, columns), low=0.2, decimals=decimals)
        if np.linalg.cond(X) < condition:
            return X


def with_ones(X: Any) -> Any:
    return np.column_stack([np.ones(len(X)), X])


def orthogonal_to(X: Any, vector: Any) -> Any:
    """The part of `vector` that no combination of the columns of `X` can explain."""
    return vector - X @ np.linalg.lstsq(X, vector)[0]


def with_integers(case: Case, *names: str) -> tuple[Case, Case]:
    """A case whose inputs `names` are whole, and its twin, where they are integer arrays."""
    integers = {name: case.inputs[name].astype(int) for name in names}
    return case, Case(case.expected, about=WHOLE, facts=case.facts, **case.inputs | integers)


def other_units(case: Case, *names: str, power: int = 1, inverse: str = "") -> Iterator[Case]:
    """A case twice more, with the inputs `names` rescaled, and `inverse` the opposite way.

    The result scales as their `power`, and must not be near 0. First it is about 3e-8, which the
    tolerance tells from 0, so that rounding fails on every draw or on none. Then it is about 3e7.
    """
    for size in (3e-8, 3e7):
        yield Rescaled(case, names, power, inverse, size)


class Rescaled(Case):
    """A case whose units wait to be chosen until the model answer has given its result."""

    def __init__(
        self, case: Case, names: tuple[str, ...], power: int, inverse: str, size: float
    ) -> None:
        super().__init__(case.expected, **case.inputs)
        self._names, self._power, self._inverse, self._size = names, power, inverse, size

    def in_units_for(self, result: Any) -> Case:
        largest = np.abs(flat(result)).max()
        unit = float(f"{(self._size / largest) ** (1 / self._power):.1e}")
        scaled = {name: self.inputs[name] * unit for name in self._names}
        if self._inverse:
            scaled[self._inverse] = self.inputs[self._inverse] / unit
        expected = None if self.expected is None else _times(self.expected, unit**self._power)
        about = f"the values in `{self._names[0]}` are very {'small' if unit < 1 else 'large'}"
        return Case(expected, about=about, **self.inputs | scaled)


def _times(result: Any, factor: float) -> Any:
    return tuple(part * factor for part in result) if isinstance(result, tuple) else result * factor
