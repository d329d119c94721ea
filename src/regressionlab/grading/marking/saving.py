"""Store a marker's change. One that cannot count is held back, for the instructor to settle."""

from regressionlab.grading.gradebook import rubrics
from regressionlab.grading.gradebook.facts import Judgement, Outcome, Score
from regressionlab.grading.gradebook.markbook import MarkBook
from regressionlab.grading.gradebook.marks import Mark
from regressionlab.grading.marking.changes import Change

_ROUNDING = 0.001


def save(book: MarkBook, change: Change) -> Outcome:
    new = change.judgement
    if not change.student or new.question not in book.assignment.questions:
        return Outcome.UNKNOWN
    with book.changing(change.student) as own:
        if not (mark := own.marks.get(new.question)):
            return Outcome.UNKNOWN
        same_sitting = [old for old in mark.judgements if old.sitting == new.sitting]
        if any(_has_come_before(new, old) for old in same_sitting):
            return Outcome.KNOWN
        book.rubrics.keep(new.question, change.items)
        mark.rubric = book.rubrics.read()[new.question]
        new.outcome = outcome = _outcome(change, mark)
        for old in same_sitting:
            if _replaces(new, old):
                book.facts.remove(old)
        book.facts.add(change.student, new)
    return outcome


def _has_come_before(new: Judgement, old: Judgement) -> bool:
    is_the_same = new.number == old.number and old.sent_digest in ("", new.sent_digest)
    return is_the_same or new.number < old.number


def _replaces(new: Judgement, old: Judgement) -> bool:
    """Within one sitting, a marker has only their last word on each version of an answer."""
    is_on_the_same = (new.version, new.points) == (old.version, old.points)
    return not old.counts or (new.counts and is_on_the_same)


def _outcome(change: Change, mark: Mark) -> Outcome:
    new = change.judgement
    score = new.score or Score()
    says_nothing = not score.is_given and not new.comment
    if (new.version, new.points) != (mark.result.version, mark.question.points):
        return Outcome.KNOWN if says_nothing else Outcome.CHANGED
    if _is_out_of_range(change, mark):
        return Outcome.OUT_OF_RANGE
    if _follows_on(change, mark):
        return Outcome.SAVED
    agrees = mark.value_of(score) == mark.manual and new.comment in ("", mark.standing_comment)
    return Outcome.KNOWN if says_nothing or agrees else Outcome.CLASH


def _follows_on(change: Change, mark: Mark) -> bool:
    """Whether the marker had seen the mark that this would replace."""
    new, counted = change.judgement, [one for one in mark.judgements if one.counts]
    if any((old.sitting, old.number) == (new.sitting, new.number) for old in counted):
        return False  # a file that was edited after we had merged it
    return change.stamp == mark.stamp or (bool(counted) and counted[-1].sitting == new.sitting)


def _is_out_of_range(change: Change, mark: Mark) -> bool:
    """The page makes no such score, but it may pass on one that the formgrader gave."""
    if not (score := change.judgement.score):
        return False
    earlier = [one.score for one in mark.judgements if one.counts and one.score]
    if score.bonus and score.bonus not in [old.bonus for old in earlier]:
        return True
    if not score.adjustment or score.adjustment in [old.adjustment for old in earlier]:
        return False
    total = rubrics.total(score, {item.id: item for item in change.items}, mark.question.points)
    return total > mark.question.points + _ROUNDING or (total < 0 and not score.items)
