import numpy as np
import sympy as sp
from numpy.linalg import inv, solve

from tests.answers import bug, right, slip, wrong

w, alpha = sp.symbols("w alpha")
positive = sp.Symbol("alpha", positive=True)

right("ridge_derivative_flaw", "2", "line 2", 2.0)
slip("ridge_derivative_flaw", "picked 3", 3)
wrong("ridge_derivative_flaw", 7)

right("ridge_derivative", 4 * (2 * w - 6) + 2 * alpha * w)
right("ridge_derivative", sp.diff((2 * w - 6) ** 2 + positive * w**2, w))
wrong("ridge_derivative", 8 * w - 24 + alpha * w)

right("ridge_minimizer", 24 / (8 + 2 * alpha), sp.solve(8 * w - 24 + 2 * alpha * w, w))
wrong("ridge_minimizer", 3, 12 / (4 + w))

for name, side in (("lasso_derivative_negative", -1), ("lasso_derivative_positive", 1)):
    right(name, 4 * (2 * w - 6) + side * alpha, 8 * w - 24 + alpha * sp.sign(w))
    right(name, sp.diff((2 * w - 6) ** 2 + alpha * sp.Abs(w), w))
    wrong(name, 8 * w - 24)

right("lasso_minimizer", sp.Piecewise(((24 - alpha) / 8, alpha < 24), (0, True)))
right("lasso_minimizer", (24 - positive + abs(24 - positive)) / 16, 3 - sp.Min(alpha, 24) / 8)
wrong("lasso_minimizer", sp.Piecewise((3 - alpha / 8, alpha < 23.5), (0, True)))
wrong("lasso_minimizer", sp.Max(0, 3 - alpha / 8) + sp.Min(0, 6 - alpha / 8))
wrong("lasso_minimizer", sp.Piecewise((3 - alpha / 8, alpha < 24), (0, alpha < 1000), (-1, True)))


@right("ridge_fit")
def ridge(X, y, alpha):
    return inv(X.T.dot(X) + alpha * np.identity(len(X[0]))).dot(X.T).dot(y)


right("ridge_fit", lambda X, y, a: X.T @ solve(X @ X.T + a * np.eye(len(X)), y))
wrong("ridge_fit", lambda X, y, a: ridge(X, y, a / 2))
wrong("ridge_fit", lambda X, y, a: solve(X.T @ X + a * np.eye(len(y)), X.T @ y))
wrong("ridge_fit", lambda X, y, a: ridge(X, y, max(a, 1)))


@slip("ridge_fit", "integers")
def on_the_diagonal(X, y, alpha):
    A = X.T @ X
    np.fill_diagonal(A, A.diagonal() + alpha)
    return solve(A, X.T @ y)


@right("soft_threshold")
def soft(z, t):
    if z > t:
        return z - t
    if z < -t:
        return z + t
    return 0


right("soft_threshold", lambda z, t: np.sign(z) * np.maximum(np.abs(z) - t, 0))
wrong(
    "soft_threshold",
    lambda z, t: 0 if -t < z <= t else z - t if z > t else z + t if z < -t else None,
)
wrong("soft_threshold", lambda z, t: z * max(0, 1 - t / abs(z)))


def sweeps(X, y, update, count=100):
    w, gram, pulls = [0.0] * X.shape[1], (X.T @ X).tolist(), (y @ X).tolist()
    for _ in range(count):
        before = w[:]
        for j, row in enumerate(gram):
            pull = pulls[j] + row[j] * w[j]
            for k, entry in enumerate(row):
                pull -= entry * w[k]
            w[j] = update(pull, row[j])
        if w == before:
            break
    return w


def proximal(X, y, l1, l2=0):
    w, step = np.zeros(X.shape[1]), 1 / (2 * np.linalg.norm(X, 2) ** 2 + 2 * l2)
    for _ in range(250):
        z = w - 2 * step * (X.T @ (X @ w - y) + l2 * w)
        w, before = np.sign(z) * np.maximum(abs(z) - step * l1, 0), w
        if (w - before) @ (w - before) <= 1e-18 * (w @ w):
            break
    return w


right("lasso_fit", proximal, lambda X, y, a: sweeps(X, y, lambda z, s: soft(z, a / 2) / s))
wrong("lasso_fit", lambda X, y, a: proximal(X, y, a) * 0.999)
wrong("lasso_fit", lambda X, y, a: sweeps(X, y, lambda z, s: max(z - a / 2, 0) / s))
wrong("lasso_fit", lambda X, y, a: ridge(X, y, 3 * a), lambda X, y, a: np.zeros(X.shape[1]))

right("elastic_net_fit", proximal)
right("elastic_net_fit", lambda X, y, a, b: sweeps(X, y, lambda z, s: soft(z, a / 2) / (s + b), 60))
wrong("elastic_net_fit", lambda X, y, a, b: proximal(X, y, a))
wrong("elastic_net_fit", lambda X, y, a, b: sweeps(X, y, lambda z, s: soft(z, a / 2) / s / (1 + b)))


@right("lasso_fit")
def until_settled(X, y, alpha):
    w, residual = np.zeros(X.shape[1]), y.copy()
    for _ in range(100):
        before = w.copy()
        for j, column in enumerate(X.T):
            residual += column * w[j]
            w[j] = soft(column @ residual, alpha / 2) / (column @ column)
            residual -= column * w[j]
        if abs(w - before).max() < 1e-6:
            break
    return w


def fold_squares(X, y, a, folds):
    masks = [folds == k for k in range(max(folds) + 1)]
    return [(y[m] - X[m] @ ridge(X[~m], y[~m], a)) ** 2 for m in masks]


@right("cv_error")
def cv(X, y, a, folds):
    predictions = [X[i] @ ridge(X[folds != k], y[folds != k], a) for i, k in enumerate(folds)]
    return np.mean((predictions - y) ** 2)


right("cv_error", lambda *inputs: np.hstack(fold_squares(*inputs)).mean())
wrong("cv_error", lambda *inputs: np.hstack(fold_squares(*inputs)[:5]).mean())
wrong("cv_error", lambda X, y, a, folds: np.hstack(fold_squares(X, y, a, np.sort(folds))).mean())


def errors(X, y, alphas, folds):
    return [np.hstack(fold_squares(X, y, a, folds)).mean() for a in alphas]


right("choose_alpha", lambda X, y, A, f: A[np.argmin(errors(X, y, A, f))])
right("choose_alpha", lambda X, y, A, f: sorted(zip(errors(X, y, A, f), A, strict=True))[0][1])
wrong("choose_alpha", lambda X, y, A, f: A[np.argmin([999_999, *errors(X, y, A, f)]) - 1])
wrong("choose_alpha", lambda X, y, A, f: A[np.argmin(errors(X, y, A[:-1], f))])
wrong("choose_alpha", lambda X, y, A, f: A[1])
wrong("choose_alpha", lambda X, y, A, f: A[np.argmin(errors(X, y, A, np.sort(f)))])
wrong("choose_alpha", lambda X, y, A, f: min(A, key=lambda a: fold_squares(X, y, a, f)[-1].sum()))


@wrong("choose_alpha")
def never_updates_the_best_score(X, y, alphas, folds):
    scores, chosen = errors(X, y, alphas, folds), alphas[0]
    for alpha, score in zip(alphas, scores, strict=True):
        if score < scores[0]:
            chosen = alpha
    return chosen


right("to_sklearn", lambda a, b, n: ((a + 2 * b) / (2 * n), a / (a + 2 * b)))
right("to_sklearn", lambda a, b, n: [a / 2 / n + b / n, 1 / (1 + 2 * b / a)])
wrong("to_sklearn", lambda a, b, n: (a, b))

right("which_penalty", ("B", "A", "C"), "b, a, c", np.array(["b", "a", "c"]))
slip("which_penalty", "picked 1a", ["a", "a", "c"])
slip("which_penalty", "picked 2b", ["b", "b", "c"])
wrong("which_penalty", ["b", "a"])


bug("ridge_fit", "constant added", "every entry")
bug("soft_threshold", "z over")
bug("lasso_fit", "threshold applied", "divides first")
bug("lasso_fit", "divides by n")
