"""A term in any order, against a model of the rules for marks.

`REGRESSIONLAB_TERMS=200 pytest tests/grading/test_term.py` plays more of them.
"""

import csv
import json
import os
import re
import sys
import tempfile
import zipfile
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from regressionlab.grading.marking import server
from tests.course import Course
from tests.grading.term_model import DOUBLES, DUE, FOURFOLDS, PROOFS, Given, Model, Version
from tests.grading.test_marking import change, merge
from tests.grading.test_own_material import KERNEL, cell, solution
from tests.grading.test_penalties import CHICAGO, ZERO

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


def at(hour):
    return datetime(2027, 1, 9, 10) + timedelta(hours=hour)


def path_on(platform, person, serial, name):
    number, full = 500 + list(PEOPLE).index(person), PEOPLE[person]
    late = "_LATE" if serial > DUE else ""
    return {
        "canvas": f"{full.replace(' ', '').lower()}{late}_{number}_{serial}_{name}",
        "moodle": f"{full}_{number}_assignsubmission_file/{name}",
        "blackboard": f"Week_1_{person}_attempt_{at(serial):%Y-%m-%d-%H-%M-%S}_{name}",
        "brightspace": f"{number}-9 - {full} - {at(serial):%b %d, %Y %I_%M %p}/{name}",
    }[platform]


def roster_of(platform, versions):
    header, row = {
        "canvas": ("Student,ID,SIS User ID,Section", "{0} {1},{2},{3},A"),
        "moodle": (
            "Identifier,Full name,ID number,Status,Grade,Last modified (submission)",
            "Participant {2},{0} {1},{3},{4},,{5}",
        ),
        "blackboard": ("First Name,Last Name,Username", "{0},{1},{3}"),
        "brightspace": (
            "First Name,Last Name,OrgDefinedId,End-of-Line Indicator",
            "{0},{1},#{3},#",
        ),
    }[platform]
    rows = [header]
    for number, (person, full) in enumerate(PEOPLE.items(), 500):
        status, time = "No submission", "-"
        for version in versions[person][-1:]:
            late = f" - {int(version.serial - DUE)} hours 30 mins late" * (version.serial > DUE)
            status, time = f"Submitted for grading{late}", f"{at(version.serial):%d %B %Y %H:%M}"
        rows.append(row.format(*full.rsplit(" ", 1), number, person, status, time))
    return "\n".join(rows)


class Term(RuleBasedStateMachine):
    people = st.sampled_from(list(PEOPLE))
    answers = st.tuples(*map(st.sampled_from, (list(DOUBLES), FOURFOLDS, PROOFS)))
    photos = st.sampled_from([None, None, b"one", b"two"])
    questions = st.sampled_from(["proof", "proof", "check-double", "check-fourfold"])
    items = st.sampled_from(["the idea", "the algebra"])
    ticks = st.frozensets(items, min_size=1)

    def __init__(self, platform):
        super().__init__()
        self.folder, self.model = tempfile.TemporaryDirectory(), Model(platform)
        self.course = Course(Path(self.folder.name), [], f"{ZERO}\n{CHICAGO}")
        self.roster = self.course.root / "roster.csv"
        (lesson := self.course.root / "notebooks/own").mkdir(parents=True)
        (lesson / "checks.py").write_text(CHECKS)
        self.serial = self.edits = 0
        self.on_platform, self.downloads, self.seen = {person: [] for person in PEOPLE}, [], set()
        self.given_to = {}  # the release that each version was written in
        self.with_assistant = []  # changes that are on their way, and what their marker saw
        self.ids = {}

    def teardown(self):
        self.folder.cleanup()

    def write_master(self):
        say, model = nbformat.v4.new_markdown_cell, self.model
        cells = [say(f"Version {self.edits} of the introduction.", id="introduction")]
        for name, code in (("double", "return 2 * n"), ("fourfold", FOURFOLDS[0])):
            check = f"from regressionlab import check\ncheck('{name}', {name})"
            cells += [
                cell(f"def {name}(n):\n" + solution(code, "    "), name, "solution"),
                cell(check, f"check-{name}", "grade", points=model.points[f"check-{name}"]),
            ]
        scheme = " ".join(f"{worth} for {item}." for item, worth in model.worths_in_master.items())
        proof = f"So.\n\n**Mark scheme.** {scheme}"
        cells.append(say(f"Prove it, says version {self.edits}.", id="prompt"))
        cells.append(
            cell(proof, "proof", "grade", "solution", points=model.points["proof"], new=say)
        )
        for one in cells:
            one.id = one.metadata.get("nbgrader", {}).get("grade_id", one.id)
        kept = [one for one in cells if one.id != model.dropped]
        notebook = nbformat.v4.new_notebook(cells=kept, metadata=KERNEL)
        nbformat.write(notebook, self.course.root / "notebooks/own/work.ipynb")

    def version(self, answers, photo, filename):
        self.serial += 1
        self.given_to[self.serial] = self.released
        return Version(self.serial, *answers, photo, filename)

    def notebook(self, version):
        given, typed = self.given_to[version.serial], {"proof": version.proof}
        typed |= {n: f"def {n}(n):\n    {getattr(version, n)}" for n in ("double", "fourfold")}
        cells = [one | {"source": typed.get(one.id, one.source)} for one in given.cells]
        metadata = given.metadata | {"saved": version.serial}
        return json.dumps(given | {"cells": cells, "metadata": metadata})

    def grade(self, source=None):
        said = self.course.grade("own", source, self.roster, status=None)
        assert said.count("Needs attention") == said.count("the newer stays"), said
        self.model.graded_as = self.model.asked
        students = {own.name: student for student, own in self.course.known("own").items()}
        assert set(students) == {PEOPLE[person] for person in self.model.taken}
        self.ids = {person: students[PEOPLE[person]] for person in self.model.taken}

    def can_mark(self, person, question):
        return self.model.is_graded and person in self.model.taken and question in self.model.asked

    def page_change(self, desk, person, ticks, is_full, marker):
        """As the page would send it: with the comment and the bonus that it shows."""
        sheet = desk.sheet()["questions"][0]
        places = [n for n, item in enumerate(sheet["items"], 1) if item["text"] in ticks]
        self.serial += 1
        sent = change(desk, self.ids[person], *places, key="work/proof", marker=marker)
        comment, is_old = self.model.comment(person, "proof")
        sent |= {"sitting": str(self.serial), "comment": "" if is_old else comment}
        return sent | {"start": "full" if is_full else "zero"}

    # What students do.

    @initialize(work=st.lists(answers, min_size=3, max_size=3))
    def first_week(self, work):
        self.write_master()
        self.course.grade("own", status=1)  # it makes the gradebook, and finds nothing to grade
        self.release()
        self.course.command("due", "own", f"{at(DUE):%Y-%m-%d %H:%M}")
        for person, answers in zip(PEOPLE, work, strict=False):
            self.hand_in(person, answers, None, FILENAMES[0])
        self.download_and_grade()
        for person in self.model.taken:  # so that most later steps have a mark to keep or to reopen
            self.mark_on_the_page(person, frozenset(["the algebra"]), is_full=False)
            self.mark_in_the_formgrader(person, "check-fourfold", 0.5, 0, says=True)

    @rule(person=people, answers=answers, photo=photos, filename=st.sampled_from(FILENAMES))
    def hand_in(self, person, answers, photo, filename):
        self.on_platform[person].append(self.version(answers, photo, filename))

    @rule(person=people, back=st.integers(1, 3), double=st.sampled_from([None, *DOUBLES]))
    def hand_in_nearly_the_same_and_grade(self, person, back, double):
        for old in self.on_platform[person][-back:][:1]:
            answers = double or old.double, old.fourfold, old.proof
            self.hand_in(person, answers, old.photo, old.filename)
            self.download_and_grade()

    # Grading.

    @rule()
    def download_and_grade(self):
        platform, taken = self.model.platform, self.model.taken
        keeps_attempts = platform in ("blackboard", "brightspace")
        self.downloads.append(path := self.course.root / f"{len(self.downloads)}.zip")
        with zipfile.ZipFile(path, "w") as archive:
            for person, versions in self.on_platform.items():
                for one in versions if keeps_attempts else versions[-1:]:
                    files = {one.filename: self.notebook(one), "proof-1.jpg": one.photo}
                    for name, data in files.items():
                        if data:
                            archive.writestr(path_on(platform, person, one.serial, name), data)
                if versions and (latest := versions[-1]).serial not in self.seen:
                    photos = [one.photo for one in versions if one.photo] if keeps_attempts else []
                    taken[person] = replace(latest, photo=photos[-1]) if photos else latest
                    self.seen.add(latest.serial)
        self.roster.write_text(roster_of(platform, self.on_platform), "utf-8")
        self.grade(path)

    @rule(which=st.integers(0, 9))
    def grade_an_old_download(self, which):
        self.grade(self.downloads[which % len(self.downloads)])

    @rule(person=people, answers=answers)
    def grade_an_email(self, person, answers):
        photo = self.model.taken[person].photo if person in self.model.taken else None
        self.model.taken[person] = version = self.version(answers, photo, "")
        (path := self.course.root / f"{person}.ipynb").write_text(self.notebook(version))
        self.grade(path)

    @rule(person=people, hours=st.sampled_from([-3.5, 0.5, 99.5]))
    def grant_an_extension(self, person, hours):
        if person in self.model.taken:
            self.model.extensions[person] = until = self.model.taken[person].serial + hours
            time = f"{at(until):%Y-%m-%d %H:%M}"
            self.course.command("due", "own", time, "--student", self.ids[person])

    # Marking.

    @rule(person=people, ticks=ticks, is_full=st.booleans())
    def mark_on_the_page(self, person, ticks, is_full):
        if self.can_mark(person, "proof"):
            with self.course.book("own") as book:
                desk = server.Desk(book, "Grace")
                sent = self.page_change(desk, person, ticks, is_full, "Grace")
                assert desk.save([sent]) == ["saved"]
            self.model.give(person, "proof", Given(None, ticks, is_full, sent["bonus"]))
            self.model.say(person, "proof", sent["comment"])

    @rule(
        person=people,
        question=questions,
        share=st.sampled_from([None, 0, 0.5, 1]),
        bonus=st.sampled_from([0, 0, 0.25]),
        says=st.booleans(),
    )
    def mark_in_the_formgrader(self, person, question, share, bonus, says):
        """With no share, the score is left as it is, as by Resolve."""
        if not self.can_mark(person, question):
            return
        where = "work", "own", self.ids[person]
        with self.course.gradebook() as book:
            grade = book.find_grade(question, *where)
            if share is not None:
                grade.manual_score = share * self.model.points[question]
            elif grade.manual_score is None:
                return
            grade.extra_credit, grade.needs_manual_grade = bonus or None, False
            self.model.type_in_formgrader(person, question, grade.manual_score, bonus)
            if says:
                self.serial += 1
                self.model.say(person, question, text := f"Remark {self.serial}.")
                book.find_comment(question.removeprefix("check-"), *where).manual_comment = text
            book.db.commit()

    def marks_so_far(self, person):
        return [len(said[person, "proof"]) for said in (self.model.scores, self.model.comments)]

    @rule(person=people, ticks=ticks)
    def an_assistant_marks(self, person, ticks):
        if self.can_mark(person, "proof"):
            with self.course.book("own") as book:
                sent = self.page_change(server.Desk(book, "Ana"), person, ticks, False, "Ana")
            saw = self.model.about(person, "proof"), self.marks_so_far(person)
            self.with_assistant.append((person, ticks, sent, saw))

    @precondition(lambda self: self.with_assistant and self.can_mark("7", "proof"))
    @rule()
    def merge_twice(self):
        for person, ticks, sent, saw in self.with_assistant:
            if saw == (self.model.about(person, "proof"), self.marks_so_far(person)):
                self.model.give(person, "proof", Given(None, ticks, False, sent["bonus"]))
                self.model.say(person, "proof", sent["comment"])
        changes = [sent for _, _, sent, _ in self.with_assistant]
        merge(self.course, *changes, topic="own", status=None)
        assert "0 saved" in merge(self.course, *changes, topic="own")
        self.with_assistant = []

    # Changes to the lesson.

    @rule(item=items, worth=st.sampled_from([0.5, 1, 2]), on_the_page=st.booleans())
    def change_an_items_worth(self, item, worth, on_the_page):
        if not self.can_mark("7", "proof"):
            return
        if on_the_page:
            with self.course.book("own") as book:
                desk = server.Desk(book, "Grace")
                (old,) = (i for i in desk.sheet()["questions"][0]["items"] if i["text"] == item)
                desk.rubric({"key": "work/proof", "items": [old | {"worth": worth}], "removed": []})
            self.model.worths[item] = worth
        elif worth != self.model.worths_in_master[item]:
            self.model.worths[item] = self.model.worths_in_master[item] = worth
            self.write_master()

    @rule()
    def edit_the_prose(self):
        self.edits += 1
        self.write_master()

    @rule(question=questions, most=st.sampled_from([1, 2, 3, 4]), regrade=st.booleans())
    def change_points(self, question, most, regrade):
        self.model.points[question] = most
        self.write_master()
        if regrade:
            self.grade()

    @rule(question=st.sampled_from(["", "", "proof", "check-fourfold"]))
    def drop_or_restore_and_grade(self, question):
        self.model.dropped = question
        self.write_master()
        self.grade()

    @precondition(lambda self: not self.model.dropped)
    @rule()
    def release(self):
        self.released = nbformat.read(self.course.release("own") / "work.ipynb", 4)
        with self.course.book("own") as book:
            book.register()

    # What must hold after every step.

    @invariant()
    def everything_agrees_with_the_model(self):
        totals = {person: self.model.total(person) for person in self.model.taken}
        said = self.course.command("export", "own", "--roster", self.roster, "--to", "upload.csv")
        assert self.uploaded() == {p: total for p, total in totals.items() if total is not None}
        waiting = {self.ids[person] for person, total in totals.items() if total is None}
        assert set(re.findall(r"No mark for (.*?): ", said)) == waiting
        assert self.reported() == {PEOPLE[person]: total for person, total in totals.items()}
        for person, total in totals.items():
            self.check_feedback(person, total)
        if self.model.is_graded:
            self.check_the_page_and_the_formgrader()
        else:
            assert all(g[2] for own in self.course.grades("own").values() for g in own.values())

    def uploaded(self):
        header, *rows = csv.reader(
            (self.course.root / "upload.csv").read_text("utf-8").splitlines()
        )
        column = next(n for n, text in enumerate(header) if text.startswith(("own", "Grade")))
        found = {}
        for number, person in enumerate(PEOPLE, 500):
            ids = {person, f"#{person}", str(number), f"Participant {number}"}
            for row in rows:
                if ids & {*row[:column]}:
                    found[person] = float(row[column])
        return found

    def reported(self):
        page = BeautifulSoup((self.course.work / "reports/own.html").read_bytes(), "html.parser")
        rows = (row("td") for row in page.select("#marks tr:has(td)"))
        return {who.strong.text: None if it.text == "waits" else float(it.text) for who, it in rows}

    def check_feedback(self, person, total):
        path = self.course.folder("feedback", self.ids[person], "own") / "work.html"
        assert path.exists() == self.model.is_graded
        if self.model.is_graded:
            text = " ".join(BeautifulSoup(path.read_bytes(), "html.parser").main.text.split())
            assert "not final" in text if total is None else f": {total:g} of " in text
            said = re.findall(r"(earlier version, your marker said|says): (Remark \d+\.)", text)
            comments = (self.model.comment(person, question) for question in self.model.asked)
            assert [(c, label != "says") for label, c in said] == [c for c in comments if c[0]]

    def check_the_page_and_the_formgrader(self):
        with self.course.book("own") as book:
            sheet = server.Desk(book, "Grace").sheet()
        people, grades = {s: p for p, s in self.ids.items()}, self.course.grades("own")
        for asked in sheet["questions"]:
            question = asked["key"].removeprefix("work/")
            for row in asked["rows"]:
                person, mark = people[row["student"]], row["mark"]
                given, is_reopened = self.model.standing(person, question)
                assert row["waits"] == (self.model.score(person, question) is None)
                assert mark["isStale"] == is_reopened
                shown = row["earlier"] if is_reopened else mark
                ticks = {item["text"]: item["worth"] for item in shown["items"]}
                assert ticks == {item: self.model.worths[item] for item in given.ticks}
                assert (shown["adjustment"], shown["bonus"]) == (given.typed, given.bonus)
                copied = grades[row["student"]][question][1:]
                assert copied == (self.model.value(question, given), row["waits"])

    def end_with_each_kind_of_step(self):
        """A random term may miss one, so every term ends with these."""
        idea, both = frozenset(["the idea"]), frozenset(self.model.worths)
        steps = [
            (self.drop_or_restore_and_grade, ""),
            (self.change_points, "proof", 3, True),
            (self.hand_in, "7", ("return n", FOURFOLDS[0], PROOFS[1]), None, FILENAMES[0]),
            (self.download_and_grade,),
            (self.mark_in_the_formgrader, "7", "check-double", 0.5, 0, True),
            (self.mark_in_the_formgrader, "7", "check-fourfold", 0.5, 0, False),
            (self.an_assistant_marks, "7", idea),
            (self.change_an_items_worth, "the idea", 1.5, False),
            (self.merge_twice,),
            (self.grant_an_extension, "7", 99.5),
            (self.an_assistant_marks, "7", both),
            (self.mark_in_the_formgrader, "7", "proof", None, 0.25, True),
            (self.merge_twice,),
            (self.change_an_items_worth, "the idea", 0.25, True),
            (self.mark_on_the_page, "7", both, True),
            (self.hand_in, "7", ("return n", FOURFOLDS[0], PROOFS[2]), None, FILENAMES[0]),
            (self.download_and_grade,),
            (self.hand_in_nearly_the_same_and_grade, "7", 2, None),
            (self.change_points, "proof", 5, False),
            (self.release,),
            (self.grade,),
            (self.mark_in_the_formgrader, "7", "proof", None, 0, False),
        ]
        for step, *arguments in steps:
            step(*arguments)
            self.everything_agrees_with_the_model()


@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard", "brightspace"])
def test_everything_that_shows_a_mark_agrees_with_the_model_after_every_step(platform):
    class Ending(Term):
        def __init__(self):
            super().__init__(platform)

        def teardown(self):
            if self.downloads and not sys.exception():
                self.end_with_each_kind_of_step()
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
