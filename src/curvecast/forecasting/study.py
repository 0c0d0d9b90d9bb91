"""Audited rows and one model, with all that has been worked out about them so far."""

from dataclasses import replace
from functools import cached_property
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import Floats, Progress
from curvecast.beyond.worth import worth_of
from curvecast.data.audit.copies import with_copies_of
from curvecast.data.audit.finding import Finding
from curvecast.data.audit.state import Audit
from curvecast.data.dense import can_stream
from curvecast.data.preparation import with_features
from curvecast.errors import CurvecastWarning, InputError
from curvecast.forecasting.auditing import one_penalty
from curvecast.forecasting.choosing.pool import Pool
from curvecast.forecasting.choosing.sampling import findings_on_sampling
from curvecast.forecasting.options import Options
from curvecast.forecasting.planning import Planner
from curvecast.forecasting.preparing import problem_of
from curvecast.forecasting.projection import Projection
from curvecast.forecasting.rare_class import rare_class_finding, rare_share
from curvecast.inside.choice import heights_of
from curvecast.inside.estimate import Estimate
from curvecast.records.curve import Level
from curvecast.records.plan import Saving
from curvecast.results.curve import Curve
from curvecast.sampling.survey import survey
from curvecast.training.measure import measured_curve


class Study:
    """What a `Forecaster` holds. Each part is made when it is first needed."""

    def __init__(self, audit: Audit, options: Options, warnings: list[CurvecastWarning]) -> None:
        self.audit = audit
        self.options = options
        self.warnings = warnings
        """Those that have been given so far, for the report."""
        self.lam = options["lam"]
        self.problem = problem_of(audit, options)
        self.problem.penalties(self.lam, np.size(self.lam))

    @classmethod
    def of(cls, audit: Audit, options: Options, warnings: list[CurvecastWarning]) -> "Study":
        """Rows on disk or on a cluster show their copies only in the pass that decomposes them."""
        study = cls(audit, options, warnings)
        data = study.problem.data
        if not (can_stream(audit.rows.X) and (can_stream(data.features) or data.unused)):
            return study
        if data.unused:
            whole = survey(audit.rows.X, audit.targets[:, :1], centre=True, device=None)
        else:
            pilot = study.projection.heights.pilot
            assert pilot
            assert pilot.survey
            whole = pilot.survey
        without_copies = with_copies_of(audit, whole.fingerprints)
        return study if without_copies is audit else cls(without_copies, options, warnings)

    def with_options(self, **changes: Unpack[Options]) -> "Study":
        """Another question about the same audited rows."""
        return Study(self.audit, self.options | changes, self.warnings)

    def avoid_spectral_method(self) -> None:
        """For a comparison, which needs each row's share of the error."""
        if self.problem.is_ridge and self.problem.method == "auto":
            self.problem = replace(self.problem, method="rowwise")
            vars(self).pop("projection", None)

    @cached_property
    def projection(self) -> Projection:
        return Projection(heights_of(self.problem))

    @cached_property
    def planner(self) -> Planner:
        return Planner(self.projection, self.lam, self.audit.duplicates)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The audit's, and then those that need the finished model."""
        findings = (*self.audit.findings, *self.findings_on_sampling)
        if rare_share(self.problem.data) is None:
            return findings
        return (*findings, rare_class_finding(self.projection.heights, one_penalty(self.options)))

    @cached_property
    def findings_on_sampling(self) -> tuple[Finding, ...]:
        return findings_on_sampling(self.audit, self.problem, self.pool, one_penalty(self.options))

    @cached_property
    def pool(self) -> Pool | None:
        return None if self.audit.rows.unlabelled is None else Pool(self.audit)

    @cached_property
    def saving(self) -> Saving | None:
        """What labels would be worth if they were chosen from the pool."""
        if not self.pool:
            return None
        worth = worth_of(self.projection.heights)
        return Saving(len(self.pool), worth.low, worth.high)

    @property
    def today(self) -> Level:
        if np.size(self.lam) > 1:
            raise InputError('With previous, lam must be one number or "best".')
        return self.planner.level(self.problem.data.in_hand)

    def default_sizes(self) -> NDArray[np.int64]:
        return self.projection.default_sizes(self.lam)

    def estimates(self, sizes: ArrayLike) -> list[Estimate]:
        n = np.asarray(sizes, float)
        return self.projection.estimates(n, self.problem.penalties(self.lam, len(n)))

    def trained(
        self, n: NDArray[np.int64], penalties: Floats | None, trials: int, progress: Progress
    ) -> Curve:
        """By real fits. Without `penalties`, at the best ones."""
        problem = self.problem
        thresholds = None
        is_guided = penalties is None and problem.penalty_guide is not problem.metric
        if not problem.has_estimator and (is_guided or problem.tunes_threshold):
            # A search by the metric alone would find another model than the one that is forecast.
            estimates = self.projection.estimates(np.maximum(n, 2.0), penalties)
            penalties = np.array([each.lam for each in estimates])
            thresholds = self.projection.thresholds(estimates)
        if problem.data.is_truncated and problem.data.kernel:  # Real training gets all of it.
            whole = with_features(problem.data, problem.data.given, kernel=problem.data.kernel[0])
            problem = replace(problem, data=whole)
        elif can_stream(problem.data.features):
            rows = np.asarray(problem.data.features)
            problem = replace(problem, data=replace(problem.data, given=rows, features=rows))
        curve = measured_curve(problem, n, penalties, thresholds, trials=trials, progress=progress)
        return replace(curve, findings=self.audit.findings)
