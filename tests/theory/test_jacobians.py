"""The shortcuts of a symmetric scenario, against the general way to the same numbers."""

import numpy as np
import pytest

import curvecast as cc
from curvecast.gaussian.scenario import as_scenario
from curvecast.theory.channels import channel_for
from curvecast.theory.channels.tempered import TemperedLoss
from curvecast.theory.regimes import Solver
from curvecast.theory.system import System
from curvecast.theory.unknowns import Points


def assert_jacobian_matches_differences(model, scenario, channel, atol):
    system = System(channel, Solver(scenario).student)
    lam = np.array([0.5, 3]) * model.eigenvalues.max()
    points = Points(np.arange(2), np.array([60.0, 700]), lam, lam)
    unknowns = system.start(points)
    residual, jacobian = system.linearised(unknowns, points, careful=False)
    np.testing.assert_allclose(residual, system.residual(unknowns, points, 1), atol=1e-13)
    for index, step in enumerate(1e-5 * np.eye(unknowns.shape[1])):
        up, down = (system.residual(unknowns + s, points, 1) for s in (step, -step))
        np.testing.assert_allclose(jacobian[:, :, index], (up - down) / 2e-5, atol=atol)


@pytest.mark.parametrize("beta", [np.inf, 2.0])
def test_the_analytic_jacobians_match_differences(model, pair, beta):
    scenario = as_scenario(model, noise=0.2, beta=beta, **pair)
    loss = scenario.learner.loss
    channel = channel_for(scenario, TemperedLoss(loss, beta) if beta < np.inf else loss)
    assert_jacobian_matches_differences(model, scenario, channel, atol=1e-6)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(("loss", "teacher"), [("logistic", "sign"), ("hinge", "logit")])
def test_unbalanced_classes_tempered_jacobian_matches_differences(model, loss, teacher, intercept):
    options = {"loss": loss, "teacher": teacher, "intercept": intercept}
    scenario = as_scenario(model, beta=2, threshold=0.5, **options)
    channel = channel_for(scenario, TemperedLoss(scenario.learner.loss, 2))
    assert_jacobian_matches_differences(model, scenario, channel, atol=1e-5)


@pytest.mark.parametrize("lam", [0, 0.1])
def test_a_negligible_threshold_changes_nothing(model, pair, lam):
    symmetric, general = (
        cc.solve(model, [60, 900], lam=lam, noise=0.3, threshold=threshold, **pair)
        for threshold in (0, 1e-12)
    )
    for name in ("V", "q", "m", "test_error", "train_error", "train_loss"):
        np.testing.assert_allclose(getattr(general, name), getattr(symmetric, name), 1e-6, 1e-9)


def test_a_student_held_against_the_teacher_keeps_its_whole_training_loss():
    model = cc.Spectrum(np.full(20, 0.05), np.full(20, 0.05), 1.0)
    negative = cc.CustomPenalty(lambda w, step: np.minimum(w, -1))
    symmetric, general = (
        cc.solve(model, [5], lam=0.2, loss="logistic", penalty=negative, threshold=threshold)
        for threshold in (0, 1e-12)
    )
    assert symmetric.m < 0
    assert symmetric.train_loss == pytest.approx(general.train_loss, rel=1e-3)
