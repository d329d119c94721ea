"""The sliders that explorers use. All of them move with the arrow keys."""

from collections.abc import Iterable
from typing import Any

import ipywidgets
from traitlets import CFloat, CInt

# ipywidgets leaves a slider's handle nameless to a screen reader, and draws it some time after its
# cell has run. This names each handle of ours as it appears.
NAME_THE_HANDLES = """<script>window.regressionlabLabels ??= setInterval(() => {
for (const handle of document.querySelectorAll(".regressionlab [role=slider]:not([aria-label])"))
  handle.ariaLabel = handle.closest(".widget-slider").querySelector("label").textContent;
}, 300)</script>"""


# The kernel would echo each new value, and the picture would queue behind that message.
class _IntSlider(ipywidgets.IntSlider):
    value = CInt(0).tag(sync=True, echo_update=False)


class _FloatSlider(ipywidgets.FloatSlider):
    value = CFloat(0).tag(sync=True, echo_update=False)


class _SelectionSlider(ipywidgets.SelectionSlider):
    index = CInt(0).tag(sync=True, echo_update=False)


def slider(label: str, low: float, high: float, step: float, start: float) -> Any:
    if isinstance(step, int):
        return _IntSlider(start, low, high, step, **_look(label))
    return _FloatSlider(start, min=low, max=high, step=step, **_look(label))


def steps(label: str, values: Iterable[Any], start: int = 0) -> Any:
    """A slider over a list of numbers or words. `start` is an index."""
    options = [(f"{v:.3g}" if isinstance(v, float) else str(v), v) for v in values]
    return _SelectionSlider(options=options, index=start, **_look(label))


def _look(label: str) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "initial"},
        "layout": {"width": "390px", "max_width": "98%", "margin": "2px 50px 2px 0"},
    }
