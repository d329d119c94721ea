"""The `regressionlab` command."""

import argparse
import sys
from pathlib import Path

from regressionlab import start


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="regressionlab")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("start", allow_abbrev=False)
    command.add_argument("folder", nargs="?", type=Path, default=Path("course"))
    command.add_argument("--no-lab", action="store_true")
    options, rest = parser.parse_known_args(arguments)
    start.copy_notebooks(options.folder)
    if not options.no_lab:
        start.open_lab(options.folder, rest)
    return 0
