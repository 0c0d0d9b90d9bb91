"""Forecasts for several feature sets, compared row by row."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import Progress
from curvecast.beyond.calibration import CALIBRATION
from curvecast.checks import as_whole_sizes
from curvecast.data.scored_rows import as_test_pair
from curvecast.errors import InputError
from curvecast.forecasting.bands import differ
from curvecast.forecasting.forecaster import Forecaster, read_rows
from curvecast.forecasting.methods import choose_heights
from curvecast.forecasting.named_warnings import About, named_warnings
from curvecast.forecasting.planning import Planner, checked_goal
from curvecast.forecasting.sizes import default_sizes, peak_sizes
from curvecast.forecasting.study import Study
from curvecast.inside.estimate import Estimate
from curvecast.learners.problem import ROW_DEFAULTS, RowOptions, problems_for
from curvecast.options import with_options
from curvecast.progress import reporting
from curvecast.results.comparison import Comparison, Crossing, Standing


@with_options(ROW_DEFAULTS)
def compare(
    features: Mapping[str, Any],
    y: ArrayLike,
    sizes: ArrayLike | None = None,
    *,
    goal: float | None = None,
    lam: ArrayLike | str = "best",
    progress: Progress | bool | None = None,
    **options: Unpack[RowOptions],
) -> Comparison:
    """A forecast for each feature set, and which of them wins at which size.

    Args:
        features: A matrix for each name, with the same samples in the same order.
        goal: Adds a `Plan` for each name.
        unlabelled: Further rows, for any of the names.
        test: (a matrix for each name, y).
        progress: True for a bar, or a function of (feature sets done, in all).

    The other arguments are `forecast`'s.
    """
    with reporting(progress, "Forecasting") as advance:
        return comparison_of(features, y, sizes, goal, lam, options, advance).result


class Compared(NamedTuple):
    """A comparison, and what can answer further questions about each of its sets."""

    result: Comparison
    forecasters: dict[str, Forecaster]
    planners: dict[str, Planner]


def comparison_of(
    features: Mapping[str, Any],
    y: ArrayLike,
    sizes: ArrayLike | None,
    goal: float | None,
    lam: ArrayLike | str,
    options: RowOptions,
    advance: Progress,
) -> Compared:
    with named_warnings() as about:
        studies = _read_sets(features, y, options, about)
        problem = next(iter(studies.values())).problem
        if goal is not None:
            goal = checked_goal(problem, goal, lam)
        if sizes is None:
            peaks = [peak for study in studies.values() for peak in peak_sizes(study, lam)]
            sizes = default_sizes(problem, peaks)
        n = as_whole_sizes(sizes, minimum=2)
        penalties = problem.penalties(lam, len(n))

        forecasters = {}
        estimates = {}
        curves = {}
        planners = {}
        plans = {}
        for name, study in studies.items():
            with about(name):
                forecaster = Forecaster(study, choose_heights(study, n * 1.0, penalties))
                forecasters[name] = forecaster
                estimates[name] = forecaster.estimates(n * 1.0, penalties)
                curves[name] = forecaster.curve(n, penalties, estimates[name])
                if goal is not None:
                    planners[name] = Planner(study, lam, forecaster)
                    plans[name] = planners[name].plan(goal, n)
                    if not study.copies:  # It is the same curve, and knows more sizes.
                        curves[name] = plans[name].curve
            advance(len(curves), len(studies))

    standings = [
        _standing({name: each[k] for name, each in estimates.items()}, n[k]) for k in range(len(n))
    ]
    best = tuple(each.leader for each in standings)
    clear = np.array([each.leader is not None and not each.rivals for each in standings])
    clear.flags.writeable = False
    result = Comparison(
        curves=curves,
        plans=plans,
        best=best,
        clear=clear,
        crossings=tuple(_crossings(n, best, estimates)),
        rivals=tuple(each.rivals for each in standings),
        finish=None if goal is None else _finish(forecasters, planners, goal, lam),
    )
    return Compared(result, forecasters, planners)


def _finish(
    forecasters: dict[str, Forecaster],
    planners: dict[str, Planner],
    goal: float,
    lam: ArrayLike | str,
) -> Standing | None:
    """Labels that are in hand cost nothing more, so a set gains nothing by needing fewer."""
    first = min(planner.crossing(goal) for planner in planners.values())
    if first == np.inf:
        return None
    problem = next(iter(forecasters.values())).problem
    n = max(int(first), len(problem.data))
    size = np.array([n * 1.0])
    penalty = problem.penalties(lam, 1)
    return _standing(
        {name: each.estimates(size, penalty)[0] for name, each in forecasters.items()}, n
    )


def _read_sets(
    features: Mapping[str, Any], y: ArrayLike, options: RowOptions, about: About
) -> dict[str, Study]:
    unlabelled = {} if options["unlabelled"] is None else options["unlabelled"]
    tested = {} if options["test"] is None else as_test_pair(options["test"])[0]
    for name, value in (("features", features), ("unlabelled", unlabelled), ("test's X", tested)):
        if not isinstance(value, Mapping):
            raise InputError(f'{name} must map names to matrices, as in {{"a": X1, "b": X2}}.')
    if len(features) < 2:
        raise InputError(f"compare needs at least two feature sets, but has {len(features)}.")
    if strays := [name for name in unlabelled if name not in features]:
        raise InputError(f"unlabelled names {strays[0]!r}, which is none of {list(features)}.")
    if options["test"] is not None and (
        absent := [name for name in features if name not in tested]
    ):
        raise InputError(f"test's X has no rows for {absent[0]!r}. Give them for every name.")
    problem_of = problems_for(y, options)
    studies = {}
    for name, X in features.items():
        with about(name):
            problem = problem_of(X, unlabelled.get(name), tested.get(name))
            if problem.method == "auto" and not problem.beyond_equations:
                # One method for all, so that their noises pair up row by row.
                problem = replace(problem, method="rowwise")
            studies[name] = read_rows(problem)
    return studies


def _standing(estimates: dict[str, Estimate], n: int) -> Standing:
    known = [name for name, each in estimates.items() if np.isfinite(each.test_error)]
    if not known:
        return Standing(int(n), None, ())
    leader, *others = sorted(known, key=lambda name: estimates[name].test_error)
    others += [name for name in estimates if name not in known]
    rivals = (
        name for name in others if not differ(estimates[leader], estimates[name], n, CALIBRATION)
    )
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
        is_clear = np.array([differ(*point, CALIBRATION) for point in points])
        wins_early = np.any(is_clear & (lead > 0) & (n <= n[left]))
        loses_late = np.any(is_clear & (lead < 0) & (n >= n[right]))
        span = lead[left] - lead[right]
        part = lead[left] / span if np.isfinite(span) else 0.5
        size = n[left] * (n[right] / n[left]) ** part
        yield Crossing(int(float(f"{size:.2g}")), before, after, bool(wins_early and loses_late))
