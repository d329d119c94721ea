"""`regressionlab export`."""

from pathlib import Path

from regressionlab.grading.commands import course
from regressionlab.grading.returning.export import export


def run(
    name: str | None,
    platform: str | None,
    roster_file: Path | None,
    column: str,
    target: Path | None,
) -> int:
    name = name and Path(name).name
    for line in export(course.folders(), name, platform, roster_file, column, target):
        course.say(line)
    return 0
