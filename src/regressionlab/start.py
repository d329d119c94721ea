"""`regressionlab start`: give a student their notebooks, and open them."""

import os
import shutil
from pathlib import Path
from typing import Any

from regressionlab import handouts

NOTEBOOKS = Path(__file__).parent / "notebooks"
_NBGRADER_SERVERS = ("assignment_list", "course_list", "formgrader", "validate_assignment")
WELCOME = "00_welcome/welcome.ipynb"
# The instructor's tabs, the tabs of a class server, and the pop-up about Jupyter's news.
_HIDDEN = ["@jupyter/nbgrader", "@jupyterlab/apputils-extension:announcements"]


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy those that are missing, with the files that they name. Never touch what is there."""
    added = []
    for lesson in sorted(NOTEBOOKS.glob("*/")):
        notebooks = handouts.notebooks(lesson)
        cells = [cell for path in notebooks for cell in handouts.cells_of(path)]
        for path in (*handouts.named_by(cells, lesson), *notebooks):
            target = folder / path.relative_to(NOTEBOOKS)
            if not os.path.lexists(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
                added += [target] if path in notebooks else []
    return added


def open_lab(folder: Path, options: list[str]) -> None:
    """JupyterLab's own defaults keep it on loopback, behind a token."""
    from jupyterlab.labapp import LabApp

    without_nbgrader = {f"nbgrader.server_extensions.{name}": False for name in _NBGRADER_SERVERS}
    settings = {
        "LabApp.default_url": f"/lab/tree/{WELCOME}",
        "ServerApp.root_dir": folder.resolve(),
        "ServerApp.allow_root": True,
        "ServerApp.jpserver_extensions": without_nbgrader | {"jupyterlab": True},
    }
    server = LabApp.initialize_server(
        [f"--{key}={value}" for key, value in settings.items()] + options
    )
    server.web_app.settings["page_config_hook"] = _for_a_student
    server.start()


def _for_a_student(handler: object, page: dict[str, Any]) -> dict[str, Any]:
    return page | {"disabledExtensions": [*page["disabledExtensions"], *_HIDDEN]}
