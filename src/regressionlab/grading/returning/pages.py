"""The templates of the feedback and the report. Both are self-contained, and run no script."""

import functools

import jinja2
from markupsafe import Markup

from regressionlab.checking import showing
from regressionlab.grading import rendering


def number(value: float) -> str:
    return f"{round(value, 2):g}"


@functools.cache
def template(name: str) -> jinja2.Template:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True)
    pages.filters["inline"] = lambda text: Markup(showing.inline(text))
    pages.filters |= {"number": number, "markdown": rendering.markdown, "cell": rendering.cell}
    pages.filters["prompt"] = functools.cache(rendering.markdown)  # the same for a whole class
    pages.globals["style"] = rendering.STYLE
    return pages.get_template(name)
