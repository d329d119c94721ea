"""What a class installs: a wheel, from the checkout or from an sdist."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import nbclient
import nbformat
import pytest
from packaging.requirements import Requirement

from regressionlab import cli, lessons, sources
from regressionlab.grading import Refusal, cells
from tests import houses, leaks, masters
from tests.building import DELETED
from tests.conftest import WINDOWS


def test_neither_distribution_holds_a_solution_or_a_test(dist):
    with zipfile.ZipFile(*dist.glob("*.whl")) as wheel, tarfile.open(*dist.glob("*.gz")) as sdist:
        assert [name for name in wheel.namelist() + sdist.getnames() if "tests/" in name] == []
    assert leaks.found_in(dist.iterdir(), [*leaks.all_secrets(), *houses.SECRETS]) == []
    for path in dist.iterdir():
        assert leaks.found_in([path], ["12_houses/bank.json", "0.0312"]) == [
            "12_houses/bank.json",
            "0.0312",
        ]


def test_the_build_keeps_the_key_of_the_release_that_its_notebooks_name(dist):
    with zipfile.ZipFile(*dist.glob("*.whl")) as wheel:
        notebook = wheel.read(f"regressionlab/notebooks/{houses.TOPIC}/houses.ipynb")
    stripped = nbformat.reads(notebook, 4) | {"metadata": {}}
    (release,) = cells.parse(json.dumps(stripped).encode())[0].releases
    assert release in sources.kept_releases(dist.parent / "source" / "work", houses.TOPIC)


@pytest.mark.parametrize("topic", lessons.installed())
def test_a_packed_master_would_be_noticed(topic, tmp_path):
    folder = masters.copy_lesson(topic, tmp_path)
    secrets = [*leaks.secrets_of(topic), *leaks.private_code(folder / "checks.py")]
    for kind in ("zip", "gztar"):
        packed = shutil.make_archive(tmp_path / "x", kind, folder)
        assert leaks.found_in([Path(packed)], secrets) == secrets


def test_an_added_lesson_works_from_the_wheel_wherever_it_is_put(dist, tmp_path, monkeypatch):
    with zipfile.ZipFile(*dist.glob("*.whl")) as wheel:
        wheel.extractall(tmp_path / "installed")
    assert list(tmp_path.glob("installed/*.data/data/etc/jupyter/*.d/regressionlab.json"))
    code = (
        "from regressionlab import cli, datasets; assert 'installed' in cli.__file__;"
        "datasets.penguins(); cli.main(['start', 'mine', '--no-lab'])"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    mine = tmp_path / "mine"
    assert set(os.listdir(mine)) == {*lessons.installed(), houses.TOPIC} - {DELETED}
    assert sorted(os.listdir(mine / houses.TOPIC)) == ["houses.csv", "houses.ipynb"]

    # In a folder with the name of the other lesson that has an `mse`.
    moved = (mine / houses.TOPIC).rename(tmp_path / "01_least_squares")
    notebook = houses.solve(nbformat.read(moved / "houses.ipynb", 4))
    nbformat.write(notebook, moved / "houses.ipynb")
    (moved / "houses.ipynb").rename(moved / "homework.ipynb")
    nbclient.execute(notebook, cwd=str(moved))
    *_, picture, progress = (str(cell.get("outputs")) for cell in notebook.cells)
    assert "Your error is 4." in picture
    assert "12_houses: 2 of 2 answers are right" in progress
    assert "`why`: not written yet" in progress


def test_a_worked_copy_of_a_master_stops_the_build(tmp_path):
    folder = houses.write(tmp_path)
    shutil.copy(folder / "houses.ipynb", folder / "my try.ipynb")
    build = runpy.run_path(str(masters.ROOT / "hatch_build.py"))["_students_files"]
    with pytest.raises(Refusal, match="my try.ipynb both ask check-mse"):
        build(lessons.Lesson(folder), with_bank=False)


WITHOUT_TEACH = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1].split()))  # importing any of these now fails
from regressionlab import check, cli, explorers, hint, practice, progress
cli.main(["start", "--no-lab"])
cli.main(["grade", "01_least_squares"])
"""


def test_students_install_only_their_side_and_grade_says_what_else_it_needs(tmp_path):
    project = tomllib.loads((masters.ROOT / "pyproject.toml").read_text())["project"]
    teach = {Requirement(line) for line in project["optional-dependencies"]["teach"]}
    assert not {one.name for one in teach} & {Requirement(x).name for x in project["dependencies"]}
    pinned = {one.name for one in teach if str(one.specifier).startswith("==")}
    assert pinned == {"landlockpy", "seccompy", "nono-py"}
    absent = "nbgrader nh3 math_core markdown_it dateparser sqlalchemy landlockpy seccompy nono_py"
    command = [sys.executable, "-c", WITHOUT_TEACH, absent]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "Your notebooks are in course" in run.stdout
    assert run.returncode == 1 and "Traceback" not in run.stderr
    assert ("WSL" if WINDOWS else 'pip install -e ".[teach]"') in run.stderr


def test_start_never_overwrites(tmp_path):
    cli.main(["start", str(tmp_path), "--no-lab"])
    first, second = sorted(tmp_path.glob("*/*.ipynb"))[:2]
    first.write_text("my work")
    second.unlink()
    cli.main(["start", str(tmp_path), "--no-lab"])
    assert first.read_text() == "my work"
    assert len(list(tmp_path.glob("*/*.ipynb"))) == len(lessons.installed())


def test_other_options_go_to_jupyterlab(tmp_path, monkeypatch):
    opened = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli.start, "open_lab", lambda *given: opened.append(given))
    cli.main(["start", "--port", "9000"])
    cli.main(["start", "--no-browser", "mine"])
    assert opened == [(Path("course"), ["--port=9000"]), (Path("mine"), ["--no-browser"])]


def test_the_conda_environment_asks_for_what_the_project_does():
    project = tomllib.loads((masters.ROOT / "pyproject.toml").read_text())["project"]
    listed = (masters.ROOT / "environment.yml").read_text().replace("-base", "").splitlines()
    from_conda = {line.removeprefix("  - ") for line in listed if line.startswith("  - ")}
    stated = {*project["dependencies"], *project["optional-dependencies"]["teach"]}
    stated.add(f"python{project['requires-python']}")
    assert from_conda - stated == {"conda-forge", "pip:"}
