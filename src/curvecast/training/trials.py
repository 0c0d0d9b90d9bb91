"""Repeated real fits, summed up as means and standard errors."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Progress

Trial: TypeAlias = Callable[[int, float, np.random.Generator], dict[str, float] | None]
"""(n, lam, random source) -> `Curve` fields by name, or None if the fit did not converge."""

FAILURE_REMEDY = "The optimiser needs a larger lam there, or a test set lacked a class."
_FARTHEST_DECADE = 12


def run_trials(
    trial: Trial,
    fields: tuple[str, ...],
    sizes: NDArray[np.int64],
    lam: Floats | None,
    *,
    typical_lam: float,
    trials: int,
    seed: int,
    progress: Progress | None,
) -> dict[str, Any]:
    """The arrays of a `Curve`. With `lam` None, each size searches from `typical_lam`."""

    def outcomes(index: int, penalty: float) -> Floats:
        table = np.full((trials, len(fields)), np.nan)
        for repeat in range(trials):
            # Seeded by size and repeat alone: penalties are compared on the same samples.
            n = int(sizes[index])
            found = trial(n, penalty, np.random.default_rng([seed, n, repeat]))
            if found is None:
                break
            table[repeat] = [found[name] for name in fields]
            if progress and lam is not None:
                progress(index * trials + repeat + 1, len(sizes) * trials)
        return table

    penalties, tables = np.empty(len(sizes)), []
    for index in range(len(sizes)):
        if lam is None:
            penalties[index], table = _best(partial(outcomes, index), typical_lam)
        else:
            penalties[index], table = lam[index], outcomes(index, lam[index])
        tables.append(table)
        if progress:
            progress((index + 1) * trials, len(sizes) * trials)
    results = np.stack(tables)
    converged = ~np.isnan(results[:, :, 0]).any(axis=1)
    spread = results[:, :, 0].std(axis=1, ddof=1) if trials > 1 else np.full(len(sizes), np.nan)
    return {
        "n": sizes,
        "lam": penalties,
        "converged": converged,
        "standard_error": spread / np.sqrt(trials),
        **dict(zip(fields, results.mean(axis=1).T, strict=True)),
    }


def _best(outcomes: Callable[[float], Floats], typical: float) -> tuple[float, Floats]:
    """The penalty with the least mean of the first field, to a quarter of a decade."""
    tables: dict[float, Floats] = {}

    def error(decade: float) -> float:
        if decade not in tables:
            tables[decade] = outcomes(typical * 10**decade)
        return float(np.nan_to_num(tables[decade][:, 0].mean(), nan=np.inf))

    best = min((2.0, 1.0, 0.0, -1.0, -2.0), key=error)
    for step in (1.0, 0.5, 0.25):
        while abs(best) < _FARTHEST_DECADE:
            neighbour = min((best + step, best - step), key=error)
            if not error(neighbour) < error(best) - 1e-5 * abs(error(neighbour)):
                break
            best = neighbour
    return typical * 10**best, tables[best]
