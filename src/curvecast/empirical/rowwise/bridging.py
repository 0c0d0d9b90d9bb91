"""Many sizes of a costly ridge curve from a few. The spectral curve gives the shape between."""

from collections.abc import Callable, Iterator

import numpy as np

from curvecast.arrays import Floats
from curvecast.empirical.spectral.heights import TOLERABLE_STRAIN, Spectral
from curvecast.results.estimate import Estimate

_LONGEST_SPAN, _MOST_DRIFT = np.log(6), 0.012


def bridged(
    solve: Callable[[float, float | None], Estimate], guide: Spectral, n: Floats, lam: Floats | None
) -> Iterator[Estimate]:
    """`n` rises. A gap is halved until the two curves' ratio is nearly level across it."""
    rough, smooth = guide.estimates(n, lam), guide.strain(n, lam) < TOLERABLE_STRAIN
    if lam is not None and np.ptp(lam):
        smooth[:] = False
    shapes, position = np.log([each[:3] for each in rough]), np.log(n)

    def solved(k: int) -> Estimate:
        return solve(n[k], None if lam is None else lam[k])

    def after(low: int, high: int) -> Iterator[Estimate]:
        span, ends = position[high] - position[low], [low, high]
        if high == low + 1:
            yield solved(high)
            return
        if 0 < span <= _LONGEST_SPAN and smooth[low : high + 1].all():
            first, last = np.log([solved(k)[:3] for k in ends]) - shapes[ends]
            if np.isfinite(last - first).all() and span * abs(last - first)[1] < _MOST_DRIFT:
                for k in range(low + 1, high):
                    part = (position[k] - position[low]) / span
                    best, test, train = np.exp(shapes[k] + first + part * (last - first))
                    noise = (1 - part) * solved(low).deviations + part * solved(high).deviations
                    yield Estimate(best if lam is None else lam[k], test, train, noise)
                yield solved(high)
                return
        yield from after(low, (low + high) // 2)
        yield from after((low + high) // 2, high)

    yield solved(0)
    if len(n) > 1:
        yield from after(0, len(n) - 1)
