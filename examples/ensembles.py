"""Double descent is the variance between draws of the features. An ensemble averages it away."""

import math

from gallery import Figure, between

import curvecast as cc

figure = Figure(__file__, columns=3)
squares, parts, classes = figure.axes
inputs, N = (40, 80) if figure.quick else (100, 200)
model = cc.RandomFeatureModel(inputs, N, "tanh")
widths = [24, 200] if figure.quick else [25, 50, 100, 140, 280, 400, 800]
fine, trials = between(widths, 2 if figure.quick else 70), 4 if figure.quick else 20


def both(**options: object) -> tuple:
    """The theory's frame and real training's."""
    real = cc.sweep(
        model, [N], width=widths, noise=0.1, using=cc.simulate, trials=trials, **options
    )
    return cc.sweep(model, [N], width=fine, noise=0.1, **options), real


def show(ax: object, label: str, frames: tuple, field: str, metric: str = "mse") -> None:
    theory, real = frames
    line = fine, theory[field]
    points = (
        real["width"].to_numpy(),
        real[field].to_numpy(),
        real["standard_error"] * (field == "test_error"),
    )
    figure.draw(ax, label, line, points)
    figure.note(f"{label}, {metric}", line, points, metric)


show(squares, "One learner", both(lam=1e-3), "test_error")
five = both(lam=1e-3, ensemble=5)
show(squares, "Five, averaged", five, "test_error")
endless = cc.sweep(model, [N], width=fine, noise=0.1, lam=1e-3, ensemble=math.inf)
figure.draw(squares, "Infinitely many", (fine, endless["test_error"]), None)

five[1]["bias"] = five[1]["test_error"] - five[1]["variance"] / 5
show(parts, "Bias", five, "bias")
show(parts, "Variance", five, "variance")

logistic = {"lam": 1e-3, "loss": "logistic"}
show(classes, "One learner", both(**logistic), "test_error", "error")
voting = both(ensemble=5, combine="vote", **logistic)
show(classes, "Five, voting", voting, "test_error", "error")
show(classes, "Two learners disagree", voting, "disagreement", "error")

squares.set(xlabel=f"Width, at n = {N}", ylabel="Test squared error", yscale="log")
parts.set(xlabel="Width", ylabel="Its two parts", yscale="log")
classes.set(xlabel="Width", ylabel="Logistic loss: rate")
figure.save()
