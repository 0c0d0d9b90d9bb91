"""lam = 0, against published values and real training."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq, linprog

import curvecast as cc

REFERENCE = json.loads((Path(__file__).parents[1] / "reference.json").read_text())


def isotropic(rho=1.0, d=1000):
    return cc.Spectrum([1 / d], [np.sqrt(rho / d)], rho, multiplicities=[d])


@pytest.mark.parametrize("case", REFERENCE["thresholds"], ids=str)
def test_reference_thresholds(case):
    model = cc.Spectrum(**REFERENCE["spectra"][case["spectrum"]])
    found = cc.separability_threshold(model, teacher=case["teacher"], noise=case["noise"])
    assert found == pytest.approx(case["n_separable"], rel=1e-9)


def test_cover_and_candes_sur():
    assert cc.separability_threshold(cc.Spectrum([1.0], [0.0], 1.0, [50])) == pytest.approx(100)
    assert cc.separability_threshold(isotropic()) == np.inf
    strength = brentq(
        lambda s: cc.separability_threshold(isotropic(s**2), teacher="logit") - 5000, 1, 9
    )
    assert strength == pytest.approx(4.550, abs=5e-4)


def test_sur_candes():
    curve = cc.solve(isotropic(5), [5000], lam=0, loss="logistic", teacher="logit")
    assert [curve.m[0] / 5, curve.V[0]] == pytest.approx([1.49935, 3.02693], abs=5e-6)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared_hinge"])
def test_max_margin(loss):
    curve = cc.solve(isotropic(), [1000, 1e7], lam=0, loss=loss)
    assert curve.test_error[0] == pytest.approx(0.26571, abs=5e-6)
    assert curve.test_error[1] * 1e4 == pytest.approx(0.5005, abs=5e-5)
    assert curve.regime.tolist() == ["max-margin"] * 2
    np.testing.assert_allclose([curve.train_error, curve.train_loss], 0, atol=1e-12)


@pytest.mark.parametrize("intercept", [False, True])
def test_the_threshold_of_unbalanced_classes_by_linear_programming(intercept, rng):
    options = {"noise": 0.3, "threshold": 0.8, "intercept": intercept}
    size = cc.separability_threshold(isotropic(d=60), **options)

    def separable(n):
        X = rng.standard_normal((int(n), 60))
        y = np.sign(X[:, 0] + np.sqrt(0.3) * rng.standard_normal(len(X)) - 0.8)
        margins = y[:, None] * np.c_[X, np.full(len(X), intercept)]
        return linprog(np.zeros(61), -margins, -np.ones(len(X)), bounds=(None, None)).success

    below, above = (sum(separable(share * size) for _ in range(12)) for share in (0.8, 1.25))
    assert below >= 10 > 2 >= above


def test_every_limit_against_training(model, pair, agrees):
    theory, _ = agrees(model, [80, 900], lam=0, noise=0.3, trials=12, **pair)
    fitting = (
        "max-margin" if pair["loss"] in ("logistic", "hinge", "squared_hinge") else "least norm"
    )
    assert theory.regime.tolist() == [fitting, "unpenalised"]


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge", "huber", "absolute"])
@pytest.mark.parametrize("threshold", [0, 1])
def test_a_tiny_lam_approaches_the_limit(model, loss, threshold):
    options = {"loss": loss, "noise": 0.3, "threshold": threshold, "intercept": True}
    limit, near = (cc.solve(model, [30, 120, 200, 2000], lam=lam, **options) for lam in (0, 1e-9))
    np.testing.assert_allclose(near.test_error, limit.test_error, rtol=1e-4)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared_hinge"])
def test_the_error_is_continuous_through_the_threshold(model, loss):
    size = cc.separability_threshold(model, noise=0.3)
    curve = cc.solve(model, size * np.array([0.999, 1.001]), lam=0, loss=loss, noise=0.3)
    assert curve.test_error[0] == pytest.approx(curve.test_error[1], rel=0.02)


@pytest.mark.parametrize("loss", ["square", "huber", "absolute"])
def test_the_peak_and_exact_recovery(loss):
    noisy, clean = (
        cc.solve(isotropic(d=20), [20, 21], lam=0, loss=loss, noise=s) for s in (0.25, 0)
    )
    assert (noisy.test_error[0], noisy.regime[0]) == (np.inf, "peak")
    assert clean.test_error == pytest.approx([0, 0], abs=1e-200)
    assert clean.regime.tolist() == ["exact recovery"] * 2


def test_limits_are_reported_as_zero_and_infinity(model):
    options = {"lam": 0, "loss": "logistic", "noise": 0.3, "metric": "log_loss"}
    assert cc.solve(model, [50], **options).test_error == np.inf
    assert cc.simulate(model, [50], trials=2, **options).test_error == np.inf
    assert cc.solve(model, [50], lam=0, l1=1e3).nonzeros == 0
