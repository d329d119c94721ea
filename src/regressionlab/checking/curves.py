"""Callable inputs. A curve travels as a name and arrays, and is evaluated where the answer runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

MODELS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "growth": ("p[0] * exp(p[1] * x)", lambda p, x: p[0] * np.exp(p[1] * x)),
    "saturation": ("p[0] * x / (p[1] + x)", lambda p, x: p[0] * x / (p[1] + x)),
    "decay": ("p[0] * exp(-p[1] * x) + p[2]", lambda p, x: p[0] * np.exp(-p[1] * x) + p[2]),
    "arctan": (
        "arctan(p[0] + x) + arctan(p[1] - x)",
        lambda p, x: np.arctan(p[0] + x) + np.arctan(p[1] - x),
    ),
}


@dataclass
class Curve:
    """The residuals of a model on data, or their Jacobian, as a function of the parameters."""

    model: str
    x: Any
    y: Any
    origin: Any = 0.0  # moves the whole problem, without making it any easier or harder
    jacobian: bool = False
    visited: list[Any] = field(default_factory=list)  # where the Jacobian was first asked for

    def __call__(self, p: Any) -> Any:
        predict = MODELS[self.model][1]
        p = np.asarray(p, dtype=float).ravel() - self.origin
        if not self.jacobian:
            return self.y - predict(p, self.x)
        if len(self.visited) < 50:
            self.visited.append(p + self.origin)
        # A tiny imaginary step differentiates to full precision.
        steps = 1e-30j * np.eye(len(p))
        return np.transpose([-predict(p + step, self.x).imag * 1e30 for step in steps])

    def __str__(self) -> str:
        if self.jacobian:
            return "the Jacobian of those residuals"
        formula = MODELS[self.model][0]
        for j, shift in enumerate(np.ravel(self.origin)):
            formula = formula.replace(f"p[{j}]", f"(p[{j}] - {shift:g})") if shift else formula
        data = f"x = {self.x.tolist()}\ny = {self.y.round(8).tolist()}"
        return f"y - ({formula}), where\n{data}"
