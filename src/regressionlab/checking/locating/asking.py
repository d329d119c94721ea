"""The notebook's end: have another process look closer, and add what it finds to the verdict."""

import contextlib
import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import CodeType
from typing import IO, Any

from regressionlab.checking import Key, Verdict, limits
from regressionlab.checking.forms import size
from regressionlab.checking.locating import packing, source
from regressionlab.checking.locating.packing import Package

SECONDS = 2.6
"""Processor time for all of it, starting Python included."""
FRESH_DRAWS = 4
LARGEST_CASE = 2000
"""Entries. A larger case is too slow to try thousands of times."""
_GRACE = 1.0  # seconds more, before a process that is stuck in a library is killed
_START = (
    "import sys; sys.path[:] = sys.argv[1:];"
    "from regressionlab.checking.locating.sandbox import main; main()"
)


@dataclass
class Job:
    answer: Package
    keys: Package  # this draw, and then the others
    verdict: Verdict
    texts: dict[str, list[str]]  # the lines of each of the student's cells
    helpers: dict[int, bool]  # by its place in the answer's codes: whether another answer passes
    seconds: float


def look_closer(
    key: Key,
    draws: Callable[[], list[Key]],
    answer: Any,
    verdict: Verdict,
    helpers: dict[CodeType | None, bool],
) -> None:
    """`draws` gives the exercise's other draws, on which an edit must also pass.

    `helpers` says, for the code of each other answer that this one calls, whether it passes.
    """
    started = time.monotonic()
    if not _is_small(key.cases[verdict.failed[0]]):
        return
    try:
        package = packing.pack(answer)
    except Exception:  # what cannot be copied is not looked into, which is no error of theirs
        return
    own, failed = _with_small_cases(key, verdict.failed)
    others = [_with_small_cases(draw, [])[0] for draw in draws()[:FRESH_DRAWS]]
    job = Job(
        replace(package),  # without its cached codes, which pickle cannot hold
        packing.pack([own, *others]),
        replace(verdict, failure=None, failed=failed),
        {code.co_filename: source.lines_of(code) for code in package.codes},
        {n: helpers[code] for n, code in enumerate(package.codes) if code in helpers},
        max(SECONDS - (time.monotonic() - started), SECONDS / 2),
    )
    for findings in _run(job):
        verdict.message, verdict.steps = findings["message"], list(map(tuple, findings["steps"]))
        verdict.suspects = list(map(tuple, findings["suspects"]))
        verdict.details = list(map(tuple, findings["details"]))


def _is_small(case: Any) -> bool:
    return size(list(case.inputs.values()), LARGEST_CASE) <= LARGEST_CASE


def _with_small_cases(key: Key, failed: list[int]) -> tuple[Key, list[int]]:
    """The key with only those, and where the failing ones then stand."""
    kept = [n for n, case in enumerate(key.cases) if _is_small(case)]
    steps = [key.steps[n] for n in kept] if key.steps else []
    small = replace(key, cases=[key.cases[n] for n in kept], steps=steps, slips=[], picture=None)
    return small, [place for place, n in enumerate(kept) if n in failed]


def _run(job: Job) -> list[dict[str, Any]]:
    """Each report that the process made before it ended. The last is the fullest."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", _START, *sys.path]
    with (
        contextlib.suppress(OSError),  # there is no room for the files, or no way to start Python
        tempfile.TemporaryFile() as request,
        tempfile.TemporaryFile() as reply,
    ):
        pickle.dump(job, request)
        request.seek(0)
        streams: dict[str, Any] = {"stdin": request, "stdout": reply, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=environment, **streams) as process:
            try:
                _wait_within_limits(process, job.seconds + _GRACE)
            finally:
                process.kill()
        return _reports(reply)
    return []


def _wait_within_limits(process: subprocess.Popen[bytes], seconds: float) -> None:
    import psutil

    deadline = time.monotonic() + limits.PATIENCE * seconds
    with contextlib.suppress(psutil.Error):
        watched = psutil.Process(process.pid)
        while process.poll() is None and time.monotonic() < deadline:
            # On Windows, an environment's Python only starts the real one.
            (worker, *_) = [*watched.children(), watched] if os.name == "nt" else [watched]
            if sum(worker.cpu_times()[:2]) > seconds or worker.memory_info().rss > limits.BYTES:
                return
            time.sleep(0.01)


def _reports(reply: IO[bytes]) -> list[dict[str, Any]]:
    reply.seek(0)
    return [json.loads(line) for line in reply if line.endswith(b"\n")]
