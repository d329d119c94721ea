"""Run a released notebook in an empty folder, as a student who has nothing else would."""

from pathlib import Path
from typing import Any

from regressionlab import apart, handouts
from regressionlab.authoring.cells import fresh_names, run_cell
from regressionlab.grading import Refusal
from regressionlab.handouts import role_of


def require_it_to_run(path: Path, master: Any, released: Any) -> None:
    """Refuse unless Run All would reach its end.

    A lesson with checks must do so while it is blank. One without has no `ready` to guard its
    cells with, so it is tried with the model answers in place.
    """
    if released.metadata.get("kernelspec", {}).get("language", "python") != "python":
        return
    cells = [cell for cell in released.cells if cell.cell_type == "code"]
    answers, files = {}, {}
    if not (path.parent / "checks.py").exists():
        answers = {role_of(c)["grade_id"]: c for c in master.cells if role_of(c).get("solution")}
        for named in handouts.named_by(answers.values(), path.parent):
            files[str(named.relative_to(path.parent))] = str(named.absolute())
    code = [answers.get(role_of(cell).get("grade_id"), cell).source for cell in cells]
    try:
        errors = apart.ask(__name__, {"sources": code, "files": files})
    except apart.NoReply as trouble:
        raise Refusal(f"The students' copy of {path} was tried, and {trouble}") from None
    for cell, error in zip(cells, errors, strict=True):
        if error and not _is_expected(error, cell):
            name = role_of(cell).get("grade_id")
            where = f"the cell {name}. " if name else f"this cell:\n\n{cell.source[:400]}\n\n"
            raise Refusal(
                f"In the students' copy of {path}, Run All would stop at {where}"
                f"It raises {error}\nIf it is meant to, tag the cell `raises-exception`."
            )


def _is_expected(error: str, cell: Any) -> bool:
    """A blank answer may raise, and so may its test. `input` has nobody to read from here."""
    kind = error.partition(":")[0]
    if role_of(cell).get("solution"):
        return kind in ("NotImplementedError", "EOFError")
    may_raise = "raises-exception" in cell.metadata.get("tags", ())
    return kind == "EOFError" or (may_raise and kind != "NoSuchExercise")


def _errors_of_running(request: dict[str, Any]) -> list[str]:
    for name, origin in request["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(Path(origin).read_bytes())
    names, errors = fresh_names(), []
    for number, source in enumerate(request["sources"]):
        try:
            run_cell(source, f"<cell {number}>", names)
            errors.append("")
        except (Exception, SystemExit) as error:
            errors.append(f"{type(error).__name__}: {error}"[:400])
    return errors


if __name__ == "__main__":
    apart.reply(_errors_of_running)
