"""Forecasts for several feature sets, compared row by row."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import Progress
from curvecast.checks import as_penalties, as_whole_sizes
from curvecast.empirical.estimate import Estimate
from curvecast.empirical.forecaster import Forecaster
from curvecast.empirical.planning import plan
from curvecast.empirical.sizes import default_sizes
from curvecast.errors import InputError
from curvecast.results.comparison import Comparison, Crossing


def compare(
    features: Mapping[str, Any],
    y: ArrayLike,
    sizes: ArrayLike | None = None,
    *,
    goal: float | None = None,
    unlabelled: Mapping[str, Any] | None = None,
    lam: ArrayLike | str = "best",
    method: str = "auto",
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """A forecast for each feature set, and which of them wins at which size.

    Args:
        features: A matrix for each name, with the same samples in the same order.
        goal: Adds a `Plan` for each name.
        unlabelled: Further rows, for any of the names.
        progress: Called with (feature sets done, in all).

    The other arguments are `forecast`'s.
    """
    unlabelled = {} if unlabelled is None else unlabelled
    for name, value in (("features", features), ("unlabelled", unlabelled)):
        if not isinstance(value, Mapping):
            raise InputError(f'{name} must map names to matrices, as in {{"a": X1, "b": X2}}.')
    if len(features) < 2:
        raise InputError(f"compare needs at least two feature sets, but has {len(features)}.")
    if strays := [name for name in unlabelled if name not in features]:
        raise InputError(f"unlabelled names {strays[0]!r}, which is none of {list(features)}.")

    # One method for all, so that their noises pair up row by row.
    options["method"] = "rowwise" if method == "auto" else method
    forecasters = {}
    for name, X in features.items():
        try:
            forecasters[name] = Forecaster.of(X, y, unlabelled=unlabelled.get(name), **options)
        except InputError as error:
            about_features = re.search(r"\b(X|unlabelled)\b", str(error))
            raise InputError(f"{name}: {error}" if about_features else str(error)) from None
    problem = next(iter(forecasters.values())).problem
    n = (
        default_sizes(problem, [p for each in forecasters.values() for p in each.peaks(lam)])
        if sizes is None
        else as_whole_sizes(sizes, minimum=2)
    )
    estimates, curves, plans = {}, {}, {}
    for name, forecaster in forecasters.items():
        estimates[name] = forecaster.estimates(n * 1.0, as_penalties(lam, len(n)))
        curves[name] = forecaster.curve(n, estimates[name])
        if goal is not None:
            plans[name] = plan(forecaster, goal, lam, n, None)
        if progress:
            progress(len(curves), len(features))

    ranks = [
        _leader({name: each[k] for name, each in estimates.items()}, n[k]) for k in range(len(n))
    ]
    best, clear = tuple(name for name, _ in ranks), np.array([clear for _, clear in ranks])
    clear.flags.writeable = False
    return Comparison(
        curves=curves,
        plans=plans,
        best=best,
        clear=clear,
        crossings=tuple(_crossings(n, best, estimates)),
    )


def _leader(estimates: dict[str, Estimate], n: int) -> tuple[str | None, bool]:
    known = {name: each for name, each in estimates.items() if np.isfinite(each.test_error)}
    if not known:
        return None, False
    name = min(known, key=lambda each: known[each].test_error)
    return name, all(
        known[name].differs_from(each, n) for other, each in estimates.items() if other != name
    )


def _crossings(
    n: NDArray[np.int64], best: tuple[str | None, ...], estimates: dict[str, list[Estimate]]
) -> Iterator[Crossing]:
    for left, right in pairwise(np.argsort(n)):
        before, after = best[left], best[right]
        if before is None or after is None or before == after:
            continue
        pairs = list(zip(estimates[before], estimates[after], strict=True))
        lead = np.array([second.test_error - first.test_error for first, second in pairs])
        sure = np.array(
            [one.differs_from(other, size) for (one, other), size in zip(pairs, n, strict=True)]
        )
        clear = np.any(sure & (lead > 0) & (n <= n[left])) and np.any(
            sure & (lead < 0) & (n >= n[right])
        )
        span = lead[left] - lead[right]
        part = lead[left] / span if np.isfinite(span) else 0.5
        size = n[left] * (n[right] / n[left]) ** part
        yield Crossing(int(float(f"{size:.2g}")), before, after, bool(clear))
