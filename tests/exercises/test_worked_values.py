"""The models say what is right, so here are their values as worked out apart from them."""

import numpy as np
import pytest
import sympy as sp

from tests import masters

w, alpha, c, n, sigma, SSE, Sxx, Sxy = sp.symbols("w alpha c n sigma SSE Sxx Sxy")
VALUES = {
    "best_guess": 17,
    "hat_matrix": np.array([[4, -2, -4], [-2, 1, 2], [-4, 2, 4]]) / 9,
    "metrics_by_hand": (9 / 4, 5 / 4, -1 / 35),
    "predictions_by_hand": (1, -2, 5, 4),
    "is_linear": (False, True, False),
    "cross_entropy_by_hand": 3,
    "symmetric_optimum": (0, 1 / 2),
    "penalty_threshold": 1,
    "line_a": (0.25, 1.5, 1.5, 1.5, 3, 4.25, 4),
    "line_b": (-2.25, -1.5, -1.5, -2, 0.25, 1.25, 1.5),
    "line_c": (0.5, 1.75, 2, 3.5, 3.75, 3.75, 4),
    "line_d": (-3, -2.75, -1.5, 0.5, 0.5, 1.25, 2),
    "neighbor_changes": (0.15, 0.85, 1.15, 1.9),
    "split_scores_by_hand": (5, 5, 7, 5),
    "slope_error_by_hand": (7, 0.7**0.5),
    "lines_by_hand": (0.12, 5, -8.2),
}
_SEPARABLE = 2 * sp.log(1 + sp.exp(-w))
FORMULAS = {
    "miss_derivative": sp.diff((12 - c) ** 2, c),
    "origin_derivative": 2 * w * Sxx - 2 * Sxy,
    "ridge_derivative": sp.diff((2 * w - 6) ** 2 + alpha * w**2, w),
    "ridge_minimizer": 12 / (4 + alpha),
    "lasso_derivative_negative": sp.diff((2 * w - 6) ** 2 - alpha * w, w),
    "lasso_derivative_positive": sp.diff((2 * w - 6) ** 2 + alpha * w, w),
    "lasso_minimizer": sp.Max(0, 3 - alpha / 8),
    "symmetric_derivative": (sp.exp(w) - 1) / (sp.exp(w) + 1),
    "penalized_derivative_negative": sp.diff(_SEPARABLE - alpha * w, w),
    "penalized_derivative_positive": sp.diff(_SEPARABLE + alpha * w, w),
    "penalized_minimizer": sp.log(2 / alpha - 1),
    "log_likelihood": -n / 2 * sp.log(2 * sp.pi * sigma**2) - SSE / (2 * sigma**2),
    "likeliest_variance": SSE / n,
    "slope_variance": sigma**2 / Sxx,
}


@pytest.mark.parametrize("name", [name for name in VALUES if name in masters.NAMES])
def test_a_value(name):
    np.testing.assert_allclose(np.array(masters.model(name), float), np.array(VALUES[name], float))


@pytest.mark.parametrize("name", [name for name in FORMULAS if name in masters.NAMES])
def test_a_formula(name):
    for case in masters.keys(masters.topic_with(name), name)[0].cases:
        assert case.expected == pytest.approx(float(FORMULAS[name].subs(case.inputs)), rel=1e-9)
