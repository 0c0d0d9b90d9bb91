"""Curves, plans and reports for a model that was trained elsewhere, at a few sizes."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats
from curvecast.checks import as_whole_sizes
from curvecast.data.audit.finding import Finding
from curvecast.data.scores import Scores, as_scores, scoring_in
from curvecast.errors import CurvecastWarning, InputError, noting_warnings
from curvecast.forecasting.goals import as_price, checked_goal, is_in_percent
from curvecast.forecasting.planning import Planner
from curvecast.forecasting.reporting import page_path, write_page_of_scores
from curvecast.forecasting.score_projection import ScoreProjection
from curvecast.metrics.metric import Metric
from curvecast.metrics.table import metric_named
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.words import inert

_CLEAR_RISE = 1.02


class ScoreForecaster:
    """What `Forecaster.from_scores` gives. Its methods are those of a `Forecaster`."""

    findings: tuple[Finding, ...] = ()

    def __init__(self, sizes: Any, values: Any, scoring: str | None) -> None:
        scores = as_scores(sizes, values)
        metric = _metric(scoring or scoring_in(scores.name))
        errors = _errors(scores, metric)
        _require_no_rise(scores.sizes, errors, metric)
        self._projection = ScoreProjection(scores.sizes, errors, metric)
        self._planner = Planner(self._projection, "best", duplicates=0)
        self._warnings: list[CurvecastWarning] = []
        source = f" in '{scores.name}'" if scores.name else ""
        self.notes = [
            inert(
                f"Took the {len(errors):,} values{source}, at {len(set(scores.sizes)):,} sizes, as "
                f"the {metric.noun}, where {'higher' if metric.rises else 'lower'} is better."
            )
        ]

    def curve(self, sizes: ArrayLike | None = None, *, cost: Any = None) -> Curve:
        projection = self._projection
        n = projection.default_sizes() if sizes is None else as_whole_sizes(sizes)
        with noting_warnings(self._warnings):
            curve = projection.curve(n, None, projection.estimates(n * 1.0))
        return replace(curve, notes=tuple(self.notes), price=as_price(cost))

    def plan(self, goal: Any, *, sizes: ArrayLike | None = None, cost: Any = None) -> Plan:
        n = None if sizes is None else as_whole_sizes(sizes)
        number = checked_goal(self._projection.metric, self._projection.baseline, goal, "best")
        with noting_warnings(self._warnings):
            curve = self._planner.curve(number, n, None)
        shown: dict[str, Any] = {"price": as_price(cost), "in_percent": is_in_percent(goal)}
        return self._planner.plan(number, replace(curve, notes=tuple(self.notes), **shown))

    def answer(self, goal: Any = None, **arguments: Any) -> Curve | Plan:
        return self.curve(**arguments) if goal is None else self.plan(goal, **arguments)

    def report(
        self,
        path: str | PathLike[str],
        goal: Any = None,
        cost: Any = None,
        *,
        sizes: ArrayLike | None = None,
        command: Sequence[str] = (),
    ) -> Curve | Plan:
        target = page_path(path)
        result = self.answer(goal, sizes=sizes, cost=cost)
        write_page_of_scores(target, result, self._planner, self._warnings, command)
        return result

    def __repr__(self) -> str:
        return f"Forecaster(scores up to {self._projection.rows:,} labels)"


def _metric(scoring: Any) -> Metric:
    if scoring is None:
        return metric_named("test error")
    from curvecast.metrics.scoring import named_score  # It loads scikit-learn.

    return named_score(scoring)


def _errors(scores: Scores, metric: Metric) -> Floats:
    values = scores.values
    if metric.scoring and not metric.rises:
        return np.abs(values)  # scikit-learn negates an error, and most people do not.
    if metric.rises and values.max() > 1:
        if values.max() > 100 or 0 < np.median(values) <= 1:
            raise InputError(
                f"The {metric.noun} is at most 1, or 100 in per cent, but values reach "
                f"{values.max():g}. If they are errors, leave scoring out."
            )
        values = values / 100
    errors = metric.flipped(values)
    if errors.min() < 0:
        raise InputError(
            "values has negative numbers, but an error is at least 0. For a score such as "
            "neg_log_loss, name it with --scoring (in Python, scoring=)."
        )
    return errors


def _require_no_rise(sizes: Floats, errors: Floats, metric: Metric) -> None:
    """A curve that only wobbles is taken, and gets a wide band."""
    distinct, places = np.unique(sizes, return_inverse=True)
    means = np.bincount(places, errors) / np.bincount(places)
    half = len(distinct) // 2
    if means[-half:].mean() <= _CLEAR_RISE * means[:half].mean():
        return
    remedy = "If they are errors, leave --scoring out, or give their column the name error."
    if not metric.rises:
        remedy = "If higher is better, name the score with --scoring (in Python, scoring=)."
    raise InputError(
        f"As the {metric.noun}, the values get worse with more labels, so they are no learning "
        f"curve to carry on. {remedy}"
    )
