"""The canvas, with a picture of its own."""

import gc
import sys
import threading
import tracemalloc

import ipywidgets
import numpy as np
import pytest
from matplotlib.figure import Figure

from regressionlab.explorers import answers, picture
from regressionlab.explorers.canvas import Canvas, panel
from regressionlab.explorers.controls import slider

WIDGET = "application/vnd.jupyter.widget-view+json"


def a_dot(**scale):
    canvas = Canvas("A dot.", panel("x", (0, 1), "y", (1, 10), **scale))
    dot = canvas.line(canvas.axes[0], "o", color="red")

    def update(y):
        dot.set_data([0.5], [y])
        return f"y < {y + 1:g}"

    canvas.show(update, y=slider("height", -20, 20, 0.5, 5))
    return canvas


def test_the_saved_output_stands_alone_and_follows_a_rest(outputs):
    canvas = a_dot()
    live, saved = outputs
    assert live == {WIDGET: live[WIDGET], "text/plain": ""}
    assert set(saved) == {"text/html", "text/plain", "image/png"}
    canvas.controls["y"].value = 7.5
    assert "y &lt; 8.5" in canvas.outputs.frame.value
    canvas.rest()
    assert "at height = 7.5. To bring back the sliders" in outputs[-1]["text/html"]
    assert "y &lt; 8.5" in outputs[-1]["text/html"]


@pytest.mark.parametrize("scale", ["linear", "log"])
@pytest.mark.parametrize(("y", "edge"), [(20, "top"), (-20, "bottom"), (10, None), (1, None)])
def test_a_marker_outside_the_picture_is_announced(scale, y, edge):
    canvas = a_dot(yscale=scale)
    canvas.controls["y"].value = y
    assert ("outside the picture" in canvas.outputs.frame.value) == bool(edge)
    rows, _ = np.nonzero((picture.pixels(canvas.figure) == (255, 0, 0, 255)).all(axis=2))
    assert (rows.mean() < 180) == (y > 5)


@pytest.fixture
def yours(monkeypatch):
    monkeypatch.setattr(answers, "waiting_for", lambda **answers: "")
    return answers.Answers({"double": None})


def test_an_untidy_answer_gives_what_a_tidy_one_does(yours, capsys):
    def untidy(x):
        print(x)
        print(x, file=sys.stderr)
        x *= 2
        return [[value] for value in x]

    x = np.array([1, 2])
    assert yours.call(untidy, x, shape=(2,)).tolist() == [2, 4]
    assert x.tolist() == [1, 2]
    assert (yours.note, *capsys.readouterr()) == ("", "", "")


def test_a_cell_that_runs_meanwhile_keeps_its_output(yours, capsys):
    def answer():
        print("the answer")
        cell = threading.Thread(target=print, args=["the cell"])
        cell.start()
        cell.join()

    yours.call(answer)
    assert capsys.readouterr().out == "the cell\n"


@pytest.mark.parametrize(
    ("answer", "note"),
    [
        (lambda: 1 / 0, "raised `ZeroDivisionError: division by zero`"),
        (sys.exit, "raised `SystemExit"),
        (lambda: None, "returned `None`"),
        (lambda: [1, 2, 3], "of length 3"),
        (lambda: [1j, 2], "complex"),
    ],
)
def test_a_failure_is_named_for_as_long_as_it_shows(yours, answer, note):
    yours.next_frame()
    assert np.isnan(yours.call(answer, shape=(2,))).tolist() == [True, True]
    assert note in yours.note
    yours.next_frame()
    assert not yours.note


def test_slow_calls_share_one_limit(yours, monkeypatch):
    monkeypatch.setattr(answers, "SECONDS", 0.05)
    results = [yours.call(lambda: sum(range(100_000))) for _ in range(2000)]
    assert not np.isnan(results[0]) and np.isnan(results[-1])
    assert "`double` took too much time" in yours.note


def test_moves_leak_nothing():
    """A leak grows in every round. A cache that fills, or a table that doubles, grows in some."""
    control, used, moves = a_dot().controls["y"], [], 120
    tracemalloc.start()
    for _ in range(4):
        for move in range(moves):
            control.value = move % 40 / 2
        gc.collect()
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert np.diff(used).min() < 250 * moves


def test_runs_of_a_cell_leave_one_canvas():
    def alive():
        gc.collect()
        kinds = (Canvas, Figure, ipywidgets.Widget)
        return sum(issubclass(type(thing), kinds) for thing in gc.get_objects())

    a_dot()
    once = alive()
    for _ in range(5):
        a_dot()
    assert alive() == once
