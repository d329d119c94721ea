"""What a kernel may touch. Landlock and seccomp enforce it on Linux, and Seatbelt on macOS."""

import errno
import functools
import importlib.util
import mimetypes
import os
import site
import socket
import sys
from pathlib import Path
from typing import Any

import psutil

from regressionlab.grading import Refusal

LINUX, MACOS = sys.platform == "linux", sys.platform == "darwin"
MEMORY = 2 << 30
FILE_SIZE = 100 << 20
ACCEPT = (
    "To accept that submitted code can then read and change your files, add "
    "`c.Grader.confine = False` to nbgrader_config.py."
)
_FILES_VERSION, _SIGNALS_VERSION = 3, 6
_SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/localtime"),
    *("/proc/stat", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/dev/urandom"),
    *mimetypes.knownfiles,
    # macOS, and the libraries that Homebrew's Python links to.
    *("/System/Library", "/System/Cryptexes", "/private/var/db/dyld", "/private/var/select"),
    *("/opt/homebrew/Cellar", "/opt/homebrew/opt", "/usr/local/Cellar", "/usr/local/opt"),
)
# What Landlock leaves open. seccomp cannot see a path, so these fail for every file.
_REFUSED_CALLS = (
    "socket io_uring_setup",  # a ring can open sockets too
    "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes futimesat utimensat",
    "setxattr lsetxattr fsetxattr setxattrat file_setattr",
    "removexattr lremovexattr fremovexattr removexattrat",
    # Stores outside the file system, in which one kernel could leave something for the next.
    "shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl",
    "mq_open mq_unlink add_key request_key keyctl",
)
_FS_IOC_SETFLAGS, _FS_IOC_FSSETXATTR = 0x40086602, 0x401C5820
_X32, _X32_IOCTL = 1 << 30, 514  # some x86 kernels have a second number for each call
_SEATBELT_RULES = (
    "(allow file-read-metadata)",
    "(allow ipc-posix-sem)",
    "(deny ipc-posix-shm-write-create)",
    "(deny mach-lookup)",
    '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
    "(deny network-outbound (remote ip))",
    '(deny network-outbound (regex #"^/"))',  # any Unix socket, such as that of name look-ups
    "(deny network-inbound (local ip))",
    "(deny network-bind (local ip))",
)


@functools.cache
def readable() -> list[Path]:
    """Python, its libraries, this package, and what they need of the system."""
    parts = ("bin", "lib", "pyvenv.cfg", "Python", "Resources")
    python = [Path(prefix, part) for prefix in (sys.prefix, sys.base_prefix) for part in parts]
    libraries = [*site.getsitepackages(), site.getusersitepackages(), Path(__file__).parents[3]]
    paths = [Path(str(path)) for path in (*_SYSTEM, *python, *libraries)]
    return list(dict.fromkeys(path.resolve() for path in paths if path.exists()))


@functools.cache
def version() -> int:
    """Of Landlock, as far as it works."""
    if not LINUX:
        return 0
    import landlockpy

    try:
        stated = landlockpy.abi_version()
    except OSError:  # a container's filter can refuse the call
        return 0
    if stated >= _SIGNALS_VERSION:
        try:
            landlockpy.Ruleset(scoped=_scopes()).close()
        except OSError:  # some of RHEL 9's kernels state a version whose scopes they refuse
            return _SIGNALS_VERSION - 1
    return stated


def _scopes() -> Any:
    from landlockpy import Scope

    return Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET


def lacking() -> str:
    """What this system needs before it can confine a kernel, if anything."""
    if not LINUX:
        has_nono = importlib.util.find_spec("nono_py")
        return "" if has_nono else "nono-py, from the `teach` extra, and Python 3.14 or earlier"
    if not all(map(importlib.util.find_spec, ("landlockpy", "seccompy"))):
        return "landlockpy and seccompy, from the `teach` extra"
    return "" if version() >= _FILES_VERSION else "Linux 6.2 or later, with Landlock"


def require(course: Path) -> list[str]:
    """Refuse unless the course's files can be protected. Return warnings about the rest."""
    if needed := lacking():
        raise Refusal(f"This system cannot confine submitted code: that needs {needed}. {ACCEPT}")
    for path in readable():
        if course.resolve().is_relative_to(path):
            raise Refusal(f"Kernels must read {path}, so move the course out of it. {ACCEPT}")
    if LINUX and version() < _SIGNALS_VERSION:
        return ["Before Linux 6.12, submitted code cannot be kept from signalling your processes."]
    return []


def prepare() -> None:
    """Do once, before the forks, what each kernel on Linux would otherwise repeat."""
    import seccompy

    version()  # each library runs a program to find libc, when it is first called
    seccompy.supported()
    readable()
    _call_filter()


def enter(folder: str) -> None:
    """From here on, this process and its children can write only in `folder`."""
    import resource

    limits = {resource.RLIMIT_FSIZE: FILE_SIZE, resource.RLIMIT_CORE: 0}
    if LINUX:  # macOS has no such limit, but the grader watches the memory too
        limits[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + MEMORY
    for kind, ours in limits.items():
        theirs = resource.getrlimit(kind)[0]
        lower = ours if theirs == resource.RLIM_INFINITY else min(ours, theirs)
        resource.setrlimit(kind, (lower, lower))
    if LINUX:
        _enter_landlock(folder)
        _call_filter().load()
    else:
        _enter_nono(folder)


def _enter_landlock(folder: str) -> None:
    from landlockpy import AccessFS, Ruleset, Scope

    read = AccessFS.READ_FILE | AccessFS.EXECUTE
    devices = AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK
    with Ruleset(scoped=_scopes() if version() >= _SIGNALS_VERSION else Scope.NONE) as rules:
        for path in (*readable(), Path("/proc/self")):
            rules.allow_path(path, read | AccessFS.READ_DIR if path.is_dir() else read)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        rules.allow_path(folder, ~devices)
        rules.restrict()


@functools.cache
def _call_filter() -> Any:
    from seccompy import ArgCmp, CmpOp, Filter
    from seccompy.syscalls import syscall_nr

    def has(argument: int, value: int, mask: int = 0xFFFFFFFF) -> ArgCmp:
        return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)

    calls = Filter()
    # asyncio needs a pair of Unix streams, which can reach nothing but each other.
    calls.allow("socketpair", args=[has(0, socket.AF_UNIX), has(1, socket.SOCK_STREAM, 0xF)])
    calls.allow("prlimit64", args=[has(0, 0)])  # its own limits, and not the launcher's
    for request in (_FS_IOC_SETFLAGS, _FS_IOC_FSSETXATTR):
        calls.errno("ioctl", errno.EPERM, args=[has(1, request)])
    calls.errno(_X32 | _X32_IOCTL, errno.EPERM)
    for name in " ".join([*_REFUSED_CALLS, "socketpair prlimit64"]).split():
        try:
            number = syscall_nr(name)
        except ValueError:  # Arm never had the oldest calls
            continue
        calls.errno(number, errno.EPERM)
        calls.errno(_X32 | number, errno.EPERM)
    calls.program  # noqa: B018 (this compiles it)
    return calls


def _enter_nono(folder: str) -> None:
    """The way for macOS. nono can apply it on Linux too, without the Seatbelt rules."""
    from nono_py import AccessMode, CapabilitySet, apply

    allowed = CapabilitySet()
    for path in readable():
        (allowed.allow_path if path.is_dir() else allowed.allow_file)(str(path), AccessMode.READ)
    allowed.allow_file(os.devnull, AccessMode.READ_WRITE)
    allowed.allow_path(folder, AccessMode.READ_WRITE)
    # On macOS, nono's own block ends by allowing name look-ups, which would outdo our denial. Its
    # rules for an open network have no filter, so our filtered ones outdo those. `probe` proves it.
    if not MACOS:
        allowed.block_network()
    for rule in _SEATBELT_RULES:
        allowed.platform_rule(rule)
    apply(allowed)
