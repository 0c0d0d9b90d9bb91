"""Small training sets along their own principal axes, of which there are no more than rows.

A ridge penalty keeps a fit inside that span, where steps are cheaper and fewer.
"""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats

RESOLUTION = 1e-12
"""An axis with less than this share of the largest energy is round-off."""


class Spans(NamedTuple):
    """The rows and weights are as in `bulk`, with the intercept's axis last."""

    rows: Floats
    """(fits, rows, own axes)."""
    penalties: Floats
    """(fits, 1, own axes), for a lam of 1."""
    to_pilot: Floats
    """(fits, own axes, pilot's axes): it turns weights on the former into weights on the latter."""

    @classmethod
    def of(cls, rows: Floats, penalties: Floats, *, intercept: bool) -> "Spans":
        """From (fits, rows, pilot's axes), and the penalty on each of those axes."""
        fits, count, width = rows.shape
        stretch = 1 / np.sqrt(penalties[:-1])
        centres = rows[..., :-1].mean(axis=1, keepdims=True) * intercept
        even = (rows[..., :-1] - centres) * stretch
        energies, vectors = np.linalg.eigh(even @ even.swapaxes(1, 2))
        is_real = energies > RESOLUTION * energies[:, -1:]
        vectors *= np.sqrt(count) * is_real[:, None]
        energies = np.where(is_real, energies, 1)
        to_pilot = np.zeros((fits, count + 1, width), rows.dtype)
        to_pilot[:, :-1, :-1] = (vectors / energies[:, None]).swapaxes(1, 2) @ even * stretch
        to_pilot[:, :-1, -1] = -np.vecdot(to_pilot[:, :-1, :-1], centres)
        to_pilot[:, -1, -1] = 1
        own_rows = np.concatenate([vectors, rows[..., -1:]], axis=2, dtype=rows.dtype)
        own_penalties = np.pad(count / energies, ((0, 0), (0, 1)))
        return cls(own_rows, own_penalties[:, None], to_pilot)

    def weights_for(self, scores: Floats) -> Floats:
        """Those that give the training rows these scores, (fits, classes, rows)."""
        return scores @ self.rows / self.rows.shape[1]
