import os
import sys
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
# The modules that grade. They are skipped before they are imported, which Windows could not do.
GRADING = ("grading/*", *(f"browser/test_{name}.py" for name in ("hub", "instructor", "marking")))


def need(available, reason):
    """Skip without it, except where the environment promises to provide everything."""
    if not available:
        (pytest.fail if os.environ.get("REGRESSIONLAB_NO_SKIPS") else pytest.skip)(reason)


def need_grading():
    if WINDOWS:
        pytest.skip("grading needs Linux or macOS; on Windows, use WSL", allow_module_level=True)


class GradingModule(pytest.Module):
    def collect(self):
        need_grading()
        return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    path = module_path.relative_to(Path(__file__).parent)
    if any(Path(*path.parts[:2]).match(pattern) for pattern in GRADING):
        return GradingModule.from_parent(parent, path=module_path)


@pytest.fixture
def course(tmp_path):
    need_grading()
    from tests.course import Course

    return Course(tmp_path / "course")


@pytest.fixture(scope="session")
def dist(tmp_path_factory, worker_id):
    """A folder with an sdist and a wheel. All workers share it, as building takes a while."""
    from tests import building

    folder = tmp_path_factory.getbasetemp()
    return building.once(folder if worker_id == "master" else folder.parent)
