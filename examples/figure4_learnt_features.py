"""The paper's Figure 4: ridge regression on a network's features, as it learns Fashion-MNIST."""

import numpy as np
from gallery import Figure, away_from, between
from images import load
from networks import perceptron_snapshots
from sklearn.linear_model import ridge_regression

import curvecast as cc

figure = Figure(__file__, rows=2, columns=2)
test_errors, train_errors, ranks, control = figure.axes
images, garment = load(figure.options, "fashion", 20_000)
y = np.where(np.isin(garment, [0, 2, 3, 4, 6]), 1.0, -1.0)  # Worn above the waist.
width, epochs = (30, [0, 2]) if figure.quick else (588, [0, 5, 50, 200])
sizes = np.array([10, 100, 200] if figure.quick else [25, 50, 100, 200, 400, 800, 1600, 3200])
LAM, TRIALS = 1e-5, 40


def trial(X: np.ndarray, n: int, rng: np.random.Generator) -> tuple[float, float, float]:
    """The error on every row, as in the paper; on the training rows; and from the worst 1%."""
    rows = rng.choice(len(y), n, replace=False)
    costs = (y - X @ ridge_regression(X[rows], y[rows], LAM, solver="cholesky")) ** 2
    return costs.mean(), costs[rows].mean(), np.sort(costs)[-len(y) // 100 :].sum() / len(y)


rank_by_epoch = []
for epoch, network in figure.cached(perceptron_snapshots)(images, y, width, epochs).items():
    name = f"Epoch {epoch}"
    features = cc.features.TorchFeatures(network, layer="4").fit_transform(images)
    X = np.ascontiguousarray(features[:, features.any(axis=0)], float) / np.sqrt(width)
    model = cc.Spectrum.from_data(X, y)
    theory = cc.solve(model, between(sizes), lam=LAM)
    rng = np.random.default_rng(0)
    table = np.array([[trial(X, n, rng) for n in sizes] for _ in range(TRIALS)])
    test_error, train_error, worst = table.mean(axis=0).T
    standard_error = table[..., 0].std(axis=0, ddof=1) / np.sqrt(TRIALS)

    line = theory.n, theory.test_error
    counted = away_from(model.rank, sizes)
    figure.draw(test_errors, name, line, (sizes, test_error, standard_error))
    figure.note(name, line, (sizes[counted], test_error[counted]))
    figure.draw(train_errors, name, (theory.n, theory.train_error), (sizes, train_error, None))
    if epoch:
        if_normal = cc.simulate(model, sizes, lam=LAM, trials=TRIALS)
        style = {"peak": model.rank, "color": figure.colour(name)}
        figure.compare(control, theory, if_normal, f"{name}, if normal", **style)
    rank_by_epoch.append(model.rank)
    difference = np.abs(np.interp(sizes, *line) - test_error)[counted].max()
    print(
        f"{name}: largest difference {difference:.3f}; rank {model.rank:,.0f}; at n = "
        f"{sizes[-1]:,}, 1% of the images hold {worst[-1] / test_error[-1]:.0%} of the error"
    )

ranks.plot(epochs, rank_by_epoch, "o-", color="black")
ranks.set(xlabel="Epoch", ylabel=f"Rank, of {width:,} units", ylim=(0, 1.05 * width))
test_errors.set(yscale="log", xlabel="Training samples", ylabel="Test mean squared error")
train_errors.set(xlabel="Training samples", ylabel="Training mean squared error")
control.set(
    yscale="log", ylabel="Test mean squared error", title="Gaussian rows with the same moments"
)
figure.save()
