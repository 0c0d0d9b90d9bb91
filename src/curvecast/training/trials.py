"""Repeated real fits, summed up as means and standard errors."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from curvecast.arrays import Floats, Progress
from curvecast.gaussian.mixture import MixtureScenario
from curvecast.gaussian.scenario import Scenario
from curvecast.problem import Problem
from curvecast.progress import reporting
from curvecast.results.curve import Curve, warn_of_failures

Outcome: TypeAlias = dict[str, float] | str | None
"""`Curve` fields by name, the test error first, or none if the samples cannot be scored.

None stands for a fit that did not converge, and a text is the cause of any other failure.
"""
Trial: TypeAlias = Callable[[int, float, np.random.Generator], Outcome]
"""It takes n, lam and a random source."""

FAILURE_REMEDY = "The optimiser needs a larger lam there, or too few test sets held every class."
_DECADES_PAST_GRID = 10
_DEEPEST_GRID = 40


def run_trials(
    trial: Trial,
    fields: tuple[str, ...],
    sizes: NDArray[np.int64],
    lam: Floats | None,
    *,
    variances: Floats,
    trials: int,
    seed: int,
    n_jobs: int | None = None,
    progress: Progress | bool | None,
    on_failure: Callable[[str], None] = lambda cause: None,
) -> dict[str, Any]:
    """The arrays of a `Curve`. With `lam` None, the features' `variances` guide a search."""

    def table_at(index: int, penalty: float) -> Floats:
        """(scored trials, fields), or one row of NaN."""
        rows = []
        failed = False
        # Seeded by size and repeat alone: penalties are compared on the same samples.
        n = int(sizes[index])
        tasks = (
            delayed(trial)(n, penalty, np.random.default_rng([seed, n, repeat]))
            for repeat in range(trials)
        )
        for repeat, found in enumerate(Parallel(n_jobs, return_as="generator")(tasks)):
            failed |= not isinstance(found, dict)
            if isinstance(found, str):
                on_failure(found)
            elif found:
                rows.append([found[name] for name in fields])
            if lam is not None:
                advance(index * trials + repeat + 1, len(sizes) * trials)
        if failed or len(rows) < min(trials, 2):  # A standard error takes two.
            return np.full((1, len(fields)), np.nan)
        return np.array(rows)

    penalties = np.empty(len(sizes))
    tables = []
    # Fits and scorers set warning filters, which can outlast trials on several threads.
    with warnings.catch_warnings(), reporting(progress, "Training") as advance:
        for index in range(len(sizes)):
            if lam is None:
                penalties[index], table = _best(partial(table_at, index), variances)
            else:
                penalties[index] = lam[index]
                table = table_at(index, lam[index])
            tables.append(table)
            advance((index + 1) * trials, len(sizes) * trials)
    means = np.array([_means(table) for table in tables])
    return {
        "n": sizes,
        "lam": penalties,
        "converged": ~np.isnan(means[:, 0]),
        "standard_error": np.array([_standard_error(table[:, 0]) for table in tables]),
        **dict(zip(fields, means.T, strict=True)),
    }


def trained_curve(
    question: Problem | Scenario | MixtureScenario, baseline: float, arrays: dict[str, Any]
) -> Curve:
    """From the arrays of `run_trials`. It warns of the sizes that failed."""
    curve = Curve(
        task=question.task.name,
        loss=question.learner.loss.name,
        metric=question.metric.name,
        baseline=baseline,
        method="training",
        **arrays,
    )
    return warn_of_failures(curve, FAILURE_REMEDY)


def _means(table: Floats) -> Floats:
    """A training set that lacks a class has no class-wise error, though its test error counts."""
    counts = np.sum(~np.isnan(table), axis=0)
    known = np.nansum(table, axis=0) / np.where(counts > 0, counts, np.nan)
    return np.where(np.isnan(table[:, 0]).any(), np.nan, known)


def _standard_error(values: Floats) -> float:
    known = len(values) > 1 and np.isfinite(values).all()
    return float(values.std(ddof=1) / np.sqrt(len(values))) if known else np.nan


def _best(table_at: Callable[[float], Floats], variances: Floats) -> tuple[float, Floats]:
    """The penalty with the least mean of the first field, to a quarter of a decade."""
    total = float(variances.sum()) or 1.0
    tables: dict[float, Floats] = {}

    def error(decade: float) -> float:
        if decade not in tables:
            tables[decade] = table_at(total * 10**decade)
        return float(np.nan_to_num(tables[decade][:, 0].mean(), nan=np.inf))

    # The error is flat between the scales of unequal columns, so the grid reaches below them all.
    depth = np.log10(total / variances[variances > 0].min(initial=total))
    grid = [2.0, 1.0, 0.0, -1.0, -2.0, *-np.arange(4.0, min(depth, _DEEPEST_GRID) + 2, 2)]
    best = min(grid, key=error)
    for step in (1.0, 0.5, 0.25):
        while grid[-1] - _DECADES_PAST_GRID < best < grid[0] + _DECADES_PAST_GRID:
            neighbour = min((best + step, best - step), key=error)
            if not error(neighbour) < error(best) - 1e-5 * abs(error(neighbour)):
                break
            best = neighbour
    return total * 10**best, tables[best]
