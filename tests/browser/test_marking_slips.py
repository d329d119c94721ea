"""Ways in which a marker's hand, or an answer's form, must not change a mark."""

import pytest
from playwright.sync_api import expect

from tests.conftest import need_grading

need_grading()

from tests.browser import marker  # noqa: E402
from tests.course import FILENAME, TOPIC, Course, Work  # noqa: E402
from tests.grading import test_marking as marking  # noqa: E402
from tests.grading.test_marking import MSE, PROOF, SUM, command  # noqa: E402

WIDE = "$" + " = ".join(rf"\sum_i (y_i - w x_i - b)_{{{n}}}" for n in range(12)) + r" = \omega$"
SAME = "Set the derivative to zero."


def named(name, work):
    return work.add(f"Name: {name}", kind="markdown").change(
        lambda work: work.cells.insert(0, work.cells.pop())
    )


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Each test marks students of its own."""
    course = Course(tmp_path_factory.mktemp("slips"))
    marking.edit_proof(course, "**Mark scheme.**", "**Mark scheme.** -1 for a lost sign.")
    plain = ["deducted", "clashed", "twice", "full", "cleared", "typing", "bonus", "mouse"]
    for student in plain:
        course.hand_in(student, Work(centroid_proof=f"The proof of {student}."))
    for number in range(4):
        course.hand_in(f"coder{number}", Work(mse=SUM))
    course.hand_in("inline", Work(centroid_proof=WIDE))
    course.hand_in("displayed", Work(centroid_proof=f"${WIDE}$"))
    course.hand_in("named1", named("Ada One", Work(centroid_proof=SAME)))
    course.hand_in("named2", named("Bo Two", Work(centroid_proof=SAME)))
    in_the_title = Work(centroid_proof=SAME)
    in_the_title.cells[0].source = f"Name: Cy Three\n\n{in_the_title.cells[0].source}"
    course.hand_in("named3", in_the_title)
    linked = Work(centroid_proof="![proof](photos/my%20proof.jpg)")
    course.hand_in("linked", {FILENAME: linked, "my proof.jpg": marking.photograph(0)})
    course.grade()
    with marker.serving(course, "--as", "Grace") as (_, course.url):
        yield course


@pytest.fixture
def page(browser, served):
    with browser.new_context() as context:
        page = marker.Marker(context, served.url)
        page.context = context
        yield page
        assert page.errors == []


def mark_of(course, page, student, key=PROOF):
    page.saved()
    return course.known()[student].marks[key]


def assistants_marks(course, page, tmp_path, student, *keys, comment=""):
    own = marker.Marker(page.context, (course.work / f"marking/{TOPIC}-Ana.html").as_uri())
    own.find(student)
    own.sees("#given", "Waiting for a mark")
    own.press(*keys)
    if comment:
        own.type("c", comment)
    return own.download(tmp_path / "ana.json")


@pytest.mark.parametrize("width", [1280, 420])
@pytest.mark.parametrize("student", ["inline", "displayed"])
def test_all_of_a_long_formula_is_on_screen(page, student, width):
    page.page.set_viewport_size({"width": width, "height": 900})
    page.find(student)
    expect(page.page.locator("#answer mi", has_text="ω")).to_be_in_viewport(ratio=1)
    assert page.page.eval_on_selector("#answer", "it => it.scrollWidth <= it.clientWidth")


def test_unticking_a_deduction_leaves_the_mark_as_it_was(served, page):
    page.find("deducted")
    for before, deducted in ((), 2), (("2",), 0), (("x", "s", "2", "Enter"), 1):
        page.press(*before)
        score = mark_of(served, page, "deducted").score
        page.press("1")
        assert mark_of(served, page, "deducted").score == deducted
        page.page.reload()
        page.find("deducted")
        page.press("1")
        assert mark_of(served, page, "deducted").score == score


def test_taking_an_assistants_mark_keeps_the_instructors_comment(served, page, tmp_path):
    command(served, "--split", "Ana")
    returned = assistants_marks(served, page, tmp_path, "clashed", "2", comment="From Ana.")
    page.find("clashed")
    page.press("2", "3")
    page.type("c", "From Grace.")
    page.saved()
    command(served, "--merge", returned, status=1)
    page.page.reload()
    page.find("clashed")
    page.press("y")
    mark = mark_of(served, page, "clashed")
    assert (mark.score, mark.comment, mark.is_disputed) == (1, "From Grace.\n\nFrom Ana.", False)


def test_a_double_click_marks_one_answer(served, page):
    def marked():
        return {s for s, own in served.known().items() if own.marks[PROOF].manual is not None}

    before = marked()
    page.find("twice")
    page.page.wait_for_load_state("networkidle")
    page.page.get_by_role("button", name="Full marks").dblclick(delay=60)
    page.saved()
    assert marked() - before == {"twice"}


def test_full_marks_stay_full(served, page):
    page.find("full")
    page.press("f")
    for worth in ("2", "0.5", "1"):
        page.press("e")
        page.page.get_by_label("Worth").nth(1).fill(worth)
        page.page.keyboard.press("Enter")
        expect(page.page.locator("#rubric")).to_be_hidden()
        page.find("full")
        expect(page.page.locator("#score")).to_have_value("3")
        served.command("export", TOPIC)
        assert "3 / 3" in served.feedback("full") and "the rest of" not in served.feedback("full")


def test_cleared_marks_wait_for_the_same_assistant_again(served, page, tmp_path):
    for keys, score in (("2",), 1), (("2", "3"), 2):
        command(served, "--split", "Ana")
        command(served, "--merge", assistants_marks(served, page, tmp_path, "cleared", *keys))
        assert served.known()["cleared"].marks[PROOF].score == score
        page.page.reload()
        page.find("cleared")
        page.press("x")
        assert mark_of(served, page, "cleared").score is None


def test_students_with_the_same_wrong_code_can_be_marked_apart(served, page):
    page.press("q")
    page.sees("#who", "4 students")
    page.press("g")
    page.find("coder2")
    page.type("s", ".5")
    scores = [mark_of(served, page, f"coder{number}", MSE).score for number in range(4)]
    assert scores == [0, 0, 0.5, 0]


def test_enter_starts_a_line_of_the_comment(served, page):
    page.find("typing")
    page.type("c", "Good start.\nFix the 2 signs of x.")
    mark = mark_of(served, page, "typing")
    assert (mark.comment, mark.score) == ("Good start.\nFix the 2 signs of x.", None)


def test_a_name_at_the_top_is_no_part_of_the_proof(page):
    page.find("named1")
    page.sees("#who", "3 students with the same answer")
    assert page.page.locator("#answer").text_content().count("Ada") == 0


def test_a_picture_that_was_handed_in_is_shown_where_it_is_linked(served, page):
    page.find("linked")
    picture = page.page.locator("#answer img")
    expect(picture).to_be_visible()
    assert picture.evaluate("it => [it.naturalWidth, it.alt]") == [2000, "proof"]
    assert "not shown" not in page.answer() + served.feedback("linked")


def test_a_bonus_from_the_formgrader_is_shown(served, page):
    served.mark_by_hand("bonus", "centroid_proof", 3)
    marking.give_bonus(served, "bonus", 0.5)
    page.page.reload()
    page.find("bonus")
    page.sees("#given", "Bonus from the formgrader: +0.5, which makes 3.5")


@pytest.mark.parametrize("width", [1280, 420])
def test_a_mouse_alone_will_do(served, page, width):
    def click(name):
        pressed = page.page.get_by_role("button", name=name).first
        expect(pressed).to_be_in_viewport()
        pressed.click()

    def find(student):
        click("List")
        page.page.locator("#search").fill(student)
        page.page.locator("#found button").first.click()

    page.page.set_viewport_size({"width": width, "height": 740})
    find("mouse")
    page.page.locator(".item").nth(1).click()
    for name, score in ("Clear", None), ("Undo", 1), ("Redo", None):
        click(name)
        assert mark_of(served, page, "mouse").score == score
        expect(page.page.get_by_text("The proof of mouse.")).to_be_in_viewport(ratio=1)
    find("linked")
    click("Turn")
    expect(page.page.locator("#answer img")).to_have_css("rotate", "90deg")
    expect(page.page.locator("#answer img")).to_be_in_viewport(ratio=0.9)
