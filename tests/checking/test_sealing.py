"""A sealed value gets the verdict that it would in the open, and a bank gives none away."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regressionlab import bank, lessons
from regressionlab.checking.forms import to_three_digits
from regressionlab.checking.sealing import seal

_ROUND = st.builds(
    lambda n, power: n * 10.0**power / 20, st.integers(-2100, 2100), st.integers(-9, 9)
)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(_ROUND | st.floats(-1e6, 1e6), st.floats(-0.012, 0.012), st.sampled_from([0, 9e-7, -2e-6]))
def test_sealing_changes_no_verdict(true, share, offset):
    sealed = seal("name", np.array(true))
    for guess in (true * (1 + share), float(f"{true:.3g}"), true + offset, -true):
        assert sealed.agrees(guess) == to_three_digits(guess, true)
    assert len(sealed.boxes[0]) == 5
    assert sealed.is_close(true * 1.009)


def test_a_box_opens_for_no_distant_guess():
    sealed = seal("name", np.array([2.25, np.nan]))
    assert sealed.agrees([2.25, np.nan]).all()
    assert not sealed.agrees([np.nan, 2.25]).any()
    assert np.isnan(sealed._opened([2.5, 0])[1]).all()


@pytest.mark.parametrize("topic", lessons.installed())
def test_a_bank_shows_no_value_and_no_pick(topic):
    lesson = lessons.installed()[topic]
    for key in map(lesson.key, lesson.exercises):
        if key.kind == "value":
            versions = [key.cases[0].expected, *(v for s in key.slips for v in s.results[0])]
            assert not re.search(r"\d\.\d*[1-9]", json.dumps(bank.store(versions)))
            assert {len(boxes) for boxes in versions[0].boxes} == {5}
            labels = [label for v in versions for boxes in v.boxes for label in boxes]
            assert len(set(labels)) == len(labels)
            assert not any(version.form.any() for version in versions)
        for options in key.questions:
            assert len({len(sealed) for sealed in options.values()}) == 1
            assert list(options) == sorted(options)
            assert " " not in "".join(options.values())
