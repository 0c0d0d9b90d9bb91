"""Data of the shapes that people bring. Rows are shuffled and centred, with a mean square of 1."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

Data = tuple[Any, np.ndarray]

_FASHION = Path("/usr/share/datasets/fashion-mnist")
"""Where Debian's dataset-fashion-mnist puts it."""


def load(folder: Path, name: str, rows: int) -> Data:
    if name == "fashion_mnist":
        X = _fashion("images-idx3", header=16).reshape(-1, 784)
        y = _fashion("labels-idx1", header=8)
    else:
        archive = np.load(folder / f"{name}.npz")
        X, y = archive["X"], archive["y"]
    chosen = np.random.default_rng(0).permutation(len(X))[:rows]
    return _scaled(X[chosen].astype(float)), y[chosen]


def even_against_odd(folder: Path, name: str, rows: int) -> Data:
    X, y = load(folder, name, rows)
    return X, 1.0 - 2 * (y % 2)


def two_class_shapes(folder: Path) -> Iterator[tuple[str, Data]]:
    yield "Fashion-MNIST", even_against_odd(folder, "fashion_mnist", 1000)
    yield "Sentence embeddings", load(folder, "movie_polarity_minilm", 3000)
    yield "Molecular fingerprints", load(folder, "corpus/tox21_mmp", 5000)
    yield "A table", load(folder, "corpus/sylva", 13_000)
    yield "Fashion-MNIST", even_against_odd(folder, "fashion_mnist", 20_000)
    X, y = even_against_odd(folder, "mnist", 70_000)
    yield "Pooled MNIST", (_scaled(X.reshape(-1, 7, 4, 7, 4).mean(axis=(2, 4)).reshape(-1, 49)), y)


def gaussian(rows: int, columns: int) -> Data:
    """Variances that fall as 1/k, and two noisy classes."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, columns)) / np.sqrt(np.arange(1, columns + 1))
    field = X @ rng.standard_normal(columns)
    return _scaled(X), field / field.std() + 0.5 * rng.standard_normal(rows) > 0


def documents(rows: int, vocabulary: int, length: int = 60) -> Data:
    """Sparse TF-IDF of words that follow Zipf's law, tilted by the class."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=rows)
    rates = np.exp(np.outer([-0.25, 0.25], rng.standard_normal(vocabulary)))
    rates /= np.arange(5, vocabulary + 5)
    rates /= rates.sum(axis=1, keepdims=True)
    words = np.concatenate([rng.choice(vocabulary, length, p=rates[label]) for label in y])
    places = np.repeat(np.arange(rows), length), words
    counts = sparse.csr_matrix((np.ones(len(words)), places), (rows, vocabulary))
    return TfidfTransformer().fit_transform(counts), y


def _scaled(X: np.ndarray) -> np.ndarray:
    X -= X.mean(axis=0)
    X /= np.linalg.norm(X) / np.sqrt(len(X))
    return X


def _fashion(kind: str, header: int) -> np.ndarray:
    files = (_FASHION / f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k"))
    contents = (gzip.decompress(file.read_bytes())[header:] for file in files)
    return np.frombuffer(b"".join(contents), np.uint8)
