"""The look of every figure, and how pixels become HTML."""

import base64
import io
from collections.abc import Callable
from html import escape
from itertools import pairwise
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

from regressionlab.checking.tables import Table

# Okabe and Ito's palette, which colour-blind readers can tell apart. "C0" is the first.
COLORS = BLUE, RED, GREEN, ORANGE, PURPLE, SKY = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
)
GREY, INK = "#999999", "#222222"
DPI = 100
Tile = tuple[int, int, int, int]
"""A part of a figure: its left, top, width and height, in pixels at `DPI`."""
_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.wspace": 0.06,
    "font.size": 9.5,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
}


def style() -> Any:
    """A context, or a decorator, that leaves the student's own Matplotlib settings alone."""
    return matplotlib.style.context(["default", _STYLE])


def new_figure(width: int, height: int) -> Figure:
    """Without pyplot, so that nothing keeps the figure alive or shows it twice."""
    figure = Figure((width / DPI, height / DPI), DPI, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def add_legend(figure: Figure, columns: int) -> None:
    """One legend under the panels, where it covers nothing."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def pixels(figure: Any) -> Any:
    """The figure's RGBA buffer itself, not a copy."""
    return np.asarray(figure.canvas.get_renderer().buffer_rgba())


def encode(rgba: Any, kind: str) -> str:
    image = Image.frombuffer("RGBX", rgba.shape[1::-1], rgba.copy(), "raw", "RGBX", 0, 1)
    file = io.BytesIO()
    if kind == "jpeg":
        image.save(file, kind, quality=80)
    else:
        image.convert("RGB").save(file, kind, compress_level=3)
    return base64.b64encode(file.getvalue()).decode()


def image_tag(figure: Figure, tile: Tile, kind: str, alt: str) -> str:
    left, top, width, height = tile
    x0, x1, y0, y1 = (round(n * figure.dpi / DPI) for n in (left, left + width, top, top + height))
    return (
        f'<img alt="{escape(alt)}" width="{width}" height="{height}" '
        f'style="display:inline;max-width:100%;height:auto;margin:0;vertical-align:top;'
        f'--width:{width}" '
        f'src="data:image/{kind};base64,{encode(pixels(figure)[y0:y1, x0:x1], kind)}">'
    )


def panel_tiles(figure: Figure, panels: list[Any]) -> list[Tile]:
    """Cut between the panels and above the legend, so that a narrow window can stack the parts."""
    scale, (width, height) = DPI / figure.dpi, figure.get_size_inches() * DPI
    boxes = [axes.get_tightbbox() for axes in panels]
    cuts = [0, *(scale * (a.x1 + b.x0) / 2 for a, b in pairwise(boxes)), width]
    height -= sum(scale * legend.get_window_extent().y1 for legend in figure.legends)
    return [(a, 0, b - a, round(height)) for a, b in pairwise(map(round, cuts))]


def panels_html(figure: Figure, tiles: list[Tile], kind: str, alt: str) -> str:
    tags = (image_tag(figure, tile, kind, "" if tile[0] else alt) for tile in tiles)
    return f'<div style="{_paper(figure)}" class="regressionlab-picture">{"".join(tags)}</div>'


def legend_html(figure: Figure) -> str:
    """Each entry apart, so that they wrap like words."""
    scale, height, tags = DPI / figure.dpi, figure.get_figheight() * DPI, []
    for legend in figure.legends:
        for text in legend.get_texts():
            box, em = text.get_window_extent(), float(text.get_fontsize()) * DPI / 72
            left = max(round(scale * box.x0 - 3.3 * em), 0)  # the handle comes before the text
            top = round(height - scale * (box.y0 + box.y1) / 2) - 10
            tile = left, top, round(scale * box.x1 + em) - left, 19
            tags.append(image_tag(figure, tile, "png", text.get_text()))
    return f'<div style="{_paper(figure)}">{"".join(tags)}</div>'


def _paper(figure: Figure) -> str:
    return f"max-width:{figure.get_figwidth() * DPI:.0f}px;background:white;text-align:center"


@style()
def sketch(draw: Callable[..., str], *arguments: Any) -> str:
    """A small still picture for a verdict. `draw` fills the axes and returns the alt text."""
    figure = new_figure(430, 290)
    with np.errstate(all="ignore"):
        # Matplotlib cannot scale an axis to the results of a method that has blown up.
        *cases, result = arguments
        result = result if isinstance(result, Table) else np.clip(result, -1e12, 1e12)
        alt = draw(figure.add_subplot(), *cases, result)
        add_legend(figure, 2)
        figure.set_dpi(2 * DPI)
        figure.canvas.draw()
    width, height = (round(DPI * inches) for inches in figure.get_size_inches())
    tag = image_tag(figure, (0, 0, width, height), "png", alt)
    return f'<div style="margin-top:6px">{tag}</div>'
