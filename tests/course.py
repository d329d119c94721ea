"""A scratch copy of the course, driven through its real commands, and students' notebooks."""

import atexit
import copy
import csv
import functools
import io
import json
import os
import shutil
import sqlite3
import subprocess
import sysconfig
import tempfile
from contextlib import chdir, closing, redirect_stdout
from pathlib import Path

import nbformat

from regressionlab import cli, lessons
from regressionlab.bank_cache import Order
from regressionlab.grading.release import blanking, releasing
from regressionlab.grading.running.kernels import confinement
from regressionlab.grading.workspace import database_url
from tests import masters

TOPIC, FILENAME = "01_least_squares", "least_squares.ipynb"
PROGRAMS = Path(sysconfig.get_path("scripts"))
CAN_CONFINE = not confinement.lacking()
SEED = 2**100 + 7
"""For grading. Since every course has it, a lesson is compiled once, and copied with its bank."""


@functools.cache
def _blank(topic):
    return blanking.student_version(masters.read(topic))


def points(topic=TOPIC):
    """For each automatically checked answer."""
    cells = map(masters.grading, masters.read(topic).cells)
    return {c["grade_id"][6:]: c["points"] for c in cells if c.get("locked") and c["grade"]}


def full(*lost, topic=TOPIC):
    return {name: 0 if name in lost else most for name, most in points(topic).items()}


# Totals for TOPIC: every check passed, all but that of `mse`, and with the written answers too.
AUTO, ONE_SLIP = sum(full().values()), sum(full("mse").values())
MOST = sum(masters.grading(cell).get("points", 0) for cell in masters.read(TOPIC).cells)


class Work:
    """A released notebook as a student might leave it. Methods return it, so that they chain."""

    def __init__(self, topic=TOPIC, solved=True, **answers):
        self.notebook = copy.deepcopy(_blank(topic))
        self.cells = self.notebook.cells
        for name, cell in masters.answer_cells(masters.read(topic)).items() if solved else ():
            lines = cell.source.splitlines()
            self.set(name, "\n".join(line for line in lines if "SOLUTION" not in line))
        for name, source in answers.items():
            self.set(name, source)

    def index(self, name):
        return [masters.name_of(cell) for cell in self.cells].index(name)

    def __getitem__(self, name):
        return self.cells[self.index(name)]

    def set(self, name, source):
        self[name].source = source
        return self

    def add(self, source, after=None, kind="code"):
        cell = getattr(nbformat.v4, f"new_{kind}_cell")(source)
        self.cells.insert(self.index(after) + 1 if after else len(self.cells), cell)
        return self

    def paste(self, name, source=None):
        self.cells.append(copy.deepcopy(self[name]))
        self.cells[-1].source = source or self[name].source
        return self

    def delete(self, *names):
        for name in names:
            self.cells.pop(self.index(name))
        return self

    def move(self, name, to):
        self.cells.insert(to, self.cells.pop(self.index(name)))
        return self

    def change(self, edit):
        edit(self)
        return self

    def strip_metadata(self, ids=True):
        self.notebook.metadata = {}
        for cell in self.cells:
            cell.metadata = {}
            if ids:
                cell.pop("id", None)
        return self

    def __bytes__(self):
        return json.dumps(self.notebook, indent=1, ensure_ascii=False).encode()


@functools.cache
def _pool():
    from regressionlab.grading.running.kernels.pool import Pool

    atexit.register((pool := Pool()).close)
    return pool


@functools.cache
def _empty_gradebook():
    """nbgrader runs a program to make one, which takes seconds."""
    from nbgrader.api import Gradebook

    from regressionlab.grading import workspace

    with tempfile.TemporaryDirectory() as folder:
        path = workspace.prepare(f"{folder}/nbgrader_config.py") / "gradebook.db"
        Gradebook(f"sqlite:///{path}", "regressionlab").close()
        return path.read_bytes()


class Course:
    def __init__(self, root, topics=(TOPIC,), settings=""):
        self.root, self.work = root, root / "work"
        root.mkdir(parents=True, exist_ok=True)
        for topic in topics:
            lessons.installed()[topic].bank(Order((0, SEED)))
            masters.copy_lesson(topic, root / "notebooks")
        shutil.copy(masters.ROOT / "nbgrader_config.py", root)
        self.configure(settings + "\nc.Grader.confine = False" * (not CAN_CONFINE))
        # As in an environment that was never activated.
        self.environment = os.environ | {"PATH": os.defpath, "GRADER_SECRET": "open sesame"}

    def configure(self, settings):
        with open(self.root / "nbgrader_config.py", "a") as file:
            file.write(f"\n{settings}\n")

    def start(self, program, *arguments, **options):
        command = [PROGRAMS / program, *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
        return subprocess.Popen(command, cwd=self.root, env=self.environment, text=True, **options)

    def run(self, program, *arguments, status=0):
        process = self.start(program, *arguments)
        output = process.communicate(timeout=600)[0]
        assert process.returncode == status, output
        return output

    def grade(self, topic=TOPIC, source=None, roster=None, status=0):
        """`regressionlab grade`, but in this process and on launchers that every test shares."""
        from regressionlab.grading import Refusal
        from regressionlab.grading.commands import grade

        self.work.mkdir(exist_ok=True)
        if not (self.work / "seed").exists():
            (self.work / "seed").write_text(str(SEED))
        if not (self.work / "gradebook.db").exists():
            (self.work / "gradebook.db").write_bytes(_empty_gradebook())
        with chdir(self.root), redirect_stdout(said := io.StringIO()):
            try:
                ended = grade.run(topic, source, roster, None, _pool())
            except Refusal as refusal:
                ended = print(refusal) or 1
        assert status in (ended, None), said.getvalue()
        return said.getvalue()

    def assignment(self, topic=TOPIC):
        from regressionlab.grading.commands import course

        with chdir(self.root):
            return course.assignment(topic)

    def book(self, topic=TOPIC):
        from regressionlab.grading.gradebook import markbook
        from regressionlab.grading.running.exam import Exam

        return markbook.opened(Exam(self.assignment(topic)))

    def command(self, *words, status=0):
        """`regressionlab`, in this process."""
        with chdir(self.root), redirect_stdout(said := io.StringIO()):
            try:
                ended = cli.main(list(map(str, words)))
            except SystemExit as refusal:
                ended = print(refusal) or 1
        assert status in (ended, None), said.getvalue()
        return said.getvalue()

    def release(self, topic=TOPIC):
        """As `nbgrader generate_assignment` writes it, but in this process. Gives the folder."""
        assignment = self.assignment(topic)
        releasing.write(assignment, releasing.prepare(assignment))
        return self.work / "release" / topic

    def known(self, topic=TOPIC):
        """Each student's `Marks`, as feedback and export read them."""
        with self.book(topic) as book:
            return book.of_class()

    def totals(self, topic=TOPIC):
        return {s: None if own.unfinished else own.total for s, own in self.known(topic).items()}

    def autograde(self, *arguments, status=0):
        return self.run("nbgrader", "autograde", TOPIC, *arguments, status=status)

    def folder(self, step, student, topic=TOPIC):
        return self.work / step / student / topic

    def hand_in(self, student, work, topic=TOPIC):
        """`work` is a notebook, or a dictionary of files. It replaces what was there."""
        folder = self.folder("submitted", student, topic)
        shutil.rmtree(folder, ignore_errors=True)
        files = work if isinstance(work, dict) else {masters.path_of(topic).name: work}
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(bytes(content))

    def grades(self, topic=TOPIC):
        """For each student and cell: automatic score, manual score, and whether it waits."""
        query = """
            select s.student_id, c.name, g.auto_score, g.manual_score, g.needs_manual_grade
            from grade g join base_cell c on c.id = g.cell_id
            join submitted_notebook n on n.id = g.notebook_id
            join submitted_assignment s on s.id = n.assignment_id
            join assignment a on a.id = s.assignment_id where a.name = ?"""
        found = {}
        with closing(sqlite3.connect(self.work / "gradebook.db")) as db:
            for student, cell, *values in db.execute(query, [topic]):
                found.setdefault(student, {})[cell] = tuple(values)
        return found

    def marks(self, topic=TOPIC):
        return {
            student: {cell[6:]: row[0] for cell, row in cells.items() if cell.startswith("check-")}
            for student, cells in self.grades(topic).items()
        }

    def exported(self, *command):
        """Each student's score, as `nbgrader export` or another command writes `grades.csv`."""
        self.run(*(command or ("nbgrader", "export")))
        with open(self.root / "grades.csv") as file:
            return {row["student_id"]: row["score"] for row in csv.DictReader(file)}

    def gradebook(self):
        from nbgrader.api import Gradebook

        return Gradebook(database_url(self.work / "gradebook.db"), "regressionlab")

    def mark_by_hand(self, student, cell, score, comment=None):
        with self.gradebook() as book:
            where = cell, Path(FILENAME).stem, TOPIC, student
            grade = book.find_grade(*where)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                book.find_comment(cell.removeprefix("check-"), *where[1:]).manual_comment = comment
            book.db.commit()

    def feedback(self, student):
        return (self.folder("feedback", student) / "least_squares.html").read_text()

    def edit_master(self, edit):
        path = self.root / "notebooks" / TOPIC / FILENAME
        notebook = nbformat.read(path, 4)
        edit(notebook)
        nbformat.write(notebook, path)
