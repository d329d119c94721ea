import numpy as np
from numpy.linalg import inv, norm, pinv, solve

from tests.answers import bug, right, slip, wrong

right("rational_residuals", lambda p, x, y: y - x / (p[0] + p[1] * x * x))
right("rational_residuals", lambda p, x, y: [y[i] - v / (p @ [1, v**2]) for i, v in enumerate(x)])
wrong("rational_residuals", lambda p, x, y: y - x / (p[0] + p[1] * x))
wrong("rational_residuals", lambda p, x, y: y - x / abs(p[0] + p[1] * x**2))
wrong("rational_residuals", lambda p, x, y: y - abs(x) / (p[0] + p[1] * x**2))


@right("rational_jacobian")
def rational(p, x):
    J = np.zeros((len(x), 2))
    for i in range(len(x)):
        J[i] = np.array([x[i], x[i] ** 3]) / (p[0] + p[1] * x[i] ** 2) ** 2
    return J


right("rational_jacobian", lambda p, x: (np.array([x, x**3]) * (p[0] + p[1] * x**2) ** -2).T)
wrong("rational_jacobian", lambda p, x: rational(p, x)[:, ::-1], lambda p, x: rational(p, abs(x)))
wrong("rational_jacobian", lambda p, x: rational(p, x)[:, 1:] / np.c_[x**2, x**0])

right("gauss_newton_step", lambda r, J: -inv(J.T @ J) @ J.T @ r, lambda r, J: pinv(J) @ -r[:, None])
slip("gauss_newton_step", "gradient step", lambda r, J: -0.02 * r @ J)
wrong("gauss_newton_step", lambda r, J: -r[: J.shape[1]])
wrong("gauss_newton_step", lambda r, J: -solve(J.T @ J + 1e-3 * np.eye(J.shape[1]), J.T @ r))


def iteration(dtype=float, sign=-1):
    def gauss_newton(residuals, jacobian, start, steps):
        P = np.zeros((steps + 1, len(start)), dtype=dtype or start.dtype)
        P[0] = start
        for k in range(steps):
            J = jacobian(P[k])
            P[k + 1] = P[k] + sign * solve(J.T @ J, J.T @ residuals(P[k]))
        return P

    return gauss_newton


@right("gauss_newton")
def with_lists(f, df, p, n):
    return [tuple(p)] + (with_lists(f, df, list(p - pinv(df(p)) @ f(p)), n - 1) if n else [])


right("gauss_newton", iteration())
slip("gauss_newton", "integers", iteration(dtype=None))
wrong("gauss_newton", iteration(sign=-0.5))


@slip("gauss_newton", "same row")
def in_place(residuals, jacobian, p, steps):
    path = [p]
    for _ in range(steps):
        p -= pinv(jacobian(p)) @ residuals(p)
        path.append(p)
    return path


@wrong("gauss_newton")
def only_downhill(residuals, jacobian, start, steps):
    path = [start]
    for _ in range(steps):
        trial = path[-1] - pinv(jacobian(path[-1])) @ residuals(path[-1])
        path.append(trial if norm(residuals(trial)) <= norm(residuals(path[-1])) else path[-1])
    return path


@right("numeric_jacobian")
def forward(f, p, h=1e-6):
    columns = []
    for j in range(len(p)):
        q = p.copy()
        q[j] += h
        columns.append((f(q) - f(p)) / h)
    return np.array(columns).T


right("numeric_jacobian", lambda f, p: (forward(f, p, 1e-4) + forward(f, p, -1e-4)) / 2)
wrong("numeric_jacobian", lambda f, p: forward(f, p, 0.1))

right("logistic_jacobian_flaw", "4", "(4)")
slip("logistic_jacobian_flaw", "picked 2", 2)


@right("logistic_jacobian")
def logistic(p, x, power=1):
    e = np.exp(p[0] + p[1] * x)
    return np.c_[-e / (1 + e) ** 2, -x * e**power / (1 + e) ** 2]


right(
    "logistic_jacobian", lambda p, x: [np.array([1, v]) / -(2 + 2 * np.cosh(p @ [1, v])) for v in x]
)
wrong("logistic_jacobian", lambda p, x: logistic(p, x, 0))
wrong("logistic_jacobian", lambda p, x: logistic(p, x) * np.sign(p[0] + p[1] * x)[:, None])
wrong("logistic_jacobian", lambda p, x: logistic(p, x) * (p[0] + p[1] * x > 0)[:, None])
wrong("logistic_jacobian", lambda p, x: -abs(logistic(p, x)))


def damped(start_at=1e-3, up=10, down=10, scaled=False, uphill=False, steps=200, tiny=1e-9):
    def levenberg_marquardt(residuals, jacobian, start):
        p, lam = start, start_at
        for _ in range(steps):
            r, J = residuals(p), jacobian(p)
            A = J.T @ J
            delta = solve(A + lam * (np.diag(np.diag(A)) if scaled else np.eye(len(p))), -J.T @ r)
            better = norm(residuals(p + delta)) < norm(r)
            lam = lam / down if better else lam * up
            if better or uphill:
                p = p + delta
            if norm(delta) < tiny:
                break
        return p

    return levenberg_marquardt


for scaled in (False, True):
    right("levenberg_marquardt", damped(scaled=scaled), damped(1, 2, 3, scaled, tiny=1e-6))
    right("levenberg_marquardt", damped(0.01, scaled=scaled, steps=100, tiny=0))
wrong("levenberg_marquardt", damped(steps=3))

bug("numeric_jacobian", "assumes")
bug("gauss_newton_step", "power -1")
bug("gauss_newton", "in-place", "integers")
bug("levenberg_marquardt", "test lags", "uphill")
