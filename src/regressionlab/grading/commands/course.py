"""Open the course in the working folder, and speak to the instructor."""

import contextlib
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.apps.baseapp import NbGrader

from regressionlab.grading import Refusal
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import markbook
from regressionlab.grading.running.exam import Exam


def folders() -> Any:
    """nbgrader's `CourseDirectory`. Its `parent` has the other settings."""
    if not Path("nbgrader_config.py").exists():
        raise Refusal("Run this in the course's own folder, the one with nbgrader_config.py.")
    app = NbGrader(log_level=logging.WARNING)
    app.initialize([])
    return app.coursedir


def assignment(name: str) -> Assignment:
    """`name` may be a path, as a shell completes it."""
    return Assignment(folders(), Path(name).name)


@contextlib.contextmanager
def book_of(name: str) -> Iterator[markbook.MarkBook]:
    with markbook.opened(Exam(assignment(name))) as book:
        yield book


def say(text: str) -> None:
    """File names come from students, and must not steer the terminal."""
    print(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text))
