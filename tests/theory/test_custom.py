"""Users' own losses and teachers; intercepts and unbalanced classes."""

import numpy as np
import pytest
from scipy.special import expit, ndtr, wrightomega
from scipy.stats import poisson

import curvecast as cc

ISOTROPIC = cc.Spectrum([1 / 200], [200**-0.5], 1.0, multiplicities=[200])
QUANTILE = cc.CustomLoss(
    lambda y, z: np.maximum(0.8 * (y - z), 0.2 * (z - y)), derivative=lambda y, z: (z > y) - 0.8
)
QUANTILE_BY_PROX = cc.CustomLoss(
    QUANTILE.value, prox=lambda y, z, step: z + np.clip(y - z, -0.2 * step, 0.8 * step)
)
COPIES = {
    "logistic": cc.CustomLoss(
        lambda y, z: np.logaddexp(0, -y * z),
        derivative=lambda y, z: -y * expit(-y * z),
        task="classification",
    ),
    "hinge": cc.CustomLoss(
        lambda y, z: np.maximum(1 - y * z, 0),
        prox=lambda y, z, step: z + y * np.clip(1 - y * z, 0, step),
        task="classification",
    ),
    "absolute": cc.CustomLoss(lambda y, z: abs(y - z), derivative=lambda y, z: np.sign(z - y)),
    "huber": cc.CustomLoss(
        lambda y, z: np.where(abs(y - z) < 1, (y - z) ** 2 / 2, abs(y - z) - 0.5),
        derivative=lambda y, z: np.clip(z - y, -1, 1),
    ),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_of_a_built_in_loss_gives_its_curve(model, name):
    own, built_in = (
        cc.solve(model, [50, 200, 5000], lam=0.01, loss=loss, noise=0.3)
        for loss in (COPIES[name], name)
    )
    for field in ("test_error", "train_loss", "V"):
        np.testing.assert_allclose(getattr(own, field), getattr(built_in, field), 1e-4, 1e-12)


@pytest.mark.parametrize(
    ("teacher", "name", "loss"),
    [
        (cc.ClassChannel(lambda field: field > 0), "sign", "hinge"),
        (cc.ClassChannel(expit), "logit", "logistic"),
        (cc.LabelChannel(lambda field, noise: field), "linear", "huber"),
    ],
)
def test_a_copy_of_a_built_in_teacher_gives_its_curve(model, teacher, name, loss):
    own, built_in = (
        cc.solve(model, [50, 900], lam=0.1, loss=loss, teacher=each) for each in (teacher, name)
    )
    np.testing.assert_allclose(own.test_error, built_in.test_error, rtol=1e-4)


@pytest.mark.parametrize("intercept", [False, True])
def test_the_quantile_loss(model, intercept, assert_agrees):
    options = {"lam": 0.1, "noise": 0.3, "intercept": intercept}
    # Training is far faster by the prox. The next test shows that it finds the same weights.
    real = cc.simulate(model, [400], loss=QUANTILE_BY_PROX, trials=10, **options)
    assert_agrees(cc.solve(model, [400], loss=QUANTILE, **options), real)


@pytest.mark.parametrize("intercept", [False, True])
def test_a_derivative_trains_as_the_prox_does(population, intercept):
    X, y = population(60, 5)
    by_derivative, by_prox = (
        cc.LinearRegressor(loss, intercept=intercept).fit(X, y).predict(X)
        for loss in (QUANTILE, QUANTILE_BY_PROX)
    )
    np.testing.assert_allclose(by_derivative, by_prox, atol=1e-6)


def test_a_training_quantile_is_met(model):
    options = {"lam": 0.1, "noise": 1, "intercept": True, "metric": lambda y, z: 1.0 * (y > z)}
    curve = cc.solve(model, [1e5], loss=QUANTILE_BY_PROX, **options)
    assert curve.test_error[0] == pytest.approx(0.2, abs=2e-3)


def test_a_loss_that_is_not_of_the_residual(model, agrees):
    poisson = cc.CustomLoss(
        lambda y, z: np.exp(z) - y * z,
        prox=lambda y, z, step: z + step * y - wrightomega(np.log(step) + z + step * y),
    )
    rates = cc.LabelChannel(lambda field, noise: np.exp(field / 3))
    options = {"loss": poisson, "teacher": rates, "metric": lambda y, z: (np.log(y) - z) ** 2}
    agrees(model, [300], lam=0.5, noise=0.3, intercept=True, trials=10, **options)


@pytest.mark.parametrize("lam", [0, 0.1])
@pytest.mark.parametrize("loss", ["square", "logistic"])
def test_label_flips(model, loss, lam, agrees):
    flips = cc.ClassChannel(lambda field: np.where(field > 0, 0.95, 0.2))
    agrees(model, [100, 900], lam=lam, loss=loss, teacher=flips, intercept=True, trials=12)


@pytest.mark.parametrize("loss", ["square", "absolute"])
def test_a_nonlinear_teacher_with_its_own_noise(model, loss, agrees):
    teacher = cc.LabelChannel(lambda field, noise: np.maximum(field, 0) + 0.2 * noise * field)
    theory, real = agrees(model, [400], lam=0.1, loss=loss, teacher=teacher, intercept=True)
    assert theory.baseline == pytest.approx(real.baseline, rel=0.01)


@pytest.mark.parametrize(
    ("name", "classes", "sizes"), [("logistic", 2, [150]), ("huber", 0, [150, 2000])]
)
def test_a_custom_loss_forecasts_real_rows(population, name, classes, sizes):
    X, y = population(400, 20, classes=classes)
    own, built_in = (cc.forecast(X, y, sizes, lam=1, loss=loss) for loss in (COPIES[name], name))
    np.testing.assert_allclose(own.test_error, built_in.test_error, rtol=0.01)


def test_check_values_for_unbalanced_classes():
    options = {"sizes": [400], "lam": 0.1, "threshold": 1, "teacher": "sign"}
    point = cc.solve(ISOTROPIC, loss="logistic", intercept=True, **options).to_frame().iloc[0]
    expected = {
        "V": 5.24115,
        "q": 2.87839,
        "m": 1.27526,
        "intercept": -2.66660,
        "test_error": 0.128837,
        "free_energy": 73.85232,
    }
    assert point[list(expected)].to_dict() == pytest.approx(expected, rel=5e-6)
    assert point["positive_error"] == pytest.approx(0.7232, abs=1e-4)
    assert cc.solve(ISOTROPIC, loss="logistic", **options).test_error == pytest.approx(
        0.392032, abs=1e-6
    )
    assert cc.solve(ISOTROPIC, intercept=True, **options).test_error == pytest.approx(
        0.147629, abs=1e-6
    )


def test_every_teacher_and_loss_with_an_intercept(model, pair, agrees):
    theory, real = agrees(
        model, [450], lam=0.1, noise=0.3, threshold=1.2, intercept=True, trials=40, **pair
    )
    assert theory.intercept == pytest.approx(real.intercept, rel=0.08)
    assert theory.free_energy == pytest.approx(real.free_energy, rel=0.06)
    assert theory.baseline == pytest.approx(real.baseline, rel=0.01)
    if theory.task == "classification":
        assert theory.positive_error == pytest.approx(real.positive_error, rel=0.08)


@pytest.mark.parametrize("metric", ["balanced_error", "auc_error", "log_loss"])
def test_metrics_of_unbalanced_classes(model, metric, agrees):
    agrees(model, [400], lam=0.1, loss="logistic", threshold=1.5, intercept=True, metric=metric)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: cc.CustomLoss(np.subtract), "derivative or its prox"),
        (
            lambda: cc.CustomLoss(lambda y, z: np.cos(z), derivative=lambda y, z: -np.sin(z)),
            "not convex",
        ),
        (
            lambda: cc.CustomLoss(lambda y, z: (y - z) ** 2, derivative=np.subtract),
            "does not match",
        ),
        (lambda: cc.CustomLoss(lambda y, z: np.sum(z), derivative=np.add), "couples samples"),
        (lambda: cc.ClassChannel(np.tanh), "from 0 to 1"),
        (lambda: cc.LabelChannel(lambda field, noise: 1.0), "for each field"),
        (lambda: cc.solve(ISOTROPIC, [5], lam=0, loss=QUANTILE), "built-in losses only"),
        (lambda: cc.solve(ISOTROPIC, [5], lam=1, loss=np.subtract), "CustomLoss"),
        (lambda: cc.solve(ISOTROPIC, [5], lam=1, teacher=expit), "ClassChannel"),
        (lambda: cc.solve(ISOTROPIC, [5], lam=1, loss="hinge", threshold=9), "rarer class"),
        (lambda: cc.separability_threshold(ISOTROPIC, teacher="linear"), "Only classes"),
    ],
)
def test_what_is_not_covered_is_refused(build, cause):
    with pytest.raises(cc.InputError, match=cause):
        build()


def test_a_loss_that_weighs_negative_labels_is_not_taken_for_ridge(model, agrees):
    def weight(y):
        return np.where(y < 0, 10.0, 1.0)

    loss = cc.CustomLoss(
        lambda y, z: weight(y) * (y - z) ** 2 / 2,
        prox=lambda y, z, step: (z + step * weight(y) * y) / (1 + step * weight(y)),
    )
    theory, real = agrees(model, [450], trials=8, lam=1, loss=loss, noise=0.3, intercept=True)
    assert theory.intercept == pytest.approx(real.intercept, abs=0.08)
    assert theory.intercept < -0.2


def test_a_channels_jumps_are_found(model):
    channel = cc.ClassChannel(lambda field: np.where(field > 0.5, 0.95, 0.05))
    shifted = cc.ClassChannel(lambda field: np.where(field > 0, 0.95, 0.05))
    assert channel.jumps == (0, 0.5)
    assert cc.separability_threshold(model, teacher=channel, intercept=True) == pytest.approx(
        cc.separability_threshold(model, teacher=shifted, threshold=0.5, intercept=True)
    )


def test_a_prox_that_ignores_its_step_is_refused(model):
    penalty = cc.CustomPenalty(lambda w, step: w - np.clip(w, -0.1, 0.1))
    with pytest.raises(cc.InputError, match="step"):
        cc.solve(model, [200], lam=0.1, penalty=penalty)


def test_noise_inside_a_jump_is_seen():
    model = cc.Spectrum([1 / 150], [150**-0.5], 1.0, [150])
    channel = cc.LabelChannel(lambda field, noise: np.sign(field + noise))
    # The same labels by a built-in teacher, whose squared error follows from q and m.
    signs = cc.solve(model, [450], lam=1, teacher="sign", noise=1)
    expected = 1 + signs.q - 2 * signs.m / np.sqrt(np.pi)
    assert expected == pytest.approx(0.85, abs=0.005)
    assert cc.solve(model, [450], lam=1, teacher=channel).test_error == pytest.approx(
        expected, 1e-3
    )


def test_counts_have_their_exact_moments():
    """For y ~ Poisson(exp ν), the labels are exp(ρ/2)·(1 + ν) plus noise, as ridge sees them."""
    channel = cc.LabelChannel(lambda field, noise: poisson.ppf(ndtr(noise), np.exp(field)))
    rho = 0.5
    slope = np.exp(rho / 2)
    variance = slope + np.exp(2 * rho) - np.exp(rho)
    counts = cc.Spectrum([0.01], [0.1 * rho**0.5], rho, [100])
    linear = cc.Spectrum([0.01], [0.1 * rho**0.5 * slope], variance, [100])
    found = cc.solve(counts, [300], lam=1, teacher=channel, intercept=True)
    assert found.q == pytest.approx(cc.solve(linear, [300], lam=1).q, rel=1e-3)


@pytest.mark.parametrize("kind", [cc.ClassChannel, cc.LabelChannel])
@pytest.mark.parametrize("junk", [None, 3, "sign", lambda: 0, lambda *_: "yes", lambda *_: None])
def test_junk_is_no_channel(kind, junk):
    with pytest.raises(cc.InputError, match=r"probability|label"):
        kind(junk)
