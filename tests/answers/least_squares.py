from fractions import Fraction

import numpy as np
import scipy.stats
import sympy as sp

from tests.answers import bug, right, slip, wrong

w, Sxx, Sxy = sp.symbols("w Sxx Sxy")
right("origin_derivative", -2 * (Sxy - w * Sxx), [2.0 * (w * Sxx - Sxy), 2 * w * Sxx - 2 * Sxy])
right("origin_derivative", 2 * w * (Sxx - Sxy / w), 2 * Sxy * (w * Sxx / Sxy - 1))
wrong("origin_derivative", 2 * w * Sxy - 2 * Sxx, Sxy / Sxx)

right("origin_slope", lambda x, y: np.dot(x, y) / np.dot(x, x))
right("origin_slope", lambda x, y: np.linalg.lstsq(x.reshape(-1, 1), y, rcond=None)[0])
right("origin_slope", lambda x, y: np.matrix(x) * np.matrix(y).T / (np.matrix(x) * np.matrix(x).T))
wrong("origin_slope", lambda x, y: x @ y / (y @ y), lambda x, y: abs(x @ y) / (x @ x))
wrong("origin_slope", lambda x, y: np.average(y / x, weights=x**2))
wrong("origin_slope", lambda x, y: x @ y / max(x @ x, 1))

right("hat_matrix", [[0.444, -0.222, -0.444], [-0.222, 0.111, 0.222], [-0.444, 0.222, 0.444]])
right("hat_matrix", sp.Matrix([-2, 1, 2]) * sp.Matrix([[-2, 1, 2]]) / 9)
right("hat_matrix", [[Fraction(a * b, 9) for a in (-2, 1, 2)] for b in (-2, 1, 2)])
slip("hat_matrix", "one row", [[4 / 9, -2 / 9, -4 / 9]])
wrong("hat_matrix", np.eye(3), [[0.44, -0.22, -0.44], [-0.22, 0.11, 0.22], [-0.44, 0.22, 0.44]])

right("fit_line", lambda x, y: np.polyfit(x, y, 1))
right("fit_line", lambda x, y: scipy.stats.linregress(x, y)[:2])


@right("fit_line")
def by_matrices(x, y):
    X = np.c_[x, np.ones(len(x))]
    return np.linalg.pinv(X.T @ X) @ X.T @ y


@right("fit_line")
def by_correlation(x, y):
    slope = np.corrcoef(x, y)[0, 1] * y.std() / x.std()
    return slope, y.mean() - slope * x.mean()


@right("fit_line")
def with_loops(x, y, verbose=True):
    n, sx, sy, sxx, sxy = len(x), 0, 0, 0, 0
    for i in range(n):
        sx, sy, sxx, sxy = sx + x[i], sy + y[i], sxx + x[i] ** 2, sxy + x[i] * y[i]
    m = (n * sxy - sx * sy) / (n * sxx - sx**2)
    if verbose:
        print("slope", m)
    return [m, (sy - m * sx) / n]


@right("fit_line")
def in_place(x, y):
    x_bar, y_bar = x.mean(), y.mean()
    x -= x_bar
    y -= y_bar
    m = np.array([x @ y / (x @ x)])
    return m, float(y_bar - m[0] * x_bar)


def through_centroid(x, y, slope):
    return slope, y.mean() - slope * x.mean()


wrong("fit_line", lambda x, y: (np.polyfit(x, y, 1)[0], y.mean()))
wrong("fit_line", lambda x, y: through_centroid(x, y, abs(np.polyfit(x, y, 1)[0])))
wrong("fit_line", lambda x, y: through_centroid(x, y, (y[-1] - y[0]) / (x[-1] - x[0])))
wrong("fit_line", lambda x, y: np.polyfit(*np.array(list(dict(np.c_[x, y]).items())).T, 1))

right("metrics_by_hand", (2.25, 1.25, -0.0286), [Fraction(9, 4), sp.Rational(5, 4), 1 - 9 / 8.75])
wrong("metrics_by_hand", (2.25, 1.25, 0.0286), (2.25, 1.25, -0.03), (2.25, 1.25))

right("mse", lambda y, f: np.square(f - y).sum() / y.size)
right("mse", lambda y, f: sum((a - b) ** 2 for a, b in zip(y, f, strict=True)) / len(y))
wrong("mse", lambda y, f: round(np.mean((y - f) ** 2), 6))
wrong("mse", lambda y, f: np.mean((y - f)[y != f] ** 2))

right("mae", lambda y, f: abs(f - y).mean(), lambda y, f: np.linalg.norm(y - f, 1) / len(y))
wrong("mae", lambda y, f: np.median(abs(y - f)), lambda y, f: np.mean(abs(abs(y) - abs(f))))
wrong("mae", lambda y, f: round(np.mean(abs(y - f)), 6))

right("r_squared", lambda y, f: 1 - np.mean((y - f) ** 2) / np.var(y))
right("r_squared", lambda y, f: np.array(1 - sum((y - f) ** 2) / sum((y - sum(y) / len(y)) ** 2)))
wrong("r_squared", lambda y, f: 1 - np.mean((y - f) ** 2) / np.var(y, ddof=1))
wrong("r_squared", lambda y, f: max(-1, 1 - np.mean((y - f) ** 2) / np.var(y)))
wrong("r_squared", lambda y, f: 1 - np.mean((y - f) ** 2) / max(np.var(y), 0.1))
right("r_squared", lambda y, f: 1 - sum((y - f) ** 2) / (sum((y - y.mean()) ** 2) + 1e-10))

bug("mse", "square root", "root")
bug("mse", "returns the squares")
bug("r_squared", "total sum", "mean prediction")
bug("r_squared", "squared correlation", "squared correlation")
bug("fit_line", "np.cov", "n and n - 1")
