"""A kernel learns the polynomials of degree l at about dˡ samples, one degree after another."""

import numpy as np
from gallery import Figure, between
from scipy.special import eval_gegenbauer
from sklearn.kernel_ridge import KernelRidge

import curvecast as cc

figure = Figure(__file__, columns=2)
(small, large), rng = figure.axes, np.random.default_rng(0)
D, LAM, POWERS = 20, 0.01, [0, 1 / 3, 1 / 3, 1 / 3]
sizes = np.array([60, 300] if figure.quick else [10, 25, 60, 150, 400, 1000, 2500])


def trained_error(n: int) -> float:
    X = rng.standard_normal((n + (1000 if figure.quick else 5000), D))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    harmonics = [eval_gegenbauer(degree, D / 2 - 1, X[:, 0]) for degree in (1, 2, 3)]
    y = sum(each / each.std() for each in harmonics) / np.sqrt(3)
    fit = KernelRidge(alpha=LAM, kernel="precomputed").fit(np.exp(X[:n] @ X[:n].T), y[:n])
    return np.mean((fit.predict(np.exp(X[n:] @ X[:n].T)) - y[n:]) ** 2)


theory = cc.solve(cc.Spectrum.on_sphere(np.exp, D, POWERS), between(sizes), lam=LAM)
real = [[trained_error(n) for _ in range(10 if n > 200 else 60)] for n in sizes]
points = sizes, [np.mean(each) for each in real], [np.std(each) / len(each) ** 0.5 for each in real]
figure.draw(small, f"d = {D}", (theory.n, theory.test_error), points)
figure.note(f"d = {D}", (theory.n, theory.test_error), points)
small.set(xlabel="Training samples", ylabel="Test squared error")

exponents = np.linspace(0.2, 3.6, 200)
for d in (D, 200, 10_000):
    curve = cc.solve(cc.Spectrum.on_sphere(np.exp, d, POWERS), d**exponents, lam=LAM)
    large.plot(exponents, curve.test_error, color=figure.colour(f"d = {d}"), label=f"d = {d:,}")
large.set(xlabel="log n / log d")
figure.save()
