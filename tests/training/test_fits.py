import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import QuantileRegressor
from sklearn.svm import SVC, SVR

import curvecast as cc
from curvecast.training.trials import run_trials


def test_measure_matches_the_closed_form_of_least_squares(rng):
    X = rng.standard_normal((20_000, 5))
    y = X.sum(axis=1) + rng.standard_normal(20_000)
    curve = cc.measure(X, y, [30], lam=0, trials=300)
    expected = np.var(y - X.sum(axis=1)) * (1 + 1 / 30) * (30 - 2) / (30 - 5 - 2)
    assert abs(curve.test_error[0] - expected) < 3 * curve.standard_error[0]


def test_measure_is_seeded_and_reports_progress(regression):
    steps = []
    first = cc.measure(*regression, [20, 50], lam=1, trials=3, progress=lambda *s: steps.append(s))
    alone, other = (cc.measure(*regression, [50], lam=1, trials=3, seed=seed) for seed in (0, 1))
    assert first.test_error[1] == alone.test_error[0] != other.test_error[0]
    assert steps[0] == (1, 6)
    assert steps[-1] == (6, 6)


def test_a_subsample_with_one_class_still_trains(rng):
    X, y = rng.standard_normal((200, 3)), np.arange(200) < 4
    for intercept in (True, False):
        assert cc.measure(X, y, [5], lam=1, intercept=intercept).converged.all()


def test_sizes_that_cannot_be_trained_are_refused(regression, model):
    with pytest.raises(cc.InputError, match="at most 599"):
        cc.measure(*regression, [600], lam=1)
    with pytest.raises(cc.InputError, match="whole counts"):
        cc.simulate(model, [2.5], lam=1)
    with pytest.raises(cc.InputError, match="past the limit"):
        cc.simulate(model, [10**9], lam=1)


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        (cc.LinearClassifier("hinge", lam=2), SVC(kernel="linear", C=0.5, tol=1e-8)),
        (cc.LinearRegressor("absolute", lam=2), SVR(kernel="linear", C=0.5, epsilon=0, tol=1e-8)),
    ],
)
def test_the_interior_point_fits_are_scikit_learns(model, peer, rng):
    X = rng.standard_normal((80, 6))
    y = X[:, 0] + rng.standard_normal(80)
    y = y if model.loss == "absolute" else np.sign(y)
    np.testing.assert_allclose(model.fit(X, y).coef_, peer.fit(X, y).coef_[0], atol=1e-4)


def test_the_hinge_loss_trains_on_unscaled_columns():
    curve = cc.measure(*load_breast_cancer(return_X_y=True), [300], lam=1, loss="hinge", trials=3)
    assert curve.test_error[0] < 0.1


@pytest.mark.parametrize("noise", [0, 1e-10, 1])
def test_a_weakly_penalised_absolute_loss_is_median_regression(noise, rng):
    X = rng.standard_normal((201, 40))
    y = X[:, 0] + noise * rng.standard_normal(201)
    expected = QuantileRegressor(alpha=0, fit_intercept=False).fit(X, y).coef_
    fit = cc.LinearRegressor("absolute", lam=1e-8, intercept=False).fit(X, y)
    np.testing.assert_allclose(fit.coef_, expected, atol=1e-6)


@pytest.mark.parametrize("lam", [0, 1e-15])
def test_the_least_norm_fit_ignores_an_offset(regression, lam):
    X, y = regression
    plain, moved = (cc.measure(X + by, y, [2, 8, 30], lam=lam, trials=3) for by in (0, 1e4))
    np.testing.assert_allclose(moved.test_error, plain.test_error, rtol=1e-6)


@pytest.mark.parametrize("unit", [1e4, 1e9])
def test_the_best_lam_is_found_beside_a_column_in_huge_units(regression, unit, rng):
    X, y = regression
    X = np.column_stack([X, unit * rng.standard_normal(len(X))])
    best = cc.measure(X, y, [100], lam="best", trials=2)
    grid = cc.measure(X, y, [100] * 5, lam=np.geomspace(0.01, 100, 5), trials=2)
    assert best.test_error[0] < 1.01 * grid.test_error.min()


@pytest.mark.parametrize("metric", ["balanced_error", "auc_error"])
def test_trials_that_lack_a_class_are_skipped(metric, rng):
    X, y = rng.standard_normal((100, 3)), np.arange(100) < 4
    with pytest.warns(cc.ConvergenceWarning, match="n = 99.*every class"):
        curve = cc.measure(X, y, [10, 85, 99], lam=1, loss="square", metric=metric)
    assert curve.converged.tolist() == [True, True, False]
    assert np.isfinite([curve.train_error[:2], curve.standard_error[:2]]).all()


def test_the_standard_error_counts_only_the_scored_trials():
    def run(*outcomes):
        found = iter(outcomes)
        options = {"variances": np.ones(1), "trials": len(outcomes), "seed": 0, "progress": None}
        return run_trials(lambda *_: next(found), ("e",), np.array([5]), np.ones(1), **options)

    skipped = run({"e": 1.0}, {}, {"e": 3.0}, {})
    assert [skipped["e"][0], skipped["standard_error"][0]] == pytest.approx([2, 1])
    for last in (None, {"e": np.nan}):
        assert not run({"e": 1.0}, {"e": 3.0}, last)["converged"][0]


def test_the_hinge_loss_trains_on_columns_that_few_rows_use(rng):
    X = np.tril(rng.standard_normal((60, 60))) / 5 + np.eye(60)
    y = rng.choice([-1, 1], 60)
    peer = SVC(kernel="linear", C=10, tol=1e-8).fit(X, y)
    fit = cc.LinearClassifier("hinge", lam=0.1).fit(X, y)
    np.testing.assert_allclose(fit.coef_, peer.coef_[0], atol=1e-4)


def test_the_lasso_on_constant_columns_fits_the_median():
    fit = cc.LinearRegressor("absolute", l1=1).fit(np.ones((5, 2)), [0, 1, 2, 7, 9])
    assert fit.predict(np.ones((1, 2))) == pytest.approx(2, abs=1e-3)
