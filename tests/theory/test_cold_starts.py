"""Wide random grids. No reference values exist there, so the solutions are checked by quadrature
that shares nothing with the solver's panels, and by finer panels."""

import math
from dataclasses import asdict

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import expit, ndtr

import curvecast as cc

FIELDS = ("V", "q", "m", "test_error", "train_error", "train_loss")


def random_model(rng):
    d, decades = rng.choice([5, 50, 400, 3000]), rng.choice([0, 2, 6, 12])
    eigenvalues = 10 ** (-decades * rng.random(d))
    eigenvalues[: rng.choice([0, d // 3])] = 0
    eigenvalues *= 10.0 ** rng.choice([-3, 0, 3]) / eigenvalues.sum()
    rho = 10.0 ** rng.choice([-2, 0, 0, 2, 6])
    powers = rng.random(d) * eigenvalues ** rng.choice([0.01, 0.5, 1])
    powers *= rho * rng.choice([0, 0.5, 0.99, 1]) / powers.sum()
    return cc.Spectrum(eigenvalues, np.sqrt(eigenvalues * powers), rho)


def with_finer_panels(loss):
    """The same loss, which asks for every panel to be cut in three."""

    class Finer(type(loss)):
        def knots(self, label, scores, V):
            knots = np.sort(super().knots(label, scores, V))
            thirds = [knots[:, :-1] + share * np.diff(knots) for share in (1 / 3, 2 / 3)]
            return np.hstack([knots, *thirds])

    return Finer(**asdict(loss))


def normal_density(x):
    """Of one number, for which SciPy's is a hundred times slower."""
    return math.exp(-x * x / 2) / math.sqrt(2 * math.pi)


def error_rate(teacher, rho, q, m):
    """Of a score and a field that are jointly normal."""
    correlation = m / np.sqrt(rho * q)
    if teacher == "sign":
        return np.arccos(correlation) / np.pi
    slope = float(correlation / np.sqrt(2 - 2 * correlation**2))
    spread = math.sqrt(rho)

    def missed(x):
        return normal_density(x) * expit(spread * x) * math.erfc(slope * x)

    cuts = np.outer([-1, 1], np.geomspace(1e-4, 3, 10)).ravel()
    return quad(missed, -9, 9, points=cuts, epsabs=0, epsrel=1e-9, limit=400)[0]


def test_every_cold_start_converges_and_finer_panels_change_nothing(pair, losses, rng):
    for _ in range(8):
        model = random_model(rng)
        sizes = model.rank * np.r_[1, 2, 0.01, 1000, 10 ** rng.uniform(-2, 3, 20)]
        lam = np.r_[1e-8, 1e-8, 100, 1e-8, 10 ** rng.uniform(-8, 2, 20)]
        options = {"lam": lam, "noise": model.rho * rng.choice([1e-4, 0.1, 10]), **pair}
        curve = cc.solve(model, sizes, **options)
        finer = cc.solve(
            model, sizes, **options | {"loss": with_finer_panels(losses[pair["loss"]])}
        )
        assert curve.converged.all()
        for name in FIELDS:
            floor = 1e-12 * ("train" in name)
            np.testing.assert_allclose(getattr(curve, name), getattr(finer, name), 1e-6, floor)
        if curve.task == "classification":  # A new sample's panels owe nothing to the loss.
            rho = model.rho + options["noise"]
            rates = [
                error_rate(pair["teacher"], rho, *qm) for qm in zip(curve.q, curve.m, strict=True)
            ]
            np.testing.assert_allclose(curve.test_error, rates, 1e-6)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared_hinge", "huber", "absolute"])
def test_noiseless_classes_converge(loss):
    model = cc.Spectrum.power_law(500, decay=1.0, target_decay=1.5)
    sizes, lam = np.meshgrid(500 * np.geomspace(0.01, 1000, 11), np.geomspace(1e-8, 100, 6))
    curve = cc.solve(model, sizes.ravel(), lam=lam.ravel(), loss=loss, teacher="sign")
    assert (np.diff(curve.test_error.reshape(sizes.shape)[:, 5:]) < 0).all()


@pytest.mark.parametrize(("n", "lam"), [(30, 1e-3), (900, 1e-6), (40_000, 0.5)])
def test_a_logistic_solution_satisfies_the_equations_by_adaptive_quadrature(model, n, lam):
    curve = cc.solve(model, [n], lam=lam, loss="logistic")
    V, q, m = curve.V[0], curve.q[0], curve.m[0]
    tau = np.sqrt(model.rho - m * m / q)

    def average(integrand):
        def at(x):
            u = np.sqrt(q) * x
            f = brentq(lambda f: f - np.exp(-np.logaddexp(0, u + V * f)), 0, 1, xtol=1e-300)
            return 2 * n * normal_density(x) * integrand(f, m * u / (q * tau))

        return quad(at, -9, 9, points=[-1, 0, 1], epsabs=0, epsrel=1e-10, limit=400)[0]

    V_hat = average(lambda f, t: ndtr(t) * f * (1 - f) / (1 + V * f * (1 - f)))
    q_hat = average(lambda f, t: ndtr(t) * f * f)
    m_hat = average(lambda f, t: normal_density(t) * f / tau)
    w, c = model.eigenvalues, model.cross
    D = lam + V_hat * w
    again = [w @ (1 / D), np.sum((q_hat * w + m_hat**2 * c**2) * w / D**2), m_hat * c @ (c / D)]
    np.testing.assert_allclose(again, [V, q, m], rtol=1e-7)


def test_a_point_that_fails_is_nan_flagged_and_warned_about_once(model):
    with pytest.warns(cc.ConvergenceWarning, match=r"1 of 3 .*n = 1e\+15") as caught:
        curve = cc.solve(model, [100, 1e15, 300], lam=1e-8, loss="hinge")
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert curve.converged.tolist() == [True, False, True]
    for name in FIELDS:
        assert np.isnan(getattr(curve, name)).tolist() == [False, True, False]


def test_a_peak_too_sharp_for_float64_says_so():
    model = cc.Spectrum([1.0], [0.5], 1.0, multiplicities=[100])
    with pytest.warns(cc.ConvergenceWarning):
        curve = cc.solve(model, [100], lam=1e-40, loss="huber")
    assert np.isnan(curve.test_error[0])
