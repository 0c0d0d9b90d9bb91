"""How many random labels a chosen one is worth. `python -m benchmarks choosing` checks the range.

Choosing pays where the doubtful rows are few. Where labels are noisy, most rows are doubtful.
"""

from typing import NamedTuple

import numpy as np

from curvecast.inside.heights import Heights

_NOISY = 0.3
"""An error rate."""
_AT_NOISY = 2.2
_MOST = 6.0


class Worth(NamedTuple):
    low: float
    usual: float
    high: float


_FOR_QUANTITIES = Worth(0.8, 1.2, 2.0)
_FOR_NOISY_CLASSES = Worth(0.8, 1.4, 2.5)


def worth_of(heights: Heights) -> Worth:
    problem = heights.problem
    if not problem.has_doubts:
        return _FOR_QUANTITIES
    n = heights.largest_size
    mistakes = problem.error_rate
    if problem.metric.name == mistakes.name:
        last = heights.estimate(n, None)
    else:
        last = heights.solve(n, heights.settings(None)[0], mistakes, quick=True)
    if not last.test_error < _NOISY:
        return _FOR_NOISY_CLASSES
    usual = min(_AT_NOISY * np.sqrt(_NOISY / max(last.test_error, 1e-3)), _MOST)
    return Worth(*(float(f"{each * usual:.2g}") for each in (0.5, 1, 2.5)))
