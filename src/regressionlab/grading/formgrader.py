"""The formgrader's renderer of Markdown, which installing sets for the whole environment.

The formgrader builds it once, from the folder that Jupyter was started in, so a course's own
settings may come too late. It sanitises our notebooks, and leaves all others to nbconvert.
"""

import functools
from typing import Any

import jinja2
from nbconvert import HTMLExporter

GRADED_BY_US = "regressionlab_graded"
"""A key in a notebook's metadata."""


@jinja2.pass_context
def markdown2html(context: Any, source: str) -> str:
    path = str(context.get("resources", {}).get("notebook_path", ""))
    metadata = context.get("nb", {}).get("metadata", {})
    if GRADED_BY_US in metadata or "work/autograded/" in path:
        from regressionlab.grading import rendering  # it needs the `teach` extra

        return rendering.for_formgrader(context, source)
    return str(_stock_exporter().markdown2html(context, source))


@functools.cache
def _stock_exporter() -> Any:
    return HTMLExporter()
