"""Edit a function's syntax tree in one small way after another, the likeliest first."""

import ast
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from regressionlab.checking.locating import rules
from regressionlab.checking.locating.rules import Rule, but, is_assigned, operands

Editor = Callable[[Any], Iterator[list[Any]]]
"""Changes a tree in place, gives the nodes that it changed, and undoes that before the next."""
Usable = Callable[[Any], dict[str, int]]

_ASIDE = ("print(", "display(", "plt.", "assert ", "raise ", "import ", "from ", "'", '"')


def _variables(function: Any) -> dict[str, int]:
    """Each variable that an edit may use, with the line on which it first gets a value."""
    # A count of steps, put in place of a size, would make an array too large to be worth trying.
    counts = re.findall(r"(\w+) ?= ?(?:\d{4}|\d+ \*\*|int\(\d)", ast.unparse(function))
    bound = [
        (node.lineno, node.arg if isinstance(node, ast.arg) else node.id)
        for node in ast.walk(function)
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and is_assigned(node))
    ]
    return {name: line for line, name in sorted(bound)[::-1] if name not in ("_", *counts)}


def _unused(function: Any) -> dict[str, int]:
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    read = {name.id for name in names if not is_assigned(name)}
    return {name: line for name, line in _variables(function).items() if name not in read}


def _replacing(rule: Rule, usable: Usable = _variables) -> Editor:
    """Apply a rule to each node, and also to its copies: those on one line, and on the next."""

    def editor(function: Any) -> Iterator[list[Any]]:
        copies, variables = defaultdict(list), usable(function)
        for holder, key in _places(function, "body"):
            copies[ast.dump(holder[key])].append((holder, key, holder[key]))
        for group in copies.values():
            lines = itertools.groupby(group, lambda place: place[2].lineno)
            by_line = [list(same) for _, same in lines]
            sets = [[place] for place in group] + [same for same in by_line if same[1:]]
            pairs = itertools.pairwise(by_line)
            sets += [a + b for a, b in pairs if b[0][2].lineno - a[0][2].lineno < 3]
            node = group[-1][2]
            names = [name for name, line in variables.items() if line <= node.end_lineno + 1]
            for new in rule(node, names):
                with suppress(SyntaxError):
                    if isinstance(new, str):
                        statement: Any = ast.parse(new).body[0]
                        ast.increment_lineno(statement, node.lineno - 1)
                        new = statement if isinstance(node, ast.stmt) else statement.value
                    for places in sets:
                        for holder, key, _ in places:
                            holder[key] = new
                        yield [old for _, _, old in places]
                        for holder, key, old in places:
                            holder[key] = old

    return editor


def _twice(first: Rule, second: Rule, usable: Usable = _variables) -> Editor:
    """Two edits on one line."""

    def editor(function: Any) -> Iterator[list[Any]]:
        for nodes in _replacing(first, usable)(function):
            for more in _replacing(second, usable)(function):
                if len({node.lineno for node in (*nodes, *more)}) == 1:
                    yield nodes

    return editor


def _reuses(function: Any) -> Iterator[list[Any]]:
    """Do to a variable what is done to it elsewhere."""
    uses = defaultdict(set)
    for node in ast.walk(function):
        for operand in operands(node) if isinstance(node, ast.expr) else ():
            uses[getattr(operand, "id", "")].add(ast.unparse(node))
    return _replacing(lambda node, _: iter(sorted(uses[getattr(node, "id", "?")])))(function)


def _places(node: Any, only: str = "") -> Iterator[tuple[Any, Any]]:
    """Where each statement and value under a node is kept, as a container and a key."""
    for field, value in ast.iter_fields(node):
        holder: Any = value if isinstance(value, list) else vars(node)
        for key in range(len(value)) if holder is value else [field]:
            child = holder[key]
            if not isinstance(child, ast.AST) or field != (only or field) or _is_aside(child):
                continue
            if field == "func":
                yield from _places(child) if len(operands(node)) > len(node.args) else ()
                continue
            if isinstance(child, ast.expr | ast.stmt):
                yield holder, key
            yield from _places(child)


def _is_aside(node: ast.AST) -> bool:
    return isinstance(node, ast.stmt) and ast.unparse(node).startswith(_ASIDE)


def _blocks(function: Any) -> list[list[ast.stmt]]:
    found = (vars(node).get(name) for node in ast.walk(function) for name in ("body", "orelse"))
    return [block for block in found if block and isinstance(block, list)]


def _moves(function: Any) -> Iterator[list[Any]]:
    """Put a statement somewhere else, or run an assignment once more somewhere else."""
    for block in _blocks(function):
        for place, statement in enumerate(list(block)):
            blank = ast.copy_location(ast.Pass(), statement)
            options = [(blank, statement), *((statement, part) for part in _assignments(statement))]
            for stays, goes in () if _is_aside(statement) else options:
                block[place] = stays
                for target in _blocks(function):
                    # In one block, to move any other kind is to move or drop its neighbours.
                    if target is block and (hasattr(goes, "body") or type(goes) is ast.Return):
                        continue
                    for at in range(len(target) + 1):
                        target.insert(at, goes)
                        yield [statement]
                        del target[at]
            block[place] = statement


def _exchanges(function: Any) -> Iterator[list[Any]]:
    """Exchange two statements of a branch and its alternative."""
    for fork in [node for node in ast.walk(function) if isinstance(node, ast.If)]:
        for i, j in itertools.product(range(len(fork.body)), range(len(fork.orelse))):
            pair = [fork.body[i], fork.orelse[j]]
            fork.orelse[j], fork.body[i] = pair
            yield pair
            fork.body[i], fork.orelse[j] = pair


def _setting(field: str, changes: list[tuple[Any, Any]], quoted: list[Any]) -> Iterator[list[Any]]:
    """Change one field of several nodes at once."""
    before = [(node, getattr(node, field)) for node, _ in changes]
    for node, value in changes:
        setattr(node, field, value)
    yield quoted
    for node, value in before:
        setattr(node, field, value)


def _across_lines(function: Any) -> Iterator[list[Any]]:
    """One slip that shows on two lines: constants in each other's place, or a wrong method."""
    for pair in itertools.combinations(ast.walk(function), 2):
        match pair:
            case ast.Constant(value=int(a)) as one, ast.Constant(value=int(b)) as other:
                if a != b and type(a) is type(b) and one.lineno != other.lineno:
                    yield from _setting("value", [(one, b), (other, a)], [one, other])
            case ast.Attribute(attr=a), ast.Attribute(attr=b) if a == b:
                for name in rules.alike(a):
                    yield from _setting("attr", [(node, name) for node in pair], [*pair])


def _renamings(function: Any) -> Iterator[list[Any]]:
    """From an assignment on, let its variable be another one, or a new one."""
    names, variables = [n for n in ast.walk(function) if type(n) is ast.Name], _variables(function)
    for statement in [node for node in ast.walk(function) if isinstance(node, ast.Assign)]:
        targets = [n for n in ast.walk(statement) if type(n) is ast.Name and is_assigned(n)]
        own, last = {target.id for target in targets}, statement.end_lineno or 0
        uses = targets + [name for name in names if name.id in own and name.lineno > last]
        for other in sorted(variables.keys() - own) if len(own) == 1 else ():
            yield from _setting("id", [(use, other) for use in uses], [statement])
        if any(variables.get(name, last) < statement.lineno for name in own):
            yield from _setting("id", [(use, f"{use.id}_new") for use in uses], [statement])


def _insertions(function: Any, usable: Usable = _variables) -> Iterator[list[Any]]:
    """Add an update at either end of a loop or a branch. The statement beside it is quoted."""
    assigned = [n for n in ast.walk(function) if is_assigned(n) and type(n) is not ast.Tuple]
    updates = [f"= {name}" for name in usable(function)]
    updates += ["= 0", "+= 1"] if usable is _variables else []
    lines = [*map(" ".join, itertools.product(dict.fromkeys(map(ast.unparse, assigned)), updates))]
    for name, kind in re.findall(r"(\w+) = (\[\]|set\(\))", ast.unparse(function)):
        lines += [f"{name}.{'append' if kind == '[]' else 'add'}({v})" for v in usable(function)]
    for line in lines:
        statement = ast.parse(line).body[0]
        for block in _blocks(function)[1:]:
            for at, neighbor in ((len(block), block[-1]), (0, block[0])):
                block.insert(at, statement)
                yield [neighbor]
                del block[at]


def _fresh_lists(function: Any) -> Iterator[list[Any]]:
    """Begin with an empty list in place of a global one that the function fills."""
    known = {"np", "numpy", *_variables(function)}
    for node in list(ast.walk(function)) if isinstance(function.body, list) else ():
        match node:
            case ast.Attribute(value=ast.Name(id=name), attr="append") if name not in known:
                known.add(name)
                function.body.insert(0, ast.parse(f"{name} = []").body[0])
                yield [node]
                del function.body[0]


def _assignments(statement: Any) -> list[Any]:
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)):
            pairs = zip(names, values, strict=False)
            return [but(statement, targets=[name], value=value) for name, value in pairs]
    return [statement] if isinstance(statement, ast.Assign) else []


def _adding(subject: str, templates: str) -> tuple[str, Editor]:
    return subject, _replacing(rules.wrapped(templates))


WHOLE, PARTS = "whether it belongs there at all", "whether every part of it belongs"
_BESIDE = "what else must be done beside it"
_SIGNS, _SHAPES, _MISSING = "its signs and operators", "its shapes and axes", "what it leaves out"
TIERS: list[list[tuple[str, Editor]]] = [
    [(WHOLE, _replacing(rules.deletions))],
    [
        # The kinds with the fewest edits come first, in case time runs out.
        ("its list, which still holds what earlier calls put in it", _fresh_lists),
        ("which branch it is in", _exchanges),
        ("which way round its matrices are", _replacing(rules.transposes)),
        ("its numbers", _replacing(rules.numbers)),
        ("its comparison", _replacing(rules.conditions)),
        ("the options of its calls", _replacing(rules.options)),
        ("the functions that it calls", _replacing(rules.functions)),
        ("what becomes of its result", _replacing(rules.results_kept)),
        ("the variables that it uses", _replacing(rules.exchanged)),
        ("what runs after it", _replacing(rules.exits)),
        ("whether its array is shared, or holds integers", _replacing(rules.copies)),
        (_SIGNS, _replacing(rules.operators)),
        _adding(_SIGNS, "-{}"),
        ("its brackets, and the order of its parts", _replacing(rules.order)),
        ("the variables that it uses", _replacing(rules.variables)),
        (PARTS, _replacing(rules.extras)),
        ("when it runs, and how often", _moves),
    ],
    [
        ("what these lines have in common, and how they differ", _across_lines),
        ("the variable that it sets", _renamings),
        (_BESIDE, lambda function: _insertions(function, _unused)),
        ("the variables that it uses", _twice(rules.variables, rules.variables, _unused)),
    ],
    [
        ("what another line does and this one does not", _reuses),
        ("its numbers and sizes", _replacing(rules.retuned)),
        _adding("whether it is off by one", "{} + 1; {} - 1"),
        _adding(_MISSING, "2 * {}; {} / 2; {} / len($); {} * len($)"),
        _adding(_SHAPES, "{}.T; {}[:, None]; {}.ravel(); {}[0]; {}[-1]; _np.diag({})"),
        _adding(_MISSING, "{} ** 2; 1 / {}; 1 - {}; _np.logical_not({}); abs({}); _np.sqrt({})"),
        _adding(
            _MISSING, "_np.sum({}); _np.mean({}); _np.sort({}); _np.unique({}); len({}); tuple({})"
        ),
        _adding("which way it runs", "{}[::-1]"),
    ],
    [(_BESIDE, _insertions)],
    [
        _adding(_MISSING, "{} * $"),
        _adding(_MISSING, "{}[$]"),
        _adding(_MISSING, "_np.log({}); _np.exp({}); 1 / (1 + _np.exp(-{})); _np.linalg.inv({})"),
        _adding(_MISSING, "{} - _np.mean({}, 0); _np.maximum({}, 0); {} * _np.eye($.shape[1])"),
        *(_adding(_MISSING, template) for template in ("{} / $", "{} + $", "{} - $", "$ ** 2")),
        _adding(_MISSING, "$[{}]; {}[:$]"),
    ],
    [
        ("the variables that it uses", _twice(rules.variables, rules.variables)),
        (_SIGNS, _twice(rules.operators, rules.operators)),
        (_SIGNS, _twice(rules.operators, rules.wrapped("-{}"))),
    ],
]
"""What to look at, and the edits that suggest it. The more an edit adds, the more easily it makes
up for a fault on another line, so a tier is tried only if those before it mend nothing."""
