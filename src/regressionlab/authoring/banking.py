"""Make a lesson's bank: the keys of the exercises that its masters check, and their practice."""

import hashlib
import json
import re
import sys
import zlib
from typing import Any

import numpy as np

from regressionlab import bank, checking, sources
from regressionlab.authoring import model_answers, proving
from regressionlab.authoring.compiling import Compiler
from regressionlab.authoring.model_answers import Asked
from regressionlab.bank_cache import Order
from regressionlab.checking import Key
from regressionlab.checking.exercise import Borrowed, Exercise
from regressionlab.checking.watching import LIBRARIES
from regressionlab.lessons import Lesson, LessonError

PROBLEMS = 24
"""Of each drill."""


def compile_lesson(lesson: Lesson, order: Order) -> bank.Data:
    if (drills := lesson.folder / "drills.py").exists() and b"DRILLS" in drills.read_bytes():
        raise LessonError(f"{drills}: drills now live beside their exercises.")
    asked, defined = model_answers.asked_by(lesson, order.hiding)
    vars(checking.model).update(defined | {name: one.answer for name, one in asked.items()})
    declared = _declared(lesson)
    for name in asked.keys() - declared.keys():
        raise LessonError(f"{asked[name].place}: checks.py has no exercise called {name!r}.")

    data = bank.empty()
    for name, exercise in declared.items():
        if order.only and name != order.only:
            continue
        if isinstance(exercise, Borrowed):
            _add_borrowed(data, lesson, exercise, order, asked.get(name))
        else:
            _add_own(data, lesson, exercise, order, asked.get(name))
        if name in asked:
            _match_the_prompt(lesson.restore(data["exercises"][name][0]), asked[name])
        if name in asked and asked[name].is_hidden:
            data["hidden"].append(name)
        else:
            _require_public_code(
                [data[part].get(name) for part in ("exercises", "practice")], exercise
            )
    return data


def _declared(lesson: Lesson) -> dict[str, Exercise | Borrowed]:
    sys.dont_write_bytecode = True  # Python would miss an edit in the same second, of the same size
    listed = getattr(lesson.module("checks"), "EXERCISES", None)
    sys.dont_write_bytecode = False
    is_a_list = isinstance(listed, list | tuple)
    if not (is_a_list and all(isinstance(item, Exercise | Borrowed) for item in listed or ())):
        lines = (path := lesson.folder / "checks.py").read_text("utf-8").splitlines()
        line = max(
            (n for n, text in enumerate(lines, 1) if "EXERCISES" in text), default=len(lines)
        )
        raise LessonError(f"{path}, line {line}: `EXERCISES` must be a list of exercises.")
    declared: dict[str, Exercise | Borrowed] = {}
    for exercise in listed or ():
        if declared.setdefault(exercise.name, exercise) is not exercise:
            raise LessonError(f"{exercise.place}: two exercises are called {exercise.name!r}.")
    return declared


def _add_own(
    data: bank.Data, lesson: Lesson, exercise: Exercise, order: Order, asked: Asked | None
) -> None:
    name, compiler = exercise.name, Compiler(lesson, exercise)
    if asked:
        draws, rules = [], []
        for number, seed in enumerate(order.seeds if compiler.has_draws else order.seeds[:1]):
            rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
            stored, rule = compiler.key(asked, rng, prove=number < order.proven)
            draws.append(stored)
            rules.append(rule)
        data["exercises"][name], data["rules"][name] = draws, _digest(rules)
    if exercise.practice:
        problems = (exercise.practice(np.random.default_rng(seed)) for seed in range(PROBLEMS))
        data["practice"][name] = [compiler.practice(problem) for problem in problems]


def _add_borrowed(
    data: bank.Data, lesson: Lesson, borrowed: Borrowed, order: Order, asked: Asked | None
) -> None:
    name, lender = borrowed.name, Lesson(lesson.folder.parent / borrowed.lesson)
    if not (lender.folder / "checks.py").is_file():
        raise LessonError(f"{borrowed.place}: there is no lesson {borrowed.lesson!r} beside this.")
    if lesson.folder in sources.folders(lender.folder):
        raise LessonError(f"{borrowed.place}: {lender.name} borrows from {lesson.name} in turn.")
    lent = lender.bank(order)
    if name not in lent["exercises"]:
        raise LessonError(f"{borrowed.place}: the master of {lender.name} checks no {name!r}.")
    for part in ("exercises", "rules", "practice") if asked else ("practice",):
        if name in lent[part]:
            data[part][name] = lent[part][name]
    if asked:
        proving.prove_model(lesson.restore(lent["exercises"][name][0]), asked, borrowed.place)


def _match_the_prompt(key: Key, asked: Asked) -> None:
    """Students cannot know of a rule that only `checks.py` states."""
    for field, names in (("allows", key.allows), ("rules out", key.ruled_out)):
        for name in names:
            words = {name, LIBRARIES.get(name, name)}
            if not any(re.search(rf"\b{re.escape(word)}\b", asked.prompt) for word in words):
                raise LessonError(
                    f"{asked.place}: {key.name} {field} {name}, which its prompt does not mention. "
                    "Say so in the text above the answer."
                )


def _require_public_code(stored: Any, exercise: Exercise | Borrowed) -> None:
    for _, module in bank.modules_used(stored):
        if module not in ("public", "data"):
            raise LessonError(
                f"{exercise.place}: {exercise.name} needs code from {module}.py on the student's "
                "side. Move its `accepts`, `picture`, `when` or `made_by` function to public.py."
            )


def _digest(stored: Any) -> str:
    """To six digits, so that the last bits of a library's arithmetic do not count."""
    rounded = json.loads(json.dumps(stored), parse_float=lambda x: f"{round(float(x), 10) + 0:.6g}")
    return hashlib.sha256(json.dumps(rounded).encode()).hexdigest()[:20]
