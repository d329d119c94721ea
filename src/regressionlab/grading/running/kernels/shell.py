"""The IPython shell that runs a student's cells, as Jupyter would but for what follows an error."""

import ast
import base64
import contextlib
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell

from regressionlab.checking.plain import Crash
from regressionlab.checking.running import describe_error
from regressionlab.grading.cells import names_defined
from regressionlab.grading.running.kernels.steps import PICTURE_LIMIT, TEXT_LIMIT, Step


@dataclass
class Shown:
    """What a cell showed."""

    text: io.StringIO = field(default_factory=io.StringIO)
    pictures: list[str] = field(default_factory=list)
    result: str = ""
    errors: list[str] = field(default_factory=list)
    warned: bool = False


class _Stream(io.TextIOBase):
    def __init__(self, shown: Shown, is_error: bool = False) -> None:
        self.shown, self.is_error = shown, is_error

    def write(self, text: str) -> int:
        self.shown.warned |= self.is_error and bool(text)
        self.shown.text.write(text[: max(TEXT_LIMIT - self.shown.text.tell(), 0)])
        return len(text)


class _Publisher(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, *others: Any, **options: Any) -> None:
        if (picture := data.get("image/png")) and len(self.shell.shown.pictures) < PICTURE_LIMIT:
            text = picture if isinstance(picture, str) else base64.b64encode(picture).decode()
            self.shell.shown.pictures.append(text)
        else:
            _Stream(self.shell.shown).write(f"{data.get('text/plain', '')}\n")


class _Results(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.shown.result = format_dict.get("text/plain", "")[:100]
        self.shell.display_pub.publish(format_dict)


def _binds(statement: ast.stmt) -> set[str]:
    """The global names that it gives a value."""
    names, nodes = set(), list[ast.AST]([statement])
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.Lambda | ast.comprehension):
            nodes += ast.iter_child_nodes(node)
    return names


def _is_stub(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        return isinstance(node.body[0], ast.Raise) and "NotImplementedError" in ast.dump(node)
    return isinstance(node, ast.Assign) and getattr(node.value, "value", None) is ...


class Shell(InteractiveShell):
    """Each top-level statement runs alone, so that one that fails costs nothing else."""

    def prepare(
        self, answers: set[str], skip: dict[str, str], announce: Callable[..., Any]
    ) -> None:
        """`skip` gives the statements that ended an earlier kernel, with the reason.

        `announce` is told of each statement before it runs.
        """
        self.answers, self._skip, self._announce = answers, skip, announce
        self.written: set[str] = set()  # names that something other than a stub has bound
        self.crashes: dict[str, Crash] = {}  # why a name that was meant to be bound is not
        self.too_early: list[ast.stmt] = []  # statements that may work once the rest has run

    def init_display_pub(self) -> None:
        self.display_pub = _Publisher(parent=self, shell=self)

    def init_displayhook(self) -> None:
        self.displayhook_class = _Results
        super().init_displayhook()

    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` and `%pylab` call this. There is no window to open."""

    def showtraceback(self, *others: Any, **options: Any) -> None:
        """Errors are read from a statement's result, which is far quicker."""

    showsyntaxerror = showindentationerror = showtraceback

    def transform_cell(self, raw_cell: str) -> str:
        """Several lines of plain Python hold no magic, and looking for one is slow."""
        with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            if "\n" in raw_cell.strip() and ast.parse(raw_cell):
                return raw_cell + "\n"
        return str(super().transform_cell(raw_cell))

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        may_wait = "await" in raw_cell or "async" in raw_cell
        return may_wait and super().should_run_async(raw_cell, **options)

    def run_step(self, number: int, step: Step) -> Shown:
        self._number, self._step, self.shown = number, step, Shown()
        self.execution_count = step.count or self.execution_count
        formatter: Any = self.display_formatter
        formatter.active_types = ["text/plain", "image/png"] if step.draws else ["text/plain"]
        # These magics would run the whole cell as one statement.
        source = re.sub(r"\A\s*%%(time|prun)\b.*", "", step.source)
        if error := self.run_cell(source, store_history=True).error_before_exec:
            line = (getattr(error, "text", None) or "").strip()
            self._fail(names_defined(source), Crash("SyntaxError", str(error), line))
        return self.shown

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        for node in nodelist:
            bound, is_stub = _binds(node), _is_stub(node)
            # A blank copy is no version of an answer, and `...` would pass a test for truth.
            is_bare = isinstance(node, ast.Assign) and not bound & self.answers
            if is_stub and (bound <= self.written or is_bare):
                continue
            shows = interactivity if node is nodelist[-1] else "none"
            if crash := await self._attempt(node, cell_name, shows, compiler):
                self._fail(bound, crash)
                if self._step.question:
                    break
                if bound and crash.error in ("NameError", "NotImplementedError"):
                    self.too_early.append(node)
            elif not is_stub:
                self.written |= bound
                self.too_early = [early for early in self.too_early if not _binds(early) & bound]
        return False

    async def _attempt(self, node: ast.stmt, *how: Any) -> Crash | None:
        place = f"{self._number}.{node.lineno}"
        if place in self._skip:
            return Crash(self._skip[place], f"line {node.lineno} was stopped")
        self._announce(at=place)
        result = ExecutionResult(None)
        with (
            contextlib.redirect_stdout(_Stream(self.shown)),
            contextlib.redirect_stderr(_Stream(self.shown, is_error=True)),
        ):
            await super().run_ast_nodes([node], *how, result=result)  # type: ignore[misc]
        error = result.error_in_exec or result.error_before_exec
        return describe_error(error) if error else None

    def _fail(self, names: Iterable[str], crash: Crash) -> None:
        self.crashes |= dict.fromkeys(names, crash)
        self.shown.errors.append(crash.error)
        _Stream(self.shown).write(f"{crash.error}: {crash.message}\n")
