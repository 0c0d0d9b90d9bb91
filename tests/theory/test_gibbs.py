"""Weights drawn at a finite temperature, against closed forms and a sampler."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import curvecast as cc

VARIANCES = np.linspace(0.4, 1.6, 150) / 150
MODEL = cc.Spectrum(VARIANCES, VARIANCES, 1.0)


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
        ({"beta": 1, "l1": 1}, "not covered together with l1"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(cc.InputError, match=message):
        cc.solve(MODEL, [100], **{"lam": 1} | options)
