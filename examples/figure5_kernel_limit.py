"""The paper's Figure 5: random features approach their kernel as they widen."""

from gallery import Figure, between
from images import load

import curvecast as cc

figure = Figure(__file__)
images, digit = load(figure.options, "mnist", 40_000)
X, y, (ax,) = images.reshape(len(images), -1), 1.0 - 2 * (digit % 2), figure.axes
widths, rows = ([20, 100], 500) if figure.quick else ([100, 400, 1600], 4000)
sizes = [20, 100] if figure.quick else [50, 100, 200, 400, 800, 1600]
training = {"lam": 0.1, "task": "regression", "intercept": False}

for width in widths:
    features = cc.features.RandomFeatures(width, "erf").fit_transform(X)
    theory = cc.solve(cc.Spectrum.from_data(features, y), between(sizes), lam=0.1)
    figure.compare(ax, theory, cc.measure(features, y, sizes, **training), f"Width {width}")

K, training["kernel"] = cc.kernel_matrix(X[:rows], "arcsine"), "precomputed"
theory = cc.forecast(K, y[:rows], between(sizes, 2 if figure.quick else 8), **training)
figure.compare(ax, theory, cc.measure(K, y[:rows], sizes, **training), "Kernel", color="0.2")
ax.set(ylabel="Test mean squared error")
figure.save()
