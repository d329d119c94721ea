import numpy as np
import scipy.linalg
from numpy.linalg import inv, lstsq, pinv, solve

from tests.answers import bug, right, slip, wrong

right("predictions_by_hand", [1, -2, 5, 4], np.array([[1.0], [-2], [5], [4]]))
wrong("predictions_by_hand", (1, 2, 5, 4), (1, -2, 5))

right("is_linear", (False, True, False), np.array([0, 1, 0]))
wrong("is_linear", [True, True, False], ["False", "True", "False"], [0, 2, 0])

right("product_counterexample", ([1, 1], [1, 1]), np.array([[2, 3], [-4, 0.5]]))
slip("product_counterexample", "it holds", ((1, 1), (1, -1)), np.zeros((2, 2)))
wrong("product_counterexample", (1, 2), ((np.nan, 1), (1, 1)))

right("two_feature_system", lambda X, y: (X.T @ X, X.T @ y))
right("two_feature_system", lambda X, y: [(X.T @ X).tolist(), (X.T @ y).reshape(2, 1)])
wrong("two_feature_system", lambda X, y: (X.T @ X, -y @ X))
wrong("two_feature_system", lambda X, y: (abs(X.T @ X), y @ X), lambda X, y: (2 * X.T @ X, y @ X))
slip("two_feature_system", "integers", lambda X, y: (X.T @ X, (y @ X).astype(X.dtype)))

right("loss_gradient", lambda X, y, w: -2 * (y - X @ w) @ X)
right("loss_gradient", lambda X, y, w: [2 * sum(c * (X.dot(w) - y)) for c in X.T])
wrong("loss_gradient", lambda X, y, w: 2 * X.T @ X @ w)
slip("loss_gradient", "integers", lambda X, y, w: 2 * X.T @ ((X @ w).astype(y.dtype) - y))


def ones(X):
    return np.c_[np.ones(len(X)), X]


right("least_squares", lambda X, y: inv(X.T @ X) @ X.T @ y, lambda X, y: pinv(X) @ y[:, None])
slip("least_squares", "intercept", lambda X, y: solve(ones(X).T @ ones(X), y @ ones(X)))
wrong("least_squares", lambda X, y: X.T @ y, lambda X, y: inv(X.T * X) @ X.T @ y)
wrong("least_squares", lambda X, y: solve(X.T @ y, X.T @ X), lambda X, y: solve(X @ X, X @ y))
wrong("least_squares", lambda X, y: solve(X.T @ X + 1e-3 * np.eye(X.shape[1]), X.T @ y))


def by_svd(keep, table=lambda X: np.zeros(X.T.shape)):
    def minimum_norm(X, y):
        U, s, Vt = np.linalg.svd(X)
        inverse = table(X)
        for k in np.flatnonzero(keep(s)):
            inverse[k, k] = 1 / s[k]
        return Vt.T @ inverse @ U.T @ y

    return minimum_norm


right("minimum_norm", by_svd(lambda s: s >= 1e-10 * s[0]))
slip("minimum_norm", "singular", by_svd(lambda s: s >= 0))
slip("minimum_norm", "integers", by_svd(lambda s: s > 1e-10 * s[0], lambda X: np.zeros_like(X.T)))
wrong("minimum_norm", by_svd(lambda s: s > 1e-3 * s[0]))
wrong("minimum_norm", lambda X, y: solve(X.T @ X + 1e-8 * np.eye(X.shape[1]), X.T @ y))

right("minimum_norm", lambda X, y: pinv(X) @ y, lambda X, y: lstsq(X, y, rcond=None)[0])
right("minimum_norm", lambda X, y: scipy.linalg.lstsq(X, y)[0])
right("minimum_norm", lambda X, y: scipy.linalg.pinv(X) @ y, lambda X, y: pinv(X.T @ X) @ X.T @ y)
slip(
    "minimum_norm", "other minimiser", lambda X, y: pinv(X) @ y + scipy.linalg.null_space(X).sum(1)
)
wrong("minimum_norm", lambda X, y: solve(X.T @ X + np.eye(X.shape[1]), X.T @ y))


@right("least_squares_qr")
def back_substitution(X, y):
    Q, R = np.linalg.qr(X)
    b, w = Q.T @ y, np.zeros(len(R))
    for i in reversed(range(len(R))):
        w[i] = (b[i] - R[i] @ w) / R[i, i]
    return w


@right("least_squares_qr")
def scaled_columns(X, y):
    lengths = np.linalg.norm(X, axis=0)
    return lstsq(X / lengths, y)[0] / lengths


right("least_squares_qr", lambda X, y: inv(np.linalg.qr(X).R) @ np.linalg.qr(X).Q.T @ y)


@slip("least_squares_qr", "Gram-Schmidt")
def modified_gram_schmidt(X, y):
    Q, R = X.astype(float), np.zeros((X.shape[1],) * 2)
    for j in range(len(R)):
        for i in range(j):
            R[i, j] = Q[:, i] @ Q[:, j]
            Q[:, j] -= R[i, j] * Q[:, i]
        R[j, j] = np.linalg.norm(Q[:, j])
        Q[:, j] /= R[j, j]
    return solve(R, Q.T @ y)


slip("least_squares_qr", "forms XᵀX", lambda X, y: pinv(X.T @ X) @ X.T @ y)
wrong("least_squares_qr", lambda X, y: np.linalg.qr(X).Q.T @ y)

bug("least_squares", "np.matrix")
bug("minimum_norm", "full_matrices")
