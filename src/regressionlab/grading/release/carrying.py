"""Let a released notebook run by itself: one folded cell carries the student's side."""

import base64
import contextlib
import copy
import inspect
import io
import json
import re
import zipfile
from pathlib import Path
from typing import Any

import nbformat

import regressionlab
from regressionlab import bank, handouts, lessons
from regressionlab.grading.release import handout
from regressionlab.grading.release.handout import Handout
from regressionlab.grading.release.unpacking import TAG, TITLE, _unpack_regressionlab, is_carrier
from regressionlab.lessons import Lesson

STUDENTS_SIDE = (
    *("__init__.py", "drills.py", "handouts.py", "lessons.py", "overview.py", "tutor.py"),
    *("apart.py", "bank.py", "bank_cache.py", "sources.py", "stubs.py"),
    *("checking/**/*.py", "datasets/*.py", "datasets/data/[!.]*", "explorers/**/*.py"),
)
"""The student's side of the package."""
_SOURCE = """\
{title}
# It unpacks them into a temporary folder, and installs nothing. This is {stamp}.
_regressionlab_zip = "{packed}"


{function}

_unpack_regressionlab(_regressionlab_zip, {lesson!r}, {release!r}, {beside!r})
del _unpack_regressionlab, _regressionlab_zip"""
_USES = {"data": r"\bdatasets\.(\w+)\(", "explorers": r"\bexplorers\.(\w+)\("}
_PRACTICE = r"""\bpractice\(\s*["'](\w+)"""


def self_contained(given: Handout, filename: str) -> Any:
    """A copy of that notebook with the cell before its first code, unless it needs nothing more."""
    lesson, beside, released = given.lesson, given.beside, copy.deepcopy(given.notebooks[filename])
    # A master may have begun as a released notebook.
    released.cells = [cell for cell in released.cells if not is_carrier(cell)]
    code = [cell for cell in released.cells if cell.cell_type == "code"]
    text = "\n".join(cell.source for cell in code)
    language = released.metadata.get("kernelspec", {}).get("language", "python")
    if language != "python" or not code or not (beside or "regressionlab" in text):
        return released
    package = Path(regressionlab.__file__).parent
    files = {
        path.relative_to(package).as_posix(): path.read_bytes()
        for pattern in STUDENTS_SIDE
        for path in package.glob(pattern)
    }
    data = _with_borrowed_practice(given.bank(), lesson, text)
    # Where a kernel cannot read its own notebook, `progress` learns from this what it asks.
    asked = [cell for cell in released.cells if "nbgrader" in cell.metadata]
    own = {filename: json.dumps({"cells": asked}).encode(), bank.FILENAME: handout.as_file(data)}
    folders = {lesson.name: given.files | own}
    for lender in _lenders(given, text, data):
        folders[lender.name] = handout.read_public(lender, handouts.public_half(lender.folder))
        folders[lender.name][filename] = b'{"cells": []}'  # a folder with a notebook is a lesson
    for folder, contents in folders.items():
        files |= {f"notebooks/{folder}/{name}": content for name, content in contents.items()}
    cell = nbformat.v4.new_code_cell(
        _SOURCE.format(
            title=TITLE,
            stamp=given.stamp,
            release=given.release,
            packed=_packed(files),
            function=inspect.getsource(_unpack_regressionlab),
            lesson=lesson.name,
            beside=beside,
        ),
        id=TAG,
        metadata={
            "cellView": "form",  # folded in Colab
            "jupyter": {"source_hidden": True},  # and in JupyterLab and VS Code
            "deletable": False,
            "editable": False,
            "tags": [TAG],
        },
    )
    if released.nbformat_minor < 5:
        del cell["id"]
    released.cells.insert(released.cells.index(code[0]), cell)
    return released


def _with_borrowed_practice(data: bank.Data, lesson: Lesson, text: str) -> bank.Data:
    for name in sorted(set(re.findall(_PRACTICE, text)) - data["practice"].keys()):
        for other in lesson.others():
            lent = other.bank() if other.mentions("practice", name) else bank.empty()
            if name in lent["practice"] and name not in lent["hidden"]:
                data["practice"].setdefault(name, lent["practice"][name])
    return data


def _lenders(given: Handout, text: str, data: bank.Data) -> list[Lesson]:
    """The other lessons whose public half this one needs."""
    lesson, others = given.lesson, given.lesson.others()
    text += "\n".join(
        v.decode(errors="replace") for k, v in given.files.items() if k.endswith(".py")
    )
    in_the_bank = {name for name, _ in bank.modules_used_by(data)}
    found = [other for other in others if other.name in in_the_bank]
    for part, pattern in _USES.items():
        borrowed = set(re.findall(pattern, text)) - lesson.offers(part).keys()
        for other in others:
            with contextlib.suppress(lessons.LessonError):
                if any(other.mentions(part, n) and n in other.offers(part) for n in borrowed):
                    found.append(other)
    for name in re.findall(r"""\bnist\(\s*["'](\w+)["']""", text):
        holders = [o for o in (lesson, *others) if (o.folder / "files" / f"{name}.dat").exists()]
        found += [holder for holder in holders[:1] if holder is not lesson]
    return list(dict.fromkeys(found))


def _packed(files: dict[str, bytes]) -> str:
    """The same files always give the same text, so releasing again changes nothing."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(f"regressionlab/{name}")
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=9)
    return base64.b64encode(buffer.getvalue()).decode()
