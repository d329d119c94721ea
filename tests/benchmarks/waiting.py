"""How long a student waits, in a running kernel: for the first check, and for every cell.

Then how long an author waits for the first check after an edit, and how large a release is.
"""

import importlib
import statistics
import tempfile
import time
from pathlib import Path

import nbformat
from jupyter_client.manager import run_kernel

from regressionlab import lessons
from tests import answers, masters

FIRST_CHECK = """
import numpy as np
def fit_line(x, y):
    slope = ((x - x.mean()) * (y - y.mean())).sum() / ((x - x.mean()) ** 2).sum()
    return slope, y.mean() - slope * x.mean()
from regressionlab import check, use_lesson
use_lesson("01_least_squares")
check("fit_line", fit_line)
"""


def seconds(kernel, code):
    started = time.perf_counter()
    reply = kernel.execute_interactive(code, output_hook=lambda message: None, timeout=120)
    assert reply["content"]["status"] == "ok", reply["content"]
    return time.perf_counter() - started


def in_a_new_kernel(code):
    with run_kernel() as kernel:
        seconds(kernel, "pass")
        return seconds(kernel, code)


def slowest(title, times):
    worst = sorted(times, key=times.get, reverse=True)[:3]
    listed = ", ".join(f"{name} {1000 * times[name]:.0f}" for name in worst)
    print(f"{title}: median {1000 * statistics.median(times.values()):.0f} ms; slowest {listed}")


def after_an_edit(topic):
    """The first check in a copy of the lesson, whose bank must then be compiled."""
    with tempfile.TemporaryDirectory() as parent:
        folder = masters.copy_lesson(topic, Path(parent))
        with open(folder / "checks.py", "a") as checks:
            checks.write("# edited\n")
        with run_kernel(cwd=folder) as kernel:
            for cell in masters.read(topic).cells:
                if cell.cell_type == "code" and not cell.source.startswith("explorers."):
                    waited = seconds(kernel, cell.source)
                    if masters.name_of(cell).startswith("check-"):
                        return waited


def added_by_a_release(topic):
    path = masters.path_of(topic)
    return len(nbformat.writes(masters.released(path.parent)).encode()) - path.stat().st_size


if __name__ == "__main__":
    pairs = [[in_a_new_kernel(code) for code in ("import numpy", FIRST_CHECK)] for _ in range(9)]
    base, first = (1000 * statistics.median(column) for column in zip(*pairs, strict=True))
    print(f"import numpy {base:.0f} ms; with a first check {first:.0f} ms, {first / base:.2f}x")

    times = {kind: {} for kind in ("setup", "check", "slowest right answer", "hint", "other cell")}
    for topic in lessons.installed():
        module = importlib.import_module(f"{answers.__name__}.{topic[3:]}").__name__
        with run_kernel(cwd=masters.ROOT) as kernel:
            seconds(kernel, "pass")
            for cell in masters.read(topic).cells:
                if cell.cell_type == "code":
                    name = masters.name_of(cell)
                    kind = next((k for k in ("setup", "check") if k in name), "other cell")
                    times[kind][f"{topic}/{name}"] = seconds(kernel, cell.source)
            seconds(kernel, f"import {module}; from tests.answers import VERSIONS")
            for name in lessons.installed()[topic].exercises:
                times["hint"][name] = seconds(kernel, f"hint('{name}')")
                count = sum(v.right and v.name == name for v in answers.VERSIONS)
                rights = f"[v.answer for v in VERSIONS if v.right and v.name == '{name}']"
                times["slowest right answer"][name] = max(
                    seconds(kernel, f"check('{name}', {rights}[{n}])") for n in range(count)
                )
    for kind, found in times.items():
        slowest(kind, found)
    slowest("first check after an edit", {t: after_an_edit(t) for t in lessons.installed()})
    sizes = {topic: added_by_a_release(topic) // 1000 for topic in lessons.installed()}
    print("kB that a release adds, with its data:", sizes)
