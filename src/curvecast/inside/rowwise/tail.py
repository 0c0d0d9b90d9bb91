"""The response of the columns after the head, in a mean field.

Each band of columns feels one curvature, and one variance of the forces: those of its average row,
with rows weighed by their leverage in it. The rest is exact, since the columns are orthogonal. This
is the coherent potential approximation. It is exact where all rows are alike, and for a row that
holds a direction alone.

Head and tail are solved as if independent, but they are orthogonal, which matters where there are
about as many columns as rows. So the tail borrows some prior variance from each column of the head:
as much as makes it like the tail's average direction. The sum of the two, the model, is the same.
"""

from typing import Any

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.inside.rowwise.design import Block, Design
from curvecast.numerics import tall
from curvecast.numerics.device import namespace
from curvecast.sampling.blocks import Blocks

_MOST_LOAN = 0.99


class Tail:
    def __init__(self, rows: Design, first: int, curvature: Blocks, V: Blocks, lam: float) -> None:
        """It starts at the column `first`. V is (rows, 2): the head's part and the tail's."""
        self._rows = rows
        self._widths = np.diff(rows.band_edges)
        self._held, stiffness, slack = rows.blocks.sum(_stiffness_sums, curvature, V).T
        if len(rows) < rows.spanning_rows:  # The rows outside a pool resist nothing.
            slack += np.maximum(self._widths - self._held, 0)
        self._stiffness = stiffness / self._widths
        self._slack = slack / self._widths
        curvatures = np.repeat(self._stiffness / self._slack, self._widths)
        penalties = lam * rows.penalties
        self._kept = curvatures / (penalties + curvatures + TINY)
        taken = self._kept[first:].sum() / (rows.spanning_rows - first)
        loan = taken / max(1 - taken, 1e-9) / (curvatures[:first] + TINY)
        loan = np.minimum(loan, _MOST_LOAN / (penalties[:first] + TINY))
        self.head_penalties = penalties[:first] / (1 - loan * penalties[:first])
        self.head_share = 1 / (1 + loan * curvatures[:first])
        """How much of a move in the head the borrowed part leaves standing."""
        penalties[:first] = 1 / (loan + TINY)
        self._compliance = 1 / (penalties + curvatures + TINY)
        terms = [self._compliance, self._compliance * curvatures, self._compliance**2]
        self._terms = np.column_stack([rows.band_means(each) for each in terms])
        self._response = rows.blocks.map(_response, self._terms)

    def V(self) -> Blocks:
        """How far a unit of force on a row moves its own score."""
        return self._response.map(_self_response)

    def freedoms(self) -> Floats:
        """d₂ of the columns from each band's edge on."""
        freedoms = self._widths * self._rows.band_means(self._kept**2)
        return np.r_[np.cumsum(freedoms[::-1])[::-1], 0]

    def solve(self, pull: Floats) -> Floats:
        """Roughly (λ + XᵀAX)⁻¹·pull, less the head's part."""
        return pull * self._compliance[:, None]

    def moves(self, forces: Blocks) -> Blocks:
        """The scores that forces of the shape (rows, draws) give."""
        weights = self._rows.blocks.sum(_pull, forces)
        weights *= self._compliance[:, None]
        return self._rows.blocks.map(_moves, self._response, forces, weights)

    def variances(self, force_variance: Blocks, variance: Blocks) -> Blocks:
        """Under independent forces, which already vary with the scores' present `variance`."""
        forces, scores = self._rows.blocks.sum(_variance_sums, force_variance, variance).T
        echo = self._stiffness**2 * scores / (self._held + TINY)
        jitter = np.maximum(forces / self._widths - echo, 0) / self._slack**2
        terms = jitter[:, None] * self._terms[:, 2:]
        return self._rows.blocks.map(_variances, self._response, terms)


def _stiffness_sums(block: Block, curvature: Any, V: Any) -> Any:
    give = 1 + curvature * (V[:, 0] + V[:, 1])
    terms = [give / give, curvature / give, 1 / give]
    return tall.gather(block.leverages, namespace(V).column_stack(terms))


def _response(block: Block, terms: Floats) -> tuple[Any, Any, Any]:
    """Hᵢᵢ in the mean field; the room that the row leaves; and the others' share of Σⱼ Hᵢⱼ²."""
    own, taken, squares = tall.spread(block.leverages, terms).T
    others = 1 - own**2 / squares.clip(min=1e-35)
    return own, (1 - taken).clip(min=1e-6), others.clip(min=0)


def _self_response(response: tuple[Any, Any, Any]) -> Any:
    own, room, _ = response
    return own / room


def _pull(block: Block, forces: Any) -> Any:
    return tall.gather(block.basis, forces)


def _moves(block: Block, response: tuple[Any, Any, Any], forces: Any, weights: Floats) -> Any:
    own, room, _ = response
    return (tall.spread(block.basis, weights) - own[:, None] * forces) / room[:, None]


def _variance_sums(block: Block, force_variance: Any, variance: Any) -> Any:
    terms = namespace(variance).column_stack([force_variance, variance[:, 1]])
    return tall.gather(block.leverages, terms)


def _variances(block: Block, response: tuple[Any, Any, Any], terms: Floats) -> Any:
    _, room, others = response
    return tall.spread(block.leverages, terms)[:, 0] * others / room**2
