"""A problem whose rows have been read, and what is found out about them once for all methods."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

from scipy import sparse

from curvecast.beyond.hypotheses import Hypotheses
from curvecast.forecasting import stand_in
from curvecast.forecasting.copies import Copies, find_copies
from curvecast.inside.pilot import Pilot
from curvecast.learners.problem import Problem


class Study:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.pilot = None if problem.has_estimator else Pilot.of(problem)
        """Of a linear model."""

    def __len__(self) -> int:
        return len(self.problem.data)

    def peaks(self) -> list[int]:
        """Where one fixed penalty may leave a peak: as many rows as weights."""
        pilot = self.pilot
        if pilot is None:
            return []
        features: float = pilot.rank
        if pilot.rank >= len(pilot) - 1:
            features = max(self.problem.data.dimension, pilot.rank)
        return [int(features) + self.problem.learner.intercept] if math.isfinite(features) else []

    @cached_property
    def copies(self) -> Copies | None:
        data = self.problem.data
        if data.test is not None:  # No row is held out.
            return None
        if self.pilot is None:
            numbers = self._numbers
            return (
                None
                if numbers is None or numbers.shape[0] < len(data)
                else find_copies(data, numbers, None)
            )
        X = data.given if sparse.issparse(data.given) else data.X
        survey = self.pilot.survey
        return find_copies(data, X, None if survey is None else survey.fingerprints)

    def without_copies(self) -> "Study":
        if self.copies is None:
            return self
        study = Study(replace(self.problem, data=self.problem.data.only(self.copies.originals)))
        study.copies = None
        return study

    @cached_property
    def hypotheses(self) -> list[Hypotheses]:
        """Of a linear model's own features. An estimator has those of its stand-ins, if any."""
        if self.pilot is not None:
            return [Hypotheses.of(self.pilot)]
        if self._numbers is None:
            return []
        return [Hypotheses.of(pilot) for pilot in stand_in.pilots(self.problem, self._numbers)]

    @cached_property
    def _numbers(self) -> Any:
        return stand_in.numbers_of(self.problem)
