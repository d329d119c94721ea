"""The marking page and an assistant's file, by keyboard, in a browser."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.conftest import need_grading

need_grading()

from tests.browser import lab, marker  # noqa: E402
from tests.course import AUTO, FILENAME, TOPIC, Work  # noqa: E402
from tests.grading.test_marking import PROOF, SUM, command  # noqa: E402
from tests.grading.test_rendering import HOSTILE  # noqa: E402

DOT = "def mse(y, f):\n    return (y - f) @ (y - f)"
FIRST = "1 for this, 2 for that"


@pytest.fixture
def context(browser):
    with browser.new_context() as opened:
        yield opened


def test_a_class_is_marked_through_a_crash_and_two_assistants(context, course, tmp_path):
    proofs = {f"s{n}": f"Proof {max(n, 1)}, of $x_{max(n, 1)}$." for n in range(10)}
    for student, proof in proofs.items():
        code = {"s0": {"mse": SUM}, "s2": {"mse": DOT}}.get(student, {})
        course.hand_in(student, Work(centroid_proof=proof, **code))
    course.grade()
    scores, markers = {}, {}

    def give(page, score, *keys, by="Grace"):
        """Press the keys on whichever answer is on screen, and note whose it was."""
        shown = re.search(r"Proof \d", page.answer())[0]
        page.press(*keys)
        for student in (s for s, proof in proofs.items() if proof.startswith(shown)):
            scores[student], markers[student] = score, by
        return student

    with marker.serving(course, "--as", "Grace") as (server, url):
        page = marker.Marker(context, url)
        page.sees("#who", "2 students with the same answer")
        assert not re.search(r"\bs\d", page.page.inner_text("body"))
        page.press("n")
        page.sees("#who", "s0, s1")
        page.type("c", FIRST)
        give(page, 1.5, "1", "3", "Enter")  # the first item is about to be halved
        page.press("0", "u", "r", "1")
        second = give(page, 1, "2", "Enter")
        page.saved()
        page.page.wait_for_load_state("networkidle")
        server.kill()
        server.wait()
        give(page, 3, "f")
        page.sees("#trouble", "Not saved: 1 mark")
        page.page.close()

    with marker.serving(course, "--as", "Grace") as (server, url):
        page = marker.Marker(context, url)
        page.sees("#question", "centroid_proof: 6 to mark")
        page.type("e", "0.5")
        page.sees("#said", "has reached 3 students")
        page.type("s", "7")
        page.sees("#said", "from 0 to 3")
        page.page.keyboard.type("1,25\n")
        page.press("c", "t", "h", "a", "ArrowDown", "Enter")
        typed = give(page, 1.25, "Enter")
        page.press("q")
        page.sees("#who", "2 students with the same slip")
        page.type("s", ".5")
        page.type("c", "A mean.")
        page.saved()

        command(course, "--split", "Ana")
        command(course, "--split", "Ben")
        ana, ben = (course.work / "marking" / f"{TOPIC}-{n}.html" for n in ("Ana", "Ben"))
        context.set_offline(True)
        own = marker.Marker(context, ana.as_uri())
        give(own, 0, "0", by="Ana")
        give(own, 1, "2", "Enter", by="Ana")
        own.page.reload()
        disputed = give(own, 3, "s", "3", "Enter", by="Ana")
        files = [own.download(tmp_path / "ana.json")]
        assert own.requests == [ana.as_uri()] * 2
        own = marker.Marker(context, ben.as_uri())
        own.press("ArrowRight", "ArrowRight")
        assert give(own, 2, "2", "3", "Enter", by="Ben") == disputed
        give(own, 0.5, "1", "Enter", by="Ben")
        give(own, 1, "3", "Enter", by="Ben")
        files.append(own.download(tmp_path / "ben.json"))
        context.set_offline(False)

        said = command(course, "--merge", *files, status=1)
        assert f"Clash: {disputed}, {PROOF}: Ben gave 2, and 3 from Ana stands." in said
        assert said.count("Clash") == 1 and course.totals()[disputed] == AUTO + 3
        page.page.reload()
        page.sees("#offers", "Ben gave this answer 2 of 3")
        assert lab.serious_faults(page.page) == []
        page.press("y")
        page.sees("#answer", "Nothing waits")
        page.saved()
        assert "Next: regressionlab export" in command(course, "--merge", *files)
        assert page.errors == own.errors == []

    exported = course.exported("regressionlab", "export", TOPIC, "--to=grades.csv")
    lost = {"s0": 0.5, "s2": 0.5}
    assert {student: float(score) for student, score in exported.items()} == {
        student: AUTO + scores[student] - lost.get(student, 0) for student in proofs
    }
    known = course.known()
    assert {student: known[student].marks[PROOF].marker for student in proofs} == markers
    commented = {student for student in proofs if known[student].marks[PROOF].comment == FIRST}
    assert commented == {"s0", "s1", second, typed}


def test_odd_answers_are_harmless_and_a_changed_one_takes_one_key(context, course):
    Image.new("RGB", (300, 400)).save(photograph := io.BytesIO(), "jpeg")
    work = Work(centroid_proof="\n\n".join(["$$" + "x + " * 90 + "y$$", *HOSTILE]))
    files = {"ada.jpg": photograph.getvalue(), "ada.html": "\n".join(HOSTILE).encode()}
    course.hand_in("ada", {FILENAME: work.add("An afterthought.", kind="markdown")} | files)
    course.hand_in("bo", Work(centroid_proof="A first try."))
    course.grade()
    with marker.serving(course) as (_, url):
        address = url.split("?")[0]
        for response in context.request.get(address), context.request.post(f"{address}sheet"):
            assert response.status == 403
        page = marker.Marker(context, url)
        page.find("ada")
        page.sees("#answer", "<script>document.title='ran'</script>")
        assert "An afterthought." not in page.answer()
        page.press("o")
        assert "An afterthought." in page.answer() and "ada" not in page.answer()
        assert page.page.locator("#answer img").evaluate("image => image.naturalWidth") == 300
        for scheme, width, key in ("light", 1280, "?"), ("dark", 360, "e"), ("light", 360, "l"):
            page.page.emulate_media(color_scheme=scheme)
            page.page.set_viewport_size({"width": width, "height": 720})
            assert page.page.evaluate("document.documentElement.scrollWidth") == width
            for part in ("answer", "items", "model"):
                expect(page.page.locator(f"#{part}")).to_be_in_viewport()
            for pressed in (key, "Escape"):
                page.press(pressed)
                assert lab.serious_faults(page.page) == []
        assert page.page.title() != "ran"
        assert all(re.match(f"{address}(sheet|answer)?\\?token", asked) for asked in page.requests)

        page.find("bo")
        page.press("1", "2")
        page.type("c", "Nearly.")
        page.saved()
        course.hand_in("bo", Work(centroid_proof="A second try."))
        course.grade()
        page.page.evaluate("dispatchEvent(new Event('focus'))")
        page.sees("#offers", "Earlier it had 2 of 3")
        assert "A second try." in page.answer() and course.totals()["bo"] is None
        for key, total in ("y", AUTO + 2), ("u", None), ("Shift+U", AUTO + 2):
            page.press(key)
            page.saved()
            assert course.totals()["bo"] == total
        assert course.known()["bo"].marks[PROOF].comment.strip() == "Nearly."
        assert page.errors == []
