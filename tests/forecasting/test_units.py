"""No method may depend on the units of X, of y or of the weights."""

import warnings

import numpy as np
import pytest

import curvecast as cc

# The shapes lie on either side of each shortcut: single precision, the tail, and a pool of rows.
SMALL = (120, 8)
SINGLE = (400, 500)
TAIL = (3000, 140)
POOLED = (25_000, 6)
# (of X, of y). Single precision once lost labels of a spread near 1e-6.
UNITS = [(1e-12, 1e12), (1e12, 1e-12), (1e3, 1e-6), (1e-3, 3e5), (1, 2e-3)]

CASES = {
    "spectral": (SMALL, {"method": "spectral"}),
    "auto": (SINGLE, {}),
    "rowwise": (SMALL, {"method": "rowwise"}),
    "single precision": (SINGLE, {"method": "rowwise"}),
    "tail": (TAIL, {"method": "rowwise"}),
    "pool": (POOLED, {"method": "rowwise"}),
    "kernel": ((400, 4), {"kernel": "rbf"}),
    "resampled": (SMALL, {"method": "resampled"}),
    "absolute": (SMALL, {"loss": "absolute"}),
    "absolute, single precision": ((380, 400), {"loss": "absolute"}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_relative_error_has_no_unit(case, population):
    shape, options = CASES[case]
    X, y = population(*shape, noise=0.2)

    def errors(x_unit, y_unit):
        # The absolute loss grows as y does, and the penalty as its square.
        lam = 0.3 * (1 if "kernel" in options else x_unit**2) / (y_unit if "loss" in options else 1)
        sizes = [shape[0] // 4, shape[0]]
        curve = cc.forecast(
            x_unit * X, y_unit * y, sizes, lam=lam, metric="relative_mse", **options
        )
        return np.r_[curve.test_error, curve.high]

    expected = errors(1, 1)
    for units in UNITS:
        np.testing.assert_allclose(errors(*units), expected, rtol=0.01, err_msg=str(units))


@pytest.mark.parametrize("shape", [SMALL, SINGLE])
def test_a_plan_at_the_best_penalty_has_no_unit(shape, population):
    X, y = population(*shape, noise=0.2)
    expected, *others = (
        cc.samples_needed(x_unit * X, y_unit * y, 0.3, metric="relative_mse", sizes=[4 * len(y)])
        for x_unit, y_unit in [(1, 1), *UNITS[:3]]
    )
    for plan in others:
        assert plan.status == expected.status
        assert plan.curve.test_error == pytest.approx(expected.curve.test_error, rel=0.01)
        assert plan.floor_low == pytest.approx(expected.floor_low, rel=0.01)


@pytest.mark.parametrize(
    ("shape", "classes", "loss"),
    [(SINGLE, 2, "logistic"), (TAIL, 2, "hinge"), (SINGLE, 3, "square"), (SMALL, 3, "logistic")],
)
def test_an_error_rate_has_no_unit(shape, classes, loss, population):
    X, y = population(*shape, classes, noise=0.2)

    def errors(x_unit, weight):
        options = {"loss": loss, "task": "classification", "sample_weight": np.full(len(y), weight)}
        return cc.forecast(
            x_unit * X, y, [len(y) // 2], lam=weight * x_unit**2, **options
        ).test_error

    expected = errors(1, 1)
    for units in [(1e-12, 1), (1e12, 1), (1, 1e-12), (1, 1e12)]:
        np.testing.assert_allclose(errors(*units), expected, rtol=0.01, err_msg=str(units))


@pytest.mark.parametrize("rows", [30, 400])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_an_embeddings_dead_entries_change_nothing(population, rows, classes, rng):
    X, y = population(rows, 40, classes, noise=0.1)
    dead = X[:, :3] @ rng.standard_normal((3, 3)) + rng.standard_normal((rows, 3))
    task = "classification" if classes else "regression"
    with warnings.catch_warnings(action="ignore", category=cc.CurvecastWarning):
        found, expected = (
            cc.forecast(each, y, [rows // 2, 5 * rows], task=task)
            for each in (np.c_[X, dead * [1e-9, 1e-19, 1e-34]], X)
        )
    np.testing.assert_allclose(found.test_error, expected.test_error, rtol=0.03)
