"""The exercises: one module for each notebook, with a list called `EXERCISES`."""

import functools
import importlib
from types import ModuleType

from regressionlab.checking import Exercise

TOPICS = (
    "00_welcome",
    "01_least_squares",
    "02_normal_equations",
    "03_gradient_descent",
    "04_ridge_lasso",
    "05_logistic_loss",
    "06_gauss_newton",
    "07_knn",
    "08_regression_trees",
    "09_duplicate_hash",
)


def module_of(topic: str, package: str = __name__) -> ModuleType:
    return importlib.import_module(f"{package}.{topic.partition('_')[2]}")


@functools.cache
def of_topic(topic: str) -> dict[str, Exercise]:
    return {exercise.name: exercise for exercise in module_of(topic).EXERCISES}


def topic_of(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError('The name of the exercise comes first, in quotes: check("mse", mse).')
    for topic in TOPICS:
        if name in of_topic(topic):
            return topic
    import difflib

    names = [known for topic in TOPICS for known in of_topic(topic)]
    guess = "".join(f" Did you mean {m!r}?" for m in difflib.get_close_matches(name, names, 1))
    raise LookupError(f"There is no exercise called {name!r}.{guess}")


def find(name: str) -> Exercise:
    return of_topic(topic_of(name))[name]
