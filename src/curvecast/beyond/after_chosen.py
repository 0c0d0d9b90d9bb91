"""The curve beyond a pilot of which some rows were chosen, as further random labels carry it on.

Chosen rows look noisier than the population, so the shape is that of the random rows alone. It is
joined at the number of random rows that the pilot is worth.
"""

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.beyond.calibration import Calibration
from curvecast.beyond.extrapolator import Extrapolator, hypotheses_of
from curvecast.beyond.worth import worth_of
from curvecast.inside.choice import heights_of
from curvecast.inside.estimate import Estimate
from curvecast.problem import Problem


class AfterChosen:
    def __init__(self, problem: Problem, calibration: Calibration) -> None:
        self.of_random = heights = heights_of(problem.on_random_rows)
        self._shape = Extrapolator(heights, hypotheses_of(heights), calibration)
        self._rows = problem.data.in_hand
        chosen = len(problem.data) - len(heights.problem.data)
        self._bonus = (worth_of(heights).usual - 1) * chosen

    def carried(self, today: list[Estimate], n: Floats, lam: Floats | None) -> list[Estimate]:
        """`today` has an estimate for each size, but none for more rows than are in hand."""
        sizes = np.r_[np.full(len(n), self._rows), np.maximum(n, self._rows)] + self._bonus
        both = self._shape.estimates(sizes, None if lam is None else np.tile(lam, 2))
        return list(map(_carried, today, both[: len(n)], both[len(n) :]))


def _carried(anchor: Estimate, start: Estimate, ahead: Estimate) -> Estimate:
    share = (ahead.test_error + TINY) / (start.test_error + TINY)
    return anchor._replace(
        lam=anchor.lam * (ahead.lam + TINY) / (start.lam + TINY),
        test_error=share * anchor.test_error,
        train_error=np.minimum(anchor.train_error, share * anchor.test_error),
        deviations=share * anchor.deviations,
        log_sd_below=np.sqrt(max(ahead.log_sd_below**2 - start.log_sd_below**2, 0)),
        log_sd_above=np.sqrt(max(ahead.log_sd_above**2 - start.log_sd_above**2, 0)),
    )
