"""The site builds without warnings, shows the pictures, and gives nothing away."""

import os
import re
import shutil
import subprocess

from bs4 import BeautifulSoup

from regressionlab import explorers, lessons
from tests import houses, leaks, masters
from tests.browser import lab
from tests.building import DELETED
from tests.conftest import need
from tests.course import PROGRAMS


def test_the_site(browser, dist, tmp_path):
    """From the wheel, whose lessons' folders were full of litter."""
    need((PROGRAMS / "sphinx-build").exists(), 'needs the "site" extra')
    docs, site = shutil.copytree(masters.ROOT / "docs", tmp_path / "docs"), tmp_path / "site"
    shutil.unpack_archive(*dist.glob("*.whl"), tmp_path / "installed", "zip")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    subprocess.run([PROGRAMS / "sphinx-build", "-qW", docs, site], check=True, env=environment)
    shown = [BeautifulSoup(p.read_bytes(), "html.parser") for p in site.glob("lessons/*.html")]
    assert len(shown) == len(lessons.installed())
    pictures = len(dir(explorers)) - len(lessons.installed()[DELETED].offers("explorers")) + 1
    assert sum(len(page.select(".regressionlab-picture")) for page in shown) == pictures
    code = [block.text for page in shown for block in page.select(".cell_input")]
    assert [text for text in code if 'check("' in text or "progress()" in text] == []
    pages = [*site.glob("*.html"), *site.glob("lessons/*.html")]
    assert leaks.found_in(site.rglob("*"), [*leaks.all_secrets(), *houses.SECRETS]) == []

    for scheme in ("light", "dark"):
        page = browser.new_page(color_scheme=scheme)
        # MathJax comes from the web.
        page.route(re.compile("^https?:"), lambda route: route.abort())
        for path in pages:
            page.goto(path.as_uri())
            assert lab.serious_faults(page) == [], path
