"""The classes that `nbgrader_config.py` hands to nbgrader's commands and to the formgrader.

`tests/grading/test_contract.py` has a test for each undocumented thing that they lean on.
"""

import contextlib
import fnmatch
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
from regressionlab.grading.gradebook import markbook
from regressionlab.grading.gradebook.marks import Marks
from regressionlab.grading.intake import submitted_files
from regressionlab.grading.release import releasing
from regressionlab.grading.returning import csv_files, feedback
from regressionlab.grading.running.exam import Exam

_NO_FEEDBACK = "These have no feedback until they are autograded again:"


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
    """The students that the command's options pick."""
    course = assignment.course
    students = fnmatch.filter(assignment.students(), course.student_id)
    return [s for s in students if s not in course.student_id_exclude.split(",")]


def _refuse_problems(heading: str, known: dict[str, Marks]) -> None:
    if lines := [f"{student}: {own.problem}" for student, own in known.items() if own.problem]:
        raise Refusal("\n  ".join([heading, *lines]))


class Release(_TakesOver):
    def run(self, assignment: Assignment, converter: Any) -> None:
        folder = assignment.folder("release", ".")
        if folder.exists() and not converter.force:
            converter.log.warning("%s is there already. To replace it, add --force.", folder)
            return
        exam = Exam(assignment)
        Grader(parent=converter).prove(exam)
        given = releasing.prepare(assignment)
        if not converter.no_database:
            with exclusively(assignment), markbook.opened(exam) as book:
                book.register()
                book.of_class()  # so that the formgrader shows which totals are now out of date
        releasing.write(assignment, given)
        converter.log.info("%s", given.listing())
        converter.log.info("Wrote %s", folder)


class _Grading(_TakesOver):
    def run(self, assignment: Assignment, converter: Any) -> None:
        students = _asked_for(assignment)
        with markbook.opened(Exam(assignment)) as book:
            graded = Grader(parent=converter).grade(book, students, converter.force)
            known = book.of_class()  # the formgrader must show whether the others are out of date
        converter.log.info("Graded %d of %d submissions.", len(graded), len(students))
        for student in students:
            for note in known[student].notes:
                converter.log.warning("%s: %s", student, note)
        _refuse_problems(
            "These were not graded, and have no mark:", {s: known[s] for s in students}
        )


# A class of this name would be given the converter's own settings, and warn of each.
Autograde = _Grading


class Feedback(_TakesOver):
    def run(self, assignment: Assignment, converter: Any) -> None:
        students = [
            s for s in _asked_for(assignment) if assignment.folder("autograded", s).exists()
        ]
        _refuse_problems(_NO_FEEDBACK, _with_fresh_feedback(assignment, students))


def _with_fresh_feedback(assignment: Assignment, students: list[str]) -> dict[str, Marks]:
    with markbook.opened(Exam(assignment)) as book:
        known = {student: book.of_student(student) for student in students}
    feedback.write(assignment, known)
    return known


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
    """Writes the pages afresh, so that what students fetch has the marks as they are now."""

    def copy_files(self) -> None:
        if self.coursedir.assignment_id not in _with_masters(self.coursedir):
            return super().copy_files()  # type: ignore[no-any-return]
        try:
            self._return_for(Assignment(self.coursedir, self.coursedir.assignment_id))
        except Refusal as refusal:
            self.fail(str(refusal))

    def _return_for(self, assignment: Assignment) -> None:
        asked_for = _asked_for(assignment)
        students = [student for student in asked_for if _has_receipts(assignment, student)]
        if others := sorted(set(asked_for) - set(students)):
            self.log.warning("Not from the exchange, so not returned there: %s", ", ".join(others))
        known = _with_fresh_feedback(assignment, students)
        # nbgrader would stop for everyone at the first page that has no receipt.
        pages = Path(self.coursedir.root, self.coursedir.feedback_directory).glob("*")
        excluded = [folder.name for folder in pages if folder.name not in students]
        with temp_attrs(self.coursedir, student_id_exclude=",".join(excluded)):
            super().copy_files()
        for student, own in known.items():
            if not own.problem:
                self._also_under_their_own_names(assignment.folder("feedback", student), own)
        _refuse_problems(_NO_FEEDBACK, known)

    def _also_under_their_own_names(self, folder: Path, own: Marks) -> None:
        """A student's fetch looks for feedback by the name of the file that they handed in."""
        secret = (folder / "submission_secret.txt").read_text()
        for master, theirs in own.grading.notebooks.items():
            name = notebook_hash(secret=secret, notebook_id=PurePosixPath(theirs).stem)
            if (page := folder / f"{master}.html").exists():
                workspace.write(Path(self.dest_path, f"{name}.html"), page.read_bytes())
                shutil.copymode(page, Path(self.dest_path, f"{name}.html"))


def _has_receipts(assignment: Assignment, student: str) -> bool:
    folder = assignment.folder("submitted", student)
    return all((folder / name).exists() for name in submitted_files.RECEIPTS)


def _with_masters(course: Any) -> list[str]:
    """The gradebook may also have assignments that are not in `notebooks/`."""
    return list(lessons.in_folder(Path(course.root, course.source_directory)))


class Export(ExportPlugin):
    """nbgrader's columns, but with no score for unfinished work, and with safe quoting."""

    def export(self, book: Any) -> None:
        course, table = self.parent.coursedir, [csv_files.NBGRADER_COLUMNS]
        for entry in book.assignments:
            if self.assignment and entry.name not in map(str, self.assignment):
                continue
            known = self._marks(entry.name, book) if entry.name in _with_masters(course) else {}
            for student, row in csv_files.as_nbgrader(book, entry, known):
                if self.student and student not in map(str, self.student):
                    continue
                if student in known and (reason := known[student].unfinished):
                    self.log.warning("No score for %s on %s: %s", student, entry.name, reason)
                table.append(row)
        csv_files.write_csv(Path(self.to or "grades.csv"), table)

    def _marks(self, name: str, gradebook: Any) -> dict[str, Marks]:
        try:
            exam = Exam(Assignment(self.parent.coursedir, name))
            return markbook.MarkBook(exam, gradebook).of_class()
        except Refusal as refusal:
            raise SystemExit(str(refusal)) from None
