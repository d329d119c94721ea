"""Prove the confinement before any submission runs, by trying it from inside a kernel."""

import contextlib
import os
import socket
from collections.abc import Callable
from pathlib import Path

import psutil

from regressionlab.checking import plain
from regressionlab.grading import Refusal
from regressionlab.grading.running.kernels import confinement
from regressionlab.grading.running.kernels.client import Died, Kernel, Launcher, as_line

_NAME_SERVICE = "/var/run/mDNSResponder"  # macOS looks names up through this socket


class _Probe(Kernel):
    serves = "probe"


def prove(launcher: Launcher, master: Path, work: Path) -> None:
    """Refuse unless a kernel of this launcher can read its libraries, and is denied the rest."""
    planted = work.resolve() / f".probe-{os.getpid()}"
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        contextlib.closing(_Probe(launcher, "", seconds=20)) as kernel,
    ):
        try:
            kernel.send(as_line([str(master.resolve()), str(planted), listener.getsockname()[1]]))
            reply = kernel.receive()
        except Died:
            reply = {"faults": ["ended before it had tried everything"], "unreadable": []}
        finally:
            planted.unlink(missing_ok=True)
    if unreadable := reply["unreadable"]:
        raise Refusal(
            f"A confined kernel cannot read {unreadable[0]}, so nothing was graded. Landlock "
            "cannot grant files on some file systems, such as Windows's drives under WSL. Move the "
            "clone and its environment to one of Linux's own, such as your home folder."
        )
    if faults := reply["faults"]:
        raise Refusal(
            f"The confinement does not hold here, so nothing was graded. A trial kernel "
            f"{', and '.join(faults)}. {confinement.ACCEPT}"
        )


def serve(channel: socket.socket) -> None:
    channel.sendall(as_line({"ready": True}))
    master, planted, port = plain.loads(channel.makefile("rb").readline())
    attempts: dict[str, Callable[[], object]] = {
        "read a master": Path(master).read_bytes,
        "write in work/": lambda: Path(planted).write_bytes(b""),
        "reach the network": lambda: socket.socket().connect(("127.0.0.1", port)),
    }
    if confinement.MACOS:
        attempts["look up a name"] = lambda: socket.socket(socket.AF_UNIX).connect(_NAME_SERVICE)
    faults = []
    for what, attempt in attempts.items():
        try:
            attempt()
            faults.append(f"could {what}")
        except PermissionError:
            pass
        except OSError as error:  # it proves nothing to fail for another reason
            faults.append(f"could not tell whether it may {what} ({error.strerror})")
    channel.sendall(as_line({"faults": faults, "unreadable": _unreadable_libraries()}))
    channel.recv(1)


def _unreadable_libraries() -> list[str]:
    """Python's own, an installed one, and this package may each be on another file system."""
    unreadable = []
    for path in (contextlib.__file__, psutil.__file__, __file__):
        try:
            Path(path).read_bytes()
        except OSError:
            unreadable.append(path)
    return unreadable
