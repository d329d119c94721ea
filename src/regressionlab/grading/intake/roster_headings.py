"""Which platform a roster is from, and what its columns hold."""

import re
import unicodedata

# Moodle and Blackboard translate their headings. Where two would serve, the first is taken.
_HEADINGS = {
    "id": "ID",
    "username": "Username, Benutzername, Nom d'utilisateur, Nombre de usuario, Gebruikersnaam, "
    "Nome do usuário, Nome de usuário, Nome utente",
    "orgdefinedid": "OrgDefinedId",
    "studentid": "Student ID",
    "email": "Email address, Email, E-Mail-Adresse, Adresse de courriel, Adresse e-mail, "
    "Dirección de correo, Endereço de email, Indirizzo email, E-mailadres",
    "idnumber": "ID number, ID-Nummer, Matrikelnummer, Numéro d'identification, Número de ID",
    "sisuserid": "SIS User ID",
    "sisloginid": "SIS Login ID",
    "integrationid": "Integration ID",
    "participant": "Identifier, Identifiant, Identificador, Identificativo",
    "name": "Full name, Student, Name, Vollständiger Name, Nom complet, Nombre completo, "
    "Nome completo, Volledige naam",
    "first": "First name, Vorname, Prénom, Nombre, Nome, Voornaam",
    "last": "Last name, Surname, Nachname, Nom, Nom de famille, Apellidos, Apellido, Sobrenome, "
    "Cognome, Achternaam",
    "team": "Team, Group, Group name, Gruppe, Groupe, Grupo, Gruppo, Groep, Grupa, Группа",
    "section": "Section",
    "account": "Root Account",
    "end": "End-of-Line Indicator",
    "status": "Status, Statut, Estado, Stato",
    "changeable": "Grade can be changed",
    "grade": "Grade, Bewertung, Note, Calificación, Nota, Valutazione, Cijfer",
    "maximum": "Maximum grade, Bestwertung, Note maximale, Calificación máxima, Nota máxima",
    "submitted": "Last modified (submission), Zuletzt geändert (Abgabe), "
    "Dernière modification (travail remis), Última modificación (entrega)",
}
_ONLY_IN_A_WORKSHEET = ("status", "changeable", "grade", "maximum", "submitted")
_FULL_NAMES = {"vollstandigername", "volledigenaam"}  # where Moodle's Identifier is just ID
# Kinds of id that stay the same from week to week, best first.
LASTING = (
    *("canvas", "id", "username", "orgdefinedid", "studentid", "email", "idnumber"),
    *("sisuserid", "sisloginid"),
)
IDS = (*LASTING, "participant")


def squash(text: str) -> str:
    """Letters and digits alone, without case or accents. Too coarse for people's names."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


_SPELLINGS = [(role, squash(one)) for role, every in _HEADINGS.items() for one in every.split(",")]


def understand(header: list[str], rows: list[list[str]]) -> tuple[str, dict[str, int]]:
    """The platform, and the column for each role. No platform, if nothing identifies a student."""
    # Both go backwards, so that the first of two headings or spellings is the one that stays.
    places = {squash(heading): n for n, heading in reversed(list(enumerate(header)))}
    roles = {role: places[one] for role, one in reversed(_SPELLINGS) if one in places}
    if worksheet := _worksheet(header, rows, roles):
        return "moodle", worksheet
    roles = {role: n for role, n in roles.items() if role not in _ONLY_IN_A_WORKSHEET}
    if "participant" in roles:
        roles.setdefault("id", roles.pop("participant"))
    if "end" in roles or "orgdefinedid" in roles:
        return "brightspace", roles
    has_split_names = [*map(squash, header[:3])] == ["lastname", "firstname", "id"]
    is_from_canvas = places.keys() & {"student", "sisuserid"} or (
        has_split_names and "section" in roles
    )
    if "id" in roles and is_from_canvas:
        roles["canvas"] = roles.pop("id")
        return "canvas", roles
    if "username" in roles:
        return "blackboard", roles
    return "csv" if roles.keys() & IDS else "", roles


def _worksheet(header: list[str], rows: list[list[str]], known: dict[str, int]) -> dict[str, int]:
    """The roles in a Moodle worksheet, or none if this is not one.

    Its columns have one order in every language, which tells what the headings do not. The grade
    comes just before the maximum, and the two times follow.
    """
    first = known.get("participant", 0)
    rows = [row for row in rows if re.search(r"\d", row[first])]  # not a heading or a total
    columns = [[row[n] for row in rows] for n in range(len(header))]
    times = [n for n, heading in enumerate(header) if re.search(r"[(（].+[)）]$", heading)]
    before_times = columns[: times[0]] if times else columns
    maxima = [n for n, cells in enumerate(before_times) if n > 1 and _is_one_number(cells)]

    is_english = squash(header[first]) == "identifier"
    has_its_words = "participant" in known or not _FULL_NAMES.isdisjoint(map(squash, header))
    has_its_shape = bool(maxima and times) and all(map(_is_time_or_dash, columns[times[-1]]))
    if not (is_english or (_is_numbered(columns[first]) and (has_its_words or has_its_shape))):
        return {}

    roles = {role: n for role, n in known.items() if n != first} | {"participant": first}
    if maxima and (times or maxima[-1] - 1 == roles.get("grade")):
        roles = {"maximum": maxima[-1], "grade": maxima[-1] - 1} | roles
        if times and maxima[-1] + 1 < times[0]:
            roles.setdefault("changeable", times[0] - 1)
    grade = roles.get("grade", 0)
    if grade > 2 and not is_english and 1 not in roles.values():
        roles.setdefault("name", 1)  # blind marking leaves it out, and Status comes second
    for n, cells in enumerate(columns[:grade]):
        if any(cells) and all("@" in cell for cell in cells if cell) and n not in roles.values():
            roles.setdefault("email", n)
    times = [n for n in times if n != roles.get("submitted")]
    if len(times) > 1:
        roles.setdefault("submitted", times[0])
    if times:
        roles["graded"] = times[-1]
    return roles


def _is_numbered(cells: list[str]) -> bool:
    """As in "Participant 7", "Participant 8"."""
    words = {re.sub(r"\d+$", "", cell) for cell in cells}
    return len(words) == 1 and len(words.pop()) > 2


def _is_one_number(cells: list[str]) -> bool:
    return len(set(cells)) == 1 and bool(re.fullmatch(r"\d+([.,]\d+)?", cells[0]))


def _is_time_or_dash(cell: str) -> bool:
    return bool(re.search(r"^'?-$|\d{4}", cell))
