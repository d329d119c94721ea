"""`regressionlab grade`."""

import os
from collections import defaultdict
from pathlib import Path

from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeFactory

from regressionlab.grading import Refusal
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.batch import Grader, exclusively
from regressionlab.grading.commands import course
from regressionlab.grading.commands.course import say
from regressionlab.grading.gradebook.marks import Marks
from regressionlab.grading.intake import hand_ins, taking_in
from regressionlab.grading.intake.roster_links import RosterLinks
from regressionlab.grading.intake.rosters import Roster
from regressionlab.grading.returning import feedback, report
from regressionlab.grading.running.kernels.pool import Pool


def run(
    name: str, source: Path | None, roster_file: Path | None, jobs: int | None, pool: Pool
) -> int:
    with course.book_of(name) as book:
        assignment = book.assignment
        roster = Roster.read(roster_file) if roster_file else None
        with exclusively(assignment):
            unplaced = (
                taking_in.take_in(assignment, source, roster) if source else _collect(assignment)
            )
        students = assignment.students()
        if not (students or unplaced or book.students()):
            raise Refusal(f"There are no submissions of {name}. Give a download with --from.")
        if roster:
            links = RosterLinks(assignment, students, roster)
            links.take_listings()
            report.note_absent(book, links)
        report.note_unplaced(book, unplaced)
        grader = Grader(parent=assignment.course.parent)
        grader.jobs = jobs or grader.jobs
        graded = grader.grade(book, students, pool=pool)
        known = book.of_class()
        feedback.write(assignment, known)
        page = report.write(book, known)
    troubles = [f"{student}: {own.problem}" for student, own in known.items() if own.problem]
    fine = {student: own for student, own in known.items() if not own.problem}
    fresh = len(fine.keys() & graded)
    say(f"{name}: {fresh} graded, {len(fine) - fresh} unchanged, {len(troubles)} without a mark.")
    for trouble in (*troubles, *unplaced):
        say(f"  Needs attention: {trouble}")
    _say_who_waits(fine)
    if drafts := [student for student in fine if hand_ins.current(assignment, student).is_draft]:
        say(f"  Graded, though only a draft on Moodle: {', '.join(drafts)}")
    say(f"Answers that wait for `regressionlab mark`: {sum(own.waiting for own in fine.values())}")
    say(f"Submissions with repairs or notes: {sum(bool(own.notes) for own in fine.values())}")
    say(f"Report, which lists them: {os.path.relpath(page)}")
    say(f"Feedback: {os.path.relpath(assignment.folder('feedback', '*'))}")
    return int(bool(troubles or unplaced))


def _collect(assignment: Assignment) -> list[str]:
    """From nbgrader's exchange. Return a sentence for each submission that was refused."""
    folders, app = assignment.course, assignment.course.parent
    folders.assignment_id = assignment.name
    collect = ExchangeFactory(parent=app).Collect(
        coursedir=folders, authenticator=Authenticator(parent=app), parent=app
    )
    if Path(collect.root, folders.course_id, "inbound").exists():
        collect.start()
    return list(getattr(collect, "refused", []))


def _say_who_waits(known: dict[str, Marks]) -> None:
    """One line for each question and reason."""
    waiting = defaultdict(list)
    for student, own in known.items():
        for mark in own.waiting_for_a_reason:
            waiting[mark.question.name, mark.waits].append(student)
    for (question, reason), students in waiting.items():
        say(f"  {', '.join(students)}: {question} waits, as {reason}")
