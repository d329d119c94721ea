"""Read the mark scheme out of a master's answer."""

import re
from dataclasses import dataclass

from regressionlab.grading.master import Question

_REGION = re.compile(r"^.*BEGIN MARK SCHEME.*\n((?s:.*?))^.*END MARK SCHEME.*$", re.MULTILINE)
_HEADING = re.compile(
    r"^[#*_ \t]*(?:mark(?:ing)? scheme|rubric)(?: *\([^()\n]*\))?(?:[*_]*[.:][*_]*|[*_]+|[ \t]*$)"
    r"((?s:.*?))(?=^.*END SOLUTION|\Z)",
    re.MULTILINE | re.IGNORECASE,
)
_BULLET = r"(?:[-*+•]|\d+[.)])\s+"
_WORDS = {"half a": 0.5, "½": 0.5, "1/2": 0.5, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_WORTH = rf"(?P<worth>{'|'.join(_WORDS)}|[-−+]?\d*[.,]?\d+)"
_UNIT = r"\s*(?:marks?|points?|pts?)\b"
_FORMS = [
    rf"(?:award |give )?\**{_WORTH}(?:{_UNIT})?\**(?: for |: | [-–—] )(?P<text>.+)",
    rf"(?:award |give )?\**{_WORTH}{_UNIT}[*:.,]*\s+(?P<text>.+)",
    rf"\**[(\[]{_WORTH}(?:{_UNIT})?[)\]][*:]*\s+(?P<text>.+)",
    rf"(?P<text>.+?)\s+\**[(\[]{_WORTH}(?:{_UNIT})?[)\]]\**",
    rf"(?P<text>.+?)(?:[:,]| [-–—=])\s+\**{_WORTH}{_UNIT}\**",
    rf"(?P<text>.+?):\s+{_WORTH}",
    rf"\|(?P<text>.+)\|\s*{_WORTH}(?:{_UNIT})?\s*\|",
    rf"\|\s*{_WORTH}(?:{_UNIT})?\s*\|(?P<text>.+)\|",
]
# Mathematics and abbreviations are matched only to be passed over.
_BREAK = re.compile(
    rf"\$[^$]*\$|\b(?:e\.g|i\.e|cf|vs)\.\s*|(?P<stop>(?<=\.)\s+(?![a-z(\[])"
    rf"|[;,]\s+(?:and\s+)?(?={_WORTH}(?:{_UNIT})? for ))"
)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]


@dataclass
class Scheme:
    model: str  # the answer, without its scheme
    items: list[tuple[str, float]]  # what earns marks, and how many
    advice: str  # the rest of the scheme, which only a marker sees


def of(question: Question) -> Scheme:
    return read(question.model, question.points, question.is_code)


def read(model: str, points: float, is_code: bool = False) -> Scheme:
    found = _REGION.search(model) or _HEADING.search(model)
    text = found[1] if found else ""
    model = model.replace(found[0], "") if found else model
    model = re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", model).strip("\n")
    if is_code:
        text = re.sub(r"(?m)^\s*#+ ?", "", text)
    items, advice, bullets = [], [], []
    for block in re.split(rf"\n\s*\n|\n(?=\s*(?:{_BULLET}|\|))", text):
        if bullet := re.match(rf"\s*{_BULLET}", block):
            block = block[bullet.end() :]
            bullets.append(" ".join(block.split()))
        for statement in _statements(block, is_bullet=bool(bullet)):
            if item := _item(statement):
                items.append(item)
            elif not statement.startswith("|"):  # a table's heading is no advice
                advice.append(statement)
    if bullets and not items:
        items = [(text.rstrip("."), points / len(bullets)) for text in bullets]
        advice = [sentence for sentence in advice if not any(sentence in b for b in bullets)]
    return Scheme(model, _spelled_out(items, points), " ".join(advice))


def _statements(block: str, is_bullet: bool) -> list[str]:
    """The pieces of a paragraph or a bullet, each of which is one item or else advice."""
    lines, statements = block.strip().splitlines(), []
    for part in lines if all(map(_item, lines)) else [" ".join(block.split())]:
        sentences = _sentences(part.strip())
        if is_bullet and _item(part) and not any(map(_item, sentences[:-1])):
            statements.append(part)  # its worth comes last, and is for all of it
        else:
            statements += sentences
    return statements


def _sentences(text: str) -> list[str]:
    marked = _BREAK.sub(lambda found: "\n" if found["stop"] else found[0], text)
    return marked.splitlines()


def _item(sentence: str) -> tuple[str, float] | None:
    for form in _FORMS:
        if found := re.fullmatch(form, sentence.strip().rstrip(".;,"), re.IGNORECASE):
            worth = found["worth"].lower().replace("−", "-").replace(",", ".")
            return found["text"].strip(), float(_WORDS.get(worth) or worth)
    return None


def _spelled_out(items: list[tuple[str, float]], points: float) -> list[tuple[str, float]]:
    """`1 for each direction` is as many items as the other marks leave room for."""
    repeated = [item for item in items if re.match("(?i)each ", item[0]) and item[1] > 0]
    if len(repeated) != 1:
        return items
    (text, worth), place = repeated[0], items.index(repeated[0])
    times = round((points - sum(max(other, 0) for _, other in items)) / worth + 1, 6)
    if times not in range(2, len(_ORDINALS) + 1):
        return items
    each = [(f"the {ordinal} {text[5:]}", worth) for ordinal in _ORDINALS[: int(times)]]
    return items[:place] + each + items[place + 1 :]
