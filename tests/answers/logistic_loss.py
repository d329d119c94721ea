import math

import numpy as np
import scipy.special
import sympy as sp

from tests.answers import bug, right, slip, wrong


@right("sigmoid")
def sigma(z):
    return 1 / (1 + np.exp(-z))


right("sigmoid", lambda z: 0.5 + np.tanh(z / 2) / 2, lambda z: sigma(np.clip(z, -500, 500)))
right("sigmoid", lambda z: [math.exp(min(v, 0)) / (1 + math.exp(-abs(v))) for v in z])
slip("sigmoid", "overflow", lambda z: [1 / (1 + math.exp(-v)) for v in z])
slip("sigmoid", "library", scipy.special.expit, lambda z: scipy.special.expit(z))
slip(
    "sigmoid",
    "one number",
    lambda z: sigma(z) if z > 0 else 1 - sigma(-z),
)
wrong("sigmoid", np.tanh, lambda z: sigma(np.clip(z, -10, 10)), lambda z: sigma(abs(z)))
wrong("sigmoid", lambda z: np.clip(sigma(z), 1e-7, 1 - 1e-7))
right("sigmoid", lambda z: np.where(z >= 0, sigma(z), np.exp(z) / (1 + np.exp(z))))

right("cross_entropy_by_hand", 3.0, -math.log2(1 / 4) - math.log2(1 / 2), sp.log(8, 2))
slip("cross_entropy_by_hand", "nats", 2.08)
wrong("cross_entropy_by_hand", -3, np.inf)


@right("cross_entropy")
def entropy(y, p, eps=1e-15):
    p = np.clip(p, eps, 1 - eps)
    return -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


right("cross_entropy", lambda y, p: entropy(y, p, 1e-9))
right("cross_entropy", lambda y, p: -(y @ np.log(p + 1e-9) + (1 - y) @ np.log(1 - p + 1e-9)))
right("cross_entropy", lambda y, p: -np.nansum(y * np.log(p) + (1 - y) * np.log(1 - p)))
slip("cross_entropy", "mean", lambda y, p: entropy(y, p, 0) / len(y))
slip("cross_entropy", "one term", lambda y, p: -np.sum(y * np.log(p + 1e-15)))
wrong("cross_entropy", lambda y, p: entropy(y, p, 0.01))
wrong("cross_entropy", lambda y, p: -np.log(np.prod(p**y * (1 - p) ** (1 - y))))
right("cross_entropy", lambda y, p: -np.log(p[y == 1]).sum() - np.log(1 - p[y == 0]).sum())

w, alpha = sp.symbols("w alpha")
s = sp.exp(w) / (1 + sp.exp(w))
right("symmetric_derivative_flaw", "3", [3])
slip("symmetric_derivative_flaw", "picked 5", 5)

right("symmetric_derivative", (sp.exp(w) - 1) / (sp.exp(w) + 1), sp.tanh(w / 2))
slip("symmetric_derivative", "sign", [2 * s - 1, -sp.tanh(w / 2)])
wrong("symmetric_derivative", s)

right("symmetric_optimum", [0.0, 0.5], (1e-9, sp.Rational(1, 2)))
slip("symmetric_optimum", "base rate", (-0.693, 0.333))
wrong("symmetric_optimum", (0.5, 0), (1e-4, 0.5))

for name, side in (("penalized_derivative_negative", -1), ("penalized_derivative_positive", 1)):
    right(name, -2 * (1 - s) + side * alpha, sp.diff(-2 * sp.log(s) + side * alpha * w, w))
    wrong(name, -2 * s + side * alpha)

right("penalized_minimizer", sp.log(2 - alpha) - sp.log(alpha), -sp.log(alpha / (2 - alpha)))
right("penalized_minimizer", sp.Max(0, sp.log(2 / alpha - 1)), 2 * sp.atanh(1 - alpha))
wrong("penalized_minimizer", sp.log(1 - 2 / alpha), 2 / alpha - 1)

right("penalty_threshold_flaw", "Line 3", np.int64(3))
slip("penalty_threshold_flaw", "picked 4", 4)
right("penalty_threshold", 1, sp.solve(sp.log(2 / alpha - 1)))
wrong("penalty_threshold", 1.5)


@right("logistic_gradient")
def gradient(X, y, w):
    return (sigma(X.dot(w)) - y).dot(X)


right("logistic_gradient", lambda X, y, w: X.T @ (scipy.special.expit(X @ w) - y))
wrong("logistic_gradient", lambda X, y, w: X.T @ (X @ w - y))
wrong("logistic_gradient", lambda X, y, w: X.T @ (np.clip(sigma(X @ w), 1e-3, 1 - 1e-3) - y))


def newton(X, y, steps=20, size=np.linalg.norm):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        p = sigma(X @ w)
        H = X.T @ np.diag(p * (1 - p)) @ X
        step = np.linalg.inv(H) @ gradient(X, y, w)
        w -= step
        if size(step) < 1e-10:
            break
    return w


def descent(X, y, steps=200):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w -= 0.5 * gradient(X, y, w) / len(y)
    return w


right("logistic_fit", newton, descent)
wrong("logistic_fit", lambda X, y: newton(X, y, 2), lambda X, y: descent(X, y, 10))
wrong("logistic_fit", lambda X, y: newton(np.c_[np.ones(len(X)), X[:, 1:]], y))
wrong("logistic_fit", lambda X, y: newton(X, y, size=max))
wrong("logistic_fit", lambda X, y: newton(X, y, size=lambda step: max(-step)))
wrong("logistic_fit", lambda X, y: -newton(X, y))


@right("softmax")
def soft(Z):
    powers = np.exp(Z.T - np.maximum.reduce(Z, 1))
    return (powers / np.add.reduce(powers)).T


right("softmax", lambda Z: [np.exp(z - max(z)) / np.exp(z - max(z)).sum() for z in Z])
right("softmax", lambda Z: np.exp(Z - scipy.special.logsumexp(Z, axis=1)[:, None]))
slip("softmax", "overflow", lambda Z: np.exp(Z - Z.max()) / np.exp(Z - Z.max()).sum(1)[:, None])
slip("softmax", "library", lambda Z: scipy.special.softmax(Z, axis=1))
wrong("softmax", lambda Z: sigma(Z))

right("softmax_gradient", lambda X, Y, W: X.T.dot(soft(X @ W) - Y))
right("softmax_gradient", lambda X, Y, W: sum(map(np.outer, X, soft(X @ W) - Y)))
wrong("softmax_gradient", lambda X, Y, W: X.T @ (sigma(X @ W) - Y))


def training(skip=0, total=np.sum):
    def softmax_fit(X, Y, X_val, Y_val, rate, steps):
        W, best, lowest = np.zeros((X.shape[1], Y.shape[1])), None, np.inf
        for step in range(steps + 1):
            P = soft(X_val @ W)
            loss = -total(Y_val * np.log(P))
            if loss < lowest and step >= skip:
                best, lowest = W.copy(), loss
            if step < steps:
                W -= rate * X.T @ (soft(X @ W) - Y)
        return best

    return softmax_fit


right("softmax_fit", training(), lambda *inputs: training(total=np.mean)(*inputs).tolist())
wrong("softmax_fit", training(skip=1))
wrong(
    "softmax_fit",
    lambda X, Y, X_val, Y_val, rate, steps: training()(X, Y, X_val, Y_val, 0.2, steps),
)


def scored_by(loss):
    def softmax_fit(X, Y, X_val, Y_val, rate, steps):
        path = [np.zeros((X.shape[1], Y.shape[1]))]
        for _ in range(steps):
            path.append(path[-1] - rate * X.T @ (soft(X @ path[-1]) - Y))
        return min(path, key=lambda W: loss(Y_val, soft(X_val @ W)))

    return softmax_fit


wrong("softmax_fit", scored_by(lambda Y, P: np.sum((Y - P) ** 2)))
wrong("softmax_fit", scored_by(lambda Y, P: np.sum(Y.argmax(1) != P.argmax(1))))
slip("softmax", "overflow", lambda Z: (E := np.exp(Z - Z.mean(1)[:, None])) / E.sum(1)[:, None])

bug("sigmoid", "exp over", "overflow")
bug("sigmoid", "np.piecewise", "integers")
bug("cross_entropy", "outer product")
bug("cross_entropy", "minus covers")
bug("logistic_fit", "undefined")
bug("softmax", "sum down", "wrong axis")
bug("softmax", "no shift", "overflow")
bug("softmax", "scores clipped")
