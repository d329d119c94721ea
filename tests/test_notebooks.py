"""The masters follow the conventions, and their released versions work and give nothing away."""

import re
import subprocess
import sys

import nbclient
import nbformat
import pytest

from regressionlab import lessons
from tests import masters
from tests.course import Work

each_topic = pytest.mark.parametrize("topic", lessons.installed())


@each_topic
def test_conventions(topic):
    notebook, expected = masters.read(topic), list(lessons.installed()[topic].exercises)
    assert list(masters.answer_cells(notebook)) == expected
    ids = [masters.grading(cell).get("grade_id") for cell in notebook.cells]
    for name in expected:
        check = notebook.cells[ids.index(name) + 1]
        assert masters.grading(check)["grade_id"] == f"check-{name}"
        assert check.source == f'from regressionlab import check\n\ncheck("{name}", {name})'
    for cell in notebook.cells:
        assert not cell.get("outputs")
        if cell.cell_type == "markdown" and masters.grading(cell).get("solution"):
            items = re.findall(r"(?:scheme.\*\* |\. )(\d+)(?: marks?)? for ", cell.source)
            assert sum(map(int, items)) == masters.grading(cell)["points"], masters.name_of(cell)
    prose = " ".join(cell.source for cell in notebook.cells)
    assert "except scikit-learn, statsmodels, `scipy.optimize` and `regressionlab`" in prose
    assert "three significant digits" in prose
    assert "hint" in masters.solutions(topic)


@each_topic
def test_a_blank_notebook_survives_run_all(topic, tmp_path):
    folder = masters.copy_lesson(topic, tmp_path)
    notebook = nbclient.execute(Work(topic, solved=False).notebook, cwd=str(folder))
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
        assert not [output for output in outputs if output.get("name") == "stderr"]
        if masters.name_of(cell).startswith("check-"):
            assert "not attempted" in shown
            assert len(outputs[-1].traceback) == 1
        elif cell.source.startswith("explorers."):
            assert re.search('<img alt="[^"]{30}', shown)


def test_nbval_fails_when_a_solution_is_broken(tmp_path):
    notebook = masters.read("00_welcome")
    cell = masters.answer_cells(notebook)["total_loss"]
    cell.source = cell.source.replace("np.sum", "np.mean")
    nbformat.write(notebook, tmp_path / "broken.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "broken.ipynb"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert "total_loss: not right yet" in run.stdout
