"""The paper's Figure 4: ridge regression on a network's features, as it learns Fashion-MNIST."""

import numpy as np
from gallery import Figure, between
from images import load, normalised
from matplotlib.axes import Axes
from networks import perceptron_snapshots

import curvecast as cc

OFTEN = 0.05
"""The share of images that a unit must fire on, to count as firing often."""

figure = Figure(__file__, rows=2, columns=2)
test_errors, train_errors, ranks, control = figure.axes
images, garment = load(figure.options, "fashion", 40_000)
y = np.where(np.isin(garment, [0, 2, 3, 4, 6]), 1.0, -1.0)  # Worn above the waist.
width, epochs = (30, [0, 2]) if figure.quick else (2352, [0, 1, 5])
sizes = [10, 100, 200] if figure.quick else [25, 50, 100, 200, 400, 800, 1600, 3200]
lam = 1e-5


def compare(
    ax: Axes, features: np.ndarray, label: str, colour: str
) -> tuple[cc.Curve, cc.Curve, float]:
    """Theory, real training, and the features' rank."""
    X = normalised(features)
    model = cc.Spectrum.from_data(X, y)
    theory = cc.solve(model, between(sizes), lam=lam)
    trials = 20 if figure.quick else 10
    trained = cc.measure(X, y, sizes, lam=lam, task="regression", intercept=False, trials=trials)
    figure.compare(ax, theory, trained, label, peak=model.rank, color=colour)
    return theory, trained, model.rank


counts = []
for epoch, network in figure.cached(perceptron_snapshots)(images, y, width, epochs).items():
    name = f"Epoch {epoch}"
    colour = figure.colour(name)
    features = cc.features.TorchFeatures(network, layer="4").fit_transform(images)
    theory, trained, rank = compare(test_errors, features, name, colour)
    figure.draw(
        train_errors, name, (theory.n, theory.train_error), (sizes, trained.train_error, None)
    )
    # Second moments do not describe a unit that a training set hardly ever sees fire.
    often = np.mean(features > 0, axis=0) > OFTEN
    if epoch:
        compare(control, features[:, often], f"{name}, {often.sum():,} units", colour)
    counts.append((rank, often.sum()))
    print(f"{name}: rank {rank:,.0f}, and {often.sum():,} units fire often")

labels = "Rank", f"Units that fire on over {OFTEN:.0%} of images"
for values, label, style in zip(np.transpose(counts), labels, ("o-", "s--"), strict=True):
    ranks.plot(epochs, values, style, color="black", label=label)
ranks.set(xlabel="Epoch", ylabel=f"Of {width:,} units", xticks=epochs, ylim=(0, 1.05 * width))
test_errors.set(yscale="log", ylabel="Test mean squared error")
train_errors.set(xlabel="Training samples", ylabel="Training mean squared error")
control.set(yscale="log", ylabel="Test mean squared error", title="Only the units that fire often")
figure.save()
