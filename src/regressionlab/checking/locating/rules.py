"""Rules that give small variants of one node of a syntax tree. None knows any exercise."""

import ast
import copy
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

Rule = Callable[[Any, list[str]], Iterator[Any]]
"""From a node and the function's variables to replacements: nodes, or text with `_np` for NumPy."""

_ALIKE = [
    group.split()
    for group in (
        "sum mean median max min len std var prod cumsum argmin argmax argsort sort unique",
        "max min maximum minimum abs",
        "sqrt square abs sign exp log log2 log10 floor ceil round",
        "zeros ones",
        "ones eye",
        "zeros_like ones_like",
        "any all",
        "isnan isinf isfinite",
        "allclose array_equal",
        "dot outer multiply",
        "inv pinv",
        "array vstack hstack column_stack concatenate",
        "append extend",
    )
]
_OPERATORS = (
    (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.MatMult),
    (ast.Div, ast.FloorDiv, ast.Mod),
    (ast.BitAnd, ast.BitOr),
    (ast.And, ast.Or),
)
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq), (ast.In, ast.NotIn)
_OPTIONS = "axis=0", "axis=1", "keepdims=1", "axis=1, keepdims=1", "ddof=1", "full_matrices=0"
_SORTING = "reverse=True", "key=lambda pair: pair[0]", "key=lambda pair: pair[1]"
_A_SIZE = r"len\(\w+\)|\w+\.(size|shape\[\d\])"


def but(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _with(node: Any, *pairs: tuple[Any, Any]) -> Any:
    return copy.deepcopy(node, {id(old): new for old, new in pairs})


def _others(item: Any, groups: Any) -> list[Any]:
    return [other for group in groups if item in group for other in group if other != item]


def alike(function: str) -> list[str]:
    return _others(function, _ALIKE)


def operands(node: ast.AST) -> list[Any]:
    """The values that a node works on: for `a.dot(b)`, `a` and `b`."""
    found: list[Any] = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    if isinstance(node, ast.Call):
        owner = getattr(node.func, "value", None)
        is_module = owner is None or ast.unparse(owner).split(".")[0] in ("np", "numpy", "math")
        found[:1] = [] if is_module and not isinstance(owner, ast.Call) else [owner]
    return found


def variables(node: Any, names: list[str]) -> Iterator[Any]:
    if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
        yield from (but(node, targets=[but(target, id=name)]) for name in names)
    elif isinstance(node, ast.Name | ast.Constant) and not is_assigned(node):
        yield from names
    elif isinstance(node, ast.expr) and re.fullmatch(_A_SIZE, ast.unparse(node)):
        yield from (*names, *_sizes(names))
    elif isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Name | ast.Tuple):
        yield from (f"({ast.unparse(node.value)})[{name}]" for name in names)


def exchanged(node: Any, names: list[str]) -> Iterator[Any]:
    """Two variables of one statement, each in the other's place."""
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value:
        used = [n for n in ast.walk(node.value) if isinstance(n, ast.Name) and n.id in names]
        for a, b in itertools.combinations(dict.fromkeys(use.id for use in used), 2):
            other = {a: b, b: a}
            yield _with(node, *((use, but(use, id=other.get(use.id, use.id))) for use in used))


def results_kept(node: Any, names: list[str]) -> Iterator[Any]:
    if isinstance(node, ast.Expr):
        starts = "return", *(f"{name} {op}" for name in names for op in ("=", "+="))
        yield from (f"{start} {ast.unparse(node)}" for start in starts)


def _sizes(names: list[str]) -> list[str]:
    return [size for name in names for size in (f"len({name})", f"{name}.shape[1]")]


def operators(node: Any, names: list[str]) -> Iterator[Any]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (but(node, op=op()) for op in _others(type(node.op), _OPERATORS))
    match node:
        case ast.BinOp(op=ast.Mult() | ast.BitXor(), right=ast.Constant(value=2 | 3 | 0.5)):
            yield but(node, op=ast.Pow())
        case ast.BinOp(op=ast.Pow()):
            yield from (but(node, op=ast.Mult()), f"_np.linalg.inv({ast.unparse(node.left)})")
        case ast.BinOp(op=ast.Div()):
            yield f"_np.linalg.inv({ast.unparse(node.right)}).dot({ast.unparse(node.left)})"
        case ast.BinOp(op=ast.MatMult()):
            yield f"_np.linalg.solve({ast.unparse(node.left)}, {ast.unparse(node.right)})"
        case ast.Call(func=ast.Attribute(attr="dot")):
            yield " * ".join(f"({ast.unparse(operand)})" for operand in operands(node))
        case ast.AugAssign():
            yield f"{ast.unparse(node.target)} = {ast.unparse(node.value)}"
        case ast.Assign():
            yield from (f"{ast.unparse(node)}".replace(" = ", f" {op}= ", 1) for op in "+-")


def transposes(node: Any, names: list[str]) -> Iterator[Any]:
    """One factor of a matrix product, turned round."""
    is_dot = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("dot", "matmul")
    if is_dot or (isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)):
        for factor in operands(node):
            turned = ast.copy_location(ast.Attribute(factor, "T", ast.Load()), factor)
            yield _with(node, (factor, turned))


def conditions(node: Any, names: list[str]) -> Iterator[Any]:
    if isinstance(node, ast.Compare):
        others = _others(type(node.ops[0]), _COMPARISONS)
        yield from (but(node, ops=[op(), *node.ops[1:]]) for op in others)
        yield f"_np.isnan({ast.unparse(node.left)})"
        yield f"~_np.isnan({ast.unparse(node.left)})"
    match node:
        case ast.BoolOp(values=[ast.Compare() as test, other]):  # as in `word == "a" or "b"`
            yield but(node, values=[test, but(test, comparators=[other])])


def order(node: Any, names: list[str]) -> Iterator[Any]:
    """Exchange two operands, or two steps: `sum(x) ** 2` becomes `sum(x ** 2)`."""
    inner = operands(node) if isinstance(node, ast.expr) else []
    yield from (_with(node, (a, b), (b, a)) for a, b in itertools.combinations(inner[:4], 2))
    for child in inner:
        yield from (_with(child, (leaf, _with(node, (child, leaf)))) for leaf in operands(child))


def functions(node: Any, names: list[str]) -> Iterator[Any]:
    match node:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name) as function):
            given = ", ".join(map(ast.unparse, [*operands(node), *node.keywords]))
            others = alike(name)
            if name == "sort":  # `np.sort(a)` returns what `a.sort()` does not
                others.append("sort")
            for other in dict.fromkeys(others):
                if isinstance(function, ast.Attribute) and re.fullmatch(
                    "append|extend|p?inv", other
                ):
                    yield but(node, func=but(function, attr=other))
                else:
                    yield f"{'' if other == 'len' else '_np.'}{other}({given})"


def extras(node: Any, names: list[str]) -> Iterator[Any]:
    if isinstance(node, ast.expr) and not isinstance(node, ast.Compare):
        yield from operands(node)
    for field in ("args", "keywords", "elts", "ifs"):
        if isinstance(items := getattr(node, field, None), list):
            yield from (but(node, **{field: [i for i in items if i is not x]}) for x in items)
    if isinstance(node, ast.Slice):
        yield from (but(node, lower=None), but(node, upper=None))
        yield but(node, lower=node.upper, upper=node.lower)


def numbers(node: Any, names: list[str]) -> Iterator[Any]:
    match node:
        case ast.Constant(value=bool(value)):
            yield repr(not value)
        case ast.Constant(value=int(value) | float(value)):
            # A count that starts at 0 is seldom the fault, though starting it at 1 may hide one.
            steps = (value + 1, value - 1, -value) if isinstance(value, int) else (1e-6, 1e-12)
            others = {*steps, 2 * value, 0, 1, 2} - {value} if value else ()
            yield from (*map(repr, others), "_np.inf", "-_np.inf")
        case ast.Subscript() | ast.Call() | ast.Compare():
            for zero in (n for n in ast.walk(node) if getattr(n, "value", None) == 0):
                yield from (_with(node, (zero, but(zero, value=value))) for value in (1, -1))


def options(node: Any, names: list[str]) -> Iterator[Any]:
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        sorts = _SORTING if name.endswith(("sorted", ".sort")) or name in ("min", "max") else ()
        for option in sorts or (_OPTIONS if "." in name else ()):
            added = ast.parse(f"f({option})", mode="eval").body.keywords  # type: ignore[attr-defined]
            yield but(node, keywords=node.keywords + added)


def copies(node: Any, names: list[str]) -> Iterator[Any]:
    if isinstance(node, ast.AugAssign):
        target = but(node.target, ctx=ast.Load())
        value = ast.copy_location(ast.BinOp(target, node.op, node.value), node)
        yield f"{ast.unparse(target)} = {ast.unparse(value)}"
    yield from wrapped("_np.array({}, dtype=float)")(node, names)


def wrapped(templates: str) -> Rule:
    """A rule that puts a value for `{}`, and each variable in turn for `$`."""

    def rule(node: Any, names: list[str]) -> Iterator[Any]:
        is_bare = isinstance(node, ast.stmt | ast.Constant | ast.Slice | ast.Tuple)
        if not is_bare and not is_assigned(node):
            text = f"({ast.unparse(node)})"
            for template in templates.split("; "):
                for name in names if "$" in template else [""]:
                    yield template.replace("$", name).replace("{}", text)

    return rule


def retuned(node: Any, names: list[str]) -> Iterator[Any]:
    if isinstance(node, ast.Constant) and isinstance(value := node.value, int | float):
        others = [value * factor for factor in (10, 100, 0.1, 1e-3, 1e-6)] if value else [1, -1]
        yield from (*map(repr, others), *_sizes(names))
    elif isinstance(node, ast.Name):
        yield from (*_sizes(names), "0", "1")


def exits(node: Any, names: list[str]) -> Iterator[Any]:
    if isinstance(node, ast.Break | ast.Continue | ast.Pass):
        yield from ("break", "continue")


def deletions(node: Any, names: list[str]) -> Iterator[Any]:
    yield from ["pass"] if isinstance(node, ast.stmt) else ()


def is_assigned(node: Any) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)
