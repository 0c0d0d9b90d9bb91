"""A batch: a fifth at random, some for rare classes, and the rest where the model learns most."""

from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from curvecast.arrays import Floats, Indices, Progress
from curvecast.beyond.stand_in import as_numbers
from curvecast.data.audit.state import Audit
from curvecast.data.dense import as_features, as_sparse
from curvecast.data.rows import rows_of, stacked
from curvecast.errors import InputError
from curvecast.forecasting.choosing.pool import Pool
from curvecast.forecasting.choosing.spreading import in_parts, most_telling, thinned
from curvecast.forecasting.choosing.trained import Trained, settings_of, sureness
from curvecast.forecasting.rare_class import rare_classes
from curvecast.numerics.principal import blocks
from curvecast.problem import Problem

RANDOM_SHARE = 0.2
_RARE_SHARE = 0.15
"""Of the rows that are chosen."""
_SHORTLIST = 3
_REGRESSION_SHORTLIST = 1.5
"""Times the rows that are wanted. A line is never quite right, and a longer list of the rows that
most lower its variance pulls it away from the usual ones."""
_MOST_COSTLY_ROWS = 20_000
_MOST_LABELLED = 2000


class Chooser:
    def __init__(self, audit: Audit, problem: Problem, pool: Pool, lam: float | None) -> None:
        self._audit = audit
        self._problem = problem
        self._pool = pool
        self._lam, self._threshold = settings_of(problem, lam)
        self._model = Trained(audit, problem, np.arange(len(problem.data)), self._lam)
        # Each round draws anew.
        self._rng = np.random.default_rng([problem.seed, len(problem.data)])
        self._order = self._rng.permutation(len(self._pool))

    def batch(self, count: int, progress: Progress) -> tuple[Indices, Any]:
        """Positions in the pool, shuffled, and which of them were drawn at random."""
        drawn = round(RANDOM_SHARE * count)
        # These come first, so that they are a fair sample of the whole pool.
        taken = self._first_new(self._order, drawn, self._order[:0])
        if self._problem.has_doubts:
            taken = self._with_doubtful(taken, count, progress)
        else:
            taken = self._with_telling(taken, count)
        if len(taken) < count:
            raise InputError(
                f"count is {count:,}, but only {len(taken):,} of the unlabelled rows are no copy "
                "of a labelled row, or of each other. Ask for fewer."
            )
        shuffled = self._rng.permutation(count)
        return taken[shuffled], shuffled < drawn

    def _with_doubtful(self, taken: Indices, count: int, progress: Progress) -> Indices:
        seen, ranks = self._ranks(count, progress)
        share = int(_RARE_SHARE * (count - len(taken)))
        rare = ranks[1:]
        counts = np.bincount(np.arange(share) % max(len(rare), 1))
        for rank, own in zip(rare, counts, strict=False):
            taken = np.r_[taken, self._first_new(seen[np.argsort(rank)], own, taken)]
        wanted = count - len(taken)
        listed = self._shortlist(seen[np.argsort(ranks[0])], wanted, _SHORTLIST, taken)
        if len(listed) <= wanted:
            return np.r_[taken, listed]
        return np.r_[taken, listed[in_parts(thinned, self._numbers(listed)[1], wanted)]]

    def _with_telling(self, taken: Indices, count: int) -> Indices:
        wanted = count - len(taken)
        listed = self._shortlist(self._order, wanted, _REGRESSION_SHORTLIST, taken)
        if len(listed) <= wanted:
            return np.r_[taken, listed]
        labelled, rows = self._numbers(listed)
        lam = self._lam / self._problem.mean_weight
        if self._problem.has_estimator:  # Each direction then weighs about as much as one row.
            lam = float(np.mean((labelled**2).mean(axis=0) - labelled.mean(axis=0) ** 2))
        return np.r_[taken, listed[in_parts(partial(most_telling, labelled, lam), rows, wanted)]]

    def _ranks(self, count: int, progress: Progress) -> tuple[Indices, Floats]:
        """The rows that it saw, how sure it is of each, and that each is not of a rare class."""
        problem = self._problem
        is_costly = bool(self._audit.items or problem.data.kernel or problem.has_estimator)
        most = max(_MOST_COSTLY_ROWS, 2 * _SHORTLIST * count) if is_costly else len(self._pool)
        is_whole = most >= len(self._pool)
        seen = np.arange(len(self._pool)) if is_whole else np.sort(self._order[:most])
        # With two classes, the doubtful rows are those where the rare one is found.
        rare = rare_classes(problem.data) if problem.task.has_many_classes else seen[:0]
        ranks = np.empty((1 + len(rare), len(seen)), np.float32)
        parts = list(blocks(len(seen), self._width))
        for done, part in enumerate(parts, 1):
            scores = self._model.scores(self._pool.rows(part if is_whole else seen[part]))
            ranks[0, part] = sureness(problem, scores - self._threshold)
            if len(rare):
                ranks[1:, part] = -log_softmax(scores, axis=1)[:, rare].T
            progress(done, len(parts))
        # Ties must not fall to the order of a sorted file.
        shuffled = self._order if is_whole else self._rng.permutation(len(seen))
        return seen[shuffled], ranks[:, shuffled]

    @cached_property
    def _width(self) -> int:
        inputs = self._model.inputs
        is_dense = len(getattr(inputs, "shape", ())) == 2 and not hasattr(inputs, "nnz")
        return max(inputs.shape[1] if is_dense else 1000, self._problem.task.outputs)

    def _shortlist(self, order: Indices, wanted: int, multiple: float, taken: Indices) -> Indices:
        """The first new rows, with as few of one group as leave enough."""
        length = round(multiple * wanted)
        groups = self._pool.groups(order)
        if groups is not None:
            by_group = np.argsort(groups, kind="stable")
            places = np.empty(len(order), int)
            places[by_group] = np.arange(len(order)) - np.searchsorted(
                groups[by_group], groups[by_group]
            )
            # A group's rows come in turns. Its next turn is after all the others' last.
            rows_a_turn = max(-(-length // (groups.max() + 1)), 2)
            order = order[np.argsort(places // rows_a_turn, kind="stable")]
        return self._first_new(order, length, taken)

    def _first_new(self, order: Indices, count: int, taken: Indices) -> Indices:
        """The first `count` rows in this order that are no copies, or all that there are."""
        length = 2 * count + len(taken)
        while True:
            tried = order[:length][~np.isin(order[:length], taken)]
            new = tried[self._pool.are_no_copies(np.r_[taken, tried])[len(taken) :]]
            if len(new) >= count or length >= len(order):
                return new[:count]
            length *= 4

    def _numbers(self, positions: Indices) -> tuple[Any, Any]:
        """Matrices of a sample of the labelled rows and of these unlabelled ones, in one space."""
        labelled = rows_of(
            self._model.inputs, self._rng.permutation(len(self._problem.data))[:_MOST_LABELLED]
        )
        both = stacked(labelled, self._model.prepared(self._pool.rows(positions)))
        if self._problem.has_estimator:
            both = as_numbers(both)
        elif sparse.issparse(both):
            both = as_sparse("unlabelled", both)
        else:
            both = as_features(both, "unlabelled")
        return both[: -len(positions)], both[-len(positions) :]
