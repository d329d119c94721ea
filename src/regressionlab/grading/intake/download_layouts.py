"""Tell from each file's name whose it is. A name that reads two ways needs a known id."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass

from regressionlab.grading.intake import platform_times, submitted_files
from regressionlab.grading.intake.downloads import READ_ERRORS, File
from regressionlab.grading.intake.names import Sender

# Each matches the start of a path, or of any folder in it. `file` is the student's own path.
_LAYOUTS = {
    "moodle": r"(?P<address>(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?)"
    r"/?(?P<file>.+)",
    "blackboard": r"(?P<id>[^/]+?)_[^\d_/]+_(?P<when>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)",
    "brightspace": r"(?P<address>(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- "
    r"(?P<when>(?:(?!- )[^/])*?(?<!\d)20\d\d(?!\d)[^/]*?))(?:/| - )(?P<file>.+)",
    "canvas": r"(?:[^/]+_[1-9]\d*_(?:[1-9]\d*_[^/]+|text\.html|link\.html)|{anon}[^/]+)",
}
_ANONYMOUS = r"(?:LATE_)?anon_[A-Za-z0-9]+_"
_LONGEST_PATH = 1000


@dataclass(eq=False)
class Part:
    """A file of a submission."""

    file: File
    sender: Sender
    own_path: str  # empty for a receipt
    attempt: str = ""  # sorts by time
    late: bool = False
    address: str = ""  # how the platform's upload of feedback names this submission
    is_loose: bool = False  # a file that came by itself, as by email


class Unclear(Exception):
    """The message says why a file has no owner."""


class Layout:
    """A download has one layout: the one that most of its notebooks follow."""

    def __init__(self, files: list[File], titles: list[str], knows: Callable[[str], bool]) -> None:
        """`titles` are the assignment's names. `knows` says whether an id is some student's."""
        self._files, self._knows = files, knows
        self._lesson, self._titles = titles[0], sorted(titles, key=len, reverse=True)
        self._notebooks = [
            file for file in files if submitted_files.is_notebook(file.path)
        ] or files
        found = {platform: self._matches(platform) for platform in _LAYOUTS}
        counts = {platform: len(found[platform].keys() & self._notebooks) for platform in found}
        best = max(counts, key=counts.__getitem__)
        self.platform = best if 2 * counts[best] >= max(len(self._notebooks), 1) else ""
        self._found = found.get(self.platform, {})
        self._prefixes = self._blackboard_titles() if self.platform == "blackboard" else []
        self._depth = None if self.platform else self._plain_depth()
        self._named = self._unmistakable()

    def part(self, file: File) -> Part:
        if not self.platform:
            return self._plain(file)
        if file not in self._found:
            raise Unclear("its name does not say whose it is")
        if self.platform == "canvas":
            return self._canvas(file)
        fields = {name: text or "" for name, text in self._found[file].groupdict().items()}
        identity, when = fields["id"], fields.get("when", "")
        if self.platform == "blackboard":
            identity, when = _only([identity[n:] for n in self._prefixes]), when.zfill(20)
        sender = Sender(self.platform, identity, fields.get("name", "").strip())
        attempt = platform_times.read(when) if self.platform == "brightspace" else when
        return Part(file, sender, fields["file"], attempt, address=fields.get("address", ""))

    def is_index(self, file: File) -> bool:
        """Brightspace adds a list of its own."""
        is_listing = file.path.name == "index.html" and file not in self._found
        return self.platform == "brightspace" and is_listing

    def _matches(self, platform: str) -> dict[File, re.Match[str]]:
        folders = {file.path.parent for file in self._notebooks}
        if platform == "canvas" and (len(folders) > 1 or any(self._knows(f.name) for f in folders)):
            return {}  # these are students' folders, whatever they have called their files
        layout = re.compile("(?:[^/]*/)*?" + _LAYOUTS[platform].replace("{anon}", _ANONYMOUS))
        paths = {file: str(file.path) for file in self._files}
        return {
            file: match
            for file, path in paths.items()
            if len(path) <= _LONGEST_PATH and (match := layout.fullmatch(path))
        }

    def _unmistakable(self) -> set[Sender]:
        """The senders that some file names beyond doubt, which settles their other files."""
        if self.platform == "canvas":
            readings = [self._canvas_readings(file) for file in self._found]
            return {parts[0].sender for parts in readings if len(parts) == 1}
        owners = [] if self.platform else [self._owners(n.path.name) for n in self._notebooks]
        return {Sender("", owner) for found in owners for owner in found[:1]}

    def _canvas(self, file: File) -> Part:
        if re.match(_ANONYMOUS, file.path.name):
            raise Unclear("Canvas hides whose it is until anonymous grading is turned off")
        parts = self._canvas_readings(file)
        parts = [p for p in parts if p.sender in self._named or self._knows(p.sender.id)] or parts
        _only([part.sender.id for part in parts])
        return parts[0]

    def _canvas_readings(self, file: File) -> list[Part]:
        """A group's name can end in a number, and a student's file can start with one."""
        words, parts = file.path.name.split("_"), []
        for n in range(1, len(words) - 1):
            rest = "_".join(words[n:])
            found = re.fullmatch(r"([1-9]\d*)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html))", rest)
            if found:
                user, number, own_name, typed_text = found.groups()
                is_late = n > 1 and words[n - 1].lower() == "late"
                sender = Sender("canvas", user, "_".join(words[: n - 1] if is_late else words[:n]))
                part = Part(file, sender, own_name or typed_text, late=is_late)
                if number:
                    part.attempt, part.address = number.zfill(20), f"{user}_{number}"
                parts.append(part)
        return [part for part in parts if part.own_path.startswith(self._lesson)][:1] or parts

    def _blackboard_titles(self) -> list[int]:
        """Where `<title>_` may end. Both it and the username after it may hold underscores."""
        both = {match["id"] for match in self._found.values()}
        first = min(both)
        lesson = re.search("|".join(map(re.escape, self._titles)), first)
        ends = [
            n + 1
            for n, letter in enumerate(first)
            if letter == "_"
            and all(name.startswith(first[: n + 1]) for name in both)
            and not (lesson and lesson.start() <= n < lesson.end())
        ]
        ends = [n for n in ends if not any(" " in name[n:] for name in both)] or ends or [0]
        if len(ends) > 1:
            for knows in (self._on_receipts().__contains__, self._knows):
                fits = {n: sum(knows(name[n:]) for name in both) for n in ends}
                ends = [n for n in ends if fits[n] == max(fits.values())]
        return ends

    def _on_receipts(self) -> set[str]:
        """A receipt's first line ends with the username, in brackets."""
        stated = set()
        for file, match in self._found.items():
            if not match["file"] and file.size < 10**6:
                with contextlib.suppress(*READ_ERRORS):
                    text = file.read().decode(errors="replace")
                    stated.update(re.findall(r"\(([^\s()]+)\)\s*$", text.partition("\n")[0]))
        return stated

    def _plain_depth(self) -> int | None:
        """How many folders lie round those of the students, or their files. None if unclear."""
        paths, depth = [file.path.parts for file in self._files], 0
        while len({p[depth] for p in paths}) == 1 and all(len(p) > depth + 1 for p in paths):
            outer = self._owners(paths[0][depth])
            inner = {o for n in self._notebooks for o in self._owners(n.path.parts[depth + 1])[:1]}
            knows_outer, knows_inner = any(map(self._knows, outer)), any(map(self._knows, inner))
            is_one_students = outer and len(inner) < 2
            if is_one_students and (not inner or (knows_outer and not knows_inner)):
                break  # this folder is named after the student
            if is_one_students and (knows_outer or not knows_inner):
                return None  # in late/bob.ipynb and bob/final.ipynb, either could be the name
            depth += 1
        return depth

    def _plain(self, file: File) -> Part:
        if self._depth is None:
            raise Unclear("its name does not say whose it is")
        first, *rest = file.path.parts[self._depth :]
        is_work = rest or submitted_files.is_notebook(file.path)
        owners = self._owners(first if is_work else file.path.stem)
        if known := list(filter(self._knows, owners)):
            owners = [_only(known)]
        elif not (is_work or file.path.suffix == ".zip"):
            owners = [owner for owner in owners if Sender("", owner) in self._named]
        if not owners:
            raise Unclear("its name does not say whose it is")
        return Part(file, Sender("", owners[0]), "/".join(rest) or first, is_loose=not rest)

    def _owners(self, name: str) -> list[str]:
        """What is left without the lesson's name, which must stand as words of its own."""
        name = re.sub(r" ?\(\d+\)$|-?Copy\d+$", "", re.sub(r"\.ipynb.*", "", name, flags=re.I))
        owners = []
        for title in (*map(re.escape, self._titles), r"Untitled\d*"):
            if found := re.search(rf"(^|[ _-]+){title}($|[ _-]+)", name, re.I):
                owners.append(f"{name[: found.start()]}_{name[found.end() :]}".strip("_ "))
        if "" in owners or not name.strip():  # it is only the lesson's name
            return []
        return owners or [name.strip()]


def _only(ids: list[str]) -> str:
    if len(set(ids)) > 1:
        raise Unclear(f"its name could be from {' or '.join(ids)}, which a --roster may settle")
    return ids[0]
