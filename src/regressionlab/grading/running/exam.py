"""The cases that a class is graded on, and fingerprints of what an automatic mark depends on."""

import ast
import contextlib
import functools
import re
import sys
from dataclasses import replace
from pathlib import Path

import cloudpickle

from regressionlab import bank, checking, handouts, lessons
from regressionlab.bank_cache import Order
from regressionlab.checking import Key, Status, Verdict
from regressionlab.checking.plain import Outcome, dumps
from regressionlab.checking.watching import LESSON_PACKAGES
from regressionlab.grading import Refusal, digest, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.master import Role
from regressionlab.grading.release import markers
from regressionlab.grading.running.kernels.steps import LENT


class Exam:
    """Its keys are compiled when they are first needed, which may raise `Refusal`."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self._verdicts: dict[str, Verdict] = {}

    @functools.cached_property
    def _bank(self) -> bank.Data:
        """Slips are proven on the first draw, as in a clone. The last is the secret one."""
        seeds = 0, workspace.grading_seed(self.assignment.work)
        hiding = markers.pairs(self.assignment.config)[1]
        try:
            return self.assignment.lesson.bank(Order(seeds, hiding=hiding))
        except lessons.LessonError as error:
            raise Refusal(str(error)) from None

    @functools.cached_property
    def keys(self) -> dict[str, Key]:
        restore = self.assignment.lesson.restore
        return {name: restore(draws[-1]) for name, draws in self._bank["exercises"].items()}

    def first_hint(self, name: str) -> str:
        """One that students have anyway, so none of a hidden check."""
        hints = self.keys[name].hints
        return hints[0] if hints and name not in self._bank["hidden"] else ""

    def judge(self, name: str, outcome: Outcome) -> Verdict:
        """Most of a class gives the same results, which are judged once."""
        if (seen := digest(name, dumps(outcome).encode())) not in self._verdicts:
            self._verdicts[seen] = replace(self._judge(name, outcome), failure=None)
        return replace(self._verdicts[seen])

    def _judge(self, name: str, outcome: Outcome) -> Verdict:
        try:
            return checking.judge(self.keys[name], outcome)
        except Exception:  # results of a number or shape that running an answer never gives
            return Verdict(name, Status.CRASHED, "What it returned could not be judged.")

    @functools.cached_property
    def tasks(self) -> dict[str, bytes]:
        """The inputs alone. A kernel cannot import the lesson, so its functions go by value."""
        tasks = {name: key.task() for name, key in self.keys.items()}
        for name, module in list(sys.modules.items()):
            if name.startswith(LESSON_PACKAGES):
                cloudpickle.register_pickle_by_value(module)
        return {name: cloudpickle.dumps(task) for name, task in tasks.items()}

    @functools.cached_property
    def files(self) -> dict[str, bytes]:
        """What a kernel finds in its folder."""
        loaders = self.assignment.lesson.folder / "data.py"
        return self.assignment.files(hidden_too=True) | {
            p.name: p.read_bytes() for p in [loaders] if p.exists()
        }

    def files_for(self, source: str) -> dict[str, bytes]:
        """With the data of any other lesson that this code asks `datasets` for."""
        files, words = dict(self.files), set(re.findall(r"\w+", source))
        for lesson, names, paths in self._lenders:
            for path in paths if names & words else ():
                files[f"{LENT}/{lesson.name}/{path.relative_to(lesson.folder)}"] = path.read_bytes()
        return files

    @functools.cached_property
    def _lenders(self) -> list[tuple[lessons.Lesson, set[str], list[Path]]]:
        found = []
        for lesson in self.assignment.lesson.others():
            paths = [*lesson.folder.glob("data.py"), *handouts.files_under(lesson.folder / "files")]
            with contextlib.suppress(lessons.LessonError):
                names = {*lesson.offers("data"), *(p.stem for p in paths if p.suffix == ".dat")}
                found.append((lesson, names, paths))
        return found

    @functools.cached_property
    def marks_depend_on(self) -> str:
        """Questions, tests, provided code, data and keys; not prose, comments, hints or slips."""
        assignment = self.assignment
        code = [
            _code(master.cells[place].source)
            for master in assignment.masters
            for place in master.places(Role.PROVIDED | Role.CHECK)
        ]
        return digest(
            [
                (question.key, question.kind, question.points)
                for question in assignment.questions.values()
            ],
            list(filter(None, code)),
            *(_code(data) if name.endswith(".py") else data for name, data in self.files.items()),
            self._bank["rules"],
            [_code(path.read_bytes()) for path in self._judging_code()],
        )

    def _judging_code(self) -> list[Path]:
        """The modules that keys name, each with the data module that it may import."""
        paths = set()
        for lesson, module in bank.modules_used(list(self._bank["exercises"].values())):
            folder = self.assignment.source / lesson
            paths |= {folder / f"{module}.py", *folder.glob("data.py")}
        return sorted(paths)

    @functools.cached_property
    def messages_depend_on(self) -> str:
        """When this changes, marks stand until the next run, which grades everyone again."""
        folders = Path(checking.__file__).parent, Path(__file__).parent
        paths = (path for folder in folders for path in sorted(folder.rglob("*.py")))
        # Parsing all of these would take longer than grading ten notebooks.
        code = (re.sub(rb"\s+#.*|\s+(?=\n)", b"", b"\n" + path.read_bytes()) for path in paths)
        return digest(*code, self._bank["exercises"])


@functools.cache
def _code(source: str | bytes) -> str:
    """Without comments, docstrings or layout."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # a cell with magics
        return str(source).strip()
    for node in (tree, *tree.body):
        if isinstance(node, ast.Module | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(tree)


def results_digest(outcomes: list[Outcome]) -> str:
    """Equal for answers that did the same."""
    return digest(dumps([outcome.results for outcome in outcomes]).encode())
