"""The `work/` folder, and writing to it so that a file is either whole or absent."""

import json
import os
import secrets
import sysconfig
from pathlib import Path
from typing import Any
from urllib.parse import quote


def prepare(config_file: str) -> Path:
    """Make `work/` beside `nbgrader_config.py`, and return it."""
    work = Path(config_file).resolve().parent / "work"
    (work / "exchange").mkdir(parents=True, exist_ok=True)
    # nbgrader runs `alembic` by name, which an environment that was never activated lacks.
    programs, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if programs not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([programs, path])
    return work


def database_url(path: Path) -> str:
    """The path may hold a `?` or a `%`. A writer waits for a minute if another is at work."""
    return f"sqlite:///{quote(str(path))}?timeout=60"


def write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content if isinstance(content, bytes) else content.encode(errors="replace"))
    partial.replace(path)


def grading_seed(work: Path) -> int:
    path = work / "seed"
    if not path.exists():
        write(path, str(secrets.randbits(128)))
        path.chmod(0o600)
    return int(path.read_text())


def read_json(path: Path, otherwise: Any) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else otherwise
