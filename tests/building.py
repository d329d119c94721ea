"""Build a copy of the checkout, with litter in its lessons, one added and another deleted."""

import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from regressionlab import lessons
from tests import houses, masters

DELETED = min(lessons.installed())


def once(folder):
    """`build` makes the sdist, and the wheel from the sdist."""
    source, dist = folder / "source", folder / "dist"
    with FileLock(folder / "building.lock"):
        if not dist.exists():
            _copy_checkout(source)
            command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", dist, source]
            built = subprocess.run(command, capture_output=True, text=True)
            assert built.returncode == 0, built.stdout[-2000:] + built.stderr[-2000:]
    return dist


def _copy_checkout(source):
    shutil.rmtree(source, ignore_errors=True)
    for name in ("src", "tests"):
        shutil.copytree(masters.ROOT / name, source / name, ignore=shutil.ignore_patterns("*.pyc*"))
    for path in filter(Path.is_file, masters.ROOT.iterdir()):
        shutil.copy(path, source)
    for topic in lessons.installed().keys() - {DELETED}:
        houses.litter(masters.copy_lesson(topic, source / "notebooks"))
    houses.write(source / "notebooks")
