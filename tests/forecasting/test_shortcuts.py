"""Each quicker way gives what the slower one does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import get_scorer, get_scorer_names

import curvecast as cc

OF_CLASSES = """neg_brier_score d2_brier_score d2_log_loss_score rand_score adjusted_rand_score
    fowlkes_mallows_score"""
OF_QUANTITIES = """neg_mean_absolute_percentage_error neg_mean_squared_log_error explained_variance
    neg_mean_poisson_deviance neg_mean_gamma_deviance neg_root_mean_squared_log_error
    neg_median_absolute_error d2_absolute_error_score"""
SCORERS = [
    *((name, classes) for name in OF_CLASSES.split() for classes in (2, 3)),
    *((name, 0) for name in OF_QUANTITIES.split()),
    ("neg_negative_likelihood_ratio", 2),
]


@pytest.mark.parametrize(("name", "classes"), [x for x in SCORERS if x[0] in get_scorer_names()])
def test_a_named_scorer_is_its_function_without_the_calls(name, classes, population, monkeypatch):
    X, y = population(200, 4, classes, shift=0 if classes else 10)
    options = {"lam": 1, "task": "classification" if classes else "regression"}
    scorer = get_scorer(name)
    slow = cc.measure(X, y, [100], trials=2, scoring=lambda *given: scorer(*given), **options)
    forecaster = cc.Forecaster(X, y, scoring=name, **options)
    monkeypatch.delattr(type(scorer), "_score")
    assert_allclose(forecaster.measure([100], trials=2).score, slow.score)


def test_on_tall_rows_fits_stand_in_for_the_equations(population):
    X, y = population(12_000, 10, classes=2)
    fits, equations = (cc.forecast(X, y, [300, 9000], lam=1, method=k) for k in ("auto", "rowwise"))
    assert fits.method == "resampled"
    assert_allclose(fits.test_error, equations.test_error, rtol=0.03)


@pytest.mark.parametrize("has_test", [False, True])
def test_a_kernels_leading_axes_give_the_whole_kernels_curve(population, has_test):
    X, y = population(2000, 5, classes=2)
    test = (X[1500:], y[1500:]) if has_test else None
    gram = cc.kernel_matrix(X, gamma=1 / X[:1500].var(axis=0).sum())[:, :1500]
    options = {"sizes": [100] if has_test else [100, 1200, 10_000], "loss": "hinge", "lam": 1}
    forecaster = cc.Forecaster(X[:1500], y[:1500], kernel="rbf", test=test, loss="hinge", lam=1)
    assert forecaster.study.problem.data.X.shape[1] < 700
    test = test and (gram[1500:], y[1500:])
    whole = cc.forecast(gram[:1500], y[:1500], kernel="precomputed", test=test, **options)
    assert_allclose(forecaster.curve(options["sizes"]).test_error, whole.test_error, rtol=0.015)


def test_quiet_labels_get_the_whole_kernel(rng):
    X = rng.standard_normal((1500, 8))
    forecaster = cc.Forecaster(X, np.sin(X[:, 0]) * X[:, 1], kernel="rbf")
    assert forecaster.study.problem.data.X.shape[1] == 1500


def test_labels_that_only_later_axes_explain_are_not_taken_for_noise(rng):
    X = rng.choice([-1.0, 1.0], (1500, 9)) + 0.05 * rng.standard_normal((1500, 9))
    y = np.sign(X[:, :5]).prod(axis=1) + 0.1 * rng.standard_normal(1500)
    assert cc.forecast(X, y, [1200], kernel="rbf").test_error[0] < 0.1


def test_few_mistakes_on_tall_rows_are_left_to_the_equations(population):
    X, y = population(12_000, 10, classes=2, noise=0.001)
    assert cc.forecast(X, y, [300], lam=1).method == "rowwise"


def test_a_deviance_is_unknown_only_at_sizes_whose_fits_predict_below_zero(rng):
    X = rng.standard_normal((600, 3)).clip(-2, 2)
    y = rng.poisson(3 + 1.2 * X[:, 0]) * 1.0
    options = {"scoring": "neg_mean_poisson_deviance", "task": "regression", "lam": 1e-3}
    with pytest.warns(cc.ConvergenceWarning):
        curve = cc.forecast(X, y, [5, 400], method="resampled", **options)
    assert curve.converged.tolist() == [False, True]


def test_a_slow_estimators_fits_are_shared_between_sizes(population):
    fitted = []

    class Noting(ExtraTreesRegressor):
        def fit(self, X, y):
            fitted.append(len(y))
            return super().fit(X, y)

    X, y = population(1000, 4)
    sizes = np.geomspace(100, 790, 8).astype(int)
    curve = cc.forecast(X, y, sizes, estimator=Noting(5))
    assert sum(fitted) < 2 * 5 * sizes.sum()  # Five folds at each size, twice.
    real = cc.measure(X, y, sizes, estimator=ExtraTreesRegressor(5), trials=30)
    assert np.abs(curve.test_error / real.test_error - 1).mean() < 0.03
