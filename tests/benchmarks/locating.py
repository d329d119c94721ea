"""How often a check names a bug or its line: `python -m tests.benchmarks.locating [FILE ...]`."""

import statistics
import sys
from collections import Counter
from pathlib import Path

from regressionlab import lessons
from tests.checking import bugs


def main(path):
    tally, waits = Counter(), []
    for bug in bugs.read(path):
        verdict, seconds = bug.check()
        fate = bug.fate(verdict)
        tally[fate] += 1
        waits.append(seconds)
        print(
            f"{seconds:5.2f} s  {fate}: {bug.name}, {bug.label}  {verdict.slip and [verdict.slip]}"
        )
        if verdict.steps:
            print(f"{'':9}{''.join('✓' if ok else '·' for *_, ok in verdict.steps)}")
        for line, advice in verdict.suspects:
            print(f"{'':9}{'→' if bug.is_faulty(line) else '?'} {line}  # {advice}")
    print(
        f"{path.name}: {len(waits)} bugs;",
        ", ".join(f"{n} {fate}" for fate, n in tally.most_common()),
    )
    print(
        f"Time on the clock: median {statistics.median(waits):.2f} s, longest {max(waits):.2f} s\n"
    )


if __name__ == "__main__":
    lessons._DRAW = 0
    for path in map(Path, sys.argv[1:]) if sys.argv[1:] else bugs.FILES:
        main(path)
