"""What every server on the hub reads."""

from pathlib import Path

c = get_config()
c.CourseDirectory.course_id = "regressionlab"
c.Exchange.root = str(Path(__file__).resolve().parent / "exchange")

# The instructor's formgrader goes on to read the course's own settings from this folder.
if (course := Path.home() / "regressionlab").joinpath("nbgrader_config.py").exists():
    c.CourseDirectory.root = str(course)
