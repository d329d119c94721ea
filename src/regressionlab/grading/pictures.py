"""Students' pictures: finding the files that their text links to, and making photographs small."""

import base64
import io
import re
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from PIL import Image, ImageOps

from regressionlab.grading.cells import Cell

KINDS = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
_SMALL_ENOUGH = 500_000  # bytes
_LONGEST_SIDE = 2000  # pixels, which keeps a page of handwriting sharp
_LINK = re.compile(
    r"""(!\[[^\]\n]*\]\(<?|<img\s[^<>]*?src=["'])([^<>"'\n]+?\.\w{3,4})(?=[>)"'\s])"""
)
_IN_A_PAGE = re.compile(r"data:(image/[\w+]+);base64,([A-Za-z0-9+/=]+)")


def kind_of(name: str) -> str:
    """The media type, or "" if this is no picture that a browser shows."""
    return KINDS.get(PurePosixPath(name).suffix.lower(), "")


def attachment_for(name: str) -> str:
    """What a link to the file becomes, once the file is attached to its cell."""
    return f"attachment:{quote(name)}"


def with_linked_files(cell: Cell, files: dict[str, bytes]) -> Cell:
    """Attach each picture that the cell's text gives by a path, as in `![](proof.jpg)`."""
    attachments = dict(cell.attachments)

    def attach(link: re.Match[str]) -> str:
        names = _files_called(unquote(link[2]), files)
        if len(names) != 1 or kind_of(names[0]) in ("", "image/svg+xml"):
            return link[0]
        (name,) = names
        attachments[name] = {kind_of(name): base64.b64encode(files[name]).decode()}
        return link[1] + attachment_for(name)

    if cell.kind == "code" or not files:
        return cell
    return replace(cell, source=_LINK.sub(attach, cell.source), attachments=attachments)


def _files_called(path: str, files: dict[str, bytes]) -> list[str]:
    """A platform keeps no folders, and we join one to its file's name with a dash."""
    if path in files or path.startswith(("attachment:", "http:", "https:")):
        return [path] if path in files else []
    wanted = re.split(r"[/\\]", path)[-1].casefold()
    return [name for name in files if re.split(r"/| - ", name)[-1].casefold() == wanted]


def shrunk(kind: str, data: bytes) -> tuple[str, bytes]:
    """A large picture as an upright JPEG of a screen's size. Any other comes back as it was."""
    if len(data) <= _SMALL_ENOUGH:
        return kind, data
    try:
        with Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "WEBP"]) as picture:
            picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), reducing_gap=1)
            upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        return kind, data
    on_paper, small = Image.new("RGB", upright.size, "white"), io.BytesIO()
    on_paper.paste(upright, mask=upright)
    on_paper.save(small, "JPEG", quality=75)
    return ("image/jpeg", small.getvalue()) if small.tell() < len(data) else (kind, data)


def shrunk_in(page: str) -> str:
    def shrink(found: re.Match[str]) -> str:
        if len(found[2]) <= _SMALL_ENOUGH or len(found[2]) % 4:
            return found[0]
        kind, data = shrunk(found[1], base64.b64decode(found[2]))
        return f"data:{kind};base64,{base64.b64encode(data).decode()}"

    return _IN_A_PAGE.sub(shrink, str(page))
