"""Explorers for 00_welcome."""

import math

import numpy as np

from regressionlab.explorers.canvas import Canvas, panel
from regressionlab.explorers.controls import slider
from regressionlab.explorers.picture import BLUE, INK, RED, style
from regressionlab.explorers.shapes import segments

__all__ = ["one_guess"]


@style()
def one_guess() -> None:
    """One number as the prediction for five bus journeys, beside its loss."""
    day, minutes = np.arange(1, 6), np.array([14, 22, 17, 25, 17])
    guesses = np.linspace(10, 30, 100)
    canvas = Canvas(
        "Five journey times with a level line for the guess, beside the loss of every guess.",
        panel("day", (0.5, 5.5), "journey (minutes)", (9, 31), xticks=day),
        panel("guess (minutes)", (10, 30), "loss: sum of squared misses", (0, 700)),
    )

    def loss_of(guess: float) -> float:
        return math.dist(minutes, [guess] * 5) ** 2

    data, bowl = canvas.axes
    data.plot(day, minutes, "o", color=INK, label="journeys")
    bowl.plot(guesses, list(map(loss_of, guesses)), color=INK)
    misses = canvas.line(data, ":", color=RED, label="misses")
    level = canvas.line(data, color=BLUE, label="your guess")
    marker = canvas.line(bowl, "o", color=BLUE, markersize=9)

    def update(guess: float) -> str:
        loss = loss_of(guess)
        level.set_data([0.5, 5.5], [guess, guess])
        misses.set_data(*segments(day, minutes, day, guess))
        marker.set_data([guess], [loss])
        return f"Guessing {guess:g} minutes gives a loss of {loss:.2f}."

    canvas.show(update, guess=slider("guess", 10, 30, 0.5, 13))
