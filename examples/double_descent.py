"""Double descent of random features, in width and in samples, and how a penalty removes it."""

from itertools import product

import numpy as np
from gallery import Figure, between

import curvecast as cc

figure = Figure(__file__, rows=2, columns=2)
INPUTS, FIXED = (40, 80) if figure.quick else (100, 200)
counts = [20, 240] if figure.quick else [20, 40, 70, 100, 140, 280, 400, 700, 1200]
model = cc.RandomFeatureModel(INPUTS, FIXED, "tanh")


def along(axis: str, values: list[int], **options: object) -> tuple[np.ndarray, ...]:
    grid = {"width": values, "sizes": [FIXED]} if axis == "Width" else {"sizes": values}
    frame = cc.sweep(model, noise=0.1, **grid, **options)
    return np.array(values), frame["test_error"].to_numpy(), frame.get("standard_error")


for ax, (loss, axis) in zip(
    figure.axes, product(("square", "logistic"), ("Width", "Samples")), strict=True
):
    for lam in (1e-4, 1e-2):
        line = along(axis, between(counts, 2 if figure.quick else 80), lam=lam, loss=loss)[:2]
        trials = 6 if figure.quick else 30
        points = along(axis, counts, lam=lam, loss=loss, using=cc.simulate, trials=trials)
        figure.draw(ax, f"lam = {lam:g}", line, points)
        figure.note(
            f"{loss}, {axis}, {lam:g}", line, points, "mse" if loss == "square" else "error"
        )
    best = along(axis, between(counts, 2 if figure.quick else 20), lam="best", loss=loss)[:2]
    figure.draw(ax, "Best lam", best, None)
    ax.set(xlabel=f"{axis}, with the other at {FIXED}", title=f"{loss.capitalize()} loss")
    ax.set(
        **{"yscale": "log", "ylabel": "Test squared error"}
        if loss == "square"
        else {"ylabel": "Test error rate"}
    )
figure.save()
