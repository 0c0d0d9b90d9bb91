import dataclasses
import pickle

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import multivariate_normal

import curvecast as cc

ISOTROPIC = cc.Spectrum([1 / 20], [20**-0.5], 1.0, multiplicities=[20])


def test_least_norm_closed_form():
    curve = cc.solve(ISOTROPIC, [10, 20, 40], lam=0, noise=0.25)
    np.testing.assert_allclose(curve.test_error, [1.0, np.inf, 0.5], rtol=1e-12)
    np.testing.assert_allclose(curve.train_error, [0, 0, 0.125], atol=1e-12)
    assert curve.converged.all()
    for tiny in (1e-15, 1e-8):
        near = cc.solve(ISOTROPIC, [10, 40], lam=tiny, noise=0.25)
        np.testing.assert_allclose(near.test_error, [1.0, 0.5], rtol=1e-6)


def test_limits_at_the_peak():
    assert cc.solve(ISOTROPIC, [20, 30], lam=0).test_error == pytest.approx([0, 0], abs=1e-200)
    assert cc.solve(ISOTROPIC, [20], lam=0, teacher="sign").test_error == pytest.approx([0.5])


def test_best_lam_is_the_bayes_penalty():
    curve = cc.solve(ISOTROPIC, [5, 20, 2000], lam="best", noise=0.25)
    np.testing.assert_allclose(curve.lam, 0.25, rtol=1e-3)


def test_best_lam_beats_a_grid(model, pair):
    best = cc.solve(model, [200], lam="best", noise=0.5, **pair)
    grid = cc.solve(model, [200] * 40, lam=np.geomspace(1e-4, 1e4, 40), noise=0.5, **pair)
    assert best.test_error[0] <= grid.test_error.min() * (1 + 1e-9)


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_the_units_of_the_features_do_not_matter(model, pair, unit):
    scaled = cc.Spectrum(model.eigenvalues * unit**2, model.cross * unit, model.rho)
    expected = cc.solve(model, [50, 500], lam=0.01, **pair).test_error
    found = cc.solve(scaled, [50, 500], lam=0.01 * unit**2, **pair).test_error
    np.testing.assert_allclose(found, expected, rtol=1e-8)


def test_auc_matches_the_skew_normal_closed_form(model):
    curve = cc.solve(model, [30, 3000], lam=0.1, loss="hinge", metric="auc_error")
    correlation = curve.m / np.sqrt(curve.q * model.rho)
    expected = 0.5 - 2 / np.pi * np.arcsin(correlation / np.sqrt(2))
    np.testing.assert_allclose(curve.test_error, expected, rtol=1e-5)


def test_closed_form_and_newton_agree_on_the_square_loss(model, losses):
    almost_square = dataclasses.replace(
        losses["huber"], name="wide", least_force=-1e9, most_force=1e9
    )
    for teacher in ("linear", "sign", "logit"):
        closed, newton = (
            cc.solve(model, [20, 150, 900], lam=1e-3, loss=loss, teacher=teacher)
            for loss in ("square", almost_square)
        )
        np.testing.assert_allclose(
            newton.to_frame().astype(float), closed.to_frame().astype(float), 1e-8, 1e-14
        )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lam": -1}, "lam must be zero or positive"),
        ({"lam": np.nan}, "lam has 1 NaN"),
        ({"lam": [1, 2, 3]}, "3 values for 2 sizes"),
        ({"lam": "auto"}, '"best"'),
        ({"lam": None}, '"best"'),
        ({"sizes": [10, 0]}, r"sizes\[1\] is 0"),
        ({"sizes": []}, "sizes must be a list"),
        ({"sizes": [[1, 2]]}, "shape"),
        ({"sizes": np.arange(1, 10**5)}, "limit"),
        ({"noise": -1}, "noise must not be negative"),
        ({"loss": "l2"}, "Unknown loss 'l2'.*squared_hinge"),
        ({"teacher": "probit"}, "Unknown teacher"),
        ({"loss": "hinge", "teacher": "linear"}, "needs labels ±1"),
        ({"metric": "error"}, "does not apply to regression"),
        ({"loss": "hinge", "metric": "log_loss"}, "log-odds"),
        ({"model": np.eye(2)}, "must be a Spectrum"),
        ({"model": cc.Spectrum([1], [0], 0)}, "every label is the same"),
    ],
)
@pytest.mark.parametrize("run", [cc.solve, cc.simulate])
def test_bad_input_names_its_cause(run, options, cause):
    with pytest.raises(cc.InputError, match=cause):
        run(**{"model": ISOTROPIC, "sizes": [10, 20], "lam": 0.1, **options})


def test_a_curve_is_frozen_readable_and_picklable():
    curve = cc.solve(ISOTROPIC, [40, 2.5], lam=[0.1, 0.2])
    with pytest.raises(dataclasses.FrozenInstanceError):
        curve.n = None
    with pytest.raises(ValueError, match="read-only"):
        curve.test_error[0] = 0
    assert curve.to_frame()["n"].tolist() == [40, 2.5]
    assert "square loss" in repr(curve)
    assert "<table" in curve._repr_html_()
    assert pickle.loads(pickle.dumps(curve)).to_frame().equals(curve.to_frame())
    ax = curve.plot()
    assert ax.get_xscale() == "log"
    assert ax.lines[0].get_xdata().tolist() == [2.5, 40]


@pytest.mark.parametrize("threshold", [0, 0.37])
@pytest.mark.parametrize("summary", [np.asarray, np.mean])
def test_a_metric_that_thresholds_a_real_label(threshold, summary):
    def disagreement(label, score):
        return summary((label > threshold) != (score > threshold))

    curve = cc.solve(ISOTROPIC, [10, 600], lam=0.05, noise=0.01, metric=disagreement)
    for found, q, m in zip(curve.test_error, curve.q, curve.m, strict=True):
        both = multivariate_normal(cov=[[1.01, m], [m, q]]).cdf([threshold, threshold])
        expected = ndtr(threshold / np.sqrt([1.01, q])).sum() - 2 * both
        assert found == pytest.approx(expected, abs=1e-3)


def test_the_warning_names_very_large_sizes_as_a_cause():
    with pytest.warns(cc.ConvergenceWarning, match="10,000 samples a feature"):
        cc.solve(ISOTROPIC, [1e12], lam=1e-8, loss="hinge")


@pytest.mark.parametrize("lam", [0.1, 0])
def test_the_hats_give_back_V_q_and_m(model, pair, lam):
    curve = cc.solve(model, [1000], lam=lam, noise=0.3, **pair)
    omega = model.eigenvalues
    inverse = 1 / (lam + curve.V_hat * omega)
    mean = curve.m_hat * model.cross * inverse
    expected = (
        omega @ inverse,
        omega @ mean**2 + curve.q_hat[0] * omega**2 @ inverse**2,
        model.cross @ mean,
    )
    np.testing.assert_allclose(np.hstack([curve.V, curve.q, curve.m]), expected, rtol=1e-5)


def test_q_hat_is_the_summed_squared_slope_of_real_fits(model):
    real = cc.simulate(model, [600], lam=0.1, noise=0.3)
    assert cc.solve(model, [600], lam=0.1, noise=0.3).q_hat == pytest.approx(
        600 * real.train_error, rel=0.05
    )
