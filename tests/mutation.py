"""Test the checks by mutation: `python -m tests.mutation [--slips] [NAME ...]`.

Each model solution is changed in one place at a time. A mutant that passes its check on any of
three draws is a fault if it fails on any of ten, or differs from the model on resampled rows.
Six of the ten are the draws that students get, and grading draws its own in the same way.
`--slips` also lists each mutant that is told of a slip, for you to see whether that is true.
"""

import ast
import copy
import sys
from collections import Counter
from dataclasses import replace

import numpy as np

from regressionlab import lessons
from regressionlab.checking import Case, limits, run, try_answer
from regressionlab.checking.forms import conform, to_three_digits
from tests import masters

SWAPS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitOr: [ast.BitAnd],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.LtE],
}
NAMES = {"sum": "mean", "mean": "sum", "max": "min", "min": "max", "any": "all", "all": "any"}
NAMES |= {"median": "mean", "std": "var", "zeros": "ones", "maximum": "minimum", "Max": "Min"}


def variants(node):
    """Changed copies of one node. An `axis` is a constant like any other."""

    def but(**fields):
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp():
            yield from (but(op=op()) for op in SWAPS.get(type(node.op), []))
            yield but(left=node.right, right=node.left)
        case ast.BoolOp() | ast.AugAssign():
            yield from (but(op=op()) for op in SWAPS.get(type(node.op), []))
        case ast.Compare():
            yield from (but(ops=[op()]) for op in SWAPS.get(type(node.ops[0]), []))
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool()):
            yield but(value=not node.value)
        case ast.Constant(value=int() | float()):
            yield from (but(value=v) for v in {node.value + 1, node.value - 1, node.value * 2})
        case ast.Call(args=[first, second, *rest]):
            yield but(args=[second, first, *rest])
        case ast.Tuple(elts=[first, second, *rest]):
            yield but(elts=[second, first, *rest])
        case ast.Attribute(attr="T"):
            yield node.value
        case ast.Attribute(attr=name) if name in NAMES:
            yield but(attr=NAMES[name])
        case ast.Name(id=name) if name in NAMES:
            yield but(id=NAMES[name])


def mutants(source):
    tree = ast.parse(source)
    original, found = ast.unparse(tree), set()
    for node in list(ast.walk(tree)):
        for changed in variants(node):
            found.add(ast.unparse(copy.deepcopy(tree, {id(node): changed})))
    return sorted(found - {original})


# Those whose inputs stay well posed, with one right result, whichever rows they hold.
RESAMPLED = {"best_epoch", "cross_entropy", "mae", "mse", "ridge_fit", "split_score"}
RESAMPLED |= {"drop_missing", "probe_has_duplicates", "is_functional", "bayes_error"}
RESAMPLED |= {"has_duplicates", "has_duplicates_pairwise"}


def resampled(cases, rng):
    """The cases with their rows drawn again, which brings ties and duplicates."""
    for case in cases:
        rows = len(next(iter(case.inputs.values())))
        if 1 < rows < 100:
            picks = rng.integers(0, rows, rows + 2)
            by_row = {"X", "x", "y", "y_hat", "p", "errors"} & set(case.inputs)
            yield Case(case.expected, **case.inputs | {k: case.inputs[k][picks] for k in by_row})


def differs(model, mutant, draws):
    """Is a mutant that passed on one of `draws` wrong all the same?"""
    key = draws[0]
    if key.kind == "choice" or (key.kind == "value" and key.accepts):
        return False  # any example, or any spelling of the pick, is right
    if key.kind == "value":
        return not np.all(to_three_digits(mutant, model))
    if not all(try_answer(draw, mutant).right for draw in draws):
        return True
    if key.name not in RESAMPLED:
        return False
    every_case = [case for draw in draws for case in draw.cases]
    key = replace(key, cases=list(resampled(every_case, np.random.default_rng(0))), slips=[])
    for case, right in zip(key.cases, run(key.task(), model).results, strict=True):
        case.expected = conform(right, case.expected, key.any_length)
    return not try_answer(key, mutant).right


def fate(name, solutions, source, draws):
    """What became of a mutant, and the slip that it was told of."""
    scope = dict(solutions)
    try:
        exec(source, scope)
    except Exception:
        return "did not run", ""
    mutant, limits.SECONDS = scope[name], 1
    for key in draws[:3]:
        if (verdict := try_answer(key, mutant)).right:
            limits.SECONDS = 20
            is_wrong = differs(solutions[name], mutant, draws)
            return "WRONGLY PASSED" if is_wrong else "gave the same results", ""
    return "failed their check", verdict.slip


def main(names, shows_slips):
    tally = Counter()
    for topic, lesson in lessons.installed().items():
        for name in lesson.exercises:
            if names and name not in names:
                continue
            model = ast.unparse(ast.parse(masters.answer_cells(masters.read(topic))[name].source))
            draws = masters.keys(topic, name)
            for source in mutants(model):
                end, slip = fate(name, masters.solutions(topic), source, draws)
                tally[end] += 1
                changed = [
                    line.strip() for line in source.split("\n") if line not in model.split("\n")
                ]
                if end == "WRONGLY PASSED" or (slip and shows_slips):
                    print(f"{name}, {slip or end}: {' '.join(changed)}", flush=True)
    print(", ".join(f"{count} {end}" for end, count in tally.most_common()))
    return tally["WRONGLY PASSED"]


if __name__ == "__main__":
    names = set(sys.argv[1:]) - {"--slips"}
    if unknown := names - set(masters.NAMES):
        sys.exit(f"There is no exercise called {min(unknown)!r}.")
    sys.exit(main(names, "--slips" in sys.argv) > 0)
