"""Real tasks. Every one has centred features with a mean squared row norm of 1."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Task:
    name: str
    kind: str
    """"regression", "two classes" or "many classes"."""
    file: str
    labels: Callable[[np.ndarray, np.ndarray], np.ndarray] = lambda X, y: y
    standardise: bool = False
    random_features: int = 0
    columns: Callable[[np.ndarray], np.ndarray] = lambda X: X

    @property
    def options(self) -> dict[str, str]:
        """Many classes get least squares, whose curve comes from the equations."""
        task = "regression" if self.kind == "regression" else "classification"
        return {"task": task, "loss": "logistic" if self.kind == "two classes" else "square"}

    def load(self, folder: Path) -> tuple[np.ndarray, np.ndarray]:
        archive, rng = np.load(folder / f"{self.file}.npz"), np.random.default_rng(0)
        rows = rng.permutation(len(archive["y"]))[:_MOST_ROWS]
        X = archive["X"][rows].astype(float)
        y, X = self.labels(X, archive["y"][rows]), self.columns(X)
        if self.standardise:
            X = X[:, X.std(axis=0) > 0]
            X = X / X.std(axis=0)
        X = _normalised(X)
        if self.random_features:
            weights = rng.standard_normal((X.shape[1], self.random_features))
            X = _normalised(np.maximum(X @ weights + rng.normal(0, 0.5, weights.shape[1]), 0))
        return X, (y / y.std() if self.kind == "regression" else y)


def _normalised(X: np.ndarray) -> np.ndarray:
    X = X - X.mean(axis=0)
    return X / (np.linalg.norm(X) / np.sqrt(len(X)))


def _sixths(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.quantile(y, np.arange(1, 6) / 6), y)


def _shrunk_images(X: np.ndarray) -> np.ndarray:
    return X.reshape(-1, 16, 2, 16, 2, 3).mean(axis=(2, 4)).reshape(len(X), -1)


_CIFAR, _BANKING, _MOVIES = "cifar10_4k_lossless", "banking77_minilm", "movie_polarity_minilm"
_R, _TWO, _MANY = KINDS = ("regression", "two classes", "many classes")
_TABLE, _LIFTED = {"standardise": True}, {"standardise": True, "random_features": 400}

TASKS = [
    Task("diamonds", _R, "diamonds", **_TABLE),
    Task("california_housing", _R, "california_housing", **_TABLE),
    Task("bike_sharing", _R, "bike_sharing", **_TABLE),
    Task("protein_casp", _R, "protein_casp", **_TABLE),
    Task("diamonds, random features", _R, "diamonds", **_LIFTED),
    Task("california_housing, random features", _R, "california_housing", **_LIFTED),
    Task("bike_sharing, random features", _R, "bike_sharing", **_LIFTED),
    Task("MNIST, the digit's value", _R, "mnist"),
    Task("MNIST, parity, random features", _R, "mnist", lambda X, y: y % 2, random_features=1000),
    Task("banking77 embeddings, a score an intent", _R, _BANKING, lambda X, y: np.sin(y * y)),
    Task("adult", _TWO, "adult", **_TABLE),
    Task("adult, random features", _TWO, "adult", **_LIFTED),
    Task("spambase", _TWO, "spambase", **_TABLE),
    Task("MNIST, even or odd", _TWO, "mnist", lambda X, y: y % 2),
    Task("MNIST, below 5, random features", _TWO, "mnist", lambda X, y: y < 5, random_features=600),
    Task("movie review embeddings", _TWO, _MOVIES),
    Task("banking77 embeddings, a third of the intents", _TWO, _BANKING, lambda X, y: y % 3 == 0),
    Task(
        "CIFAR-10, vehicles", _TWO, _CIFAR, lambda X, y: (y < 2) | (y > 7), columns=_shrunk_images
    ),
    Task(
        "bike_sharing, busy, random features", _TWO, "bike_sharing", lambda X, y: y > 200, **_LIFTED
    ),
    Task("MNIST", _MANY, "mnist"),
    Task("MNIST, random features", _MANY, "mnist", random_features=1000),
    Task("CIFAR-10", _MANY, _CIFAR, columns=_shrunk_images),
    Task("banking77 embeddings, 12 groups", _MANY, _BANKING, lambda X, y: y % 12),
    Task("banking77 embeddings, 6 groups", _MANY, _BANKING, lambda X, y: y // 13),
    Task("diamonds, 6 price bands, random features", _MANY, "diamonds", _sixths, **_LIFTED),
    Task("bike_sharing, 6 bands", _MANY, "bike_sharing", _sixths, **_TABLE),
]
