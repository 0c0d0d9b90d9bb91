"""The lasso, the elastic net, and a user's own penalty."""

import numpy as np
import pytest

import curvecast as cc

VARIANCES, TEACHER = np.repeat([0.01, 0.03], 200), 1.0 * (np.arange(400) % 10 == 0)
SPARSE = cc.Spectrum(VARIANCES, VARIANCES * TEACHER, VARIANCES @ TEACHER)
SMALL = cc.Spectrum([0.02, 0.03], [0.02 * 15**0.5 * 2, 0], 1.2, multiplicities=[15, 135])


def correlated(d):
    omega, theta = 0.02 * 0.5 ** np.abs(np.subtract.outer(*[np.arange(d)] * 2)), TEACHER[:d]
    return cc.Spectrum.from_covariances(omega, omega @ theta, theta @ omega @ theta)


def test_check_values():
    curve = cc.solve(SPARSE, [200, 200], lam=[0, 0.5], l1=0.5, noise=0.1)
    assert curve.test_error == pytest.approx([0.309789, 0.363314], abs=1e-6)
    assert curve.nonzeros == pytest.approx([120.487, 146.826], abs=1e-3)
    assert curve.free_energy[0] == pytest.approx(22.4737, abs=1e-4)
    curve = cc.solve(SPARSE, [400], lam=0, l1=0.5, loss="logistic")
    assert [curve.test_error[0], curve.nonzeros[0]] == pytest.approx([0.162845, 120.067], rel=5e-6)


def test_every_teacher_and_loss(pair, agrees):
    theory, real = agrees(SMALL, [200], lam=0.1, l1=0.5, noise=0.1, trials=40, **pair)
    assert theory.nonzeros == pytest.approx(real.nonzeros, rel=0.08)
    assert theory.free_energy == pytest.approx(real.free_energy, rel=0.05)


def test_correlated_features(agrees):
    curve = cc.solve(correlated(400), [200], lam=0.5, l1=0.5, noise=0.1)
    assert 0 < curve.standard_error[0] < 0.002
    assert curve.test_error[0] == pytest.approx(0.355, abs=0.003)
    assert curve.nonzeros[0] == pytest.approx(151.8, abs=1.5)
    agrees(
        correlated(150),
        [300],
        lam=0,
        l1=0.5,
        loss="logistic",
        threshold=0.3,
        intercept=True,
        trials=10,
    )


def test_monte_carlo_meets_the_closed_form():
    shrink = cc.CustomPenalty(lambda w, step: np.sign(w) * np.maximum(np.abs(w) - 0.5 * step, 0))
    drawn = cc.solve(SPARSE, [100, 600], lam=0, penalty=shrink, noise=0.1)
    exact = cc.solve(SPARSE, drawn.n, lam=0, l1=0.5, noise=0.1)
    np.testing.assert_array_less(abs(drawn.test_error - exact.test_error), 4 * drawn.standard_error)
    assert np.isnan(drawn.free_energy).all()


def test_the_group_lasso(agrees):
    def lengths(w):
        return np.linalg.norm(w.reshape(-1, 5), axis=1)

    def prox(w, step):
        return w * np.repeat(1 - step / np.maximum(lengths(w), step), 5)

    groups = cc.CustomPenalty(prox, value=lambda w: lengths(w).sum())
    theory, real = agrees(SMALL, [100], lam=0, penalty=groups, noise=0.1)
    assert theory.free_energy == pytest.approx(real.free_energy, rel=0.05)


def test_the_original_features_are_kept(rng, agrees):
    X = rng.standard_normal((120, 160)) * np.geomspace(1, 0.1, 160)
    agrees(cc.Spectrum.from_data(X, X[:, :8].sum(axis=1)), [60], lam=1, l1=10, noise=1, trials=40)
    order = rng.permutation(400)
    shuffled = cc.Spectrum.from_covariances(
        np.diag(VARIANCES[order]), SPARSE.cross[order], SPARSE.rho
    )
    found, expected = (cc.solve(each, [200], lam=0, l1=0.5) for each in (shuffled, SPARSE))
    assert found.test_error == pytest.approx(expected.test_error)


def test_donoho_tanner():
    def error(share):
        counts = np.array([share * 500, 1000 - share * 500])
        model = cc.Spectrum([1e-3, 1e-3], [1e-3 * counts[0] ** 0.5, 0], 1e-3 * counts[0], counts)
        return cc.solve(model, [500], lam=0, l1=1e-9).test_error[0]

    assert error(0.385685) < 1e-9 < 1e-3 < error(0.385695)


@pytest.mark.parametrize("loss", ["square", "logistic"])
def test_an_overwhelming_l1_leaves_nothing(loss):
    curve = cc.solve(SPARSE, [200], lam=0, l1=1e3, loss=loss)
    assert curve.test_error[0] == pytest.approx(curve.baseline)
    assert curve.nonzeros[0] == pytest.approx(0, abs=1e-9)


def test_best_lam_beside_l1():
    best = cc.solve(SMALL, [100], lam="best", l1=0.05, noise=0.5)
    grid = cc.solve(SMALL, [100] * 20, lam=np.geomspace(1e-3, 100, 20), l1=0.05, noise=0.5)
    assert best.test_error[0] <= grid.test_error.min()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"l1": -1}, "l1 must not be negative"),
        ({"penalty": abs}, "must be a CustomPenalty"),
        ({"l1": 1, "penalty": cc.CustomPenalty(lambda w, step: w)}, "cannot be combined"),
        ({"penalty": cc.CustomPenalty(lambda w, step: w * (abs(w) > step))}, "not convex"),
        ({"penalty": cc.CustomPenalty(lambda w, step: w[:2])}, "400 finite numbers"),
        ({"model": correlated(20), "l1": 1, "lam": "best"}, "too slow"),
        ({"model": cc.Spectrum.from_kernel(np.eye(3), [1, 2, 3]), "l1": 1}, "no features"),
    ],
)
def test_what_is_not_covered_is_refused(options, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.solve(**{"model": SPARSE, "sizes": [100], "lam": 1, **options})
