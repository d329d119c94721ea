"""The grader's end of a kernel. It trusts nothing that a kernel sends, and never waits for ever."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import time
from typing import Any

import psutil

from regressionlab.checking import limits, plain
from regressionlab.grading import Refusal
from regressionlab.grading.running.kernels import confinement

REPLY_LIMIT = 32 << 20
_PROGRAM = ("-m", f"{__package__}.launcher")
_PASSED_ON = ("HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "TMPDIR")
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Slow imports that a launcher makes once, when it first meets a notebook that names them.
_HEAVY = {
    r"\bsympy\b": f"{__package__}.formula_rehearsal",
    r"\b(matplotlib|pylab|seaborn)\b": "matplotlib.pyplot",
    r"\bpandas\b": "pandas",
    r"\bscipy\b": "scipy.linalg scipy.spatial scipy.special",
    r"\bscipy.*\bstats\b": "scipy.stats",
    r"\bscipy.*\boptimize\b": "scipy.optimize",
    r"\b(from|import) sklearn\b": "sklearn.linear_model sklearn.neighbors sklearn.tree",
    r"\b(from|import) statsmodels\b": "statsmodels.api statsmodels.formula.api",
}
_NEVER_RUN = re.compile(r"^if ready\(.*(\n([ )].*)?$)*", re.M)


class Died(Exception):
    """The kernel is of no more use. The argument is the name of the `Crash` to report."""


class Launcher:
    def __init__(self, confine: bool) -> None:
        self.control, theirs = socket.socketpair()
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        environment |= dict.fromkeys(_ONE_THREAD, "1")
        environment |= {"PATH": os.defpath, "PYTHONHASHSEED": "0", "MPLBACKEND": "agg"}
        # glibc would hand each large array's memory back, and fault it in afresh for the next.
        environment |= dict.fromkeys(
            ["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], "33554432"
        )
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", *_PROGRAM, str(confine)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=environment | {"NBGRADER_EXECUTION": "autograde"},
                cwd=os.sep,
                start_new_session=True,  # it must outlive a killed grader, to clear up
            )

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.control.shutdown(socket.SHUT_RDWR)
        self.process.wait()
        self.control.close()


class Kernel:
    serves = "kernel"
    """The module at the other end."""

    def __init__(self, launcher: Launcher, source: str, seconds: float) -> None:
        self._control, self._seconds = launcher.control, seconds
        self._channel, theirs = socket.socketpair()
        self._received = bytearray()
        source = _NEVER_RUN.sub("", source)
        modules = [names for pattern, names in _HEAVY.items() if re.search(pattern, source)]
        try:
            # macOS may discard a socket in flight once its sender has closed it.
            with theirs:
                request = " ".join([self.serves, *modules]).encode()
                socket.send_fds(self._control, [request], [theirs.fileno()])
                reply = self._control.recv(4096)
            if not reply.isdigit():
                raise OSError(reply.decode(errors="replace") or "its launcher has ended")
            self._channel.settimeout(120)
            if not (greeting := self._channel.recv(4096)).endswith(b"\n"):
                self.close()
                raise OSError(greeting.decode(errors="replace") or "it ended at once")
            self._process = psutil.Process(int(reply))
        except (OSError, psutil.Error) as error:
            self._channel.close()
            raise Refusal(f"Grading has stopped, as a kernel did not start: {error}.") from error

    def close(self) -> None:
        """Return once the kernel, and every process that it started, has ended."""
        self._channel.close()
        self._control.sendall(b".")
        self._control.recv(1)

    def send(self, *lines: bytes) -> None:
        self._channel.settimeout(limits.PATIENCE * self._seconds)
        try:
            for line in lines:
                self._channel.sendall(line)
        except OSError:
            raise Died("KernelDied") from None

    def receive(self, limit: int = REPLY_LIMIT) -> dict[str, Any]:
        """The next message. The limits here are a little wider than those inside the kernel."""
        self._channel.settimeout(0.2)
        started, spent, searched = time.monotonic(), None, 0
        try:
            while (end := self._received.find(b"\n", searched)) < 0:
                searched = len(self._received)
                with contextlib.suppress(TimeoutError):
                    self._received += (chunk := self._channel.recv(1 << 20))
                    if not chunk:
                        raise Died("KernelDied")
                if (waited := time.monotonic() - started) > 0.1:
                    used = sum(self._process.cpu_times()[:2])
                    spent = used if spent is None else spent
                    if max(used - spent, waited / limits.PATIENCE) > self._seconds + 1:
                        raise Died("TimeLimit")
                    if self._process.memory_info().rss > confinement.MEMORY:
                        raise Died("MemoryLimit")
                if searched > limit:
                    raise Died("MemoryLimit")
            message = dict(plain.loads(bytes(self._received[:end])))
        except Died:
            raise
        except Exception:  # whatever it sent, or however it went, it cannot go on
            raise Died("KernelDied") from None
        del self._received[: end + 1]
        if "died" in message:
            raise Died("MemoryLimit")
        return message


def as_line(data: Any) -> bytes:
    return plain.dumps(data).encode() + b"\n"
