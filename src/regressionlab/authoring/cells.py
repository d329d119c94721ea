"""Run a notebook's cells in this process. Only a cell that needs IPython pays for starting it."""

import linecache
import os
import re
import sys
from typing import Any


def fresh_names() -> dict[str, Any]:
    sys.path.append(os.getcwd())  # as in a kernel, a module beside the notebook can be imported
    return {"__name__": "__main__", "display": lambda *shown, **options: None}


def run_cell(source: str, label: str, names: dict[str, Any]) -> None:
    """Tracebacks call the cell `label`, and count its lines as they stand in the notebook."""
    source = re.sub(r"\A(\s*)%%(time|capture|prun)\b.*", r"\1", source)
    linecache.cache[label] = len(source), None, source.splitlines(keepends=True), label
    try:
        code = compile(source, label, "exec")
    except SyntaxError:
        shell = _shell(names)
        blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # it drops these
        plain = "\n" * blank_lines + shell.transform_cell(source)
        if shell.should_run_async(source, transformed_cell=plain):
            return shell.run_cell(source).raise_error()  # type: ignore[no-any-return]
        code = compile(plain, label, "exec")
    exec(code, names)


def _shell(names: dict[str, Any]) -> Any:
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class Shell(InteractiveShell):
        def enable_gui(self, gui: Any = None) -> None:
            """`%matplotlib inline` calls this. There is no window to open."""

    if "get_ipython" not in names:
        InteractiveShell.clear_instance()
        Shell.instance(user_ns=names, config=Config(HistoryManager=Config(enabled=False)))
    return names["get_ipython"]()
