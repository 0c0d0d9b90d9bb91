"""The paper's Figure 6: its curve fails as n nears the number of rows. The forecast does not."""

import numpy as np
from gallery import Figure, between
from images import load, normalised

import curvecast as cc

figure = Figure(__file__, columns=2)
left, right = figure.axes
images, digit = load(figure.options, "mnist", 30_000)
training = {"lam": 0.01, "task": "regression", "intercept": False}

X, y = normalised(images), 1.0 - 2 * (digit % 2)
few, *more = (400, 1797) if figure.quick else (3000, 10_000, 30_000)
sizes = [30, 300] if figure.quick else [100, 200, 400, 800, 1600, 2800]
trained = cc.measure(X, y, sizes, **training)
for rows in (few, *more):
    theory = cc.solve(cc.Spectrum.from_data(X[:rows], y[:rows]), between(sizes), lam=0.01)
    figure.compare(left, theory, trained, f"Paper's curve from {rows:,} rows")
forecast = cc.forecast(X[:few], y[:few], between(sizes, 2 if figure.quick else 20), **training)
figure.compare(left, forecast, trained, f"Our forecast from {few:,} rows", color="0.2", ls="--")
left.set(title="Pixels, even against odd", ylabel="Test mean squared error")

pair = np.flatnonzero(digit >= 8)[:2000]
K, y = cc.kernel_matrix(X[pair], "ntk"), 2.0 * digit[pair] - 17
sizes = np.geomspace(20, 0.9 * len(pair), 3 if figure.quick else 7).round()
trained = cc.measure(K, y, sizes, kernel="precomputed", **training)
theory = cc.solve(cc.Spectrum.from_kernel(K, y), between(sizes), lam=0.01)
forecast = cc.forecast(
    K, y, between(sizes, 2 if figure.quick else 10), kernel="precomputed", **training
)
figure.compare(right, theory, trained, "Paper's curve", color="C0")
figure.compare(right, forecast, trained, "Our forecast", color="0.2", ls="--")
right.set(title=f"Tangent kernel, {len(pair):,} eights and nines", yscale="log")
figure.save()
