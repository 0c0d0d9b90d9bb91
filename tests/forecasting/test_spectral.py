import tracemalloc
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_diabetes

import curvecast as cc

spectral = partial(cc.forecast, method="spectral", task="regression")


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", [(1500, 60), (400, 900)])
def test_it_agrees_with_training(shape, intercept, rng):
    X = rng.standard_normal(shape) / np.sqrt(np.arange(1, shape[1] + 1))
    y = X @ rng.standard_normal(shape[1]) + rng.standard_normal(shape[0]) + 3 * intercept
    options = {"sizes": [40, 100, 250], "lam": 1.0, "intercept": intercept}
    found, real = spectral(X, y, **options), cc.measure(X, y, trials=100, **options)
    gap = np.abs(found.test_error - real.test_error)
    np.testing.assert_array_less(gap, 3 * real.standard_error + 0.02 * real.test_error)
    np.testing.assert_allclose(found.train_error, real.train_error, rtol=0.08)


def test_best_lam_on_real_rows():
    X, y = load_diabetes(return_X_y=True)
    found = spectral(X, y, [50, 200])
    real = cc.measure(X, y, [50, 200], lam="best", trials=60, task="regression")
    np.testing.assert_allclose(found.test_error, real.test_error, rtol=0.04)


def test_outliers_that_hide_one_another_are_warned_about(rng):
    size = rng.standard_normal(5000)
    X = size[:, None] + 0.02 * rng.standard_normal((5000, 3))
    X[:6, 1] += 40
    with pytest.warns(cc.CurvecastWarning, match="uneven leverage"):
        spectral(X, size + 0.3 * rng.standard_normal(5000), [100, 500], lam=1e-3)


@pytest.mark.parametrize("centred", [False, True])
def test_noise_on_wide_rows_is_never_learnt(centred, rng):
    X, y = rng.standard_normal((30, 100)), rng.standard_normal(30)
    curve = spectral(X - centred * X.mean(axis=0), y, [10, 29, 30], lam=1e-3)
    assert (curve.test_error > 0.8 * y.var()).all()


def test_it_is_continuous_at_zero_lam_and_infinite_at_the_peak(regression):
    zero, tiny, small = (spectral(*regression, [10, 100], lam=lam) for lam in (0, 1e-15, 1e-8))
    np.testing.assert_allclose([tiny.test_error, small.test_error], [zero.test_error] * 2, 1e-6)
    with pytest.warns(cc.CurvecastWarning, match="peaks near n = 31"):
        assert spectral(*regression, [31], lam=0).test_error[0] == np.inf


def test_sparse_rows_and_a_kernel_give_the_dense_curve(rng):
    for shape in ((100, 30), (60, 3000)):
        X = sparse.random_array(shape, density=0.3, rng=rng)
        dense, y = X.toarray(), rng.standard_normal(shape[0]) + 10
        expected = spectral(dense, y, [50], lam=5.0).test_error
        assert spectral(X, y, [50], lam=5.0).test_error == pytest.approx(expected)
        kernel = spectral(dense @ dense.T, y, [50], lam=5.0, kernel="precomputed")
        assert kernel.test_error == pytest.approx(expected)


def test_it_needs_less_memory_than_a_copy_of_X(rng):
    X, y = rng.standard_normal((60_000, 200)), rng.standard_normal(60_000)
    spectral(X[:500, :5], y[:500], [100], lam=1.0)  # Imports are not counted.
    tracemalloc.start()
    spectral(X, y, [1000, 10_000], lam=1.0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes
