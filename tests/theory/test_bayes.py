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


def posterior_errors(X, new, weights, variances, noise, rng):
    """Of the posterior mean of normal weights with these variances, on the rows `new`."""
    y = X @ weights + rng.normal(0, np.sqrt(noise), len(X))
    fit = np.linalg.solve(X.T @ X + np.diag(noise / variances), X.T @ y)
    return noise + np.mean((new @ (fit - weights)) ** 2)


def assert_attained(bound, errors):
    standard_error = np.std(errors) / np.sqrt(len(errors))
    assert abs(bound - np.mean(errors)) < 3 * standard_error + 0.02 * bound


@pytest.mark.parametrize("width", [200, 60], ids=["all of the latent", "a part of it"])
def test_a_learner_that_undoes_a_hidden_manifold_attains_it(width, rng):
    F, theta = rng.normal(0, 0.1, (width, 100)), rng.normal(0, 0.1, 100)
    axes = np.linalg.svd(F, full_matrices=False)[2]
    variances = (axes @ theta) ** 2
    noise = 0.05 + theta @ theta - variances.sum()
    errors = []
    for _ in range(40):
        features = np.tanh(rng.standard_normal((650, 100)) @ F.T)
        X = np.arctanh(features) @ (np.linalg.pinv(F).T @ axes.T)
        weights = rng.normal(0, np.sqrt(variances))
        errors.append(posterior_errors(X[:150], X[150:], weights, variances, noise, rng))
    manifold = cc.Spectrum.hidden_manifold(F, theta, "tanh")
    bound = cc.bayes_error(manifold, [150], teacher="linear", noise=0.05).test_error[0]
    assert_attained(bound, errors)


def test_a_teacher_on_few_known_directions_is_learnt_in_those(rng):
    phi = np.linalg.qr(rng.standard_normal((240, 80)))[0].T
    errors = []
    for _ in range(40):
        X = rng.standard_normal((620, 240)) @ phi.T
        weights = rng.normal(0, 80**-0.5, 80)
        errors.append(posterior_errors(X[:120], X[120:], weights, np.full(80, 1 / 80), 0.1, rng))
    model = cc.Spectrum.random_teacher(np.eye(240), np.eye(80), phi)
    assert_attained(cc.bayes_error(model, [120], teacher="linear", noise=0.1).test_error[0], errors)


def test_given_weights_that_favour_the_teacher_do_not_beat_it(rng):
    theta = np.full(100, 0.1)
    weights = rng.normal(0, 0.07, (150, 100)) + np.outer(rng.normal(0, 0.5, 150), theta)
    model = cc.RandomFeatureModel(100, 150, "tanh", weights=weights, theta=theta)
    least = cc.bayes_error(model, [30, 100], teacher="linear", noise=0.1).test_error
    assert (least < cc.solve(model, [30, 100], lam="best", noise=0.1).test_error).all()


def test_a_map_of_the_inputs_hides_nothing_from_it():
    exact = {"sizes": [10, 1000], "teacher": "linear"}
    features = cc.RandomFeatureModel(40, 100, "tanh").spectrum
    assert_allclose(cc.bayes_error(features, **exact).test_error, [0.75, 0])
    blind_to_degree_one = cc.Spectrum.on_sphere(np.square, 40, [0, 1])
    assert_allclose(cc.bayes_error(blind_to_degree_one, **exact).test_error, [0.75, 0])


def test_moments_of_rows_are_refused(rng):
    X = rng.standard_normal((200, 3))
    for model in (
        cc.Spectrum.from_data(X, X[:, 0] * X[:, 1]),
        cc.Spectrum.from_kernel(X, X[:, 0], kernel="rbf"),
        cc.estimate_spectrum(lambda rng: (X, X[:, 0]), 1, progress=False),
    ):
        with pytest.raises(cc.InputError, match="spectrum of rows"):
            cc.bayes_error(model, [10], teacher="linear")


@pytest.mark.parametrize("shares", [[0.7, 0.3], [0.5, 0.3, 0.2]], ids=["two", "three"])
def test_a_mixture_against_its_exact_posterior(shares, rng):
    d, n, classes = 200, 150, len(shares)
    means = rng.normal(0, 0.15, (classes, d)) + rng.normal(0, 0.1, d)
    prior = means @ means.T / d
    errors = []
    for _ in range(40):
        drawn = rng.multivariate_normal(np.zeros(classes), prior, d).T
        y = rng.choice(classes, n + 1000, p=shares)
        X = drawn[y] + rng.standard_normal((len(y), d))
        members = np.eye(classes)[y[:n]]
        covariance = np.linalg.inv(np.linalg.inv(prior) + members.T @ members)
        centres = covariance @ members.T @ X[:n]
        variances = 1 + np.diag(covariance)
        distances = np.sum((X[n:, None] - centres) ** 2, axis=2) / variances
        odds = np.log(shares) - (distances + d * np.log(variances)) / 2
        errors.append(np.mean(odds.argmax(axis=1) != y[n:]))
    assert_attained(cc.bayes_error(cc.Mixture(means, 1.0, shares), [n]).test_error[0], errors)
