"""Put each student's latest attempt from a download into `work/submitted/`."""

import hashlib
import json
import re
import shutil
import zipfile
import zlib
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from nbgrader import api

from regressionlab.grading import reading, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.platforms import downloads
from regressionlab.grading.platforms.downloads import File, Sender
from regressionlab.grading.platforms.rosters import NotFound, Person, Roster

_ORIGIN = ".origin.json"


@dataclass
class Origin:
    """Where a submission came from. It is kept in the submission's folder."""

    sender: Sender
    attempt: str = ""
    digest: str = ""
    late: bool = False

    @classmethod
    def of(cls, assignment: Assignment, student: str) -> "Origin":
        folder = assignment.folder("submitted", student)
        # Work from the exchange has a timestamp, and its other files are the student's own.
        if (folder / "timestamp.txt").exists() or not (folder / _ORIGIN).exists():
            return cls(Sender("", student))
        fields = json.loads((folder / _ORIGIN).read_bytes())
        return cls(**fields | {"sender": Sender(**fields["sender"])})


def take_in(assignment: Assignment, source: Path, roster: Roster | None) -> list[str]:
    """Return a sentence for each file or sender that could not be placed."""
    with downloads.opened(source, assignment.name, assignment.path.stem) as files:
        problems = [
            f"{file.path}: its name does not say whose it is" for file in files if not file.sender
        ]
        sent: dict[Sender, list[File]] = defaultdict(list)
        for file in files:
            if file.sender:
                sent[file.sender].append(file)
        people = _people(sent, roster, problems)
        placed = {
            person.id: person
            for sender, person in people.items()
            if _place(assignment, person.id, sender, sent[sender], problems)
        }
    with assignment.gradebook() as book:
        _enrol(book, placed)
    return problems if files else [f"{source} holds no submissions"]


def _people(senders: Any, roster: Roster | None, problems: list[str]) -> dict[Sender, Person]:
    people = {}
    for sender, files in senders.items():
        first, _, last = sender.name.rpartition(" ")
        try:
            person = roster.find(sender) if roster else Person([], sender.id, first, last, "")
        except NotFound as reason:
            problems.append(f"{files[0].path}: {sender.name or sender.id} {reason}")
            continue
        people[sender] = Person(
            person.row, folder_name(person.id), person.first, person.last, person.email
        )
    claims = Counter(person.id.casefold() for person in people.values())
    for sender, person in list(people.items()):
        if claims[person.id.casefold()] > 1:
            problems.append(f"{senders[sender][0].path}: more than one sender matches {person.id}")
            del people[sender]
    return people


def folder_name(text: str) -> str:
    """Safe in a path, in a pattern and in the formgrader's pages."""
    return re.sub(r"[^\w .@()-]|^[. ]", "_", text)[-120:]


def _place(
    assignment: Assignment, student: str, sender: Sender, files: list[File], problems: list[str]
) -> bool:
    """The latest attempt that has a notebook counts. Return whether there was one to consider."""
    attempts: dict[str, list[File]] = defaultdict(list)
    for file in files:
        attempts[file.attempt].append(file)
    has_notebook = any(reading.is_notebook(file.path) for file in files)
    for attempt in sorted(attempts, reverse=True):
        contents = _contents(assignment, attempts[attempt], problems)
        if contents and (not has_notebook or any(map(reading.is_notebook, contents))):
            late = any(file.late for file in attempts[attempt])
            digest = hashlib.sha256(b"".join(contents.values())).hexdigest()
            _replace(assignment, student, contents, Origin(sender, attempt, digest, late))
            return True
    return False


def _contents(assignment: Assignment, files: list[File], problems: list[str]) -> dict[Any, bytes]:
    contents = {}
    for number, file in enumerate(files):
        name = PurePosixPath(folder_name(PurePosixPath(file.own_path).name))
        name = (
            PurePosixPath(f"{number}_{name}")
            if name in contents or "timestamp" in name.name
            else name
        )
        try:
            if file.size > reading.SIZE_LIMIT:
                raise OSError(f"it is larger than {reading.SIZE_LIMIT >> 20} MB")
            contents[name] = file.read()
            other = reading.is_notebook(name) and reading.other_topic(
                reading.parse(contents[name]), assignment.name
            )
        except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            problems.append(f"{file.path}: {error}")
            contents[name] = b""  # so that an earlier attempt is not graded in its place
        except reading.Unreadable:
            pass  # grading reports it, under the student's name
        else:
            if other:
                problems.append(f"{file.path}: it belongs to {other}")
                del contents[name]
    return contents


def _replace(assignment: Assignment, student: str, contents: dict[Any, bytes], new: Origin) -> None:
    """Work that is replaced is kept. A copy that the instructor has mended is left alone."""
    folder, old = assignment.folder("submitted", student), Origin.of(assignment, student)
    is_older = old.sender.platform == new.sender.platform and old.attempt > new.attempt
    if is_older or old.digest == new.digest:
        return
    partial = folder.with_name(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    for name, data in {**contents, _ORIGIN: json.dumps(asdict(new)).encode()}.items():
        workspace.write(partial / name, data)
    if folder.exists():
        shelf = assignment.work / "replaced" / student / assignment.name
        shelf.mkdir(parents=True, exist_ok=True)
        folder.rename(shelf / str(len(list(shelf.iterdir())) + 1))
    partial.rename(folder)


def _enrol(book: Any, people: dict[str, Person]) -> None:
    known = {student.id: student for student in book.students}
    for identity, person in people.items():
        student = known.get(identity) or api.Student(id=identity)
        fields = {"first_name": person.first, "last_name": person.last, "email": person.email}
        for field, value in fields.items():
            if value:  # the formgrader puts these in its pages as they are
                setattr(student, field, re.sub('[<>"]', "", value))
        book.db.add(student)
    book.db.commit()
