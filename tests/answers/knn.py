import statistics
from fractions import Fraction

import numpy as np
from scipy.spatial.distance import cdist

from regressionlab import datasets
from tests.answers import bug, right, slip, wrong


@right("knn_predict")
def plain(X, y, queries, k):
    predictions = []
    for q in queries:
        pairs = sorted(zip(((X - q) ** 2).sum(1).tolist(), y.tolist(), strict=True))
        predictions.append(statistics.fmean([label for _, label in pairs[:k]]))
    return predictions


right("knn_predict", lambda X, y, Q, k: y[np.argpartition(cdist(Q, X), k - 1)[:, :k]].mean(1))
wrong("knn_predict", lambda X, y, Q, k: plain(X, y, Q, k + 1))


def by_distances(distances, y, k):
    return y[np.argsort(distances)[:, :k]].mean(1)


def expanded(X, Q):
    return (Q**2).sum(1)[:, None] + (X**2).sum(1) - 2 * Q @ X.T


right("knn_predict", lambda X, y, Q, k: by_distances(expanded(X, Q), y, k))
right("knn_predict", lambda X, y, Q, k: by_distances(np.sqrt(expanded(X, Q).clip(0)), y, k))
slip("knn_predict", "own row", lambda X, y, Q, k: by_distances(np.sqrt(expanded(X, Q)), y, k))
slip(
    "knn_predict",
    "own row",
    lambda X, y, Q, k: by_distances(-1 / cdist(Q, X) * np.sign(cdist(Q, X)), y, k),
)
slip("knn_predict", "integers", lambda X, y, Q, k: np.array(plain(X, y, Q, k), dtype=y.dtype))
wrong("knn_predict", lambda X, y, Q, k: by_distances(cdist(Q, X, "chebyshev"), y, k))
wrong("knn_predict", lambda X, y, Q, k: by_distances(cdist(Q[:, :2], X[:, :2]), y, k))
wrong("knn_predict", lambda X, y, Q, k: by_distances(cdist(Q, X).round(6), y, k))


X, y = vars(datasets.lattice()).values()
t = np.linspace(-1.5, 1.5, 7)
for name, x1, x2, quarters in (
    ("line_a", 1.2, t, (1, 6, 6, 6, 12, 17, 16)),
    ("line_b", t, -0.75, (-9, -6, -6, -8, 1, 5, 6)),
    ("line_c", t, 1.6, (2, 7, 8, 14, 15, 15, 16)),
    ("line_d", -0.25, t, (-12, -11, -6, 2, 2, 5, 8)),
):
    queries = np.column_stack(np.broadcast_arrays(x1, x2))
    right(name, tuple(Fraction(q, 4) for q in quarters), plain(X, y, queries, 4))
    wrong(name, quarters)

right("neighbor_changes", (3 / 20, 17 / 20, 23 / 20, 19 / 10), np.array([0.15, 0.85, 1.15, 1.9]))
slip("neighbor_changes", "integers", 1, (0, 1, 2))
wrong("neighbor_changes", [0.5, 1.5])

right("validation_mse", lambda X, y, Q, v, k: np.square(plain(X, y, Q, k) - v).mean())
right("validation_mse", lambda X, y, Q, v, k: sum((v - plain(X, y, Q, k)) ** 2) / len(v))
wrong("validation_mse", lambda X, y, Q, v, k: np.mean((y - plain(X, y, X, k)) ** 2))

right("unit_change", "C", ["c"])
slip("unit_change", "picked a", "a")
slip("unit_change", "picked b", "b")

bug("knn_predict", "root of the expanded", "own row")
