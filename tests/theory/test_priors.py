"""A random teacher whose weights have the user's law."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit

import curvecast as cc

SPARSE = [-3.0, 3.0] + [0.0] * 18
ISOTROPIC = cc.Spectrum([1], [1], 1, [1000])


def assert_within_errors(theory, real):
    standard_error = np.hypot(theory.standard_error, real.standard_error)
    assert abs(theory.test_error - real.test_error) < 3 * standard_error + 0.02 * real.test_error


def test_a_sparse_prior_is_the_fixed_teacher_with_its_histogram():
    theta = np.tile(SPARSE, 10) / np.sqrt(200)
    fixed = cc.Spectrum(np.ones(200), theta, theta @ theta)
    random = cc.Spectrum.random_teacher(np.eye(200), prior=SPARSE)
    options = {"lam": 0, "l1": 4, "noise": 0.1}
    expected = cc.solve(fixed, [120], **options).test_error
    assert_allclose(cc.solve(random, [120], **options).test_error, expected, rtol=1e-6)


def test_the_lasso_on_correlated_features_against_training():
    index = np.arange(150)
    model = cc.Spectrum.random_teacher(0.4 ** np.abs(index[:, None] - index), prior=stats.laplace())
    options = {"lam": 5, "l1": 4, "noise": 0.1}
    assert_within_errors(*(run(model, [120], **options) for run in (cc.solve, cc.simulate)))


def test_the_lasso_on_random_features_against_training():
    model = cc.RandomFeatureModel(100, 150, "tanh")
    options = {"lam": 0.1, "l1": 0.2, "noise": 0.1}
    assert_within_errors(
        cc.solve(model, [200], **options), cc.simulate(model, [200], trials=10, **options)
    )


def test_a_normal_prior_is_the_default():
    options = {"teacher": "sign", "noise": 0.1}
    default = cc.bayes_error(ISOTROPIC, [500, 5000], **options)
    given = cc.bayes_error(ISOTROPIC, [500, 5000], prior=stats.norm(), **options)
    assert_allclose(given.test_error, default.test_error, rtol=2e-3)


def test_the_binary_perceptron_is_learnt_at_its_published_size():
    """Weights of ±1 are known exactly from 1.245 samples a weight (Györgyi 1990)."""
    before, after = cc.bayes_error(
        ISOTROPIC, [1240, 1250], teacher="sign", prior=[-1, 1]
    ).test_error
    assert before > 0.15
    assert after < 1e-6


def test_a_sparse_prior_against_message_passing(rng):
    d, n, share, noise = 500, 250, 0.2, 0.05
    errors = []
    for _ in range(20):
        theta = rng.standard_normal(d) * (rng.permutation(d) < share * d)
        X = rng.standard_normal((n, d)) / np.sqrt(n)
        y = X @ theta + rng.normal(0, np.sqrt(noise), n)
        w = np.zeros(d)
        residual = y
        for _ in range(40):
            blur = np.mean(residual**2)
            seen = w + X.T @ residual
            evidence = seen**2 / (2 * blur * (1 + blur)) - np.log1p(1 / blur) / 2
            active = expit(evidence + np.log(share / (1 - share)))
            w = active * seen / (1 + blur)
            variance = active * (blur / (1 + blur) + (seen / (1 + blur)) ** 2) - w**2
            residual = y - X @ w + residual * variance.sum() / (n * blur)
        errors.append(noise + np.sum((w - theta) ** 2) / n)

    def prior(rng, size):
        return rng.standard_normal(size) * (rng.random(size) < share)

    rho = share * d / n
    model = cc.Spectrum([1], [np.sqrt(rho)], rho, [d])
    theory = cc.bayes_error(model, [n], teacher="linear", noise=noise, prior=prior).test_error[0]
    assert abs(theory - np.mean(errors)) < 3 * np.std(errors) / np.sqrt(20) + 3 / d * theory


def test_refusals():
    with pytest.raises(cc.InputError, match="must vary"):
        cc.Spectrum.random_teacher(np.eye(3), prior=[1, 1])
    with pytest.raises(cc.InputError, match="prior must be"):
        cc.Spectrum.random_teacher(np.eye(3), prior=lambda size: np.ones(size))
    correlated = cc.Spectrum.random_teacher(np.eye(3) + 1, prior=SPARSE)
    with pytest.raises(cc.InputError, match="uncorrelated"):
        cc.bayes_error(correlated, [5], teacher="sign")
