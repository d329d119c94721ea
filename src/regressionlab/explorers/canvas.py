"""The one canvas that every explorer draws on.

What stands still is drawn once. A move repaints only the moving artists over that background, and
sends a quick JPEG. When the hand rests, a PNG at twice the resolution takes its place.
"""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

import ipywidgets
import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle
from matplotlib.artist import Artist
from PIL import Image

from regressionlab.checking.showing import inline
from regressionlab.explorers import picture
from regressionlab.explorers.controls import NAME_THE_HANDLES

REST_SECONDS = 0.4
Moving = TypeVar("Moving", bound=Artist)

live: dict[tuple[str, str], "Canvas"] = {}
"""By cell and explorer, so that running a cell again releases the canvas that it replaces."""


def panel(xlabel: str, xlim: Any, ylabel: str, ylim: Any, **more: Any) -> dict[str, Any]:
    """Settings for a pair of axes. Limits are fixed, as they belong to the background."""
    return {**more, "xlabel": xlabel, "xlim": xlim, "ylabel": ylabel, "ylim": ylim}


class Canvas:
    """Draw on `axes`, mark what moves with `line` or `moving`, then call `show`."""

    def __init__(self, alt: str, *panels: dict[str, Any], waiting: str = "") -> None:
        self.alt, self.waiting = alt, waiting
        self.figure = picture.new_figure(900 if len(panels) > 1 else 640, 360)
        self.axes = [
            self.figure.add_subplot(1, len(panels), place, **settings)
            for place, settings in enumerate(panels, 1)
        ]
        self.artists: list[Artist] = []
        self.controls: dict[str, Any] = {}
        self.caption = ""
        self._handle = DisplayHandle()
        self._timer: asyncio.TimerHandle | None = None

    def moving(self, artist: Moving) -> Moving:
        self.artists.append(artist)
        return artist

    def line(self, axes: Any, style: str = "-", **look: Any) -> Any:
        """An empty line or set of markers, to be moved with `set_data`."""
        return self.moving(axes.plot([], [], style, **look)[0])

    def show(self, update: Callable[..., str] = str, **controls: Any) -> None:
        """`update` takes the controls' values by name, moves the artists, and returns a caption."""
        self.update, self.controls = update, controls
        self._apply_controls()
        self._draw_background()
        key = (_current_cell(), self.alt)
        if key in live:
            live.pop(key).close()
        if controls:
            live[key] = self
            self._box = ipywidgets.Box(list(controls.values()), layout={"flex_flow": "row wrap"})
            DisplayHandle().display(self._box.add_class("regressionlab"))
        self._send(self._handle.display, sharp=True)
        for control in controls.values():
            control.observe(self._move, "value")

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        for control in self.controls.values():
            control.unobserve_all()
            control.style.close()
        for widget in (self._box, *self.controls.values()):
            widget.layout.close()
            widget.close()

    def _draw_background(self) -> None:
        picture.add_legend(self.figure, 5 if len(self.axes) > 1 else 4)
        for artist in self.artists:
            artist.set_animated(True)
        self.figure.set_dpi(2 * picture.DPI)
        self.figure.canvas.draw()
        fine = picture.pixels(self.figure).copy()
        self._backgrounds = {True: fine, False: np.asarray(Image.fromarray(fine).reduce(2))}

    def _apply_controls(self) -> None:
        with np.errstate(all="ignore"):
            self.caption = self.update(**{name: c.value for name, c in self.controls.items()})

    def _move(self, change: object) -> None:
        # The browser holds back new values until this returns, then sends only the latest.
        if self._timer:
            self._timer.cancel()
        self._apply_controls()
        self._send(self._handle.update, sharp=False)
        with contextlib.suppress(RuntimeError):  # outside a kernel there is no event loop
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(REST_SECONDS, self._send, self._handle.update, True)

    def paint(self, sharp: bool) -> Any:
        self.figure.set_dpi(picture.DPI * (2 if sharp else 1))
        pixels = picture.pixels(self.figure)
        pixels[:] = self._backgrounds[sharp]
        for artist in self.artists:
            self.figure.draw_artist(artist)
        return pixels

    def _send(self, publish: Callable[..., None], sharp: bool) -> None:
        kind = "png" if sharp else "jpeg"
        data = picture.encode(self.paint(sharp), kind)
        notes = [note for note in (self.caption, self.waiting) if note]
        # As HTML, since JupyterLab gives a bare image no alt text.
        html = picture.image_tag(data, kind, self.figure, self.alt)
        html += "".join(f"<div>{inline(note)}</div>" for note in notes)
        bundle = {"text/html": html, "text/plain": "\n".join([self.alt, *notes])}
        if sharp:
            bundle["image/png"] = data  # for PDF export, and viewers that drop HTML
            bundle["text/html"] += NAME_THE_HANDLES
        publish(bundle, raw=True)


def _current_cell() -> str:
    request = getattr(get_ipython(), "parent_header", None) or {}
    return str(request.get("metadata", {}).get("cellId", ""))
