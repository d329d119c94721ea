"""Slider to painted picture in Chromium, for each control of each explorer.

python -m tests.benchmarks.explorers [NAME ...]
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import nbformat

from regressionlab import explorers
from tests import masters
from tests.browser import lab

MOVES, TYPICAL = 31, "residual_squares"
# `painted` calls back for every picture: an image once decoded, or ipympl's canvas once drawn.
WATCH = """() => {
    const painted = () => requestAnimationFrame(() => setTimeout(() => window.onPicture?.()));
    document.addEventListener("load", e => e.target.decode?.().then(painted, () => {}), true);
    const draw = CanvasRenderingContext2D.prototype.drawImage;
    CanvasRenderingContext2D.prototype.drawImage = function (...given) {
        if (given[0] instanceof HTMLImageElement) painted();
        return draw.apply(this, given);
    };
    window.pause = ms => new Promise(done => setTimeout(done, ms));
    window.press = (handle, up) => handle.dispatchEvent(
        new KeyboardEvent("keydown", {key: up ? "ArrowRight" : "ArrowLeft"}));
}"""
LATENCY = """async (handle, moves) => {
    const times = [], room = +handle.ariaValueNow < +handle.ariaValueMax;
    for (let n = 0; n < moves + 2; n++) {
        await pause(60 + 37 * n % 50);
        const shown = new Promise(done => window.onPicture = done), start = performance.now();
        press(handle, (n % 2 == 0) == room);
        await shown;
        times.push(performance.now() - start);
    }
    return times.slice(2);
}"""
DRAG = """async handle => {
    let frames = 0;
    window.onPicture = () => frames++;
    const start = performance.now();
    for (let n = 0; n < 240; n++) { press(handle, n % 60 < 30); await pause(16); }
    return 1000 * frames / (performance.now() - start);
}"""


def measure(notebook, method, name, script=LATENCY):
    cell = notebook.page.locator(".jp-CodeCell").first
    notebook.command("notebook:clear-all-cell-outputs")
    notebook.run(cell, f"from tests.benchmarks import rivals; _ = rivals.{method}('{name}')")
    cell.locator("img, canvas").last.wait_for(state="attached")
    cell.locator("[role=slider]").first.wait_for()
    found = {}
    for slider in cell.locator(".widget-slider").all():
        notebook.page.wait_for_timeout(700)
        result = slider.locator("[role=slider]").evaluate(script, MOVES)
        label = slider.locator("label").inner_text()
        found[label] = statistics.median(result) if script is LATENCY else result
    return found


def main(names, folder):
    os.environ["PYTHONPATH"] = str(masters.ROOT)
    with lab.lab(folder) as url, lab.chromium() as browser:
        empty = nbformat.v4.new_notebook(metadata=masters.read("00_welcome").metadata)
        empty.cells = [nbformat.v4.new_code_cell()]
        nbformat.write(empty, folder / "course/timing.ipynb")
        notebook = lab.Notebook(browser, url("lab/tree/timing.ipynb"))
        notebook.page.evaluate(WATCH)
        rows = []
        for name in names:
            ours, floor, slow = (measure(notebook, m, name) for m in ("ours", "floor", "interact"))
            for label, ms in ours.items():
                rows.append((ms, floor[label], slow[label], slow[label] / ms, ms / floor[label]))
                print(
                    "{}, {}: {:.0f} ms, floor {:.0f}, interact {:.0f}; {:.2f}x quicker, "
                    "{:.2f}x the floor".format(name, label, *rows[-1]),
                    flush=True,
                )
        for summary in (min, statistics.median, max):
            print(summary.__name__, *(f"{summary(c):.2f}" for c in zip(*rows, strict=True)))
        print(f"{sum(row[3] >= 5 for row in rows)} of {len(rows)} are 5x quicker")
        for method in ("ours", "ipympl", "speck"):
            ms, rate = (measure(notebook, method, TYPICAL, s)["slope"] for s in (LATENCY, DRAG))
            print(f"{TYPICAL}, {method}: {ms:.0f} ms, {rate:.0f} frames a second in a drag")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1:] or dir(explorers), Path(scratch))
