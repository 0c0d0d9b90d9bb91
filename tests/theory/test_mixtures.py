"""Gaussian classes that share a covariance, against scikit-learn."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

import curvecast as cc

D = 150
VARIANCES = np.linspace(0.4, 1.6, D) / D
MEANS = np.random.default_rng(1).normal(0, 2 / D, (4, D))
SHARES = np.array([0.4, 0.3, 0.2, 0.1])
FOUR = cc.Mixture(MEANS, VARIANCES, SHARES)
TWO = cc.Mixture(MEANS[:2], VARIANCES, [3, 1])
SQUARES = cc.CustomLoss(lambda y, z: (y - z) ** 2, derivative=lambda y, z: 2 * (z - y))


@pytest.mark.parametrize(
    ("loss", "estimator"),
    [("logistic", LogisticRegression(C=10, tol=1e-6)), ("square", RidgeClassifier(0.1))],
)
def test_against_scikit_learn_on_correlated_rows(loss, estimator, rng):
    root = rng.standard_normal((2 * D, D)) / (2 * D**2) ** 0.5

    def draw(n):
        y = rng.choice(4, n, p=SHARES)
        return MEANS[y] + rng.standard_normal((n, 2 * D)) @ root, y

    test = draw(10_000)
    errors = [1 - estimator.fit(*draw(400)).score(*test) for _ in range(12)]
    mixture = cc.Mixture(MEANS, root.T @ root, SHARES)
    theory = cc.solve(mixture, [400], lam=0.1, loss=loss, intercept=True).test_error[0]
    standard_error = np.sqrt(np.var(errors) / 12 + theory * (1 - theory) / 10_000)
    assert abs(theory - np.mean(errors)) < 3 * standard_error + 3 / D * theory


@pytest.mark.parametrize("loss", ["square", "logistic"])
@pytest.mark.parametrize(
    ("mixture", "options"),
    [(FOUR, {"metric": "balanced_error"}), (TWO, {"intercept": True})],
    ids=["four", "two"],
)
def test_against_simulate(mixture, options, loss, agrees):
    theory, real = agrees(mixture, [300], trials=32, lam=0.1, loss=loss, **options)
    assert theory.train_loss == pytest.approx(real.train_loss, rel=0.08)
    assert theory.free_energy == pytest.approx(real.free_energy, rel=0.08)


@pytest.mark.parametrize("loss", ["square", "logistic"])
def test_endless_samples_reach_the_bayes_error(loss):
    distance = np.sqrt(np.sum((MEANS[0] - MEANS[1]) ** 2 / VARIANCES))
    curve = cc.solve(cc.Mixture(MEANS[:2], VARIANCES), [1e8], lam=0.1, loss=loss, intercept=True)
    assert curve.test_error[0] == pytest.approx(ndtr(-distance / 2), rel=1e-3)


def test_the_hinge_against_scikit_learns_one_against_the_rest(rng):
    errors = []
    for _ in range(12):
        y = rng.choice(4, 1300, p=SHARES)
        X = MEANS[y] + rng.standard_normal((1300, D)) * np.sqrt(VARIANCES)
        machine = OneVsRestClassifier(SVC(C=1 / 0.3, kernel="precomputed"))
        kernel = X @ X[:300].T
        errors.append(1 - machine.fit(kernel[:300], y[:300]).score(kernel[300:], y[300:]))
    theory = cc.solve(FOUR, [300], lam=0.3, loss="hinge", intercept=True).test_error[0]
    assert abs(theory - np.mean(errors)) < 3 * np.std(errors) / np.sqrt(12) + 3 / D * theory


@pytest.mark.parametrize(
    ("mixture", "loss", "sizes"),
    [
        (FOUR, "square", [80, 400]),
        (FOUR, "squared_hinge", [80]),
        (TWO, "hinge", [100, 1000]),
        (TWO, "logistic", [100, 1000]),
    ],
    ids=["square", "squared hinge", "hinge", "logistic"],
)
def test_no_penalty_against_simulate(mixture, loss, sizes, agrees):
    theory, real = agrees(mixture, sizes, trials=8, lam=0, loss=loss, intercept=True)
    assert theory.train_loss == pytest.approx(real.train_loss, rel=0.12, abs=1e-6)


@pytest.mark.parametrize("constant", [100, 1e5])
def test_a_large_constant_feature_acts_as_an_intercept(constant):
    options = {"sizes": [100, 1500], "lam": [0.3, 0], "loss": "hinge"}
    padded = cc.Mixture(np.c_[MEANS[:2], [constant] * 2], np.r_[VARIANCES, 0], [3, 1])
    expected = cc.solve(TWO, intercept=True, **options).train_loss
    assert_allclose(cc.solve(padded, **options).train_loss, expected, rtol=1e-3)


def test_an_intercept_that_no_sample_holds_goes_to_the_majority(agrees):
    even = cc.Mixture(MEANS[:2], VARIANCES)
    agrees(even, [301], trials=4, lam=1000, loss="hinge", intercept=True)


@pytest.mark.parametrize(("mixture", "loss"), [(TWO, "hinge"), (FOUR, "logistic")])
def test_the_best_lam_beats_its_neighbours_and_not_the_bayes_error(mixture, loss):
    options = {"loss": loss, "intercept": True}
    best = cc.solve(mixture, [300], lam="best", **options)
    others = cc.solve(mixture, [300] * 4, lam=best.lam * [0.1, 0.4, 2.5, 10], **options)
    assert cc.bayes_error(mixture, [300]).test_error < best.test_error < others.test_error.min()


def test_softmaxs_log_loss_against_simulate(agrees):
    agrees(FOUR, [300], trials=12, lam=0.3, loss="logistic", metric="log_loss")


@pytest.mark.parametrize(
    ("sizes", "lam"),
    [
        (np.geomspace(100, 900, 9), np.full(9, 0.3)),
        (np.repeat([200, 250], 3), np.tile([1, 0.7, 0.5], 2)),
        (np.full(4, 300), np.full(4, 1e4)),
    ],
    ids=["a curve", "a zigzag", "repeats"],
)
def test_softmaxs_point_owes_nothing_to_those_before_it(sizes, lam):
    options = {"loss": "logistic", "intercept": True}
    curve = cc.solve(FOUR, sizes, lam=lam, **options)
    alone = cc.solve(FOUR, sizes[-1:], lam=lam[-1], **options)
    for name in ("test_error", "train_loss"):
        assert getattr(curve, name)[-1] == pytest.approx(getattr(alone, name)[0], rel=1e-3)


def test_a_sweep_and_a_pickle():
    frame = cc.sweep(pickle.loads(pickle.dumps(FOUR)), [100, 400], lam=[0.1, 1], loss="square")
    assert_allclose(frame.test_error[2:], cc.solve(FOUR, [100, 400], lam=1).test_error)
    best = cc.solve(FOUR, [100, 400], lam="best").test_error
    assert (best <= frame.groupby("n").test_error.min()).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cc.Mixture(MEANS[:1], 1), "2 to 50 classes"),
        (lambda: cc.Mixture(MEANS, np.eye(3)), "covariance must be 150"),
        (lambda: cc.Mixture(MEANS, 1, [1, 1, 1, 0]), "positive"),
        (lambda: cc.solve(FOUR, [50], lam=0, loss="logistic"), "more than two classes"),
        (lambda: cc.solve(TWO, [50], lam=0, loss="logistic", metric="log_loss"), "lam=0"),
        (lambda: cc.solve(FOUR, [50], lam=1, loss=SQUARES), "built-in loss"),
        (lambda: cc.bayes_error(cc.Mixture(np.eye(2), [1, 0]), [50]), "without variance"),
        (lambda: cc.solve(FOUR, [50], lam=1, noise=1), "noise does not apply"),
        (lambda: cc.solve(FOUR, [50], lam=1, metric="log_loss"), "log-odds"),
        (lambda: cc.bayes_error(FOUR, [50], teacher="sign"), "teacher does not apply"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(cc.InputError, match=message):
        call()
