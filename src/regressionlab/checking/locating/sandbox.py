"""The process that runs copies of a student's code.

It shares no variable, figure or open file with their kernel. Python tells it of every action that
could reach further, and it refuses all but those listed here.
"""

import contextlib
import json
import linecache
import os
import pickle
import sys
import time
import warnings
from typing import Any

import numpy as np

from regressionlab.checking import limits
from regressionlab.checking.limits import Guard
from regressionlab.checking.locating.asking import Job
from regressionlab.checking.locating.packing import Inert
from regressionlab.checking.locating.search import Search
from regressionlab.checking.locating.trials import Refused

# What computing and importing need. None of it changes anything outside this process.
_HARMLESS = (
    *("builtins.id", "code.", "compile", "cpython.", "exec", "function.", "object.", "sys."),
    *("array.", "gc.", "marshal.", "pickle.", "time.", "_thread.", "ctypes."),
    *("import", "glob.", "os.listdir", "os.scandir", "os.walk", "pathlib.Path.", "resource."),
    *("os.add_dll_directory", "os.putenv", "os.unsetenv", "winreg.Open", "winreg.Query", "_wmi."),
    *("socket.gethostname", "winreg.Enum"),
)
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_LEAST_SECONDS = 0.5  # for the search, however long the imports took


def main() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    reply = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # so that nothing which is printed can reach the reply
    for filename, lines in job.texts.items():
        linecache.cache[filename] = len(lines), None, lines, filename
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    for name in ("matplotlib", "matplotlib.pyplot"):
        sys.modules[name] = Inert()  # type: ignore[assignment]

    def report() -> None:
        findings = ("message", "steps", "suspects", "details")
        print(json.dumps({name: getattr(job.verdict, name) for name in findings}), file=reply)
        reply.flush()

    _confine()
    search = Search(job)
    if search.observe():
        report()
        with contextlib.suppress(Exception):
            Guard(max(job.seconds - time.process_time(), _LEAST_SECONDS)).call(search.try_edits)
    search.conclude()
    report()
    os._exit(0)


def _confine() -> None:
    import psutil

    sys.dont_write_bytecode = True
    if sys.platform == "linux":  # elsewhere, the notebook's end watches our memory
        import resource

        most = psutil.Process().memory_info().vms + limits.BYTES
        with contextlib.suppress(ValueError):  # there is a lower limit already
            resource.setrlimit(resource.RLIMIT_AS, (most, most))
    sys.addaudithook(_refuse_side_effects)


def _refuse_side_effects(event: str, arguments: tuple[Any, ...]) -> None:
    if event.startswith(_HARMLESS) or (event == "open" and not arguments[2] & _WRITING):
        return
    Refused.count += 1
    raise Refused(event)
