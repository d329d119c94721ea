import numpy as np
from numpy.linalg import eigvals

from tests.answers import bug, right, slip, wrong

right("standardize", lambda X: (X - X.mean(0)) / (X.std(0) + 1e-12))
right("standardize", lambda X: np.nan_to_num((X - np.mean(X, axis=0)) / np.std(X, axis=0)))
wrong("standardize", lambda X: X - X.mean(0))
wrong("standardize", lambda X: (X - X.mean(0)) / np.maximum(X.std(0), 0.01))
wrong("standardize", lambda X: np.where(X.std(0) > 0, (X - X.mean(0)) / X.std(0), X))
right("standardize", lambda X: (X - X.mean(0)) / (X.std(0) + 1e-8))
right("standardize", lambda X: (X - X.mean(0)) / np.where(np.isclose(X.std(0), 0), 1, X.std(0)))


@slip("standardize", "integers")
def by_column(X):
    Z = np.zeros_like(X)
    for j, column in enumerate(X.T):
        if column.std() > 0:
            Z[:, j] = (column - column.mean()) / column.std()
    return Z


def descent(factor):
    def gradient_descent(X, y, start, rate, steps):
        w = start
        history = [w.copy()]
        for _ in range(steps):
            w -= rate * factor(len(y)) * X.T @ (X @ w - y)
            history.append(w.copy())
        return history

    return gradient_descent


@right("gradient_descent")
def preallocated(X, y, start, rate, steps):
    W = np.tile(start, (steps + 1, 1))
    for k in range(steps):
        W[k + 1] = W[k] + 2 * rate * np.mean(X * (y - X @ W[k])[:, None], axis=0)
    return W


right("gradient_descent", descent(lambda n: 2 / n))
wrong("gradient_descent", descent(lambda n: 2 / (n - 1)))


@wrong("gradient_descent")
def stops_when_settled(*inputs):
    path = preallocated(*inputs)
    return path[np.append(True, np.linalg.norm(np.diff(path, axis=0), axis=1) > 1e-6)]


right("largest_stable_rate", lambda X: 2 / max(eigvals(2 * X.T @ X / len(X))))
right("largest_stable_rate", lambda X: X.shape[0] / np.linalg.svd(X).S[0] ** 2)
wrong("largest_stable_rate", lambda X: len(X) / eigvals(X.T @ X)[0])
wrong("largest_stable_rate", lambda X: min(1, len(X) / eigvals(X.T @ X).max()))


def epoch(stop=lambda n, size: n):
    def minibatch_epoch(X, y, w, rate, batch_size, order):
        X, y = X[order], y[order]
        for i in range(0, stop(len(y), batch_size), batch_size):
            A, b = X[i : i + batch_size], y[i : i + batch_size]
            w -= rate * 2 / len(b) * (A @ w - b) @ A
        return w

    return minibatch_epoch


@right("minibatch_epoch")
def row_by_row(X, y, w, rate, batch_size, order):
    left = list(order)
    while left:
        batch, left = left[:batch_size], left[batch_size:]
        w = w - rate * sum(2 * (X[i] @ w - y[i]) * X[i] for i in batch) / len(batch)
    return w


right("minibatch_epoch", epoch())
wrong("minibatch_epoch", lambda *inputs: row_by_row(*inputs[:-1], np.argsort(inputs[-1])))
wrong("minibatch_epoch", epoch(stop=lambda n, size: n - 1))

right("polynomial_features", lambda x, d: np.vander(x, d + 1, increasing=True))
right("polynomial_features", lambda x, d: [[v**k for k in range(d + 1)] for v in x])
wrong("polynomial_features", lambda x, d: x[:, None] * np.arange(d + 1))
wrong("polynomial_features", lambda x, d: abs(x[:, None]) ** np.arange(d + 1))
wrong(
    "polynomial_features", lambda x, d: np.column_stack([x**0, x, *(x**k for k in range(2, d + 1))])
)


def scan(better=np.less, extra=0, reset=True, start=np.inf):
    def best_epoch(errors, patience):
        lowest, index, waited = start, None, 0
        for i, error in enumerate(errors):
            if better(error, lowest):
                lowest, index, waited = error, i, 0 if reset else waited
            else:
                waited += 1
            if waited == patience + extra:
                break
        return index

    return best_epoch


@right("best_epoch")
def by_prefix(errors, patience):
    for end in range(1, len(errors) + 1):
        if end - 1 - np.argmin(errors[:end]) >= patience:
            break
    return np.argmin(errors[:end])


right("best_epoch", scan())
wrong("best_epoch", scan(better=np.less_equal))
slip("best_epoch", "one too many", scan(extra=1))
slip("best_epoch", "never forgiven", scan(reset=False))
wrong("best_epoch", scan(start=999_999), scan(better=lambda new, old: new < old - 1e-4))
right("best_epoch", scan(start=1e9))


right("rising_error", ("A", "B"), "ab")
slip("rising_error", "picked 2a", ["a", "a"])
slip("rising_error", "picked 1b", ["b", "b"])
wrong("rising_error", "a", ["a", "z"])

bug("gradient_descent", "gradient always")
bug("gradient_descent", "accumulator")
bug("gradient_descent", "in-place", "same row")
bug("gradient_descent", "range starts")
bug("gradient_descent", "start overwritten")
bug("standardize", "no guard", "nan")
bug("minibatch_epoch", "short batch", "short batch")
bug("minibatch_epoch", "offset")
bug("minibatch_epoch", "return inside")
bug("best_epoch", "compared before", "one too many")
bug("best_epoch", "index shifted")
