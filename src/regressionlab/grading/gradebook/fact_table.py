"""Facts are kept in one more table of nbgrader's database, so one transaction covers both."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sql

from regressionlab.grading.gradebook.facts import Grading, Judgement, StudentFacts

WHOLE_CLASS = ""
"""In place of a student."""

_TABLE = sql.Table(
    "regressionlab_facts",
    sql.MetaData(),
    sql.Column("serial", sql.Integer, primary_key=True),
    sql.Column("assignment", sql.String(255), nullable=False),
    sql.Column("student", sql.String(255), nullable=False),
    sql.Column("kind", sql.String(32), nullable=False),
    sql.Column("data", sql.Text, nullable=False),
    sql.Index("regressionlab_facts_by_student", "assignment", "student"),
    sqlite_autoincrement=True,  # so that a serial is never used twice
)
# Without these, finding one student's rows among nbgrader's reads every row of the term.
_PARENTS = {"grade": "notebook_id", "comment": "notebook_id", "submitted_notebook": "assignment_id"}
_INDEXES = [
    sql.Index(f"regressionlab_{name}", *sql.Table(name, sql.MetaData(), sql.Column(parent)).c)
    for name, parent in _PARENTS.items()
]
_WHOSE = "assignment = :assignment AND student = :student"
_SELECT = sql.text(f"SELECT serial, kind, data FROM {_TABLE.name} WHERE {_WHOSE} ORDER BY serial")
_SELECT_KIND = sql.text(f"SELECT data FROM {_TABLE.name} WHERE {_WHOSE} AND kind = :kind")
_DELETE_KIND = sql.text(f"DELETE FROM {_TABLE.name} WHERE {_WHOSE} AND kind = :kind")
_DELETE_ONE = sql.text(f"DELETE FROM {_TABLE.name} WHERE serial = :serial")
_INSERT = _TABLE.insert()


class FactTable:
    """The facts of one assignment. `db` is the session of nbgrader's `Gradebook`."""

    def __init__(self, db: Any, assignment: str) -> None:
        self._db, self._assignment = db, assignment
        if not sql.inspect(db.connection()).has_table(_TABLE.name):
            for index in _INDEXES:
                index.create(db.connection(), checkfirst=True)
            _TABLE.create(db.connection())
            db.commit()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """No other program can write meanwhile, so what is read inside it stays true."""
        try:
            self._run(_DELETE_ONE, serial=0)  # deletes nothing, but takes SQLite's lock
            yield
            self._db.commit()
        finally:
            self._db.rollback()

    def of_student(self, student: str) -> StudentFacts:
        facts = StudentFacts()
        for serial, kind, text in self._run(_SELECT, student=student):
            data = json.loads(text)
            if kind == "judgement":
                facts.judgements.append(Judgement.from_json(data, serial))
            elif kind == "grading":
                facts.grading = Grading.from_json(data)
            elif kind == "extension":
                facts.extension = data
            elif kind == "copied":
                facts.copied = data
        return facts

    def of_class(self, kind: str, otherwise: Any) -> Any:
        """A fact about the assignment as a whole."""
        text = self._run(_SELECT_KIND, student=WHOLE_CLASS, kind=kind).scalar()
        return otherwise if text is None else json.loads(text)

    def put(self, student: str, kind: str, fact: Any) -> None:
        """In place of the last fact of that kind."""
        self._run(_DELETE_KIND, student=student, kind=kind)
        self._insert(student, kind, fact)

    def add(self, student: str, judgement: Judgement) -> None:
        judgement.serial = self._insert(student, "judgement", judgement)

    def remove(self, judgement: Judgement) -> None:
        self._run(_DELETE_ONE, serial=judgement.serial)

    def _insert(self, student: str, kind: str, fact: Any) -> int:
        done = self._run(_INSERT, student=student, kind=kind, data=json.dumps(fact, default=vars))
        return int(done.inserted_primary_key.serial)

    def _run(self, statement: Any, **values: Any) -> Any:
        return self._db.connection().execute(statement, {"assignment": self._assignment, **values})
