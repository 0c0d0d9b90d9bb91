"""What people do today: cross-validate the pilot at several sizes, and extend a formula."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedKFold

from benchmarks.accuracy.truth import MEMORY

PENALTIES = tuple(np.geomspace(30, 0.003, 9))
_POWERS = np.linspace(0.05, 2, 40)


def extend_pow3(sizes: np.ndarray, errors: np.ndarray, n: int) -> float:
    grid = np.r_[sizes, n] / sizes[-1]
    return _extend((grid**-c for c in _POWERS), sizes, errors)


def _extend(shapes: Iterator[np.ndarray], sizes: np.ndarray, errors: np.ndarray) -> float:
    """The last entry of the a + b·shape, with a, b ≥ 0, that fits best when weighted by n."""
    from scipy.optimize import nnls

    root, fits = np.sqrt(sizes), []
    for shape in shapes:
        (a, b), misfit = nnls(np.c_[root, root * shape[:-1]], root * errors)
        fits.append((misfit, a + b * shape[-1]))
    return float(min(fits)[1])


@MEMORY.cache
def cross_validated(
    X: np.ndarray, y: np.ndarray, kind: str, penalties: tuple[float, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Six sizes, and the least error at each over the penalties: 5 folds, twice."""
    sizes = np.geomspace(max(len(X) / 15, 12), 0.8 * len(X), 6).astype(int)
    errors, rng = np.zeros((len(sizes), len(penalties))), np.random.default_rng(0)
    for train, test in RepeatedKFold(n_splits=5, n_repeats=2, random_state=0).split(X):
        train = rng.permutation(train)
        for index, n in enumerate(sizes):
            rows = train[:n]
            errors[index] += _path(X[rows], y[rows], X[test], y[test], kind, penalties)
    return sizes, errors.min(axis=1) / 10


def _path(
    X: np.ndarray,
    y: np.ndarray,
    X_test: np.ndarray,
    y_test: np.ndarray,
    kind: str,
    penalties: tuple[float, ...],
) -> list[float]:
    centre, classes = X.mean(axis=0), np.unique(y)
    left, singular, right = np.linalg.svd(X - centre, full_matrices=False)
    X_test = (X_test - centre) @ right.T
    if kind == "two classes" and len(classes) == 2:
        model, errors = LogisticRegression(warm_start=True, tol=1e-5, max_iter=300), []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for lam in penalties:
                model.set_params(C=1 / lam).fit(left * singular, y)
                errors.append(float(np.mean(model.predict(X_test) != y_test)))
        return errors
    targets = y[:, None] if kind == "regression" else 1.0 * (y[:, None] == classes)
    mean = targets.mean(axis=0)
    along = left.T @ (targets - mean)
    scores = [(X_test * singular / (singular**2 + lam)) @ along + mean for lam in penalties]
    if kind == "regression":
        return [float(np.mean((each[:, 0] - y_test) ** 2)) for each in scores]
    return [float(np.mean(classes[each.argmax(axis=1)] != y_test)) for each in scores]
