"""The paper's Figure 3, by the pipeline of its Figure 8: a GAN, a learnt teacher, and students."""

from typing import NamedTuple

import numpy as np
import torch
from gallery import Figure, between
from images import load, normalised
from matplotlib.axes import Axes
from networks import LATENT, Normalised, dcgan, perceptron_snapshots
from scipy.stats import kurtosis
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
width, epochs, pool = (30, [0, 2], 4000) if quick else (1024, [0, 5, 20], 30_000)
sizes = np.array([30, 200] if quick else [50, 100, 200, 400, 800, 1600, 3200])
learner = {"lam": 0.01, "loss": "logistic", "intercept": False}
TRIALS = 10

images, classes = load(options, "cifar")
labels = np.where(classes % 2, 1.0, -1.0)
if options.generator:
    generator = torch.export.load(options.generator).module()
else:
    generator = figure.cached(dcgan)(images, 30 if quick else 2000)
latent = [int(k) for k in (options.latent or str(LATENT)).split(",")]

# The teacher learns from real labels, and the students from the teacher's, on generated images.
(teacher,) = figure.cached(perceptron_snapshots)(
    images, labels, width, [5 if quick else 20]
).values()
fakes, field = cc.GeneratedData(generator, latent, teacher).sample(pool // 2, seed=1)
fakes = fakes.reshape(-1, *images.shape[1:])
teacher = Normalised(teacher, fakes)
students = figure.cached(perceptron_snapshots)(
    fakes, np.sign(field - field.mean()), width, epochs, seed=1
)
print(f"The teacher's field has an excess kurtosis of {kurtosis(field):.2f}")
pictures.imshow(np.block([list(fakes[k : k + 8]) for k in range(0, 48, 8)]), cmap="gray")
pictures.set(title="Generated images", xticks=[], yticks=[])


class Source(NamedTuple):
    """A model of some data, and rows of those data to train on."""

    model: cc.Spectrum
    X: np.ndarray
    field: np.ndarray


def generated(student: nn.Module) -> Source:
    data = cc.GeneratedData(generator, latent, teacher, Normalised(student, fakes))
    return Source(cc.estimate_spectrum(data, 6 if quick else 60), *data.sample(pool))


def fitted_scores(source: Source, rows: np.ndarray) -> np.ndarray:
    """Of every row, after training on these."""
    fit = LogisticRegression(
        C=1 / learner["lam"], fit_intercept=False, solver="newton-cg", tol=1e-7
    )
    fit.fit(source.X[rows].astype(float), source.field[rows] > 0)
    return source.X @ fit.coef_[0].astype(source.X.dtype)


def trial(source: Source, n: int, rng: np.random.Generator) -> tuple[float, float, float]:
    """The test error, the training loss, and the test error if score and field were normal."""
    train, test = np.split(rng.permutation(len(source.X)), [n])
    scores = fitted_scores(source, train)
    margins = np.sign(source.field) * scores
    if_normal = np.arccos(np.corrcoef(scores[test], source.field[test])[0, 1]) / np.pi
    return np.mean(margins[test] < 0), np.logaddexp(0, -margins[train]).mean(), if_normal


def compare(ax: Axes, source: Source, name: str) -> tuple[cc.Curve, np.ndarray]:
    """The theory, and the real training losses."""
    rng = np.random.default_rng(0)
    table = np.array([[trial(source, n, rng) for n in sizes] for _ in range(TRIALS)])
    test_error, train_loss, if_normal = table.mean(axis=0).T
    standard_error = table[..., 0].std(axis=0, ddof=1) / np.sqrt(TRIALS)
    theory = cc.solve(source.model, between(sizes), **learner)
    line = theory.n, theory.test_error
    figure.draw(ax, name, line, (sizes, test_error, standard_error))
    figure.note(name, line, (sizes, test_error), "error")
    # Where these meet the line, the theory has the fit's overlaps right, and only the law wrong.
    ax.plot(sizes, if_normal, "x", color=figure.colour(name))
    figure.note(f"{name}, if normal", line, (sizes, if_normal), "error")
    ax.set(xlabel="Training samples", ylabel="Test error rate")
    return theory, train_loss


for epoch, student in students.items():
    name = f"Epoch {epoch}"
    source = generated(student[:-1])
    theory, train_loss = compare(errors, source, name)
    figure.draw(losses, name, (theory.n, theory.train_loss), (sizes, train_loss, None))
    losses.axvline(cc.separability_threshold(source.model), color=figure.colour(name), ls=":")
errors.set(title="Learnt features. Crosses: real fits, if normal")
losses.set(
    title="Dotted: separability threshold", xlabel="Training samples", ylabel="Training loss"
)

real = normalised(images)
sources = {
    "Generated": generated(nn.Flatten()),
    "Real, paper's curve": Source(cc.Spectrum.from_data(real, labels), real, labels),
}
compare(pixels, sources["Generated"], "Generated")
few = sizes[sizes <= len(real) / 4]  # The paper's curve takes the rows as the whole population.
trained = cc.measure(real, labels, few, trials=TRIALS, **learner)
name = "Real, paper's curve"
figure.compare(pixels, cc.solve(sources[name].model, between(few), **learner), trained, name)
forecast = cc.forecast(real, labels, few, **learner)
figure.compare(pixels, forecast, trained, "Real, our forecast", color=figure.colour(name), ls="--")
pixels.set(title="Pixels")

n = few[-1]
for ax, (name, source) in zip(histograms, sources.items(), strict=True):
    scores = fitted_scores(source, np.arange(n))[n:][source.field[n:] > 0]
    grid = np.linspace(scores.min(), scores.max(), 81)
    ax.hist(scores, grid[::2], density=True, color=figure.colour(name), alpha=0.4)
    law = cc.distributions(source.model, n, **learner)
    ax.plot(grid, law.test_density(grid, label=1), color=figure.colour(name))
    ax.set(title=name, xlabel=f"Test score of a positive image, n = {n}", ylabel="Density")
figure.save()
