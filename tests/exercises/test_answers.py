"""Every version of every answer gets its verdict, on every draw of the cases."""

import os
import sys

import cloudpickle
import numpy as np
import pytest

from regressionlab import lessons
from regressionlab.checking import Status, judge, limits, plain, run, showing, try_answer
from regressionlab.checking.key import WHOLE
from regressionlab.explorers.picture import sketch
from tests import answers, masters

DRAWS = int(os.environ.get("REGRESSIONLAB_DRAWS", 10))


def each_exercise(wanted=lambda key: True):
    found = [
        pytest.param(topic, name, id=name)
        for topic, lesson in lessons.installed().items()
        for name in lesson.exercises
        if wanted(lesson.key(name))
    ]
    return pytest.mark.parametrize(("topic", "name"), found)


each_function = each_exercise(lambda key: key.kind == "function")


def draws_of(topic, name):
    return masters.keys(topic, name, DRAWS)


def versions_of(topic, name):
    model = answers.Version(name, masters.solutions(topic)[name], right=True)
    return [model, *(version for version in answers.of(topic) if version.name == name)]


def describe(version):
    code = getattr(version.answer, "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}" if code else repr(version.answer)


def verdicts(draws, version, monkeypatch):
    """Work that no draw can change is done once: the large tables at the end, and watching."""
    monkeypatch.setattr(limits, "SECONDS", 1 if version.times_out else 10)
    # The first draw travels as in grading: the task by pickle, and the outcome by JSON.
    sent = cloudpickle.loads(cloudpickle.dumps(draws[0].task()))
    first = plain.loads(plain.dumps(run(sent, version.answer)))
    yield judge(draws[0], first)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "setprofile", lambda function: None)
        for key in [] if version.times_out else draws[1:]:
            task = key.task()
            task.inputs = [inputs for inputs in task.inputs if np.size(inputs.get("X")) < 10**5]
            outcome = run(task, version.answer)
            outcome.results += first.results[len(outcome.results) :]
            outcome.library = first.library
            yield judge(key, outcome)


@each_exercise()
def test_verdict_is_the_same_on_every_draw(topic, name, monkeypatch):
    versions, surprises = versions_of(topic, name), {}
    for number, version in enumerate(versions):
        for seed, verdict in enumerate(verdicts(draws_of(topic, name), version, monkeypatch)):
            assert verdict.status not in (Status.NOT_ATTEMPTED, Status.UNDECIDED)
            if (verdict.right, verdict.slip) != (version.right, version.slip):
                surprises.setdefault(number, []).append((seed, verdict))
    assert not surprises, "\n\n".join(
        f"{describe(versions[number])} should be "
        f"{'right' if versions[number].right else versions[number].slip or 'wrong'!r}. "
        f"On the seeds {[seed for seed, _ in found][:20]}:\n{showing.as_text(found[0][1])}"
        for number, found in surprises.items()
    )


@each_exercise()
def test_two_other_right_versions_are_written(topic, name):
    key = draws_of(topic, name)[0]
    assert len({slip.message for slip in key.slips}) == len(key.slips)
    assert len(key.hints) >= 2
    if answers.of(topic):
        assert sum(version.right for version in versions_of(topic, name)[1:]) >= 2


@each_exercise(lambda key: any(case.about == WHOLE for case in key.cases))
def test_integers_are_blamed_only_beside_the_same_floats(topic, name):
    cases = draws_of(topic, name)[0].cases
    (at,) = (number for number, case in enumerate(cases) if case.about == WHOLE)
    pairs = zip(cases[at - 1].inputs.values(), cases[at].inputs.values(), strict=True)
    arrays = [(floats, whole) for floats, whole in pairs if isinstance(floats, np.ndarray)]
    assert ("f", "i") in {(floats.dtype.kind, whole.dtype.kind) for floats, whole in arrays}
    assert all(floats.astype(whole.dtype).tobytes() == whole.tobytes() for floats, whole in arrays)
    assert all(np.array_equal(floats, whole) for floats, whole in arrays if whole.dtype == int)


@each_function
def test_no_slip_is_named_without_its_evidence(topic, name):
    """An answer that is right but for one case, where it crashes or gives nonsense."""
    key = draws_of(topic, name)[0]
    outcome = run(key.task(), masters.solutions(topic)[name])
    results = outcome.results
    for number, case in enumerate(key.cases):
        errors = ("NameError", "ValueError", "LinAlgError")
        for odd in (*(plain.Crash(error, "?") for error in errors), nonsense(results[number])):
            if odd is not None and case.about not in (WHOLE, *TWINS):
                outcome.results = [*results[:number], odd, *results[number + 1 :]]
                assert not judge(key, outcome).slip, (number, case.about, odd)


TWINS = ("one side is empty",)  # the data are those of a case that passed


def nonsense(result):
    is_numbers = isinstance(result, float | np.ndarray) and np.asarray(result).dtype.kind == "f"
    return -1.37 * result + 1234.5 if is_numbers else None


@each_function
def test_rounding_to_six_places_is_not_luck(topic, name):
    verdicts = set()
    for key in draws_of(topic, name):
        outcome = run(key.task(), masters.solutions(topic)[name])
        outcome.results = rounded(outcome.results)
        verdict = judge(key, outcome)
        verdicts.add((verdict.right, verdict.slip))
    assert verdicts in ({(True, "")}, {(False, "")})


def rounded(result):
    if isinstance(result, list):
        return [rounded(part) for part in result]
    return np.round(result, 6) if np.asarray(result).dtype.kind == "f" else result


@each_exercise(lambda key: key.picture)
def test_wrong_results_are_drawn(topic, name):
    key = draws_of(topic, name)[0]
    wrong = [version.answer for version in versions_of(topic, name) if not version.right]
    failures = [try_answer(key, answer).failure for answer in wrong]
    # One picture for each case that some version fails first, and for each shape of result.
    kinds = {(str(f[0].inputs), np.shape(f[1])): f for f in failures if f}
    assert kinds or not wrong
    for case, result in kinds.values():
        assert '<img alt="' in sketch(key.picture, case, result)
    for case, result in list(kinds.values())[:1]:
        assert '<img alt="' in sketch(key.picture, case, np.full(np.shape(result), np.nan))
