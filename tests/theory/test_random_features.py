import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import curvecast as cc

TANH = cc.RandomFeatureModel(200, 300, "tanh")
SMALL = {"input_dim": 100, "width": 150}


def close(value):
    """To the six digits of a check value."""
    return pytest.approx(value, rel=5e-6)


@pytest.mark.parametrize(
    ("activation", "constants"),
    [
        ("relu", (0.398942, 0.5, 0.301405)),
        ("tanh", (0, 0.605706, 0.165576)),
        ("erf", (0, 0.651470, 0.200364)),
        ("sign", (0, math.sqrt(2 / math.pi), math.sqrt(1 - 2 / math.pi))),
        (lambda z: z * z - 2 * z, (1, -2, math.sqrt(2))),
    ],
)
def test_an_activations_constants(activation, constants):
    assert cc.RandomFeatureModel(10, 10, activation).constants == [close(constants)]


def test_check_values():
    curve = cc.solve(TANH, [400], lam=0.1, noise=0.1)
    found = np.r_[curve.V, curve.q, curve.m, curve.test_error, curve.train_error]
    assert found == close([0.686529, 0.637600, 0.665478, 0.406644, 0.142964])
    taught = cc.RandomFeatureModel(200, 300, "tanh", teacher_activation="sign")
    assert cc.solve(taught, [400], lam=0.1).test_error == close(0.67902)
    relu = cc.RandomFeatureModel(200, 300, "relu")
    assert cc.solve(relu, [400], lam=0.1, loss="logistic", threshold=1).test_error == close(
        0.154033
    )
    deep = cc.RandomFeatureModel(200, [300] * 3, lambda z: np.tanh(2 * z))
    assert deep.constants[0][1:] + deep.constants[2][1:] == close(
        (0.729478, 0.321129, 0.919260, 0.256506)
    )


@pytest.mark.parametrize("width", [1, 50, 199, 200, 201, 10**4, 10**9])
@pytest.mark.parametrize("activation", ["relu", lambda z: z])
@pytest.mark.parametrize("lam", [1e-6, 1])
def test_the_nodes_give_the_marchenko_pastur_closed_form(width, activation, lam):
    model, n = cc.RandomFeatureModel(200, width, activation), 190
    curve, (_, slope, rest) = cc.solve(model, [n], lam=lam, noise=0.1), model.constants[0]
    gamma, V_hat = np.longdouble(width) / 200, n / (1 + curve.V)
    z = width * lam / (V_hat * slope**2) + rest**2 / slope**2
    B = z + 1 - gamma
    R = np.sqrt(B**2 + 4 * gamma * z)
    # γ(1 − z·g), with g = 2/(B + R), in a form without cancellation.
    assert_allclose(curve.m, (2 * gamma / (z + 1 + gamma + R)).astype(float), rtol=1e-7)


def test_every_teacher_and_loss_on_real_features(pair, agrees):
    agrees(cc.RandomFeatureModel(**SMALL, activation="tanh"), [220], 8, lam=0.1, noise=0.1, **pair)


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({"activation": "relu"}, {"lam": 3, "threshold": 1}),
        ({"activation": "relu"}, {"lam": 3, "threshold": 1, "loss": "huber"}),
        ({"activation": "relu"}, {"lam": 1, "threshold": 0.7, "loss": "logistic"}),
        ({"activation": "relu"}, {"lam": 0, "threshold": 0.7, "loss": "hinge"}),
        ({"activation": "relu"}, {"lam": 0.1, "threshold": 2, "intercept": True}),
        ({"activation": "erf", "teacher_activation": "relu"}, {"lam": 0.1}),
        ({"activation": "tanh", "width": [150, 120]}, {"lam": 0.05}),
        ({"activation": "relu", "width": [300, 200]}, {"lam": 0.01, "threshold": 1}),
    ],
    ids=str,
)
def test_means_limits_teachers_and_depth(settings, options, agrees):
    agrees(cc.RandomFeatureModel(**SMALL | settings), [70], **options)


def test_a_mean_carried_by_the_features_costs_only_at_finite_size(agrees):
    # It adds about 3·threshold²/input_dim to the error, so this needs a larger model.
    agrees(cc.RandomFeatureModel(400, 600, "relu"), [280], 8, lam=0, threshold=1, noise=0.1)


def test_given_weights(rng, agrees):
    weights, theta = rng.standard_normal((150, 100)) * np.linspace(0.02, 0.2, 100), np.eye(100)[-1]
    model = cc.RandomFeatureModel(100, 150, "erf", weights=weights, theta=2 * theta)
    agrees(model, [100], lam=0.1, noise=0.5)
    agrees(model, [100], lam=0.01, l1=0.3, noise=0.5)


@pytest.mark.parametrize("widths", [(10**9, math.inf), ([1000] * 2, [math.inf] * 2)])
def test_wide_layers_tend_to_the_kernel(widths):
    wide, kernel = (cc.solve(cc.RandomFeatureModel(30, k, "relu"), [40], lam=0.1) for k in widths)
    assert wide.test_error == pytest.approx(
        kernel.test_error, rel=0.05 if np.ndim(widths[0]) else 1e-6
    )


def test_the_peak_the_best_lam_and_separability():
    assert cc.solve(TANH, [300], lam=0).test_error == np.inf
    errors = cc.sweep(TANH, [300], width=range(50, 1000, 50), lam="best", noise=0.1)["test_error"]
    assert errors.is_monotonic_decreasing
    assert cc.separability_threshold(TANH, noise=1e12) == pytest.approx(600)
    assert cc.separability_threshold(cc.RandomFeatureModel(9, math.inf, "erf"), noise=1) == np.inf


def test_a_sweep_is_tidy():
    frame = cc.sweep(TANH, [100, 400], width=[50, 300], lam=[0.1, 1], noise=0.1)
    assert frame[["width", "lam", "n"]].drop_duplicates().shape == (8, 3)
    assert frame.query("width == 300 and lam == 0.1 and n == 400")["test_error"].item() == close(
        0.406644
    )
    with pytest.raises(cc.InputError, match="width to sweep"):
        cc.sweep(TANH.spectrum, [100], width=[50], lam=1)


def test_the_polynomial_regime_warns():
    with pytest.warns(cc.CurvecastWarning, match="less and less as noise"):
        cc.solve(cc.RandomFeatureModel(20, 1000, "relu"), [500], lam=0.1)


class TestEnsembles:
    def test_check_values(self):
        ridge = cc.solve(TANH, [400], lam=0.1, noise=0.1, ensemble=5)
        assert np.r_[ridge.test_error, ridge.variance] == close([0.299067, 0.134472])
        assert ridge.test_error == pytest.approx(ridge.bias + ridge.variance / 5)
        cases = [(1, "average"), (5, "average"), (5, "vote"), (math.inf, "vote")]
        curves = [
            cc.solve(TANH, [400], lam=0.01, loss="logistic", ensemble=size, combine=combine)
            for size, combine in cases
        ]
        assert [c.test_error[0] for c in curves] == close([0.238005, 0.194418, 0.200321, 0.179086])
        assert curves[1].q - curves[1].variance == close(7.28801)
        assert curves[1].disagreement == close(np.arccos(7.28801 / 9.69864) / np.pi)

    def test_the_bias_is_the_kernels_error_past_the_peak(self):
        widths = [400, 401, 1000, math.inf]
        frame = cc.sweep(TANH, [400], width=widths, lam=0, noise=0.1, ensemble=math.inf)
        assert frame["test_error"].tolist() == close([0.185121] * 4)
        assert frame["variance"].iloc[[0, -1]].tolist() == [np.inf, pytest.approx(0, abs=1e-12)]

    @pytest.mark.parametrize(
        "options",
        [
            {"lam": 0.01, "noise": 0.1},
            {"lam": 1, "threshold": 1},
            {"lam": 0.01, "loss": "huber", "noise": 0.5},
            {"lam": 0.01, "teacher": "logit", "combine": "vote"},
            {"lam": 0, "loss": "logistic", "combine": "vote"},
            {"lam": 0.1, "loss": "hinge", "threshold": 0.5, "intercept": True},
        ],
        ids=str,
    )
    def test_against_real_ensembles(self, options, agrees):
        model = cc.RandomFeatureModel(**SMALL, activation="relu")
        theory, real = agrees(model, [220], trials=8, ensemble=3, **options)
        assert theory.variance == pytest.approx(real.variance, rel=0.15)
        if theory.task == "classification":
            assert theory.disagreement == pytest.approx(real.disagreement, rel=0.1)

    @pytest.mark.parametrize("lam", [0, 1e-6, 1e-2, 100])
    def test_cold_starts(self, pair, lam):
        sizes = [3, 100, 290, 650, 20_000]
        curve = cc.solve(TANH, sizes, lam=lam, noise=0.1, ensemble=3, **pair)
        assert (curve.bias <= curve.test_error).all()
        assert (
            curve.test_error < cc.solve(TANH, sizes, lam=lam, noise=0.1, **pair).test_error
        ).all()

    @pytest.mark.parametrize(
        ("model", "options", "message"),
        [
            (TANH.spectrum, {"ensemble": 3}, "needs a RandomFeatureModel"),
            (TANH, {"ensemble": 4, "combine": "vote", "loss": "hinge"}, "can tie"),
            (TANH, {"ensemble": 3, "combine": "vote"}, "Only classes"),
            (TANH, {"ensemble": 3, "l1": 1}, "ridge penalty only"),
            (TANH, {"ensemble": 2.5}, "whole number"),
        ],
    )
    def test_refusals(self, model, options, message):
        with pytest.raises(cc.InputError, match=message):
            cc.solve(model, [100], lam=1, **options)


def test_what_leans_on_the_equivalence_warns_as_it_starts_to_fail():
    model = cc.RandomFeatureModel(50, 2500, "relu", teacher_activation="relu")
    with pytest.warns(cc.CurvecastWarning, match="both pass about 250,"):
        cc.solve(model, [600], lam=1e-3)
    with pytest.warns(cc.CurvecastWarning, match="both pass about 250,"):
        cc.separability_threshold(model)
    with pytest.warns(cc.CurvecastWarning, match="a learner can beat this curve"):
        cc.bayes_error(model, [600], teacher="linear")


def test_an_ensemble_of_features_without_a_linear_part_guesses():
    model = cc.RandomFeatureModel(100, 300, np.abs)
    curve = cc.solve(model, [300], lam="best", ensemble=3, loss="logistic")
    assert curve.test_error == pytest.approx(0.5)


def skewed_weights(rng):
    weights = rng.standard_normal((150, 100)) / np.arange(1, 101)
    return weights / np.linalg.norm(weights, axis=1, keepdims=True)


def test_weights_far_from_orthogonal_have_the_exact_covariance(rng):
    weights = skewed_weights(rng)
    theta = rng.standard_normal(100) / np.arange(1, 101)
    cosine = np.clip(weights @ weights.T, -1, 1)
    arccos = (np.sqrt(1 - cosine**2) + cosine * (np.pi - np.arccos(cosine)) - 1) / (2 * np.pi)
    exact = cc.Spectrum.from_covariances(
        arccos / 150, weights @ theta / 2 / 150**0.5, theta @ theta
    )
    options = {"lam": 0.01, "noise": 0.1, "intercept": True}
    expected = cc.solve(exact, [100, 400], **options).test_error
    for model in (
        cc.RandomFeatureModel(100, 150, "relu", weights=weights, theta=theta),
        cc.Spectrum.hidden_manifold(weights, theta, "relu"),
    ):
        assert cc.solve(model, [100, 400], **options).test_error == pytest.approx(expected, 1e-3)


@pytest.mark.parametrize("loss", ["square", "logistic"])
def test_such_weights_without_an_intercept_against_training(loss, rng, agrees):
    model = cc.RandomFeatureModel(100, 150, "relu", weights=skewed_weights(rng))
    agrees(model, [300], trials=10, lam=0.1, noise=0.1, threshold=0.5, loss=loss)


def test_a_swept_intercept_keeps_both_columns(model):
    frame = cc.sweep(model, [100], lam=1, threshold=2, intercept=[False, True])
    assert frame.intercept.tolist() == [False, True]
    assert frame.fitted_intercept.tolist() == pytest.approx([np.nan, -2], nan_ok=True)
