"""A student's one command, from the wheel."""

import subprocess
import sys

from regressionlab import lessons
from tests import houses
from tests.building import DELETED
from tests.course import PROGRAMS

IN_A_NOTEBOOK = """
from regressionlab import explorers
explorers.residual_squares()
%pip list
"""


def test_uvx_gives_the_notebooks_and_a_python_with_explorers_and_pip(python, dist, tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    uvx, (wheel,) = (PROGRAMS / "uvx", "--python", sys.executable), dist.glob("*.whl")
    run(*uvx, wheel, "start", "--no-lab")
    given = {path.name for path in (tmp_path / "course").iterdir()}
    assert given == {*lessons.installed(), houses.TOPIC} - {DELETED}
    shown = run(*uvx, "--from", wheel, "python", "-m", "IPython", "-c", IN_A_NOTEBOOK)
    assert "The squares have a total area" in shown
    assert "ipykernel" in shown
