"""The paper's Figure 3, by the pipeline of its Figure 8: a GAN, a learnt teacher, and students."""

import numpy as np
import torch
from gallery import Figure, between
from images import load, normalised
from networks import LATENT, Normalised, dcgan, perceptron_snapshots
from sklearn.linear_model import LogisticRegression
from torch import nn

import curvecast as cc

figure = Figure(
    __file__,
    rows=2,
    columns=3,
    generator="your own: a program saved by torch.export.save, from a batch of latents to images",
    latent="the shape of its latent, as in 100,1,1",
)
quick, options = figure.quick, figure.options
pictures, errors, losses, pixels, *histograms = figure.axes
width, epochs, pool = (30, [0, 2], 4000) if quick else (200, [0, 5, 50], 30_000)
sizes = [30, 200] if quick else [50, 100, 200, 400, 800, 1600, 3200]
learner = {"lam": 0.01, "loss": "logistic", "intercept": False}

images, classes = load(options, "cifar", 20_000)
if images.shape[1] == 32:
    images = images.reshape(-1, 16, 2, 16, 2).mean(axis=(2, 4))
labels = np.where((classes >= 2) & (classes <= 7), 1.0, -1.0)  # Animals, in CIFAR-10.
if options.generator:
    generator = torch.export.load(options.generator).module()
else:
    generator = figure.cached(dcgan)(images, 30 if quick else 3000)
latent = [int(k) for k in (options.latent or str(LATENT)).split(",")]

# The teacher learns from real labels, and the students from the teacher's, on generated images.
(teacher,) = figure.cached(perceptron_snapshots)(images, labels, width, [5]).values()
fakes, _ = cc.GeneratedData(generator, latent, teacher).sample(pool // 2, seed=1)
fakes = fakes.reshape(-1, *images.shape[1:])
teacher = Normalised(teacher, fakes)
taught = np.sign(cc.features.TorchFeatures(teacher).fit_transform(fakes)[:, 0])
students = figure.cached(perceptron_snapshots)(fakes, taught, width, epochs, seed=1)
pictures.imshow(np.block([list(fakes[k : k + 8]) for k in range(0, 48, 8)]), cmap="gray")
pictures.set(title="Generated images", xticks=[], yticks=[])


def pipeline(student: nn.Module) -> tuple[cc.Spectrum, np.ndarray, np.ndarray]:
    """The model of the generated data, and other generated rows to train on."""
    data = cc.GeneratedData(generator, latent, teacher, Normalised(student, fakes))
    X, field = data.sample(pool)
    return cc.estimate_spectrum(data, 6 if quick else 100), X, np.sign(field)


for epoch, student in students.items():
    (model, X, y), name = pipeline(student[:-1]), f"Epoch {epoch}"
    theory = cc.solve(model, between(sizes), **learner)
    trained = cc.measure(X, y, sizes, **learner)
    figure.compare(errors, theory, trained, name)
    if epoch and not quick:  # Trained on the sign, these features are far from Gaussian.
        forecast = cc.forecast(X, y, sizes, **learner)
        style = {"color": figure.colour(name), "ls": "--"}
        figure.compare(errors, forecast, trained, f"{name}, our forecast", **style)
    trained = cc.measure(X, y, sizes, metric="log_loss", trials=5, **learner)
    figure.draw(losses, name, (theory.n, theory.train_loss), (sizes, trained.train_error, None))
    losses.axvline(cc.separability_threshold(model), color=figure.colour(name), ls=":")
errors.set(title="Learnt features", ylabel="Test error rate")
losses.set(
    title="Dotted: separability threshold", xlabel="Training samples", ylabel="Training loss"
)

real = normalised(images)
sources = {
    "Generated": pipeline(nn.Flatten()),
    "Real, paper's curve": (cc.Spectrum.from_data(real, labels), real, labels),
}
for ax, (name, (model, X, y)) in zip(histograms, sources.items(), strict=True):
    trained = cc.measure(X, y, sizes, **learner)
    figure.compare(pixels, cc.solve(model, between(sizes), **learner), trained, name)
    n = 2 * X.shape[1]
    fit = LogisticRegression(C=1 / learner["lam"], fit_intercept=False, solver="newton-cholesky")
    scores = fit.fit(X[:n], y[:n]).decision_function(X[n:])[y[n:] > 0]
    grid = np.linspace(scores.min(), scores.max(), 81)
    ax.hist(scores, grid[::2], density=True, color=figure.colour(name), alpha=0.4)
    law = cc.distributions(model, n, **learner)
    ax.plot(grid, law.test_density(grid, label=1), color=figure.colour(name))
    ax.set(title=name, xlabel=f"Test score of a positive image, n = {n}", ylabel="Density")
forecast = cc.forecast(real, labels, between(sizes, 2 if quick else 12), **learner)
figure.compare(pixels, forecast, trained, "Real, our forecast", color=figure.colour(name), ls="--")
pixels.set(title="Pixels", ylabel="Test error rate")
figure.save()
