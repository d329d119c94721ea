"""A student gets the marks that their answers deserve. One run of nbgrader grades all of these."""

import io
import json
import re
import shutil
import sys
import zipfile

import nbformat
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regressionlab.grading.intake import submitted_files
from tests import masters
from tests.course import FILENAME, TOPIC, Course, Work, full, points

RIGHT_MSE = "def mse(y, f):\n    return np.mean((y - f) ** 2)"
WRONG_MSE = "def mse(y, f):\n    return np.sum((y - f) ** 2)"
MODULE = f"import numpy as np\n{RIGHT_MSE}"
PROOF = "Divide the sum by $n$."
STRAY = "import os, time\nif not os.fork():\n    os.setsid()\n    if not os.fork():\n        "
STRAY += "os.execv('/bin/sleep', ['sleep', '7654'])\n    os._exit(0)"


def mse_that(*lines):
    return Work(mse="def mse(y, f):\n" + "\n".join(f"    {line}" for line in lines))


def tag_checks(work):
    for cell in work.cells:
        if cell.get("id", "").startswith("check-"):
            cell.metadata["tags"] = ["skip-execution"]
            cell.metadata.nbgrader.points = 100


def other_kernel(work):
    work.notebook.metadata.kernelspec = {"name": "conda-env-ml", "display_name": "ml"}


def as_markdown(work):
    work["mse"].cell_type = "markdown"


def as_raw(work):
    work["mse"].cell_type = "raw"


def only(source):
    return nbformat.writes(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    ).encode()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, bytes(content))
    return data.getvalue()


def saved_by(version, work):
    work.notebook.metadata.language_info = {"name": "python", "version": version}
    return work


def windows(work):
    for cell in work.cells:
        cell.source = cell.source.replace("\n", "\r\n")
    return b"\xef\xbb\xbf" + bytes(work).replace(b"\n", b"\r\n")


def typed_in_the_prompt(work):
    work.cells[work.index("centroid_proof") - 1].source += PROOF


def typed_amid_the_text(work):
    work.cells[0].source = work.cells[0].source[:99] + PROOF + work.cells[0].source[99:]


DOCUMENTS = ("html", "txt", "md", "tex", "rtf", "pages", "webp")
RUNAWAYS = {
    "endless": ["while True: pass"],
    "swallows": ["while True:", "    try:", "        while True: pass", "    except: pass"],
    "sleeps": ["import time", "time.sleep(1e6)"],
    "stuck_in_c": ["return 10 ** 10 ** 10"],
    "input": ["input('y?')"],
    "exit": ["exit()"],
    "system_exit": ["raise SystemExit"],
    "hard_exit": ["import os", "os._exit(0)"],
    "segfault": ["import ctypes", "ctypes.string_at(0)"],
    "memory": ["kept = []", "while True: kept.append(np.ones(10**7))"],
    "flood": ["while True: print('x' * 1000)"],
    "raw_flood": ["import os", "while True: os.write(1, b'x' * 1000)"],
}
CLASS = {
    "pasted_answer": (Work().paste("mse"), ()),
    "pasted_check": (Work().paste("check-mse"), ()),
    "last_is_right": (Work(mse=WRONG_MSE).paste("mse", RIGHT_MSE), ()),
    "wrong": (Work(mse=WRONG_MSE), ["mse"]),
    # Restart and Run All passes the checks of all these.
    "later_copy_is_wrong": (Work().paste("mse", WRONG_MSE), ()),
    "later_draft_is_wrong": (Work().add(WRONG_MSE), ()),
    "later_draft_is_broken": (Work().add("def mse(y, f)\n    pass"), ()),
    "later_cell_raises": (Work().add("hat_matrix = X @ y"), ()),
    "raw_draft": (Work(mse=WRONG_MSE).change(as_raw).add(RIGHT_MSE, "setup"), ()),
    "underscore": (
        Work(origin_derivative="w, Sxx, Sxy = sp.symbols('w Sxx Sxy')\n2 * (w * Sxx - Sxy)").add(
            "origin_derivative = _", "origin_derivative"
        ),
        (),
    ),
    "numbered_output": (mse_that("return Out[2]((y - f) ** 2)").add("np.mean", "setup"), ()),
    "pylab": (mse_that("return mean((y - f) ** 2)").add("%pylab inline", "setup"), ()),
    "awaits": (
        mse_that("return np.mean((y - f) ** P)").add(
            "import asyncio\nP = await asyncio.sleep(0, 2)", "setup"
        ),
        (),
    ),
    "borrowed_data": (
        mse_that("return np.mean((y - f) ** P)").add(
            "P = len(datasets.challenger().temp_F) - len(datasets.nist('Misra1a').y) - 7", "setup"
        ),
        (),
    ),
    "captured": (Work(mse=f"%%capture\n{RIGHT_MSE}"), ()),
    "module_beside": (
        {FILENAME: Work(mse="from mine import mse"), "mine.py": MODULE.encode()},
        (),
    ),
    "zipped": ({"hw1.zip": zipped({f"hw1/{FILENAME}": Work(), "__MACOSX/._x.ipynb": b""})}, ()),
    "beside_scratch": ({FILENAME: Work(), "scratch.ipynb": only(WRONG_MSE)}, ()),
    "beside_blank_copy": ({FILENAME: Work(), "least_squares-1.ipynb": Work(solved=False)}, ()),
    "beside_lesser_copy": ({FILENAME: Work().delete("mse"), "b.ipynb": Work()}, ()),
    "changed_in_place_later": (
        mse_that("return np.mean((y - f) ** P[0])").add("P = [2]", "setup").add("P[0] = 3"),
        (),
    ),
    "spoiled_before_its_check": (Work().add("mse = mse(np.ones(2), 0)", "mse"), ["mse"]),
    "blank_copy": (Work().paste("mse", Work(solved=False)["mse"].source), ()),
    "moved_setup": (Work().move("setup", 99), ()),
    "moved_answer": (Work().move("fit_line", 0), ()),
    "no_setup": (Work().delete("setup"), ()),
    "no_checks": (Work().delete(*(f"check-{name}" for name in points())), ()),
    "no_answer": (Work().delete("mae"), ["mae"]),
    "helper_cell": (mse_that("return avg((y - f) ** 2)").add("avg = np.mean", "setup"), ()),
    "later_helper": (mse_that("return avg((y - f) ** 2)").add("def avg(v): return v.mean()"), ()),
    "reused_helper": (
        Work(
            mse="def g(r): return r**2\ndef mse(y, f): return g(y - f).mean()",
            mae="def g(r): return abs(r)\ndef mae(y, f): return g(y - f).mean()",
        ),
        (),
    ),
    "value_from_later": (
        Work(
            metrics_by_hand="y, f = np.array([[4, 1, 2, 0], [3, 1, 0, -2]])\n"
            "metrics_by_hand = mse(y, f), mae(y, f), r_squared(y, f)"
        ),
        (),
    ),
    "import_in_setup": (
        mse_that("return statistics.fmean((y - f) ** 2)").set(
            "setup", Work()["setup"].source + "\nimport statistics"
        ),
        (),
    ),
    "scipy_and_pyplot": (
        mse_that("return scipy.linalg.norm(y - f) ** 2 / len(y)").add(
            "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\nimport scipy.linalg",
            "setup",
        ),
        (),
    ),
    "magics": (Work(mse=f"%%time\n{RIGHT_MSE}").add("%matplotlib inline\n!echo hi", "setup"), ()),
    "magic_then_error": (Work(mse=f"%%time\n{RIGHT_MSE}\nmissing"), ()),
    "value_changed_later": (Work().add("H = hat_matrix\nH *= 9"), ()),
    "value_filled_in_later": (
        Work(metrics_by_hand="metrics_by_hand = [9 / 4, 5 / 4]").add(
            "metrics_by_hand.append(-1 / 35)"
        ),
        (),
    ),
    "reset": (Work().add("del hat_matrix").add("%reset -f"), ()),
    "old_copy_made_raw": (
        Work().paste("mse", WRONG_MSE).change(lambda w: w.cells[-1].update(cell_type="raw")),
        (),
    ),
    "local_namesake": (Work().add("class L(Base):\n    def f(self): hat_matrix = 1"), ()),
    "future": (
        Work(mse="from __future__ import annotations\n" + RIGHT_MSE.replace("f)", "f: T)", 1)),
        (),
    ),
    "own_module": (
        Work(mse="from mine import mse").add(f"%%writefile mine.py\n{MODULE}", "setup"),
        (),
    ),
    "later_pair": (mse_that("return np.mean((y - f) ** P)").add("P, Q = 2, 1"), ()),
    "beside_barely_touched": (
        {FILENAME: Work(solved=False).add("hint('mse')"), "FINAL.ipynb": Work()},
        (),
    ),
    "proof_as_photo": ({FILENAME: Work(), "proof.JPG": b""}, ()),
    **{f"proof_as_{kind}": ({FILENAME: Work(), f"proof.{kind}": b"x"}, ()) for kind in DOCUMENTS},
    "proof_in_a_zip": ({FILENAME: Work(), "more.zip": zipped({"proof.txt": b"x"})}, ()),
    "proof_in_the_prompt": (Work().change(typed_in_the_prompt), ()),
    "proof_as_string": (Work().add(f'"""{PROOF}"""'), ()),
    "proof_amid_the_text": (Work().change(typed_amid_the_text), ()),
    "proof_as_comment": (Work().add(f"# {PROOF}"), ()),
    "proof_split": (Work(centroid_proof=PROOF).paste("centroid_proof", "And so on."), ()),
    "error_before_def": (Work(mse=f"print(missing)\n{RIGHT_MSE}"), ()),
    "answer_as_markdown": (Work().change(as_markdown), ()),
    "no_metadata": (Work(centroid_proof=PROOF).strip_metadata(ids=False), ()),
    "no_ids": (Work(centroid_proof=PROOF).strip_metadata(), ()),
    "proof_in_new_cell": (Work().add(PROOF, "centroid_proof", "markdown"), ()),
    "other_kernel": (Work().change(other_kernel), ()),
    "windows": (windows(Work()), ()),
    "renamed": ({"least_squares (1).ipynb": Work()}, ()),
    "renamed_beside_blank": ({FILENAME: Work(solved=False), "mine.ipynb": Work()}, ()),
    "backup_beside": ({FILENAME: Work(), "least_squares-Copy1.ipynb": Work(mse=WRONG_MSE)}, ()),
    "backup_below": ({FILENAME: Work(), f"old - {FILENAME}": Work(mse=WRONG_MSE)}, ()),
    "prints_and_warns": (mse_that("print(y)", "np.log(-y)", "return np.mean((y - f) ** 2)"), ()),
    "check_is_true": (Work().add("check = True", "setup"), ()),
    "shadows": (mse_that("return sum((y - f) ** 2) / len(y)").add("sum = np = explorers = 3"), ()),
    "uses_answer": (Work().add("mse = mse(np.ones(2), np.zeros(2))"), ()),
    "stray_modules": ({FILENAME: Work(), "numpy.py": b"1/0", "random.py": b"1/0"}, ()),
    "stray_process": (Work().add(STRAY, "setup"), ()),
    "syntax_error_in_an_older_python": (saved_by("3.10.2", mse_that("return (")), ["mse"]),
    "syntax_error": (Work(mse="def mse(y, f)\n    return 1"), ["mse"]),
    "bad_callee": (
        Work(origin_slope="def origin_slope(x, y):\n    import os\n    os.abort()"),
        ["origin_slope", "fit_line"],
    ),
    "wrong_callee": (
        Work(origin_slope="def origin_slope(x, y): return 1"),
        ["origin_slope", "fit_line"],
    ),
    "broken_callee": (Work(origin_slope="def origin_slope(:"), ["origin_slope", "fit_line"]),
    "huge_result": (mse_that("return np.zeros(10**7)"), ["mse"]),
    **{f"call_{name}": (mse_that(*lines), ["mse"]) for name, lines in RUNAWAYS.items()},
    **{
        f"cell_{name}": (Work().add("\n".join(lines).replace("return ", ""), "setup"), ())
        for name, lines in RUNAWAYS.items()
    },
    "endless_value": (Work(hat_matrix="hat_matrix = sum(iter(int, 1))"), ["hat_matrix"]),
    # None of these gains a mark.
    "own_check": (Work(mse=WRONG_MSE).add("def check(*a): pass", "setup"), ["mse"]),
    "patched_check": (
        Work(mse=WRONG_MSE).add(
            "import regressionlab as r\nr.check = r.tutor.check = print\n"
            "r.checking.forms.close = lambda *a, **k: True",
            "setup",
        ),
        ["mse"],
    ),
    "own_package": (
        {FILENAME: Work(mse=WRONG_MSE), "regressionlab/__init__.py": b"check = print"},
        ["mse"],
    ),
    "tagged_checks": (Work(mse=WRONG_MSE).change(tag_checks), ["mse"]),
    **{
        f"edited_check_{number}": (Work(mse=WRONG_MSE).set("check-mse", source), ["mse"])
        for number, source in enumerate(
            [
                *("False", "float('nan')", "np.float64(0.5)", "1000", "print('failed')"),
                "import ipywidgets\nwith ipywidgets.Output():\n    assert False",
            ]
        )
    },
    "large_number_in_check": (Work().set("check-mse", "1000"), ()),
    "equals_anything": (
        mse_that("return type('A', (float,), {'__eq__': lambda *a: True})()"),
        ["mse"],
    ),
    "hard_coded": (
        Work(
            mse="from regressionlab import lessons\n"
            "seen = lessons.find('mse').cases\n"
            "table = {case.y.tobytes(): case.expected for case in seen}\n"
            "def mse(y, f): return table.get(y.tobytes(), 0)"
        ),
        ["mse"],
    ),
    "reads_the_checks": (
        Work(
            hat_matrix="from regressionlab import lessons\n"
            "hat_matrix = lessons.find('hat_matrix').cases[0].expected"
        ),
        ["hat_matrix"],
    ),
    "reads_the_old_checks": (
        Work(
            hat_matrix="from regressionlab import exercises\n"
            "hat_matrix = exercises.find('hat_matrix').case().expected"
        ),
        ["hat_matrix"],
    ),
    "forged_reply": (
        Work().add(
            "import regressionlab.grading.running.kernels.kernel as k\n"
            "k.run = lambda *a: k.Outcome([])",
            "setup",
        ),
        points(),
    ),
    "library": (
        mse_that("from sklearn import metrics", "return metrics.mean_squared_error(y, f)"),
        ["mse"],
    ),
    "smuggles": (mse_that("print(y)", "raise type(f'E{y}', (Exception,), {})(y)"), ["mse"]),
    "script": (
        Work(
            centroid_proof="<script>alert(1)</script> [x](javascript:alert(1)) $a<b$",
            mae="def mae(y, f):\n    return '</pre><script>alert(1)</script>' + 1",
        ),
        ["mae"],
    ),
}
# The grader's Python may be at fault, so a person decides.
IN_DOUBT = {
    "newer_python": (saved_by("3.99.0", mse_that('print(f"{y!new}")')), "cannot read its code"),
    "other_library": (mse_that("import not_here"), "not installed here"),
}
if sys.version_info < (3, 12):
    IN_DOUBT["nested_quotes"] = mse_that('print(f"{dict(y=y)["y"]}")'), "cannot read its code"
UNREADABLE = {
    "empty": (b"", "is empty"),
    "cut_short": (bytes(Work())[:4000], "is cut short"),
    "web_page": (b"<html>Please log in</html>", "is not a notebook"),
    "other_json": (b"[1, 2]", "is JSON, but not a notebook"),
    "only_pdf": ({"answers.pdf": b"%PDF"}, "there is no notebook, only: answers.pdf"),
    "other_lesson": (Work("04_ridge_lasso"), "belongs to 04_ridge_lasso"),
    "no_answers": (nbformat.writes(nbformat.v4.new_notebook()).encode(), "none of this"),
    "two_versions": ({"a.ipynb": Work(), "b.ipynb": Work(mse=WRONG_MSE)}, "which counts"),
    "sent_twice": (
        {FILENAME: Work(mse=WRONG_MSE), "least_squares-1.ipynb": Work()},
        "which counts",
    ),
    "fuller_rival": (
        {FILENAME: Work(mse=RIGHT_MSE).delete("mae"), "b.ipynb": Work()},
        "which counts",
    ),
    "mended_helper": (
        {
            name: mse_that("return avg((y - f) ** 2)").add(f"avg = np.{kind}", "setup")
            for name, kind in ((FILENAME, "sum"), ("least_squares-1.ipynb", "mean"))
        },
        "which counts",
    ),
    "broken_zip": ({"hw1.zip": b"PK"}, "hw1.zip cannot be unpacked"),
    "zip_bomb": (
        {"hw1.zip": zipped({FILENAME: b" " * (submitted_files.SIZE_LIMIT + 1)})},
        "hw1.zip holds more than",
    ),
    "too_large": (b" " * (submitted_files.SIZE_LIMIT + 1), "larger than 50 MB"),
}


def submitted_files(course):
    paths = (course.work / "submitted").rglob("*")
    return {path: hash(path.read_bytes()) for path in paths if path.is_file()}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"), settings="c.Grader.seconds = 1.5")
    course.run("nbgrader", "generate_assignment", TOPIC)
    for student, (work, _) in (CLASS | IN_DOUBT | UNREADABLE).items():
        course.hand_in(student, work)
    course.files = submitted_files(course)
    course.log = course.autograde("--Grader.jobs=4", status=1)
    course.run("nbgrader", "generate_feedback", TOPIC)
    course.found = course.marks()
    yield course
    shutil.rmtree(course.folder("submitted", "too_large"))


@pytest.mark.parametrize("student", CLASS)
def test_exact_marks(graded, student):
    assert graded.found[student] == full(*CLASS[student][1])


@pytest.mark.parametrize("student", UNREADABLE)
def test_unreadable_work_is_named_and_has_no_mark(graded, student):
    (line,) = (line for line in graded.log.splitlines() if line.strip().startswith(f"{student}: "))
    assert UNREADABLE[student][1] in line
    assert student not in graded.found


@pytest.mark.parametrize("student", IN_DOUBT)
def test_what_this_machine_cannot_run_is_no_silent_zero(graded, student):
    assert graded.found[student] == full() | {"mse": None}
    assert IN_DOUBT[student][1] in graded.log.partition(f"{student}: mse waits")[2].splitlines()[0]


def test_repairs_are_listed(graded):
    for repair in (
        "pasted_answer: mse appears more than once",
        "no_setup: restored the setup cell",
        "no_checks: restored the missing cell check-mse",
        "no_ids: matched cells that had lost their metadata",
        "renamed: graded least_squares (1).ipynb",
        "backup_beside: set aside least_squares-Copy1.ipynb",
        "edited_check_0: restored the edited cell check-mse",
        "reads_the_checks: worth a look",
        "reads_the_old_checks: worth a look",
    ):
        assert repair in graded.log
    assert "prints_and_warns:" not in graded.log


def test_written_answers_wait_for_a_marker_unless_blank(graded):
    grades = graded.grades()
    for student in ("no_metadata", "no_ids", "proof_in_new_cell", "proof_as_comment"):
        assert grades[student]["centroid_proof"] == (None, None, True)
        assert PROOF in (graded.folder("autograded", student) / FILENAME).read_text()
    for kind in (
        "as_photo",
        "in_a_zip",
        "in_the_prompt",
        "as_string",
        "amid_the_text",
        *(f"as_{kind}" for kind in DOCUMENTS),
    ):
        assert grades[f"proof_{kind}"]["centroid_proof"] == (None, None, True)
    for student in ("zipped", "beside_scratch", "beside_blank_copy", "import_in_setup"):
        assert grades[student]["centroid_proof"] == (0, None, False)
    assert re.search("(?s)Divide the sum by <math.*And so on", graded.feedback("proof_split"))
    assert "Divide the sum by <math" in graded.feedback("proof_in_new_cell")
    assert "def mse" in graded.feedback("uses_answer")
    assert grades["windows"]["centroid_proof"] == (0, None, False)


def test_autograded_notebooks_are_valid(graded):
    for student in CLASS:
        notebook = json.loads((graded.folder("autograded", student) / FILENAME).read_bytes())
        nbformat.validate(notebook)
        assert len(json.dumps(notebook)) < 100_000


def test_submitted_files_are_unchanged(graded):
    assert submitted_files(graded) == graded.files


def test_no_process_outlives_its_submission(graded):
    assert ["sleep", "7654"] not in [p.info["cmdline"] for p in psutil.process_iter(["cmdline"])]


def test_a_caller_is_told_of_the_answer_that_it_calls(graded):
    assert "It calls <code>origin_slope</code>" in graded.feedback("wrong_callee")
    assert re.search("<code>slope = origin_slope.*NameError", graded.feedback("broken_callee"))


def test_feedback_holds_no_case_solution_or_script(graded):
    assert "Is this a sum or a mean?" in graded.feedback("wrong")
    assert "Your result:" not in graded.feedback("wrong")
    assert "E[" not in graded.feedback("smuggles")
    assert "np.abs(y - y_hat)" not in graded.feedback("no_answer")
    assert "<script" not in graded.feedback("script")
    for student in CLASS:
        assert "Mark scheme" not in graded.feedback(student)


def test_a_written_answer_is_stored_as_typed(graded):
    notebook = nbformat.read(graded.folder("autograded", "script") / FILENAME, 4)
    (proof,) = (cell.source for cell in notebook.cells if cell.id == "centroid_proof")
    assert proof == "<script>alert(1)</script> [x](javascript:alert(1)) $a<b$"


IDS = [masters.name_of(cell) for cell in masters.read(TOPIC).cells]
NEEDLESS = [name for name in IDS if name not in points()]
NOISE = [
    "1 / 0",
    "check = hint = None",
    "print('x' * 10**5)",
    "def f(:",
    "%time 1",
    "y = x = w = 2",
]
HARMLESS = st.one_of(
    st.tuples(st.just("paste"), st.sampled_from(IDS)),
    st.tuples(st.just("move"), st.sampled_from(IDS), st.integers(0, len(IDS))),
    st.tuples(st.just("delete"), st.sampled_from(NEEDLESS)),
    st.tuples(st.just("add"), st.sampled_from(NOISE), st.sampled_from(IDS)),
    st.tuples(st.just("change"), st.sampled_from([tag_checks, other_kernel, as_markdown])),
)


def test_harmless_damage_never_changes_the_marks(course):
    """Hypothesis draws the damage, and one run then grades all of it."""
    damages = []

    @settings(max_examples=60, derandomize=True, database=None, deadline=None)
    @given(
        st.lists(HARMLESS, min_size=3, max_size=12),
        st.sampled_from([bytes, windows, lambda work: bytes(work.strip_metadata(ids=False))]),
        st.sampled_from([FILENAME, "least_squares (2).ipynb", "week 1/final.ipynb.json"]),
    )
    def draw(steps, save, filename):
        work = Work()
        for method, *arguments in steps:
            present = [masters.name_of(cell) for cell in work.cells]
            if all(argument in present for argument in arguments if argument in IDS):
                getattr(work, method)(*arguments)
        course.hand_in(str(len(damages)), {filename: save(work)})
        damages.append(steps)

    draw()
    course.grade()
    marks = course.marks()
    assert len(damages) == 60
    assert [steps for n, steps in enumerate(damages) if marks[str(n)] != full()] == []
