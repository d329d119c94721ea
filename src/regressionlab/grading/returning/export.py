"""Write the files that go back to a learning platform, and say what to do with each."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from regressionlab import lessons
from regressionlab.grading import Refusal
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.intake.rosters import SAVE_AGAIN, Roster
from regressionlab.grading.returning import columns, csv_files, steps, uploads
from regressionlab.grading.returning.lesson_export import LessonExport
from regressionlab.grading.returning.uploads import Filled


def export(
    course: Any,
    name: str | None,
    platform: str | None,
    roster_file: Path | None,
    column: str,
    target: Path | None,
) -> list[str]:
    """Return the lines to print. `course` is nbgrader's. With no `name`, take every lesson."""
    roster = Roster.read(roster_file) if roster_file else None
    if roster and roster.is_moodles_gradebook and platform != "csv":
        raise Refusal(
            f"{roster_file} is the export of Moodle's gradebook. {steps.USE_THE_WORKSHEET}"
        )
    platform = platform or (roster.platform if roster else "csv")
    if roster and platform not in ("csv", roster.platform):
        raise Refusal(f"{roster_file} is not a {platform} roster. Download one from {platform}.")
    assignments = [Assignment(course, name)] if name else _graded(course)
    if len(assignments) > 1:
        _refuse_several(platform, roster, column)
    folder = assignments[0].work / "exports"
    target = target or folder / f"{name or 'all'}-{platform}.csv"
    if roster_file and target.resolve() == roster_file.resolve() and platform != "csv":
        raise Refusal(f"The upload would replace the roster, {target}. Give --to another name.")

    lines = []
    if roster and not roster.is_unicode:
        lines.append(f"The roster was read as Windows-1252. Do names look wrong? {SAVE_AGAIN}")
    if not roster and platform != "csv":
        roster = uploads.roster_from_download(assignments[0], platform)
        if platform == "moodle":
            lines.append("If teams handed in, give the --roster: a team's number is nobody's.")
    exports = [LessonExport(assignment, roster) for assignment in assignments]
    if roster:
        written = _write_uploads(_fill(exports, roster, platform, column), roster, platform, target)
    else:
        csv_files.write_csv(target, _plain_table(exports))
        written = [target]
    zips = [pair for one in exports for pair in one.write_feedback(folder, platform).items()]
    for one in exports:
        if len(exports) > 1:
            lines += [f"{one.assignment.name}:", *(f"  {line}" for line in one.lines)]
        else:
            lines += one.lines
    return lines + _steps(platform, roster, written, zips)


def _graded(course: Any) -> list[Assignment]:
    known = lessons.in_folder(Path(course.root, course.source_directory))
    graded = {path.name for path in Path(course.root, course.autograded_directory).glob("*/*")}
    if not (assignments := [Assignment(course, name) for name in known if name in graded]):
        raise Refusal("Nothing has been graded. Run `regressionlab grade` first.")
    return assignments


def _refuse_several(platform: str, roster: Roster | None, column: str) -> None:
    if column:
        raise Refusal("--column is for one lesson. Name it.")
    if platform == "moodle":
        raise Refusal("A Moodle worksheet is for one lesson. Name it.")
    if platform != "csv" and not roster:
        raise Refusal(f"Give {platform}'s --roster, or the upload would blank marks there.")


def _plain_table(exports: list[LessonExport]) -> list[list[str]]:
    with exports[0].assignment.gradebook() as gradebook:
        return csv_files.of_class(gradebook, [(one.assignment, one.known) for one in exports])


def _fill(exports: list[LessonExport], roster: Roster, platform: str, asked: str) -> list[Filled]:
    """Every lesson's column is chosen before any is added, and no two lessons share one."""
    chosen = {}
    for one in exports:
        try:
            chosen[one] = columns.find(roster, one.assignment, platform, asked, one.named_column)
        except columns.Unclear as unclear:
            if len(exports) == 1:
                raise
            one.lines.append(f"Left out, until you have exported it alone. {unclear}")
    filled = []
    for one, column in chosen.items():
        if column is None:
            column = columns.add(roster, one.assignment, platform)
            if platform == "blackboard":
                one.lines.append("A new column arrives as text, worth 0: edit it on Blackboard.")
        elif list(chosen.values()).count(column) > 1:
            one.lines.append(f"Left out: {roster.header[column]!r} could be another lesson's.")
            continue
        elif asked:
            one.remember_column(roster.header[column])
        filled.append(one.fill(column, platform))
    if not filled:
        raise Refusal("No column is surely a lesson's. Export each once by name, with --column.")
    return filled


def _write_uploads(filled: list[Filled], roster: Roster, platform: str, first: Path) -> list[Path]:
    """A platform takes any cell for a change, so lessons share a file only if none is empty."""
    if platform == "csv":
        tables = [uploads.whole_roster(roster, filled)]
    elif platform == "blackboard":  # its feedback goes beside the mark
        tables = [uploads.with_feedback(roster, one) for one in filled]
    else:
        by_students = defaultdict(list)
        for one in filled:
            by_students[frozenset(one.scores)].append(one)
        tables = [uploads.only_ours(roster, together) for together in by_students.values()]
    if first.name == f"all-{platform}.csv":  # an earlier export may have needed more files
        for old in first.parent.glob(f"{first.stem}-[0-9]*.csv"):
            old.unlink()
    paths = [first, *(first.with_stem(f"{first.stem}-{n}") for n in range(2, len(tables) + 1))]
    for path, rows in zip(paths, tables, strict=True):
        csv_files.write_csv(path, rows, quoted=platform == "blackboard")
    return paths


def _steps(
    platform: str, roster: Roster | None, marks: list[Path], zips: list[tuple[str, Path]]
) -> list[str]:
    """Marks come first, since Moodle would take them for out of date after the feedback."""
    lines = []
    if "moodle" in (platform, *dict(zips)):
        lines.append(steps.BEFORE_MOODLE)
    for path in marks:
        where = f": {steps.MARKS[platform]}." if platform in steps.MARKS else ""
        lines.append(f"Wrote {os.path.relpath(path)}{where}")
    lines += [f"Wrote {os.path.relpath(path)}: {steps.FEEDBACK[site]}." for site, path in zips]
    if roster and platform == "moodle" and not any(person.name for person in roster.people):
        lines.append(steps.AFTER_ANONYMOUS_MOODLE)
    return lines
