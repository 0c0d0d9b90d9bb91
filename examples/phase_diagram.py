"""Where random features separate their training set, and the error of logistic regression there."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np
from gallery import Figure
from scipy.optimize import linprog

import curvecast as cc

figure = Figure(__file__)
(ax,), rng, NOISE = figure.axes, np.random.default_rng(0), 0.1
model = cc.RandomFeatureModel(50, 50, "tanh")
tried = np.array([30] if figure.quick else [12, 25, 50, 100])
widths = np.union1d(tried, np.geomspace(10, 300, 3 if figure.quick else 60).round())
sizes = np.geomspace(10, 3000, 3 if figure.quick else 60)


def largest_separable(width: int) -> int:
    """Of one real draw: the samples that a hyperplane separates, before one more defeats it."""
    inputs = rng.standard_normal((8 * width, model.input_dim))
    labels = np.sign(rng.normal(inputs[:, 0], np.sqrt(NOISE)))
    margins = labels[:, None] * cc.features.RandomFeatures(
        width, "tanh", seed=rng.integers(1e9)
    ).fit_transform(inputs)

    def overlaps(n: int) -> bool:
        return not linprog(np.zeros(width), -margins[:n], -np.ones(n), bounds=(None, None)).success

    return bisect_left(range(len(inputs)), True, lo=width, key=overlaps) - 1


frame = cc.sweep(model, sizes, width=widths, lam=0, loss="logistic", noise=NOISE)
errors = frame.pivot(index="n", columns="width", values="test_error")
ax.figure.colorbar(ax.pcolormesh(widths, sizes, errors, cmap="YlOrRd"), label="Test error rate")

line = widths, [cc.separability_threshold(replace(model, width=k), noise=NOISE) for k in widths]
real = np.array([[largest_separable(width) for _ in range(20)] for width in tried])
points = tried, real.mean(axis=1), real.std(axis=1) / np.sqrt(19)
figure.draw(ax, "Separable below this line", line, points, color="0.1")
figure.note("Threshold", line, points)
ax.set(yscale="log", xlabel="Width", ylabel="Training samples")
figure.save()
