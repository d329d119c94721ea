"""The model `has_duplicates` against pandas and NumPy."""

import timeit

import numpy as np
import pandas as pd

from tests.masters import model

METHODS = {
    "model": model("has_duplicates"),
    "pandas": lambda X: pd.DataFrame(X).duplicated().any(),
    "np.unique": lambda X: len(np.unique(X, axis=0)) < len(X),
}


def tables(rows):
    rng = np.random.default_rng(0)
    yield "random", (X := rng.normal(20, 2, (rows, 6)).round(5))
    yield "one duplicate", np.vstack([X[:-1], X[rows // 2]])
    yield "whole numbers", rng.integers(-500, 500, (rows, 6)).astype(float)


if __name__ == "__main__":
    for rows in (100_000, 1_000_000):
        for kind, X in tables(rows):
            assert len({bool(method(X)) for method in METHODS.values()}) == 1
            ms = {
                name: 1000 * min(timeit.repeat(lambda f=f, X=X: f(X), number=1, repeat=3))
                for name, f in METHODS.items()
            }
            times = (f"{name} {t:.1f} ms ({t / ms['model']:.1f}x)" for name, t in ms.items())
            print(f"{rows:,} x 6, {kind}:", ", ".join(times))
