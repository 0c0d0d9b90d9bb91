import pickle

import numpy as np
import pytest
from scipy.stats import ks_2samp
from sklearn.linear_model import ElasticNet, Ridge

import curvecast as cc

D = 200
VARIANCES = np.repeat([0.01, 0.003], D // 2)
THETA = np.tile([2.0, 0.0], D // 2)
MODEL = cc.Spectrum(VARIANCES, VARIANCES * THETA, VARIANCES @ THETA**2)


@pytest.mark.parametrize(
    ("loss", "lam", "n"),
    [
        ("square", 0.1, 300),
        ("square", 0, 100),
        ("absolute", 0.1, 400),
        ("logistic", 0.05, 400),
        ("hinge", 0, 250),
    ],
)
def test_weights_and_scores_against_real_fits(loss, lam, n, rng):
    law = cc.distributions(MODEL, n, lam=lam, loss=loss, noise=0.2, threshold=0.5, intercept=True)
    weights, scores = [], {law.train_density: [], law.test_density: []}
    for _ in range(20):
        X = rng.standard_normal((2 * n, D)) * np.sqrt(VARIANCES)
        y = X @ THETA + np.sqrt(0.2) * rng.standard_normal(2 * n) - 0.5
        if loss in ("logistic", "hinge"):
            fit = cc.LinearClassifier(loss, lam=lam).fit(X[:n], y[:n] > 0)
        else:
            fit = cc.LinearRegressor(loss, lam=lam).fit(X[:n], y[:n])
        weights.append(fit.coef_)
        for found, part in zip(
            scores.values(), np.split(X @ fit.coef_ + fit.intercept_, 2), strict=True
        ):
            found.extend(part)
    for kind in (np.s_[:100:2], np.s_[101::2]):
        assert (
            ks_2samp(np.ravel(np.array(weights)[:, kind]), law.weights(200)[:, kind].ravel()).pvalue
            > 1e-3
        )
    grid = np.arange(-30, 30, 0.25)
    for density, found in scores.items():
        real = np.searchsorted(np.sort(found), grid + 0.125) / len(found)
        np.testing.assert_allclose(np.cumsum(density(grid)) * 0.25, real, atol=0.03)


def test_the_lassos_weights():
    variances, theta = np.repeat([0.01, 0.03], 200), 1.0 * (np.arange(400) % 10 == 0)
    model = cc.Spectrum(variances, variances * theta, variances @ theta)
    weights = cc.distributions(model, 200, lam=0, l1=0.5, noise=0.1).weights(3000)
    assert np.mean(weights[:, theta > 0] <= 0.5) == pytest.approx(0.36446, abs=0.005)
    assert np.count_nonzero(weights) / 3000 == pytest.approx(120.487, abs=0.6)


@pytest.mark.parametrize("l1", [0, 0.3])
def test_weights_are_in_the_original_features(l1, rng):
    root = rng.standard_normal((60, 60)) / 40
    omega, theta = root @ root.T, rng.standard_normal(60)
    model = cc.Spectrum.from_covariances(omega, omega @ theta, theta @ omega @ theta)
    miss = cc.distributions(model, 50, lam=0.1, l1=l1).weights(1000) - theta
    expected = cc.solve(model, [50], lam=0.1, l1=l1).test_error[0]
    assert np.vecdot(miss @ omega, miss).mean() == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(("l1", "correlation"), [(0, 0), (4, 0), (4, 0.4)])
def test_a_random_teacher_against_real_fits(l1, correlation, rng):
    d, n, prior = 100, 80, [3.0] + [0] * 9
    omega = correlation ** np.abs(np.arange(d)[:, None] - np.arange(d))
    model = cc.Spectrum.random_teacher(omega, prior=prior)
    law = cc.distributions(model, n, lam=5, l1=l1, noise=0.1)
    learner = ElasticNet((l1 + 5) / n, l1_ratio=l1 / (l1 + 5)) if l1 else Ridge(5)
    fits, scores = [], []
    for _ in range(100):
        X = rng.standard_normal((2 * n, d)) @ np.linalg.cholesky(omega).T
        y = X[:n] @ rng.choice(prior, d) / np.sqrt(d) + rng.normal(0, 0.1**0.5, n)
        fits.append(learner.set_params(fit_intercept=False).fit(X[:n], y).coef_)
        scores.append(X @ fits[-1])
    assert ks_2samp(np.ravel(fits), law.weights(100).ravel()).statistic < 0.03
    grid = np.arange(-8, 8, 0.25)
    densities = law.train_density(grid), law.test_density(grid)
    for density, found in zip(densities, np.hsplit(np.array(scores), 2), strict=True):
        real = np.mean(found.reshape(-1, 1) < grid + 0.125, axis=0)
        np.testing.assert_allclose(np.cumsum(density) * 0.25, real, atol=0.03)


def test_a_classs_density_gives_its_error():
    options = {"lam": 0.1, "loss": "logistic", "threshold": 1, "intercept": True}
    grid = np.arange(-20, 0, 0.1) + 0.05
    missed = cc.distributions(MODEL, 300, **options).test_density(grid, label=1).sum() * 0.1
    assert missed == pytest.approx(cc.solve(MODEL, [300], **options).positive_error[0], abs=1e-4)


def test_the_free_energy_is_the_saddle_value():
    rank = np.arange(1.0, 401)
    curve = cc.solve(
        cc.Spectrum.power_law(400, decay=2, target_decay=2), [100], lam=0.01, noise=0.1
    )
    kappa = 0.01 * (1 + curve.V[0]) / 100
    saddle = 0.01 / (2 * kappa) * (0.1 + kappa * np.sum(1 / (1 + kappa * rank**2)))
    assert curve.free_energy[0] == pytest.approx(saddle, rel=1e-9)
    assert saddle == pytest.approx(1.686954, abs=1e-6)


def test_an_interpolators_training_scores_have_the_labels_density(model):
    grid = np.linspace(-3, 3, 601)
    density = cc.distributions(model, 60, lam=0, noise=1).train_density(grid)
    assert density == pytest.approx(np.exp(-(grid**2) / 8) / np.sqrt(8 * np.pi), rel=0.01)


@pytest.mark.parametrize(
    "options",
    [{}, {"loss": "logistic", "l1": 0.1}, {"loss": "hinge", "metric": "auc_error"}],
    ids=str,
)
def test_a_pickle_draws_the_same_weights(options):
    law = cc.distributions(MODEL, 300, lam=0.1, **options)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(law)).weights(2), law.weights(2))


def test_a_pickle_has_the_same_density():
    law = cc.distributions(MODEL, 300, lam=0.1, loss="logistic")
    grid = np.linspace(-5, 5, 11)
    density = law.test_density(grid)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(law)).test_density(grid), density)
