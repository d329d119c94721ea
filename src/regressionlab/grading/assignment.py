"""An assignment: its masters, its folders, and its gradebook."""

import functools
import json
from pathlib import Path
from typing import Any

import nbformat
import sqlalchemy.exc
from nbgrader.api import Gradebook
from nbgrader.preprocessors import IncludeHeaderFooter, InstantiateTests

from regressionlab import handouts, lessons, sources
from regressionlab.grading import Refusal, digest, workspace
from regressionlab.grading.cells import Cell, to_cell
from regressionlab.grading.master import Master, refuse_copies
from regressionlab.stubs import without_stubs


class Assignment:
    def __init__(self, course: Any, name: str, source: Path | None = None) -> None:
        """`course` is nbgrader's `CourseDirectory`. `source` stands in for its `notebooks/`."""
        self.course, self.name = course, name
        self.config = (course.parent or course).config  # its own lacks the other sections
        self.work = Path(course.root, course.autograded_directory).parent
        self.source = source or Path(course.root, course.source_directory)
        known = lessons.in_folder(self.source)
        if name not in known or not known[name].notebooks():
            choices = ", ".join(known) or "none here"
            raise Refusal(f"There is no assignment {name!r}. Choose from: {choices}.")
        self.lesson = known[name]
        self.masters = [self._read(path) for path in self.lesson.notebooks()]
        self.questions = {q.key: q for master in self.masters for q in master.questions}
        self.points = sum(question.points for question in self.questions.values())
        refuse_copies({master.path: master.notebook for master in self.masters})

    def _read(self, path: Path) -> Master:
        wrapper = IncludeHeaderFooter(config=self.config)
        for part in ("header", "footer"):
            if name := getattr(wrapper, part):
                setattr(wrapper, part, str(Path(self.course.root, name)))
        try:
            notebook = wrapper.preprocess(nbformat.read(path, 4), {})[0]
            self._write_out_tests(path, notebook)
            return Master(path, notebook, self.config)
        except Exception as error:
            raise Refusal(f"The master {path} is faulty: {error}") from error

    def _write_out_tests(self, path: Path, notebook: Any) -> None:
        """nbgrader's AUTOTEST lines. They need a kernel and draw a salt, so the result is kept."""
        writer = InstantiateTests(config=self.config)
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        if not any(writer.autotest_delimiter in cell.source for cell in code):
            return
        templates = (Path(f, writer.autotest_filename) for f in (path.parent, self.course.root))
        texts = [template.read_text("utf-8") for template in templates if template.exists()]
        kept = self.work / "records" / f"tests-{digest(texts, [c.source for c in code])}.json"
        if not kept.exists():
            writer.preprocess(notebook, {"metadata": {"path": str(path.parent)}})
            workspace.write(kept, json.dumps([cell.source for cell in code]))
        for cell, source in zip(code, json.loads(kept.read_bytes()), strict=True):
            cell.source = source

    def folder(self, step: str, student: str) -> Path:
        directory = getattr(self.course, f"{step}_directory")
        return Path(self.course.format_path(directory, student, self.name))

    def students(self) -> list[str]:
        """Everyone who has handed something in, readable or not."""
        folders = Path(self.course.root, self.course.submitted_directory).glob("*")
        names = sorted(folder.name for folder in folders if not folder.name.startswith("."))
        return [name for name in names if self.folder("submitted", name).is_dir()]

    def gradebook(self) -> Any:
        """nbgrader's own. Marks are read and given through a `MarkBook`."""
        return _Gradebook(self.course.db_url, self.course.course_id)

    @property
    def given_texts_file(self) -> Path:
        return self.work / "records" / f"{self.name}.texts.json"

    def files(self, hidden_too: bool = False) -> dict[str, bytes]:
        """What goes beside the notebook. Grading also needs what the hidden parts name."""
        folder = self.lesson.folder
        versions = (master.notebook if hidden_too else master.released for master in self.masters)
        named = handouts.named_by((cell for each in versions for cell in each.cells), folder)
        paths = {*handouts.files_under(folder / "files"), *named} - {folder / "checks.py"}
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(paths)}

    @functools.cached_property
    def given_texts(self) -> set[str]:
        """Digests of every cell and file that students were given, by this or an earlier master."""
        cells = [cell for master in self.masters for cell in master.blank_cells]
        cells += self._prose_of_kept_releases()
        texts = (text_digest(f"{name}\n{c.source}") for c in cells for name in ("", c.grade_id))
        earlier = workspace.read_json(self.given_texts_file, [])
        return {*earlier, *texts, *map(digest, self.files().values())}

    def _prose_of_kept_releases(self) -> list[Cell]:
        """A wheel is handed out without the gradebook's knowing."""
        folders = sources.kept_releases(self.work, self.name).values()
        masters = (path for folder in folders for path in handouts.notebooks(folder / self.name))
        cells = (to_cell(cell) for path in masters for cell in handouts.cells_of(path))
        return [cell for cell in cells if cell.kind == "markdown" and not cell.grade_id]

    def was_given(self, source: str, grade_id: str = "") -> bool:
        """Whether students were given this text: anywhere, or in the cell with that id."""
        return not without_stubs(source) or text_digest(f"{grade_id}\n{source}") in self.given_texts


@functools.lru_cache(4096)
def text_digest(source: str) -> str:
    return digest(without_stubs(source))


class _Gradebook(Gradebook):
    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        self.close()
        if isinstance(error, sqlalchemy.exc.OperationalError):
            raise Refusal(
                f"The gradebook failed: {error.orig}. Is the disk full? What was saved before "
                "is whole, so put that right and run this again."
            ) from error
