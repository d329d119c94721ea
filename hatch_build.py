"""Put the students' lessons in the package. Masters and checks stay out of wheels and sdists.

This is hatchling's build hook. It is also the backend, which adds what compiling a bank needs.
"""

import copy
import json
import re
import shutil
import sys
import tomllib
from pathlib import Path
from typing import Any

import nbformat
from hatchling import build
from hatchling.build import build_editable, build_sdist, build_wheel  # noqa: F401
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from traitlets.config import Config

get_requires_for_build_editable = build.get_requires_for_build_editable


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    """The masters are run, so they need their libraries. An sdist has its banks already."""
    if not Path("notebooks").exists():
        return []
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    return [*project["dependencies"], *project["optional-dependencies"]["teach"]]


get_requires_for_build_sdist = get_requires_for_build_wheel


class StudentLessons(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        root = Path(self.root)
        if not (root / "notebooks").exists():  # an sdist, which has the students' lessons already
            return
        settings = root / "nbgrader_config.py"
        if settings.exists() and "delimeter" in settings.read_text("utf-8"):
            raise SystemExit("The wheel is blanked by nbgrader's usual delimiters: keep to those.")
        sys.path.insert(0, str(root / "src"))
        from regressionlab import lessons, sources
        from regressionlab.grading import Refusal

        package = root / "src" / "regressionlab" / "notebooks"
        shutil.rmtree(package, ignore_errors=True)
        for lesson in lessons.in_folder(root / "notebooks").values():
            if not lesson.notebooks():
                continue
            try:
                # An editable install compiles its banks from the clone, when it first needs them.
                release, files = _students_files(lesson, with_bank=version != "editable")
            except Refusal as refusal:
                raise SystemExit(str(refusal)) from None
            sources.keep(lesson.folder, root / "work", release)
            for name, content in files.items():
                (target := package / lesson.name / name).parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)


def _students_files(lesson: Any, with_bank: bool) -> tuple[str, dict[str, bytes]]:
    """The id of its release, and what goes in its folder."""
    from regressionlab import bank
    from regressionlab.grading.master import refuse_copies
    from regressionlab.grading.release import blanking, carrying, handout, rehearsal

    versions = {}
    for path in lesson.notebooks():
        try:
            master = nbformat.read(path, 4)
            versions[path] = master, blanking.student_version(copy.deepcopy(master))
        except Exception as error:
            raise SystemExit(f"The master {path} is faulty: {error}") from error
    refuse_copies({path: master for path, (master, _) in versions.items()})
    given = handout.prepare(lesson, versions, Config())
    files = dict(given.files)
    if with_bank:
        for path, (master, _) in versions.items():
            rehearsal.require_it_to_run(path, master, carrying.self_contained(given, path.name))
        files[bank.FILENAME] = handout.as_file(given.bank())
        print(given.listing(), file=sys.stderr)
    for name, blank in given.notebooks.items():
        named = _with_its_name(blank, lesson.name, given.stamp)
        files[name] = f"{nbformat.writes(named)}\n".encode()
    return given.release, files


def _with_its_name(notebook: Any, lesson: str, stamp: str) -> Any:
    """The first code cell says which lesson this is, wherever a student then puts the file."""
    call = f"use_lesson\n\nuse_lesson({json.dumps(lesson, ensure_ascii=False)})  # {stamp}"
    for place, cell in enumerate(notebook.cells):
        if cell.cell_type != "code":
            continue
        imports = re.search(r"^from regressionlab import [\w, ]+$", cell.source, re.M)
        if imports and "nbgrader" not in cell.metadata:  # nbgrader's cells have checksums
            cell.source = f"{cell.source[: imports.end()]}, {call}{cell.source[imports.end() :]}"
        else:
            added = nbformat.v4.new_code_cell(f"from regressionlab import {call}", id="use-lesson")
            if notebook.nbformat_minor < 5:
                del added["id"]
            notebook.cells.insert(place, added)
        break
    return notebook
