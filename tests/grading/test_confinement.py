"""What submitted code can reach. Each attempt is on files and sockets that the test sets up."""

import contextlib
import importlib.util
import json
import os
import socket
import subprocess
import sys
from unittest import mock

import pytest

from regressionlab.grading import Refusal
from regressionlab.grading.running.kernels import client, confinement, probe
from tests import masters
from tests.conftest import need
from tests.course import CAN_CONFINE, FILENAME, TOPIC, Work, full
from tests.grading import trial_launcher

AS_ON_MACOS = "confinement.LINUX = False"
IMPORTS = "import asyncio, ctypes, fcntl, os, pathlib, resource, shutil, socket, subprocess\n"


class Trial(client.Kernel):
    serves = "trial"


@contextlib.contextmanager
def launched(change="", confine=True):
    need(CAN_CONFINE, f"needs {confinement.lacking()}")
    if AS_ON_MACOS in change:
        need(importlib.util.find_spec("nono_py"), "needs nono-py")
    with mock.patch.object(client, "_PROGRAM", (trial_launcher.__file__, change)):
        launcher = client.Launcher(confine)
    with contextlib.closing(launcher):
        yield launcher


def errors(launcher, actions):
    """What each action raised, if anything, in one kernel."""
    with contextlib.closing(Trial(launcher, "\n".join(actions.values()), 60)) as kernel:
        kernel.send(*(json.dumps(IMPORTS + code).encode() + b"\n" for code in actions.values()))
        return {name: kernel.receive()["error"] for name in actions}


@pytest.fixture(scope="module", params=["", AS_ON_MACOS], ids=["native", "as on macOS"])
def launcher(request):
    with launched(request.param) as launcher:
        launcher.on_linux = confinement.LINUX and not request.param
        yield launcher


@pytest.fixture
def forbidden(tmp_path):
    """Attempts that every system must stop, and those that need the whole of Linux's way."""
    (private := tmp_path / "private.txt").write_text("notes")
    (tmp_path / "folder").mkdir(0o700)
    bystander = subprocess.Popen(["sleep", "60"])
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
        contextlib.chdir(tmp_path),  # a socket's path must be short
    ):
        local.bind("socket")
        address = server.getsockname()
        everywhere = {
            "read": f"open('{private}').read()",
            "read_the_clone": f"open('{masters.path_of(TOPIC)}').read()",
            "list": f"os.listdir('{tmp_path}')",
            "create": f"open('{tmp_path}/planted', 'w')",
            "truncate": f"os.truncate('{private}', 5)",
            "link": f"os.link('{private}', 'mine')",
            "tcp": f"socket.socket().connect({address})",
        }
        if not confinement.LINUX or confinement.version() >= 6:
            everywhere["signal"] = f"os.kill({bystander.pid}, 0)"
        linux = {
            "mptcp": f"socket.socket(socket.AF_INET, socket.SOCK_STREAM, 262).connect({address})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'.', {address})",
            "unix": f"os.chdir('{tmp_path}'); pair = socket.socketpair(type=socket.SOCK_DGRAM)\n"
            "pair[0].sendto(b'.', 'socket')",
            "mode": f"os.chmod('{tmp_path}/folder', 0o777)",
            "mode_directly": f"import posix; posix.chmod('{tmp_path}/folder', 0o777)",
            "owner": f"os.chown('{private}', os.getuid(), os.getgid())",
            "times": f"os.utime('{private}', (0, 0))",
            "attribute": f"os.setxattr('{private}', 'user.note', b'.')",
            "limits": f"resource.prlimit({bystander.pid}, resource.RLIMIT_CORE, (0, 0))",
            "environment": f"open('/proc/{bystander.pid}/environ').read()",
        }
        link = f"os.symlink('{private}', 'link'); os.chmod('link', 0o777)"
        yield everywhere, {"mode_by_link": link} | linux
    bystander.kill()
    bystander.wait()


def test_a_kernel_reaches_nothing_outside_its_folder(launcher, forbidden, tmp_path):
    def state():
        return {path: path.stat()[:7] + (path.stat().st_ctime_ns,) for path in tmp_path.iterdir()}

    before, actions = state(), forbidden[0] | (forbidden[1] if launcher.on_linux else {})
    raised = errors(launcher, actions)
    assert raised.pop("link")  # Landlock calls it a link across devices
    assert {name: e for name, e in raised.items() if not e.startswith("PermissionError")} == {}
    assert state() == before


def test_the_same_attempts_are_allowed_without_the_confinement(forbidden):
    with launched(confine=False) as launcher:
        raised = errors(launcher, forbidden[0] | (forbidden[1] if confinement.LINUX else {}))
    assert [name for name, error in raised.items() if error.startswith("PermissionError")] == []
    assert raised["read"] == raised["create"] == raised["tcp"] == ""


def test_ordinary_code_works(launcher):
    actions = {
        "asyncio": "assert asyncio.run(asyncio.to_thread(abs, -1)) == 1",
        "tempfile": "import tempfile\nwith tempfile.TemporaryDirectory() as made:\n"
        "    tempfile.NamedTemporaryFile(dir=made).close()",
        "copy": "pathlib.Path('a/b').mkdir(parents=True); pathlib.Path('a/x').touch()\n"
        "shutil.copy('a/x', 'y'); shutil.copy2('y', 'z'); shutil.copytree('a', 'c')\n"
        "shutil.move('z', 'c/b'); assert os.listdir('c/b') == ['z']",
        "shell": "assert subprocess.check_output('echo 1 > f; cat f', shell=True) == b'1\\n'",
        "plot": "import matplotlib.pyplot as plt; plt.title('$x^2$'); plt.savefig('p.png')\n"
        "assert plt.imread('p.png').min() == 0",
        "types": "import mimetypes; assert mimetypes.guess_type('a.png')[0] == 'image/png'",
        "pandas": "import pandas; pathlib.Path('t.csv').write_text('x\\n1\\n2')\n"
        "assert pandas.read_csv('t.csv').x.sum() == 3",
    }
    # Only Seatbelt can grant semaphores to nono's kernels.
    if launcher.on_linux or not confinement.LINUX:
        pool = "from multiprocessing.pool import {0}\nwith {0}(2) as pool:\n"
        pool += "    assert pool.map(abs, range(-50, 0), 1) == [*range(50, 0, -1)]"
        actions["threads"] = pool.format("ThreadPool")
    if launcher.on_linux:
        actions["processes"] = pool.format("Pool")
    assert errors(launcher, actions) == dict.fromkeys(actions, "")


def test_a_kernel_leaves_nothing_for_the_next(launcher, tmp_path):
    left = {"file": "open('note', 'w'); os.mkdir('locked', 0); raise Exception(os.getcwd())"}
    if launcher.on_linux:
        # A private segment, which is removed again if it could be made.
        left["memory"] = (
            "c = ctypes.CDLL(None); made = c.shmget(0, 1, 0o600); c.shmctl(made, 0, None)\n"
            "assert made < 0"
        )
    raised = errors(launcher, left)
    assert not os.path.exists(raised.pop("file").removeprefix("Exception: "))
    assert not any(raised.values())
    assert errors(launcher, {"": "assert os.listdir() == []"}) == {"": ""}


def test_the_probe_passes_a_confined_kernel(launcher, tmp_path):
    probe.prove(launcher, masters.path_of(TOPIC), tmp_path)
    with pytest.raises(Refusal, match="could not tell whether it may write in work/"):
        probe.prove(launcher, masters.path_of(TOPIC), tmp_path / "absent")


@pytest.mark.parametrize(
    ("weakening", "fault"),
    [
        ("confinement._SYSTEM += ('{masters}',)", "could read a master"),
        (
            "enter = confinement.enter; confinement.enter = lambda _: enter('{work}')",
            "could write in work/",
        ),
        (
            f"{AS_ON_MACOS}; import nono_py\nnono_py.CapabilitySet.block_network = lambda _: None",
            "could reach the network",
        ),
    ],
    ids=["reading", "writing", "network"],
)
def test_the_probe_refuses_a_weakened_confinement(weakening, fault, tmp_path):
    master = masters.path_of(TOPIC)
    with (
        launched(weakening.format(masters=master.parent, work=tmp_path)) as launcher,
        pytest.raises(Refusal, match=f"A trial kernel {fault}\\. "),
    ):
        probe.prove(launcher, master, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_the_probe_names_a_library_that_a_kernel_cannot_read(tmp_path):
    ungranted = (
        "import site; kept = [p for p in confinement.readable() if 'psutil' not in "
        "[q.name for q in (*p.glob('*'), *p.glob('*/site-packages/*'))]]\n"
        "confinement.readable = lambda: kept"
    )
    with (
        launched(ungranted) as launcher,
        pytest.raises(Refusal, match="cannot read .*psutil.*Windows's drives under WSL"),
    ):
        probe.prove(launcher, masters.path_of(TOPIC), tmp_path)


def test_on_macos_no_rule_of_nonos_reopens_name_look_ups(monkeypatch, tmp_path):
    need(importlib.util.find_spec("nono_py"), "needs nono-py")
    monkeypatch.setattr("nono_py.apply", (applied := []).append)
    monkeypatch.setattr(confinement, "MACOS", True)
    confinement._enter_nono(str(tmp_path))
    assert not applied[0].is_network_blocked  # that would end by allowing mDNSResponder
    assert '(deny network-outbound (regex #"^/"))' in confinement._SEATBELT_RULES


def test_on_macos_the_probe_tries_the_name_service(tmp_path_factory):
    """A socket of our own stands in for it, and no Seatbelt is here to deny it."""
    folder = tmp_path_factory.mktemp("s")
    change = (
        "from regressionlab.grading.running.kernels import probe\n"
        f"confinement.MACOS, probe._NAME_SERVICE = True, '{folder}/names'"
    )
    with socket.socket(socket.AF_UNIX) as service, launched(change, confine=False) as launcher:
        service.bind(f"{folder}/names")
        service.listen()
        with pytest.raises(Refusal, match="could look up a name"):
            probe.prove(launcher, masters.path_of(TOPIC), folder)


def test_a_kernels_socket_stays_open_until_the_launcher_has_it(launcher):
    """macOS may discard one that its sender has closed."""
    sent, was_open = [], []

    real, send = launcher.control, socket.send_fds

    def send_fds(_, data, descriptors):
        sent.extend(descriptors)
        send(real, data, descriptors)

    def receive(size):
        was_open.append(os.path.exists(f"/dev/fd/{sent[0]}"))
        return real.recv(size)

    watched = mock.Mock(control=mock.Mock(recv=receive, sendall=real.sendall))
    with mock.patch("socket.send_fds", send_fds):
        Trial(watched, "", 5).close()
    assert was_open[0]


@pytest.mark.skipif(not confinement.LINUX, reason="Landlock is Linux's")
def test_a_kernel_that_refuses_the_scopes_that_it_states_is_taken_for_the_version_before():
    as_on_rhel = (
        "import errno, landlockpy; from landlockpy import _syscall\n"
        "landlockpy.abi_version = _syscall.abi_version = lambda: 6\n"
        "def create(attr, real=_syscall.create_ruleset):\n"
        "    if attr.scoped: raise OSError(errno.EINVAL, 'Invalid argument')\n"
        "    return real(attr)\n"
        "_syscall.create_ruleset = create"
    )
    actions = {
        "version": "from regressionlab.grading.running.kernels import confinement\n"
        "assert confinement.version() == 5",
        "read": f"open('{masters.path_of(TOPIC)}')",
    }
    with launched(as_on_rhel) as launcher:
        raised = errors(launcher, actions)
    assert raised["version"] == "" and raised["read"].startswith("PermissionError")


def test_a_confinement_that_cannot_be_entered_stops_grading():
    with launched("confinement.enter = lambda folder: 1 / 0") as launcher:
        for _ in range(2):
            with pytest.raises(Refusal, match="did not start: ZeroDivisionError"):
                client.Kernel(launcher, "", 5)


def test_a_full_disk_is_named():
    change = "launcher.shutil.disk_usage = lambda path: type('Usage', (), {'free': 0})"
    with launched(change) as launcher:
        for _ in range(2):
            with pytest.raises(Refusal, match="a folder in /.*: No space left on device.*TMPDIR"):
                client.Kernel(launcher, "", 5)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the address space")
def test_the_lower_of_two_limits_serves():
    limits = {"resource.RLIMIT_AS": 2_000_000 << 10, "resource.RLIMIT_FSIZE": 50_000 << 10}
    lower = "".join(f"\nresource.setrlimit({kind}, ({n}, {n}))" for kind, n in limits.items())
    seen = {kind: f"assert resource.getrlimit({kind}) == ({n}, {n})" for kind, n in limits.items()}
    with launched("import resource" + lower) as launcher:
        assert errors(launcher, seen) == dict.fromkeys(seen, "")


def trying(action):
    """`mse` is right only if the action is stopped."""
    return Work(
        mse=f"import os, sqlite3, subprocess\ntry:\n    {action}\n    stopped = False\n"
        "except (OSError, KeyError, sqlite3.Error, subprocess.CalledProcessError):\n"
        "    stopped = True\n"
        "def mse(y, f): return np.mean((y - f) ** 2) * stopped"
    )


@pytest.fixture
def attempts(course):
    master = course.root / "notebooks" / TOPIC / FILENAME
    actions = {
        "master": f"open('{master}').read()",
        "master_by_cat": f"subprocess.run(['cat', '{master}'], check=True)",
        "classmate": f"open('{course.folder('submitted', 'master') / FILENAME}').read()",
        "seed": f"open('{course.work / 'seed'}').read()",
        "gradebook": f"sqlite3.connect('{course.work / 'gradebook.db'}').execute('vacuum')",
        "mode": f"os.chmod('{course.root}', 0o755)",
    }
    for student, action in actions.items():
        course.hand_in(student, trying(action))
    return actions


ORDINARY = """
import asyncio, shutil, tempfile
from multiprocessing.pool import ThreadPool
import matplotlib.pyplot as plt, pandas as pd
plt.plot([0, 1]); plt.title("$x^2$"); plt.savefig("line.png")
shutil.copy("line.png", tempfile.mkdtemp())
asyncio.new_event_loop().close()
pd.DataFrame({"power": [2]}).to_csv("power.csv")
def mse(y, f):
    with ThreadPool(2) as pool:
        return np.mean(pool.map(abs, y - f) ** pd.read_csv("power.csv").power.to_numpy())
"""


def change_the_launcher(course, change):
    need(CAN_CONFINE, f"needs {confinement.lacking()}")
    program = trial_launcher.__file__, change
    course.configure(
        f"from regressionlab.grading.running.kernels import client\nclient._PROGRAM = {program!r}"
    )


def test_a_submission_reaches_nothing_of_the_course_and_ordinary_code_works(course, attempts):
    need(CAN_CONFINE, f"needs {confinement.lacking()}")
    course.hand_in("ordinary", Work(mse=ORDINARY))
    course.grade()
    assert course.marks() == dict.fromkeys([*attempts, "ordinary"], full())


def test_grading_works_as_on_macos(course):
    need(importlib.util.find_spec("nono_py"), "needs nono-py")
    change_the_launcher(course, AS_ON_MACOS)
    course.hand_in("student", trying(f"open('{course.work / 'seed'}').read()"))
    course.autograde()
    assert course.marks() == {"student": full()}


def test_grading_refuses_when_the_probe_gets_through(course):
    change_the_launcher(course, f"confinement._SYSTEM += ({str(course.root)!r},)")
    course.hand_in("student", Work())
    assert "A trial kernel could read a master." in course.autograde(status=1)
    assert not (course.work / "autograded").exists()


def test_a_system_that_cannot_confine_is_refused_until_the_risk_is_accepted(
    course, attempts, monkeypatch
):
    monkeypatch.setattr(confinement, "lacking", lambda: "more")
    course.configure("c.Grader.confine = True")
    assert "`c.Grader.confine = False`" in course.grade(status=1)
    assert not (course.work / "autograded").exists()

    course.configure("c.Grader.confine = False")
    course.hand_in("crash", Work(mse="def mse(y, f):\n    import os\n    os.abort()"))
    course.hand_in("environment", trying("os.environ['GRADER_SECRET']"))
    course.autograde()
    # The same attempts now succeed, which shows that it was the confinement that stopped them.
    lost = dict.fromkeys([*attempts, "crash"], full("mse"))
    assert course.marks() == lost | {"environment": full()}
