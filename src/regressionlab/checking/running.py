"""Try an answer on the inputs of a task. Nothing here knows what the results should be."""

import ast
import copy
import inspect
import io
import sys
import textwrap
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from regressionlab.checking.limits import Guard
from regressionlab.checking.plain import Crash, Other, Outcome, Task, to_plain
from regressionlab.checking.watching import Watcher, code_of, is_students, lessons_line

PRINT_LIMIT = 400
CALLS_NOTED = 50


def run(task: Task, answer: Any) -> Outcome:
    if answer is ... or (isinstance(answer, list | tuple) and all(a is ... for a in answer)):
        return Outcome([Crash("NotImplementedError")])
    outcome, guard, watcher = Outcome([]), Guard(), Watcher(answer, task)

    def attempt() -> None:
        try:
            if task.kind == "function":
                _call(task, answer, outcome, watcher)
            elif task.kind == "formula":
                _evaluate(task, answer, outcome)
            else:
                outcome.results.append(to_plain(answer))
        except Exception as error:
            outcome.results.append(describe_error(error))

    # Out here, the streams are put back even when the guard stops the attempt.
    with quietly(outcome.printed):
        guard.call(attempt)
    if guard.passed:
        outcome.results[max(len(outcome.printed) - 1, 0) :] = [Crash(guard.passed)]
    if task.kind == "function":
        outcome.calls, outcome.library = watcher.calls(), watcher.library
    return outcome


@contextmanager
def quietly(printed: list[str]) -> Iterator[None]:
    """Hide warnings, add prints to the last of `printed`, and keep an interrupt's report short."""
    profile = sys.getprofile()
    with redirect_stdout(_Prints(printed)), redirect_stderr(sys.stdout), np.errstate(all="ignore"):
        try:
            with warnings.catch_warnings(action="ignore"), brief_interrupts():
                yield
        finally:
            sys.setprofile(profile)


@contextmanager
def brief_interrupts() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        line = describe_error(interrupt).line
        text = f"Interrupted at the line: {line}" if line else "Interrupted."
        vars(interrupt).setdefault("_render_traceback_", lambda: [text])  # IPython shows only this
        raise


def _call(task: Task, answer: Any, outcome: Outcome, watcher: Watcher) -> None:
    if not callable(answer) or not _takes(answer, len(task.inputs[0])):
        outcome.results.append(Crash("Signature"))
        return
    for inputs in task.inputs:
        asked: dict[str, list[Any]] = {}
        outcome.printed.append("")
        try:
            given = arguments(inputs, asked)
            sys.setprofile(watcher.on_event)
            result = answer(*given)
            sys.setprofile(None)
            outcome.results.append(to_plain(result))
            outcome.no_return = result is None and _has_no_return(answer)
        except (Exception, SystemExit) as error:
            sys.setprofile(None)
            outcome.results.append(describe_error(error))
        outcome.asked.append(asked)


def _has_no_return(answer: Any) -> bool:
    """By its text, since each version of Python compiles a `return` in another way."""
    if (code := code_of(answer)) is None or code.co_name == "<lambda>":
        return False
    try:
        (function,) = ast.parse(textwrap.dedent(inspect.getsource(code))).body
    except (OSError, SyntaxError, ValueError):
        return False
    nodes = list(ast.iter_child_nodes(function))
    for node in nodes:
        if isinstance(node, ast.Return) and node.value:
            return False
        if not isinstance(node, ast.FunctionDef):
            nodes += ast.iter_child_nodes(node)
    return True


def arguments(inputs: dict[str, Any], asked: dict[str, list[Any]]) -> list[Any]:
    """Copies of the inputs. Those that are functions note their first calls in `asked`."""
    return [
        _noting(value, asked.setdefault(name, [])) if callable(value) else value
        for name, value in copy.deepcopy(inputs).items()
    ]


def _noting(function: Callable[..., Any], calls: list[Any]) -> Callable[..., Any]:
    def noted(*given: Any, **options: Any) -> Any:
        if len(calls) < CALLS_NOTED:
            calls.append(to_plain((*given, *options.values())))
        return function(*given, **options)

    return noted


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # some built-in functions do not say
        pass
    return True


def _evaluate(task: Task, answer: Any, outcome: Outcome) -> None:
    """Give the value of each line of a formula at each point."""
    import sympy

    lines = []
    for line in answer if isinstance(answer, list | tuple) else [answer]:
        if isinstance(line, sympy.Equality):
            line = Other("an equation (give its right-hand side alone)")
        elif not isinstance(line, sympy.Expr) or line.is_Matrix:
            line = to_plain(line)
        if not isinstance(line, sympy.Expr | float):
            outcome.results.append(
                line if isinstance(line, str | Other | None) else Other("a list")
            )
            return
        lines.append(sympy.sympify(line))
    outcome.lines = [sympy.latex(line, mul_symbol=r"\,") for line in lines]
    symbols = set().union(*(line.free_symbols for line in lines))
    undefined = {
        call.func for line in lines for call in line.atoms(sympy.core.function.AppliedUndef)
    }
    outcome.symbols = sorted({str(name) for name in symbols | undefined})
    if not set(outcome.symbols) <= set(task.inputs[0]):
        return
    real = {symbol: sympy.Symbol(str(symbol), real=True) for symbol in symbols}
    lines = [line.xreplace(real).doit() for line in lines]
    columns = [_values(line, list(real.values()), task.inputs) for line in lines]
    outcome.results += map(list, zip(*columns, strict=True))


def _values(line: Any, symbols: list[Any], points: list[dict[str, Any]]) -> Iterator[float]:
    """Compiled, a line is several times quicker. Where that fails, SymPy itself decides."""
    import mpmath
    import sympy

    compiled = None
    for point in points:
        at = [point[symbol.name] for symbol in symbols]
        try:
            compiled = compiled or sympy.lambdify(symbols, line, "mpmath", docstring_limit=0)
            with mpmath.workdps(30):
                value = float(compiled(*map(mpmath.mpf, at)))
        except Exception:
            exact = {symbol: sympy.Float(x, 30) for symbol, x in zip(symbols, at, strict=True)}
            number = sympy.N(line.xreplace(exact))
            value = float(number) if number.is_Number else float("nan")
        yield value


def describe_error(error: BaseException) -> Crash:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if is_students(f.filename)]
    crash = Crash(type(error).__name__, str(error)[:300], in_the_lesson=lessons_line(error))
    if frames:
        crash.line = frames[-1].line or ""
        named = [frame.name for frame in frames if not frame.name.startswith("<")]
        if named and named[-1] != named[0]:
            crash.helper = named[-1]
    return crash


class _Prints(io.TextIOBase):
    """Keeps the start of what an answer prints on each case."""

    def __init__(self, printed: list[str]) -> None:
        self.printed = printed

    def write(self, text: str) -> int:
        if self.printed and len(self.printed[-1]) < PRINT_LIMIT:
            self.printed[-1] += text[:PRINT_LIMIT]
        return len(text)
