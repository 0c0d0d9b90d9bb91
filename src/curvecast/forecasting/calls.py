"""One question to a `Forecaster`, in one call. It documents the options."""

from typing import Any, Unpack

from numpy.typing import ArrayLike

from curvecast.forecasting.forecaster import TRIALS, Forecaster
from curvecast.forecasting.options import DEFAULTS, Options
from curvecast.options import with_options
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan


@with_options(DEFAULTS)
def forecast(
    X: Any, y: Any = None, sizes: ArrayLike | None = None, **options: Unpack[Options]
) -> Curve:
    """The test error at each training size, also beyond the rows in hand, with a 90% band.

    `sizes` count training rows. By default they are round numbers up to about ten times len(X).
    """
    return Forecaster(X, y, **options).curve(sizes)


@with_options(DEFAULTS)
def samples_needed(
    X: Any,
    y: Any = None,
    goal: Any = None,
    *,
    sizes: ArrayLike | None = None,
    previous: Any = None,
    **options: Unpack[Options],
) -> Plan:
    """The total of labels from which the forecast stays at or below `goal`.

    With `scoring`, the goal is a score, to be met or passed. `sizes` are those of the plan's curve,
    and do not affect the answer. `previous` is last round's plan, or the path of its JSON: the
    answer then says how its forecast fared, and by default has its goal, scoring and named model.
    """
    return Forecaster(X, y, previous=previous, **options).plan(goal, sizes=sizes)


@with_options(DEFAULTS)
def measure(
    X: Any, y: Any, sizes: ArrayLike, *, trials: int = TRIALS, **options: Unpack[Options]
) -> Curve:
    """What `forecast` predicts, found by training on random subsets and testing on the other rows.

    The sizes must leave some rows, or a group, to test on, unless `test` gives those.
    """
    return Forecaster(X, y, **options).measure(sizes, trials=trials)


def extrapolate(
    sizes: Any, values: Any = None, at: ArrayLike | None = None, scoring: str | None = None
) -> Curve:
    """The curve at the sizes `at`, from values that were measured elsewhere.

    The other arguments are those of `Forecaster.from_scores`.
    """
    return Forecaster.from_scores(sizes, values, scoring).curve(at)


# So that help(forecast) gives every option.
for _call in (forecast, samples_needed, measure):
    _call.__doc__ = f"{_call.__doc__}\n    Args:{str(Forecaster.__doc__).partition('Args:')[2]}"
