"""From a fall in ridge's squared error, which the model knows, to a fall in the user's metric."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.forecasting.beyond.calibration import Calibration
from curvecast.forecasting.beyond.posterior import Posterior
from curvecast.learner.problem import Problem
from curvecast.results.estimate import Heights


class Link(NamedTuple):
    power: float
    bend: float = 0.0
    """Late gains in squared error only bring scores nearer to ±1, and change few signs."""

    @classmethod
    def of(
        cls, problem: Problem, posterior: Posterior, heights: Heights, calibration: Calibration
    ) -> "Link":
        """The usual power, pulled towards the one between the pilot's quarter and its whole."""
        if problem.is_ridge:
            return cls(1.0)
        usual = cls(1.0)
        if problem.task.has_many_classes:
            usual = cls(calibration.many_class_power, calibration.many_class_bend)
        elif problem.task.has_two_classes:
            usual = cls(calibration.two_class_power, calibration.two_class_bend)
        prior = usual.power * problem.metric.relative_fall

        sizes = np.array([max(heights.largest_size / 4, 2), heights.largest_size])
        risk_fall = np.sum(posterior.weights * (np.log(posterior.least_risks(sizes)) @ [1, -1]))
        expected = cls(1.0, usual.bend).fall(risk_fall)
        seen = np.log([heights.estimate(n, None).test_error for n in sizes]) @ [1, -1]
        pull = calibration.power_pull
        power = (prior + pull * expected * seen) / (1 + pull * expected**2)
        if not np.isfinite(power):
            return cls(prior, usual.bend)
        leeway = calibration.power_range
        return cls(np.clip(power, prior / leeway, prior * leeway), usual.bend)

    def fall(self, risk_fall: Floats) -> Floats:
        """Both falls are in logarithms."""
        bent = np.log1p(self.bend * risk_fall) / self.bend if self.bend else risk_fall
        return self.power * bent
