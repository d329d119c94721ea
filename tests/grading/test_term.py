"""A term in any order, against a model of the rules for marks.

`REGRESSIONLAB_TERMS=200 pytest tests/grading/test_term.py` plays more of them.
"""

import csv
import json
import os
import tempfile
import zipfile
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import nbformat
import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from regressionlab.grading.release import blanking
from regressionlab.grading.returning.export import export
from tests.course import Course
from tests.grading.test_own_material import KERNEL, cell, solution

TERMS = int(os.environ.get("REGRESSIONLAB_TERMS", 2))
CHECKS = """
from regressionlab.checking import Case, Function

EXERCISES = [
    Function("double", ("Add.",), cases=lambda rng: [Case(n=3.0)]),
    Function("fourfold", ("Twice.",), cases=lambda rng: [Case(n=3.0)]),
]
"""
# Made up, and easily confused.
PEOPLE = {"7": "Văn Hùng Nguyễn", "007": "Văn Hưng Nguyễn", "70": "Li Wei", "71": "Wei Li"}
FILENAMES = ["work.ipynb", "work-1.ipynb", "hw_1_2 final (2).ipynb", "解答.ipynb"]
DOUBLES = {"return 2 * n": True, "return n + n": True, "return n": False}
FOURFOLDS = ["return double(double(n))", "return 4 * n", "return 1"]
PROOFS = ["YOUR ANSWER HERE", "Add it twice.", "It is clear."]


@dataclass(frozen=True)
class Version:
    serial: int
    double: str
    fourfold: str
    proof: str
    photo: bytes | None
    filename: str

    def judged(self, question):
        """What a marker's mark on it is about, and the share that it earns without one."""
        if question == "proof":
            return (self.proof, self.photo), 0 if self.proof == PROOFS[
                0
            ] and not self.photo else None
        if question == "check-double":
            return self.double, DOUBLES[self.double]
        if "double" in self.fourfold:
            return (self.fourfold, self.double), DOUBLES[self.double]
        return self.fourfold, self.fourfold == "return 4 * n"


def path_on(platform, person, serial, name):
    number, full = 500 + list(PEOPLE).index(person), PEOPLE[person]
    when = datetime(2027, 1, 9, 10) + timedelta(hours=serial)
    return {
        "canvas": f"{full.replace(' ', '').lower()}_{number}_{serial}_{name}",
        "moodle": f"{full}_{number}_assignsubmission_file/{name}",
        "blackboard": f"Week_1_{person}_attempt_{when:%Y-%m-%d-%H-%M-%S}_{name}",
        "brightspace": f"{number}-9 - {full} - {when:%b %d, %Y %I_%M %p}/{name}",
    }[platform]


def roster_of(platform):
    header, row = {
        "canvas": ("Student,ID,SIS User ID,Section", "{0} {1},{2},{3},A"),
        "moodle": ("Identifier,Full name,ID number,Grade", "Participant {2},{0} {1},{3},"),
        "blackboard": ("First Name,Last Name,Username", "{0},{1},{3}"),
        "brightspace": (
            "First Name,Last Name,OrgDefinedId,End-of-Line Indicator",
            "{0},{1},#{3},#",
        ),
    }[platform]
    people = enumerate(PEOPLE.items(), 500)
    return "\n".join([header, *(row.format(*full.rsplit(" ", 1), n, p) for n, (p, full) in people)])


class Term(RuleBasedStateMachine):
    def __init__(self, platform):
        super().__init__()
        self.folder, self.platform = tempfile.TemporaryDirectory(), platform
        self.course = Course(Path(self.folder.name), [])
        self.roster = self.course.root / "roster.csv"
        self.roster.write_text(roster_of(platform), "utf-8")
        (lesson := self.course.root / "notebooks/own").mkdir(parents=True)
        (lesson / "checks.py").write_text(CHECKS)
        self.points, self.dropped, self.edits = (
            {"check-double": 1, "check-fourfold": 2, "proof": 3},
            "",
            0,
        )
        self.given = blanking.student_version(self.write_master())
        self.serial, self.downloads = 0, []
        self.on_platform = {person: [] for person in PEOPLE}
        self.taken, self.seen = {}, set()  # the version that counts, and all that ever have
        self.graded_as = None  # the questions, when the class was last graded
        self.by_hand, self.comments = {}, {}

    def teardown(self):
        self.folder.cleanup()

    @property
    def asked(self):
        return {name: most for name, most in self.points.items() if name != self.dropped}

    def write_master(self):
        say = nbformat.v4.new_markdown_cell
        cells = [say(f"Version {self.edits} of the introduction.", id="introduction")]
        for name, model in (("double", "return 2 * n"), ("fourfold", FOURFOLDS[0])):
            check = f"from regressionlab import check\ncheck('{name}', {name})"
            cells += [
                cell(f"def {name}(n):\n" + solution(model, "    "), name, "solution"),
                cell(check, f"check-{name}", "grade", points=self.points[f"check-{name}"]),
            ]
        cells.append(say(f"Prove it, says version {self.edits}.", id="prompt"))
        cells.append(
            cell("So.", "proof", "grade", "solution", points=self.points["proof"], new=say)
        )
        for one in cells:
            one.id = one.metadata.get("nbgrader", {}).get("grade_id", one.id)
        kept = [one for one in cells if one.id != self.dropped]
        notebook = nbformat.v4.new_notebook(cells=kept, metadata=KERNEL)
        nbformat.write(notebook, self.course.root / "notebooks/own/work.ipynb")
        return notebook

    def notebook(self, version):
        typed = {"proof": version.proof}
        typed |= {n: f"def {n}(n):\n    {getattr(version, n)}" for n in ("double", "fourfold")}
        cells = [one | {"source": typed.get(one.id, one.source)} for one in self.given.cells]
        return json.dumps(self.given | {"cells": cells, "metadata": {"saved": version.serial}})

    def version(self, answers, photo, filename):
        self.serial += 1
        return Version(self.serial, *answers, photo, filename)

    def grade(self, source=None):
        said = self.course.grade("own", source, self.roster, status=None)
        assert said.count("Needs attention") == said.count("the newer stays"), said
        self.graded_as = self.asked

    def student(self, person):
        (found,) = (s for s, own in self.course.known("own").items() if own.name == PEOPLE[person])
        return found

    people = st.sampled_from(list(PEOPLE))
    answers = st.tuples(*map(st.sampled_from, (list(DOUBLES), FOURFOLDS, PROOFS)))
    photos = st.sampled_from([None, None, b"one", b"two"])
    questions = st.sampled_from(["proof", "proof", "check-double", "check-fourfold"])

    @initialize(work=st.lists(answers, min_size=3, max_size=3))
    def first_week(self, work):
        for person, answers in zip(PEOPLE, work, strict=False):
            self.hand_in(person, answers, None, FILENAMES[0])
        self.download_and_grade()
        for person in self.taken:  # so that most later steps have a mark to keep or to reopen
            self.mark(person, "proof", 1, says=True)
            self.mark(person, "check-fourfold", 0.5, says=False)

    @rule(person=people, answers=answers, photo=photos, filename=st.sampled_from(FILENAMES))
    def hand_in(self, person, answers, photo, filename):
        self.on_platform[person].append(self.version(answers, photo, filename))

    @rule(person=people, back=st.integers(1, 3), double=st.sampled_from([None, *DOUBLES]))
    def hand_in_nearly_the_same_and_grade(self, person, back, double):
        if earlier := self.on_platform[person][-back:]:
            old = earlier[0]
            self.hand_in(
                person, (double or old.double, old.fourfold, old.proof), old.photo, old.filename
            )
            self.download_and_grade()

    @rule()
    def download_and_grade(self):
        keeps_attempts = self.platform in ("blackboard", "brightspace")
        self.downloads.append(path := self.course.root / f"{len(self.downloads)}.zip")
        with zipfile.ZipFile(path, "w") as archive:
            for person, versions in self.on_platform.items():
                for one in versions if keeps_attempts else versions[-1:]:
                    files = {one.filename: self.notebook(one), "proof-1.jpg": one.photo}
                    for name, data in files.items():
                        if data:
                            archive.writestr(path_on(self.platform, person, one.serial, name), data)
                if versions and (latest := versions[-1]).serial not in self.seen:
                    photos = [one.photo for one in versions if one.photo] if keeps_attempts else []
                    self.taken[person] = replace(latest, photo=photos[-1]) if photos else latest
                    self.seen.add(latest.serial)
        self.grade(path)

    @rule(which=st.integers(0, 9))
    def grade_an_old_download(self, which):
        self.grade(self.downloads[which % len(self.downloads)])

    @rule(person=people, answers=answers)
    def grade_an_email(self, person, answers):
        photo = self.taken[person].photo if person in self.taken else None
        self.taken[person] = version = self.version(answers, photo, "")
        (path := self.course.root / f"{person}.ipynb").write_text(self.notebook(version))
        self.grade(path)

    @precondition(lambda self: self.graded_as == self.asked)
    @rule(person=people, question=questions, share=st.sampled_from([0, 0.5, 1]), says=st.booleans())
    def mark(self, person, question, share, says):
        if person in self.taken and question in self.asked:
            score, basis = share * self.points[question], self.taken[person].judged(question)[0]
            self.by_hand[person, question] = score, basis, self.points[question], False
            where = "work", "own", self.student(person)
            with self.course.gradebook() as book:
                grade = book.find_grade(question, *where)
                grade.manual_score, grade.needs_manual_grade = score, False
                if says:
                    self.serial += 1
                    self.comments[person, question] = (text := f"Remark {self.serial}."), basis
                    book.find_comment(question.removeprefix("check-"), *where).manual_comment = text
                book.db.commit()

    @rule()
    def edit_the_prose(self):
        self.edits += 1
        self.write_master()

    @rule(question=questions, most=st.sampled_from([1, 2, 3, 4]), regrade=st.booleans())
    def change_points(self, question, most, regrade):
        for where, (*mark, _) in self.by_hand.items():
            if where[1] == question and most < self.points[question]:
                self.by_hand[where] = (*mark, True)
        self.points[question] = most
        self.write_master()
        if regrade:
            self.grade()

    @rule(question=st.sampled_from(["", "", "proof", "check-fourfold"]))
    def drop_or_restore_and_grade(self, question):
        self.dropped = question
        self.write_master()
        self.grade()

    def expected(self, person):
        """The student's mark, or None if they must wait; and whether they may wait."""
        total, may_wait = 0, False
        for question, most in self.asked.items():
            basis, share = self.taken[person].judged(question)
            if (person, question) in self.by_hand:
                score, marked, most_then, was_lowered = self.by_hand[person, question]
                if marked != basis or most < most_then:
                    return None, True
                total, may_wait = total + score, may_wait or was_lowered
            elif share is None:
                return None, True
            else:
                total += share * most
        return (total, may_wait) if self.graded_as == self.asked else (None, True)

    @rule()
    def upload(self):
        target, assignment = self.course.root / "upload.csv", self.course.assignment("own")
        said = "\n".join(export(assignment.course, "own", None, self.roster, "", target))
        header, *rows = csv.reader(target.read_text("utf-8-sig").splitlines())
        column = next(n for n, text in enumerate(header) if text.startswith(("own", "Grade")))
        known = {own.name: (s, own) for s, own in self.course.known("own").items()}
        assert set(known) == {PEOPLE[person] for person in self.taken}
        for number, person in enumerate(PEOPLE, 500):
            ids = {person, f"#{person}", str(number), f"Participant {number}"}
            cells = [row[column] for row in rows if ids & {*row[:column]} and row[column]]
            total, may_wait = self.expected(person) if person in self.taken else (None, False)
            if cells or person not in self.taken:
                assert list(map(float, cells)) == [total] * (total is not None), said
            else:
                assert may_wait, said
                assert f"No mark for {known[PEOPLE[person]][0]}: " in said
        for (person, question), (text, basis) in self.comments.items():
            if question in self.asked and self.graded_as == self.asked:
                mark = known[PEOPLE[person]][1].marks[f"work/{question}"]
                is_old = basis != self.taken[person].judged(question)[0]
                assert (mark.comment, mark.comment_is_old) == (text, is_old)


@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard", "brightspace"])
def test_everyone_has_the_models_mark_or_is_named_as_waiting(platform):
    class Ending(Term):
        def __init__(self):
            super().__init__(platform)

        def teardown(self):
            if self.downloads:
                self.upload()
                # Every term ends with a marked answer that changes, and then changes back.
                self.drop_or_restore_and_grade("")
                for step, proof in enumerate((*PROOFS[1:], PROOFS[1])):
                    self.hand_in("7", ("return n", FOURFOLDS[0], proof), None, FILENAMES[0])
                    self.download_and_grade()
                    for question in () if step else self.points:
                        self.mark("7", question, 0.5, says=True)
                    self.upload()
            super().teardown()

    how = settings(
        max_examples=TERMS,
        stateful_step_count=30,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(platform)(Ending), settings=how)
