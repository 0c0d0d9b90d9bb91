"""The paper's Figure 4: ridge regression on a network's features, as it learns Fashion-MNIST."""

import numpy as np
from gallery import Figure, between
from images import load, normalised
from networks import perceptron_snapshots

import curvecast as cc

figure = Figure(__file__, rows=2, columns=2)
test_errors, train_errors, ranks, control = figure.axes
images, garment = load(figure.options, "fashion", 40_000)
y = np.where(np.isin(garment, [0, 2, 3, 4, 6]), 1.0, -1.0)  # Worn above the waist.
width, epochs = (30, [0, 2]) if figure.quick else (2352, [0, 1, 5])
sizes = [10, 100, 200] if figure.quick else [25, 50, 100, 200, 400, 800, 1600, 3200]
lam = 1e-5


def hardest_share(X: np.ndarray) -> float:
    """What the hardest 1% of the images hold of the squared residual. If it is normal, 8%."""
    weights = np.linalg.solve((X.T @ X) + 1e-2 * np.eye(X.shape[1]), X.T @ y.astype(X.dtype))
    costs = np.sort((y - X @ weights.astype(X.dtype)) ** 2)
    return costs[-len(y) // 100 :].sum() / costs.sum()


rank_by_epoch = []
for epoch, network in figure.cached(perceptron_snapshots)(images, y, width, epochs).items():
    name = f"Epoch {epoch}"
    features = cc.features.TorchFeatures(network, layer="4").fit_transform(images)
    X = normalised(features[:, features.any(axis=0)])
    model = cc.Spectrum.from_data(X, y)
    style = {"peak": model.rank, "color": figure.colour(name)}
    theory = cc.solve(model, between(sizes), lam=lam)
    # Once a few hard images hold the error, it varies much more between training sets.
    trials = 60 if epoch or figure.quick else 10
    trained = cc.measure(X, y, sizes, lam=lam, task="regression", intercept=False, trials=trials)
    figure.compare(test_errors, theory, trained, name, **style)
    figure.draw(
        train_errors, name, (theory.n, theory.train_error), (sizes, trained.train_error, None)
    )
    if epoch:
        if_normal = cc.simulate(model, sizes, lam=lam, trials=15 if figure.quick else trials)
        figure.compare(control, theory, if_normal, f"{name}, if normal", **style)
    rank_by_epoch.append(model.rank)
    print(f"{name}: rank {model.rank:,.0f}; 1% of the images hold {hardest_share(X):.0%}")

ranks.plot(epochs, rank_by_epoch, "o-", color="black", label="Rank")
ranks.set(xlabel="Epoch", ylabel=f"Of {width:,} units", xticks=epochs, ylim=(0, 1.05 * width))
test_errors.set(yscale="log", ylabel="Test mean squared error")
train_errors.set(xlabel="Training samples", ylabel="Training mean squared error")
control.set(
    yscale="log", ylabel="Test mean squared error", title="Gaussian rows with the same moments"
)
figure.save()
