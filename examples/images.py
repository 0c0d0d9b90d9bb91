"""Images for the examples: the user's own, a standard set, or scikit-learn's digits."""

import gzip
from argparse import Namespace
from pathlib import Path

import numpy as np
from sklearn.datasets import fetch_openml, load_digits

_OPENML = {"mnist": 554, "fashion": 40996, "cifar": 40926}


def load(options: Namespace, name: str, rows: int = 70_000) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled grey squares, centred and with a mean squared pixel of 1, and their classes."""
    if options.data and options.data.is_dir():
        X, y = _idx(options.data, "images", 16), _idx(options.data, "labels", 8)
    elif options.data:
        X, y = (np.load(options.data)[key] for key in "Xy")
    elif options.quick:
        X, y = load_digits(return_X_y=True)
    else:
        # This checks the download against its published MD5 sum.
        X, y = fetch_openml(
            data_id=_OPENML[name], data_home=options.cache, return_X_y=True, as_frame=False
        )
        if name == "cifar":
            X = X.reshape(-1, 3, 1024).mean(axis=1)
    chosen = np.random.default_rng(0).permutation(len(y))[: 1797 if options.quick else rows]
    X = X.reshape(len(y), -1)[chosen].astype(np.float32)
    if X.shape[1] == 3 * 32 * 32:
        X = X.reshape(len(X), -1, 3).mean(axis=2)
    X -= X.mean(axis=0)
    side = round(X.shape[1] ** 0.5)
    return (X / X.std()).reshape(-1, side, side), y[chosen].astype(int)


def normalised(features: np.ndarray) -> np.ndarray:
    """Centred rows with a mean squared length of 1, so that one penalty suits every map."""
    rows = features.reshape(len(features), -1)
    rows = rows - rows.mean(axis=0, dtype=float).astype(rows.dtype)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows).mean(dtype=float)).item()
    return rows


def _idx(folder: Path, kind: str, header: int) -> np.ndarray:
    files = sorted(folder.glob(f"*-{kind}-idx*.gz"))
    return np.hstack([np.frombuffer(gzip.decompress(f.read_bytes())[header:], "u1") for f in files])
