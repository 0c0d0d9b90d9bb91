"""How a force on one row moves the scores of the others: an exact head, and perhaps a tail.

A row's V and its score's variance are sums over the two, and have the shape (rows, parts). Each
part sees the row through the other, which yields to the row's force and adds noise to its score.
"""

from operator import add
from typing import Any

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.errors import NotConvergedError
from curvecast.inside.rowwise.design import Block, Design
from curvecast.inside.rowwise.head import Head
from curvecast.inside.rowwise.tail import Tail
from curvecast.numerics import tall
from curvecast.numerics.device import namespace
from curvecast.sampling.blocks import Blocks

_MOST_STEPS = 200


class Coupling:
    """That of a fit in which each row's loss is a parabola with the given curvature."""

    def __init__(self, rows: Design, head: int, curvature: Blocks, V: Blocks, lam: float) -> None:
        """`head` is a number of columns. `V` is the present guess, which only a tail needs."""
        self.rows = rows
        self.head = head
        self._curvature = curvature
        self._guess = V
        self._penalties = lam * rows.penalties[:, None]
        if head == rows.columns:
            self._head = Head(rows, lam * rows.penalties, curvature)
            self._tail = None
            self.V = self._head.V().map(_parts)
        else:
            self._tail = Tail(rows, head, curvature, V, lam)
            self._head = Head(rows, self._tail.head_penalties, curvature.map(_through_tail, V))
            self.V = self._head.V().map(_parts, self._tail.V())

    def variances(self, jitter: Blocks, variance: Blocks) -> Blocks:
        """Under independent forces with the variances `jitter`. `variance` is the present guess."""
        if self._tail is None:
            return self._head.variances(jitter).map(_parts)
        head = self._head.variances(self.head_jitter(jitter, variance))
        force_variance = jitter.map(_force_variance, self._curvature, self._guess, variance)
        return head.map(_parts, self._tail.variances(force_variance, variance))

    def head_jitter(self, jitter: Blocks, variance: Blocks) -> Blocks:
        """The variance of the forces as the head feels them."""
        if self._tail is None:
            return jitter
        return jitter.map(_head_jitter, self._curvature, self._guess, variance)

    def tail_strains(self, stiffness: Floats) -> Floats:
        """For each edge of the bands, a measure of what a tail from there on would miss.

        It is the tail's freedom for each row that resists, times how unevenly the rows do.
        """
        assert self._tail
        resisting = stiffness.sum() ** 2 / (np.sum(stiffness**2) + TINY)
        return self._tail.freedoms() / resisting * (len(stiffness) / resisting - 1)

    def moves(self, forces: Blocks) -> Blocks:
        """The held-out scores under forces of the shape (rows, draws); roughly, with a tail."""
        head = self._head.moves(forces)
        return head if self._tail is None else head.map(add, self._tail.moves(forces))

    def head_moves(self, forces: Blocks) -> Blocks:
        return self._head.moves(forces)

    def fit(
        self, force: Blocks, weights: Floats, scores: Blocks, tolerance: float | None = None
    ) -> tuple[Floats, Blocks]:
        """The weights (columns, outputs) under `force`, and their scores, from a guess at both.

        By conjugate gradients: one step, which is exact without a tail, or up to a `tolerance`.
        """
        pull = self._pull(force, weights, scores)
        direction = self._precondition(pull)
        if self._tail is None:
            weights = weights + direction
            return weights, self.rows.blocks.map(scores_of, weights)
        remaining = np.sum(pull * direction)
        for _ in range(_MOST_STEPS):
            moves = self.rows.blocks.map(scores_of, direction)
            resistance = moves.sum(_energy, self._curvature) + np.sum(
                self._penalties * direction**2
            )
            length = float(remaining / (resistance + TINY))
            weights = weights + length * direction
            scores = scores.map(_advanced, moves, length)
            if tolerance is None:
                return weights, scores
            pull = self._pull(force, weights, scores)
            descent = self._precondition(pull)
            previous, remaining = remaining, np.sum(pull * descent)
            if remaining <= tolerance * scores.sum(_misfit, force, self._curvature):
                return weights, scores
            direction = descent + remaining / previous * direction
        raise NotConvergedError("the mean fit did not settle")

    def held_out(self, force: Blocks, scores: Blocks) -> Blocks:
        """Each row's score in the fit without it."""
        return scores.map(_held_out, force, self._curvature, self.V)

    def _pull(self, force: Blocks, weights: Floats, scores: Blocks) -> Floats:
        pull = self.rows.blocks.sum(_unbalanced_pull, force, self._curvature, scores)
        return pull - self._penalties * weights

    def _precondition(self, pull: Floats) -> Floats:
        if self._tail is None:
            return self._head.solve(pull)
        share = self._tail.head_share[:, None]
        step = self._tail.solve(pull)
        step[: self.head] += share * self._head.solve(share * pull[: self.head])
        return step


def total(parts: Any) -> Any:
    """Of the head's part and the tail's."""
    return parts[:, 0] if parts.shape[1] == 1 else parts[:, 0] + parts[:, 1]


def _parts(*parts: Any) -> Any:
    return namespace(parts[0]).stack(parts).T


def _through_tail(curvature: Any, V: Any) -> Any:
    return curvature / (1 + curvature * V[:, 1])


def _head_jitter(jitter: Any, curvature: Any, V: Any, variance: Any) -> Any:
    return (jitter + curvature**2 * variance[:, 1]) / (1 + curvature * V[:, 1]) ** 2


def _force_variance(jitter: Any, curvature: Any, V: Any, variance: Any) -> Any:
    return (jitter + curvature**2 * total(variance)) / (1 + curvature * total(V)) ** 2


def _unbalanced_pull(block: Block, force: Any, curvature: Any, scores: Any) -> Any:
    return tall.gather(block.basis, force - curvature[:, None] * scores)


def scores_of(block: Block, weights: Floats) -> Any:
    return tall.spread(block.basis, weights)


def _energy(moves: Any, curvature: Any) -> Any:
    return (curvature[:, None] * moves**2).sum()


def _misfit(scores: Any, force: Any, curvature: Any) -> Any:
    unbalanced = force - curvature[:, None] * scores
    return (unbalanced**2 / curvature.clip(min=1e-30)[:, None]).sum()


def _advanced(scores: Any, moves: Any, length: float) -> Any:
    return scores + length * moves


def _held_out(scores: Any, force: Any, curvature: Any, V: Any) -> Any:
    return scores - total(V)[:, None] * (force - curvature[:, None] * scores)
