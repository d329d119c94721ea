"""No function that students get would pass a check, if one of them pasted it in."""

import inspect
from dataclasses import replace

import pytest

from regressionlab import handouts, lessons
from regressionlab.checking import draws, forms, judge, run
from tests.masters import solutions


def functions_that_students_get():
    parts = [name.removesuffix(".py") for name in handouts.PUBLIC_MODULES]
    modules = [lesson.module(part) for lesson in lessons.installed().values() for part in parts]
    for module in (draws, forms, *filter(None, modules)):
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and name not in getattr(
                module, "__all__", ()
            ):
                yield function


def passes_when_pasted(key, function):
    for count in (1, 6):
        few = replace(key, cases=key.cases[:count], slips=[])
        outcome = run(few.task(), function)
        outcome.library = ""  # a pasted copy is the student's own code
        if not judge(few, outcome).right:
            return False
    return True


@pytest.mark.parametrize("topic", lessons.installed())
def test_nothing_to_paste(topic):
    lesson, public = lessons.installed()[topic], list(functions_that_students_get())
    for key in map(lesson.key, lesson.exercises):
        if key.kind == "function":
            candidates = (solutions(topic)[key.name], *public)
            assert [f for f in candidates if passes_when_pasted(key, f)] == [candidates[0]], (
                key.name
            )
