"""Turn a master into a student's notebook."""

import re
from typing import Any
from urllib.parse import unquote

from nbgrader import preprocessors, utils
from traitlets.config import Config

from regressionlab import stubs


class BlankAnswers(preprocessors.ClearSolutions):
    """Leave stubs that Run All survives: a function raises when called, a value is `...`."""

    def preprocess(self, notebook: Any, resources: Any) -> tuple[Any, Any]:
        self._code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        self._usual_stub: dict[str, str] = self.code_stub
        notebook, resources = super().preprocess(notebook, resources)
        return notebook, resources

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> tuple[Any, Any]:
        self.code_stub: dict[str, str] = self._usual_stub | self._stub_for(cell)
        if cell.cell_type == "code" and utils.is_grade(cell) and not utils.is_solution(cell):
            # JupyterLab carries on past a failed check that has this tag.
            cell.metadata["tags"] = sorted({*cell.metadata.get("tags", ()), "raises-exception"})
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        return cell, resources

    def _stub_for(self, cell: Any) -> dict[str, str]:
        """Inside a function, or where the instructor has set a stub, nbgrader's own serves."""
        if not utils.is_solution(cell) or "code_stub" in self.config.get("ClearSolutions", {}):
            return {}
        begin, end = map(re.escape, (self.begin_solution_delimeter, self.end_solution_delimeter))
        regions = re.findall(rf"^[^\n]*{begin}.*?{end}", cell.source, re.M | re.S) or [cell.source]
        if any(region.lstrip("\n").startswith((" ", "\t")) for region in regions):
            return {}
        targets = re.findall(r"^def +(\w+)|^(\w[\w, ]*)=(?!=)", "\n".join(regions), re.M)
        names = list(dict.fromkeys(re.findall(r"\w+", str(targets))))
        used = set(re.findall(r"\w+", "\n".join(c for c in self._code if c != cell.source)))
        own = cell.metadata.nbgrader.grade_id
        asked = [own] if own in names else [name for name in names if name in used]
        lines = [f"{name} = ..." for name in asked] or ["..."]
        return {"python": "\n".join(["# YOUR CODE HERE", *lines])}


STEPS = [
    preprocessors.LockCells,
    BlankAnswers,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
]


def student_version(master: Any, config: Any = None) -> Any:
    """Blanks `master` in place, and returns it."""
    resources: dict[str, Any] = {}
    for step in STEPS:
        master, resources = step(config=config or Config()).preprocess(master, resources)
    master.metadata.pop("widgets", None)  # saved widgets show what the model answers gave
    for cell in master.cells:
        if utils.is_solution(cell) and utils.is_grade(cell):  # so that `progress` knows it is blank
            cell.metadata[stubs.BLANK] = stubs.fingerprint(cell.source)
        # A picture that was pasted into a solution or a mark scheme goes with it.
        pictures = cell.pop("attachments", {}).items()
        if shown := {n: data for n, data in pictures if f"attachment:{n}" in unquote(cell.source)}:
            cell["attachments"] = shown
    return master
