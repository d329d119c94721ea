"""The feedback page and the class report."""

import base64
import json
import re

import nbformat
import pytest

from regressionlab import lessons
from regressionlab.checking import showing
from regressionlab.grading.returning import feedback, likely_copies
from tests.course import TOPIC, Course, Work

LONG = (
    r"At the minimum $\partial L / \partial b = 0$, so the residuals add up to nothing. Dividing "
    "that by the number of points leaves the mean of y on the fitted line, above the mean of x."
)
ODD = (
    "def mse(y, f):\n    total = 0\n    for i in range(len(y) - 1):\n"
    "        total += y[i] ** 2 - f[i + 1] * 3\n    return total / 7"
)
USUAL = "def mse(y, f):\n    errors = [(a - b) ** 2 for a, b in zip(y, f)]\n    return sum(errors)"
PICTURE = base64.b64encode(b"\x89PNG and so on").decode()


def with_cell(identity, source):
    return Work().add(source).change(lambda work: work.cells[-1].update(id=identity))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("pages"))
    handed_in = {
        **{f"alike{n}": Work(centroid_proof="Set the derivative to zero.") for n in range(3)},
        **{f"usual{n}": Work(mse=USUAL) for n in range(2)},
        **{f"numbered{n}": with_cell("cell-id-12", f"x = {n}") for n in range(2)},
        **{f"lecture{n}": with_cell("5f1c9b3e-aa", "print(1)") for n in range(5)},
        **{f"cell{n}": with_cell("7d02c6fe-41", f"x = {n}") for n in range(2)},
        "prose0": Work(centroid_proof=LONG),
        "prose1": Work().add(LONG.upper().replace(" ", "  "), "centroid_proof", "markdown"),
        "code0": Work(mse=ODD),
        "code1": Work(mse=ODD.replace("total = 0", "total=0  # mine")),
        "pasted": Work(centroid_proof=f"![image.png](data:image/png;base64,{PICTURE})"),
    }
    for student, work in handed_in.items():
        course.hand_in(student, work)
    course.grade()
    course.marks_before = course.marks()
    course.mark_by_hand("prose0", "centroid_proof", 2, r"Write out $\bar y$. <script>x</script>")
    with course.gradebook() as book:
        book.update_or_create_student("prose0", first_name="Zoë", last_name="<Alpha>")
    course.grade()
    return course


def test_likely_copies_come_with_their_evidence_and_look_alikes_do_not(graded):
    found = likely_copies.find(graded.assignment(), graded.known())
    assert {group: [one.what for one in shared] for group, shared in found.items()} == {
        ("cell0", "cell1"): ["an added cell with the same id, 7d02c6fe-41"],
        ("code0", "code1"): ["the same unusual wrong code for mse"],
        ("prose0", "prose1"): ["the same long answer to centroid_proof"],
    }
    report = (graded.work / "reports" / f"{TOPIC}.html").read_text("utf-8")
    assert "<strong>Zoë &lt;Alpha&gt;</strong> (prose0), <strong>prose1" in report
    assert graded.marks() == graded.marks_before


def test_feedback_has_the_name_and_typeset_text(graded):
    page = graded.feedback("prose0")
    assert "For Zoë &lt;Alpha&gt;" in page
    assert re.search("(?s)At the minimum <math.*Write out <math", page)
    assert "<script" not in page
    assert f'src="data:image/png;base64,{PICTURE}"' in graded.feedback("pasted")


def test_feedback_on_a_wrong_answer_has_the_question_and_more_than_a_no(graded):
    marks, page = graded.known()["code0"], graded.feedback("code0")
    first_hint = lessons.find("mse").hints[0]
    assert page.count("<blockquote>") == 2  # for `mse` and the blank proof, and no right answer
    assert "three scores as functions" in page and showing.inline(first_hint) in page
    notebook = json.dumps(feedback.as_notebook(graded.assignment(), "code0", marks))
    assert "three scores as functions" in notebook and first_hint in feedback.summary(marks)


def test_feedback_as_a_notebook_and_as_text(graded):
    marks = graded.known()["prose0"]
    notebook = feedback.as_notebook(graded.assignment(), "prose0", marks)
    nbformat.validate(json.loads(json.dumps(notebook)))
    text = "\n".join(cell["source"] for cell in notebook["cells"])
    assert LONG in text
    assert "Mark scheme" not in text
    for said in (text, feedback.summary(marks)):
        assert f"{marks.total:g} of" in said
        assert r"Write out $\bar y$." in said
