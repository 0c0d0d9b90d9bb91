import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import minimize_scalar
from scipy.special import expit
from scipy.stats import norm

import curvecast as cc

DEFINITIONS = {
    "square": lambda y, z: (y - z) ** 2 / 2,
    "absolute": lambda y, z: abs(y - z),
    "huber": lambda y, z: (y - z) ** 2 / 2 if abs(y - z) <= 1 else abs(y - z) - 0.5,
    "logistic": lambda y, z: np.log1p(np.exp(-y * z)),
    "hinge": lambda y, z: max(0, 1 - y * z),
    "squared_hinge": lambda y, z: max(0, 1 - y * z) ** 2,
}


def test_value_prox_and_stiffness_follow_the_definition(each_loss, rng):
    loss, definition = each_loss, DEFINITIONS[each_loss.name]
    y, h, V = rng.choice([-1.0, 1], 40), rng.normal(0, 3, 40), 10 ** rng.uniform(-2, 2, 40)
    np.testing.assert_allclose(loss.value(y, h), list(map(definition, y, h)), atol=1e-14)
    response = loss.respond(y, h, V)
    proxes = [
        minimize_scalar(lambda z, a=a: (z - a[1]) ** 2 / (2 * a[2]) + definition(a[0], z)).x
        for a in zip(y, h, V, strict=True)
    ]
    np.testing.assert_allclose(response.fitted, proxes, atol=1e-6)
    np.testing.assert_allclose(response.force, (response.fitted - h) / V, atol=1e-12)
    slope = (loss.respond(y, h + 1e-6, V).force - loss.respond(y, h - 1e-6, V).force) / 2e-6
    np.testing.assert_allclose(response.stiffness, -slope, atol=1e-7)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("shape", [(60, 8), (12, 40)])
def test_no_nearby_weights_have_a_lower_objective(each_loss, intercept, shape, rng):
    X = 3 * rng.standard_normal(shape) + 1
    y = X[:, 0] + rng.standard_normal(len(X))
    y = y if each_loss.takes_real_labels else np.sign(y)
    kind = cc.LinearRegressor if each_loss.takes_real_labels else cc.LinearClassifier
    fit = kind(each_loss.name, lam=2, intercept=intercept).fit(X, y)

    def objective(w, b):
        return each_loss.value(y, X @ w + b).sum() + w @ w

    least = objective(fit.coef_, fit.intercept_)
    for step in 1e-3 * rng.standard_normal((200, X.shape[1] + 1)):
        assert objective(fit.coef_ + step[1:], fit.intercept_ + intercept * step[0]) > least - 1e-5
    assert intercept or fit.intercept_ == 0


def test_the_logistic_prox_holds_at_extremes(losses, rng):
    h, V = rng.normal(size=5000) * 10 ** rng.uniform(-6, 6, 5000), 10 ** rng.uniform(-10, 12, 5000)
    z = losses["logistic"].respond(1.0, h, V).fitted
    np.testing.assert_array_less(np.abs(z - V * expit(-z) - h), 1e-11 * (np.abs(h) + np.abs(z)))


@pytest.mark.parametrize(("mean", "variance"), [(0.3, 1e-8), (-6, 0.5), (2, 40)])
def test_the_logit_teacher_is_a_smoothed_sigmoid(mean, variance, teachers):
    expected = quad(lambda x: norm.pdf(x) * expit(mean + x * variance**0.5), -10, 10, epsabs=1e-13)
    found = teachers["logit"].likelihood(np.array([mean]), np.array([variance]))[0]
    assert found[0] == pytest.approx(expected[0], abs=1e-10)
