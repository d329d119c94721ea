from collections import Counter

import numpy as np
import pandas as pd

from tests.answers import bug, right, slip, wrong


def keeping(test):
    def drop_missing(X, y):
        rows = [i for i in range(len(X)) if all(test(v) for v in X[i])]
        return [list(X[i]) for i in rows], [y[i] for i in rows]

    return drop_missing


complete = keeping(lambda v: v == v and v != -9999)


@right("drop_missing")
def with_pandas(X, y):
    table = pd.DataFrame(X).replace(-9999, np.nan).dropna()
    return table, pd.Series(y)[table.index]


right("drop_missing", complete)
wrong(
    "drop_missing",
    keeping(lambda v: v > -9999),
    keeping(lambda v: v == v and not np.isclose(v, -9999)),
)
wrong(
    "drop_missing", lambda X, y: (X[(keep := ~np.isnan(X.sum(1)) & (X != -9999).all(1))], y[keep])
)


@right("has_duplicates_pairwise")
def pairwise(X, skip=1):
    for i in range(len(X)):
        for j in range(i + skip, len(X)):
            if np.array_equal(X[i], X[j]):
                return True
    return False


right("has_duplicates_pairwise", lambda X: (X[:, None] == X).all(2).sum() > len(X))
wrong("has_duplicates_pairwise", lambda X: pairwise(X, skip=2), lambda X: False)
wrong("has_duplicates_pairwise", lambda X: pairwise(X[:, :2]), lambda X: pairwise(abs(X)))
wrong("has_duplicates_pairwise", lambda X: 2 in (X[:, None] == X).all(2).sum(1))


def repeats(values):
    values = np.sort(values)
    return (values[1:] == values[:-1]).any()


right("probe_has_duplicates", lambda X, v: 0 in np.diff(sorted(X.dot(v))))
right("probe_has_duplicates", lambda X, v: len(np.unique(X @ v)) != len(X))
wrong("probe_has_duplicates", lambda X, v: True)
wrong("probe_has_duplicates", lambda X, v: repeats(abs(X @ v)), lambda X, v: repeats(X.sum(1)))
wrong("probe_has_duplicates", lambda X, v: repeats((X @ v)[:-1]))


@wrong("probe_has_duplicates")
def two_by_two(X, v):
    probes = np.sort(X @ v)
    return any(probes[i] == probes[i + 1] for i in range(0, len(X) - 1, 2))


right("fool_the_probe", ((0.7, 0), (0, 0.3)), [[1, 1e-20], [1, 2e-20]], [[10**20, 1], [10**20, 2]])
slip("fool_the_probe", "equal rows", [[0.0, 1], [-0.0, 1]])
wrong("fool_the_probe", [[1, 2], [2, 1]], [[np.inf, 1], [np.inf, 2]])


@right("has_duplicates")
def sorted_rows(X):
    S = X[np.lexsort(X.T)]
    return np.any(np.all(S[1:] == S[:-1], axis=1))


right("has_duplicates", lambda X: len(set(map(tuple, X))) < len(X))
right("has_duplicates", lambda X: pd.DataFrame(X).duplicated().any())
slip("has_duplicates", "quadratic", pairwise, times_out=True)
wrong("has_duplicates", lambda X: repeats(X[:, 0]), lambda X: len(X) < 100 and sorted_rows(X))


def groups(X, y, key=tuple):
    found = {}
    for row, label in zip(X, y, strict=True):
        found.setdefault(key(row), Counter())[label] += 1
    return found.values()


right("is_functional", lambda X, y: all(len(group) == 1 for group in groups(X, y)))
right("is_functional", lambda X, y: len(set(zip(*X.T, y, strict=True))) == len(set(map(tuple, X))))
wrong("is_functional", lambda X, y: True)
wrong("is_functional", lambda X, y: not ((X[1:] == X[:-1]).all(1) & (y[1:] != y[:-1])).any())
wrong("is_functional", lambda X, y: all(len(g) == 1 for g in groups(abs(X), y)))


def errors(X, y, key=tuple, pick=max):
    return sum(group.total() - pick(group.values()) for group in groups(X, y, key))


@right("bayes_error")
def by_table(X, y):
    rows = np.unique(X, axis=0, return_inverse=True)[1].ravel()
    table = np.zeros((len(X), len(X)))
    np.add.at(table, (rows, np.unique(y, return_inverse=True)[1]), 1)
    return 1 - table.max(axis=1).sum() / len(y)


right("bayes_error", lambda X, y: errors(X, y) / len(y))
wrong("bayes_error", lambda X, y: errors(X, y, pick=min) / len(y))


bug("drop_missing", "compares", "nan kept")
bug("has_duplicates", "rows joined", "joined text")
