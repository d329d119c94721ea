"""The masters, and the model solutions as they stand in them."""

import functools
import re
import shutil
from pathlib import Path

import nbformat
from traitlets.config import Config

from regressionlab import lessons
from regressionlab.bank_cache import Order
from regressionlab.grading.release import blanking, carrying, handout

ROOT = Path(__file__).parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"
NAMES = [name for topic in lessons.installed() for name in lessons.installed()[topic].exercises]


def path_of(topic):
    (path,) = lessons.Lesson(ROOT / "notebooks" / topic).notebooks()
    return path


def copy_lesson(topic, parent):
    """With its compiled banks, less any that another test is just now saving."""
    ignore = shutil.ignore_patterns("tmp*", "*.pyc*")
    return shutil.copytree(ROOT / "notebooks" / topic, parent / topic, ignore=ignore)


def released(folder):
    """A lesson's one notebook, as it is handed out."""
    lesson = lessons.Lesson(folder)
    (path,) = lesson.notebooks()
    versions = nbformat.read(path, 4), blanking.student_version(nbformat.read(path, 4))
    return carrying.self_contained(handout.prepare(lesson, {path: versions}, Config()), path.name)


def read(topic):
    return nbformat.read(path_of(topic), 4)


def grading(cell):
    return cell.metadata.get("nbgrader", {})


def name_of(cell):
    """Its `grade_id`, since a new cell gets a random id; else its id, without a lesson number."""
    return grading(cell).get("grade_id") or re.sub(r"^\d\d-", "", cell.id)


def answer_cells(notebook):
    cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    return {grading(cell)["grade_id"]: cell for cell in cells if grading(cell).get("solution")}


def define(notebook):
    """Run the setup cell and the answer cells, and give the names that they define."""
    names = {}
    setup = next(cell for cell in notebook.cells if cell.cell_type == "code")
    for cell in (setup, *answer_cells(notebook).values()):
        exec(cell.source, names)
    return names


@functools.cache
def solutions(topic):
    return define(read(topic))


def topic_with(name):
    """The first lesson that has the exercise, where several do."""
    return next(topic for topic, lesson in lessons.installed().items() if name in lesson.exercises)


def model(name):
    return solutions(topic_with(name))[name]


@functools.cache
def keys(topic, name, count=10):
    """The first draws are the students'. Compiling them proves every slip on every one."""
    lesson = lessons.installed()[topic]
    return lesson.restore(lesson.bank(Order(tuple(range(count)), proven=count))["exercises"][name])
