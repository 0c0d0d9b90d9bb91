"""A two-layer network follows its kernel's flow when lazy, and beats it when it learns features."""

import numpy as np
import pandas as pd
import torch
from gallery import Figure
from torch import nn

import curvecast as cc

figure = Figure(__file__, columns=2)
(errors, drifts), rng = figure.axes, np.random.default_rng(0)
D, NOISE = 20, 0.1
n, width, steps, trials = (40, 200, 60, 2) if figure.quick else (300, 2000, 2000, 4)


class TwoLayers(nn.Module):
    def __init__(self, scale: float) -> None:
        super().__init__()
        self.w, self.a = nn.Parameter(torch.randn(width, D)), nn.Parameter(torch.randn(width))
        self.scale = scale

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.scale * torch.relu(x @ self.w.T) @ self.a


def sample(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors, and a target of one coordinate with a power of ½ in degrees 1 and 2."""
    X = rng.standard_normal((rows, D))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    z = np.sqrt(D) * X[:, 0]
    target = z + (z * z - 1) / np.sqrt(2 * (D - 1) / (D + 2))
    return X, rng.normal(target / np.sqrt(2), np.sqrt(NOISE))


torch.manual_seed(0)
model = cc.Spectrum.on_sphere("ntk", D, [0, 0.5, 0.5])
flow = cc.gradient_flow(model, n, np.geomspace(2, 2 * steps, 80), noise=NOISE)
line = flow.times, flow.test_error

for name, scale in {"Lazy": width**-0.5, "Learning features": 1 / width}.items():
    # This step gives both networks the same kernel at the start.
    options = {"steps": steps, "step_size": 2 / (width * scale**2)}
    runs = [
        cc.kernel_drift(TwoLayers(scale), *sample(n), test=sample(3000), **options)
        for _ in range(trials)
    ]
    by_step = pd.concat(runs).groupby("step")
    mean, time = by_step.mean(), 2 * runs[0]["step"].to_numpy()
    label = f"{name}: laziness {cc.laziness(TwoLayers(scale), *sample(n)):.2g}"
    drifts.loglog(time, mean["drift"], "o-", ms=4, color=figure.colour(name), label=label)
    if name == "Lazy":
        points = time, mean["test_error"].to_numpy(), by_step.sem()["test_error"]
        figure.draw(errors, "The kernel's flow, and the lazy network", line, points, color="C0")
        figure.note("Lazy", line, points)
    else:
        errors.plot(time, mean["test_error"], "o:", ms=4, color=figure.colour(name), label=name)
errors.set(xlabel="Training time", ylabel="Test squared error", ylim=(0, None))
drifts.set(xlabel="Training time", ylabel="Relative drift of the tangent kernel")
figure.save()
