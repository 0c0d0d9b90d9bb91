"""--check: real training beside a forecast."""

from typing import Any

import curvecast as cc
from curvecast.cli.terminal import say
from curvecast.progress import progress_bar


def train_along(curve: "cc.Curve", X: Any, y: Any, seed: int) -> "cc.Curve | None":
    """At the forecast's own penalties, for the sizes that leave rows to test on."""
    inside = curve.n < len(y)
    if not inside.any():
        say(f"Warning: --check needs a size below the {len(y):,} rows.", aside=True)
        return None
    with progress_bar("Training") as progress:
        return cc.measure(
            X,
            y,
            curve.n[inside],
            lam=curve.lam[inside],
            task=curve.task,
            loss=curve.loss,
            metric=curve.metric,
            seed=seed,
            progress=progress,
        )
