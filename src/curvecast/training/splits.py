"""Training sets drawn from a pilot, and the rows that each is tested on.

A round shuffles the rows, or the groups, onto a ring, and cuts eight training sets from it at even
steps. So every row is tested about as often as any other, and a draw's smaller training sets lie
inside its larger ones, which keeps a curve smooth.
"""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Indices
from curvecast.data.dataset import Dataset

_STEPS = np.array([0, 4, 2, 6, 1, 5, 3, 7])
"""In this order, a round that is cut short is still spread evenly."""
ROUND = len(_STEPS)
_USUAL_TESTED = 4000
_MOST_TESTED = 20_000
_CHEAP_VALUES = 2_000_000
_MOST_CHECKED = 500


class Split(NamedTuple):
    """Positions in a data set's `all_targets`."""

    trained: Indices
    tested: Indices
    checked: Indices
    """The training rows that give the training error."""

    @property
    def scored(self) -> Indices:
        return np.r_[self.tested, self.checked]


def largest_size(data: Dataset) -> int:
    """It leaves an eighth of the rows, or of the groups, and always one whole group."""
    kept_units = data.units * (ROUND - 1) // ROUND
    largest_group = 1 if data.groups is None else int(np.bincount(data.groups).max())
    return max(min(len(data) * kept_units // data.units, len(data) - largest_group), 1)


def ring_split(data: Dataset, n: int, draw: int, seed: int) -> Split:
    round_number, step = divmod(draw, ROUND)
    rng = np.random.default_rng([seed, round_number])
    ring = _shuffled(data, rng, first_unit=_STEPS[step] * data.units // ROUND)
    trained = ring[:n]
    tested = _held_out(data, ring, n)
    if data.groups is None and data.test is None:
        # Only a linear model has features, and one score of a few of them costs next to nothing.
        is_dense = isinstance(data.features, np.ndarray) and data.task.outputs == 1
        most = _CHEAP_VALUES // data.X.shape[1] if is_dense else 0
        tested = tested[-max(most, np.clip(n // ROUND, _USUAL_TESTED, _MOST_TESTED)) :]
    elif len(tested) > _MOST_TESTED:
        tested = rng.choice(tested, _MOST_TESTED, replace=False)
    return Split(trained, tested, trained[:: -(-n // _MOST_CHECKED)])


def random_split(data: Dataset, n: int, rng: np.random.Generator) -> Split:
    """One that is independent of any other, and uses every row."""
    order = _shuffled(data, rng, first_unit=0)
    return Split(order[:n], _held_out(data, order, n), order[:n])


def _shuffled(data: Dataset, rng: np.random.Generator, first_unit: int) -> Indices:
    """The rows in random order, but for those of a group, which stay together."""
    order = rng.permutation(len(data))
    if data.groups is None:
        return np.roll(order, -first_unit)
    place = (rng.permutation(data.units) - first_unit) % data.units
    return order[np.argsort(place[data.groups[order]], kind="stable")]


def _held_out(data: Dataset, order: Indices, n: int) -> Indices:
    if data.test is not None:
        return np.arange(len(data), len(data.all_targets))
    rest = order[n:]
    if data.at_random is not None:
        rest = rest[data.at_random[rest]]
    if data.groups is None:
        return rest
    # The rest of a group that the training set ends in is no fair test.
    return rest[data.groups[rest] != data.groups[order[n - 1]]]
