"""Read a platform's roster or worksheet, however a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from regressionlab.grading import Refusal
from regressionlab.grading.intake import names, roster_headings
from regressionlab.grading.intake.names import Identity

SIZE_LIMIT = 20 << 20
SAVE_AGAIN = 'Save it as "CSV UTF-8", or use the file as the platform gave it.'
_NO = ("no", "nein", "non", "não", "nee", "nie", "нет")
# The kind of id that each platform's download carries. Brightspace's is in no roster.
_NUMBERS = {"canvas": "canvas", "moodle": "participant", "blackboard": "username"}


@dataclass(eq=False)
class Person:
    row: list[str]
    ids: dict[str, str]  # by kind
    first: str
    last: str
    written: str  # the name, where one column holds it all
    team: str
    number: str  # the id that the platform's own download has
    identity: Identity = Identity("", "")

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()

    @property
    def id(self) -> str:
        return self.identity.id

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


class Roster:
    def __init__(self, header: list[str], rows: list[list[str]], is_unicode: bool = True) -> None:
        self.header, self.is_unicode = header, is_unicode
        self.rows = [row + [""] * (len(header) - len(row)) for row in rows]
        self.platform, self.columns = roster_headings.understand(header, self.rows)
        found = filter(None, map(self._person, self.rows))
        # A list may have a row for each of a student's sections.
        self.people = list({(*p.ids.items(), p.name): p for p in found}.values())
        # Canvas says in a row of its own what each column is out of.
        self.rows_of_maxima = [
            r for r in self.rows[:5] if "points possible" in map(str.casefold, r)
        ]
        self.people = [person for person in self.people if person.row not in self.rows_of_maxima]
        ids = Counter(pair for person in self.people for pair in person.ids.items())
        namesakes = Counter(names.letters(person.name) for person in self.people)
        for person in self.people:
            person.identity = _identity(person, ids, namesakes[names.letters(person.name)] == 1)

    @classmethod
    def read(cls, path: Path) -> "Roster":
        if not path.is_file() or path.stat().st_size > SIZE_LIMIT:
            raise Refusal(f"The roster {path} is missing, or larger than {SIZE_LIMIT >> 20} MB.")
        decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
        text = decoded.unicode_markup or ""
        is_unicode = str(decoded.original_encoding).startswith("utf")
        if "\0" in text:
            raise Refusal(f"The roster {path} is not text. {SAVE_AGAIN}")
        # Another alphabet, read as Western European, gives words with no plain letter in them.
        if not is_unicode and (word := re.search(r"\b[^\W\x00-\x7f]{2,}\b", text)):
            raise Refusal(
                f"The encoding of {path} is neither UTF-8 nor Western European, so it has words "
                f"like {word[0]!r}. {SAVE_AGAIN}"
            )
        tables = [table for delimiter in ",;\t|" for table in _tables(text, delimiter)]
        if not tables:
            raise Refusal(
                f"The roster {path} has no column that identifies a student, such as ID, "
                "Identifier, Username, OrgDefinedId or Email."
            )
        header, *rows = max(tables, key=lambda table: len(list(filter(None, table[0]))))
        return cls(header, rows, is_unicode)

    def cell(self, row: list[str], role: str) -> str:
        return row[self.columns[role]] if role in self.columns else ""

    def is_locked(self, person: Person) -> bool:
        """Whether Moodle would ignore a grade for them."""
        return self.cell(person.row, "changeable").casefold() in _NO

    @property
    def is_moodles_gradebook(self) -> bool:
        """Its export has headings like `Assignment: NAME (Real)`, and ends with a Unix time."""
        kinds = [found[1] for text in self.header if (found := re.search(r": .+ \((.+)\)$", text))]
        ends_with_a_time = all(re.fullmatch(r"\d{10}", row[-1]) for row in self.rows)
        return "Real" in kinds or (bool(kinds) and ends_with_a_time)

    def _person(self, row: list[str]) -> Person | None:
        ids = {kind: _clean_id(kind, self.cell(row, kind)) for kind in roster_headings.IDS}
        ids = {kind: identity for kind, identity in ids.items() if identity}
        if not ids or row == self.header:
            return None
        first, last, written = (self.cell(row, role) for role in ("first", "last", "name"))
        if names.is_anonymous(written):
            written = ""
        if written and not (first and last):
            first, last = (
                written.split(",", 1)[::-1] if "," in written else written.rpartition(" ")[::2]
            )
        number = ids.get(_NUMBERS.get(self.platform, ""), "")
        team = self.cell(row, "team")
        return Person(row, ids, first.strip(), last.strip(), written, team, number)


def _tables(text: str, delimiter: str) -> list[list[list[str]]]:
    """The table, from each of its first rows that could be the header."""
    lines = io.StringIO(re.sub("[\u200b\ufeff]", "", text), newline="")
    try:
        found = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
    rows = [[re.sub(r"[^\S\r\n]+", " ", cell).strip() for cell in row] for row in found]
    rows = [row for row in rows if any(row)]
    tops = [n for n, row in enumerate(rows[:20]) if Roster(row, rows[n + 1 : n + 4]).platform]
    return [rows[top:] for top in tops]


def _clean_id(kind: str, text: str) -> str:
    """Without Moodle's word, Brightspace's #, or what a spreadsheet adds."""
    extras = r"^\D+" if kind == "participant" else r"^[#']+|(?<=\d)[.,]0+$"
    return unicodedata.normalize("NFC", re.sub(extras, "", text))


def _identity(person: Person, ids: Counter[tuple[str, str]], is_unique: bool) -> Identity:
    """The best id that is theirs alone. A Moodle worksheet may have none that lasts but a name."""
    for kind in roster_headings.LASTING:
        if ids[kind, person.ids.get(kind, "")] == 1:
            return Identity(kind, person.ids[kind], person.name)
    if is_unique and person.name:
        return Identity("name", names.letters(person.name), person.name)
    return Identity(*list(person.ids.items())[-1])
