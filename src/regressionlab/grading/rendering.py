"""Anybody's Markdown or cell, as HTML that can run no script and load nothing.

nh3 has the last word on all of it. The steps before it only decide how things look.
"""

import base64
import contextlib
import html
import re
from typing import Any
from urllib.parse import unquote

import jinja2
import math_core
import nh3
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from regressionlab.grading.pictures import KINDS

# Rules for any page that shows this HTML. Chromium does not draw `menclose` by itself.
STYLE = Markup("""
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math",
  "DejaVu Math TeX Gyre", math }
math[display=block] { overflow: auto hidden; padding: .3em 0 }
math::-webkit-scrollbar { height: 8px; background: #8883 }
math::-webkit-scrollbar-thumb { background: #888; border-radius: 4px }
menclose[notation*=box] { border: 1px solid; padding: .2em }
menclose[notation*=strike] { background: linear-gradient(to top left,
  #0000 47%, currentColor 50%, #0000 53%) }
img { max-width: 100%; height: auto; background: #fff }
pre, code { white-space: pre-wrap; overflow-wrap: anywhere }
""")

_LONGEST_TEXT, _LONGEST_FORMULA = 50_000, 4_000  # longer ones are shown as typed
_PICTURES = tuple(dict.fromkeys(KINDS.values()))
_LONGEST_UNBROKEN = 60  # characters of a formula
_DATA_URL = re.compile(rf"data:(?:{'|'.join(map(re.escape, _PICTURES))});base64,[A-Za-z0-9+/=]+")

_HTML = """a b blockquote br center code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i img kbd li
    ol p pre s small span strong sub sup table tbody td th thead tr u ul wbr"""
_MATHML = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot
    mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_MATHML_ATTRIBUTES = """accent accentunder depth display displaystyle form height largeop
    linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel
    stretchy style symmetric width"""
_MATHML_STYLES = """border-bottom border-left border-right border-top justify-items padding-left
    padding-right text-align width"""

# A `<` that opens no known tag is text, as in "a<b and c>d" or "<script>".
_NOT_A_TAG = re.compile(
    rf"""<(?!/?(?:{"|".join(_HTML.split())})(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*"""
    r"\s*/?>)",
    re.IGNORECASE,
)
# No formula may hold its own opening mark, so that one left open costs a single pass.
# `\\[2pt]` ends a line, and opens nothing.
_CODE_OR_FORMULA = re.compile(
    r"""(?<!`)(?P<fence>`{3,}+).*?(?P=fence) | (?<!`)(?P<tick>``?+)(?:(?!\n\s*\n).)+?(?P=tick)
    | \$\$(?P<display>(?:\\.|[^\\])+?)\$\$
    | \$(?P<inline>(?:\\.|(?!\n[ \t]*\n)[^\\$])++)\$
    | \\\\?\((?P<round>(?:(?!\\\().)+?)\\\\?\)
    | \\\\?\[(?![\d.]+\w\w\])(?P<square>(?:(?!\\\[(?![\d.]+\w\w\])).)+?)\\\\?\]
    | (?P<environment>\\begin\{(?P<name>(?:align(?:at|ed)?|(?:eqn)?array|cases|equation
        |gather(?:ed)?|[bpv]?matrix|multline|split)\*?)\}
        (?:(?!\\begin\{(?P=name)\}).)*?\\end\{(?P=name)\})
    | (?P<times>(?<=[^\W_]|\))\*\*?(?=[\w(]))
    | \\[\\$`]""",
    re.DOTALL | re.VERBOSE,
)
_DEFINITION = re.compile(r"\\([egx]?def|let|\w+command|Declare\w+)(?![A-Za-z])")
# What MathJax reads, in words that math-core knows.
_SYNONYMS = {
    r"\\(begin|end)\{(?:split|eqnarray\*?)\}": r"\\\1{aligned}",
    r"\\[hm]box\b": r"\\text",
    r"\\qed\b": r"\\square",
    r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    # Jupyter numbers no equation by itself.
    r"\\(begin|end)\{(align|equation|gather|multline)\}": r"\\\1{\2*}",
    r"\\text\{([^{}$]*)\$([^{}$]*)\$": r"\\text{\1}\2\\text{",
}
_TEX = math_core.LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def markdown(text: str, attachments: dict[str, Any] | None = None) -> Markup:
    """`attachments` are a cell's, in Jupyter's format.

    Pictures and formulas are set aside while the Markdown is read, and put back afterwards. A
    formula's place is held by its number, between two characters that no text may have.
    """
    pictures = {f"attachment:{name}": _data_url(b) for name, b in (attachments or {}).items()}
    formulas: list[re.Match[str]] = []

    def set_picture_aside(found: re.Match[str]) -> str:
        pictures[name := f"attachment:pasted-{len(pictures)}"] = found[0]
        return name

    def set_formula_aside(found: re.Match[str]) -> str:
        if found.lastgroup in (None, "fence", "tick"):
            return found[0]
        formulas.append(found)
        return f"\ue000{len(formulas) - 1}\ue001"

    def put_back(found: re.Match[str]) -> str:
        if found[1]:
            return _typeset(formulas[int(found[1])])
        tag = re.sub("\ue000(\\d+)\ue001", lambda n: escape(formulas[int(n[1])][0]), found[0])
        return _picture(tag, pictures) if tag[:4].lower() == "<img" else tag

    text = _DATA_URL.sub(set_picture_aside, re.sub("[\ue000\ue001]", "\ufffd", _text(text)))
    if len(text) > _LONGEST_TEXT:
        page = f"<pre>{escape(text)}</pre>"
    else:
        page = _MARKDOWN.render(_CODE_OR_FORMULA.sub(set_formula_aside, text))
        page = re.sub("\ue000(\\d+)\ue001|<[^<>]*>", put_back, page)
    unshown = [name for name in pictures if name in text]
    page += "".join(_picture(f'<img src="{escape(name)}">', pictures) for name in unshown)
    return Markup(_CLEANER.clean(page))


def cell(fields: dict[str, Any]) -> Markup:
    """A cell in Jupyter's format: its source, then its outputs."""
    source = _text(fields.get("source", ""))
    if fields.get("cell_type") == "markdown":
        return markdown(source, fields.get("attachments"))
    code = Markup("<pre><code>{}</code></pre>").format(source)
    return code + Markup().join(map(_output, fields.get("outputs", [])))


@jinja2.pass_context
def for_formgrader(context: Any, source: str) -> str:
    """In place of nbconvert's `markdown2html`. MathJax can make links, so it is kept out."""
    page = markdown(source, context.get("cell", {}).get("attachments"))
    return f'<div class="tex2jax_ignore mathjax_ignore">{page}</div>'


def _output(output: dict[str, Any]) -> Markup:
    data = output.get("data", {})
    if url := _data_url(data):
        return Markup('<p><img src="{}" alt="A picture that the code drew"></p>').format(url)
    if typeset := data.get("text/markdown") or data.get("text/latex"):
        return markdown(typeset)
    error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
    text = _text(output.get("text") or data.get("text/plain") or error)
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    return Markup('<pre class="output"><samp>{}</samp></pre>').format(text) if text else Markup()


def _text(value: Any) -> str:
    """Jupyter saves text as a list of lines, and JSON can hold half of a character."""
    text = "".join(map(str, value)) if isinstance(value, list) else str(value)
    return text.encode(errors="replace").decode()


def _data_url(bundle: Any) -> str:
    for kind in _PICTURES:
        if isinstance(bundle, dict) and kind in bundle:
            data = _text(bundle[kind])
            if data.lstrip().startswith("<"):  # an output's SVG is stored as text
                data = base64.b64encode(data.encode()).decode()
            if _DATA_URL.fullmatch(url := f"data:{kind};base64,{''.join(data.split())}"):
                return url
    return ""


def _picture(tag: str, pictures: dict[str, str]) -> str:
    """Each picture is shown once, or a few words could ask for gigabytes."""
    found = re.findall(r"""\s(\w+)=(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag)
    given = {name.lower(): html.unescape("".join(value)) for name, *value in found}
    source = given.get("src", "")
    if url := pictures.pop(source, "") or pictures.pop(unquote(source), ""):
        alt, width = escape(given.get("alt") or "A picture"), escape(given.get("width", ""))
        return f'<img src="{url}" alt="{alt}" width="{width}">'
    return f"<em>[picture not shown: {escape(unquote(source)[:200])}]</em>"


def _typeset(found: re.Match[str]) -> str:
    if found["times"]:  # Markdown would drop the stars of 2*w*x
        return found[0]
    tex, is_block = found[str(found.lastgroup)], found.lastgroup not in ("inline", "round")
    # A macro can grow without end.
    if len(tex) <= _LONGEST_FORMULA and not _DEFINITION.search(tex):
        for theirs, ours in _SYNONYMS.items():
            tex = re.sub(theirs, ours, tex)
        if is_block and "\\\\" in tex and "\\begin" not in tex:
            tex = rf"\begin{{gathered}}{tex}\end{{gathered}}"
        with contextlib.suppress(math_core.LatexError):
            mathml = _TEX.convert_with_local_state(tex, displaystyle=is_block)
            if len(tex) > _LONGEST_UNBROKEN and len(pieces := _pieces(mathml)) > 1:
                style = "true" if is_block else "false"
                line = "<wbr>".join(f'<math displaystyle="{style}">{p}</math>' for p in pieces)
                return f"<center>{line}</center>" if is_block else line
            # Any other wide formula scrolls, and the keyboard must be able to reach it.
            return mathml.replace('<math display="block"', '<math display="block" tabindex="0"')
    return f"<code>{escape(found[0])}</code>"


def _pieces(mathml: str) -> list[str]:
    """A browser breaks no line within a formula, so this cuts one after each of its operators."""
    pieces = [""]
    for part in BeautifulSoup(mathml, "html.parser").select("math > *"):
        is_a_sign = not pieces[-1]  # as in -x
        pieces[-1] += str(part)
        if part.name == "mtext" or (part.name == "mo" and not part.attrs and not is_a_sign):
            pieces.append("")
    return list(filter(None, pieces))


def _raw_html(renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    return _NOT_A_TAG.sub("&lt;", tokens[index].content)


def _vetted(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if _DATA_URL.fullmatch(value) else None
    if attribute == "href":
        return value if re.match("https?://", value) else None
    return value or None


# A reference, like a picture, could be repeated until it filled the memory.
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("reference")
_MARKDOWN.add_render_rule("html_inline", _raw_html)
_MARKDOWN.add_render_rule("html_block", _raw_html)
_CLEANER = nh3.Cleaner(
    tags={*_HTML.split(), *_MATHML.split()},
    attributes={tag: set(_MATHML_ATTRIBUTES.split()) for tag in _MATHML.split()}
    | {"*": set(), "a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}},
    tag_attribute_values={"math": {"tabindex": {"0"}}},
    set_tag_attribute_values={"a": {"target": "_blank"}},
    attribute_filter=_vetted,
    filter_style_properties=set(_MATHML_STYLES.split()),
    url_schemes={"http", "https", "data"},
)
