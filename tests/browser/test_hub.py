"""A real JupyterHub on loopback, set up as docs/hub.md says, with throw-away accounts."""

import getpass
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import masters
from tests.browser import lab
from tests.conftest import need
from tests.course import AUTO, FILENAME, MOST, ONE_SLIP, PROGRAMS, TOPIC, Course, Work, full

PASSWORD = secrets.token_hex()


def as_user(name, *command, folder="/"):
    command = ["runuser", "-u", name, "--", *map(str, command)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture
def machine():
    need(getpass.getuser() == "root", "needs root, to make accounts")
    tools = (PROGRAMS / "jupyterhub").exists() and shutil.which("configurable-http-proxy")
    need(tools, "needs jupyterhub and configurable-http-proxy")
    works = as_user("nobody", sys.executable, "-c", "import regressionlab").returncode == 0
    need(works, "needs a Python and a checkout that other accounts can read")
    group = f"rl{secrets.token_hex(3)}"
    names = [f"{group}{role}" for role in ("teacher", "one", "two")]
    with tempfile.TemporaryDirectory() as folder:
        (root := Path(folder)).chmod(0o755)
        subprocess.run(["groupadd", group], check=True)
        try:
            for name in names:
                subprocess.run(["useradd", "-m", "-b", root, "-G", group, name], check=True)
                subprocess.run(["chpasswd"], input=f"{name}:{PASSWORD}".encode(), check=True)
                (root / name).chmod(0o700)
            yield root, group, names
        finally:
            for name in names:
                subprocess.run(["userdel", "--force", name], capture_output=True)
            subprocess.run(["groupdel", group])


def log_in(browser, port, name):
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{port}/hub/login")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_text("Nbgrader", exact=True).wait_for(timeout=120_000)
    return page


def test_a_week_on_a_hub(browser, machine):
    root, group, (teacher, *students) = machine
    hub = shutil.copytree(masters.ROOT / "hub", root / "hub")
    (hub / "exchange").mkdir()
    (hub / "exchange").chmod(0o1777)
    course = Course(root / teacher / "regressionlab")
    course.work.mkdir()
    (course.work / "exchange").symlink_to(hub / "exchange")
    subprocess.run(["chown", "-R", teacher, course.root, hub / "exchange"], check=True)

    def instruct(program, command):
        run = as_user(teacher, PROGRAMS / program, command, TOPIC, folder=course.root)
        assert run.returncode == 0, run.stdout + run.stderr

    instruct("nbgrader", "generate_assignment")
    instruct("nbgrader", "release_assignment")
    port = lab.free_port()
    with open(hub / "jupyterhub_config.py", "a") as config:
        config.write(
            f"c.JupyterHub.bind_url = 'http://127.0.0.1:{port}'\n"
            f"c.JupyterHub.hub_port = {lab.free_port()}\n"
            f"c.ConfigurableHTTPProxy.api_url = 'http://127.0.0.1:{lab.free_port()}'\n"
            f"c.PAMAuthenticator.allowed_groups = {{'{group}'}}\n"
        )
    (state := root / "state").mkdir(0o700)
    command = [PROGRAMS / "jupyterhub", "-f", hub / "jupyterhub_config.py"]
    with lab.serving(command, port, state):
        lab.wait_for(lambda: "is now running" in (state / "server.log").read_text())
        pages = [log_in(browser, port, name) for name in students]
        for page, name, work in zip(pages, students, (Work(), Work(mse="mse = max")), strict=True):
            page.get_by_text("Nbgrader", exact=True).click()
            assignments = page.get_by_role("menuitem", name="Assignment List")
            expect(assignments).to_be_visible()
            expect(page.get_by_role("menuitem", name="Formgrader")).to_have_count(0)
            assignments.click()
            page.get_by_role("button", name="Fetch", exact=True).click()
            submit = page.get_by_role("button", name="Submit")
            submit.wait_for()
            (root / name / TOPIC / FILENAME).write_bytes(bytes(work))
            submit.click()
            page.get_by_role("button", name="Fetch Feedback").wait_for()

        instruct("regressionlab", "grade")
        assert course.marks() == {students[0]: full(), students[1]: full("mse")}
        formgrader = log_in(browser, port, teacher)
        formgrader.goto(f"http://127.0.0.1:{port}/hub/user-redirect/formgrader")
        formgrader.get_by_role("link", name="Manual Grading").click()
        formgrader.get_by_role("link", name=TOPIC).click()
        expect(formgrader.get_by_role("link", name="least_squares", exact=True)).to_be_visible()
        instruct("nbgrader", "release_feedback")

        for page, name, total in zip(pages, students, (AUTO, ONE_SLIP), strict=True):
            page.get_by_role("button", name="Fetch Feedback").click()
            expect(page.get_by_text("view feedback")).to_be_visible()
            (feedback,) = (root / name / TOPIC).glob("feedback/*/*.html")
            assert f"{total} of {MOST} marks" in feedback.read_text()

        one, two = students
        exchange = hub / "exchange/regressionlab"
        assert as_user(one, "cat", root / one / TOPIC / FILENAME).returncode == 0
        for private in (
            ("cat", root / two / TOPIC / FILENAME),
            ("cat", course.root / "notebooks" / TOPIC / FILENAME),
            ("cat", course.work / "gradebook.db"),
            ("ls", exchange / "inbound"),
            ("ls", exchange / "feedback"),
        ):
            assert "Permission denied" in as_user(one, "env", "LC_ALL=C", *private).stderr
        theirs = f"http://127.0.0.1:{port}/user/{two}/api/contents/{TOPIC}/{FILENAME}"
        assert pages[0].request.get(theirs).status == 403

        # Work filed in a classmate's name is not collected.
        forged = exchange / "inbound" / f"{two}+{TOPIC}+2099-01-01 00:00:00.000000 UTC+x"
        assert as_user(one, "cp", "-r", root / one / TOPIC, forged).returncode == 0
        run = as_user(teacher, PROGRAMS / "regressionlab", "grade", TOPIC, folder=course.root)
        assert "made by someone else" in run.stdout
        assert course.marks()[two] == full("mse")
