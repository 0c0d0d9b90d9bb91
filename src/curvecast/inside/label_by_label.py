"""Several labels a row: the row-wise equations for each label, judged together."""

from dataclasses import replace

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.inside.estimate import Estimate
from curvecast.inside.heights import Heights
from curvecast.inside.pilot import Pilot
from curvecast.inside.rowwise.heights import Rowwise
from curvecast.inside.rowwise.scoring import quick_estimate, with_deviations
from curvecast.metrics.metric import Metric
from curvecast.metrics.table import METRICS

_FEWEST_ROWS = 2
"""A label that fewer rows have, or lack, is predicted as a constant."""
_MISTAKES = METRICS["error"]
_DRAWN_MISTAKES = replace(_MISTAKES, normal_costs=None)


class LabelByLabel(Heights):
    name = "rowwise"
    is_costly = True
    pilot: Pilot

    def __init__(self, pilot: Pilot) -> None:
        super().__init__(pilot.problem, pilot)
        positives = (self.problem.data.targets > 0).sum(axis=0)
        self._constants = np.log((positives + 0.5) / (len(pilot) - positives + 0.5))
        self._labels: dict[int, Rowwise] = {}
        is_learnt = np.minimum(positives, len(pilot) - positives) >= _FEWEST_ROWS
        for place in np.flatnonzero(is_learnt).tolist():
            first = next(iter(self._labels.values()), None)
            self._labels[place] = Rowwise(pilot.of_label(place), is_one_label=True, like=first)
        self.curvature = next(iter(self._labels.values())).curvature
        self.largest_size = min(each.largest_size for each in self._labels.values())

    def solve(self, n: float, lam: float, metric: Metric, *, quick: bool = False) -> Estimate:
        if metric.name == "label_error":
            return self._mistakes(n, lam, quick)
        draws = self._draws(n, lam)
        if draws is None:
            return Estimate.failed(lam, "the equations of some label did not converge")
        targets = self.problem.data.scored_targets
        if quick:
            return quick_estimate(lam, metric, targets, draws)
        error, deviations = with_deviations(self.problem.judged_by(metric), targets, draws)
        # Only the shape needs the training error, and the mistakes' ratio will do for that.
        mistakes = self._mistakes(n, lam, quick=False)
        train_error = error * mistakes.train_error / (mistakes.test_error + TINY)
        return Estimate(lam, error, train_error, deviations)

    def _mistakes(self, n: float, lam: float, quick: bool) -> Estimate:
        """The mean of the labels' error rates."""
        parts = [each.solve(n, lam, _MISTAKES, quick=quick) for each in self._labels.values()]
        if failure := next((each.failure for each in parts if each.failure), ""):
            return Estimate.failed(lam, failure)
        is_wrong = self.problem.data.scored_targets * self._constants < 0
        constant = np.delete(is_wrong.mean(axis=0), list(self._labels)).sum()
        count = len(self._constants)
        return Estimate(
            lam,
            (constant + sum(each.test_error for each in parts)) / count,
            (constant + sum(each.train_error for each in parts)) / count,
            np.sum([each.deviations for each in parts], axis=0) / count,
        )

    def _draws(self, n: float, lam: float) -> Floats | None:
        """(draws, rows, labels): held-out scores under a few training sets."""
        rows = len(self.problem.data.scored_targets)
        by_label = {}
        for place, heights in self._labels.items():
            if (held_out := heights.held_out(n, lam, _DRAWN_MISTAKES)) is None:
                return None
            by_label[place] = held_out.scores.reshape(-1, rows)
        count = min(map(len, by_label.values()))
        draws = np.tile(self._constants, (count, rows, 1))
        for place, scores in by_label.items():
            draws[..., place] = scores[:count]
        return draws
