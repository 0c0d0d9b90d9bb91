import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import curvecast as cc

ISOTROPIC = cc.Spectrum([1], [1], 1, [1000])


def test_published_values():
    errors = cc.bayes_error(ISOTROPIC, [1000, 1e10], teacher="sign").test_error
    assert errors[0] == pytest.approx(0.25437, abs=5e-6)
    assert errors[1] * 1e7 == pytest.approx(0.4417, abs=5e-5)


def test_ridge_at_its_best_attains_it(model):
    sizes = [10, 150, 3000]
    bayes = cc.bayes_error(model, sizes, teacher="linear", noise=0.2)
    assert_allclose(bayes.test_error, cc.solve(model, sizes, lam="best", noise=0.2).test_error)


def test_exact_labels_give_the_weights_away():
    curve = cc.bayes_error(ISOTROPIC, [250, 1000, 2000], teacher="linear")
    assert_allclose(curve.test_error, [0.75, 0, 0])


@pytest.mark.parametrize(
    "model",
    [cc.Spectrum.power_law(300, decay=1, target_decay=2), cc.RandomFeatureModel(50, 200, "erf")],
)
def test_no_learner_beats_it(model, pair):
    sizes = [20, 300, 3000]
    least = cc.bayes_error(model, sizes, teacher=pair["teacher"], noise=0.1).test_error
    assert (least < cc.solve(model, sizes, lam="best", noise=0.1, **pair).test_error).all()


def test_the_logit_teacher_against_a_sampled_posterior(rng):
    d, n, chains = 40, 80, 150
    X, theta = rng.normal(0, 3 / np.sqrt(d), (chains, n, d)), rng.standard_normal((chains, d))
    margins = (
        X
        * np.where(rng.random((chains, n)) < expit(np.einsum("cnd,cd->cn", X, theta)), 1, -1)[
            ..., None
        ]
    )
    w, total = theta.copy(), 0  # The teacher is itself a draw from the posterior.
    for step in range(1500):
        pull = np.einsum("cn,cnd->cd", expit(-np.einsum("cnd,cd->cn", margins, w)), margins) - w
        w += 0.03 * pull + np.sqrt(0.06) * rng.standard_normal(w.shape)
        total += w * (step > 200)
    new = rng.normal(0, 3 / np.sqrt(d), (2000, d))
    errors = expit(-np.sign(new @ total.T) * (new @ theta.T)).mean(axis=0)
    theory = cc.bayes_error(cc.Spectrum([1], [3], 9, [d]), [n], teacher="logit").test_error
    assert abs(theory - errors.mean()) < 3 * errors.std() / np.sqrt(chains) + 0.02 * theory


def test_a_threshold_against_a_sampled_posterior(rng):
    d, n, chains = 40, 60, 100
    X = rng.normal(0, 2 / np.sqrt(d), (chains, n, d))
    theta = rng.standard_normal((chains, d))
    positive = rng.random((chains, n)) < expit(np.matvec(X, theta) - 1.5)
    w = theta.copy()
    new = rng.normal(0, 2 / np.sqrt(d), (500, d))
    belief = 0
    for step in range(1200):
        pull = np.vecmat(positive - expit(np.matvec(X, w) - 1.5), X) - w
        w += 0.04 * pull + np.sqrt(0.08) * rng.standard_normal(w.shape)
        if step >= 200 and step % 10 == 0:
            belief += expit(w @ new.T - 1.5) - 0.5
    errors = expit(-np.sign(belief) * (theta @ new.T - 1.5)).mean(axis=1)
    model = cc.Spectrum([1], [2], 4, [d])
    theory = cc.bayes_error(model, [n], teacher="logit", threshold=1.5).test_error
    assert abs(theory - errors.mean()) < 3 * errors.std() / np.sqrt(chains) + 0.02 * theory


@pytest.mark.parametrize(
    ("channel", "built_in"),
    [
        (cc.ClassChannel(expit), {"teacher": "logit"}),
        (
            cc.LabelChannel(lambda field, noise: field + 0.5 * noise),
            {"teacher": "linear", "noise": 0.25},
        ),
    ],
    ids=["classes", "real labels"],
)
def test_a_users_channel_meets_the_built_in_one(channel, built_in):
    expected = cc.bayes_error(ISOTROPIC, [500, 3000], **built_in).test_error
    found = cc.bayes_error(ISOTROPIC, [500, 3000], teacher=channel).test_error
    assert_allclose(found, expected, rtol=5e-3)
