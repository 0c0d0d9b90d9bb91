"""Kernels, and the paper's other models."""

import numpy as np
import pytest
from scipy.special import erf, eval_gegenbauer
from sklearn.datasets import load_digits
from sklearn.metrics.pairwise import rbf_kernel

import curvecast as cc

REGIMES = {
    "noiseless, lam=0": {"lam": 0},
    "noiseless, fixed lam": {"lam": 1},
    "noisy, lam=0": {"lam": 0, "noise": 1},
    "noisy, fixed lam": {"lam": 1, "noise": 1},
    "noisy, best lam": {"lam": "best", "noise": 1},
    "max-margin": {"lam": 0, "loss": "hinge"},
}


@pytest.mark.parametrize("regime", REGIMES)
@pytest.mark.parametrize(("decay", "target_decay"), [(2, 2), (1.5, 3.2), (2.5, 1.8)])
def test_decay_exponents(decay, target_decay, regime):
    model = cc.Spectrum.power_law(10**20, decay=decay, target_decay=target_decay)
    curve = cc.solve(model, [1e7, 1e8], **REGIMES[regime])
    excess = curve.test_error - REGIMES[regime].get("noise", 0)
    expected = cc.decay_exponents(decay, target_decay)[regime]
    assert np.log10(excess[0] / excess[1]) == pytest.approx(expected, abs=0.015)


def test_power_law_check_values():
    model = cc.Spectrum.power_law(2000, decay=2, target_decay=2)
    cases = [{"lam": 0}, {"lam": 0.1, "noise": 0.1}, {"lam": 0, "loss": "hinge"}]
    found = [cc.solve(model, [100], **options).test_error[0] for options in cases]
    assert found == pytest.approx([0.0234241, 0.1618932, 0.091493], abs=5e-7)


def test_gathered_modes_equal_listed_ones():
    models = (cc.Spectrum.power_law(d, decay=1.2, target_decay=1.3) for d in (10**6, 10**6 + 1))
    listed, gathered = (cc.solve(model, [100, 1e5, 3e6], lam=1e-3) for model in models)
    np.testing.assert_allclose(gathered.test_error, listed.test_error, rtol=1e-5)


def test_sphere_check_values():
    powers = [0, 1 / 3, 1 / 3, 1 / 3]
    model = cc.Spectrum.on_sphere(np.exp, 20, powers)
    assert model.eigenvalues[:3] == pytest.approx([1.025286, 0.0511483, 0.00232053], rel=2e-6)
    assert model.eigenvalues @ model.multiplicities == pytest.approx(np.e)
    assert cc.solve(model, [60, 600], lam=0.01).test_error == pytest.approx(
        [0.833421, 0.364241], abs=1e-5
    )
    stairs = cc.solve(
        cc.Spectrum.on_sphere(np.exp, 1000, powers), 1000 ** np.arange(0.5, 4), lam=0.01
    )
    assert stairs.test_error == pytest.approx([1.028, 0.679, 0.282, 0], abs=1e-3)
    assert stairs.test_error[3] == pytest.approx(9e-7, rel=0.1)


def kernel_machine_error(gram, y, n, loss, trials, rng):
    """The mean over training sets of n rows, each tested on all the other rows. lam is 0.1."""
    errors = []
    for _ in range(trials):
        train, test = np.split(rng.permutation(len(y)), [n])
        own = gram[np.ix_(train, train)]
        if loss == "square":
            scores = np.linalg.solve(own + 0.1 * np.eye(n), y[train]) @ gram[train]
            errors.append(np.mean((scores - y)[test] ** 2))
        else:
            features = np.linalg.cholesky(own)
            fit = cc.LinearClassifier(loss, lam=0.1, intercept=False).fit(features, y[train])
            scores = np.linalg.solve(features.T, fit.coef_) @ gram[train]
            errors.append(np.mean((scores * y)[test] < 0))
    return np.mean(errors)


@pytest.mark.parametrize(
    ("kernel", "loss"),
    [("rbf", "square"), ("ntk", "square"), ("arccos", "hinge"), ("arcsine", "logistic")],
)
def test_kernel_machines_on_the_sphere(kernel, loss, rng):
    X = rng.standard_normal((1200, 30))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    y, powers = np.sqrt(30) * X[:, 0], [0, 1]
    if loss == "square":
        second = eval_gegenbauer(2, 14, X[:, :15]).sum(axis=1)
        y, powers = y + second / second.std(), [0, 1, 1]
    gram = cc.kernel_matrix(X, kernel, gamma=1)
    real = kernel_machine_error(gram, y if loss == "square" else np.sign(y), 300, loss, 10, rng)
    theory = cc.solve(cc.Spectrum.on_sphere(kernel, 30, powers), [300], lam=0.1, loss=loss)
    # One sample of 1200 rows stands for the sphere.
    assert theory.test_error == pytest.approx(real, rel=0.1)


def test_kernels_are_those_of_wide_layers(rng):
    X, W = rng.standard_normal((6, 4)), np.sqrt(0.3) * rng.standard_normal((4, 400_000))
    fields = X @ W
    active, relu, soft = 1.0 * (fields > 0), np.maximum(fields, 0), erf(fields)
    expected = {
        "rbf": rbf_kernel(X, gamma=0.3),
        "arcsine": soft @ soft.T / 400_000,
        "arccos": relu @ relu.T / 400_000,
        "ntk": (relu @ relu.T + 0.3 * (X @ X.T) * (active @ active.T)) / 400_000,
    }
    for name, gram in expected.items():
        np.testing.assert_allclose(cc.kernel_matrix(X, name, gamma=0.3), gram, atol=0.01)


@pytest.mark.parametrize("kernel", ["rbf", "arcsine", "arccos", "ntk"])
def test_kernel_ridge_on_real_rows(kernel, rng):
    X, digit = (part[:1200] for part in load_digits(return_X_y=True))
    X, y = X - X.mean(axis=0), 1.0 - 2 * (digit % 2)
    theory = cc.solve(cc.Spectrum.from_kernel(X, y, kernel=kernel), [40], lam=0.1)
    real = kernel_machine_error(cc.kernel_matrix(X, kernel), y, 40, "square", 60, rng)
    assert theory.test_error == pytest.approx(real, rel=0.08)


@pytest.mark.parametrize("seen", [200, 120])
def test_a_random_teacher_that_may_lie_outside_the_span(seen, rng):
    root = rng.standard_normal((200, 200)) / np.sqrt(200)
    psi, errors = root @ root.T, []
    for _ in range(100):
        theta, U = rng.standard_normal(200) / np.sqrt(200), rng.standard_normal((100, 200)) @ root.T
        miss = theta.copy()
        miss[:seen] -= np.linalg.solve(
            U[:, :seen].T @ U[:, :seen] + 20 * np.eye(seen), U[:, :seen].T @ U @ theta
        )
        errors.append(miss @ psi @ miss)
    model = cc.Spectrum.random_teacher(
        *([psi] if seen == 200 else [psi[:seen, :seen], psi, psi[:, :seen]])
    )
    assert cc.solve(model, [100], lam=20).test_error[0] == pytest.approx(
        np.mean(errors), abs=3 * np.std(errors) / 10
    )


@pytest.mark.parametrize(
    ("activation", "function"), [("tanh", np.tanh), ("relu", lambda z: z.clip(0))]
)
def test_the_hidden_manifold(activation, function, rng):
    F, theta = rng.standard_normal((200, 100)) / 10, rng.standard_normal(100) / 10
    latent = rng.standard_normal((20_000, 100))
    real = cc.measure(function(latent @ F.T) / np.sqrt(200), latent @ theta > 0, [300], lam=0.01)
    theory = cc.solve(
        cc.Spectrum.hidden_manifold(F, theta, activation), [300], lam=0.01, loss="logistic"
    )
    assert theory.test_error == pytest.approx(
        real.test_error, abs=3 * real.standard_error[0] + 0.003
    )


def test_a_kernel_that_is_not_one_is_refused():
    with pytest.raises(cc.InputError, match="degree 1 has"):
        cc.Spectrum.on_sphere(lambda t: 2 - t, 10, [1])


@pytest.mark.parametrize("dimension", [3, 5])
def test_a_small_sphere_warns(dimension):
    with pytest.warns(cc.CurvecastWarning, match="far from Gaussian"):
        cc.Spectrum.on_sphere(np.exp, dimension, [0, 1])
