"""A curve's estimator is the model that was forecast, also where scikit-learn's defaults fail."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import curvecast as cc
from curvecast.learners.losses import LOSSES
from curvecast.training.fits import train


@pytest.mark.parametrize("loss", ["logistic", "squared_hinge"])
def test_a_weak_penalty_on_wide_rows_is_fitted_to_the_end(loss, population):
    X, y = population(60, 80, classes=2)
    X = 10 * X
    model = cc.forecast(X, y, [60], lam=0.01, loss=loss).estimator(60).fit(X, y)
    exact = train(LOSSES[loss], X, 2.0 * y - 1, 0.01, intercept=True).weights
    assert np.linalg.norm(model.coef_.ravel() - exact) < 0.01 * np.linalg.norm(exact)


def test_the_absolute_loss_on_classes_predicts_classes(population):
    X, y = population(100, 5, classes=2)
    labels = np.where(y, "spam", "ham")
    model = cc.forecast(X, labels, [100], lam=1, loss="absolute").estimator(100)
    assert set(model.fit(X, labels).predict(X)) == {"spam", "ham"}


def test_no_penalty_is_least_norm_on_collinear_columns(population):
    X, y = population(100, 4)
    X = np.column_stack([X, X[:, 0] + X[:, 1]])
    model = cc.forecast(X, y, [100], lam=0).estimator(100).fit(X, y)
    least_norm = np.linalg.pinv(X - X.mean(axis=0), rcond=1e-10) @ y
    assert_allclose(model.coef_.ravel(), least_norm, atol=1e-8)
