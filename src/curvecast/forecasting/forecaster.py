"""The one way from rows to a curve, a plan, real training and a report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import Floats, Progress
from curvecast.checks import as_count, as_penalties, as_whole_sizes
from curvecast.data.audit.copies import with_copies_of
from curvecast.data.audit.finding import Finding
from curvecast.data.audit.state import Audit
from curvecast.data.features import can_stream
from curvecast.errors import CurvecastWarning, FindingWarning, noting_warnings, warn
from curvecast.forecasting import notes, overview
from curvecast.forecasting.auditing import audit_of, one_penalty
from curvecast.forecasting.goals import as_price, checked_goal, is_in_percent
from curvecast.forecasting.options import DEFAULTS, Options, checked
from curvecast.forecasting.planning import Planner
from curvecast.forecasting.preparing import problem_of
from curvecast.forecasting.projection import Projection
from curvecast.forecasting.rare_class import rare_class_finding, rare_share
from curvecast.forecasting.sizes import default_sizes, peak_sizes
from curvecast.inside.choice import heights_of
from curvecast.inside.estimate import Estimate
from curvecast.options import with_options
from curvecast.progress import reporting
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.training.measure import largest_trainable, measured_curve

TRIALS = 20


class Forecaster:
    """Audits, prepares and decomposes the rows once, and then answers any question about them.

    Equations give a linear model's curve, and nothing is trained. Softmax, `l1`, `groups` and an
    `estimator` are fitted inside the rows in hand instead, and `Curve.method` is then "resampled".

    Args:
        X: A row for each sample: a frame of pandas, polars, Arrow or Dask, an array, or a sparse
            matrix. A frame is prepared for the model, and an array is used as given. It may also be
            the rows that `read` gave, and then there is no y.
        y: A label for each row, or several columns of real ones.
        task: "regression", "classification" or "auto".
        loss: A name or a `CustomLoss`. "auto" is square for quantities, and logistic for classes,
            which is softmax for many.
        lam: The ridge penalty, one for each size, or "best". It is scikit-learn's alpha, or 1/C.
        l1: The lasso's penalty. With lam=0 it stands alone.
        intercept: Whether the model has one. It is never penalised.
        kernel: A name that `kernel_matrix` knows. "precomputed" makes X a Gram matrix.
        estimator: "forest", "boosting", "rbf", or any scikit-learn estimator or Pipeline, in place
            of the five above.
        class_weight: "balanced", or a weight for each class. It weighs training only.
        sample_weight: One for each row, or a column's name. It weighs training only.
        metric: A name, or a function of (label, score). Lower is better.
        scoring: A scikit-learn scorer or its name, in place of `metric`. See `Curve.score`.
        groups: A name for each row, or a column's name. Whole groups are trained on or held out.
        time: A column's name, or a time for each row: the model is scored on the later rows.
            "auto" does so where dates show drift, and None never does.
        test: (X, y) of other rows to score on.
        unlabelled: More rows like those of X.
        keep: Columns that the audit must leave as they are.
        drop: Columns to leave out.
        categorical: Columns whose numbers are categories.
        missing: The values that mean missing, or a dict of them by column.
        scale: Whether to standardise the numbers. By default that depends on their units.
        drop_duplicates: Whether to keep one of equal rows, even where chance explains them.
        feature_map: A transformer, or a name such as "random:relu:2000".
        method: "rowwise"; "spectral", for ridge on rows of like leverage; "resampled"; or "auto".
        seed: For the random draws.
        n_jobs: How many processes share the real fits, as in joblib.
        device: A torch device, such as "cuda", for the large products of the equations.
        progress: True shows a bar, on a terminal or in a notebook. A function is called with
            (steps done, in all).
    """

    @with_options(DEFAULTS)
    def __init__(self, X: Any, y: Any = None, **options: Unpack[Options]) -> None:
        self._options = checked(options)
        self._lam = options["lam"]
        as_penalties(self._lam, np.size(self._lam))
        self._warnings: list[CurvecastWarning] = []
        self._measured: dict[tuple[Any, ...], Curve] = {}
        with self._working("Reading the rows"):
            self._take(audit_of(X, y, self._options), said=())

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What the audit saw in the rows, and what it did."""
        with noting_warnings(self._warnings):
            if can_stream(self._problem.data.features):
                _ = self._projection  # Its pass over the rows looks for copies too.
            if rare_share(self._problem.data) is None:
                return self._audit.findings
            rare = rare_class_finding(self._projection.heights, one_penalty(self._options))
            return (*self._audit.findings, rare)

    @property
    def notes(self) -> list[str]:
        """What was read, taken as numbers or categories, imputed and mapped, a sentence each."""
        is_mapped = self._options["feature_map"] is not None
        return notes.notes_on(self._audit, self._problem.data, is_mapped=is_mapped)

    @property
    def roles(self) -> dict[str, str]:
        """What each column of a frame was taken for."""
        return notes.roles_of(self._audit)

    def curve(
        self, sizes: ArrayLike | None = None, *, cost: Any = None, check: bool = False
    ) -> Curve:
        """The test error at each training size, also beyond the rows in hand, with a 90% band.

        Args:
            sizes: Counts of training rows. By default, round numbers up to ten times the rows.
            cost: The price of one label, as in 0.40 or "€2".
            check: Whether to really train too, as `Curve.measured`, at the sizes that allow it.
        """
        price = as_price(cost)
        with self._working("Forecasting") as advance:
            n = self._default_sizes() if sizes is None else as_whole_sizes(sizes, minimum=2)
            penalties = self._problem.penalties(self._lam, len(n))
            estimates = self._projection.estimates(n * 1.0, penalties, advance)
            curve = self._projection.curve(n, penalties, estimates)
            return replace(self._finished(curve, check, advance), price=price)

    def plan(
        self, goal: Any, *, sizes: ArrayLike | None = None, cost: Any = None, check: bool = False
    ) -> Plan:
        """The total of labels from which the forecast stays at or below `goal`.

        With `scoring`, the goal is a score, to be met or passed. It may be text, as in "95%". The
        other arguments are those of the plan's `curve`, and do not affect the count.
        """
        price = as_price(cost)
        n = None if sizes is None else as_whole_sizes(sizes, minimum=2)
        with self._working("Forecasting") as advance:
            number = checked_goal(self._problem, goal, self._lam)
            curve = self._finished(self._planner.curve(number, n, advance), check, advance)
            curve = replace(curve, price=price, in_percent=is_in_percent(goal))
            return self._planner.plan(number, curve)

    def measure(self, sizes: ArrayLike, *, lam: Any = None, trials: int = TRIALS) -> Curve:
        """What `curve` predicts, found by training on random subsets and testing on the other rows.

        The sizes must leave some rows, or a group, to test on, unless `test` gives those. A trial
        is skipped if its test rows lack a class that the metric needs. `lam` stands in for the
        forecaster's own, as in lam=curve.lam.
        """
        n = as_whole_sizes(sizes)
        trials = as_count("trials", trials)
        with self._working("Training") as advance:
            penalties = self._problem.penalties(self._lam if lam is None else lam, len(n))
            return self._trained(n, penalties, trials, advance)

    def report(
        self,
        path: str | PathLike[str],
        goal: Any = None,
        cost: Any = None,
        *,
        sizes: ArrayLike | None = None,
        check: bool = False,
        command: Sequence[str] = (),
    ) -> Curve | Plan:
        """Write one HTML page to share, and return its plan, or without a goal its curve.

        `command` holds the words of a command that makes the page again, to be shown on it.
        """
        target = overview.page_path(path)
        shared: dict[str, Any] = {"sizes": sizes, "cost": cost, "check": check}
        result = self.curve(**shared) if goal is None else self.plan(goal, **shared)
        with reporting(self._options["progress"], "Trying other goals and penalties") as advance:
            overview.write_page(target, result, {"Forecast": self._source()}, command, advance)
        return result

    def __repr__(self) -> str:
        problem = self._problem
        return f"Forecaster({problem.data.in_hand:,} labels, {problem.task.name})"

    def _take(self, audit: Audit, said: Sequence[Finding]) -> None:
        """Prepare the rows as this audit leaves them, and warn of what has not been `said`."""
        for finding in audit.findings:
            if finding.is_warning and finding not in said:
                warn(str(finding), FindingWarning)
        self._audit = audit
        self._problem = problem_of(audit, self._options)
        self._problem.penalties(self._lam, np.size(self._lam))

    @cached_property
    def _projection(self) -> Projection:
        heights = heights_of(self._problem)
        if heights.pilot and heights.pilot.survey and can_stream(self._audit.rows.X):
            audit = with_copies_of(self._audit, heights.pilot.survey.fingerprints)
            if audit is not self._audit:
                self._take(audit, said=self._audit.findings)
                heights = heights_of(self._problem)
        return Projection(heights)

    @cached_property
    def _planner(self) -> Planner:
        projection = self._projection
        counted = len(self._audit.trained) + len(self._audit.later)
        return Planner(projection, self._lam, duplicates=len(self._audit.targets) - counted)

    def _default_sizes(self) -> NDArray[np.int64]:
        peaks = peak_sizes(self._projection.heights, self._lam)
        return default_sizes(self._problem, peaks)

    def _estimates(self, sizes: ArrayLike) -> list[Estimate]:
        n = np.asarray(sizes, float)
        return self._projection.estimates(n, self._problem.penalties(self._lam, len(n)))

    def _finished(self, curve: Curve, check: bool, advance: Progress) -> Curve:
        return replace(
            curve,
            findings=self.findings,
            notes=tuple(self.notes),
            roles=self.roles,
            rare_share=rare_share(self._problem.data),
            subject=notes.subject_of(self._audit.rows),
            measured=self._checked(curve, advance) if check else None,
        )

    def _checked(self, curve: Curve, advance: Progress) -> Curve | None:
        """Real training at the forecast's own penalties."""
        most = largest_trainable(self._problem.data)
        inside = (curve.n <= most) & curve.converged
        if not inside.any():
            warn(f"A check needs a size of at most {most:,}, to leave rows to test on.")
            return None
        key = tuple(curve.n[inside])
        if key not in self._measured:
            penalties = None if self._problem.has_estimator else curve.lam[inside]
            self._measured[key] = self._trained(curve.n[inside], penalties, TRIALS, advance)
        return self._measured[key]

    def _trained(
        self, n: NDArray[np.int64], penalties: Floats | None, trials: int, advance: Progress
    ) -> Curve:
        problem = self._problem
        thresholds = None
        is_guided = penalties is None and problem.penalty_guide is not problem.metric
        if not problem.has_estimator and (is_guided or problem.tunes_threshold):
            # A search by the metric alone would find another model than the one that is forecast.
            estimates = self._projection.estimates(np.maximum(n, 2.0), penalties)
            penalties = np.array([each.lam for each in estimates])
            thresholds = self._projection.thresholds(estimates)
        if can_stream(problem.data.features):
            rows = np.asarray(problem.data.features)
            problem = replace(problem, data=replace(problem.data, given=rows, features=rows))
        curve = measured_curve(problem, n, penalties, thresholds, trials=trials, progress=advance)
        return replace(curve, findings=self._audit.findings)

    def _source(self) -> overview.Source:
        """What a page needs to know beyond the result."""
        return overview.Source(
            projection=self._projection,
            planner=self._planner if np.size(self._lam) == 1 else None,
            origin=self._audit.rows.origin,
            warnings=self._warnings,
        )

    @contextmanager
    def _working(self, description: str) -> Iterator[Progress]:
        with (
            noting_warnings(self._warnings),
            reporting(self._options["progress"], description) as step,
        ):
            yield step
