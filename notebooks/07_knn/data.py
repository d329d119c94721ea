"""Data of this lesson."""

from types import SimpleNamespace
from typing import Any

import numpy as np

__all__ = ["lattice"]

TIMES = np.linspace(-1.5, 1.5, 7)
LINES = {"line_a": (0, 1.2), "line_b": (1, -0.75), "line_c": (1, 1.6), "line_d": (0, -0.25)}
"""For each line, the coordinate that is held fixed, and its value."""


def along(fixed: int, at: float, times: Any) -> Any:
    return np.insert(np.c_[times], fixed, at, axis=1)


def lattice() -> SimpleNamespace:
    """`X`, the 25 points of the nearest-neighbours lesson, and their labels `y`."""
    rows = [
        [2, 1, 4, 6, 3],
        [-1, 0, 3, 2, 5],
        [-3, 1, -2, 4, 1],
        [-2, -5, 0, -1, 2],
        [-6, -3, -4, 1, -1],
    ]
    points = [(x1, x2) for x2 in range(2, -3, -1) for x1 in range(-2, 3)]
    return SimpleNamespace(X=np.array(points, dtype=float), y=np.ravel(rows).astype(float))
