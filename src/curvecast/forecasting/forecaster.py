"""The one way from rows to a curve, a plan, real training and a report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Progress
from curvecast.checks import as_count, as_penalties, as_whole_sizes
from curvecast.data.audit.finding import Finding
from curvecast.errors import CurvecastWarning, FindingWarning, noting_warnings, warn
from curvecast.forecasting import notes
from curvecast.forecasting.auditing import audit_of
from curvecast.forecasting.goals import as_price, checked_goal, is_in_percent
from curvecast.forecasting.options import DEFAULTS, Options, checked
from curvecast.forecasting.rare_class import rare_share
from curvecast.forecasting.reporting import page_path, write_page
from curvecast.forecasting.study import Study
from curvecast.options import with_options
from curvecast.progress import reporting
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.training.measure import largest_trainable

TRIALS = 20


class Forecaster:
    """Audits, prepares and decomposes the rows once, and then answers any question about them.

    Equations give a linear model's curve, and nothing is trained. Softmax, `l1`, `groups` and an
    `estimator` are fitted inside the rows in hand instead, and `Curve.method` is then "resampled".

    Args:
        X: A row for each sample: a frame of pandas, polars, Arrow or Dask, an array, a sparse
            matrix, or a list of texts or of images' paths. A frame is prepared for the model, and
            an array is used as given. It may also be the rows that `read` gave, without y.
        y: A label for each row; or several, as 0/1 columns or a list for each row; or several
            columns of quantities.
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
        feature_map: A transformer, or a name such as "embed", "raw" or "random:relu:2000".
        method: "rowwise"; "spectral", for ridge on rows of like leverage; "resampled"; or "auto".
        seed: For the random draws.
        n_jobs: How many processes share the real fits, as in joblib.
        device: A torch device, such as "cuda", for the large products of the equations.
        progress: True shows a bar, on a terminal or in a notebook. A function is called with
            (steps done, in all).
    """

    @with_options(DEFAULTS)
    def __init__(self, X: Any, y: Any = None, **options: Unpack[Options]) -> None:
        options = checked(options)
        as_penalties(options["lam"], np.size(options["lam"]))
        self._progress = options["progress"]
        self._warnings: list[CurvecastWarning] = []
        self._measured: dict[tuple[Any, ...], Curve] = {}
        with self._working("Reading the rows"):
            self.study = Study.of(audit_of(X, y, options), options, self._warnings)
            """Its workings, which a comparison shares. They are not for users, and may change."""
            for finding in self.study.audit.findings:
                if finding.is_warning:
                    warn(str(finding), FindingWarning)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What the audit saw in the rows, and what it did."""
        with noting_warnings(self._warnings):
            return self.study.findings

    @property
    def notes(self) -> list[str]:
        """What was read, taken as numbers or categories, imputed and mapped, a sentence each."""
        return notes.notes_on(self.study)

    @property
    def roles(self) -> dict[str, str]:
        """What each column of a frame was taken for."""
        return notes.roles_of(self.study.audit)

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
        study = self.study
        with self._working("Forecasting") as advance:
            n = study.default_sizes() if sizes is None else as_whole_sizes(sizes, minimum=2)
            penalties = study.problem.penalties(study.lam, len(n))
            estimates = study.projection.estimates(n * 1.0, penalties, advance)
            curve = study.projection.curve(n, penalties, estimates)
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
        study = self.study
        with self._working("Forecasting") as advance:
            number = checked_goal(study.problem, goal, study.lam)
            curve = self._finished(study.planner.curve(number, n, advance), check, advance)
            curve = replace(curve, price=price, in_percent=is_in_percent(goal))
            return study.planner.plan(number, curve)

    def measure(self, sizes: ArrayLike, *, lam: Any = None, trials: int = TRIALS) -> Curve:
        """What `curve` predicts, found by training on random subsets and testing on the other rows.

        The sizes must leave some rows, or a group, to test on, unless `test` gives those. A trial
        is skipped if its test rows lack a class that the metric needs. `lam` stands in for the
        forecaster's own, as in lam=curve.lam.
        """
        n = as_whole_sizes(sizes)
        trials = as_count("trials", trials)
        study = self.study
        with self._working("Training") as advance:
            penalties = study.problem.penalties(study.lam if lam is None else lam, len(n))
            return study.trained(n, penalties, trials, advance)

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
        target = page_path(path)
        shared: dict[str, Any] = {"sizes": sizes, "cost": cost, "check": check}
        result = self.curve(**shared) if goal is None else self.plan(goal, **shared)
        with reporting(self._progress, "Trying other goals and penalties") as advance:
            write_page(target, result, {"Forecast": self.study}, command, advance)
        return result

    def __repr__(self) -> str:
        problem = self.study.problem
        return f"Forecaster({problem.data.in_hand:,} labels, {problem.task.name})"

    def _finished(self, curve: Curve, check: bool, advance: Progress) -> Curve:
        return replace(
            curve,
            findings=self.findings,
            notes=tuple(self.notes),
            roles=self.roles,
            rare_share=rare_share(self.study.problem.data),
            subject=notes.subject_of(self.study.audit.rows),
            measured=self._checked(curve, advance) if check else None,
        )

    def _checked(self, curve: Curve, advance: Progress) -> Curve | None:
        """Real training at the forecast's own penalties."""
        problem = self.study.problem
        most = largest_trainable(problem.data)
        inside = (curve.n <= most) & curve.converged
        if not inside.any():
            warn(f"A check needs a size of at most {most:,}, to leave rows to test on.")
            return None
        n = curve.n[inside]
        penalties = None if problem.has_estimator else curve.lam[inside]
        key = (*n, *(() if penalties is None else penalties))
        if key not in self._measured:
            self._measured[key] = self.study.trained(n, penalties, TRIALS, advance)
        return self._measured[key]

    @contextmanager
    def _working(self, description: str) -> Iterator[Progress]:
        with noting_warnings(self._warnings), reporting(self._progress, description) as step:
            yield step
