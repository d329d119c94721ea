"""Show a verdict: as a card that suits light and dark themes, and as plain text."""

import re
import textwrap
from html import escape

from regressionlab.checking.verdict import Status, Verdict

# A sign and a word go with each colour. The colour is only on the border, so that the text keeps
# the theme's own contrast.
LOOKS = {
    Status.RIGHT: ("✓", "#009e73"),
    Status.NOT_ATTEMPTED: ("○", "#888888"),
    Status.CRASHED: ("✗", "#d55e00"),
    Status.FORM: ("△", "#e69f00"),
    Status.WRONG: ("✗", "#d55e00"),
    Status.UNDECIDED: ("?", "#888888"),
}
NOTE_COLOR = "#56b4e9"


def headline(verdict: Verdict) -> str:
    return f"{LOOKS[verdict.status][0]} `{verdict.name}`: {verdict.status}"


def as_text(verdict: Verdict) -> str:
    lines = [headline(verdict), verdict.message]
    lines += [f"  → {line}\n    {advice}" for line, advice in verdict.suspects]
    for label, value in verdict.details:
        lines.append(f"  {label}: " + textwrap.indent(value, " " * (len(label) + 4)).lstrip())
    return "\n".join(filter(None, lines))


def as_html(verdict: Verdict, picture: str = "") -> str:
    parts = [f"<div><strong>{inline(headline(verdict))}</strong></div>"]
    if verdict.message:
        parts.append(f'<div style="margin-top:4px">{inline(verdict.message)}</div>')
    for line, advice in verdict.suspects:
        parts.append(
            f'<div style="margin:6px 0;padding:4px 8px;background:#e69f0026"><pre style="margin:0;'
            f'white-space:pre-wrap;background:none">→ {escape(line)}</pre>{inline(advice)}</div>'
        )
    for number, line in enumerate(verdict.lines):
        label = f"Line {number + 1}: " if len(verdict.lines) > 1 else ""
        flag = " <strong>← look here</strong>" if label and number == verdict.wrong_line else ""
        math = rf"\(\displaystyle {escape(line)}\)"
        parts.append(f'<div style="margin:8px 0 4px">{label}{math}{flag}</div>')
    for label, value in verdict.details:
        parts.append(
            f'<div style="display:flex;gap:1em;margin-top:3px"><span style="min-width:7em">'
            f'{escape(label)}</span><pre style="margin:0;white-space:pre-wrap">'
            f"{escape(value)}</pre></div>"
        )
    return card("".join(parts) + picture, LOOKS[verdict.status][1])


def card(html: str, color: str = NOTE_COLOR) -> str:
    return f'<div style="border-left:5px solid {color};padding:6px 12px">{html}</div>'


def inline(text: str) -> str:
    """Escape a sentence, and set what stands between backticks as code."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))


def show(text: str, html: str) -> None:
    from IPython.core.getipython import get_ipython
    from IPython.display import display

    if get_ipython() is None:
        print(text)
    else:
        display({"text/plain": text, "text/html": html}, raw=True)


def show_note(*lines: str) -> None:
    show("\n".join(lines), card("".join(f"<div>{inline(line)}</div>" for line in lines)))
