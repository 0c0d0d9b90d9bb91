import numpy as np
import pandas as pd
import pytest

import curvecast as cc


def errors(model):
    return cc.solve(model, [5, 30, 200], lam=0.3, noise=0.1).test_error


@pytest.mark.parametrize("shape", [(80, 20), (20, 80)])
def test_every_constructor_gives_the_same_model(shape, rng):
    X, y = rng.standard_normal(shape) + 1, rng.standard_normal(shape[0])
    omega, cross, rho = X.T @ X / len(X), X.T @ y / len(X), y @ y / len(X)
    models = [
        cc.Spectrum.from_covariances(omega, cross, rho),
        cc.Spectrum.from_kernel(X @ X.T, y),
        cc.Spectrum.from_teacher(omega, [[rho / 4]], cross[None] / 2, [2.0]),
    ]
    for model in models:
        assert model.rank == 20
        np.testing.assert_allclose(errors(model), errors(cc.Spectrum.from_data(X, y)), rtol=1e-9)
    rebuilt = (models[0].basis * models[0].eigenvalues) @ models[0].basis.T
    np.testing.assert_allclose(rebuilt, omega, atol=1e-12)


def test_a_multiplicity_is_a_repeated_level():
    short = cc.Spectrum([1, 0.1], [0.6, 0.2], 1.0, multiplicities=[4, 100])
    long = cc.Spectrum([1] * 4 + [0.1] * 100, [0.3] * 4 + [0.02] * 100, 1.0)
    np.testing.assert_allclose(errors(short), errors(long), rtol=1e-11)


def test_power_law():
    model = cc.Spectrum.power_law(3, decay=2, target_decay=1)
    np.testing.assert_allclose(model.eigenvalues, [1, 1 / 4, 1 / 9])
    np.testing.assert_allclose(model.cross**2 / model.eigenvalues, [1, 1 / 2, 1 / 3])
    assert model.unseen == 0


def test_a_teacher_in_the_span_of_an_ill_conditioned_covariance(rng):
    basis = np.linalg.qr(rng.standard_normal((100, 100)))[0]
    omega, theta = (basis * np.geomspace(1, 1e-12, 100)) @ basis.T, rng.standard_normal(100)
    assert cc.Spectrum.from_teacher(omega, omega, omega, theta).unseen < 1e-12


def test_float32_round_off_in_a_gram_matrix_is_zeroed(rng):
    X = rng.standard_normal((200, 20)).astype(np.float32)
    assert cc.Spectrum.from_kernel(X @ X.T, rng.standard_normal(200)).rank == 20


def test_narrow_dtypes_do_not_overflow(rng):
    X, y = rng.integers(0, 256, (300, 10), dtype=np.uint8), rng.standard_normal(300)
    for narrow in (X, X.astype(np.float16)):
        expected = cc.Spectrum.from_data(X.astype(float), y).eigenvalues
        np.testing.assert_allclose(cc.Spectrum.from_data(narrow, y).eigenvalues, expected)


def test_the_callers_arrays_are_left_alone():
    eigenvalues = np.array([1.0, -1e-17])
    model = cc.Spectrum(eigenvalues, [0.5, 0], 1.0)
    eigenvalues[0] = 7
    assert model.eigenvalues.tolist() == [1, 0]
    assert eigenvalues[1] == -1e-17


@pytest.mark.parametrize(
    ("build", "arguments", "cause"),
    [
        (cc.Spectrum, ([1, np.nan], [0, 0], 1), "eigenvalues has 1 NaN.*position 1"),
        (cc.Spectrum, ([1, -0.8], [0, 0], 1), r"semidefinite.*eigenvalues\[1\] is -0.8"),
        (cc.Spectrum, ([1, 1], [0], 1), "cross has 1 entries"),
        (cc.Spectrum, ([1, 1], [1, 1], 1), "cross is too large for rho"),
        (cc.Spectrum, ([1, 0], [0, 0.1], 1), "zero where the eigenvalue is zero"),
        (cc.Spectrum, ([0, 0], [0, 0], 1), "Every eigenvalue is zero"),
        (cc.Spectrum, ([1], [0], -1), "rho must not be negative"),
        (cc.Spectrum, ([1], [0], "one"), "rho must be a finite number"),
        (cc.Spectrum, ([1], [0], 1, [0]), "multiplicities must be positive"),
        (cc.Spectrum, (["a"], [0], 1), "only numbers"),
        (cc.Spectrum.from_covariances, ([[1, 1.8], [1.8, 1]], [0, 0], 1), "eigenvalue -0.8"),
        (cc.Spectrum.from_covariances, ([[1, 0.5], [0, 1]], [0, 0], 1), "symmetric"),
        (cc.Spectrum.from_covariances, (np.ones((2, 3)), [0, 0], 1), "square"),
        (cc.Spectrum.from_covariances, (np.ones((2, 2)), [0.1, -0.1], 1), "no variance"),
        (cc.Spectrum.from_covariances, (np.eye(2), [1, 1], 1), "too large for rho"),
        (cc.Spectrum.from_teacher, (np.eye(2), np.eye(3), np.ones((2, 3)), [1, 0, 0]), "phi must"),
        (cc.Spectrum.from_data, (np.eye(3), [1, 2]), "3 rows, but y has 2"),
        (cc.Spectrum.from_kernel, (np.diag([1, -0.8]), [1, 2]), "K is not positive semidefinite"),
    ],
)
def test_bad_input_names_its_cause(build, arguments, cause):
    with pytest.raises(cc.InputError, match=cause):
        build(*arguments)


def moments(X, y):
    return X.T @ X / len(X), X.T @ y / len(X), y @ y / len(X)


@pytest.mark.parametrize("unit", [1e3, 1e9])
@pytest.mark.parametrize(("dtype", "rtol"), [(np.float64, 1e-9), (np.float32, 1e-4)])
def test_a_covariance_in_mixed_units_keeps_its_signal(unit, dtype, rtol, rng):
    X = rng.standard_normal((300, 8)) * [1, 1, unit, 1, 0, 1, 1, 1]
    X[:, 7] = X[:, 0] + X[:, 1]
    y = X[:, 0] + 0.1 * rng.standard_normal(300)
    omega, cross, rho = moments(X, y)
    model = cc.Spectrum.from_covariances(omega.astype(dtype), cross, rho)
    assert model.rank == 6
    np.testing.assert_allclose(errors(model), errors(cc.Spectrum.from_data(X, y)), rtol=rtol)
    np.testing.assert_allclose(model.basis.T @ model.basis, np.eye(8), atol=1e-12)
    np.testing.assert_allclose(model.basis @ model.cross, cross, rtol=rtol, atol=1e-12)


def test_a_huge_column_hides_no_impossible_correlation():
    with pytest.raises(cc.InputError, match=r"eigenvalue -0\.8"):
        cc.Spectrum.from_covariances([[1e16, 0, 0], [0, 1, 1.8], [0, 1.8, 1]], [0, 0, 0], 1)


def test_round_off_is_not_rank(rng):
    for _ in range(20):
        omega, cross, rho = moments(rng.standard_normal((30, 60)), rng.standard_normal(30))
        eigenvalues, basis = np.linalg.eigh(omega)
        assert cc.Spectrum(eigenvalues, basis.T @ cross, rho).rank == 30

        X = rng.standard_normal((500, 11), dtype=np.float32)
        X[:, 10] = X[:, 0] + X[:, 1]
        assert cc.Spectrum.from_covariances(*moments(X, X[:, 0] ** 3)).rank == 10


def test_a_gram_matrix_may_have_been_rounded_on_its_way(rng):
    X, y = rng.standard_normal((200, 20), dtype=np.float32), rng.standard_normal(200)
    lopsided = (X / 3) @ (X.T * 3)
    for K in (lopsided.astype(float), np.round(X.astype(float) @ X.T, 5)):
        assert cc.Spectrum.from_kernel(K, y).rank == 20


def test_pandas_na_is_reported_with_its_position():
    X = pd.DataFrame({"a": [1, 2, 3], "b": [0.5, None, 2]}).convert_dtypes()
    with pytest.raises(cc.InputError, match=r"1 NaN.*row 1, column 1"):
        cc.Spectrum.from_data(X, [1, 2, 4])


def test_an_intercept_takes_up_the_means_of_rows(rng):
    X = 3 + rng.standard_normal((4000, 60))
    y = X @ np.full(60, 60**-0.5) + rng.normal(-10, 0.5, 4000)
    theory = cc.solve(cc.Spectrum.from_data(X, y), [150], lam=10, intercept=True)
    real = cc.measure(X, y, [150], lam=10, intercept=True)
    assert (
        abs(theory.test_error - real.test_error)
        < 3 * real.standard_error + 3 / 60 * real.test_error
    )
    centred = cc.solve(cc.Spectrum.from_data(X - X.mean(axis=0), y - y.mean()), [150], lam=10)
    assert theory.test_error == pytest.approx(centred.test_error)
