"""--check: real training beside a forecast."""

from dataclasses import replace
from typing import Any

import numpy as np

import curvecast as cc
from curvecast.errors import warn
from curvecast.learners.problem import RowOptions
from curvecast.progress import progress_bar


def train_along(curve: cc.Curve, X: Any, y: Any, options: RowOptions) -> cc.Curve | None:
    """At the forecast's own penalties, for the sizes that leave rows to test on."""
    most = _largest_size(len(y), options)
    inside = (curve.n <= most) & curve.converged
    if not inside.any():
        warn(f"--check needs a size of at most {most:,}, to leave rows to test on.")
        return None
    lam = curve.lam[inside] if options["estimator"] is None else "best"
    with progress_bar("Training") as progress:
        measured = cc.measure(X, y, curve.n[inside], lam=lam, progress=progress, **options)
    return replace(measured, in_percent=curve.in_percent)


def _largest_size(rows: int, options: RowOptions) -> int:
    if options["test"] is not None:
        return rows
    if options["groups"] is None:
        return rows - 1
    return rows - int(np.unique(options["groups"], return_counts=True)[1].max())
