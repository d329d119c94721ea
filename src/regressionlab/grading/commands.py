"""`regressionlab grade` and `regressionlab export`."""

import logging
import os
import re
from pathlib import Path
from typing import Any

from nbgrader.apps.baseapp import NbGrader
from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeFactory

from regressionlab.grading import Refusal
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.batch import Grader, exclusively
from regressionlab.grading.gradebook import marks
from regressionlab.grading.intake import placing
from regressionlab.grading.intake.rosters import Roster
from regressionlab.grading.returning import export as exporting
from regressionlab.grading.returning import feedback, report
from regressionlab.grading.running.exam import Exam
from regressionlab.grading.running.kernels.pool import Pool


def grade(
    name: str, source: Path | None, roster_file: Path | None, jobs: int | None, pool: Pool
) -> int:
    app, assignment = open_assignment(name)
    exam, roster = Exam(assignment), Roster.read(roster_file) if roster_file else None
    with exclusively(assignment):
        unplaced = placing.take_in(assignment, source, roster) if source else _collect(app, name)
    if not (students := assignment.students()) and not unplaced:
        raise Refusal(f"There are no submissions of {name}. Give a download with --from.")
    graded = Grader(parent=app, **({"jobs": jobs} if jobs else {})).grade(exam, students, pool=pool)
    with assignment.gradebook() as book:
        known = marks.of_class(assignment, book, exam=exam)
    feedback.write(assignment, known)
    page = report.write(assignment, known, unplaced)

    troubles = [f"{student}: {own.problem}" for student, own in known.items() if own.problem]
    fine = [own for own in known.values() if not own.problem]
    fresh = sum(not known[student].problem for student in graded)
    say(f"{name}: {fresh} graded, {len(fine) - fresh} unchanged, {len(troubles)} without a mark.")
    for trouble in (*troubles, *unplaced):
        say(f"  Needs attention: {trouble}")
    waiting: dict[tuple[str, str], list[str]] = {}
    for student, own in known.items():
        for mark in () if own.problem else own.marks.values():
            if mark.waits not in ("", marks.UNMARKED):
                waiting.setdefault((mark.question.name, mark.waits), []).append(student)
    for (question, reason), group in waiting.items():
        say(f"  {', '.join(group)}: {question} waits, as {reason}")
    say(f"Answers that wait for `regressionlab mark`: {sum(own.waiting for own in fine)}")
    say(f"Submissions with repairs or notes: {sum(bool(own.notes) for own in fine)}")
    say(f"Report, which lists them: {os.path.relpath(page)}")
    say(f"Feedback: {os.path.relpath(assignment.folder('feedback', '*'))}")
    return int(bool(troubles or unplaced))


def export(
    name: str | None,
    platform: str | None,
    roster_file: Path | None,
    column: str,
    target: Path | None,
) -> int:
    course, name = _open_course().coursedir, name and Path(name).name
    for line in exporting.export(course, name, platform, roster_file, column, target):
        say(line)
    return 0


def open_assignment(name: str) -> tuple[Any, Assignment]:
    app = _open_course()
    return app, Assignment(app.coursedir, Path(name).name)


def _open_course() -> Any:
    if not Path("nbgrader_config.py").exists():
        raise Refusal("Run this in the course's own folder, the one with nbgrader_config.py.")
    app = NbGrader(log_level=logging.WARNING)
    app.initialize([])
    return app


def _collect(app: Any, name: str) -> list[str]:
    app.coursedir.assignment_id = Path(name).name
    collect = ExchangeFactory(parent=app).Collect(
        coursedir=app.coursedir, authenticator=Authenticator(parent=app), parent=app
    )
    if Path(collect.root, app.coursedir.course_id, "inbound").exists():
        collect.start()
    return list(getattr(collect, "refused", []))


def say(text: str) -> None:
    """File names come from students, and must not steer the terminal."""
    print(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text))
