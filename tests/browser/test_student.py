"""A student in real JupyterLab, as `regressionlab start` opens it."""

import urllib.error
import urllib.request

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser import lab
from tests.browser.lab import PICTURE, Notebook
from tests.course import FILENAME, TOPIC, Work

LESSON = f"lab/tree/{TOPIC}/{FILENAME}?reset"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("student")


@pytest.fixture(scope="module")
def url(browser, folder):
    with lab.lab(folder) as address:
        yield address


def test_the_server_is_private(url):
    address = url("api/contents").split("?")[0]
    port = int(address.split(":")[2].split("/")[0])
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(address)
    sockets = [s for child in psutil.Process().children() for s in child.net_connections()]
    assert {s.laddr.ip for s in sockets if s.laddr.port == port} <= {"127.0.0.1", "::1"}


def test_the_server_loads_our_extension(url, folder):
    loaded = "regressionlab.server | extension was successfully loaded"
    lab.wait_for(lambda: loaded in (folder / "server.log").read_text())


def test_a_first_lesson(browser, url):
    notebook = Notebook(browser, url(""))
    page = notebook.page
    expect(page.get_by_role("heading", name="Welcome")).to_be_visible()
    notebook.run_all()
    expect(page.locator("strong", has_text="not attempted")).to_have_count(3)
    assert page.get_by_text("Nbgrader", exact=True).count() == 0
    assert page.locator(".jp-toast-message, .jp-Dialog").count() == 0

    answer, check = notebook.cell("def total_loss"), notebook.cell('check("total_loss"')
    notebook.run(answer, "def total_loss(y, guess): return np.mean((y - guess) ** 2)")
    notebook.run(check)
    expect(check).to_contain_text("Is this a sum or a mean?")
    assert "Traceback" not in check.inner_text()
    notebook.run(answer, "def total_loss(y, guess):\n    while True: pass")
    notebook.run(check)
    expect(check).to_contain_text("ran for too long")
    notebook.run(answer, "def total_loss(y, guess): return np.sum((y - guess) ** 2)")
    notebook.run(check)
    expect(check).to_contain_text("total_loss: right")

    explorer = notebook.cell("one_guess")
    picture = explorer.locator("img")
    before = picture.get_attribute("src")
    explorer.get_by_role("slider", name="guess").focus()
    for _ in range(12):
        page.keyboard.press("ArrowRight")
    expect(explorer).to_contain_text("Guessing 19 minutes gives a loss of 78.00")
    expect(picture).to_have_js_property("naturalWidth", 1800)  # sharp again, once at rest
    assert picture.get_attribute("src") != before

    page.set_viewport_size({"width": 700, "height": 900})
    page.wait_for_timeout(500)
    room = explorer.bounding_box()
    for part in (picture, explorer.locator(".widget-slider")):
        box = part.bounding_box()
        assert box["x"] + box["width"] <= room["x"] + room["width"]
    notebook.close()


def test_a_drag_skips_stale_values_and_ends_on_the_last(browser, url):
    notebook = Notebook(browser, url(LESSON))
    notebook.run_all()
    explorer = notebook.cell("penguin_line")
    frames = explorer.evaluate(
        """async cell => {
            let frames = 0;
            new MutationObserver(() => frames++).observe(
                cell.querySelector(".jp-RenderedHTML:has(img)"), {childList: true});
            const handle = cell.querySelector("[role=slider]");
            for (let n = 0; n < 30; n++)
                handle.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowLeft"}));
            await new Promise(done => setTimeout(done, 2000));
            return frames;
        }"""
    )
    expect(explorer).to_contain_text("175 mm")
    assert 0 < frames < 15
    notebook.close()


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_explorers_and_verdicts_are_accessible(browser, url, folder, theme):
    work = Work(
        origin_derivative="w, Sxx, Sxy = sp.symbols('w Sxx Sxy')\n"
        "origin_derivative = [2 * (w * Sxx - Sxy), w * Sxx - Sxy]",
        origin_slope="def origin_slope(x, y): return y.sum() / x.sum()",
        mse="def mse(y, f): return 1 / 0",
        mae="def mae(y, f): pass",
        hat_matrix="hat_matrix = ...",
    ).add("hint('mse')\nexplorers.damping()")
    (folder / f"course/{theme}.ipynb").write_bytes(bytes(work))
    notebook = Notebook(browser, url(f"lab/tree/{theme}.ipynb?reset"))
    notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
    expect(notebook.page.locator("body")).to_have_attribute(
        "data-jp-theme-name", f"JupyterLab {theme}"
    )
    notebook.run_all()
    expect(notebook.page.get_by_role("slider", name="λ")).to_have_count(1)
    expect(notebook.cell('check("origin_derivative"').locator("mjx-container")).to_have_count(2)
    assert lab.serious_faults(notebook.page, ".jp-OutputArea-output") == []
    notebook.close()


def test_a_saved_notebook_keeps_its_pictures(browser, url, folder):
    notebook = Notebook(browser, url(LESSON))
    notebook.run_all()
    notebook.command("docmanager:save")
    notebook.close()
    # On another computer the notebook is not trusted, and there is no kernel.
    saved = (folder / "course" / TOPIC / FILENAME).read_text()
    (folder / "course/saved.ipynb").write_text(saved.replace("Least squares", "Saved"))
    page = browser.new_page()
    page.route(
        "**/api/sessions*", lambda r: r.abort() if r.request.method == "POST" else r.continue_()
    )
    page.goto(url("lab/tree/saved.ipynb?reset"))
    expect(page.locator(PICTURE)).to_have_count(5)
    expect(page.locator(PICTURE).first).to_have_js_property("naturalWidth", 1800)
