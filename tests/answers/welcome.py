from fractions import Fraction

import numpy as np
import sympy as sp

from tests.answers import right, slip, wrong

right("best_guess", 17, 17.0, Fraction(51, 3), np.mean([12, 15, 24]), sp.Integer(17), [17])
wrong("best_guess", 19, 17.1, "17")

c = sp.Symbol("c", real=True)
right("miss_derivative", 2 * (c - 12), sp.diff((12 - c) ** 2, c), sp.Derivative((12 - c) ** 2, c))
slip("miss_derivative", "sign", [2 * c - 24, 24 - 2 * c])
wrong("miss_derivative", 2 * c, 0, 2 * sp.Min(c, 60) - 24)

right("total_loss", lambda y, guess: sum((t - guess) ** 2 for t in y))
right("total_loss", lambda y, guess: (y - guess) @ (y - guess))
wrong("total_loss", lambda y, guess: np.abs(y - guess).sum())
wrong("total_loss", lambda y, guess: np.sum((y - int(guess)) ** 2))
wrong("total_loss", lambda y, guess: np.sum((np.unique(y) - guess) ** 2))
wrong("total_loss", lambda y, guess: np.sum((y[y > guess] - guess) ** 2))
slip("total_loss", "integers", lambda y, guess: np.sum((y - np.full_like(y, guess)) ** 2))
