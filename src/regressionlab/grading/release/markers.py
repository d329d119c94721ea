"""Refuse a master whose markers would not hide what its author meant them to."""

import difflib
import re
from typing import Any

from nbgrader import preprocessors, utils

from regressionlab.grading import Refusal

_HIDDEN_THINGS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
_SPELLINGS = [
    spelling
    for thing in _HIDDEN_THINGS
    for verb in ("BEGIN", "START", "END")
    for spelling in (f"{verb} {thing}", f"{thing} {verb}", f"{verb} OF {thing}")
]
_OF_OTHER_TOOLS = ("SOLUTION", "SOLUTION NO PROMPT", "HIDDEN", "HIDDEN TEST", "HIDDEN TESTS")
_HEADING = r"(?im)^[#*_ \t]*({})(?: *\([^()\n]*\))?(?:[*_.:]|[ \t]*$)"


def pairs(config: Any) -> list[tuple[str, str]]:
    """The markers of a solution, of hidden tests and of a mark scheme, as this course has them."""
    solution = preprocessors.ClearSolutions(config=config)
    tests = preprocessors.ClearHiddenTests(config=config)
    scheme = preprocessors.ClearMarkScheme(config=config)
    return [
        (solution.begin_solution_delimeter, solution.end_solution_delimeter),
        (tests.begin_test_delimeter, tests.end_test_delimeter),
        (scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
    ]


def refuse_mistyped(filename: str, master: Any, blank: Any, config: Any) -> None:
    exact = pairs(config)
    for number, (cell, given) in enumerate(zip(master.cells, blank.cells, strict=True), 1):
        if trouble := _mistyped_in(cell, exact) or _scheme_left_in(given):
            name = cell.metadata.get("nbgrader", {}).get("grade_id")
            raise Refusal(f"{filename}, cell {name or number}: {trouble}")


def _mistyped_in(cell: Any, exact: list[tuple[str, str]]) -> str:
    awaited: set[str] = set()  # the ends of the regions that this line is in
    for line in cell.source.splitlines():
        begun = {end for begin, end in exact if begin in line}
        ended = {end for _, end in exact if end in line} - begun
        if ended - awaited:
            return f"{line.strip()!r} ends nothing. Is the marker above it mistyped?"
        if not (begun or ended or awaited) and _is_like_a_marker(line, cell.cell_type):
            markers = ", ".join(begin for begin, _ in exact)
            return (
                f"{line.strip()!r} looks like a marker, but hides nothing. Reword it, or write one "
                f"of these exactly, on a line of its own, with its end: {markers}."
            )
        awaited = (awaited | begun) - ended
    return ""


def _is_like_a_marker(line: str, kind: str) -> bool:
    """Ordinary words must match letter for letter. Capitals or a rule may also hold a typo."""
    text = line.partition("#")[2] if kind == "code" else line
    words = " ".join(re.findall("[A-Z]+", text.upper()))
    if words in _SPELLINGS or (kind == "code" and words in _OF_OTHER_TOOLS):
        return True
    is_set_off = text.isupper() or ("##" if kind == "code" else "==") in line
    return is_set_off and bool(difflib.get_close_matches(words, _SPELLINGS, 1, cutoff=0.85))


def _scheme_left_in(given: Any) -> str:
    """A prompt may show students a "rubric". An answer's cell has no reason to."""
    words = "mark(?:ing)? scheme|rubric" if utils.is_solution(given) else "mark(?:ing)? scheme"
    if heading := re.search(_HEADING.format(words), given.source):
        return (
            f"students would get its {heading[1].lower()}. Move that inside the markers of a "
            "solution or of a mark scheme. If it is meant for them, give it another heading."
        )
    return ""
