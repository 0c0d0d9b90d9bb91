"""The logistic loss on many training sets at once. Two classes are fitted as a softmax too."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from curvecast.arrays import Floats
from curvecast.problem import Problem
from curvecast.training.bulk import Batch, fit_softmax
from curvecast.training.fitters import Fitted, LinearFitter, with_absent_classes
from curvecast.training.spans import RESOLUTION, Spans
from curvecast.training.splits import ROUND, Split

_CACHED_VALUES = 250_000
"""Of a batch's scores and weights. Past this, a larger batch is slower."""
_LEAST_COLUMNS = 40
"""A product with fewer waits for memory."""
_SPAN_WORTH = 2
_WEAK = 1e-3
_FAINT = 1e-6
_OUT_OF_REACH = -1e4


@dataclass(frozen=True, kw_only=True)
class BulkFitter(LinearFitter):
    rows: Floats
    """The pilot's and then the test's, along axes of unit variance, and last the intercept's."""
    penalties: Floats
    """On each axis, for a lam of 1."""
    labels: Floats
    """(classes, rows of the pilot): 1 for a row's class."""

    @classmethod
    def of(cls, problem: Problem, coordinates: Floats, energies: Floats) -> Self:
        """From all the rows along the pilot's principal axes."""
        data = problem.data
        variances = energies / len(data)
        rows = np.full((len(coordinates), len(variances) + 1), problem.learner.intercept, "float32")
        np.divide(coordinates, np.sqrt(variances), out=rows[:, :-1], casting="same_kind")
        # Each of two classes gets half of the one weight vector.
        penalties = np.r_[1 / variances, 0] * (2 if data.task.has_two_classes else 1)
        labels = np.arange(len(data.task.classes))[:, None] == data.task.codes_of(data.targets)
        return cls(problem, rows=rows, penalties=penalties, labels=labels.astype("float32"))

    def batch_size(self, n: int) -> int:
        classes, total = self.labels.shape
        if self._shares_rows(n):
            size = max(_CACHED_VALUES / (classes * total), _LEAST_COLUMNS / classes)
        else:
            size = _CACHED_VALUES / (
                classes * (n + len(self.penalties)) + n * len(self.penalties) / 8
            )
        return int(2 ** np.floor(np.log2(np.clip(size, 1, 2 * ROUND))))

    def __call__(
        self, splits: list[Split], lam: float, states: list[Floats | None]
    ) -> list[Fitted]:
        # Only the penalty's ratio to the weights matters, and float32 has a narrow range.
        relative = lam / self.problem.mean_weight
        n = len(splits[0].trained)
        is_weak = self._is_weak(n, relative)
        if is_weak and not self._is_resolved(n, relative):
            return [self._rescued(split, lam) for split in splits]
        has_spans = is_weak or self._has_small_span(n, relative)
        batch = self._batch(splits, is_shared=self._shares_rows(n) and not has_spans)
        totals = np.vecdot(batch.labels, batch.weight[:, None])
        present = totals > 0
        start = np.zeros((*totals.shape, len(self.penalties)), "float32")
        offsets = np.zeros((*totals.shape, 1), "float32")
        if self.problem.learner.intercept:
            start[..., -1] = np.log(np.where(present, totals, 1))
            # The intercept of a class that a training set lacks would run off for ever.
            offsets[~present] = _OUT_OF_REACH
        else:
            present[:] = True
        for weights, state in zip(start, states, strict=True):
            if state is not None:
                weights[:] = np.where(np.isnan(state), weights, state)
        if has_spans:
            spans = Spans.of(batch.rows, self.penalties, intercept=self.problem.learner.intercept)
            start = spans.weights_for(batch.scores(start))
            batch = replace(batch, rows=spans.rows)
            weights, converged = fit_softmax(
                batch, _capped(relative * spans.penalties), start, offsets
            )
            weights = weights @ spans.to_pilot
        else:
            weights, converged = fit_softmax(
                batch, _capped(relative * self.penalties), start, offsets
            )
        weights[~present] = np.nan
        return [
            self._scored(split, own) if is_done else self._rescued(split, lam)
            for split, own, is_done in zip(splits, weights, converged, strict=True)
        ]

    def _shares_rows(self, n: int) -> bool:
        """With few classes, one wide product with all rows beats many thin ones with some."""
        classes, total = self.labels.shape
        return classes < _LEAST_COLUMNS and n > 0.6 * total

    def _has_small_span(self, n: int, lam: float) -> bool:
        """Whether it repays an eigendecomposition."""
        axes = len(self.penalties)
        is_cheap = n < 0.7 * axes and n**2 < _SPAN_WORTH * len(self.labels) * axes
        return is_cheap and not self._shares_rows(n) and self._is_resolved(n, lam)

    def _is_weak(self, n: int, lam: float) -> bool:
        """Whether weights outside the training rows' span would cost too little to be removed."""
        return bool(n < len(self.penalties) and lam < _WEAK * self._own_variance(n))

    def _is_resolved(self, n: int, lam: float) -> bool:
        """Whether the penalty shows through the round-off of a span, and of single precision."""
        round_off = RESOLUTION * len(self.rows) / self.penalties[:-1].min()
        return bool(round_off < 1e-3 * lam and lam > _FAINT * self._own_variance(n))

    def _own_variance(self, n: int) -> float:
        """What a row has beyond the axes that half of the training rows could span."""
        return float(np.sum(1 / self.penalties[n // 2 : -1]))

    def _batch(self, splits: list[Split], *, is_shared: bool) -> Batch:
        trained = np.array([split.trained for split in splits])
        weight = np.array([self.weight_of(rows) for rows in trained]) / self.problem.mean_weight
        weight = weight.astype("float32")
        if not is_shared:
            labels = np.ascontiguousarray(self.labels[:, trained].swapaxes(0, 1))
            return Batch(self.rows[trained], labels, weight)
        total = self.labels.shape[1]
        spread = np.zeros((len(splits), total), "float32")
        np.put_along_axis(spread, trained, weight, axis=1)
        return Batch(self.rows[:total], self.labels[None], spread)

    def _scored(self, split: Split, weights: Floats) -> Fitted:
        present = ~np.isnan(weights[:, 0])
        log_odds = (self.rows[split.scored] @ weights[present].T).astype(float)
        scores = with_absent_classes(log_odds, present, len(split.trained))
        if self.problem.task.has_two_classes:
            scores = scores[:, 1:] - scores[:, :1]
        return Fitted(scores, state=weights)

    def _rescued(self, split: Split, lam: float) -> Fitted:
        """In double precision, where single precision ran out of digits."""
        return self.fit(split, lam)


def _capped(penalties: Floats) -> Floats:
    return np.minimum(penalties, 1e12).astype("float32")
