"""First guesses for the solver: a fit whose rows are all alike, corrected by the last solution."""

from typing import Any, NamedTuple, Self

import numpy as np

from curvecast.arrays import TINY, Floats, Indices
from curvecast.inside.rowwise.coupling import total
from curvecast.inside.rowwise.design import Block, Design
from curvecast.inside.rowwise.solver import Cavity
from curvecast.numerics import tall


class EvenFit(NamedTuple):
    """A ridge fit to all rows, as flexible as the fit in question. Rows have one curvature."""

    penalty: float
    V: Floats
    """(rows, parts)."""

    @classmethod
    def of(cls, rows: Design, head: int, penalty: float, lam: float) -> Self:
        kept = rows.band_means(1 / (1 + penalty * rows.penalties))
        in_head = rows.band_edges[:-1] < head
        terms = [kept] if in_head.all() else [kept * in_head, kept * ~in_head]
        leverage = rows.fetch(rows.blocks.map(_leverage, np.column_stack(terms))) + 1e-30
        room = np.maximum(1 - total(leverage), 1e-6)
        return cls(penalty, leverage / room[:, None] * penalty / lam)


class Start(NamedTuple):
    """What carries over to another size, penalty or pool. The arrays cover all the rows."""

    mean: Floats
    variance: Floats
    V_factor: Floats
    """V over that of the even fit."""
    weights: Floats

    @classmethod
    def cold(cls, targets: Floats, columns: int) -> Self:
        variance = np.full(len(targets), np.mean(targets**2) / 4)
        weights = np.zeros((columns, targets.shape[1]))
        return cls(np.zeros((len(targets), 1)), variance, np.ones(len(targets)), weights)

    def cavity(self, numbers: Indices, even: EvenFit) -> Cavity:
        shares = even.V / total(even.V)[:, None]
        variance = self.variance[numbers, None] * shares
        return Cavity(self.mean[numbers], variance, even.V * self.V_factor[numbers, None])

    def after(self, numbers: Indices, found: Cavity, even: EvenFit, weights: Floats) -> "Start":
        """Having found these laws for some of the rows."""
        mean = self.mean.copy()
        variance = self.variance.copy()
        V_factor = self.V_factor.copy()
        mean[numbers] = found.mean[:, :1]
        variance[numbers] = total(found.variance)
        V_factor[numbers] = total(found.V) / (total(even.V) + TINY)
        return Start(mean, variance, V_factor, weights)


def _leverage(block: Block, terms: Floats) -> Any:
    return tall.spread(block.leverages, terms)
