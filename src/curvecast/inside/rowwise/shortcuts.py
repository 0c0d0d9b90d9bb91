"""Which shortcuts the row-wise method takes. Small data get none.

They depend on the data's shape alone, so that every back end gives the same curve.
"""

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.inside.pilot import Pilot

# Work is that of one step, counted as rows × (columns² + a row's own arithmetic).
_ROW_WORK = 2000
_CHEAP_WORK = 5e7
_DRAWS_WORK = 1.5e9
_NARROW = 64
"""Up to this many columns, a tail saves nothing."""
_LEAST_HEAD = 32
_CHEAP_HEAD = 128
_LEAST_POOL = 6000
_POOL_NOISE = 0.03
_MOST_DRAWS = 128
_SLIGHT_STRAIN = 0.05
_HEAVY_STRAIN = 0.3


def memory_needed(pilot: Pilot) -> float:
    """In bytes, here: up to three single-precision copies of the rows, and their scores' laws."""
    copies = 12.0 * pilot.rank if isinstance(pilot.principal.source, np.ndarray) else 0
    return len(pilot) * (copies + 200 * pilot.problem.task.outputs)


class Shortcuts:
    def __init__(self, pilot: Pilot) -> None:
        problem = pilot.problem
        self.rows = len(pilot)
        self.columns = pilot.rank + problem.learner.intercept
        self.has_classes = problem.task.is_classification
        self.is_quadratic = problem.learner.loss.quadratic
        self.has_test_rows = problem.data.test is not None
        """A tail knows only the rows on which its columns are orthogonal."""

    @property
    def is_large(self) -> bool:
        """Large data are solved in float32, to a looser tolerance, and at few sizes."""
        return self._work(self.rows) > _CHEAP_WORK

    @property
    def may_pool(self) -> bool:
        return self.rows > 2 * _LEAST_POOL

    def pool_size(self, n: float, unevenness: float) -> int:
        """How many rows the training sets are drawn from. A small set needs only some of many.

        `unevenness` is the relative variance of the rows' pull on a fit.
        """
        least = max(_LEAST_POOL, 3 * self.columns, unevenness / _POOL_NOISE**2)
        size = int(max(min(8 * n, 3 * n + 8000), least))
        return size if size < self.rows / 2 else self.rows

    def first_head(self, edges: Indices) -> int:
        if not self.is_large or self.columns <= _NARROW or self.has_test_rows:
            return self.columns
        # The square loss takes few steps, and its head never grows, so it starts larger.
        affordable = min(np.sqrt(_CHEAP_WORK / self.rows), self.columns / 3)
        head = max(affordable, _LEAST_HEAD) if self.is_quadratic else _LEAST_HEAD
        return int(edges[np.searchsorted(edges, head)])

    def head_for(self, edges: Indices, strains: Floats) -> int:
        """`strains` are those of a tail from each edge. A costly head must earn its keep."""
        allowed = np.where(
            edges < max(self.columns / 4, _CHEAP_HEAD), _SLIGHT_STRAIN, _HEAVY_STRAIN
        )
        head = max(int(edges[np.argmax(strains <= allowed)]), self.first_head(edges))
        return self.columns if head > 0.7 * self.columns else head

    def draws(self, pool: int, fragile: int, *, quick: bool) -> tuple[int, int]:
        """How many exact solutions are affordable, and how many are made if fragile rows matter."""
        # A few rows cannot move an error rate far.
        if not fragile or (self.has_classes and fragile < pool / 100):
            return 1, 1
        most = _MOST_DRAWS / 8 if self.has_classes else _MOST_DRAWS
        affordable = min(_DRAWS_WORK / self._work(pool), most)
        least = 2 ** int(np.log2(max(affordable / 8 if quick else affordable, 1)))
        return least, least if quick else max(least, 16)

    def _work(self, rows: int) -> float:
        return rows * (self.columns**2 + _ROW_WORK)
