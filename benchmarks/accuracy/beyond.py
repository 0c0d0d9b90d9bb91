"""From a pilot to a larger size, against training on that many of the task's rows."""

from collections import defaultdict
from pathlib import Path

import numpy as np

import curvecast as cc
from benchmarks.accuracy.baselines import NAMES, baseline_forecasts
from benchmarks.accuracy.tasks import KINDS, TASKS, pilot_rows
from benchmarks.accuracy.truth import trained
from benchmarks.timing import print_table

_MODES = ("pilot alone", "with unlabelled rows")


def run(
    folder: Path, *, labelled: int, size: int, lam: float | str, pilots: int, plans: bool = False
) -> None:
    """With `plans`, the true error at `size` is also set as a goal, whose true size is known."""
    found: dict[tuple[str, str], list] = defaultdict(list)
    for task in TASKS:
        X, y = task.load(folder)
        if len(X) < 1.25 * size:
            continue
        truth, options = (
            trained(X, y, size, lam, **task.options).error,
            {"lam": lam, **task.options},
        )
        for index in range(pilots):
            rows, others = pilot_rows(len(X), labelled, index)
            guesses = baseline_forecasts(X[rows], y[rows], task.kind, lam, size)
            found[task.kind, "baselines"].append(np.array(guesses) / truth)
            for mode, unlabelled in zip(_MODES, (None, X[others]), strict=True):
                curve = cc.forecast(X[rows], y[rows], [size], unlabelled=unlabelled, **options)
                found[task.kind, mode].append(
                    np.r_[curve.test_error, curve.low, curve.high] / truth
                )
            if plans:
                plan = cc.samples_needed(X[rows], y[rows], truth, **options)
                found["plans", plan.status].append(plan.low <= size <= plan.high)

    table = []
    for kind in KINDS:
        misses = np.abs(np.array(found[kind, "baselines"]) - 1).mean(axis=0)
        best = f"{misses.min():.1%} ({NAMES[misses.argmin()]})"
        for mode in _MODES:
            forecast, low, high = np.array(found[kind, mode]).T
            miss, covered = np.abs(forecast - 1).mean(), np.mean((low <= 1) & (high >= 1))
            figures = [
                f"{miss / misses.min():.2f}",
                f"{covered:.0%}",
                f"{np.median(high - low):.0%}",
            ]
            table.append([kind, mode, f"{miss:.1%}", best, *figures])
    print_table(
        f"{labelled:,} labels to {size:,}, lam={lam}, {pilots} pilots a task",
        ["kind", "from", "miss", "best baseline", "ratio", "band covers", "band width"],
        table,
    )
    for (kind, status), holds in sorted(found.items()):
        if kind == "plans":
            print(
                f"samples_needed, {status}: its band holds the size in {sum(holds)} of {len(holds)}"
            )
