"""What a lesson's checks are made from: its own folder, and those that it borrows from."""

import hashlib
import json
import os
import shutil
from pathlib import Path

from regressionlab import handouts

RELEASE = "regressionlab release"
"""In a student's notebook, these words come before the id of its release."""


def folders(folder: Path) -> list[Path]:
    """This one, and each lesson beside it whose name its `checks.py` has in quotes; and so on."""
    found, beside = [folder], sorted(os.listdir(folder.parent))
    for each in found:
        if (checks := each / "checks.py").is_file():
            text = checks.read_bytes().replace(b"'", b'"')
            named = (folder.parent / name for name in beside if os.fsencode(f'"{name}"') in text)
            found += [
                path for path in named if path not in found and (path / "checks.py").is_file()
            ]
    return found


def files(folder: Path) -> list[Path]:
    """In each of those: the masters, the modules, the public half, and the data that they name."""
    found = set()
    for each in folders(folder):
        masters, modules = handouts.notebooks(each), list(each.glob("[!.]*.py"))
        cells = [cell for master in masters for cell in handouts.cells_of(master)]
        cells += [
            {"cell_type": "code", "source": m.read_text("utf-8-sig", "replace")} for m in modules
        ]
        found |= {*masters, *modules, *handouts.public_half(each), *handouts.named_by(cells, each)}
    return sorted(found)


def text_of(master: Path) -> bytes:
    """What a master says. Running it and saving it changes none of this."""
    cells = handouts.cells_of(master)
    said = [(c["cell_type"], c["source"], handouts.role_of(c)) for c in cells]
    return json.dumps(said, sort_keys=True).encode()


def release_id(folder: Path) -> str:
    """It changes whenever the lesson does."""
    total = hashlib.sha256()
    for path in files(folder):
        total.update(os.fsencode(path.relative_to(folder.parent).as_posix()))
        is_master = path.suffix == ".ipynb" and path in handouts.notebooks(path.parent)
        total.update(text_of(path) if is_master else path.read_bytes())
    return total.hexdigest()[:12]


def kept_releases(work: Path, lesson: str) -> dict[str, Path]:
    """By id: folders that are like `notebooks/`, with the lesson as it was at each release."""
    return {path.name: path for path in sorted((work / "keys" / lesson).glob("[!.]*"))}


def keep(folder: Path, work: Path, release: str) -> None:
    """Copy the lesson as it is handed out, for grading to see what was right at the time."""
    target = work / "keys" / folder.name / release
    if target.exists():
        return
    partial = target.with_name(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    for path in files(folder):
        (copy := partial / path.relative_to(folder.parent)).parent.mkdir(
            parents=True, exist_ok=True
        )
        shutil.copyfile(path, copy)
    partial.rename(target)
