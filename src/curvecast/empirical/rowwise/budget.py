"""Which shortcuts the row-wise method takes on large data. Small data get none."""

import numpy as np

from curvecast.empirical.pilot import Pilot
from curvecast.numerics.principal import blocks

# Work is counted as rows × (rank² + the cost of a row's own arithmetic).
_ROW_WORK = 10_000
_FLOAT32_WORK, _POOL_WORK, _DRAWS_WORK, _SKETCH_WORK, _BRIDGING_WORK = 3e7, 1e9, 3e9, 3e9, 3e9
_SKETCH_RANK, _PAST_PEAK, _MOST_DRAWS = 200, 2.5, 128
_POOL_NOISE = 0.03


def memory_needed(pilot: Pilot) -> float:
    """In bytes: up to three single-precision copies of the rows, and the laws of their scores."""
    return len(pilot) * (12.0 * pilot.rank + 200 * pilot.targets.shape[1])


class Budget:
    def __init__(self, pilot: Pilot) -> None:
        problem, products = pilot.problem, len(pilot) * pilot.rank**2
        self._rows, self._rank = len(pilot), pilot.rank
        self._has_classes = bool(problem.data.task.classes)
        self._row_work = pilot.rank**2 + _ROW_WORK * (0.3 if problem.learner.loss.quadratic else 1)
        self._least_pool = max(3 * pilot.rank, _POOL_WORK / self._row_work)
        if self._least_pool < len(pilot):
            self._least_pool = max(self._least_pool, _unevenness(pilot) / _POOL_NOISE**2)
        self.dtype = np.float32 if products > _FLOAT32_WORK else np.float64
        self.bridges = problem.is_ridge and products > _BRIDGING_WORK

    def pool_size(self, n: float) -> int:
        """How many rows the training sets are drawn from. A small set needs only some of many."""
        size = int(max(min(8 * n, 3 * n + 8000), self._least_pool))
        # Carrying a pool to all rows is cheap only by a sketch.
        worthwhile = 0.7 if self.is_large(self._rows) else 0.4
        return size if size < worthwhile * self._rows else self._rows

    def is_large(self, rows: int) -> bool:
        return self._rank >= _SKETCH_RANK and rows * self._row_work > _SKETCH_WORK

    def sketches(self, n: float) -> bool:
        """Not near the peak, which would amplify any noise in the variances."""
        return self.is_large(self.pool_size(n)) and n > _PAST_PEAK * self._rank

    def draws(self, rows: int, fragile: int, quick: bool) -> tuple[int, int]:
        """How many are affordable, and how many are made if the fragile rows matter."""
        # A few rows cannot move an error rate far.
        if not fragile or (self._has_classes and fragile < rows / 100):
            return 1, 1
        most = _MOST_DRAWS / (8 if self._has_classes else 1)
        affordable = min(_DRAWS_WORK / (rows * self._row_work), most) / (8 if quick else 1)
        least = 2 ** int(np.log2(max(affordable, 1)))
        return least, least if quick else max(least, 16)


def _unevenness(pilot: Pilot) -> float:
    """The relative variance of the rows' pull on a fit. Wild labels and rare classes raise it."""
    data, principal = pilot.problem.data, pilot.principal
    if data.task.classes:
        return float(np.mean(len(data) / data.class_counts) / len(data.task.classes) - 1)
    residuals = pilot.targets.copy()
    if principal.axes is not None:
        weights = principal.axes @ (principal.projections / np.sqrt(principal.energies)[:, None])
        for rows in blocks(*principal.source.shape):
            residuals[rows] -= (np.asarray(principal.source[rows]) - principal.mean) @ weights
    pulls = ((each**2).sum(axis=1) + 1e-300 for each in (pilot.targets, residuals))
    return float(max(np.var(pull / pull.mean()) for pull in pulls))
