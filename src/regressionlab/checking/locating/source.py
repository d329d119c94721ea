"""A student's function as text and as a syntax tree, from which edited versions are compiled."""

import ast
import copy
import functools
import linecache
import sys
from types import CodeType
from typing import Any


class Source:
    """The text and the syntax tree of one function. Raises `LookupError` if they are lost."""

    def __init__(self, code: CodeType) -> None:
        self.code, self.lines = code, lines_of(code)
        found: list[Any] = [
            node
            for node in ast.walk(ast.parse("".join(self.lines)))
            if isinstance(node, ast.FunctionDef | ast.Lambda)
            and getattr(node, "name", "<lambda>") == code.co_name
            and [*getattr(node, "decorator_list", ()), node][0].lineno == code.co_firstlineno
        ]
        # Lambdas may share a line.
        self.tree = sorted(found, key=lambda f: span(f.body) not in code.co_positions())[0]

    def compiled(self, tree: Any = None) -> CodeType:
        """Its tree as it now stands, or another, with the variables that it closes on."""
        outer: Any = _enclosing(self.code.co_freevars)
        inner = copy.copy(tree or self.tree)
        if isinstance(inner, ast.Lambda):
            inner = ast.copy_location(ast.Expr(inner), inner)
        inner.name = "edited"  # under its own name, a recursive function would close on itself
        outer.body[0].body = [inner]
        code = compile(outer, "<edited>", "exec")
        for _ in range(2):
            code = [constant for constant in code.co_consts if isinstance(constant, CodeType)][-1]
        return code

    def quote(self, node: Any) -> str:
        """The line of a node. Of a loop or a branch, the first; of a longer statement, all."""
        last = node.lineno if isinstance(getattr(node, "body", None), list) else node.end_lineno
        return " ".join(line.strip() for line in self.lines[node.lineno - 1 : last])[:300]


def span(node: Any) -> tuple[Any, ...]:
    fields = "lineno", "end_lineno", "col_offset", "end_col_offset"
    return tuple(getattr(node, field, None) for field in fields)


@functools.cache
def _enclosing(names: tuple[str, ...]) -> ast.Module:
    return ast.parse(f"def outer({', '.join(names)}): pass")


def lines_of(code: CodeType) -> list[str]:
    return linecache.getlines(code.co_filename) or _timed_cell(code)


def _timed_cell(code: CodeType) -> list[str]:
    """IPython keeps the text of a `%%time` cell only in its history."""
    if not (shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython()):
        return []
    for cell in reversed(shell.history_manager.input_hist_raw):
        magic, _, body = cell.lstrip().partition("\n")
        if magic.strip() == "%%time" and f"def {code.co_name}(" in body:
            return list(shell.transform_cell(body).splitlines(keepends=True))
    return []
