"""Tell an answer from the stub that a student was given. `progress` and the grader both ask."""

import hashlib
import re

BLANK = "regressionlab_blank"
"""The key, in a released cell's metadata, of the `fingerprint` that it had then."""
_STUB = re.compile(
    r"# YOUR CODE HERE|raise NotImplementedError\(\)|(\w+ = )?\.\.\.|YOUR ANSWER HERE"
)
_NAMES_ITS_LESSON = re.compile(r"(from regressionlab import|,) use_lesson\s+use_lesson\(.*\).*")


def without_stubs(source: str) -> str:
    """What tells one version of a cell from another: not spacing, nor lines that hold a place."""
    lines = filter(None, map(str.strip, _NAMES_ITS_LESSON.sub("", source).split("\n")))
    return "".join("".join(line for line in lines if not _STUB.fullmatch(line)).split())


def fingerprint(source: str) -> str:
    return hashlib.sha256(without_stubs(source).encode(errors="replace")).hexdigest()[:12]


def is_written(source: str, blank: str | None) -> bool:
    """`blank` is the fingerprint of the cell as it was given, if that is known."""
    return bool(without_stubs(source)) and fingerprint(source) != blank
