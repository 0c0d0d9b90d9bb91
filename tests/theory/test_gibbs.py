"""Weights drawn at a finite temperature, against closed forms and a sampler."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import laplace

import curvecast as cc

VARIANCES = np.linspace(0.4, 1.6, 150) / 150
MODEL = cc.Spectrum(VARIANCES, VARIANCES, 1.0)
SPARSE = cc.Spectrum([0.005, 0.015, 0.01], [0, 0, 0.1], 1.0, [40, 40, 20])
RIDGE = cc.CustomPenalty(lambda w, step: w / (1 + step), value=lambda w: w**2 / 2, separable=True)
LOPSIDED = cc.CustomPenalty(
    lambda w, step: w - np.clip(w, -2 * step, 0.3 * step),
    value=lambda w: np.maximum(0.3 * w, -2 * w),
    separable=True,
)


def test_the_square_loss_against_exact_gaussian_measures(rng):
    n, lam, beta = 200, 0.5, 2.0
    rows = []
    for _ in range(40):
        X = rng.standard_normal((n, 150)) * np.sqrt(VARIANCES)
        y = X.sum(axis=1) + rng.normal(0, 0.5, n)
        hessian = X.T @ X + lam * np.eye(150)
        covariance = np.linalg.inv(beta * hessian)
        mean = beta * covariance @ X.T @ y
        mean_error = 0.25 + VARIANCES @ (mean - 1) ** 2
        squares = np.sum((y - X @ mean) ** 2)
        volume = np.linalg.slogdet(beta * hessian / (2 * np.pi))[1] / (2 * beta)
        rows.append(
            {
                "mean_error": mean_error,
                "test_error": mean_error + VARIANCES @ np.diag(covariance),
                "train_error": (squares + np.vdot(X @ covariance, X)) / n,
                "free_energy": (squares + lam * mean @ mean) / 2 + volume,
            }
        )
    theory = cc.solve(MODEL, [n], lam=lam, beta=beta, noise=0.25)
    for name in rows[0]:
        real = np.array([row[name] for row in rows])
        allowed = 3 * real.std() / np.sqrt(len(real)) + 0.02 * abs(real.mean())
        assert abs(getattr(theory, name)[0] - real.mean()) < allowed, name


@pytest.mark.parametrize(
    "options",
    [
        {"loss": "logistic", "beta": 2},
        {"loss": "hinge", "beta": 1, "threshold": 0.5, "intercept": True},
        {"loss": "huber", "beta": 3, "noise": 0.3},
    ],
    ids=lambda options: options["loss"],
)
def test_against_the_sampler(options, agrees):
    theory, real = agrees(MODEL, [300], trials=4, lam=0.5, **options)
    for name in ("mean_error", "train_error", "train_loss"):
        assert getattr(theory, name) == pytest.approx(getattr(real, name), rel=0.12), name


def test_a_large_beta_meets_the_minimiser(pair):
    options = {"lam": 0.1, "noise": 0.2, **pair}
    cold = cc.solve(MODEL, [300], beta=1e7, **options)
    minimiser = cc.solve(MODEL, [300], **options)
    for name in ("test_error", "train_loss", "free_energy", "V", "q", "m"):
        assert_allclose(getattr(cold, name), getattr(minimiser, name), rtol=1e-3, err_msg=name)


@pytest.mark.parametrize("loss", ["logistic", "hinge"])
def test_the_free_energys_slope_in_lam_is_half_a_draws_squared_norm(loss):
    isotropic = cc.Spectrum([0.01], [0.1], 1.0, [100])
    curve = cc.solve(isotropic, [200] * 3, lam=[0.49, 0.5, 0.51], loss=loss, beta=2)
    slope = (curve.free_energy[2] - curve.free_energy[0]) / 0.02
    assert slope == pytest.approx(100 * (curve.q[1] + curve.V[1] / 2) / 2, rel=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        {"lam": 0, "l1": 0.5, "beta": 4, "noise": 0.1},
        {"lam": 0.1, "penalty": LOPSIDED, "beta": 2, "loss": "logistic", "intercept": True},
    ],
    ids=["lasso", "custom"],
)
def test_a_penalty_against_the_sampler(options, agrees):
    theory, real = agrees(SPARSE, [150], trials=4, **options)
    for name in ("mean_error", "train_loss"):
        assert getattr(theory, name) == pytest.approx(getattr(real, name), rel=0.12), name


def test_a_quadratic_penalty_meets_the_ridges_closed_form():
    model = cc.Spectrum([0.01, 0.03, 0], [0.1, -0.1, 0], 2.0, [50, 30, 5])
    found = cc.solve(model, [60, 200], lam=0.2, penalty=RIDGE, beta=2)
    expected = cc.solve(model, [60, 200], lam=1.2, beta=2)
    for name in ("test_error", "mean_error", "train_loss", "free_energy"):
        assert_allclose(getattr(found, name), getattr(expected, name), rtol=1e-3, err_msg=name)


def test_a_large_beta_meets_the_lasso():
    options = {"lam": 0, "l1": 0.3, "noise": 0.1}
    cold = cc.solve(SPARSE, [60, 200], beta=1e7, **options)
    lasso = cc.solve(SPARSE, [60, 200], **options)
    for name in ("test_error", "train_loss", "free_energy", "V"):
        assert_allclose(getattr(cold, name), getattr(lasso, name), rtol=1e-3, err_msg=name)


def test_at_beta_one_the_matched_lasso_is_the_bayes_posterior():
    theta = laplace.ppf((np.arange(400) + 0.5) / 400)
    model = cc.Spectrum(np.full(400, 0.02), 0.02 * theta, 0.02 * theta @ theta)
    curve = cc.solve(model, [300], lam=0, l1=1, beta=1, noise=1)
    flat = cc.Spectrum([1], [model.rho**0.5], model.rho, [400])
    bayes = cc.bayes_error(flat, [300], teacher="linear", noise=1, prior=theta)
    assert curve.mean_error == pytest.approx(bayes.test_error, rel=0.01)


def test_a_penalty_on_correlated_features_is_left_to_simulate():
    model = cc.Spectrum.from_covariances(np.eye(3) + 1, np.ones(3), 1)
    with pytest.raises(cc.InputError, match="correlated features"):
        cc.solve(model, [5], lam=1, l1=1, beta=1)


def test_at_beta_one_the_matched_model_is_the_bayes_posterior():
    model = cc.Spectrum([0.04], [0.4], 4.0, [100])
    curve = cc.solve(model, [50, 400], lam=1, loss="logistic", teacher="logit", beta=1)
    assert_allclose(
        curve.mean_error, cc.bayes_error(model, curve.n, teacher="logit").test_error, 1e-4
    )
    assert_allclose(curve.q, curve.m, rtol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beta": 0}, "beta must be positive"),
        ({"beta": "hot"}, "beta"),
        ({"beta": 1, "lam": 0}, "positive lam"),
        ({"beta": 1, "l1": 1, "test": MODEL}, "not covered together with test"),
        ({"beta": 1, "penalty": cc.CustomPenalty(RIDGE.prox)}, "separable=True"),
        ({"beta": 1, "penalty": replace(RIDGE, value=np.linalg.norm)}, "each entry"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(cc.InputError, match=message):
        cc.solve(MODEL, [100], **{"lam": 1} | options)
