"""A course of two tiny lessons, and the downloads that platforms make. The names are made up."""

import csv
import hashlib
import itertools
import json
import shutil
import zipfile

import nbformat

from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook import markbook
from regressionlab.grading.intake import taking_in
from regressionlab.grading.intake.rosters import Roster
from regressionlab.grading.returning.export import export
from regressionlab.grading.running.exam import Exam
from tests.course import Course, _empty_gradebook

WEEK_1, WEEK_2 = "01_least_squares", "04_ridge_lasso"
WORKSHEET = "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (grade)"
CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section"


def work(text, week=WEEK_1):
    """A notebook with one written answer, out of 10. `Term.mark` gives it its first word."""
    grading = {"grade_id": f"proof-{week[:2]}", "points": 10, "schema_version": 3}
    grading |= {"grade": True, "solution": True, "locked": False}
    cell = {"cell_type": "markdown", "id": "a", "source": text, "metadata": {"nbgrader": grading}}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()


def moodle(name, number, file="x.ipynb"):
    return f"{name}_{number}_assignsubmission_file/{file}"


def blackboard(user, day, file="_x.ipynb", title="Week_1 lines", word="attempt"):
    return f"{title}_{user}_{word}_2027-01-{day}-00-00{file}"


def worksheet(*people):
    """Each is a number, a name and perhaps an email address."""
    rows = [f"Participant {n},{name},{''.join(email)},,10.00,-" for n, name, *email in people]
    return "\n".join([WORKSHEET, *rows])


def archive(path, files, day=10):
    with zipfile.ZipFile(path, "w") as file:
        for name, content in files.items():
            file.writestr(zipfile.ZipInfo(name, (2027, 1, day, 0, 0, 0)), content)
    return path


class Term(Course):
    def __init__(self, root):
        for week in (WEEK_1, WEEK_2):
            (root / "notebooks" / week).mkdir(parents=True)
            master = nbformat.reads(work("A model.", week).decode(), 4)
            nbformat.write(master, root / "notebooks" / week / f"{week[3:]}.ipynb")
        super().__init__(root, ())
        self.work.mkdir()
        (self.work / "gradebook.db").write_bytes(_empty_gradebook())
        self.directory = self.assignment(WEEK_1).course
        self._numbers = itertools.count()

    def configure(self, settings):
        super().configure(settings)
        if self.work.exists():
            self.directory = self.assignment(WEEK_1).course

    def saved(self, content, name=None):
        path = self.root / (name or f"{next(self._numbers)}.csv")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def take(self, files, roster=None, week=WEEK_1, day=10):
        """`files` is a path, or has each file's bytes, or the text of each notebook's answer."""
        if isinstance(files, dict):
            files = {n: work(c, week) if isinstance(c, str) else c for n, c in files.items()}
            files = archive(self.root / f"{next(self._numbers)}.zip", files, day)
        listed = Roster.read(self.saved(roster)) if roster else None
        with markbook.opened(Exam(Assignment(self.directory, week))) as book:
            return taking_in.take_in(book.assignment, files, listed)

    def email(self, name, text, roster=None):
        return self.take(self.saved(work(text), name), roster)

    def answers(self, week=WEEK_1):
        """What each student's notebooks say."""
        return {
            folder.parent.name: " + ".join(
                json.loads(path.read_bytes())["cells"][0]["source"]
                for path in sorted(folder.glob("*.ipynb"))
            )
            for folder in self.work.glob(f"submitted/*/{week}")
        }

    def files(self, student):
        return sorted(path.name for path in self.folder("submitted", student).glob("[!.]*"))

    def mark(self, week=WEEK_1):
        """Grade. An answer that starts with a number gets that mark, and the rest as a comment."""
        self.grade(week)
        with self.gradebook() as book:
            for student, answer in self.answers(week).items():
                score, _, comment = answer.partition(" ")
                if score.isdecimal():
                    where = f"proof-{week[:2]}", week[3:], week, student
                    grade = book.find_grade(*where)
                    grade.manual_score, grade.needs_manual_grade = int(score), False
                    book.find_comment(*where).manual_comment = f"note-{comment}"
            book.db.commit()

    def export(self, roster=None, week=WEEK_1, platform=None, column=""):
        """The upload's rows. What was printed is in `said`."""
        target, listed = self.root / "out.csv", self.saved(roster) if roster else None
        self.said = "\n".join(export(self.directory, week, platform, listed, column, target))
        with open(target, encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    def as_first_released(self, student, sender, files, name=("", ""), attempt="", week=WEEK_1):
        """Store work as version 0.1 did."""
        folder = self.folder("submitted", student, week)
        if folder.exists():
            shutil.move(folder, self.work / "replaced" / student / week / "1-0")
        digest = hashlib.sha256(b"".join(files.values())).hexdigest()
        sender = dict(zip(("platform", "id", "name"), sender, strict=True))
        origin = {"sender": sender, "attempt": attempt, "digest": digest, "late": False}
        self.hand_in(student, files | {".origin.json": json.dumps(origin).encode()}, week)
        with self.gradebook() as book:
            book.update_or_create_student(student, first_name=name[0], last_name=name[1])
