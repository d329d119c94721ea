"""A notebook's cells, read however the notebook was saved."""

import functools
import json
import re
from dataclasses import dataclass, field
from typing import Any

from regressionlab import sources
from regressionlab.grading.release.unpacking import is_carrier

CELL_LIMIT = 2000


class Unreadable(Exception):
    """Work that cannot be graded. The message is the cause."""


@dataclass
class Cell:
    kind: str
    source: str
    grade_id: str = ""
    id: str = ""
    attachments: dict[str, Any] = field(default_factory=dict)
    count: int = 0  # the number that Restart and Run All gives a code cell
    saved_errors: list[str] | None = None  # what it raised for the student, if it was ever run
    python: tuple[int, ...] = ()  # the version that saved it, if the notebook says
    releases: frozenset[str] = frozenset()  # those that its notebook says it is


def parse(data: bytes) -> list[Cell]:
    """Less the empty cells that are not nbgrader's, and the cell that carries the package."""
    if not data.strip():
        raise Unreadable("is empty")
    try:
        notebook = json.loads(data)
        if len(notebook["cells"]) > CELL_LIMIT:
            raise Unreadable(f"has more than {CELL_LIMIT} cells")
        cells = [
            cell for cell in map(to_cell, notebook["cells"]) if cell.source.strip() or cell.grade_id
        ]
        ignored = {to_cell(fields).source for fields in notebook["cells"] if is_carrier(fields)}
        version = ((notebook.get("metadata") or {}).get("language_info") or {}).get("version")
        releases = _releases_named(notebook)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is cut short, or is not a notebook ({error})") from None
    except (AttributeError, LookupError, TypeError):
        raise Unreadable("is JSON, but not a notebook in Jupyter's format 4") from None
    python = tuple(map(int, re.findall(r"\d{1,3}", str(version))[:2]))
    for count, cell in enumerate((c for c in cells if c.kind == "code" and c.source.strip()), 1):
        cell.count, cell.python = count, python
    for cell in cells:
        cell.releases = releases
    return [cell for cell in cells if cell.source not in ignored]


def _releases_named(notebook: dict[str, Any]) -> frozenset[str]:
    """An editor may drop the metadata, and a student the cell, so a release is named in both."""
    stated = str((notebook.get("metadata") or {}).get("regressionlab"))
    found = re.findall(r"\b[0-9a-f]{12}\b", stated)
    for cell in notebook["cells"]:
        found += re.findall(
            rf"{sources.RELEASE} ([0-9a-f]{{12}})", "".join(cell.get("source") or "")
        )
    return frozenset(found)


def to_cell(fields: dict[str, Any]) -> Cell:
    grading = (fields.get("metadata") or {}).get("nbgrader") or {}
    source = "".join(fields.get("source") or "")
    errors = [str(output["ename"]) for output in fields.get("outputs") or () if "ename" in output]
    return Cell(
        str(fields["cell_type"]),
        re.sub("\r\n?", "\n", source.encode(errors="replace").decode("utf-8-sig")),
        str(grading.get("grade_id", "")),
        str(fields.get("id", "")),
        dict(fields.get("attachments") or {}),
        saved_errors=errors if errors or fields.get("execution_count") else None,
    )


@functools.lru_cache(4096)
def names_defined(source: str) -> frozenset[str]:
    """By pattern, since the text may not parse."""
    return frozenset(
        re.findall(r"^def +(\w+)", source, re.M) + re.findall(r"^(\w+) *=(?!=)", source, re.M)
    )
