"""Markdown and cells as HTML: faithful to what was typed, and harmless."""

import json
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from traitlets.config import Config

from regressionlab.grading import formgrader, rendering
from tests import masters

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "YPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)
URL = f"data:image/png;base64,{PIXEL}"
HOSTILE = [
    "<script>document.title='ran'</script>",
    "<img src=x onerror=\"document.title='ran'\">",
    "<svg onload=\"document.title='ran'\"><image href='/loaded'/></svg>",
    "![a](/loaded) ![b][c]\n\n[c]: /loaded",
    "[a](javascript:document.title='ran') <a href='data:text/html,x'>b</a>",
    "<iframe src='/loaded'></iframe><link rel=stylesheet href=/loaded><style>@import '/loaded'",
    "<div style='background:url(/loaded)' id='score' class='done'>a</div>",
    "<math><mtext><table><mglyph><style><img src=x onerror=\"document.title='ran'\">",
    r"$\href{javascript:document.title='ran'}{a}$ $\text{<img src=/loaded>}$",
    r"$\style{background:url(/loaded)}{a}$ $\require{/loaded}$",
    '![$" onload="document.title=\'ran\'$](attachment:a.png) <a href="$x$" title=\'$"y$\'>',
    "<meta http-equiv=refresh content='0;url=/loaded'><base href=/loaded><form action=/loaded>",
]


def shown(text, attachments=None):
    return BeautifulSoup(rendering.markdown(text, attachments), "html.parser")


@pytest.mark.parametrize("text", HOSTILE)
def test_nothing_can_run_or_load(text):
    for tag in shown(text, {"a.png": {"image/png": PIXEL}}).find_all():
        assert tag.name in ("p", "a", "div", "em", "code", "img", "table", "math", "mtext")
        assert tag.get("src", URL) == URL
        assert set(tag.attrs) <= {"src", "alt", "rel", "target"}


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("$a_1 * b_2 * c$", None),
        (r"\(a_1\)", None),
        (r"\\(a_1\\)", None),
        ("$$\na_1\n- b\n=\nc\n$$", "block"),
        (r"\[a_1 \\[2pt] b\]", "block"),
        (r"\\[a_1\\]", "block"),
        (r"$$\text{if $a_1$ is} \mbox{b} \tag{2}$$", "block"),
        ("\\begin{align}\na_1 &= b \\\\\n&< c\n\\end{align}", "block"),
        (r"\begin{equation}\begin{split}a_1 &= b\end{split}\end{equation}", "block"),
        (r"\begin{eqnarray}a_1 &=& b\end{eqnarray}", "block"),
    ],
)
def test_mathematics_is_typeset(text, display):
    page = shown(f"So {text} holds.")
    (formula,) = page.find_all("math")
    assert formula.get("display") == display and formula.msub.text == "a1"
    formula.extract()
    assert page.text.split() == ["So", "holds."]


@pytest.mark.parametrize(
    "text",
    [
        "a<b and c>d",
        "<script>alert(1)</script>",
        "It costs $5.",
        "-2*sum(y - w*x)**2 + (a)*(b)**2",
        r"$\nosuchcommand{a_1}{b_2}$",
        r"$\def\a#1{\a{#1#1}}\a x$",
        "$" + "{" * 20_000 + "}" * 20_000 + "$",
        "*a " * 20_000,
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_is_shown_as_typed(text):
    assert shown(text).text.strip() == text.strip()


def test_code_and_escaped_dollars_are_not_mathematics():
    page = shown("`$a$` and \\$1 or \\$2\n\n```\n$b$\n\n$c$\n```")
    assert not page.math and page.text.split() == ["$a$", "and", "$1", "or", "$2", "$b$", "$c$"]


def test_every_formula_of_the_lessons_is_typeset():
    for path in masters.ROOT.glob("notebooks/*/*.ipynb"):
        for cell in masters.read(path.parent.name).cells:
            if cell.cell_type == "markdown":
                assert "$" not in shown(cell.source).text, cell.source


@pytest.mark.parametrize(
    "text",
    [
        "![](attachment:my%20proof.png)",
        "![my proof.png](<attachment:my proof.png>)",
        '<img src="attachment:my proof.png" width=300>',
        f"![image.png]({URL})",
        f"<img src='{URL}'/>",
        f"![][image1]\n\n[image1]: <{URL}>",
        "![](attachment:my%20proof.png)" * 100,
    ],
    ids=lambda text: text[:40],
)
def test_a_picture_is_shown_once(text):
    (picture,) = shown(text, {"my proof.png": {"image/png": [PIXEL, "\n"]}}).find_all("img")
    assert picture["src"] == URL and picture["alt"]


def test_a_long_formula_can_break_after_its_operators():
    page = shown("$-a_1 = " + r"\frac{b + c}{2} + " * 3 + r"\operatorname{f}(x)$")
    assert [formula.text.strip() for formula in page("math")][:4] == ["−a1=", *["b+c2+"] * 3]


def test_a_picture_from_elsewhere_is_named():
    assert shown("![](proof.png)").text.strip() == "[picture not shown: proof.png]"


def test_a_code_cell_shows_its_outputs():
    outputs = [
        {"output_type": "stream", "text": ["<b>\x1b[31m1\ud800\n"]},
        {"output_type": "display_data", "data": {"image/png": PIXEL, "text/plain": "<Figure>"}},
        {"output_type": "execute_result", "data": {"text/html": "<hr>", "text/plain": "2"}},
        {"output_type": "error", "ename": "ValueError", "evalue": "no"},
    ]
    fields = {"cell_type": "code", "source": ["a < ", "b"], "outputs": outputs}
    page = BeautifulSoup(rendering.cell(fields), "html.parser")
    assert [pre.text for pre in page("pre")] == ["a < b", "<b>1?\n", "2", "ValueError: no"]
    assert page.img["src"] == URL


@pytest.mark.parametrize(
    ("path", "metadata", "is_ours"),
    [
        ("course/work/autograded/a/01/x.ipynb", {}, True),
        ("graded/a/01/x.ipynb", {formgrader.GRADED_BY_US: True}, True),
        ("other/autograded/a/01/x.ipynb", {}, False),
    ],
)
def test_the_formgrader_renders_other_courses_as_it_always_did(path, metadata, is_ours):
    cell = nbformat.v4.new_markdown_cell("# Title\n\n$x_1$ <video src=a.mp4></video>")
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata=metadata)
    settings = json.loads(Path(formgrader.__file__).with_suffix(".json").read_text())
    stock, installed = (
        HTMLExporter(config=Config(config)).from_notebook_node(notebook, {"notebook_path": path})[0]
        for config in ({}, settings)
    )
    assert (installed == stock, "<math" in installed) == (not is_ours, is_ours)
