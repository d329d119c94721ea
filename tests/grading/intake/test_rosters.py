"""A roster reads the same however it was saved, and in whatever language."""

import csv
import sys

import pytest

from regressionlab.grading import Refusal
from regressionlab.grading.intake.names import Sender
from regressionlab.grading.intake.roster_search import RosterSearch
from regressionlab.grading.intake.rosters import Roster
from tests.grading.platforms import worksheet

TEXT = worksheet((501, "Zoë Alpha", "za@example.org"), (502, "Þórð Beta", "tb@example.org")) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "r.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return Roster.read(tmp_path / "r.csv")

    return read


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: f"sep=,\nClass list,,\n\n{text},,,\n".replace("\n", "\r"),
        lambda text: text.replace(" ", "\xa0").replace(",", "\xa0,\u200b"),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(read, save):
    roster = read(save(TEXT))
    assert [roster.header, *roster.rows] == list(csv.reader(TEXT.splitlines()))
    assert [person.id for person in roster.people] == ["za@example.org", "tb@example.org"]


@pytest.mark.parametrize(("name", "encoding"), [("Анна Альфа", "cp1251"), ("Άννα Άλφα", "cp1253")])
def test_another_alphabet_in_an_old_encoding_is_refused_with_the_cause(read, name, encoding):
    with pytest.raises(Refusal, match="encoding of .*CSV UTF-8"):
        read(worksheet((1, name)).encode(encoding))


@pytest.mark.parametrize(
    ("header", "word"),
    [
        (
            "Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale,Modifiable,"
            "Dernière modification (travail remis),Dernière modification (note),Feedback",
            "Participant",
        ),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,"
            "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback",
            "Teilnehmer/in",
        ),
        (
            "Номер,Имя,Почта,Статус,Оценка,Максимум,Можно,Дата (ответ),Дата (оценка),Отзыв",
            "Участник",
        ),
        ("ID,フルネーム,メール,状態,評点,最大評点,変更,更新 (提出),更新 (評点),コメント", "参加者"),
    ],
    ids=["French", "German", "Russian", "Japanese"],
)
def test_a_worksheet_is_read_in_any_language(read, header, word):
    roster = read(f'{header}\n{word}501,Zoë Alpha,za@example.org,-,,"20,00",+,-,-,\nTotal,,,,7')
    (person,) = roster.people
    assert (roster.platform, person.number, str(person)) == (
        "moodle",
        "501",
        "Zoë Alpha (za@example.org)",
    )
    assert [roster.columns[r] for r in ("grade", "maximum", "submitted", "graded")] == [4, 5, 7, 8]


@pytest.mark.parametrize(
    ("text", "platform", "person"),
    [
        ("LastName,FirstName,ID,Section\nAlpha,Zoë,11,A", "canvas", "Zoë Alpha (11)"),
        ("Nom,Prénom,Nom d'utilisateur\nAlpha,Zoë,za", "blackboard", "Zoë Alpha (za)"),
        ("id,name,year,credits,Exam (final)\nstud1,Zoë Alpha,2,60,", "csv", "Zoë Alpha (stud1)"),
        ("id,name,section\n1,Zoë Alpha,A\n1,Zoë Alpha,B", "csv", "Zoë Alpha (1)"),
    ],
)
def test_other_rosters_are_not_taken_for_worksheets(read, text, platform, person):
    roster = read(text)
    assert (roster.platform, [*map(str, roster.people)]) == (platform, [person])


def test_an_id_that_two_rows_share_is_neithers(read):
    roster = read(
        worksheet((1, "Ann Alpha", "office@example.org"), (2, "Bo B", "office@example.org"))
    )
    assert [person.id for person in roster.people] == ["annalpha", "bob"]


def test_the_work_grows_as_the_class_does(read):
    def steps(size):
        people = [(n, f"Student {n}") for n in range(size)]
        calls = []
        sys.setprofile(lambda *_: calls.append(None))
        try:
            search = RosterSearch(read(worksheet(*people)))
            found = [search.find(Sender("moodle", str(n), name)) for n, name in people]
        finally:
            sys.setprofile(None)
        assert len({person.id for (person,) in found}) == size
        return len(calls)

    assert steps(1000) < 11 * steps(100)
