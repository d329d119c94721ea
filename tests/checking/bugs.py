"""Files of wrong answers, each run as a notebook's cell would be.

A header is `#: EXERCISE wrong DESCRIPTION`. A faulty line ends in `# fault`. A description may end
in `[spoils WORDS]`, with words of the first step that the fault spoils, or `[spoils the result]`.
"""

import contextlib
import io
import itertools
import linecache
import re
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from regressionlab import check, lessons, tutor
from tests import masters

GIVEN = masters.ROOT / "tests" / "answers" / "bugs.txt"
FILES = [GIVEN, *sorted(Path(__file__).parent.glob("bugs_*.txt"))]
TUNED = Path(__file__).with_name("bugs_tuned.txt")
GIVEN_FAULTS = {
    "square root left in": ["np.sqrt"],
    "returns the squares unreduced": ["return"],
    "total sum about the mean prediction": ["bottom = "],
    "squared correlation of the two vectors": ["corrcoef"],
    "np.cov (n-1) over np.var (n)": ["np.cov"],
    "np.matrix makes y a row": ["np.matrix", ".dot(b)"],
    "full_matrices left on, so shapes clash": ["svd", "Vt = (1 / s)"],
    "gradient always taken at the start": ["X @ start"],
    "accumulator never reset": ["np.zeros"],
    "in-place step, history holds one array": ["w -= ", "append(w)"],
    "range starts at 1, one step short": ["range(1"],
    "start overwritten with zeros": ["np.zeros"],
    "no guard for a constant column": ["np.std"],
    "short batch divided by batch_size": ["/ batch_size"],
    "offset multiplied by batch_size again": ["i * batch_size", "for i in"],
    "return inside the loop": ["return"],
    "compared before counting, waits one too long": ["if idle", "idle += 1"],
    "index shifted by one": ["seen += 1", "e, seen"],
    "constant added to every entry": ["+ alpha"],
    "z over abs z for the sign, nan at 0": ["return"],
    "threshold applied after dividing by the norm": ["v = ", "np.sign"],
    "divides by n, not the squared norm": ["len(y)"],
    "exp over 1+exp gives nan": ["return"],
    "np.piecewise truncates integer input": ["return"],
    "outer product of row vectors summed": ["Y.T"],
    "minus covers only the first term": ["return"],
    "undefined name n": ["zeros(n)"],
    "sum down the columns": ["axis=0", "np.max(Z)"],
    "no shift, overflows": ["return"],
    "scores clipped to be positive": ["np.clip"],
    "assumes a square Jacobian": ["(d, d)"],
    "power -1 for the inverse, and plus for minus": ["** -1"],
    "in-place step on an integer start": ["start.copy()", "p += "],
    "test lags one step, no trial point": ["r @ r"],
    "root of the expanded square, nan when a query is a training row": ["np.sqrt"],
    "best gain starts at 0, so None when nothing helps": ["(None, 0.0)", "gain > best"],
    "one depth counter shared by both branches": ["level"],
    "compares with != np.nan": ["np.nan"],
    "rows joined into strings": ["join"],
}
"""That file marks no lines, so here is a piece of each faulty one. These are model-labelled too."""
_cells = itertools.count()


def cell(source, names=None):
    """Run source as IPython does, which keeps its text for tracebacks."""
    filename, names = f"<cell {next(_cells)}>", {"np": np} if names is None else names
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    exec(compile(source, filename, "exec"), names)
    return names


def verdict_of(name, answer):
    with contextlib.suppress(tutor.CheckFailed), contextlib.redirect_stdout(io.StringIO()):
        check(name, answer)
    return tutor.checked[name][1]


@dataclass
class Bug:
    name: str
    label: str
    source: str
    faults: list

    def check(self):
        """Its verdict and the time for that. Other answers of the lesson are right."""
        names = dict(masters.solutions(lessons.lesson_of(self.name).name))
        answer = cell(self.source, names)[self.name]
        started = time.perf_counter()
        return verdict_of(self.name, answer), time.perf_counter() - started

    def is_faulty(self, line):
        return any(fault in line for fault in self.faults)

    def steps_stop_before_it(self, verdict):
        """The step before the spoilt one is ticked, and that one is not."""
        if not (verdict.steps and (spoilt := re.search(r"\[spoils (.*)\]", self.label))):
            return False
        steps = [*verdict.steps, ("the result", "", False)]
        place = next((n for n, step in enumerate(steps) if spoilt[1] in step[0]), 0)
        return place > 0 and steps[place - 1][2] and not steps[place][2]

    def fate(self, verdict):
        if verdict.right or verdict.slip:
            return "PASSED" if verdict.right else "named"
        if faulty := [self.is_faulty(line) for line, _ in verdict.suspects]:
            return "located" if all(faulty) else "among several" if any(faulty) else "MISLED"
        crashed = re.search("line `(.*)` raised", verdict.message)
        if crashed and self.is_faulty(crashed[1]):
            return "crashed on its line"
        return "stepped" if self.steps_stop_before_it(verdict) else "not located"


def read(path):
    for name, label, source in re.findall(
        r"^#: (\w+) wrong (.*)\n((?:(?!#:).*\n)+)", path.read_text("utf-8"), re.M
    ):
        marked = re.findall(r"^ *(.*?)  # fault$", source, re.M)
        yield Bug(name, label, source.replace("  # fault", ""), marked or GIVEN_FAULTS[label])
