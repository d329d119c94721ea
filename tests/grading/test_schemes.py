"""Mark schemes, as instructors write them."""

import pytest

from regressionlab.grading.gradebook import schemes
from tests import masters

TWO = [("the idea", 2), ("the algebra", 0.5)]


@pytest.mark.parametrize(
    "scheme",
    [
        "**Mark scheme.** 2 marks for the idea. 0.5 for the algebra.",
        "**Mark scheme**: Two marks for the\nidea; ½ for the algebra",
        "Marking scheme: 2 points for the idea, and half a point for the algebra.",
        "### Rubric (2.5 points)\n\n- 2 marks: the idea\n- 0,5 marks: the algebra\n",
        "**Mark scheme**\n1. the idea (2 marks)\n2. the algebra [0.5]",
        "Rubric:\n* (2 pts) the idea\n* **.5 pt** the algebra",
        "Rubric:\nthe idea: 2\nthe algebra – 1/2 point",
        "Rubric:\n\n| Step | Marks |\n|---|---|\n| the idea | 2 |\n| the algebra | 0.5 |",
        "=== BEGIN MARK SCHEME ===\n+2 for the idea\n0.5 - the algebra\n=== END MARK SCHEME ===",
    ],
)
def test_the_ways_to_write_one(scheme):
    model = f"=== BEGIN SOLUTION ===\n\nA proof.\n\n{scheme}\n\n=== END SOLUTION ==="
    assert schemes.read(model, 2.5) == schemes.Scheme("A proof.", TWO, "")


def test_a_scheme_in_comments():
    model = "plot(x)\n### BEGIN MARK SCHEME\n# 2 for the idea\n# 0.5 for the algebra\n"
    read = schemes.read(model + "### END MARK SCHEME", 2.5, is_code=True)
    assert read == schemes.Scheme("plot(x)", TWO, "")


def test_advice_is_no_item_and_each_is_spelled_out():
    scheme = "1 for $a. B$, e.g. This. 1 for each side. No mark for 2. $c$ earns 1. −1 for a slip."
    read = schemes.read(f"**Mark scheme.** {scheme}", 3)
    sides = [("the first side", 1), ("the second side", 1)]
    assert read.items == [("$a. B$, e.g. This", 1), *sides, ("a slip", -1)]
    assert read.advice == "No mark for 2. $c$ earns 1."


def test_a_list_with_no_numbers_shares_the_points():
    read = schemes.read("Rubric: Be kind.\n- the idea\n- the algebra.", 3)
    assert (read.items, read.advice) == ([("the idea", 1.5), ("the algebra", 1.5)], "Be kind.")


def test_no_scheme():
    text = "Rubrics aside, 1 for all.\n- a list"
    assert schemes.read(text, 3) == schemes.Scheme(text, [], "")


def test_each_lessons_items_add_up_to_its_points():
    cells = [
        cell
        for path in masters.ROOT.glob("notebooks/*/*.ipynb")
        for cell in masters.read(path.parent.name).cells
        if masters.grading(cell).get("grade") and masters.grading(cell).get("solution")
    ]
    assert cells
    for cell in cells:
        points = masters.grading(cell)["points"]
        items = schemes.read(cell.source, points).items
        assert len(items) > 1 and sum(worth for _, worth in items) == points, cell.source
