"""Write a lesson of a few cells, as its author would."""

import textwrap

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from regressionlab.lessons import Lesson
from tests.houses import role

IMPORTS = """\
import numpy as np
from regressionlab.checking import Case, Choice, Formula, Function, Problem, Slip, Value
from regressionlab.checking import borrow, made_by, model
"""
"""So an author's first line is line 4."""
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def question(name, model, prompt="Answer this.", test=None):
    """A prompt, an answer and its check."""
    head, _, body = textwrap.dedent(model).strip().partition("\n")
    if head.startswith("def "):
        source = f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    else:
        source = f"### BEGIN SOLUTION\n{head}\n{body}\n### END SOLUTION"
    test = "from regressionlab import check\n" + (test or f'check("{name}", {name})')
    return [
        new_markdown_cell(prompt),
        new_code_cell(source, metadata=role(name, solution=True)),
        new_code_cell(test, metadata=role(f"check-{name}", grade=True, locked=True, points=1)),
    ]


def write(parent, checks, *cells, public="", name="own", setup="import numpy as np"):
    (folder := parent / name).mkdir(parents=True, exist_ok=True)
    notebook = new_notebook(cells=[new_code_cell(setup), *cells], metadata=KERNEL)
    nbformat.write(notebook, folder / f"{name}.ipynb")
    (folder / "checks.py").write_text(IMPORTS + textwrap.dedent(checks).lstrip("\n"), "utf-8")
    if public:
        (folder / "public.py").write_text(textwrap.dedent(public).lstrip("\n"), "utf-8")
    return Lesson(folder)
