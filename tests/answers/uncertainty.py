import numpy as np
import sympy as sp
from numpy.linalg import inv, lstsq, pinv
from scipy import stats

from tests.answers import right, slip, wrong

n, sigma, SSE, Sxx = sp.symbols("n sigma SSE Sxx")


def fit(X, y):
    return lstsq(X, y)[0]


def sse(X, y):
    return np.sum((y - X @ fit(X, y)) ** 2)


def s2(X, y):
    return sse(X, y) / (len(y) - X.shape[1])


def unscaled(X):
    return np.diag(inv(X.T @ X))


right("refit", lambda X, w, e: fit(X, (X @ w + e).T).T)
right("refit", lambda X, w, e: [list(inv(X.T @ X) @ X.T @ (X @ w + row)) for row in e])
slip("refit", "integers", lambda X, w, e: fit(X, (X @ w + e).T).T.astype(w.dtype))
wrong("refit", lambda X, w, e: [fit(X, X @ w + e[0]) for _ in e])

front, squares = sp.log(2 * sp.pi * sigma**2) / 2, SSE / (2 * sigma**2)
right("log_likelihood", -n * front - squares)
right("log_likelihood", sp.log((sigma * sp.sqrt(2 * sp.pi)) ** -n * sp.exp(-squares)))
right("log_likelihood", -n * sp.log(sigma) - n / 2 * np.log(2 * np.pi) - squares)
wrong("log_likelihood", -n * front - SSE / (2 * sigma))

right("likeliest_variance", sp.sqrt(SSE / n) ** 2, [2 * SSE / (2 * n), SSE * n**-1])
wrong("likeliest_variance", n / SSE)

right("slope_variance_flaw", "3", "line 3")
slip("slope_variance_flaw", "picked 2", 2)
slip("slope_variance_flaw", "picked 4", 4)

right("slope_variance", [sigma**2 * Sxx / Sxx**2, sigma**2 / Sxx], (sigma / sp.sqrt(Sxx)) ** 2)
wrong("slope_variance", sigma**2 * Sxx, 0)

right("slope_error_by_hand", (7, 0.837), [7, sp.sqrt(70) / 10])
wrong("slope_error_by_hand", (7, 0.84), (14, 1.18))


@right("standard_errors")
def errors(X, y):
    return np.sqrt(s2(X, y) * unscaled(X))


right("standard_errors", lambda X, y: [s2(X, y) ** 0.5 * np.linalg.norm(row) for row in pinv(X)])
wrong("standard_errors", lambda X, y: np.sqrt(unscaled(X)), lambda X, y: errors(X, y).round(3))
wrong(  # centres the residuals, which is harmless only with an intercept
    "standard_errors",
    lambda X, y: np.sqrt(np.var(y - X @ fit(X, y), ddof=X.shape[1]) * unscaled(X)),
)


def around(X, y, multiple):
    return np.column_stack([fit(X, y) + side * multiple * errors(X, y) for side in (-1, 1)])


def t(X, share):
    return stats.t.ppf(share, len(X) - X.shape[1])


name = "confidence_intervals"
right(name, lambda X, y, p: around(X, y, t(X, 1 - (1 - p) / 2)))
right(
    name,
    lambda X, y, p: np.transpose(stats.t.interval(p, len(X) - len(X.T), fit(X, y), errors(X, y))),
)
wrong(name, lambda X, y, p: around(X, y, t(X, 0.975)))

right("interval_meaning", "cb", ("C", "B"))
slip("interval_meaning", "picked 1b", ["b", "b"])
slip("interval_meaning", "picked 2a", ["c", "a"])


def reach(X, queries):
    return np.array([q @ inv(X.T @ X) @ q for q in queries])


@right("prediction_errors")
def both(X, y, Q):
    return np.sqrt(s2(X, y) * reach(X, Q)), np.sqrt(s2(X, y) * (1 + reach(X, Q)))


name = "prediction_errors"
right(name, lambda X, y, Q: np.sqrt(s2(X, y) * (np.diag(Q @ inv(X.T @ X) @ Q.T) + [[0], [1]])))
slip(name, "no covariances", lambda X, y, Q: np.sqrt(s2(X, y) * (Q**2 @ unscaled(X) + [[0], [1]])))


def fits(X, y, picks):
    return np.array([fit(X[rows], y[rows]) for rows in picks])


name = "bootstrap_errors"
right(name, lambda X, y, p: fits(X, y, p).std(0) * np.sqrt(len(p) / (len(p) - 1)))
right(name, lambda X, y, p: (pinv(X[p]) @ y[p][..., None]).std(axis=0, ddof=1))
wrong(name, lambda X, y, p: errors(X, y), lambda X, y, p: fits(X, y, p).mean(0))
