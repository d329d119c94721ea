"""`practice`: a by-hand exercise again, with fresh numbers. A notebook's module lists `DRILLS`."""

import numpy as np

from regressionlab import exercises
from regressionlab.drills.problem import Problem

_TOPICS = (
    "01_least_squares",
    "02_normal_equations",
    "04_ridge_lasso",
    "05_logistic_loss",
    "07_knn",
    "08_regression_trees",
)


def pose(name: str, seed: int | None = None) -> Problem:
    names = []
    for topic in _TOPICS:
        drills = exercises.module_of(topic, __name__).DRILLS
        if name in drills:
            problem: Problem = drills[name](np.random.default_rng(seed))
            return problem
        names += drills
    raise LookupError(f"There is no practice for {name!r}. Choose from: {', '.join(names)}.")


def practice(name: str, seed: int | None = None) -> Problem:
    """Pose a problem. Reply with its `check(answer)`; see it worked with its `steps()`."""
    problem = pose(name, seed)
    problem.ask()
    return problem
