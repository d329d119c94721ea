"""The student's side, from the wheel alone, on the newest Python."""

import os
import subprocess
from pathlib import Path

import nbformat
import pytest

from regressionlab import lessons
from tests.building import DELETED
from tests.conftest import need
from tests.course import PROGRAMS, Work
from tests.elsewhere.test_colab import executed, shown

SLIPS = """
import functools
import numpy as np
from sklearn.metrics import mean_squared_error
from regressionlab import check, tutor, use_lesson

use_lesson("01_least_squares")

def prints(y, f):
    print(np.mean((y - f) ** 2))

def power(y, f, n):
    return np.mean((y - f) ** n)

def wrong(y, f):
    squares = (y - f) ** 2
    return squares.max()

for answer in prints, functools.partial(power, n=2), lambda y, f: mean_squared_error(y, f), wrong:
    try:
        check("mse", answer)
    except tutor.CheckFailed:
        pass
"""


@pytest.fixture(scope="module")
def newest(dist, tmp_path_factory):
    """The environment's Python."""
    python = os.environ.get("REGRESSIONLAB_NEWEST_PYTHON")
    need(python, "installs packages: set REGRESSIONLAB_NEWEST_PYTHON to a Python 3.15")
    folder = tmp_path_factory.mktemp("newest") / "venv"
    for command in (
        ["venv", "-p", python, folder],
        ["pip", "install", "--compile-bytecode", "-p", folder, *dist.glob("*.whl")],
    ):
        subprocess.run([PROGRAMS / "uv", "--quiet", *command], check=True)
    return folder / "bin/python"


def test_verdicts_are_as_on_the_oldest_even_by_a_path_with_dots(newest):
    (folder := newest.parents[2] / "course").mkdir()
    (folder / "slips.py").write_text(SLIPS)
    command = [Path("..", "venv", "bin", "python"), "slips.py"]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    for words in (
        "Is a `return` missing?",
        "✓ `mse`: right",
        "It hands the job to scikit-learn",
        "→ return squares.max()",
        "✓ their squares",
    ):
        assert words in said


def test_every_model_answer_passes(newest, dist, tmp_path):
    for topic in lessons.installed().keys() - {DELETED}:
        cells = [cell for cell in Work(topic).cells if "explorers." not in cell.source]
        naming = f"from regressionlab import use_lesson\nuse_lesson({topic!r})"
        executed([nbformat.v4.new_code_cell(naming), *cells], newest, tmp_path)
        count = len(lessons.installed()[topic].exercises)
        assert f"{count} of {count} answers are right" in "".join(
            shown(cell) for cell in cells if cell.cell_type == "code"
        )
