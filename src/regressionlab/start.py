"""`regressionlab start`: give a student their notebooks, and open them."""

import os
import shutil
from pathlib import Path
from typing import Any

NOTEBOOKS = Path(__file__).parent / "notebooks"
_NBGRADER_SERVERS = ("assignment_list", "course_list", "formgrader", "validate_assignment")
WELCOME = "00_welcome/welcome.ipynb"
# The instructor's tabs, the tabs of a class server, and the pop-up about Jupyter's news.
_HIDDEN = ["@jupyter/nbgrader", "@jupyterlab/apputils-extension:announcements"]


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy those that are missing, and never touch one that is there."""
    added = []
    for notebook in sorted(NOTEBOOKS.glob("*/*.ipynb")):
        target = folder / notebook.relative_to(NOTEBOOKS)
        if not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(notebook, target)
            added.append(target)
    return added


def open_lab(folder: Path, options: list[str]) -> None:
    """JupyterLab's own defaults keep it on loopback, behind a token. `options` win over ours."""
    from jupyterlab.labapp import LabApp
    from traitlets.config import Config

    config = Config()
    config.ServerApp.root_dir = str(folder.resolve())
    config.ServerApp.allow_root = True
    config.ServerApp.jpserver_extensions = {
        f"nbgrader.server_extensions.{name}": False for name in _NBGRADER_SERVERS
    }
    config.ServerApp.tornado_settings = {"page_config_hook": _for_a_student}
    config.LabApp.default_url = f"/lab/tree/{WELCOME}"
    LabApp.launch_instance(options, config=config)


def _for_a_student(handler: object, page: dict[str, Any]) -> dict[str, Any]:
    return page | {"disabledExtensions": [*page["disabledExtensions"], *_HIDDEN]}
