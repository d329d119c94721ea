import numpy as np
from numpy.linalg import inv, lstsq, pinv, solve

from tests.answers import right, slip, wrong


def fit(X, y):
    return lstsq(X, y)[0]


def ones_and(*columns):
    return np.column_stack([np.ones(len(columns[0])), *columns])


@right("to_numbers")
def read(cells):
    return np.array([float(cell.strip().replace("NA", "") or "nan") for cell in cells])


right("to_numbers", lambda c: np.where(np.isin(np.char.strip(c), ["NA", ""]), "nan", c).astype("d"))
wrong("to_numbers", lambda cells: [np.nan if c == "NA" else float(c) for c in cells])
wrong("to_numbers", lambda cells: [np.nan if c in ("NA", "") else float(c) for c in cells])
wrong("to_numbers", lambda cells: [x or np.nan for x in read(cells)])
wrong("to_numbers", lambda c: [float(x) if x.replace(".", "").isdigit() else np.nan for x in c])

right("leverages", lambda X: np.diag(X @ inv(X.T @ X) @ X.T))
right("leverages", lambda X: [row @ solve(X.T @ X, row) for row in X])
wrong("leverages", lambda X: np.diag(ones_and(X) @ pinv(ones_and(X))))


@right("huber_weights")
def counts(r, delta):
    return np.minimum(1, delta / abs(r))


right("huber_weights", lambda r, d: [1 if abs(x) <= d else d / abs(x) for x in r])
wrong("huber_weights", lambda r, d: np.clip(r, -d, d) / r, lambda r, d: counts(r, 1))


def reweighted(X, y, delta, turns=50):
    w = fit(X, y)
    for _ in range(turns):
        U = np.diag(counts(y - X @ w, delta))
        w = solve(X.T @ U @ X, X.T @ U @ y)
    return w


@right("huber_fit", reweighted)
def by_clipping(X, y, delta):
    w = fit(X, y)
    for _ in range(80):
        w = w + fit(X, np.clip(y - X @ w, -delta, delta))
    return w


wrong("huber_fit", lambda X, y, d: reweighted(X, y, d / 2), lambda X, y, d: reweighted(X, y, d, 2))

right("dummy_trap", [-2, 2, 2, 2], np.array([1, -1, -1, -1]) / 3, (1e-9, -1e-9, -1e-9, -1e-9))
wrong("dummy_trap", (3, -1, -1, -1), (0, 1, -1, 0), (1, -1, -1), (np.inf, -1, -1, -1))


def flags(labels, levels):
    return np.array([[label == level for level in levels] for label in labels], dtype=int)


right("dummies", lambda a, levels: flags(a, levels[1:]))
right("dummies", lambda a, levels: np.column_stack([a == level for level in levels[1:]]))
wrong("dummies", lambda a, levels: 1 - flags(a, levels[1:]))

right("lines_by_hand", (0.12, 5, -8.2), [3 / 25, 5.0, -41 / 5])
wrong("lines_by_hand", (0.12, 5, 8.2), (0.12, 5, 9.8))


@right("interaction_design")
def design(x, labels, levels):
    D = flags(labels, levels[1:])
    return ones_and(x, D, (D.T * x).T)


name = "interaction_design"
right(
    name,
    lambda x, a, levels: [
        [1, v, *(levels[1:] == label), *(v * (levels[1:] == label))]
        for v, label in zip(x, a, strict=True)
    ],
)
wrong(name, lambda x, a, levels: design(x, a, levels).astype(int))


def correlations(X, y):
    return np.array([np.corrcoef(column, y)[0, 1] for column in X.T])


@right("best_columns")
def best(X, y, k):
    return np.argsort(abs(correlations(X, y)))[::-1][:k]


name = "best_columns"
right(
    name, lambda X, y, k: sorted(range(len(X.T)), key=lambda j: lstsq(ones_and(X[:, j]), y)[1])[:k]
)
wrong(name, lambda X, y, k: np.argsort(-abs(y @ X) / np.linalg.norm(X, axis=0))[:k])

right("leakage_flaw", "2", 2.0)
slip("leakage_flaw", "picked 3", 3)
slip("leakage_flaw", "picked 5", 5)


def study(X, y, k, choose, train, test, columns=ones_and):
    A = columns(X[:, best(X[choose], y[choose], k)])
    return np.mean((y[test] - A[test] @ fit(A[train], y[train])) ** 2) ** 0.5


@right("held_out_error")
def centred(X, y, train, k):
    A = (X - X[train].mean(axis=0))[:, best(X[train], y[train], k)]
    misses = (y - y[train].mean() - A @ fit(A[train], y[train]))[~train]
    return np.linalg.norm(misses) / len(misses) ** 0.5


name = "held_out_error"
right(name, lambda X, y, t, k: study(X, y, k, t, t, ~t))
wrong(name, lambda X, y, t, k: study(X, y, k, t, t, t | ~t))


def coded(kinds):
    return np.column_stack([flags(kinds[:, 0], ["Chinstrap", "Gentoo"]), kinds[:, 1] == "male"])


def linear(columns, method=fit):
    return lambda S, K, y, new_S, new_K: columns(new_S, new_K) @ method(columns(S, K), y)


@right("predict_mass")
def group_means(S, K, y, new_S, new_K):
    return [y[(kind == K).all(axis=1)].mean() for kind in new_K]


@right("predict_mass")
def neighbours(S, K, y, new_S, new_K):
    distances = np.linalg.norm((new_S[:, None] - S) / S.std(axis=0), axis=2)
    return y[np.argsort(distances)[:, :10]].mean(axis=1)


name = "predict_mass"
right(name, linear(lambda S, K: ones_and(S, coded(K)[:, :2])))
right(name, linear(lambda S, K: ones_and(S, coded(K)[:, 2])))
right(name, linear(lambda S, K: ones_and(S, coded(K), coded(K) * S[:, 2:])))
right(name, linear(lambda S, K: ones_and(S, coded(K)), lambda X, y: reweighted(X, y, 400, 5)))
right(name, linear(lambda S, K: ones_and(S[:, 2], coded(K)[:, 2])))
slip(name, "too far off", linear(lambda S, K: ones_and(S[:, 2], coded(K)[:, :2])))
wrong(name, lambda S, K, y, new_S, new_K: y, lambda S, K, y, new_S, new_K: new_S[:, 0] * np.nan)
