"""From what a user passes to audited rows. The audit tries the user's own model where it must."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from curvecast.data.audit.finding import option
from curvecast.data.audit.run import audited
from curvecast.data.audit.state import Audit, Policy, Trial
from curvecast.data.audit.streamed import audited_by_sample
from curvecast.data.containers import find_columns, is_frame, is_lazy_frame, normalised
from curvecast.data.rows import Rows
from curvecast.data.score_columns import size_column_of_curve
from curvecast.errors import InputError, holding_warnings
from curvecast.forecasting.options import Options, is_given
from curvecast.forecasting.preparing import problem_of
from curvecast.inside.choice import heights_of
from curvecast.learners.estimators import is_estimator, takes_gram_matrix, task_of
from curvecast.metrics.scoring import task_judged_by

_OF_ROWS = (
    *("sample_weight", "groups", "at_random", "test", "unlabelled"),
    *("drop", "categorical", "missing"),
)


def audit_of(X: Any, y: Any, options: Options) -> Audit:
    given = _as_rows(X, y, options)
    estimator = options["estimator"]
    is_users_model = is_estimator(estimator)
    takes_any_rows = is_users_model or hasattr(options["feature_map"], "fit_transform")
    rows = normalised(given, needs_numbers=not takes_any_rows)
    _refuse_a_curve(rows, options)
    time = options["time"]
    if np.ndim(time) == 0 and time not in (None, "auto"):
        if not is_frame(rows.X):
            raise InputError(f"time names the column {time!r}, but X is no table.")
        (time,) = find_columns("time", time, rows.X)
    # An array that became a frame, for the sake of its options, is still used as given.
    is_array = isinstance(given.X, np.ndarray) and options["scale"] is None
    policy = Policy(
        keep=find_columns("keep", options["keep"], rows.X),
        time=time,
        scale=False if is_array else options["scale"],
        drop_duplicates=options["drop_duplicates"],
        has_own_lam=not isinstance(options["lam"], str),
        is_linear=all(options.get(name) is None for name in ("estimator", "kernel", "feature_map")),
        prepares_itself=takes_any_rows,
        is_gram=options["kernel"] == "precomputed" or takes_gram_matrix(estimator),
        item_map=partial(_item_map, options),
        trial=partial(_trial, options),
    )
    if policy.is_gram and not (rows.unlabelled is None and rows.at_random is None):
        raise InputError("A Gram matrix takes no unlabelled rows and no at_random. Pass the rows.")
    task_name, reason = _settled_task(options)
    try:
        return (audited_by_sample if is_lazy_frame(rows.X) else audited)(rows, task_name, policy)
    except InputError as error:
        if task_name == options["task"] or not str(error).startswith("y "):
            raise
        source = ""
        if rows.origin:
            source = f" Here y is '{rows.origin.target}'; to predict another column, add --target."
        raise InputError(f"{reason} is one for {task_name}. {error}{source}") from None


def _settled_task(options: Options) -> tuple[str, str]:
    """Its name, and what settles it if the user did not."""
    task_name = task_of(options["estimator"], options["task"])
    if task_name != "auto":
        return task_name, "The estimator"
    reason = "The scoring" if is_given(options, "scoring") else "The metric"
    return task_judged_by(options["scoring"], options["metric"]), reason


def _refuse_a_curve(rows: Rows, options: Options) -> None:
    if not is_frame(rows.X) or is_lazy_frame(rows.X) or is_given(options, "keep"):
        return
    target = rows.origin.target if rows.origin else rows.label_name
    if (name := size_column_of_curve(rows.X, target, rows.y)) is not None:
        raise InputError(
            f"These look like scores at the sizes in '{name}', not like labelled rows. To carry "
            "their curve on, use curvecast extrapolate (in Python, Forecaster.from_scores). If "
            f"they are labelled rows, add {option('keep', rows.X.columns[:1].tolist())}."
        )


def one_penalty(options: Options) -> float | None:
    """The penalty for a figure that stands alone. None is the best one."""
    lam = options["lam"]
    return None if isinstance(lam, str) else float(np.ravel(lam)[-1])


def _as_rows(X: Any, y: Any, options: Options) -> Rows:
    if is_estimator(X):
        raise InputError(
            "The rows come first, and a model is named: forecast(X, y, sizes, estimator=model)."
        )
    if isinstance(X, Rows) and y is not None:
        raise InputError(
            "The rows that `read` gave have their labels, so leave y out, and name what follows, "
            "as in forecast(rows, sizes=[100])."
        )
    if y is None and not isinstance(X, Rows):
        raise InputError("Pass X and y, or else the rows that `read` gave.")
    rows = X if isinstance(X, Rows) else Rows(X=X, y=y)
    given = {name: value for name in _OF_ROWS if (value := options.get(name)) is not None}
    for name in {"drop", "categorical"} & set(given):
        given[name] = (*getattr(rows, name), *np.ravel(np.array(given[name], object)))
    return replace(rows, **given)  # type: ignore[arg-type]


def _item_map(options: Options, kind: Any) -> Any:
    from curvecast.features.named import item_map

    # Boosting takes no sparse rows, and a kernel would make them dense.
    is_dense = options["estimator"] == "boosting" or options["kernel"] is not None
    choice = "raw" if options["feature_map"] is not None else options["item_map"]
    return item_map(kind, choice, is_dense=is_dense, device=options["device"])


def _trial(options: Options, audit: Audit, n: int) -> Trial | None:
    """An aside, which must neither repeat the forecast's warnings nor stop it."""
    try:
        with holding_warnings(), np.errstate(all="ignore"):
            problem = problem_of(audit, options)
            heights = heights_of(problem)
            estimate = heights.estimate(min(n, heights.largest_size), one_penalty(options))
    except InputError:
        return None
    error = estimate.test_error
    if not np.isfinite(error):
        return None
    # Round-off is all that is left of the error of an exact leak.
    shown = error if abs(error) > 1e-9 * abs(problem.baseline) else 0.0
    deviation = estimate.noise
    return Trial(error, deviation, problem.metric.phrase(shown), problem.metric.number(shown))
