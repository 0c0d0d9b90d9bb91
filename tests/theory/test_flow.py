import numpy as np
import pytest
from numpy.testing import assert_allclose

import curvecast as cc

MODEL = cc.Spectrum.power_law(400, decay=1, target_decay=2)


def test_check_values():
    flow = cc.gradient_flow(MODEL, 200, [0, 10, 1000, 1e9, np.inf], noise=0.25)
    expected = [MODEL.rho + 0.25, 0.327766, 0.546965, 0.590011, 0.590011]
    assert_allclose(flow.test_error, expected, rtol=2e-6)
    assert flow.train_error[1] == pytest.approx(0.214059, rel=3e-6)
    assert (flow.best_time, flow.best_error) == (
        pytest.approx(21.19, abs=0.005),
        pytest.approx(0.314650, rel=2e-6),
    )
    assert "least, 0.31465" in repr(flow)
    assert len(flow.plot().lines) == 3


@pytest.mark.parametrize(("n", "lam"), [(60, 0), (150, 0), (400, 0), (150, 0.5)])
def test_against_the_exact_flow_on_real_samples(model, rng, n, lam):
    times, errors = np.array([10.0, 300, 5000]), []
    spread, theta = np.sqrt(model.eigenvalues), model.cross / model.eigenvalues
    for _ in range(40):
        X = rng.standard_normal((n, 150)) * spread
        y = rng.normal(X @ theta, np.sqrt(model.unseen + 0.2))
        rates, axes = np.linalg.eigh((X.T @ X + lam * np.eye(150)) / n)
        rates = np.maximum(rates, 1e-12)
        w = (-np.expm1(-np.outer(times, rates)) / rates * (y @ X @ axes / n)) @ axes.T
        test = model.unseen + 0.2 + (w - theta) ** 2 @ model.eigenvalues
        errors.append(np.r_[test, np.mean((w @ X.T - y) ** 2, axis=1)])
    flow, real = cc.gradient_flow(model, n, times, lam=lam, noise=0.2), np.mean(errors, axis=0)
    allowed = 3 * np.std(errors, axis=0) / np.sqrt(39) + 0.02 * real + 1e-9
    assert (np.abs(np.r_[flow.test_error, flow.train_error] - real) < allowed).all()


@pytest.mark.parametrize("lam", [0, 1e-8, 10])
@pytest.mark.parametrize("n", [1, 399, 400, 401, 1e6])
@pytest.mark.parametrize("decay", [0, 1, 4])
def test_the_training_error_only_falls_and_ends_at_ridges(decay, n, lam):
    model = cc.Spectrum.power_law(400, decay=decay, target_decay=1)
    flow = cc.gradient_flow(model, n, np.geomspace(1e-6, 1e18, 13), lam=lam, noise=0.1)
    assert np.diff(flow.train_error).max() < 1e-9
    assert flow.best_error <= flow.test_error.min() + 1e-8
    if lam or n != 400:
        assert_allclose(
            flow.test_error[-1], cc.solve(model, [n], lam=lam, noise=0.1).test_error, 1e-6
        )


def test_without_noise_there_is_no_stopping():
    assert cc.gradient_flow(cc.Spectrum([1], [1], 1, [50]), 100, [1]).best_time == np.inf


def test_another_loss_and_a_negative_time_are_refused():
    with pytest.raises(cc.InputError, match="square loss only"):
        cc.gradient_flow(MODEL, 100, [1], loss="logistic")
    with pytest.raises(cc.InputError, match=r"times\[1\]"):
        cc.gradient_flow(MODEL, 100, [1, -1])


def test_the_sign_teacher_against_exact_descent(model, rng):
    n = 200
    times = np.array([1, 100, 3000, np.inf])
    spread = np.sqrt(model.eigenvalues)
    teacher = model.cross / spread
    errors = []
    for _ in range(24):
        white = rng.standard_normal((n, len(spread)))
        y = np.sign(rng.normal(white @ teacher, np.sqrt(model.unseen)))
        left, singular, right = np.linalg.svd(white * spread, full_matrices=False)
        learnt = -np.expm1(-np.outer(times, singular**2 / n))
        students = (learnt * (y @ left) / singular) @ right * spread
        cosine = students @ teacher / np.linalg.norm(students, axis=1) / np.sqrt(model.rho)
        errors.append([np.arccos(cosine) / np.pi, np.mean(y * (students @ white.T) < 0, axis=1)])
    flow = cc.gradient_flow(model, n, times, teacher="sign")
    real = np.mean(errors, axis=0)
    # An error rate on n samples moves in steps of 1/n.
    allowed = 3 * np.std(errors, axis=0) / np.sqrt(24) + 0.02 * real + 1 / (24 * n)
    np.testing.assert_array_less(np.abs([flow.test_error, flow.train_error] - real), allowed)
    assert flow.metric == "error"
