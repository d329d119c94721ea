"""Exercises of 09_duplicate_hash."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from regressionlab.checking import Case, Function, Slip, Step, Value, made_by, model
from regressionlab.checking.draws import with_integers

from . import public

_ZEROS = "two rows differ only in the sign of a zero"
_SWAMPED = "a huge entry stands beside small ones"
_INFINITE = "some entries are infinite"
_CLOSE = "two values are very close, but not equal"
_SAME_HASH = "Python gives two different rows the same hash"
_RUN_TOGETHER = "two different rows have the same digits"
_LARGE = "X has 100,000 rows"


def _missing_cases(rng: Generator) -> Iterator[Case]:
    def planted(dropped: list[Any], kept: list[Any], labels: Any = None, about: str = "") -> Case:
        """Each row is given by its special entries, and is filled up with small numbers."""
        X = rng.integers(0, 9, (len(dropped) + len(kept), 3)).astype(float)
        for number, entries in enumerate(dropped + kept):
            X[number, (number + np.arange(len(entries))) % 3] = entries
        order = rng.permutation(len(X))
        y = np.array(labels or np.arange(len(X), dtype=float))[order]
        return Case(about=about, X=X[order], y=y)

    nan, inf = np.nan, np.inf
    yield planted([[-9999]], [[], []])
    yield planted([[nan]], [[], []], ["QSO", "STAR", "GALAXY"])
    yield planted([], [[0, 0, 0], [0, 0, 0]], [-9999.0, -9999.0], "only y holds −9999")
    yield planted([[nan], [-9999, nan], [nan]], [], about="every row has a missing entry")
    yield from with_integers(planted([[-9999]] * 3, [[9999], [-10_000]]), "X")
    yield planted([[nan]] * 3, [[-9998.95], [3e-8]], list("abcde"))
    yield planted([[nan, inf]], [[inf], [-inf], [inf, -inf]], about=_INFINITE)


def _keeping(is_fine: Any, X: Any, y: Any) -> tuple[Any, Any]:
    return X[is_fine.all(axis=1)], y[is_fine.all(axis=1)]


def _small_cases(rng: Generator) -> Iterator[Case]:
    a, b, c, d = np.sort(rng.choice(np.arange(1.0, 30), 4, replace=False))
    inf = np.inf
    for about, rows in (
        ("", [[a, b], [c, d]]),
        ("", [[a, b], [c, d], [a, b]]),
        ("X has one row", [[a, b]]),
        ("", [[a, b], [b, a], [a, c]]),
        ("", [[a, c], [a, d], [b, c], [b, d]]),
        ("", [[c, b], [a, d], [a, b], [a, d]]),
        ("", [[b, c], [b, c], [a, d]]),
        ("", [[a, b], [c, d], [c, d]]),
        ("", [[d, a], [d, a]]),
        ("X has one column", [[b], [a], [b], [b]]),
        ("only the last column differs", [[a, b, c, d, a, b, c], [a, b, c, d, a, b, d]]),
        (_RUN_TOGETHER, [[1.5, 11], [1.51, 1]]),
        (_SAME_HASH, [[a, b, -1], [a, b, -2]]),
        ("", [[a, b], [-a, -b], [a, -b]]),
        (_CLOSE, [[a, b], [a, b + 1e-11]]),
        (_CLOSE, [[a, 1e-30], [a, 2e-30]]),
        (_ZEROS, [[0.0, a], [b, c], [-0.0, a]]),
        (_SWAMPED, [[1e20, a], [1e20, b]]),
        (_INFINITE, [[inf, -inf, a], [a, b, c], [inf, -inf, a]]),
        (_INFINITE, [[inf, a], [inf, b]]),
    ):
        yield Case(about=about, X=np.array(rows))
    X = rng.permutation(np.array([[-1.0, 2], [0, 2], [-1, 2]])) * rng.integers(1, 9)
    yield from with_integers(Case(X=X), "X")


def _all_cases(rng: Generator) -> Iterator[Case]:
    yield from _small_cases(rng)
    for has_a_duplicate in (False, True):
        yield Case(about=_LARGE, X=made_by(public.large_table, has_a_duplicate))


_COLLIDES = "two different rows have the same probe"


def _probe_cases(rng: Generator) -> Iterator[Case]:
    # With weights (1, 2, 4), planted probes are spelled out in binary.
    v, first = np.array([1.0, 2, 4]), float(rng.integers(1, 9))
    for probes in (
        [1, 5],
        [3, 6, 3],
        [4],
        [7, 2, 0, 5],
        [2, 2, 6],
        [1, 7, 4, 7],
        [1, 2, 4],
        [3, 5, 3, 1],
    ):
        X = (np.c_[probes] // v) % 2 + first
        yield Case(X=X, v=v)
    X = np.array([[2.0, 0, 1], [5, 5, 5], [0, 1, 1]]) + first
    yield Case(about=_COLLIDES, X=X, v=v)
    yield Case(about=_CLOSE, X=np.array([[first, 0, 0], [first + 2**-32, 0, 0]]), v=v)
    X, v = np.array([[1.0, 0], [0, 1], [0, -2]]), np.array([-0.5, 0.25])
    yield Case(about=_COLLIDES, X=X * first, v=v)
    yield from with_integers(Case(X=abs(X), v=v), "X")


def _has_equal_neighbors(values: Any) -> bool:
    table = np.reshape(values, (len(values), -1))
    return bool((table[1:] == table[:-1]).all(axis=1).any())


def _twins(X: Any) -> Any:
    return (X[:, None] == X).all(axis=2)


def _every_pair(X: Any) -> Any:
    if len(X) > 1000:  # as it would in earnest, but without the wait
        raise MemoryError
    return _twins(X).sum() > len(X)


def _repeats_by(key: Callable[[Any], Any]) -> Any:
    """It takes two rows as equal when their keys are. It is spared the large tables."""
    return lambda X: len(set(map(key, X))) < len(X) if len(X) < 1000 else model.has_duplicates(X)


def _as_bits(X: Any) -> Any:
    """Rows that are equal just when those of X have the same bytes."""
    return np.column_stack([X, np.signbit(X)])


def _label_cases(rng: Generator) -> Iterator[Case]:
    """Each row is written as its group's number, and a label."""
    for table, about in (
        ("0a 0b 1a", ""),
        ("0a 1b 0a", ""),
        ("0a", "X has one row"),
        ("0a 1b 2a", ""),
        ("3a 1c 2c 3b", ""),
        ("0a 1c 0b 2a 1c 0b", ""),
        ("0a 1a 2c 0a 1b 0b 1b 0b 2c 1b 0c", ""),
        ("1b 0b 1a 1a 0b 1a 1c", ""),
        ("0a 1b 0a 2c 1b 3a 0a", ""),
        ("2c 2c 2c 2b", ""),
        ("0a 1c 0b", _ZEROS),
        ("0a 1c 0a", _ZEROS),
        ("0a 1b", _SWAMPED),
        ("0a 2b", _CLOSE),
        ("0a 1a 0b", _INFINITE),
    ):
        groups, labels = zip(*table.split(), strict=True)
        rows = np.array([[0.0, 1], [1, 0], [0, -1], [1, 1]]) * rng.integers(1, 9)
        X = rows[np.array(groups, dtype=int)]
        if about == _ZEROS:
            X[0, 0] = -0.0
        elif about == _CLOSE:
            X *= 1e-12
        elif about in (_SWAMPED, _INFINITE):
            X[:, 0] = 1e20 if about == _SWAMPED else np.inf
        names = ["STAR", "GALAXY", "QSO"] if len(X) % 2 else [0, 7, -1]
        y = np.array([names["abc".index(label)] for label in labels])
        case = Case(about=about, X=X, y=y)
        yield from with_integers(case, "X") if len(y) == 6 else [case]


def _bytes(name: str) -> Slip:
    return Slip(
        "bytes",
        "It fails only on 0.0 and −0.0, which are equal but have different bytes and print "
        "differently. Adding 0.0 to an array turns every −0.0 into 0.0.",
        answer=lambda X, *others: getattr(model, name)(_as_bits(X), *others),
        when=made_by(public.fails_only_where, _ZEROS),
    )


def _tolerance(name: str) -> Slip:
    return Slip(
        "tolerance",
        "It takes values that are very close as equal. Here equal means `==`, with no tolerance.",
        answer=lambda X, *others: getattr(model, name)(X.round(9), *others),
        when=made_by(public.fails_only_where, _CLOSE),
    )


_JOINED = Slip(
    "joined text",
    "It takes rows for equal when their entries, written one after another, give the same text. "
    "Compare the numbers themselves.",
    answer=_repeats_by(lambda row: "".join(map(str, row))),
    when=made_by(public.fails_only_where, _RUN_TOGETHER, True),
    despite=lambda case: case.about == _ZEROS,
)

_INF_MINUS_INF = Slip(
    "inf - inf",
    "It misses equal rows only when they hold infinities. Arithmetic on those can give NaN, as "
    "inf − inf does, and NaN equals nothing. Compare the entries with `==`.",
    answer=lambda X: (np.diff(X[np.lexsort(X.T)], axis=0) == 0).all(axis=1).any(),
    when=made_by(public.fails_only_where, _INFINITE, False),
)


def _mean_over_groups(X: Any, y: Any) -> Any:
    groups = np.unique(X + 0.0, axis=0, return_inverse=True)[1].ravel()
    return np.mean([model.bayes_error(X[groups == g], y[groups == g]) for g in set(groups)])


def _probe_has_duplicates_steps(X: Any, v: Any) -> Iterator[Step]:
    yield Step("each row's probe", X @ v)
    yield Step("the probes in order", np.sort(X @ v))


def _bayes_error_steps(X: Any, y: Any) -> Iterator[Step]:
    wrong = round(len(y) * model.bayes_error(X, y))
    if wrong:
        yield Step("the share of the rows that the best rule gets right", 1 - wrong / len(y))


EXERCISES = [
    Function(
        "drop_missing",
        cases=_missing_cases,
        any_length=True,
        slips=(
            Slip(
                "y unfiltered",
                "Rows have gone from X but not from y, so the labels no longer line up.",
                answer=lambda X, y: (model.drop_missing(X, y)[0], y),
            ),
            Slip(
                "nan kept",
                "A row with NaN is still there. NaN equals nothing, not even itself: "
                "use `np.isnan`.",
                answer=lambda X, y: _keeping((X != -9999) & (np.nan != X), X, y),
                when=public.keeps_a_nan,
            ),
            Slip(
                "infinite dropped",
                "It drops the rows with infinite entries too. Those are not missing, and stay.",
                answer=lambda X, y: _keeping((X != -9999) & np.isfinite(X), X, y),
            ),
        ),
        hints=(
            "Make a table of truth values that marks the missing entries. Join two tests with `|`.",
            "`.any(axis=1)` marks whole rows, and `~` reverses a mask. Use it on both arrays.",
        ),
    ),
    Function(
        "has_duplicates_pairwise",
        cases=_small_cases,
        slips=(
            Slip(
                "itself",
                "It always says True, even for a single row. Is a row compared with itself?",
                answer=lambda X: any((a == b).all() for a in X for b in X),
            ),
            _tolerance("has_duplicates_pairwise"),
            _bytes("has_duplicates_pairwise"),
            _INF_MINUS_INF,
            Slip(
                "neighbours only",
                "You compare each row with the next one alone. Its twin may be anywhere.",
                answer=_has_equal_neighbors,
            ),
        ),
        hints=(
            "Use two loops, and let the inner one cover only the rows after the outer one's.",
            "`(a == b).all()` compares two rows. Return False only once every pair has been tried.",
        ),
    ),
    Function(
        "probe_has_duplicates",
        cases=_probe_cases,
        steps=_probe_has_duplicates_steps,
        slips=(
            Slip(
                "no sort",
                "You find equal probes only when they are next to each other. Sort them first.",
                answer=lambda X, v: _has_equal_neighbors(X @ v),
            ),
            Slip(
                "compares rows",
                "You compare the rows themselves. This function should trust the probe, even "
                "where the probe is wrong.",
                answer=lambda X, v: _twins(X).sum() > len(X),
            ),
            _tolerance("probe_has_duplicates"),
        ),
        hints=(
            "`np.sort` returns the sorted array. `.sort()` returns `None`.",
            "`s[1:]` and `s[:-1]` line every value up with the one before it.",
        ),
    ),
    Value(
        "fool_the_probe",
        accepts=public.fools_the_probe,
        remark=public.the_two_probes,
        slips=(
            Slip(
                "equal rows",
                "These rows are equal as floats, so the probe is right about them. "
                "Find two that differ.",
                answer=[[1, 2], [1, 2]],
                when=public.are_equal_rows,
            ),
            Slip(
                "on paper",
                "These probes are equal on paper, but the two sums round differently: print them "
                "and see. Try another pair, or make the rounding work for you.",
                answer=[[7, 0], [0, 3 + 1e-14]],
                when=public.are_equal_on_paper,
            ),
        ),
        hints=(
            "A float keeps about 16 significant digits. Try `1e17 + 1 == 1e17` in a new cell.",
            "Let the rows share one entry that is so large that the other gets lost in the sum.",
        ),
    ),
    Function(
        "has_duplicates",
        cases=_all_cases,
        slips=(
            Slip(
                "quadratic",
                "It is right on small tables, but 100,000 rows make 5 billion pairs. "
                "Hash or sort the rows instead of comparing every pair.",
                answer=_every_pair,
                when=public.ran_out_on_a_large_table,
                raises=("MemoryError",),
            ),
            _bytes("has_duplicates"),
            _tolerance("has_duplicates"),
            Slip(
                "trusts the hash",
                "Two different rows can share a hash: in Python, -1 and -2 do. Equal hashes only "
                "make rows suspects, so compare the rows themselves.",
                answer=_repeats_by(lambda row: hash(tuple(row))),
                when=made_by(public.fails_only_where, _SAME_HASH, True),
            ),
            Slip(
                "trusts the probe",
                "It takes different rows for equal where a huge entry swamps the others, as in a "
                "probe. Equal probes only make rows suspects: compare the rows themselves.",
                answer=lambda X: _has_equal_neighbors(np.sort(X @ np.cos(np.arange(X.shape[1])))),
                when=made_by(public.fails_only_where, _SWAMPED, True),
                despite=lambda case: case.about == _INFINITE or 0 < abs(case.X[:9]).min() < 1e-20,
            ),
            Slip(
                "sorts each column",
                "Sorting along axis 0 sorts each column by itself, which tears the rows apart.",
                answer=lambda X: _has_equal_neighbors(np.sort(X, axis=0)),
            ),
            Slip(
                "row sums",
                "Rows with the same sum are taken as equal, but (1, 2) is not (2, 1).",
                answer=lambda X: _has_equal_neighbors(np.sort(X.sum(axis=1))),
            ),
            _INF_MINUS_INF,
            _JOINED,
        ),
        hints=(
            "A Python `set` hashes its items and then compares them exactly.",
            "A row cannot go into a set, but `tuple(row)` can. How large is the set afterwards?",
        ),
    ),
    Function(
        "is_functional",
        cases=_label_cases,
        slips=(
            Slip(
                "any duplicate",
                "You take every duplicate as a conflict. Equal rows with equal labels are fine.",
                answer=lambda X, y: _twins(X).sum() == len(X),
            ),
            Slip(
                "converse",
                "You ask that equal labels have equal rows. Many different rows may share a "
                "label. The conflict is one row with two labels.",
                answer=lambda X, y: _twins(X)[y[:, None] == y].all(),
            ),
            _bytes("is_functional"),
            _tolerance("is_functional"),
        ),
        hints=(
            "Keep a dictionary from `tuple(row)` to the first label seen with that row.",
            "There is a conflict when a row is in the dictionary with a different label.",
        ),
    ),
    Function(
        "bayes_error",
        cases=_label_cases,
        steps=_bayes_error_steps,
        slips=(
            Slip(
                "all in conflict",
                "You count every row of a group whose labels disagree. A classifier can still "
                "get the group's commonest label right.",
                answer=lambda X, y: (_twins(X) & (y[:, None] != y)).any(axis=1).mean(),
            ),
            Slip(
                "count",
                "That is the number of rows that must be wrong. Return their share of all rows.",
                answer=lambda X, y: len(y) * model.bayes_error(X, y),
            ),
            _bytes("bayes_error"),
            _tolerance("bayes_error"),
            Slip(
                "first label",
                "You count the labels that differ from their group's first. The best answer for "
                "a group is its commonest label, wherever that stands.",
                answer=lambda X, y: np.mean(y != y[_twins(X).argmax(axis=1)]),
            ),
            Slip(
                "mean over groups",
                "You average the groups' error rates, so a group of one row counts as much as a "
                "large one. Count rows.",
                answer=_mean_over_groups,
            ),
        ),
        hints=(
            "Group the labels by `tuple(row)`, in a dictionary of lists.",
            "In each group, all but the commonest label are errors. `collections.Counter` counts.",
        ),
    ),
]
