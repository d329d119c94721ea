"""The process where submitted code runs. It is sent pickles, and answers in lines of JSON."""

import ast
import contextlib
import itertools
import os
import pickle
import random
import re
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from traitlets.config import Config

import regressionlab
from regressionlab import lessons, tutor
from regressionlab.checking import limits, plain, run
from regressionlab.checking.plain import Crash, Outcome
from regressionlab.grading.running.kernels.shell import Shell
from regressionlab.grading.running.kernels.steps import LENT, TOO_LARGE, Step, reply_limit

os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
# It is made once, before any fork.
_SHELL = Shell.instance(config=Config(HistoryManager=Config(enabled=False)), xmode="Minimal")
_LESSONS = lessons.installed()


def _nothing(*arguments: Any, **options: Any) -> None:
    """The student's own checks, hints and practice have no lesson to turn to here."""


def serve(channel: socket.socket) -> None:
    _Server(channel).serve()


class _Server:
    def __init__(self, channel: socket.socket) -> None:
        self.channel, self.requests = channel, channel.makefile("rb")

    def send(self, **message: Any) -> None:
        self.channel.sendall(plain.dumps(message).encode() + b"\n")

    def serve(self) -> None:
        # Unseeded code then gets the same marks each time.
        random.seed(0)
        np.random.seed(0)
        sys.path.append(os.getcwd())  # for a module that was handed in, or that a cell writes
        self.send(ready=True)
        files, limits.SECONDS, skip, sizes = pickle.load(self.requests)
        self.tasks: dict[str, bytes] = {n: self.requests.read(size) for n, size in sizes.items()}
        for name, data in files.items():
            with contextlib.suppress(OSError):  # a student's file may have a name that cannot be
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(data)
        _LESSONS.clear()
        _LESSONS.update({path.name: lessons.Lesson(path) for path in Path.cwd().glob(f"{LENT}/*")})
        problem = SimpleNamespace(check=_nothing, steps=_nothing)
        vars(regressionlab).update(check=_nothing, hint=_nothing, practice=lambda *_, **__: problem)
        lessons.pin(lessons.Lesson(Path.cwd()))
        _SHELL.prepare(set(self.tasks), skip, self.send)
        while True:
            for number, step in pickle.load(self.requests):
                self._run(number, step)

    def _run(self, number: int, step: Step) -> None:
        if step.unless in _SHELL.written:
            step.source = ""
        elif not step.source:  # cells may have been moved, or run out of order
            step.source = ast.unparse(ast.Module(_SHELL.too_early, []))
        with self._checking(step) if step.question else contextlib.nullcontext():
            shown = _SHELL.run_step(number, step)
        if "MemoryError" in shown.errors:  # what it holds on to would starve the rest
            self.channel.sendall(b'{"died": "MemoryLimit"}\n')
        self.send(shown=vars(shown) | {"text": shown.text.getvalue()})

    @contextlib.contextmanager
    def _checking(self, step: Step) -> Iterator[None]:
        """However the master spells `check`, and whatever the student did to it, it comes here."""

        def check(name: str, answer: Any) -> None:
            if name not in self.tasks:
                raise LookupError(f"The lesson's checks.py has no exercise called {name!r}.")
            if not step.replay:
                self._try(name, answer)
                if step.waits and not pickle.load(self.requests):
                    raise AssertionError(f"{name} is not right.")

        names, words = _SHELL.user_ns, set(re.findall(r"\w+", step.source))
        missing = words & self.tasks.keys() - names.keys()
        names.update(dict.fromkeys(missing, ...))
        homes = [vars(regressionlab), vars(tutor)]  # the namespaces in which `check` is found
        if words & self.tasks.keys():
            homes.append(names)
        before = [home.get("check") for home in homes]
        for home in homes:
            home["check"] = check
        yield
        for home, earlier in zip(homes, before, strict=True):
            home["check"] = earlier or before[0]
        for name in itertools.filterfalse(_SHELL.written.__contains__, missing):
            names.pop(name, None)

    def _try(self, name: str, answer: Any) -> None:
        self.send(trying=name)
        is_stub = name not in _SHELL.written and answer is _SHELL.user_ns.get(name)
        crash: Crash | None = _SHELL.crashes.get(name) if is_stub else None
        outcome = Outcome([crash]) if crash else run(pickle.loads(self.tasks[name]), answer)
        if len(line := plain.dumps({"outcome": outcome})) >= reply_limit(self.tasks[name]):
            results = [TOO_LARGE] * len(outcome.results)
            line = plain.dumps({"outcome": Outcome(results)})
        self.channel.sendall(line.encode() + b"\n")
