"""Singular values by way of a Gram matrix, which is several times faster where it keeps digits."""

import numpy as np
from scipy.linalg.lapack import dpocon, dpotrf

from curvecast.arrays import Floats

_LEAST_ENERGY = 1e-6
"""As a share of a Gram matrix's largest eigenvalue. Above it, ten digits are left."""


def is_well_conditioned(gram: Floats) -> bool:
    upper, failed = dpotrf(gram)
    return not failed and dpocon(upper, np.linalg.norm(gram, 1))[0] > _LEAST_ENERGY


def thin_svd(X: Floats) -> tuple[Floats, Floats, Floats]:
    """X = left·diag(values)·right, without the directions that are round-off."""
    if X.shape[1] > len(X):
        right, values, left = thin_svd(X.T)
        return left.T, values, right.T
    round_off = max(len(X), 16) * np.finfo(float).eps
    energies, axes = np.linalg.eigh(X.T @ X)
    values = np.sqrt(np.maximum(energies, 0))
    real = energies > _LEAST_ENERGY * energies[-1]
    if np.linalg.norm(X @ axes[:, ~real]) <= round_off * values[-1]:
        return X @ (axes[:, real] / values[real]), values[real], axes[:, real].T
    # Some direction is too weak for the Gram matrix, and yet more than round-off.
    left, values, right = np.linalg.svd(X, full_matrices=False)
    real = values > round_off * values[0]
    return left[:, real], values[real], right[real]
