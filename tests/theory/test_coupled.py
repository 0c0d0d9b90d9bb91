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
