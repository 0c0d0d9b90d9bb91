"""The paper's Figure 3, by the pipeline of its Figure 8: a GAN, a learnt teacher, and students."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
import torch
from gallery import Figure, between, mixture_of
from images import load, normalised
from matplotlib.axes import Axes
from networks import LATENT, Normalised, dcgan, perceptron_snapshots, perceptron_teacher
from sklearn.linear_model import LogisticRegression
from torch import nn

import curvecast as cc

figure = Figure(
    __file__,
    rows=3,
    columns=3,
    generator="your own: a program saved by torch.export.save, from a batch of latents to images",
    latent="the shape of its latent, as in 100,1,1",
)
quick, options = figure.quick, figure.options
pictures, *panels = figure.axes
feature_panels, generated_panels, real_panels = panels[:2], panels[2:5], panels[5:]
width, epochs, pool = (30, [0, 2], 4000) if quick else (384, [0, 5, 50, 200], 30_000)
sizes = np.array([100, 300] if quick else [100, 200, 400, 800, 1200, 1600, 3200])
VANISHING_LAM, PIXEL_LAM = 1e-6, 1e-2
TRIALS = 10


class Source(NamedTuple):
    """A model of some data, rows of those data to train on, and the penalty to train with."""

    model: cc.Spectrum
    X: np.ndarray
    field: np.ndarray
    lam: float

    @property
    def learner(self) -> dict:
        return {"lam": self.lam, "loss": "logistic", "intercept": False}

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Of every row, after training on these."""
        fit = LogisticRegression(
            C=1 / self.lam, fit_intercept=False, solver="newton-cholesky", tol=1e-9
        )
        fit.fit(self.X[rows].astype(float), self.field[rows] > 0)
        return self.X @ fit.coef_[0].astype(self.X.dtype)


class Trained(NamedTuple):
    """Means over real fits, at each size."""

    n: np.ndarray
    test_error: np.ndarray
    standard_error: np.ndarray
    train_loss: np.ndarray
    if_normal: np.ndarray
    """The test error if score and field were jointly normal, with the same correlation."""


def mirrored(images: np.ndarray) -> np.ndarray:
    return np.r_[images, images[:, :, ::-1]]


def learnt_teacher(name: str, labels: np.ndarray) -> nn.Module:
    """It learns from real images. Its field is centred on generated ones, to balance classes."""
    cut = len(images) * 7 // 8
    network = figure.cached(perceptron_teacher)(
        mirrored(images[:cut]), np.tile(labels[:cut], 2), 3 if quick else 50
    )
    field = network(torch.tensor(images[cut:])).detach().numpy()[:, 0]
    print(f"{name}: the teacher is {np.mean(field * labels[cut:] > 0):.0%} accurate")
    return Normalised(network, fakes)


def generated(teacher: nn.Module, student: nn.Module, lam: float) -> Source:
    data = cc.GeneratedData(generator, latent, teacher, Normalised(student, fakes))
    return Source(cc.estimate_spectrum(data, 6 if quick else 60), *data.sample(pool), lam)


def trial(source: Source, n: int, rng: np.random.Generator) -> tuple[float, float, float]:
    train, test = np.split(rng.permutation(len(source.X)), [n])
    scores = source.scores(train)
    margins = np.sign(source.field) * scores
    if_normal = np.arccos(np.corrcoef(scores[test], source.field[test])[0, 1]) / np.pi
    return np.mean(margins[test] < 0), np.logaddexp(0, -margins[train]).mean(), if_normal


def train(source: Source, sizes: np.ndarray) -> Trained:
    """Small training sets vary most and cost least, so they get more trials."""
    rng = np.random.default_rng(0)
    rows = []
    for n in sizes:
        trials = TRIALS if quick or n > 400 else 4 * TRIALS
        errors, losses, if_normal = np.transpose([trial(source, n, rng) for _ in range(trials)])
        standard_error = errors.std(ddof=1) / np.sqrt(trials)
        rows.append((errors.mean(), standard_error, losses.mean(), if_normal.mean()))
    return Trained(sizes, *np.transpose(rows))


def compare(axes: list[Axes], theory: cc.Curve, trained: Trained, name: str, **style: str) -> None:
    """Test errors on the first axes, and training losses on the second."""
    line, points = (theory.n, theory.test_error), trained[:3]
    figure.draw(axes[0], name, line, points, **style)
    figure.note(name, line, points, "error")
    losses = trained.n, trained.train_loss, None
    figure.draw(axes[1], name, (theory.n, theory.train_loss), losses, **style)
    axes[0].set(xlabel="Training samples", ylabel="Test error rate")
    axes[1].set(xlabel="Training samples", ylabel="Training loss")


def first_mistake(source: Source, rng: np.random.Generator) -> int:
    """The size at which real fits to a growing training set stop separating it."""
    order = rng.permutation(len(source.X))
    grid = np.geomspace(width, 8 * width, 7 if quick else 63).astype(int)

    def errs(n: int) -> bool:
        return (source.scores(order[:n]) * source.field)[order[:n]].min() < 0

    return grid[bisect_left(grid, True, hi=len(grid) - 1, key=errs)]


def mark_threshold(ax: Axes, source: Source, name: str) -> None:
    threshold = cc.separability_threshold(source.model)
    rng = np.random.default_rng(0)
    real = [first_mistake(source, rng) for _ in range(2 if quick else TRIALS)]
    ax.axvline(threshold, color=figure.colour(name), ls=":")
    ax.plot(np.mean(real), -0.015, "^", color=figure.colour(name))
    print(
        f"{name}: separable up to {threshold:,.0f}, and in real fits {np.mean(real):,.0f} "
        f"± {2 * np.std(real, ddof=1) / np.sqrt(len(real)):.0f}; rank {source.model.rank:.0f}; "
        f"{source.model.unseen / source.model.rho:.0%} of the field's variance is unexplained"
    )


def compare_on_pixels(axes: list[Axes], source: Source, name: str) -> Trained:
    """The paper's curve and a `Mixture`'s, and on the third axes the paper's law of the scores."""
    few = sizes[sizes <= len(source.X) / 4]  # Both models take the rows as the whole population.
    trained = train(source, few)
    label = f"{name}, paper's curve"
    compare(axes, cc.solve(source.model, between(few), **source.learner), trained, label)
    colour = figure.colour(label)
    mixture = mixture_of(source.X, source.field > 0)
    theory = cc.solve(mixture, between(few, 2 if quick else 20), **source.learner)
    compare(axes, theory, trained, f"{name}, Mixture", color=colour, ls="-.")

    n = 2 * source.X.shape[1]
    scores = source.scores(np.arange(n))[n:][source.field[n:] > 0]
    grid = np.linspace(*np.quantile(scores, [0.001, 0.999]), 81)
    axes[2].hist(scores, grid[::2], density=True, color=colour, alpha=0.4)
    law = cc.distributions(source.model, n, **source.learner)
    axes[2].plot(grid, law.test_density(grid, label=1), color=colour)
    axes[2].set(xlabel=f"Test score of an animal, n = {n}", ylabel="Density")
    return trained


images, classes = load(options, "cifar")
if images.shape[1] == 32 and not options.generator:
    images = images.reshape(-1, 16, 2, 16, 2).mean(axis=(2, 4))
    images /= images.std()
if options.generator:
    generator = torch.export.load(options.generator).module()
else:
    generator = figure.cached(dcgan)(mirrored(images), 30 if quick else 2500)
latent = [int(k) for k in (options.latent or str(LATENT)).split(",")]
fakes, _ = cc.GeneratedData(generator, latent, nn.Identity()).sample(pool, seed=1)
fakes = fakes.reshape(-1, *images.shape[1:])
pictures.imshow(np.block([list(fakes[k : k + 8]) for k in range(0, 48, 8)]), cmap="gray")
pictures.set(title="Generated images", xticks=[], yticks=[])

# The paper's left half: odd against even classes, on the features of a student in training.
odd_teacher = learnt_teacher("Odd", np.where(classes % 2, 1.0, -1.0))
fake_labels = np.sign(odd_teacher(torch.tensor(fakes)).detach().numpy()[:, 0])
students = figure.cached(perceptron_snapshots)(fakes, fake_labels, width, epochs)
for epoch, student in students.items():
    source = generated(odd_teacher, student[:-1], VANISHING_LAM)
    theory = cc.solve(source.model, between(sizes), **source.learner)
    compare(feature_panels, theory, train(source, sizes), f"Epoch {epoch}")
    mark_threshold(feature_panels[1], source, f"Epoch {epoch}")
feature_panels[0].set(title="Learnt features, odd against even, λ = 10⁻⁶")
feature_panels[1].set(title="Separability: theory (dotted), real fits (▲)")

# Its right half: animals against the rest, on pixels, first generated and then real.
animal = np.where(np.isin(classes, range(2, 8)), 1.0, -1.0)
source = generated(learnt_teacher("Animals", animal), nn.Flatten(), PIXEL_LAM)
trained = compare_on_pixels(generated_panels, source, "Animals")
# Where these meet the line, the theory has the fit's overlaps right, and only the law wrong.
points = trained.n, trained.if_normal
colour = figure.colour("Animals, paper's curve")
generated_panels[0].plot(*points, "x", color=colour, label="Animals, if normal")
theory = cc.solve(source.model, sizes, **source.learner)
figure.note("Animals, if normal", (sizes, theory.test_error), points, "error")

source = generated(odd_teacher, nn.Flatten(), PIXEL_LAM)
theory = cc.solve(source.model, between(sizes), **source.learner)
compare(generated_panels, theory, train(source, sizes), "Odd against even")
generated_panels[0].set(title="Generated pixels, λ = 0.01")

real = normalised(images)
source = Source(cc.Spectrum.from_data(real, animal), real, animal, PIXEL_LAM)
trained = compare_on_pixels(real_panels, source, "Real")
line = trained.n, cc.forecast(real, animal, trained.n, **source.learner).test_error
figure.draw(real_panels[0], "Real, our forecast", line, None, color="0.2", ls="--")
figure.note("Real, our forecast", line, trained[:2], "error")
real_panels[0].set(title="Real pixels, animals, λ = 0.01")
figure.save()
