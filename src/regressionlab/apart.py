"""Run one of this package's modules in a process of its own, as any code from a master must be."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

SECONDS = 600
# It imports from where this process does. pip's isolated builds break if PYTHONPATH says that.
_START = (
    "import runpy, sys; sys.path[:] = sys.argv[3:]; runpy.run_module(sys.argv[2], None, '__main__')"
)


class NoReply(Exception):
    """The message says how the process ended."""


def ask(module: str, request: Any, **environment: str) -> Any:
    """The module's reply, for which it calls `reply`. It works in an empty folder."""
    inherited = {name: text for name, text in os.environ.items() if name != "NBGRADER_EXECUTION"}
    environment |= {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        path = Path(scratch, ".reply.json")
        try:
            ended = subprocess.run(
                [sys.executable, "-P", "-c", _START, path, module, *filter(None, sys.path)],
                input=json.dumps(request).encode(),
                cwd=scratch,
                env=inherited | environment,
                capture_output=True,
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise NoReply(f"it ran for over {SECONDS} seconds.") from None
        if not path.exists():
            raise NoReply(f"it ended Python. {ended.stderr.decode(errors='replace')[-1000:]}")
        return json.loads(path.read_bytes())


def reply(to_request: Callable[[Any], Any]) -> None:
    path = Path(sys.argv[1])
    path.write_text(json.dumps(to_request(json.load(sys.stdin))), "utf-8")
    os._exit(0)  # a thread that the master started must not keep this process alive
