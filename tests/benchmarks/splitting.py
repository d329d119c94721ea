"""The memory and time that `mark --split` takes for a class that handed in photographs.

python -m tests.benchmarks.splitting [CLASS_SIZE]
"""

import io
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from tests.browser import lab, marker
from tests.course import FILENAME, TOPIC, Course, Work


def photograph():
    """Of 12 megapixels and about 4 MB. Its grain is too coarse for shrinking to smooth it."""
    grain = np.random.default_rng(0).integers(0, 256, (375, 500, 3), "uint8")
    Image.fromarray(grain).resize((4000, 3000)).save(data := io.BytesIO(), "jpeg", quality=91)
    return data.getvalue()


def main(size=200):
    with tempfile.TemporaryDirectory() as folder:
        course, work, picture = Course(Path(folder, "course")), bytes(Work()), photograph()
        for number in range(size):  # bytes after a JPEG's end make each one different
            course.hand_in(f"s{number}", {FILENAME: work, "proof.jpg": picture + b"%d" % number})
        course.run("regressionlab", "grade", TOPIC)
        started = time.perf_counter()
        process = course.start("regressionlab", "mark", TOPIC, "--split", "Ana", "Ben")
        _, status, usage = os.wait4(process.pid, 0)
        seconds, pages = time.perf_counter() - started, sorted(course.work.glob("marking/*.html"))
        assert status == 0, process.stdout.read()
        largest = max(pages, key=lambda page: page.stat().st_size)
        with lab.chromium() as browser, browser.new_context() as context:
            started = time.perf_counter()
            marker.Marker(context, largest.as_uri())
            opening = time.perf_counter() - started
        peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        print(
            f"{size} photographs of {len(picture) / 1e6:.1f} MB: {peak:.0f} MB of memory and "
            f"{seconds:.0f} s, for {len(pages)} files. The largest has "
            f"{largest.stat().st_size / 1e6:.0f} MB, and opens in {opening:.1f} s."
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
