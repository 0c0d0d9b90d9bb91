"""The learner as scikit-learn estimators."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import parametrize_with_checks

import curvecast as cc


@parametrize_with_checks([cc.LinearClassifier(), cc.LinearRegressor(), cc.LinearRegressor("huber")])
def test_scikit_learns_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("loss", "classes"), [("logistic", 2), ("hinge", 2), ("square", 2), ("logistic", 3)]
)
def test_balanced_classes_have_equal_total_weights(loss, classes, population, rng):
    X, y = population(120, 4, classes=classes, shift=0.7)
    codes = y.astype(int)
    weight = rng.uniform(0.5, 2, len(y)) * np.where(codes == 0, 10, 1)
    evened = weight / np.bincount(codes, weight)[codes] * weight.sum() / classes
    found = cc.LinearClassifier(loss, class_weight="balanced").fit(X, y, sample_weight=weight)
    expected = cc.LinearClassifier(loss).fit(X, y, sample_weight=evened)
    assert_allclose(found.decision_function(X), expected.decision_function(X), atol=1e-6)


def test_fractions_that_recur_are_classes(rng):
    X = rng.standard_normal((30, 2))
    stars = np.resize([0.5, 1.0, 1.5], 30)
    assert cc.LinearClassifier().fit(X, stars).classes_.tolist() == [0.5, 1.0, 1.5]
    with pytest.raises(cc.InputError, match="use LinearRegressor"):
        cc.LinearClassifier().fit(X, X[:, 0])
