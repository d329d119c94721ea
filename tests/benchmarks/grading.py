"""`regressionlab grade` against stock nbgrader, on the same notebooks.

python -m tests.benchmarks.grading [TOPIC ...] [--quick] [--large] [--wrong] [--imports]

`--quick` gives stock nbgrader 9 notebooks, and works out its time for 60. `--large` also grades
600, and 60 through nbgrader with our settings. `--wrong` makes half of the answers wrong.
`--imports` has one student in three import something from scikit-learn, SciPy or pandas.
"""

import contextlib
import random
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil
from nbformat.v4 import new_code_cell

from tests import masters
from tests.course import TOPIC, Course, Work, points

IMPORTS = [
    "from sklearn.linear_model import LinearRegression",
    "import pandas as pd",
    "from scipy import stats",
    "from sklearn.metrics import mean_squared_error",
    "import scipy.optimize",
    "from sklearn import model_selection, preprocessing",
    "from sklearn.neighbors import KNeighborsRegressor\nimport pandas",
    "import sklearn.tree",
]


def submissions(topic, count):
    """Four answers in five are right. The rest are blank, or give a wrong result."""
    rng, blank = random.Random(0), Work(topic, solved=False)
    solved, weights = Work(topic), [4, 1, 5] if "--wrong" in sys.argv else [8, 1, 1]
    sources = {name: solved[name].source for name in points(topic)}
    solved.cells.insert(3, new_code_cell(id="imports"))
    for number in range(count):
        for name, right in sources.items():
            stub = blank[name].source
            wrong = stub.replace("raise NotImplementedError()", "return 7").replace("...", "7")
            solved.set(name, rng.choices([right, stub, wrong], weights)[0])
        imports = "--imports" in sys.argv and number % 3 == 0
        solved.set("imports", IMPORTS[number // 3 % len(IMPORTS)] if imports else "")
        yield str(1000 + number), bytes(solved)


def timed(course, *command):
    """Seconds, and the most memory that any one process held, in MB."""
    with open(course.root / "log", "w") as log:
        started, peak = time.perf_counter(), 0
        process = course.start(*command, stdout=log)
        checked = 0
        while process.poll() is None:
            time.sleep(0.01)
            if time.perf_counter() > checked + 0.25:
                checked = time.perf_counter()
                with contextlib.suppress(psutil.Error):
                    parent = psutil.Process(process.pid)
                    family = [parent, *parent.children(recursive=True)]
                    peak = max(peak, *(member.memory_info().rss for member in family))
    assert process.returncode == 0, (course.root / "log").read_text()[-2000:]
    return time.perf_counter() - started, peak / 1e6


def ours(root, topic, count):
    course = Course(root, [topic])
    with zipfile.ZipFile(root / "download.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for student, work in submissions(topic, count):
            download.writestr(f"student_{student}_1_{masters.path_of(topic).name}", work)
    course.run("nbgrader", "generate_assignment", topic)
    grade = "regressionlab", "grade", topic, "--from", "download.zip"
    seconds, peak = timed(course, *grade)
    print(f"{topic}, {count}: {seconds:.1f} s, {1000 * seconds / count:.0f} ms each, {peak:.0f} MB")
    if "--large" in sys.argv:
        print(f"  again, with nothing changed: {timed(course, *grade)[0]:.1f} s")
        export = timed(course, "regressionlab", "export", topic, "--format=canvas")[0]
        print(f"  export: {export:.1f} s")
    return course, seconds


def through_nbgrader(root, topic, stock, count=60):
    course = Course(root, [topic])
    if stock:
        config = root / "nbgrader_config.py"
        config.write_text(config.read_text().partition("# The safeguards")[0])
    course.run("nbgrader", "generate_assignment", topic)
    for student, work in submissions(topic, count):
        course.hand_in(student, work, topic)
    steps = ("autograde", "generate_feedback")
    times = [timed(course, "nbgrader", step, topic)[0] for step in steps]
    if count < 60:
        start_up = timed(course, "nbgrader", "autograde", topic)[0]  # it has nothing left to do
        times = [start_up + max(time - start_up, 0) * 60 / count for time in times]
    label = "stock nbgrader" if stock else "nbgrader with our settings"
    print("  {}, 60: autograde {:.1f} s, generate_feedback {:.1f} s".format(label, *times))
    return course, sum(times)


def compare(folder, topic):
    small, seconds = ours(folder / "60", topic, 60)
    if "--large" in sys.argv:
        ours(folder / "600", topic, 600)
        plain, _ = through_nbgrader(folder / "plain", topic, stock=False)
        assert plain.marks(topic) == small.marks(topic)
    stock, theirs = through_nbgrader(
        folder / "stock", topic, True, 9 if "--quick" in sys.argv else 60
    )
    assert stock.marks(topic).items() <= small.marks(topic).items()
    print(f"  The marks are the same. grade is {theirs / seconds:.1f}x quicker.", flush=True)


if __name__ == "__main__":
    for topic in [word for word in sys.argv[1:] if not word.startswith("-")] or [TOPIC]:
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), topic)
