"""Released notebooks, with Colab's versions of the libraries and without this package."""

import copy
import re
import secrets
import subprocess
from pathlib import Path

import nbclient
import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from playwright.sync_api import expect

from regressionlab import lessons
from tests import masters
from tests.browser import lab
from tests.conftest import need
from tests.course import FILENAME, PROGRAMS, TOPIC, Work, full


@pytest.fixture(scope="module")
def colab(python, tmp_path_factory):
    """The environment's Python."""
    folder, versions = tmp_path_factory.mktemp("colab"), Path(__file__).with_name("colab.txt")
    for command in (
        ["venv", "-p", python, folder],
        ["pip", "install", "-p", folder, "-r", versions],
    ):
        subprocess.run([PROGRAMS / "uv", "--quiet", *command], check=True)
    find = "import importlib.util as u; assert not u.find_spec('regressionlab')"
    subprocess.run([folder / "bin/python", "-c", find], cwd=folder, check=True)
    return folder / "bin/python"


def executed(cells, python, folder):
    class Manager(AsyncKernelManager):
        kernel_spec = KernelSpec(
            argv=[str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        )

    notebook = nbformat.v4.new_notebook()
    notebook.cells = cells
    client = nbclient.NotebookClient(notebook, kernel_manager_class=Manager, timeout=300)
    client.execute(cwd=folder)


def shown(cell):
    return "".join(output.get("data", {}).get("text/html", "") for output in cell.outputs)


@pytest.mark.parametrize("topic", lessons.installed())
def test_a_lesson_runs_blank_and_then_solved(colab, topic, tmp_path):
    blank, solved = masters.released(masters.path_of(topic).parent), Work(topic).notebook
    carrier = next(cell for cell in blank.cells if cell.cell_type == "code")
    # An explorer that takes no answer would only be drawn the same again.
    solved.cells = [c for c in solved.cells if not re.fullmatch(r"explorers\.\w+\(\)", c.source)]
    name = next(iter(masters.answer_cells(blank)))
    last = nbformat.v4.new_code_cell(f"hint({name!r})\nprogress()")
    executed([*blank.cells, copy.deepcopy(carrier), *solved.cells, last], colab, tmp_path)

    assert "Hint 1 of" in shown(last)
    assert re.search(r" ([1-9]\d*) of \1 answers are right", shown(last))
    for notebook in (blank, solved):
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            assert [output.text for output in cell.outputs if output.get("name") == "stderr"] == []
            errors = [output.ename for output in cell.outputs if output.output_type == "error"]
            if masters.name_of(cell).startswith("check-") and notebook is blank:
                assert errors == ["CheckFailed"]
                assert "not attempted" in shown(cell)
            else:
                assert errors == [], cell.source
            if cell.source.startswith("explorers."):
                assert "<img " in shown(cell)
            if notebook is solved:
                assert "Waiting for" not in shown(cell)


def test_mistakes_are_explained(colab, tmp_path):
    notebook = masters.released(masters.path_of(TOPIC).parent)
    start = [cell for cell in notebook.cells if cell.cell_type == "code"][:2]
    check = "from regressionlab import check\ncheck('mse', mse)"
    wrong = "def mse(y, y_hat):\n    misses = y + y_hat\n    return np.mean(misses**2)"
    crashing = "def mse(y, y_hat):\n    return y.lenght"
    drill = "problem = practice('metrics_by_hand'); problem.check((1, 1, 1)); problem.steps()"
    sources = check, wrong, check, crashing, check, drill
    failing = {"tags": ["raises-exception"]}
    cells = [nbformat.v4.new_code_cell(source, metadata=failing) for source in sources]
    executed([*start, *cells], colab, tmp_path)
    too_early, _, located, _, crashed, practised = cells
    assert "not attempted" in shown(too_early)
    assert "misses = y + y_hat" in shown(located)
    assert "y.lenght" in shown(crashed)
    assert "not right yet" in shown(practised)
    errors = [output for cell in cells for output in cell.outputs if "traceback" in output]
    assert [len(error.traceback) for error in errors] == [1, 1, 1]


def test_a_slider_moves_its_picture_and_the_saved_notebook_earns_full_marks(colab, course):
    need(lab.CHROMIUM, "needs Chromium on the PATH")
    course.run("nbgrader", "generate_assignment", TOPIC)
    notebook = nbformat.read(course.work / "release" / TOPIC / FILENAME, 4)
    for name, cell in masters.answer_cells(notebook).items():
        cell.source = Work()[name].source
    (folder := course.root.parent / "student").mkdir()
    nbformat.write(notebook, folder / FILENAME)

    port, token = lab.free_port(), secrets.token_hex()
    command = [colab, "-m", "notebook", f"--port={port}", "--no-browser", "--allow-root"]
    home = {"HOME": str(folder), "JUPYTER_TOKEN": token}
    with lab.serving(command, port, folder, **home), lab.chromium() as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 1000})
        page.goto(f"http://127.0.0.1:{port}/notebooks/{FILENAME}?token={token}")
        page.wait_for_function("window.Jupyter?.notebook?.kernel?.info_reply?.status == 'ok'")
        page.evaluate("Jupyter.notebook.execute_all_cells()")
        expect(page.locator(".code_cell").last).to_contain_text(
            "answers are right", timeout=300_000
        )

        explorer = page.locator(".code_cell", has=page.locator(".widget-slider")).first
        picture = explorer.locator("img:visible").first
        before = picture.get_attribute("src")
        explorer.locator(".ui-slider-handle").first.press("ArrowRight")
        expect(picture).not_to_have_attribute("src", before)
        page.evaluate("Jupyter.notebook.save_notebook().then(() => null)")

    saved = (folder / FILENAME).read_bytes()
    assert b"answers are right" in saved
    course.hand_in("student", {FILENAME: saved})
    course.grade()
    assert course.marks() == {"student": full()}
