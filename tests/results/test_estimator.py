"""`Curve.estimator` is the model that was forecast."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import curvecast as cc


@pytest.mark.parametrize("loss", ["logistic", "squared_hinge"])
def test_a_small_penalty_on_wide_rows_is_fitted_to_the_end(loss, population):
    X, y = population(80, 120, classes=2, shift=0.5)
    model = cc.measure(X, y, [40], lam=1e-3, loss=loss, trials=2).estimator(40).fit(X, y)
    exact = cc.LinearClassifier(loss, lam=1e-3).fit(X, y).coef_.ravel()
    assert np.linalg.norm(model.coef_.ravel() - exact) < 0.01 * np.linalg.norm(exact)


@pytest.mark.parametrize("loss", ["absolute", "huber"])
def test_a_loss_for_numbers_still_predicts_classes(loss, population):
    X, y = population(200, 5, classes=2, noise=0.01)
    names = np.where(y, "cat", "dog")
    model = cc.measure(X, names, [100], lam=1, loss=loss, trials=2).estimator(100)
    assert np.mean(model.fit(X, names).predict(X) == names) > 0.9


def test_no_penalty_is_least_norm_on_collinear_columns(population):
    X, y = population(100, 4)
    X = np.c_[X, X[:, 0] + 2 * X[:, 1]]
    model = cc.forecast(X, y, [80], lam=0).estimator(80).fit(X, y)
    least_norm = np.linalg.pinv(X - X.mean(axis=0)) @ y
    np.testing.assert_allclose(model.coef_.ravel(), least_norm, atol=1e-8)


def test_a_kernel_model_takes_the_rows_as_the_forecast_did(population):
    X, y = population(150, 4)
    curve = cc.forecast(X[:100], y[:100], [80], lam=0.5, kernel="rbf", intercept=False)
    model = curve.estimator(80).fit(X[:100], y[:100])
    gram = rbf_kernel(X, X[:100], gamma=model[0].gamma)
    exact = gram[100:] @ np.linalg.solve(gram[:100] + 0.5 * np.eye(100), y[:100])
    np.testing.assert_allclose(model.predict(X[100:]), exact, atol=1e-4)


def test_a_size_off_the_curve_and_a_solved_curve_are_refused(population, model):
    with pytest.raises(cc.InputError, match="runs from 20 to 50"):
        cc.forecast(*population(100, 4), [20, 50]).estimator(5000)
    with pytest.raises(cc.InputError, match="model of the data"):
        cc.solve(model, [50], lam=1).estimator(50)
