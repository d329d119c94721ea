import statistics

import numpy as np

from tests.answers import bug, right, slip, wrong

right("split_scores_by_hand", [5.0, 5, 7, 5], np.array([[5, 5, 7, 5]]))
wrong("split_scores_by_hand", (5, 5, 5, 5))


@right("split_score")
def score(x, y, t, total=sum):
    left, right = [], []
    for xi, yi in zip(x.tolist(), y.tolist(), strict=True):
        (left if xi <= t else right).append(yi)
    sides = [(side, statistics.median(side)) for side in (left, right) if side]
    return sum(total([abs(v - middle) for v in side]) for side, middle in sides)


right(
    "split_score", lambda x, y, t: sum(abs(y[m] - np.median(y[m])).sum() for m in (x <= t, x > t))
)
slip("split_score", "empty side", lambda x, y, t: score(x, y, t) if min(x) <= t < max(x) else 0)
wrong("split_score", lambda x, y, t: score(np.sort(x), y, t))
wrong("split_score", lambda x, y, t: score(x, y, t + 1e-6))
wrong("split_score", lambda x, y, t: score(x, y, t, total=lambda gaps: sum(set(gaps))))


def gaps(x):
    x = sorted(set(x))
    return [(x[i] + x[i + 1]) / 2 for i in range(len(x) - 1)]


@right("best_split")
def last_best(x, y):
    return min(sorted(set(x))[-2::-1], key=lambda t: score(x, y, t))


right("best_split", lambda x, y: gaps(x)[np.argmin([score(x, y, t) for t in gaps(x)])])
wrong("best_split", lambda x, y: (last_best(x, y), 0.0))


def split_by(**options):
    return lambda x, y: min(gaps(x), key=lambda t: score(x, y, t, **options))


right("best_split", lambda x, y: min((1e9, 0), *((score(x, y, t), t) for t in gaps(x)))[1])
slip("best_split", "integers", lambda x, y: np.array(split_by()(x, y), dtype=x.dtype))
wrong("best_split", split_by(total=max), lambda x, y: gaps(x)[len(gaps(x)) // 2])
wrong(
    "best_split",
    lambda x, y: min(np.linspace(min(x), max(x), 12)[:-1], key=lambda t: score(x, y, t)),
)
wrong("best_split", lambda x, y: min((999_999, np.nan), *((score(x, y, t), t) for t in gaps(x)))[1])


def cutting_between_rows(order):
    """It is right only when the x differ, since it may part equal ones."""

    def best_split(x, y):
        x, y = x[order(x, y)], y[order(x, y)]
        last = min(range(len(x) - 1), key=lambda row: score(np.arange(len(x)), y, row))
        return (x[last] + x[last + 1]) / 2

    return best_split


wrong("best_split", cutting_between_rows(lambda x, y: np.argsort(x)))
wrong("best_split", cutting_between_rows(lambda x, y: np.lexsort([y, x])))


@right("grow_tree")
def level_by_level(x, y, depth, best=last_best):
    cuts, groups = [], [(x, y)]
    for _ in range(depth):
        splits = [(a, b, best(a, b)) for a, b in groups if len(set(a)) > 1]
        cuts += [t for _, _, t in splits]
        groups = [(a[m], b[m]) for a, b, t in splits for m in (a <= t, a > t)]
    return cuts


right("grow_tree", lambda x, y, depth: np.sort(level_by_level(x, y, depth, split_by())))
right("grow_tree", lambda *inputs: np.array(level_by_level(*inputs)) + 1e-9)
wrong("grow_tree", lambda x, y, depth: level_by_level(x, y, depth and 9))
wrong("grow_tree", lambda x, y, depth: [])
wrong("grow_tree", lambda x, y, depth: (level_by_level(x, y, depth) * 1000)[:1000])
wrong("grow_tree", lambda *inputs: level_by_level(*inputs, split_by(total=statistics.fmean)))
wrong("grow_tree", lambda *inputs: [t for t in level_by_level(*inputs, split_by()) if t])

bug("best_split", "best gain")
bug("grow_tree", "one depth")
