"""`progress`: how a notebook stands, and what to do next."""

import json
import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regressionlab import lessons, stubs
from regressionlab.checking import Key, Status, Verdict, showing, try_answer
from regressionlab.tutor import checked, is_grading

_CHECK = re.compile(r"""^\s*(?:\w+\.)?check\(\s*["'](\w+)["']""", re.M)


@dataclass
class Asked:
    """What a notebook's file asks. `written` says of each such answer whether it is there."""

    path: Path
    names: list[str] = field(default_factory=list)
    written: dict[str, bool] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)  # plain nbgrader tests, and tasks
    ran: set[tuple[int, str]] = field(default_factory=set)  # each cell's count and text, as saved


def progress() -> None:
    """List what this notebook asks, how each answer stands, and what to do next."""
    if is_grading():
        return
    scope = sys._getframe(1).f_globals
    saved = _saved(scope)
    if (lesson := _lesson(saved, scope)) is None:
        showing.show_note("No answers yet. Run the cells of a lesson, then try this again.")
        return
    originals = filter(None, map(_read, lesson.notebooks()))
    asked = saved or max(originals, key=lambda a: len(scope.keys() & a.names), default=None)
    asked = asked or Asked(lesson.folder, lesson.exercises)
    names = [name for name in dict.fromkeys(asked.names) if name in lesson.exercises]
    if names and not checked and scope.keys().isdisjoint(names):
        showing.show_note(
            "No answer has been run since this kernel started. "
            "Choose Run → Run All Cells, and then read this again."
        )
        return
    standings = [_standing(lesson.key(name), scope) for name in names]
    left = [verdict for verdict, _ in standings if not verdict.right]
    lines = [f"{lesson.name}: {len(names) - len(left)} of {len(names)} answers are right."]
    lines += [showing.headline(verdict) + note for verdict, note in standings]
    for name, is_there in asked.written.items():
        sign, state = ("✎", "written") if is_there else ("○", "not written yet")
        lines.append(f"{sign} `{name}`: {state}" if saved else f"? `{name}`: a written answer")
    lines += [f"? `{name}`: has no check, so read its cell" for name in asked.others]
    if saved and saved.written:
        lines.append(f"Written answers are read from `{saved.path.name}`, as it was last saved.")
    showing.show_note(*lines, _next_step(left, saved, asked))


def _standing(key: Key, scope: dict[str, Any]) -> tuple[Verdict, str]:
    """As in grading, an answer counts if it was right at its check, or is right now."""
    answer, before = checked.get(key.name, (..., None))
    now = try_answer(key, scope.get(key.name, answer))
    if before and before.right and not now.right:
        return before, " at its check, but changed since. If you edited it, run the check again."
    return now, ""


def _next_step(left: list[Verdict], saved: Asked | None, asked: Asked) -> str:
    if left and left[0].status is Status.NOT_ATTEMPTED:
        return f"Next: write `{left[0].name}`, or run its cell if it is written already."
    if left:
        return f'Next: read the check of `{left[0].name}`, or try `hint("{left[0].name}")`.'
    if not saved and (asked.written or asked.path.is_dir()):
        return (
            "Next: look for any cell that still says YOUR ANSWER HERE, as written answers cannot "
            "be read from here. Hand in once there is none."
        )
    if blank := [name for name, is_there in asked.written.items() if not is_there]:
        return f"Next: write `{blank[0]}` in its cell, save the notebook, and run this again."
    if asked.written:
        return "Next: save, and hand in. Your instructor marks what you wrote."
    return "Next: save, and hand in."


def _lesson(saved: Asked | None, scope: dict[str, Any]) -> lessons.Lesson | None:
    if certain := lessons.own():
        return certain
    stated = (*(saved.names if saved else ()), *reversed(checked))
    if not stated and Path.cwd().name in lessons.installed():
        return lessons.installed()[Path.cwd().name]
    return next(
        filter(None, (lessons.offering("exercises", name) for name in stated or scope)), None
    )


def _saved(scope: dict[str, Any]) -> Asked | None:
    """The running notebook's file. A kernel is told its name at the start, if at all."""
    told = scope.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    here = [asked for asked in map(_read, Path().glob("*.ipynb")) if asked and asked.names]
    if told and (found := _read(Path(told)) or _read(Path(Path(told).name))):
        # It may have been renamed since, and a fresh copy put under its old name.
        ran = set(enumerate(text.strip() for text in scope.get("In", ())))
        copies = [asked for asked in here if asked.names == found.names]
        return max([found, *copies], key=lambda asked: len(asked.ran & ran))
    fitting = [asked for asked in here if checked and checked.keys() <= set(asked.names)]
    return fitting[0] if len(fitting) == 1 else None


def _read(path: Path) -> Asked | None:
    asked = Asked(path)
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    for number, cell in enumerate(cells, 1):
        source, metadata = "".join(cell["source"]), cell.get("metadata", {})
        role = metadata.get("nbgrader", {})
        name = role.get("grade_id", f"cell {number}")
        if count := cell.get("execution_count"):
            asked.ran.add((count, source.strip()))
        checks = _CHECK.findall(source) if cell["cell_type"] == "code" else []
        if role.get("solution") and role.get("grade") or source.strip() == "YOUR ANSWER HERE":
            is_there = stubs.is_written(source, metadata.get(stubs.BLANK))
            asked.written[name] = is_there or asked.written.get(name, False)
        elif role.get("solution"):
            asked.names.append(name)
        elif (role.get("grade") or role.get("task")) and not checks:
            asked.others.append(name)
        asked.names += checks
    return asked
