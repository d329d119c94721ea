"""The first cell of a released notebook: what it runs, and how to know it again."""

from typing import Any

TAG = "regressionlab-setup"
TITLE = "# @title Run this first: it sets up the lesson's checks, hints, data and pictures"


def is_carrier(cell: dict[str, Any]) -> bool:
    """By its tag, or by any of its own lines. An answer stays one, whatever was pasted into it."""
    metadata, source = cell.get("metadata") or {}, "".join(cell.get("source") or "")
    return not (metadata.get("nbgrader") or {}).get("solution") and (
        TAG in str(metadata.get("tags"))
        or any(line in source for line in (TITLE, "_regressionlab_zip", "_unpack_regressionlab("))
    )


# This text is copied into the cell, so it must stand alone.
def _unpack_regressionlab(packed: str, lesson: str, release: str, beside: list[str]) -> None:
    import base64
    import importlib
    import io
    import os
    import pathlib
    import sys
    import tempfile
    import zipfile

    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return  # a grader has its own copy
    # Each kernel has a private folder, which goes when the kernel ends.
    folders = vars(sys).setdefault("_regressionlab_folders", {})
    if packed not in folders:
        folders[packed] = tempfile.TemporaryDirectory(prefix="regressionlab-")
    root = os.path.join(folders[packed].name, "src")
    zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).extractall(root)
    if not getattr(sys.modules.get("regressionlab"), "__file__", "").startswith(root):
        for name in [name for name in sys.modules if name.split(".")[0] == "regressionlab"]:
            del sys.modules[name]
        sys.path.insert(0, root)
        importlib.invalidate_caches()
    lessons = importlib.import_module("regressionlab.lessons")
    lessons.pin(lessons.Lesson(lessons.INSTALLED / lesson))

    for name in beside:
        ours, here = (lessons.INSTALLED / lesson / name).read_bytes(), pathlib.Path(name)
        if not here.exists():
            here.parent.mkdir(parents=True, exist_ok=True)
            here.write_bytes(ours)
        elif here.read_bytes() != ours:
            print(f"Your {name} is not this lesson's. Rename it, and run this cell again.")
    print(f"Ready: {lesson}, release {release}. Run this cell again after each restart.")
