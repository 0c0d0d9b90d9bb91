"""The paper's Figure 4: ridge regression on a network's features, as it learns Fashion-MNIST."""

import numpy as np
from gallery import Figure, between
from images import load, normalised
from networks import perceptron_snapshots

import curvecast as cc

figure = Figure(__file__, columns=2)
images, garment = load(figure.options, "fashion", 40_000)
y = np.where(np.isin(garment, [0, 2, 3, 4, 6]), 1.0, -1.0)  # Worn above the waist.
width, epochs = (30, [0, 2]) if figure.quick else (400, [0, 2, 10])
sizes = [10, 100, 200] if figure.quick else [25, 50, 100, 200, 800, 1600, 3200]
training = {"lam": 1e-5, "task": "regression", "intercept": False}

for epoch, network in figure.cached(perceptron_snapshots)(images, y, width, epochs).items():
    X = normalised(cc.features.TorchFeatures(network, layer="4").fit_transform(images))
    theory = cc.solve(cc.Spectrum.from_data(X, y), between(sizes), lam=training["lam"])
    trained = cc.measure(X, y, sizes, **training)
    figure.compare(figure.axes[0], theory, trained, f"Epoch {epoch}", peak=width)
    if epoch:  # Trained features have heavy tails, which the paper's curve cannot see.
        forecast = cc.forecast(X, y, sizes, **training)
        style = {"color": figure.colour(f"Epoch {epoch}"), "ls": "", "marker": "x", "peak": width}
        figure.compare(figure.axes[0], forecast, trained, f"Epoch {epoch}, our forecast", **style)
    points = (sizes, trained.train_error, None)
    figure.draw(figure.axes[1], f"Epoch {epoch}", (theory.n, theory.train_error), points)

figure.axes[0].set(yscale="log", ylabel="Test mean squared error")
figure.axes[1].set(xlabel="Training samples", ylabel="Training mean squared error")
figure.save()
