"""The `regressionlab` command. nbgrader is slow to import, so that waits until it is needed."""

import argparse
import contextlib
import gc
import importlib.util
import re
import sys
from pathlib import Path

from regressionlab import start

_FORMATS = ("csv", "canvas", "moodle", "blackboard", "brightspace")
_LESSON = "a lesson's folder, such as 01_least_squares"
_OF_THE_TEACH_EXTRA = ("nbgrader", "nh3", "math_core", "markdown_it", "dateparser", "tqdm")


def main(arguments: list[str] | None = None) -> int:
    words = sys.argv[1:] if arguments is None else arguments
    parser = _parser()
    try:
        if words[:1] != ["start"]:
            return _teach(parser.parse_args(words))
        options, lab_options = parser.parse_known_args(_joined(words))
        if lab_options and options.no_lab:
            parser.error(f"unrecognized arguments: {' '.join(lab_options)}")
        return _start(options, lab_options)
    except OSError as error:
        sys.exit(f"regressionlab: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. Nothing is lost: run the command again to carry on.")


def _start(options: argparse.Namespace, lab_options: list[str]) -> int:
    added = start.copy_notebooks(options.folder)
    print(f"Your notebooks are in {options.folder}. New: {len(added)}. None was overwritten.")
    if not options.no_lab:
        start.open_lab(options.folder, lab_options)
    return 0


def _teach(options: argparse.Namespace) -> int:
    if sys.platform == "win32":
        sys.exit("regressionlab: grading needs Linux or macOS. On Windows, use WSL.")
    if not all(map(importlib.util.find_spec, _OF_THE_TEACH_EXTRA)):
        sys.exit(
            f"regressionlab: `{options.command}` needs the instructor's libraries. "
            'In your clone, run: pip install -e ".[teach]"'
        )
    from regressionlab.grading import Refusal

    # jsonschema would spend a second on this grammar of web addresses, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    run = {"grade": _grade, "mark": _mark, "export": _export, "due": _due}[options.command]
    try:
        return run(options)
    except Refusal as refusal:
        sys.exit(f"regressionlab: {refusal}")


def _grade(options: argparse.Namespace) -> int:
    from regressionlab.grading.running.kernels.pool import USUAL_JOBS, Pool

    with contextlib.closing(Pool()) as pool:
        # The kernels import the lesson's libraries while we import nbgrader.
        masters = Path("notebooks", Path(options.assignment).name).glob("*.ipynb")
        imports = [re.findall(rb'"(?:import|from) .*', path.read_bytes()) for path in masters]
        pool.warm(options.jobs or USUAL_JOBS, str(imports))
        gc.disable()  # the imports make much to keep, and nothing to collect
        from regressionlab.grading.commands import grade

        gc.freeze()
        gc.enable()
        return grade.run(options.assignment, options.source, options.roster, options.jobs, pool)


def _mark(options: argparse.Namespace) -> int:
    from regressionlab.grading.commands import mark

    if options.split:
        return mark.split(options.assignment, options.split)
    if options.merge:
        return mark.merge(options.assignment, options.merge)
    return mark.serve(options.assignment, options.marker, options.port, not options.no_browser)


def _export(options: argparse.Namespace) -> int:
    from regressionlab.grading.commands import export

    return export.run(
        options.assignment, options.format, options.roster, options.column, options.to
    )


def _due(options: argparse.Namespace) -> int:
    from regressionlab.grading.commands import due

    return due.run(options.assignment, " ".join(options.time), options.student)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("regressionlab", description="A course on regression.")
    commands = parser.add_subparsers(dest="command", required=True)

    begin = commands.add_parser(
        "start",
        help="get the student notebooks, and open them",
        epilog="Other options go to JupyterLab.",
        allow_abbrev=False,
    )
    begin.add_argument("folder", nargs="?", type=Path, default="course", metavar="FOLDER")
    begin.add_argument("--no-lab", action="store_true", help="only copy the notebooks")

    grade = commands.add_parser("grade", help="collect, grade, and write feedback and a report")
    grade.add_argument("assignment", help=_LESSON)
    grade.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="DOWNLOAD",
        help="a zip, a folder or a file; default: the exchange",
    )
    grade.add_argument("--roster", type=Path, metavar="FILE", help="the class list, as CSV")
    grade.add_argument("--jobs", type=_count, metavar="N", help="submissions to grade at once")

    mark = commands.add_parser("mark", help="mark written answers, and give part marks for code")
    mark.add_argument("assignment", help=_LESSON)
    mark.add_argument("--as", dest="marker", metavar="NAME", help="default: your login")
    mark.add_argument("--port", type=_count, metavar="N", help="default: the last, or a free one")
    mark.add_argument("--no-browser", action="store_true", help="only print the address")
    sharing = mark.add_mutually_exclusive_group()
    sharing.add_argument("--split", nargs="+", metavar="NAME", help="a file for each assistant")
    sharing.add_argument("--merge", nargs="+", type=Path, metavar="FILE", help="take their marks")

    export = commands.add_parser("export", help="write the marks and feedback, ready to upload")
    export.add_argument("assignment", nargs="?", help="default: every graded lesson")
    export.add_argument("--roster", type=Path, metavar="FILE", help="the class list, as CSV")
    export.add_argument("--format", choices=_FORMATS, help="default: the roster's own, or csv")
    export.add_argument("--column", default="", metavar="TEXT", help="the column to fill in")
    export.add_argument("--to", type=Path, metavar="FILE", help="default: in work/exports/")

    due = commands.add_parser("due", help="set a due date, or give a student an extension")
    due.add_argument("assignment", help=_LESSON)
    due.add_argument("time", nargs="+", help='such as "2027-01-10 23:59 America/Chicago"')
    due.add_argument("--student", metavar="ID", help="give only this student that long")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _joined(arguments: list[str]) -> list[str]:
    """`--port 9000` as `--port=9000`, so that JupyterLab's values are not taken for the folder."""
    joined: list[str] = []
    for word in arguments:
        if joined and re.fullmatch(r"--(port|ip|browser|config|\w+\.\w+)", joined[-1]):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
