"""Forecasts for several feature sets, compared row by row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from os import PathLike
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.checks import as_whole_sizes
from curvecast.forecasting.auditing import one_penalty
from curvecast.forecasting.bands import differ
from curvecast.forecasting.named_warnings import About, named_warnings
from curvecast.forecasting.notes import subject_of
from curvecast.forecasting.options import DEFAULTS, Options
from curvecast.forecasting.reporting import page_path, write_page
from curvecast.forecasting.side_by_side import forecasters_of
from curvecast.forecasting.study import Study
from curvecast.inside.estimate import Estimate
from curvecast.options import with_options
from curvecast.progress import reporting
from curvecast.records.comparison import Crossing, Standing
from curvecast.results.comparison import Comparison
from curvecast.results.plan import Plan
from curvecast.words import joined


@with_options(DEFAULTS)
def compare(
    features: Any,
    y: Any = None,
    sizes: ArrayLike | None = None,
    *,
    models: Sequence[Any] | Mapping[str, Any] | None = None,
    goal: Any = None,
    cost: Any = None,
    check: bool = False,
    report: str | PathLike[str] | None = None,
    command: Sequence[str] = (),
    **options: Unpack[Options],
) -> Comparison:
    """A forecast for each feature set and model, and which of them wins at which size.

    Args:
        features: X for each name, with the same samples in the same order; or the rows that `read`
            gave, and then there is no y. With `models`, it may be a single X.
        models: Such as ["linear", "boosting"], or an estimator for each name. The options of a
            linear model, such as `lam`, are for "linear" alone.
        goal: Adds a `Plan` for each name.
        report: Where to write a page to share.
        unlabelled: Further rows, for any of the names.
        feature_map: One for all the names, or one for each of some.
        test: (X for each name, y).
        progress: True for a bar, or a function of (feature sets done, in all).

    The other arguments are those of `Forecaster` and of its methods.
    """
    page = None if report is None else page_path(report)
    shared: dict[str, Any] = {"cost": cost, "check": check}
    with named_warnings() as about, reporting(options["progress"], "Forecasting") as advance:
        forecasters = forecasters_of(features, y, models, options | {"progress": None}, about)
        studies = {name: each.study for name, each in forecasters.items()}
        own_sizes = []
        for name, study in studies.items() if sizes is None else ():
            with about(name):
                own_sizes += study.default_sizes().tolist()
        n = np.unique(own_sizes) if sizes is None else as_whole_sizes(sizes, minimum=2)
        _hurry_the_losers(studies, n, about)
        curves = {}
        plans = {}
        for name, forecaster in forecasters.items():
            with about(name):
                if goal is not None:
                    plans[name] = forecaster.plan(goal, sizes=n, **shared)
                curves[name] = plans[name].curve if plans else forecaster.curve(n, **shared)
            advance(len(curves), len(forecasters))
        estimates = {name: each.estimates(n) for name, each in studies.items()}
        standings = _standings(estimates, n)
        best = tuple(each.leader for each in standings)
        # The sets' names stand for the files, unless the models are what differs.
        sources = (
            joined(features, "or") if isinstance(features, Mapping) and len(features) > 1 else ""
        )
        subject = subject_of(next(iter(studies.values())).audit.rows, sources)
        result = Comparison(
            curves={name: replace(curve, subject=subject) for name, curve in curves.items()},
            plans=plans,
            best=best,
            rivals=tuple(each.rivals for each in standings),
            crossings=tuple(_crossings(n, best, estimates)),
            finish=_finish(studies, plans) if plans else None,
        )
        if page:
            write_page(page, result, studies, command, advance)
    return result


def _hurry_the_losers(studies: dict[str, Study], n: NDArray[np.int64], about: About) -> None:
    """An estimator that a few fits show to be clearly behind, now and in the end, gets no more."""
    if not any(each.problem.has_estimator for each in studies.values()):
        return
    rough = {}
    estimates = {}
    rows = next(iter(studies.values())).problem.data.in_hand
    ends = np.unique(np.clip([rows, n.max()], n.min(), n.max())) * 1.0
    for name, study in studies.items():
        with about(name):
            rough[name] = study.projection.hurried()
            lam = one_penalty(study.options)
            estimates[name] = rough[name].estimates(ends, None if lam is None else lam + 0 * ends)
    standings = _standings(estimates, ends)
    in_front = {name for each in standings for name in (each.leader, *each.rivals)}
    for name in studies.keys() - in_front:
        studies[name].projection = rough[name]


def _finish(studies: dict[str, Study], plans: dict[str, Plan]) -> Standing | None:
    """Labels that are in hand cost nothing more, so a set gains nothing by needing fewer."""
    plan = next(iter(plans.values()))
    first = min(
        each.planner.crossing(each.problem.metric.flipped(plan.goal)) for each in studies.values()
    )
    if first == np.inf:
        return None
    n = max(int(first), plan.rows)
    return _standing({name: each.estimates([n])[0] for name, each in studies.items()}, n)


def _standings(estimates: dict[str, list[Estimate]], n: NDArray[Any]) -> list[Standing]:
    return [
        _standing({name: each[k] for name, each in estimates.items()}, size)
        for k, size in enumerate(n)
    ]


def _standing(estimates: dict[str, Estimate], n: int) -> Standing:
    known = [name for name, each in estimates.items() if np.isfinite(each.test_error)]
    if not known:
        return Standing(int(n), None, ())
    leader, *others = sorted(known, key=lambda name: estimates[name].test_error)
    others += [name for name in estimates if name not in known]
    rivals = (name for name in others if not differ(estimates[leader], estimates[name], n))
    return Standing(int(n), leader, tuple(rivals))


def _crossings(
    n: NDArray[np.int64], best: tuple[str | None, ...], estimates: dict[str, list[Estimate]]
) -> Iterator[Crossing]:
    for left, right in pairwise(np.argsort(n)):
        before = best[left]
        after = best[right]
        if before is None or after is None or before == after:
            continue
        points = list(zip(estimates[before], estimates[after], n, strict=True))
        lead = np.array([second.test_error - first.test_error for first, second, _ in points])
        is_clear = np.array([differ(*point) for point in points])
        wins_early = np.any(is_clear & (lead > 0) & (n <= n[left]))
        loses_late = np.any(is_clear & (lead < 0) & (n >= n[right]))
        span = lead[left] - lead[right]
        part = lead[left] / span if np.isfinite(span) else 0.5
        size = n[left] * (n[right] / n[left]) ** part
        yield Crossing(int(float(f"{size:.2g}")), before, after, bool(wins_early and loses_late))
