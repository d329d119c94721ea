"""The classes that `nbgrader_config.py` hands to nbgrader's commands and to the formgrader.

`tests/grading/test_contract.py` has a test for each undocumented thing that they lean on.
"""

import contextlib
import fnmatch
import glob
import os
import pwd
import shutil
from pathlib import Path, PurePosixPath
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.converters import NbGraderException
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.plugins import ExportPlugin
from nbgrader.utils import notebook_hash, temp_attrs

from regressionlab import lessons
from regressionlab.grading import Refusal, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.batch import Grader, exclusively
from regressionlab.grading.gradebook import marks, records, rows
from regressionlab.grading.intake import reading
from regressionlab.grading.release import releasing
from regressionlab.grading.returning import feedback, tables
from regressionlab.grading.running.exam import Exam


class _TakesOver(Exporter):
    """Does a converter's whole job, and leaves its own loop nothing to do.

    A converter makes its exporter once in a run, after listing its work and before it deletes or
    writes anything. That is the only public moment at which a run can be stopped or taken over.
    """

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        troubles = []
        for name in sorted({Path(folder).name for folder in parent.assignments}):
            try:
                self.run(Assignment(parent.coursedir, name), parent)
            except (Refusal, OSError) as trouble:
                parent.log.error("%s", trouble)
                troubles.append(str(trouble))
        if troubles:
            raise NbGraderException("\n".join(troubles))
        parent.assignments = {}

    def run(self, assignment: Assignment, converter: Any) -> None:
        raise NotImplementedError

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> None:
        """None will be run."""


def _asked_for(assignment: Assignment) -> list[str]:
    course = assignment.course
    students = fnmatch.filter(assignment.students(), course.student_id)
    return [s for s in students if s not in course.student_id_exclude.split(",")]


def _refuse_any(heading: str, problems: dict[str, str]) -> None:
    if lines := [f"{student}: {problem}" for student, problem in problems.items() if problem]:
        raise Refusal("\n  ".join([heading, *lines]))


class Release(_TakesOver):
    def run(self, assignment: Assignment, converter: Any) -> None:
        folder = assignment.folder("release", ".")
        if folder.exists() and not converter.force:
            converter.log.warning("%s is there already. To replace it, add --force.", folder)
            return
        Grader(parent=converter).prove(Exam(assignment))
        given = releasing.prepare(assignment)
        if not converter.no_database:
            with exclusively(assignment), assignment.gradebook() as book:
                rows.register(assignment, book)
        releasing.write(assignment, given)
        converter.log.info("%s", given.listing())
        converter.log.info("Wrote %s", folder)


class _Grading(_TakesOver):
    def run(self, assignment: Assignment, converter: Any) -> None:
        students = _asked_for(assignment)
        graded = Grader(parent=converter).grade(Exam(assignment), students, converter.force)
        converter.log.info("Graded %d of %d submissions.", len(graded), len(students))
        found = {student: records.load(assignment, student) for student in students}
        for student, record in found.items():
            for note in record.notes:
                converter.log.warning("%s: %s", student, note)
        problems = {student: record.problem for student, record in found.items()}
        _refuse_any("These were not graded, and have no mark:", problems)


# A class of this name would be given the converter's own settings, and warn of each.
Autograde = _Grading


class Feedback(_TakesOver):
    def run(self, assignment: Assignment, converter: Any) -> None:
        students = _asked_for(assignment)
        with assignment.gradebook() as book:
            known = marks.of_class(assignment, book, students[0] if len(students) == 1 else None)
        known = {s: known[s] for s in students if assignment.folder("autograded", s).exists()}
        feedback.write(assignment, known)
        problems = {student: own.problem for student, own in known.items()}
        _refuse_any("These have no feedback until they are autograded again:", problems)


class Collect(ExchangeCollect):
    """Follows no link, leaves no half-copied folder, and takes no work filed in another's name."""

    def init_src(self) -> None:
        super().init_src()
        self.refused: list[str] = []
        self.src_records: list[dict[str, Any]] = list(filter(self._is_genuine, self.src_records))

    def _is_genuine(self, record: dict[str, Any]) -> bool:
        path = Path(self.inbound_path, record["filename"])
        owner = expected = path.lstat().st_uid
        with contextlib.suppress(KeyError):  # not every student id is an account
            expected = pwd.getpwnam(record["username"]).pw_uid if self.check_owner else owner
        if owner in (expected, os.getuid()) and not path.is_symlink():
            return True
        self.refused.append(f"{path} is a link, or was made by someone else: not collected")
        self.log.error("%s", self.refused[-1])
        return False

    def do_copy(self, source: str, target: str, log: Any = None) -> None:
        partial = Path(target).with_name(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        try:
            ignore = shutil.ignore_patterns(*self.coursedir.ignore)
            shutil.copytree(source, partial, symlinks=True, ignore=ignore)
        except OSError as error:  # what is missing is reported when the work is graded
            self.log.error("Could not collect all of %s: %s", source, error)
            partial.mkdir(exist_ok=True)
        partial.rename(target)


class ReturnFeedback(ExchangeReleaseFeedback):
    """Passes over work that came from a download, on which nbgrader would stop for everyone."""

    def copy_files(self) -> None:
        folders = list(map(Path, glob.glob(self.src_path)))
        others = [
            f.parent.name for f in folders if not all((f / r).exists() for r in reading.RECEIPTS)
        ]
        if others:
            self.log.warning("Not from the exchange, so not returned there: %s", ", ".join(others))
        excluded = ",".join([self.coursedir.student_id_exclude, *others])
        with temp_attrs(self.coursedir, student_id_exclude=excluded):
            super().copy_files()
        for folder in (
            folder for folder in folders if folder.parent.name not in excluded.split(",")
        ):
            self._also_under_their_own_names(folder)

    def _also_under_their_own_names(self, folder: Path) -> None:
        """A student's fetch looks for feedback by the name of the file that they handed in."""
        work = Path(self.coursedir.root, self.coursedir.autograded_directory).parent
        record = workspace.read_json(records.path_of(work, folder.name, folder.parent.name), {})
        secret = (folder / "submission_secret.txt").read_text()
        for master, chosen in record.get("chosen", {}).items():
            name = notebook_hash(secret=secret, notebook_id=PurePosixPath(chosen).stem)
            if (page := folder / f"{master}.html").exists():
                workspace.write(Path(self.dest_path, f"{name}.html"), page.read_bytes())
                shutil.copymode(page, Path(self.dest_path, f"{name}.html"))


class Export(ExportPlugin):
    """nbgrader's columns, but with no score for unfinished work, and with safe quoting."""

    def export(self, book: Any) -> None:
        course, table = self.parent.coursedir, [tables.NBGRADER_COLUMNS]
        with_masters = lessons.in_folder(Path(course.root, course.source_directory))
        for entry in book.assignments:
            if self.assignment and entry.name not in map(str, self.assignment):
                continue
            try:
                assignment = Assignment(course, entry.name) if entry.name in with_masters else None
                known = marks.of_class(assignment, book) if assignment else {}
            except Refusal as refusal:
                self.parent.fail(str(refusal))
            for student, row in tables.as_nbgrader(book, entry, known):
                if self.student and student not in map(str, self.student):
                    continue
                if student in known and (reason := known[student].unfinished):
                    self.log.warning("No score for %s on %s: %s", student, entry.name, reason)
                table.append(row)
        tables.write_csv(Path(self.to or "grades.csv"), table)
