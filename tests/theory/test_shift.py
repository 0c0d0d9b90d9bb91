"""The error under another test distribution."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression, Ridge

import curvecast as cc

D = 150
INDEX = np.arange(D)
THETA = np.cos(INDEX)
OMEGA = 0.5 ** np.abs(INDEX[:, None] - INDEX) / D
ELSEWHERE = (-0.6) ** np.abs(INDEX[:, None] - INDEX) * 2 / D


def spectrum(covariance):
    return cc.Spectrum.from_covariances(covariance, covariance @ THETA, THETA @ covariance @ THETA)


def assert_near(theory, errors):
    allowed = 3 * np.std(errors) / np.sqrt(len(errors)) + 3 / D * np.mean(errors)
    assert abs(theory.test_error[0] - np.mean(errors)) < allowed


@pytest.mark.parametrize("loss", ["square", "logistic"])
def test_against_scikit_learn(loss, rng):
    root = np.linalg.cholesky(OMEGA).T
    errors = []
    for _ in range(20):
        X = rng.standard_normal((250, D)) @ root
        if loss == "square":
            miss = Ridge(0.1, fit_intercept=False).fit(X, X @ THETA).coef_ - THETA
            errors.append(miss @ ELSEWHERE @ miss)
        else:
            fit = LogisticRegression(C=10, fit_intercept=False, tol=1e-8).fit(X, X @ THETA > 0)
            both = np.vstack([fit.coef_, THETA])
            (q, m), (_, rho) = both @ ELSEWHERE @ both.T
            errors.append(np.arccos(m / np.sqrt(q * rho)) / np.pi)
    theory = cc.solve(spectrum(OMEGA), [250], lam=0.1, loss=loss, test=spectrum(ELSEWHERE))
    assert_near(theory, errors)


@pytest.mark.parametrize(
    "options",
    [
        {"lam": 0.1, "loss": "hinge", "threshold": 0.5, "intercept": True},
        {"lam": 0, "loss": "logistic"},
        {"lam": 0},
        {"lam": 0.1, "l1": 0.1},
        {"lam": 0.5, "loss": "huber", "beta": 2},
    ],
    ids=str,
)
def test_the_training_distribution_changes_nothing(model, options):
    plain = cc.solve(model, [80, 400], noise=0.2, **options)
    same = cc.solve(model, [80, 400], noise=0.2, test=model, **options)
    assert_allclose(same.test_error, plain.test_error, rtol=1e-6)


@pytest.mark.parametrize("options", [{"l1": 0.1}, {"beta": 2}, {"lam": 0}], ids=str)
def test_against_training(options, agrees):
    uncorrelated = spectrum(np.diag(np.linspace(0.4, 1.6, D)) / D)
    options = {"lam": 0.3, "noise": 0.2, "test": spectrum(ELSEWHERE)} | options
    agrees(uncorrelated, [100], trials=8 if "beta" in options else 30, **options)


def test_rows_whose_means_move(rng):
    X = 1 + rng.standard_normal((2, 4000, 50))
    X[1] += 0.5
    y = X @ np.abs(THETA[:50]) / 5 + rng.normal(0, 0.5, (2, 4000))
    errors = []
    for rows in np.split(np.arange(4000), 40):
        fit = Ridge(50).fit(X[0, rows], y[0, rows])
        errors.append(np.mean((fit.predict(X[1]) - y[1]) ** 2))
    here, there = map(cc.Spectrum.from_data, X, y)
    assert_near(cc.solve(here, [100], lam=50, intercept=True, test=there), errors)


def test_refusals(model):
    with pytest.raises(cc.InputError, match="must be a Spectrum"):
        cc.solve(model, [50], lam=1, test=OMEGA)
    with pytest.raises(cc.InputError, match="150 features, but it has 1"):
        cc.solve(model, [50], lam=1, test=cc.Spectrum([1], [1], 1))
    with pytest.raises(cc.InputError, match="no features"):
        cc.solve(model, [50], lam=1, test=cc.Spectrum.random_teacher(OMEGA))
