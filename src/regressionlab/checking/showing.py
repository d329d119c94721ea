"""Show a verdict: as a card that suits light and dark themes, and as plain text."""

import re
import textwrap
from collections.abc import Iterable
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
_WORKING = "One way to work this case. A tick means that your code computed that value too."


def headline(verdict: Verdict) -> str:
    return f"{LOOKS[verdict.status][0]} `{verdict.name}`: {verdict.status}"


def as_text(verdict: Verdict) -> str:
    lines = [headline(verdict), verdict.message]
    lines += [f"  → {line}\n    {advice}" for line, advice in verdict.suspects]
    for label, value in verdict.details:
        lines.append(f"  {label}: " + textwrap.indent(value, " " * (len(label) + 4)).lstrip())
    if verdict.steps:
        lines.append(_WORKING)
        lines += [f"  {'✓' if ok else '·'} {what}: {value}" for what, value, ok in verdict.steps]
        lines.append(_after_the_working(verdict))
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
    if picture:  # beside the text, so that all of it fits on a screen
        parts.append(f'<div style="float:right;max-width:45%;margin-left:1em">{picture}</div>')
    parts.append(_details_as_html(verdict))
    if verdict.steps:
        parts.append(_working_as_html(verdict))
    return card(f'{"".join(parts)}<div style="clear:both"></div>', LOOKS[verdict.status][1])


def _details_as_html(verdict: Verdict) -> str:
    """The inputs side by side, and under them what came of the call."""
    rows: list[list[str]] = [[]]
    for label, value in verdict.details:
        if label in ("Your result", "Python says", "It printed"):
            rows.append([])
        rows[-1].append(
            f'<div style="display:flex;gap:.7em"><b style="white-space:nowrap">{escape(label)}</b>'
            f'<pre style="margin:0;white-space:pre-wrap">{escape(value)}</pre></div>'
        )
    style = "display:flex;flex-wrap:wrap;gap:3px 2.5em;margin-top:6px"
    return "".join(f'<div style="{style}">{"".join(row)}</div>' for row in rows if row)


def _working_as_html(verdict: Verdict) -> str:
    rows = []
    for sentence, value, is_reached in verdict.steps:
        sign = '<b role="img" aria-label="computed">✓</b>' if is_reached else ""
        rows.append(
            f'<div style="display:flex;gap:0 .5em"><span style="min-width:1em">{sign}</span>'
            f'<span>{inline(sentence)}: <span style="font-family:monospace">{escape(value)}</span>'
            "</span></div>"
        )
    ending = _after_the_working(verdict)
    return f'<div style="margin-top:8px">{_WORKING}</div>{"".join(rows)}<div>{ending}</div>'


def _after_the_working(verdict: Verdict) -> str:
    """Another route may skip a step, so no step is ever called the fault."""
    if all(is_reached for _, _, is_reached in verdict.steps):
        return "It has all of these, so look at how it gets from them to its result."
    return "Print your own values, and compare them. A right answer may skip some of these."


def as_latex(verdict: Verdict) -> list[str]:
    """A formula's lines. Colab and VS Code typeset an output of TeX, but no TeX inside HTML."""
    shown = []
    for number, line in enumerate(verdict.lines):
        if len(verdict.lines) > 1:
            line = rf"\text{{Line {number + 1}: }} {line}"
            if number == verdict.wrong_line:
                line += r" \quad \leftarrow \textbf{look here}"
        shown.append(f"$${line}$$")  # an inline one overflows its output, which then scrolls
    return shown


def card(html: str, color: str = NOTE_COLOR) -> str:
    return f'<div style="border-left:5px solid {color};padding:6px 12px">{html}</div>'


def inline(text: str) -> str:
    """Escape a sentence, and set what stands between backticks as code."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))


def show(text: str, html: str, formulas: Iterable[str] = ()) -> None:
    from IPython.core.getipython import get_ipython
    from IPython.display import display

    if get_ipython() is None:
        print(text)
    else:
        display({"text/plain": text, "text/html": html}, raw=True)
        for formula in formulas:
            display({"text/plain": formula, "text/latex": formula}, raw=True)


def show_note(*lines: str) -> None:
    show("\n".join(lines), card("".join(f"<div>{inline(line)}</div>" for line in lines)))
