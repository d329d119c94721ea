"""The marking page, as one HTML file."""

import base64
import hashlib
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from regressionlab.grading import digest, rendering, workspace
from regressionlab.grading.assignment import Assignment

_SCRIPTS = ("outbox", "cards", "view", "answer", "dialogs", "actions", "input", "start")


def page(assignment: Assignment, marker: str, contents: dict[str, Any] | None = None) -> str:
    """With `contents`, the page needs no server."""
    folder = resources.files(__package__) / "page"
    script = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    # The id tells a browser's unsent marks from those of another course, or another assistant.
    assistant = marker if contents else None
    owner = workspace.grading_seed(assignment.work), assignment.name, assistant
    template: jinja2.Template = jinja2.Template(
        (folder / "page.html").read_text("utf-8"), autoescape=True
    )
    return template.render(
        assignment=assignment.name,
        served=not contents,
        setup={
            "id": digest(owner),
            "marker": marker,
            "assignment": assignment.name,
            "contents": contents,
        },
        style=rendering.STYLE + Markup((folder / "page.css").read_text("utf-8")),
        script=Markup(script),
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
