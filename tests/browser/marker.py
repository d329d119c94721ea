"""`regressionlab mark`, and its page as a marker uses it."""

import contextlib
import re

from playwright.sync_api import expect

from tests.course import TOPIC


@contextlib.contextmanager
def serving(course, *options):
    """The server's process, and the address that it printed."""
    server = course.start("regressionlab", "mark", TOPIC, "--no-browser", *options)
    try:
        said = ""
        while not (found := re.search(r"http://\S+", said)):
            said += (line := server.stdout.readline())
            assert line, said
        yield server, found[0]
    finally:
        server.kill()
        server.communicate()


class Marker:
    def __init__(self, context, url):
        self.page, self.errors, self.requests = context.new_page(), [], []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.answer()

    def answer(self):
        """The text on screen, once it is there."""
        answer = self.page.locator("#answer")
        expect(answer.locator("> :not(.quiet)").first).to_be_attached()
        return answer.inner_text()

    def press(self, *keys):
        for key in keys:
            self.answer()
            self.page.keyboard.press(key)

    def type(self, key, text):
        self.press(key)
        self.page.keyboard.type(text)
        self.page.keyboard.press("Escape" if key == "c" else "Enter")

    def find(self, student):
        self.type("l", student)

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def saved(self):
        self.sees("#saved", "All saved")

    def download(self, path):
        with self.page.expect_download() as download:
            self.press("d")
        download.value.save_as(path)
        return path
