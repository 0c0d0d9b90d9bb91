"""Losses that couple samples."""

import numpy as np
import pytest
from scipy.optimize import brentq

import curvecast as cc


def norm(labels, scores):
    return np.linalg.norm(labels - scores)


def norm_prox(labels, scores, step):
    return labels + (scores - labels) * (1 - step / max(norm(labels, scores), step))


def pairwise(labels, scores):
    """Σ over pairs of (residualᵢ − residualⱼ)²/2n, a ranking loss."""
    return len(labels) * np.var(labels - scores) / 2


def pairwise_prox(labels, scores, step):
    residuals = labels - scores
    return scores + (residuals - residuals.mean()) * step / (1 + step)


SQUARE_ROOT = cc.CustomLoss(norm, prox=norm_prox, separable=False)
RANKING = cc.CustomLoss(pairwise, prox=pairwise_prox, separable=False)


@pytest.mark.parametrize("n", [100, 450])
@pytest.mark.parametrize("teacher", ["linear", "sign"])
def test_the_square_root_loss_is_ridge_with_lam_times_its_residual(model, n, teacher):
    options = {"noise": 0.3, "teacher": teacher}

    def ridge(lam):
        return cc.solve(model, [n], lam=lam, **options)

    lam = brentq(lambda lam: 0.15 * np.sqrt(2 * n * ridge(lam).train_loss[0]) - lam, 1e-3, 100)
    coupled = cc.solve(model, [n], lam=0.15, loss=SQUARE_ROOT, **options)
    expected = ridge(lam)
    gap = abs(coupled.test_error - expected.test_error)
    assert gap < 3 * coupled.standard_error + 0.02 * expected.test_error
    assert 0.15 * n * coupled.train_loss == pytest.approx(lam, rel=0.02)


@pytest.mark.parametrize(
    "options",
    [
        {"loss": SQUARE_ROOT, "lam": 0.05, "threshold": 1, "intercept": True},
        {"loss": RANKING, "lam": 1},
        {"loss": SQUARE_ROOT, "lam": 0, "l1": 0.05},
    ],
    ids=["intercept", "ranking", "square-root lasso"],
)
def test_against_training(model, agrees, options):
    agrees(model, [300], trials=8, noise=0.3, **options)


@pytest.mark.parametrize("teacher", ["linear", "sign"])
def test_distributions_against_exact_fits_of_the_square_root_loss(teacher, rng):
    d, n, lam = 100, 160, 0.03
    model = cc.Spectrum([1 / d], [d**-0.5], 1, [d])
    law = cc.distributions(model, n, lam=lam, loss=SQUARE_ROOT, teacher=teacher, noise=0.3)
    fits, scores = [], []
    for _ in range(60):
        X = rng.normal(0, d**-0.5, (2 * n, d))
        y = X[:n].sum(axis=1) + rng.normal(0, 0.3**0.5, n)
        y = np.sign(y) if teacher == "sign" else y
        energies, axes = np.linalg.eigh(X[:n].T @ X[:n])
        w = np.zeros(d)
        for _ in range(40):
            w = axes @ (y @ X[:n] @ axes / (energies + lam * norm(y, X[:n] @ w)))
        fits.append(w)
        scores.append(X @ w)
    shares = [0.1, 0.5, 0.9]
    assert np.quantile(law.weights(200), shares) == pytest.approx(
        np.quantile(fits, shares), abs=0.04
    )
    grid = np.arange(-8, 8, 0.25)
    densities = law.train_density(grid), law.test_density(grid)
    for density, found in zip(densities, np.hsplit(np.array(scores), 2), strict=True):
        real = np.mean(found.reshape(-1, 1) < grid + 0.125, axis=0)
        assert np.cumsum(density) * 0.25 == pytest.approx(real, abs=0.02)


def test_refusals(model):
    with pytest.raises(cc.InputError, match="needs its prox"):
        cc.CustomLoss(norm, derivative=norm, separable=False)
    with pytest.raises(cc.InputError, match="does not match"):
        cc.CustomLoss(norm, prox=pairwise_prox, separable=False)
    with pytest.raises(cc.InputError, match="separable=False"):
        cc.CustomLoss(norm, prox=norm_prox)
    with pytest.raises(cc.InputError, match="whole sizes"):
        cc.solve(model, [10.5], lam=1, loss=SQUARE_ROOT)
    with pytest.raises(cc.InputError, match="ignores an intercept"):
        cc.solve(model, [50], lam=1, loss=RANKING, intercept=True)


def test_measure_trains_it_without_row_weights(regression):
    options = {"lam": 1, "trials": 3, "intercept": False}
    X, y = (part - part.mean(axis=0) for part in regression)
    ranked = cc.measure(X, y, [200], loss=RANKING, **options)
    assert ranked.test_error == pytest.approx(cc.measure(X, y, [200], **options).test_error, 0.02)
    with pytest.raises(cc.InputError, match="takes no class_weight or sample_weight"):
        cc.measure(X, y, [200], loss=RANKING, sample_weight=1 + np.arange(600) % 2, **options)


def test_a_forecast_refuses_it(regression):
    with pytest.raises(cc.InputError, match="couples samples"):
        cc.forecast(*regression, [100], lam=1, loss=SQUARE_ROOT)
