"""The one way from rows to a curve, a plan, real training and a report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Progress
from curvecast.checks import as_count, as_penalties, as_whole_sizes
from curvecast.data.audit.finding import Finding
from curvecast.errors import (
    CurvecastWarning,
    FindingWarning,
    holding_warnings,
    noting_warnings,
    warn,
)
from curvecast.forecasting import notes
from curvecast.forecasting.auditing import audit_of
from curvecast.forecasting.from_scores import ScoreForecaster
from curvecast.forecasting.goals import as_price, checked_goal, is_in_percent
from curvecast.forecasting.options import DEFAULTS, Options, checked
from curvecast.forecasting.other_ways import better_model, lower_threshold
from curvecast.forecasting.reporting import page_path, write_page
from curvecast.forecasting.review import (
    as_last_round,
    as_previous,
    goal_of,
    loaded,
    price_of,
    review,
)
from curvecast.forecasting.study import Study
from curvecast.options import with_options
from curvecast.progress import reporting
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.training.measure import largest_trainable

TRIALS = 20


class Forecaster:
    """Audits, prepares and decomposes the rows once, and then answers any question about them.

    Equations give a linear model's curve, unless real fits to the rows in hand are quicker.
    Softmax, `l1`, `groups`, `at_random` and an `estimator` need those. `Curve.method` says which.

    `previous` is last round's plan or curve, or the path of its JSON. Its scoring and named model
    hold unless you give others, and it is every question's own `previous`.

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
            of the five above. "linear" keeps those, and no plan then tries another model.
        class_weight: "balanced", or a weight for each class. It weighs training only.
        sample_weight: One for each row, or a column's name. It weighs training only.
        metric: A name, or a function of (label, score). Lower is better.
        scoring: A scikit-learn scorer or its name, or an operating point such as
            "recall@specificity=0.9", in place of `metric`. See `Curve.score`.
        groups: A name for each row, or a column's name. Whole groups are trained on or held out.
        at_random: Which rows were drawn at random, or a column's name, if `next_rows` chose the
            others. All rows train, and only these are scored. A column at_random is found alone.
        time: A column's name, or a time for each row: the model is scored on the later rows.
            "auto" does so where dates show drift, and None never does.
        test: (X, y) of other rows to score on.
        unlabelled: Rows that the model will meet. X must be a random sample of their kind, and
            a plan says what choosing among them would save.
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
    def __init__(
        self, X: Any, y: Any = None, *, previous: Any = None, **options: Unpack[Options]
    ) -> None:
        self._previous = None if previous is None else loaded(previous)
        options = checked(as_last_round(options, self._previous))
        as_penalties(options["lam"], np.size(options["lam"]))
        self._progress = options["progress"]
        self._warnings: list[CurvecastWarning] = []
        self._measured: dict[tuple[Any, ...], Curve] = {}
        with self._working("Reading the rows"):
            self.study = Study.of(audit_of(X, y, options), options, self._warnings)
            """Its workings, which a comparison shares. They are not for users, and may change."""
            for finding in (*self.study.audit.findings, *self.study.findings_on_sampling):
                if finding.is_warning:
                    warn(str(finding), FindingWarning)

    @staticmethod
    def from_scores(sizes: Any, values: Any = None, scoring: str | None = None) -> ScoreForecaster:
        """For a model that you trained yourself, at three sizes or more. It needs no rows.

        Args:
            sizes: The counts of training rows, which may repeat. It may also be a table with a
                column n, and `values` is then its column's name, if that is not plain.
            values: The test error or score at each size, or a row of repeats for each.
            scoring: The score that the values are, such as "accuracy", or just "score". By default
                a column's name decides, and else they are errors, which are lower for better.
        """
        return ScoreForecaster(sizes, values, scoring)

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
        self,
        sizes: ArrayLike | None = None,
        *,
        cost: Any = None,
        check: bool = False,
        previous: Any = None,
    ) -> Curve:
        """The test error at each training size, also beyond the rows in hand, with a 90% band.

        Args:
            sizes: Counts of training rows. By default, round numbers up to ten times the rows.
            cost: The price of one label, as in 0.40 or "€2". By default, that of `previous`.
            check: Whether to really train too, as `Curve.measured`, at the sizes that allow it.
            previous: Last round's plan or curve, or the path of its JSON. The answer then says what
                it forecast for the labels now in hand, and what came true.
        """
        study = self.study
        previous = self._last_round(previous)
        price = as_price(cost) or price_of(previous)
        with self._working("Forecasting") as advance:
            n = study.default_sizes() if sizes is None else as_whole_sizes(sizes, minimum=2)
            penalties = study.problem.penalties(study.lam, len(n))
            estimates = study.projection.estimates(n * 1.0, penalties, advance)
            curve = notes.described(study, study.projection.curve(n, penalties, estimates))
            curve = replace(
                curve, price=price, measured=self._checked(curve, advance) if check else None
            )
            return curve if previous is None else _said(curve, review(previous, curve, study.today))

    def plan(
        self,
        goal: Any = None,
        *,
        sizes: ArrayLike | None = None,
        cost: Any = None,
        check: bool = False,
        previous: Any = None,
    ) -> Plan:
        """The total of labels from which the forecast stays at or below `goal`.

        With `scoring`, the goal is a score, to be met or passed. It may be text, as in "95%", and
        by default it is that of the `previous` plan. The other arguments are those of `curve`, and
        do not affect the count.

        If no model was chosen and a table has not met the goal, boosting is tried too. Where it is
        clearly better, the answer says so, and its plan is the `alternative`.
        """
        n = None if sizes is None else as_whole_sizes(sizes, minimum=2)
        study = self.study
        previous = self._last_round(previous)
        if goal is None and isinstance(previous, Plan):
            goal = goal_of(previous, study.problem.metric)
        price = as_price(cost) or price_of(previous)
        shown: dict[str, Any] = {"price": price, "in_percent": is_in_percent(goal)}
        with self._working("Forecasting") as advance:
            number = checked_goal(study.problem.metric, study.problem.baseline, goal, study.lam)

            def plan_of(own: Study) -> Plan:
                curve = notes.described(own, own.planner.curve(number, n, advance))
                plan = own.planner.plan(number, replace(curve, **shown))
                return replace(plan, saving=own.saving)

            plan = plan_of(study)
            if plan.more != 0 and not plan.curve.alarms and self._boosted:
                with holding_warnings():  # They are about the rows, and have been given.
                    plan = replace(plan, alternative=plan_of(self._boosted))
            curve = _said(plan.curve, lower_threshold(study, plan))
            if previous is not None:
                curve = _said(curve, review(previous, plan, plan.today))
            measured = self._checked(curve, advance) if check else None
            return replace(plan, curve=replace(curve, measured=measured))

    def answer(self, goal: Any = None, *, previous: Any = None, **arguments: Any) -> Curve | Plan:
        """The `plan` for a goal, or for that of a previous plan, and without either the `curve`."""
        previous = self._last_round(previous)
        if goal is None and not isinstance(previous, Plan):
            return self.curve(previous=previous, **arguments)
        return self.plan(goal, previous=previous, **arguments)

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
        previous: Any = None,
        command: Sequence[str] = (),
    ) -> Curve | Plan:
        """Write one HTML page to share, and return its plan, or without a goal its curve.

        `command` holds the words of a command that makes the page again, to be shown on it.
        """
        target = page_path(path)
        result = self.answer(goal, sizes=sizes, cost=cost, check=check, previous=previous)
        with reporting(self._progress, "Trying other goals and penalties") as advance:
            write_page(target, result, {"Forecast": self.study}, command, advance)
        return result

    def __repr__(self) -> str:
        problem = self.study.problem
        return f"Forecaster({problem.data.in_hand:,} labels, {problem.task.name})"

    def _last_round(self, previous: Any) -> Curve | Plan | None:
        return as_previous(self._previous if previous is None else previous, self.study)

    @cached_property
    def _boosted(self) -> Study | None:
        return better_model(self.study)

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


def _said(curve: Curve, findings: tuple[Finding, ...]) -> Curve:
    """These come before the audit's, which the last round may have said too."""
    return replace(curve, findings=(*findings, *curve.findings))
