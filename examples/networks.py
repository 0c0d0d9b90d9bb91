"""The small networks that the examples really train."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import nn
from torch.nn.functional import mse_loss, softplus

LATENT = 100


def perceptron_snapshots(
    X: np.ndarray, y: np.ndarray, width: int, epochs: Sequence[int]
) -> dict[int, nn.Sequential]:
    """The paper's student, under Adam and the square loss, after each of these epochs."""
    torch.manual_seed(1)
    network = _perceptron(X[0].size, width)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    snapshots = {0: deepcopy(network)}
    for epoch in range(1, max(epochs) + 1):
        _train_one_epoch(network, optimiser, X, y)
        if epoch in epochs:
            snapshots[epoch] = deepcopy(network)
    return {epoch: snapshots[epoch] for epoch in epochs}


def perceptron_teacher(X: np.ndarray, y: np.ndarray, epochs: int) -> nn.Sequential:
    """The paper's teacher: square layers, under SGD with weight decay and the square loss."""
    torch.manual_seed(0)
    network = _perceptron(X[0].size, X[0].size)
    optimiser = torch.optim.SGD(network.parameters(), 0.05, momentum=0.9, weight_decay=5e-4)
    schedule = torch.optim.lr_scheduler.MultiStepLR(optimiser, [epochs // 2, epochs * 4 // 5])
    for _ in range(epochs):
        _train_one_epoch(network, optimiser, X, y)
        schedule.step()
    return network


def dcgan(images: np.ndarray, steps: int) -> nn.Sequential:
    """The generator of a deep convolutional GAN, for grey squares whose side 4 divides."""
    torch.manual_seed(0)
    real, quarter = torch.tensor(images)[:, None], images.shape[1] // 4
    generator = nn.Sequential(
        nn.Linear(LATENT, 64 * quarter**2, bias=False),
        nn.Unflatten(1, (64, quarter, quarter)),
        nn.BatchNorm2d(64),
        nn.ReLU(),
        nn.ConvTranspose2d(64, 32, 4, 2, 1, bias=False),
        nn.BatchNorm2d(32),
        nn.ReLU(),
        nn.ConvTranspose2d(32, 1, 4, 2, 1),
    )
    critic = nn.Sequential(
        nn.Conv2d(1, 32, 4, 2, 1),
        nn.LeakyReLU(0.2),
        nn.Conv2d(32, 64, 4, 2, 1, bias=False),
        nn.BatchNorm2d(64),
        nn.LeakyReLU(0.2),
        nn.Conv2d(64, 1, quarter),
    )
    forger, judge = (
        torch.optim.Adam(each.parameters(), 4e-4, betas=(0.5, 0.999))
        for each in (generator, critic)
    )
    for _ in range(steps):
        fake, batch = generator(torch.randn(64, LATENT)), real[torch.randint(len(real), (64,))]
        _step(judge, (softplus(-critic(batch)) + softplus(critic(fake.detach()))).mean())
        _step(forger, softplus(-critic(fake)).mean())
    return generator.eval()


class Normalised(nn.Module):
    """A module's flattened output, centred and scaled to a mean squared length of 1 on samples."""

    def __init__(self, module: nn.Module, samples: np.ndarray) -> None:
        super().__init__()
        self.module = module
        outputs = module(torch.tensor(samples)).detach().flatten(1)
        self.mean = nn.Parameter(outputs.mean(0))
        self.scale = float(outputs.var(0).sum() ** 0.5)

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        return (self.module(samples).flatten(1) - self.mean) / self.scale


def _perceptron(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Flatten(),
        nn.Linear(inputs, width, bias=False),
        nn.ReLU(),
        nn.Linear(width, width, bias=False),
        nn.ReLU(),
        nn.Linear(width, 1, bias=False),
    )


def _train_one_epoch(
    network: nn.Module, optimiser: torch.optim.Optimizer, X: np.ndarray, y: np.ndarray
) -> None:
    inputs, targets = (torch.as_tensor(each, dtype=torch.float32) for each in (X, y))
    for rows in torch.randperm(len(inputs)).split(256):
        _step(optimiser, mse_loss(network(inputs[rows])[:, 0], targets[rows]))


def _step(optimiser: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
