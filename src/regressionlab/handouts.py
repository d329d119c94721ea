"""Which files of a lesson's folder students get: the public half, and what their cells name."""

import ast
import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

PUBLIC_MODULES = ("data.py", "explorers.py", "public.py")
Cells = Iterable[dict[str, Any]]
"""Cells in Jupyter's format."""
_LINK = re.compile(
    r"""\]\(\s*<([^>]+)>|\]\(\s*([^\s)]+)|\b(?:src|href)\s*=\s*["']([^"']+)|^\s*\[[^]]+\]:\s*(\S+)""",
    re.M,
)


def notebooks(folder: Path) -> list[Path]:
    """Those with nbgrader's cells or the folder's name, and no duplicate that Jupyter made."""
    return [
        path
        for path in sorted(folder.glob("[!.]*.ipynb"))
        if not re.search(r"-Copy\d+$", path.stem)
        and (b'"grade_id"' in path.read_bytes() or path.stem == folder.name.lstrip("0123456789_"))
    ]


def cells_of(path: Path) -> list[dict[str, Any]]:
    """As the file has them, but with each source as one string."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return [cell | {"source": "".join(cell["source"])} for cell in cells]
    except (ValueError, KeyError) as error:
        raise ValueError(f"{path} is not a notebook: {error}") from None


def role_of(cell: dict[str, Any]) -> dict[str, Any]:
    """What nbgrader says that a cell is for."""
    return dict(cell.get("metadata", {}).get("nbgrader", {}))


def public_half(folder: Path) -> list[Path]:
    """What students get whatever the notebook says: three modules, and `files/`."""
    modules = [folder / name for name in PUBLIC_MODULES]
    return sorted([*filter(Path.is_file, modules), *files_under(folder / "files")])


def named_by(cells: Cells, folder: Path) -> list[Path]:
    """The files whose exact path these cells have as a whole string, an import or a link.

    They must lie beside a student's copy. A path that is built up from `files` brings all of that.
    """
    texts, pieces = set(), set()
    for cell in cells:
        if cell["cell_type"] == "markdown":
            texts |= _links(cell["source"])
        elif cell["cell_type"] == "code":
            tree = parse(cell["source"])
            texts |= whole_strings(tree) | set(imported_paths(tree))
            pieces |= _strings(tree)
    there = {path.relative_to(folder).as_posix(): path for path in files_under(folder)}
    found = {there[name] for name in there.keys() & map(posixpath.normpath, texts)}
    built_up = set(map(posixpath.normpath, pieces)) - there.keys()
    if any(piece.split("/")[0] == "files" for piece in built_up):
        found |= set(files_under(folder / "files"))
    return sorted(found - set(notebooks(folder)))


def files_under(folder: Path) -> Iterator[Path]:
    """Less hidden files and Python's caches."""
    for path in sorted(folder.glob("[!.]*")):
        if path.is_file():
            yield path
        elif path.name != "__pycache__":
            yield from files_under(path)


def parse(source: str) -> ast.Module:
    """A cell's syntax tree, or an empty one if it is not Python."""
    source = re.sub(r"\A\s*%%(time|capture|prun)\b.*", "", source)
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        from IPython.core.inputtransformer2 import TransformerManager

        plain = TransformerManager().transform_cell(source)  # `%run a.py` then has a whole string
    try:
        return ast.parse(plain)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def whole_strings(tree: ast.Module) -> set[str]:
    """Not the pieces of an f-string, nor a string that stands alone as a comment does."""
    others: set[ast.AST] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            others.update(node.values)
        elif isinstance(node, ast.Expr):
            others.add(node.value)
    return _strings(tree, others)


def _strings(tree: ast.Module, others: Iterable[ast.AST] = ()) -> set[str]:
    constants = {node for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    return {node.value for node in constants.difference(others) if isinstance(node.value, str)}


def imported_paths(tree: ast.Module) -> dict[str, ast.Import | ast.ImportFrom]:
    """Each file that an import may read, if it is there, with that import."""
    found: dict[str, ast.Import | ast.ImportFrom] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = (getattr(node, "module", None) or "").split(".")
            for alias in node.names:
                parts = list(filter(None, [*start, *alias.name.split(".")]))
                for end in range(1, len(parts) + 1):
                    stem = "/".join(parts[:end])
                    found |= {f"{stem}.py": node, f"{stem}/__init__.py": node}
    return found


def _links(markdown: str) -> set[str]:
    shown = re.sub(r"<!--.*?-->", "", markdown, flags=re.S)
    return {unquote("".join(groups).split("#")[0]) for groups in _LINK.findall(shown)}
