"""The paper's Figure 1: ridge regression on MNIST, even against odd, under four feature maps."""

from dataclasses import replace

import numpy as np
from gallery import Figure, between
from images import load, normalised

import curvecast as cc

figure = Figure(__file__)
images, digit = load(figure.options, "mnist")
y, (ax,) = 1.0 - 2 * (digit % 2), figure.axes
sizes = [20, 100] if figure.quick else [50, 100, 200, 400, 800, 1400, 2500, 4000, 8000]
training = {"lam": 0.01, "task": "regression", "intercept": False}

scattering = cc.features.Scattering(L=2 if figure.quick else 8).fit(images)
scattered = figure.cached(cc.features.Scattering.transform)(scattering, images)
random = cc.features.RandomFeatures(scattered.shape[1], "erf").fit_transform(images)
for name, features in {"Pixels": images, "Random": random, "Scattering": scattered}.items():
    X = normalised(features)
    theory = cc.solve(cc.Spectrum.from_data(X, y), between(sizes), lam=0.01)
    trained = cc.measure(X, y, sizes, trials=40, **training)
    # As in the paper, the data set is the population: the error is over all of its rows.
    overall = trained.test_error + trained.n / len(y) * (trained.train_error - trained.test_error)
    trained = replace(trained, test_error=overall)
    figure.compare(ax, theory, trained, name, peak=theory.n[theory.test_error.argmax()])

# A kernel has a mode for every row, so the rows are never the population. Forecast instead.
rows, few = (500 if figure.quick else 4000), [n for n in sizes if n < 3000]
K = cc.kernel_matrix(images[:rows].reshape(rows, -1), "arcsine")
training["kernel"], K = "precomputed", K / np.diag(K).mean()
theory = cc.forecast(K, y[:rows], between(few, 2 if figure.quick else 8), **training)
figure.compare(ax, theory, cc.measure(K, y[:rows], few, trials=20, **training), "Arcsine kernel")

ax.set(yscale="log", ylabel="Test mean squared error")
figure.save()
