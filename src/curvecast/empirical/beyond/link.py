"""From a fall in ridge's squared error, which the model knows, to a fall in the user's metric."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.empirical.beyond.posterior import Posterior
from curvecast.empirical.estimate import Estimator
from curvecast.model.problem import Problem

# The usual values were set on real tasks: see docs/method.md.
_METRIC_FACTORS = {"mae": 0.6, "log_loss": 0.85, "auc_error": 1.35}
_PULL = 9.0
"""The prior variance of the exponent, over that of a fall in log error inside the pilot."""


class Link(NamedTuple):
    exponent: float
    bend: float = 0.0
    """Late gains in squared error only bring scores nearer to ±1, and change few signs."""

    @classmethod
    def of(cls, problem: Problem, posterior: Posterior, inside: Estimator) -> "Link":
        """The usual exponent, pulled towards the one between the pilot's quarter and its whole."""
        if problem.is_ridge:
            return cls(1.0)
        classes = len(problem.data.classes)
        usual, bend = (2.2, 1.5) if classes > 2 else (1.95, 3.0) if classes else (1.0, 0.0)
        usual *= _METRIC_FACTORS.get(problem.metric.name, 1)
        sizes = np.array([max(inside.largest_size / 4, 2), inside.largest_size])
        risk_fall = np.sum(posterior.weights * (np.log(posterior.least_risks(sizes)) @ [1, -1]))
        expected = cls(1.0, bend).fall(risk_fall)
        seen = np.log([inside.estimate(n, None).test_error for n in sizes]) @ [1, -1]
        exponent = (usual + _PULL * expected * seen) / (1 + _PULL * expected**2)
        return cls(
            np.clip(exponent, usual / 2, 2 * usual) if np.isfinite(exponent) else usual, bend
        )

    def fall(self, risk_fall: Floats) -> Floats:
        """Both falls are in logarithms."""
        bent = np.log1p(self.bend * risk_fall) / self.bend if self.bend else risk_fall
        return self.exponent * bent
