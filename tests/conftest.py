import os

import pytest

from tests.course import Course


def need(available, reason):
    """Skip without it, except where the environment promises to provide everything."""
    if not available:
        (pytest.fail if os.environ.get("REGRESSIONLAB_NO_SKIPS") else pytest.skip)(reason)


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path / "course")
