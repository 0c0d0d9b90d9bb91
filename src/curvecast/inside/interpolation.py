"""Many sizes of a costly curve from a few, where it is smooth."""

from collections.abc import Callable, Iterator

import numpy as np

from curvecast.arrays import Floats, Mask
from curvecast.inside.estimate import Estimate

_LONGEST_STRIDE = np.log(3.6)
_MOST_BEND = 0.05
"""How far a point may lie from the chord between its neighbours, in log error."""


def interpolated(
    solve: Callable[[int], Estimate], n: Floats, guide: Floats, rough: Mask
) -> Iterator[Estimate]:
    """`n` rises, and `solve` takes a position in it.

    The logarithm of the error over the `guide` is taken as a parabola in log n, through the three
    nearest sizes that were solved. Where it bends too much, more are, and so is every
    size that is marked `rough`.
    """
    position = np.log(n)
    solved = {0: solve(0)}
    while (last := max(solved)) < len(n) - 1:
        strides = np.ceil((position[-1] - position[last]) / _LONGEST_STRIDE - 1e-9)
        aim = position[last] + (position[-1] - position[last]) / max(strides, 1)
        following = max(len(n) - 1 - int(np.abs(position - aim)[::-1].argmin()), last + 1)
        if rough[last + 1 : following].any():
            following = last + 1 + int(rough[last + 1 :].argmax())
        solved[following] = solve(following)

    def shape(index: int) -> Floats:
        return np.log(solved[index].test_error / guide[index])

    for index in range(len(n)):
        while index not in solved:
            left = max(k for k in solved if k < index)
            right = min(k for k in solved if k > index)
            others = sorted(
                set(solved) - {left, right}, key=lambda k: abs(position[k] - position[index])
            )
            nodes = [left, right, *others[:1]]
            shares = _lagrange_shares(position[nodes], position[index])
            chord = _lagrange_shares(position[nodes[:2]], position[index])
            values = np.array([shape(k) for k in nodes])
            bend = abs(shares @ values - chord @ values[:2])
            noise = min(solved[k].log_sd_above for k in nodes)
            if len(nodes) == 3 and bend < _MOST_BEND / 4 + noise:
                error = float(guide[index] * np.exp(shares @ values))
                yield _between(solved[left], solved[right], float(chord[1]), error)
                break
            middle = (left + right) // 2
            solved[middle] = solve(middle)
        else:
            yield solved[index]


def _lagrange_shares(nodes: Floats, at: float) -> Floats:
    others = [np.delete(nodes, k) for k in range(len(nodes))]
    return np.array(
        [np.prod((at - rest) / (own - rest)) for own, rest in zip(nodes, others, strict=True)]
    )


def _between(left: Estimate, right: Estimate, part: float, error: float) -> Estimate:
    def mixed(first: Floats | float, second: Floats | float) -> Floats:
        return np.asarray((1 - part) * first + part * second)

    def relative(first: Floats | float, second: Floats | float) -> Floats:
        return error * mixed(first / left.test_error, second / right.test_error)

    return Estimate(
        left.lam * (right.lam / left.lam) ** part if left.lam != right.lam else left.lam,
        error,
        float(relative(left.train_error, right.train_error)),
        relative(left.deviations, right.deviations),
        float(mixed(left.log_sd_below, right.log_sd_below)),
        float(mixed(left.log_sd_above, right.log_sd_above)),
        threshold=float(mixed(left.threshold, right.threshold)),
    )
