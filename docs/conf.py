"""The site: the manual, and the student notebooks with their pictures."""

import re
from pathlib import Path

import nbclient
import nbformat

from regressionlab.start import NOTEBOOKS

project = html_title = "regressionlab"
copyright = "the regressionlab contributors"
extensions = ["myst_nb"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 2
nb_execution_mode = "off"
html_theme = "furo"
html_static_path = ["style"]
html_css_files = ["site.css"]
pygments_style, pygments_dark_style = "a11y-high-contrast-light", "a11y-high-contrast-dark"


CHECKS = re.compile(r"from regressionlab import (check|progress)$", re.M)


def add_lessons(app):
    """From the package, which holds no solution. Checks and sliders need a kernel, so they go."""
    for path in NOTEBOOKS.glob("*/*.ipynb"):
        notebook = nbformat.read(path, 4)
        notebook.cells = [cell for cell in notebook.cells if not CHECKS.match(cell.source)]
        nbclient.execute(notebook)
        notebook.metadata.pop("widgets", None)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = [
                    output
                    for output in cell.outputs
                    if "widget" not in " ".join(output.get("data", ()))
                ]
        target = Path(app.srcdir, "lessons", f"{path.parent.name}.ipynb")
        target.parent.mkdir(exist_ok=True)
        nbformat.write(notebook, target)


def setup(app):
    app.connect("builder-inited", add_lessons, priority=100)
