"""Real training, kept on disk because it takes far longer than the forecasts."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib import Memory

import curvecast as cc

MEMORY = Memory(Path(__file__).parents[2] / ".cache", verbose=0)


class Truth(NamedTuple):
    error: float
    standard_error: float
    lam: float


def trained(X: np.ndarray, y: np.ndarray, n: int, lam: float | str, **options: Any) -> Truth:
    return Truth(*_trained(X, y, int(n), lam, options))


@MEMORY.cache
def _trained(
    X: np.ndarray, y: np.ndarray, n: int, lam: float | str, options: dict[str, Any]
) -> tuple[float, float, float]:
    # Cheap fits are also the noisy ones, so they are repeated more.
    work = n * X.shape[1] * min(n, X.shape[1]) * (8 if len(np.unique(y)) == 2 else 1) + 20 * X.size
    trials = int(np.clip(2e10 / work, 6, 200))
    if lam == "best":
        lam = cc.measure(X, y, [n], lam="best", trials=max(trials // 8, 2), seed=1, **options).lam[
            0
        ]
    curve = cc.measure(X, y, [n], lam=lam, trials=trials, **options)
    return float(curve.test_error[0]), float(curve.standard_error[0]), float(lam)
