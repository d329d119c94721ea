"""`regressionlab due`: set an assignment's due date, or give one student an extension."""

from regressionlab.grading import Refusal
from regressionlab.grading.commands import course
from regressionlab.grading.commands.course import say
from regressionlab.grading.gradebook import time_zones
from regressionlab.grading.gradebook.markbook import MarkBook
from regressionlab.grading.intake import names


def run(name: str, time: str, who: str | None) -> int:
    with course.book_of(name) as book:
        when = time_zones.in_utc(time, book.clock.zone)
        student = None if who is None else _student(book, who)
        book.set_due_date(when, student)
        known = book.of_class()
    for_whom = f" for {student}" if student else ""
    say(f"{book.assignment.name} is due{for_whom} at {when:%Y-%m-%d %H:%M} UTC.")
    if penalised := [student for student, own in known.items() if own.penalty.points]:
        say(f"Those who now have a late penalty: {', '.join(penalised)}")
    return 0


def _student(book: MarkBook, who: str) -> str:
    """By their id in the gradebook, or by a name that one student has."""
    people = book.gradebook.students
    if who in {*book.students(), *(person.id for person in people)}:
        return who
    namesakes = [
        str(person.id)
        for person in people
        if names.letters(f"{person.first_name or ''}{person.last_name or ''}") == names.letters(who)
    ]
    if len(namesakes) > 1:
        raise Refusal(f"{who!r} could be {' or '.join(namesakes)}. Give the id.")
    if not namesakes:
        raise Refusal(
            f"No student has the id or name {who!r}. If they have handed in nothing so far, "
            "give the extension after you have graded their work."
        )
    return namesakes[0]
