"""What the checks of 11_real_data do with a student's result. Students get this file."""

from typing import Any

import numpy as np
from numpy.linalg import norm

from regressionlab.checking import Case
from regressionlab.checking.forms import alike

from .data import PASS_MARK, SPECIES


def is_the_whole_matrix(case: Case, got: Any) -> bool:
    return got.shape == (len(case.X), len(case.X)) and alike(np.diag(got), case.expected)


def changes_nothing(case: Case, v: Any) -> Any:
    one_bird_of_each = np.column_stack([np.ones(3), np.eye(3)])
    return 0 < abs(v).max() < np.inf and abs(one_bird_of_each @ v).max() < 0.005 * abs(v).max()


def what_it_changes(case: Case, v: Any) -> str:
    changes = v[0] + v[1:]
    worst = int(np.argmax(abs(changes)))
    return (
        f"Adding this changes the prediction for {SPECIES[worst]} by {changes[worst]:g}. "
        "Each row of X, times your numbers, must come to 0."
    )


def are_all_alike(case: Case, v: Any) -> Any:
    return v[0] != 0 and np.ptp(v) == 0


def _rmse(case: Case, predictions: Any) -> Any:
    return norm(predictions - case.expected) / np.sqrt(len(predictions))


def beats_the_pass_mark(case: Case, predictions: Any) -> Any:
    return _rmse(case, predictions) < PASS_MARK


def the_score(case: Case, predictions: Any) -> str:
    score = _rmse(case, predictions)
    return f"Its RMSE on unseen birds is {score:.0f} g, and the pass mark is {PASS_MARK} g."


def is_shifted(case: Case, predictions: Any) -> Any:
    misses = predictions - case.expected
    return misses.std() < 0.9 * PASS_MARK and abs(misses.mean()) > PASS_MARK


def is_too_far_off(case: Case, predictions: Any) -> Any:
    is_in_form = predictions.shape == case.expected.shape
    return is_in_form and PASS_MARK <= _rmse(case, predictions) < 1.1 * case.expected.std()


def draw_misses(axes: Any, case: Case, predictions: Any) -> str:
    for name, marker in zip(SPECIES, "o^s", strict=True):
        rows = case.new_kinds[:, 0] == name
        axes.plot(predictions[rows], (case.expected - predictions)[rows], marker, ms=3, label=name)
    axes.axhline(0, color="grey", linewidth=1)
    title = f"RMSE {_rmse(case, predictions):.0f} g"
    axes.set(xlabel="your prediction (g)", ylabel="residual (g)", title=title)
    return f"Your residuals on the unseen birds, by species. {title}."
