"""A throw-away lesson, as an instructor might write one, with the litter of writing it."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

TOPIC = "12_houses"
FILES = {
    "houses.csv": "area,price\n50,110\n80,170\n120,250\n",
    "files/rates.csv": "rate\n0.03\n",
    "data.py": """\
from pathlib import Path
from regressionlab import datasets
__all__ = ["rates"]
def rates():
    return datasets.table(Path(__file__).parent / "files" / "rates.csv")
""",
    "files/high_resolution.csv": "rate\n0.0312\n",
    "drawing.py": "def prices(rng):\n    return rng.uniform(1, 9, 4)  # a private module\n",
    # `mse` is also the name of an exercise in 01_least_squares, where it means something else.
    "checks.py": """\
from regressionlab.checking import Case, Function, Slip, Value
from .drawing import prices

def _cases(rng):
    for y in (prices(rng), prices(rng)):
        yield Case(y=y)

EXERCISES = [
    Function(
        "mse",
        cases=_cases,
        slips=(Slip("root", "That is its root.", answer=lambda y: y.std()),),
        hints=("Guess the mean price.",),
    ),
    Value("dearest", hints=("Look at the prices.",)),
]
""",
    "explorers.py": """\
import numpy as np
from regressionlab.explorers.canvas import Canvas, panel
from regressionlab.explorers.controls import slider
__all__ = ["street"]
def street(mse):
    canvas = Canvas("The error of guessing the mean price.", panel("x", (0, 9), "y", (0, 9)))
    yours = canvas.answers(mse=mse)
    def update(top):
        return f"Your error is {yours.call(mse, np.array([0, top])):g}."
    canvas.show(update, top=slider("top", 0, 8, 1, 4))
""",
}
SOLUTIONS = {
    "mse": "def mse(y):\n    ### BEGIN SOLUTION\n"
    "    return np.mean((y - np.mean(y)) ** 2)  # around the mean price\n    ### END SOLUTION",
    "dearest": "### BEGIN SOLUTION\ndearest = houses[:, 1].max()  # the top\n### END SOLUTION",
}
PRIVATE = "a private remark that no student should ever read"
LITTER = (
    *("notes.txt", "marks.csv", "scratch.py", ".hidden", "files/.hidden", "README.md", "answers"),
    *("old/houses.csv", "data/scratch.py", "houses.html"),
)
PUBLIC = {*FILES} - {"checks.py", "drawing.py"}
SECRETS = (PRIVATE, "a private module", "y.std()", "around the mean", "# the top", "sold by area")


def role(name, **role):
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    return {"nbgrader": plain | {"grade_id": name, "schema_version": 3} | role}


def master(names=tuple(SOLUTIONS)):
    cells = [
        new_markdown_cell("# Houses"),
        new_code_cell(
            "import numpy as np\n\nfrom regressionlab import datasets, explorers, hint\n\n"
            '# The answers are in marks.csv, as "README.md" says.\n'
            'houses = np.loadtxt("houses.csv", delimiter=",", skiprows=1)\n'
            "rate = datasets.rates().rate[0]"
        ),
    ]
    for name in names:
        check = f'from regressionlab import check\n\ncheck("{name}", {name})'
        cells.append(new_code_cell(SOLUTIONS[name], metadata=role(name, solution=True)))
        cells.append(new_code_cell(check, metadata=role(f"check-{name}", grade=True, points=2)))
    why = "=== BEGIN SOLUTION ===\n\nLarger houses cost more because land is sold by area.\n\n"
    why += "**Mark scheme.** 1 mark for land.\n\n=== END SOLUTION ==="
    cells.append(new_markdown_cell(why, metadata=role("why", grade=True, solution=True, points=1)))
    cells.append(new_code_cell("explorers.street(mse)"))
    cells.append(new_code_cell("from regressionlab import progress\n\nprogress()"))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def litter(folder):
    """What gathers in any lesson's folder, copies of its master too."""
    (master,) = (path for path in folder.glob("*.ipynb") if path.stem in folder.name)
    copies = (
        f"{master.stem}-Copy1.ipynb",
        f"{master.name}.bak",
        f".ipynb_checkpoints/{master.name}",
    )
    files = dict.fromkeys(copies, master.read_text("utf-8")) | dict.fromkeys(LITTER, PRIVATE)
    files["Untitled.ipynb"] = nbformat.writes(new_notebook(cells=[new_code_cell(f"# {PRIVATE}")]))
    _write(folder, files)


def write(parent, topic=TOPIC):
    _write(folder := parent / "houses", FILES | {"houses.ipynb": nbformat.writes(master())})
    litter(folder)
    return folder.rename(parent / topic)


def _write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")


def solve(notebook, **answers):
    """Fill in a student's copy with the model answers, or with these."""
    for cell in notebook.cells:
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        cell.source = (SOLUTIONS | answers).get(name, cell.source)
    return notebook


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
