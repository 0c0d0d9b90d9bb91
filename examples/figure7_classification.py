"""The paper's Figure 7: its curve misses the error rate on real data. Two others do not."""

from gallery import Figure, between, mixture_of
from images import load, normalised

import curvecast as cc

figure = Figure(__file__)
images, digit = load(figure.options, "mnist", 20_000)
X, y, (ax,) = normalised(images), 1.0 - 2 * (digit % 2), figure.axes
sizes = [30, 300] if figure.quick else [30, 100, 200, 400, 800, 1600, 4000, 10_000]
learner = {"lam": 0.01, "loss": "square", "intercept": False}

trained = cc.measure(X, y, sizes, **learner)
theory = cc.solve(cc.Spectrum.from_data(X, y), between(sizes), teacher="sign", **learner)
mixture = cc.solve(mixture_of(X, y), between(sizes), **learner)
forecast = cc.forecast(X, y, between(sizes, 2 if figure.quick else 20), **learner)
figure.compare(ax, theory, trained, "Paper's curve")
figure.compare(ax, mixture, trained, "Mixture", ls="-.")
figure.compare(ax, forecast, trained, "Our forecast", color="0.2", ls="--")
ax.set(ylabel="Test error rate")
figure.save()
