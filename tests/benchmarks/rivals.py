"""Other ways to show an explorer's own figure. These run in the benchmark's kernel."""

import inspect
import pickle
from unittest import mock

import ipywidgets
import numpy as np
from IPython import get_ipython
from IPython.display import DisplayHandle, display

from regressionlab import explorers
from regressionlab.explorers import canvas, picture
from tests.masters import model


def ours(name):
    explorer = getattr(explorers, name)
    explorer(*map(model, inspect.signature(explorer).parameters))
    return list(canvas.live.values())[-1]


def floor(name):
    """Each of its frames ready-made, once it has been seen, and sent the same way."""
    shown, frames = ours(name), {}

    def resend(change):
        key = tuple(control.value for control in shown.controls.values())
        if key not in frames:
            shown._apply_controls()
            shown._send(lambda bundle, raw: frames.update({key: bundle}), sharp=False)
        shown._handle.update(frames[key], raw=True)

    for control in shown.controls.values():
        control.unobserve(shown._move, "value")
        control.observe(resend, "value")
    return shown


def speck(name):
    """One pixel in place of each picture: what any reply from the kernel costs."""
    floor(name).paint = lambda sharp: np.zeros((1, 1, 4), np.uint8)


def _undisplayed(name):
    with mock.patch.object(DisplayHandle, "display"):
        shown = ours(name)
    shown.figure.set_dpi(picture.DPI)
    for artist in shown.artists:
        artist.set_animated(False)
    for control in shown.controls.values():
        control.unobserve(shown._move, "value")
    return shown


def interact(name):
    """A new figure for each move. It is a copy, so that none of the sums are done again."""
    get_ipython().run_line_magic("matplotlib", "inline")
    shown = _undisplayed(name)

    def draw(**values):
        shown.update(**values)
        display(pickle.loads(pickle.dumps(shown.figure)))

    ipywidgets.interact(draw, **shown.controls)


def ipympl(name):
    """One figure, laid out once, with `set_data` and `draw_idle`."""
    from ipympl.backend_nbagg import Canvas, FigureManager

    shown = _undisplayed(name)
    shown.figure.set_layout_engine("none")
    shown.figure._original_dpi = picture.DPI
    FigureManager(Canvas(shown.figure), 0)

    def draw(change):
        shown._apply_controls()
        shown.figure.canvas.draw_idle()

    for control in shown.controls.values():
        control.observe(draw, "value")
    display(ipywidgets.HBox(list(shown.controls.values())), shown.figure.canvas)
