"""Write what students get. The earlier release stands until this one is whole."""

import shutil

import nbformat

from regressionlab import handouts, sources
from regressionlab.grading import workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.release import carrying, handout, rehearsal
from regressionlab.grading.release.handout import Handout


def prepare(assignment: Assignment) -> Handout:
    """Refuse a lesson that would leak, or that would not run for a student."""
    versions = {master.path: (master.notebook, master.released) for master in assignment.masters}
    given = handout.prepare(assignment.lesson, versions, assignment.config)
    for master in assignment.masters:
        released = carrying.self_contained(given, master.path.name)
        rehearsal.require_it_to_run(master.path, master.notebook, released)
    return given


def write(assignment: Assignment, given: Handout) -> None:
    sources.keep(assignment.lesson.folder, assignment.work, given.release)
    folder = assignment.folder("release", ".")
    partial = folder.with_name(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    for name, data in given.files.items():
        if name in given.beside or name not in handouts.PUBLIC_MODULES:
            workspace.write(partial / name, data)
    for name in given.notebooks:
        workspace.write(
            partial / name, nbformat.writes(carrying.self_contained(given, name)) + "\n"
        )
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)
