"""Theory against real fits at d = 150. The finite-size allowance is 3/d of the value."""

import numpy as np
import pytest
from sklearn.metrics import median_absolute_error

import curvecast as cc


def test_every_teacher_and_loss(model, pair, assert_agrees):
    options = {"lam": 0.1, "noise": 0.3, **pair}
    theory = cc.solve(model, [90, 450], **options)
    real = cc.simulate(model, [90, 450], trials=24, **options)
    assert_agrees(theory, real)
    # These have no standard error. At n = 450 it is 2 to 4% of each.
    for name in ("train_error", "train_loss", "q", "m"):
        assert getattr(theory, name)[1] == pytest.approx(getattr(real, name)[1], rel=0.1), name
    assert theory.baseline == pytest.approx(real.baseline, rel=0.01)


def overshoot(label, score):
    return np.maximum(score - label, 0) * np.abs(label)


@pytest.mark.parametrize(
    ("loss", "metric"),
    [
        *(("logistic", name) for name in ("balanced_error", "auc_error", "log_loss")),
        *(("huber", name) for name in ("mae", "relative_mse", overshoot, median_absolute_error)),
    ],
)
def test_every_metric(model, loss, metric, assert_agrees):
    options = {"lam": 0.1, "noise": 0.3, "loss": loss, "metric": metric}
    theory, real = cc.solve(model, [400], **options), cc.simulate(model, [400], **options)
    assert_agrees(theory, real)
    assert theory.train_error == pytest.approx(real.train_error, rel=0.12)


def test_multiplicities_and_zero_eigenvalues(assert_agrees):
    model = cc.Spectrum([0.02, 0.0, 0.002], [0.1, 0, 0.02], 1.0, multiplicities=[50, 999, 100])
    assert_agrees(*(run(model, [60, 300], lam=0.05) for run in (cc.solve, cc.simulate)))


def test_best_lam_by_theory_and_by_training(model, assert_agrees):
    theory, real = (run(model, [200], lam="best", noise=1.0) for run in (cc.solve, cc.simulate))
    assert_agrees(theory, real)
    assert real.lam == pytest.approx(theory.lam, rel=0.5)


def test_exact_recovery_by_the_absolute_loss():
    model = cc.Spectrum([0.01], [0.1], 1.0, multiplicities=[100])
    theory, real = (
        run(model, [130, 900], lam=1.0, loss="absolute") for run in (cc.solve, cc.simulate)
    )
    assert theory.test_error[0] == pytest.approx(real.test_error[0], rel=0.1)
    assert theory.test_error[1] == pytest.approx(0, abs=1e-200)
    assert real.test_error[1] < 1e-8
    almost = cc.solve(model, np.arange(300, 901, 50), lam=1.0, loss="absolute", noise=1e-12)
    exact = cc.solve(model, almost.n, lam=1.0, loss="absolute")
    np.testing.assert_allclose(exact.test_error, almost.test_error, atol=1e-7)
