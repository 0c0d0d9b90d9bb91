"""How many real fits one size gets. It goes by the work, not the clock, so that a seed repeats."""

from typing import Any, NamedTuple

import numpy as np

from curvecast.inside.pilot import Pilot
from curvecast.inside.resampled.tally import Tally
from curvecast.metrics.metric import Metric
from curvecast.problem import Problem
from curvecast.training.splits import ROUND

_STEADIEST = 0.005
_MOST_SPARE_DRAWS = 512
_MOST_QUICK_ROUNDS = 4
_SPARE_ROWS = 200_000
_SPARE_PRODUCTS = 3e8
"""Rows × features × outputs, over all the spare fits of a linear model."""
_SPARE_VALUES = 1e7
"""Rows × columns, over all the spare fits of an estimator."""
_QUICK_MODULES = (
    "decomposition",
    "discriminant_analysis",
    "impute",
    "kernel_ridge",
    "linear_model",
    "naive_bayes",
    "neighbors",
    "preprocessing",
    "svm",
    "tree",
)
"""Those of scikit-learn whose estimators fit a pilot in milliseconds."""


class Effort(NamedTuple):
    most_draws: float
    most_rows: float
    """Over all the fits at one size."""
    spare_rows: float = 0.0
    """The same, at a size that the forecast beyond the pilot hangs on."""
    steady: float = 0.018
    """The relative standard error at which drawing stops."""
    is_anchor: bool = False
    at_anchor: "Effort | None" = None
    """What such a size gets, if fits are too slow for spare ones."""

    @classmethod
    def of_estimator(cls, problem: Problem) -> "Effort":
        shape: Any = getattr(problem.data.given, "shape", ())
        if len(shape) != 2 or not _is_quick(problem.learner.estimator):
            return _SLOW._replace(at_anchor=DEAR)
        return DEAR._replace(spare_rows=min(_SPARE_VALUES / shape[1], _SPARE_ROWS))

    @classmethod
    def of_linear_model(cls, pilot: Pilot) -> "Effort":
        outputs = pilot.problem.task.outputs
        spare_rows = min(_SPARE_PRODUCTS / (pilot.rank * outputs), _SPARE_ROWS)
        # With many classes a fit is dear, and its error rests on many weights, so it is steadier.
        most_rows = 16_000 * min(np.sqrt(10 / outputs), 1)
        return cls(96, most_rows, 0 if pilot.problem.learner.l1 else spare_rows)

    def with_spare(self, share: float, n: int) -> "Effort":
        rows = share * self._spare_rows_at(n)
        if rows <= self.most_rows:
            return self.at_anchor or self
        draws = max(share * _MOST_SPARE_DRAWS, self.most_draws)
        return Effort(draws, rows, steady=_STEADIEST / np.sqrt(share), is_anchor=True)

    def most_quick(self, n: int) -> int:
        """The draws at each penalty that is tried."""
        rounds = self._spare_rows_at(n) / n / ROUND**2
        return ROUND * int(np.clip(rounds, 1, _MOST_QUICK_ROUNDS))

    def most_checked(self, metric: Metric) -> float:
        """The fits that give the training error. A forecast heads for it, but scorers are slow."""
        if not self.is_anchor:
            return ROUND
        return 4 * ROUND if metric.rough else np.inf

    def draws_needed(self, n: int, done: int, tally: Tally) -> int:
        most = min(self.most_draws, self.most_rows / n)
        error = abs(tally.error())
        if not error > 0:
            return done
        # A few draws can agree by luck.
        excess = (tally.standard_error() / (self.steady * error)) ** 2 * (1 + 4 / done)
        if excess <= 1:
            return done
        if done < ROUND <= most:  # A whole round is steadier than its first draws suggest.
            return ROUND
        wanted = min(done * min(excess, 4 if np.isfinite(excess) else 2), most)
        return max(ROUND * int(np.ceil(wanted / ROUND - 0.3)), done)

    def _spare_rows_at(self, n: int) -> float:
        """A fit to very many rows costs more than their count says, and is steady by itself."""
        return self.spare_rows * min(1000 / n, 1)


DEAR = Effort(48, 8000)
_SLOW = Effort(24, 4000)
HURRIED = Effort(ROUND, 2000)


def _is_quick(estimator: Any) -> bool:
    if steps := getattr(estimator, "steps", None):
        return all(_is_quick(step) for _, step in steps)
    package, module, *_ = f"{type(estimator).__module__}.".split(".")
    return package == "sklearn" and module in _QUICK_MODULES and not hasattr(estimator, "cv")
