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
from curvecast.data.score_columns import is_per_cent, scoring_in
from curvecast.data.scores import as_scores
from curvecast.errors import CurvecastWarning, InputError, noting_warnings, warn
from curvecast.forecasting.goals import as_price, checked_goal, is_in_percent
from curvecast.forecasting.planning import Planner
from curvecast.forecasting.reporting import page_path, write_page_of_scores
from curvecast.forecasting.score_projection import ScoreProjection
from curvecast.metrics.metric import Metric
from curvecast.metrics.table import metric_named
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.words import inert, joined

_CLEAR_RISE = 1.25


class ScoreForecaster:
    """What `Forecaster.from_scores` gives. Its methods are those of a `Forecaster`."""

    findings: tuple[Finding, ...] = ()

    def __init__(self, sizes: Any, values: Any, scoring: str | None) -> None:
        scores = as_scores(sizes, values)
        name = next(iter(scores.names), "")
        metric = _metric(scoring or scoring_in(name), is_per_cent(name))
        errors = _errors(scores.values, metric, is_per_cent(name))
        self._projection = ScoreProjection(scores.sizes, errors, metric)
        self._warnings: list[CurvecastWarning] = []
        with noting_warnings(self._warnings):
            _check_for_rise(self._projection.sizes, self._projection.means, metric)
        self._are_shares = bool(errors.max() <= 1)
        self._planner = Planner(self._projection, "best", duplicates=0)
        source = f" in {joined(map(repr, scores.names))}" if scores.names else ""
        note = (
            f"Took the {len(errors):,} values{source}, for {scores.sizes.min():,.0f} to "
            f"{scores.sizes.max():,.0f} labels, as the {metric.noun}, where "
            f"{'higher' if metric.rises else 'lower'} is better."
        )
        self.notes = [inert(note)]

    def curve(self, sizes: ArrayLike | None = None, *, cost: Any = None) -> Curve:
        projection = self._projection
        n = projection.default_sizes() if sizes is None else as_whole_sizes(sizes)
        with noting_warnings(self._warnings):
            curve = projection.curve(n, None, projection.estimates(n * 1.0))
        return replace(curve, notes=tuple(self.notes), price=as_price(cost))

    def plan(self, goal: Any, *, sizes: ArrayLike | None = None, cost: Any = None) -> Plan:
        n = None if sizes is None else as_whole_sizes(sizes)
        if is_in_percent(goal) and not self._are_shares:
            raise InputError(
                f"goal is {goal}, but the values are not shares. Give it in their units, or put a "
                "% in their column's name."
            )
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


def _metric(scoring: Any, in_per_cent: bool) -> Metric:
    if scoring is None:
        return metric_named("error" if in_per_cent else "test error")
    from curvecast.metrics.scoring import named_score  # It loads scikit-learn.

    return named_score(scoring)


def _errors(values: Floats, metric: Metric, in_per_cent: bool) -> Floats:
    values = values / 100 if in_per_cent else values
    if metric.scoring and not metric.rises:
        return np.abs(values)  # scikit-learn negates an error, and most people do not.
    if metric.rises and values.max() > 1:
        if values.max() > 100 or 0 < values.min() < 1:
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


def _check_for_rise(sizes: Floats, means: Floats, metric: Metric) -> None:
    """A curve that only wobbles is taken, and gets a wide band."""
    half = len(sizes) // 2
    if np.all(np.diff(means) > 0) or means[-half:].min() > _CLEAR_RISE * means[:half].max():
        remedy = "If higher is better, name the score with --scoring (in Python, scoring=)."
        if metric.rises:
            remedy = "If they are errors, name their column error, and give no scoring."
        raise InputError(
            f"As the {metric.noun}, the values get worse with more labels, so they are no learning "
            f"curve to carry on. {remedy}"
        )
    if means[-1] > _CLEAR_RISE * means.min():
        warn(
            f"The value at {sizes[-1]:,.0f} labels is clearly worse than one with fewer. The "
            "forecast rests most on it, so check that run, or repeat it."
        )
