"""The transformers between a user's rows and the model. `Curve.estimator` starts with the same."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from curvecast.data.audit.state import Audit
from curvecast.data.audit.streamed import encoded_lazily
from curvecast.data.audit.units import is_standardised
from curvecast.data.containers import is_frame
from curvecast.data.dense import can_stream
from curvecast.data.rows import rows_of, stacked
from curvecast.errors import InputError
from curvecast.forecasting.options import Options

_PROBED_ROWS = 100


class Inputs(NamedTuple):
    X: Any
    test: Any

    def through(self, step: Any, labels: Any) -> "Inputs":
        """It fits the step, to X alone."""
        X = step.fit_transform(self.X, labels)
        return Inputs(X, None if self.test is None else transformed_by("test", self.test, [step]))


def transformed_by(name: str, rows: Any, steps: Sequence[Any]) -> Any:
    """The rows of the argument `name`, through steps that were fitted to X."""
    try:
        for step in steps:
            rows = step.transform(rows)
    except (ValueError, KeyError) as error:
        raise InputError(f"{name}: {error}") from None
    return rows


def transformed(
    inputs: Inputs, audit: Audit, options: Options, estimator: Any
) -> tuple[tuple[Any, ...], Inputs]:
    """The fitted steps, and what they make of the inputs."""
    labels = audit.task.given_labels(audit.targets[audit.trained])
    steps = []
    if not audit.items and str(options["item_map"]).strip().lower() not in ("none", "raw"):
        raise InputError(
            f"--features (feature_map) {options['item_map']} is for texts or images, and X has "
            "no column of either."
        )
    if audit.is_table:
        consumer = estimator if options["feature_map"] is None else options["feature_map"]
        steps = _table_steps(inputs, labels, audit, consumer)
        if not steps:
            inputs = inputs._replace(test=matched_by_name("test", inputs.test, inputs.X.columns))
    elif audit.left_out:  # A trial of an array without some columns.
        kept = np.array(audit.number_names, int)
        inputs = Inputs(*(None if each is None else np.asarray(each)[:, kept] for each in inputs))
    elif audit.policy.scale:
        from sklearn.preprocessing import StandardScaler

        steps = [StandardScaler(with_mean=not sparse.issparse(inputs.X))]
    if options["feature_map"] is not None:
        steps += _map_steps(inputs.X, audit, options)
    for step in steps:
        inputs = inputs.through(step, labels)
    if audit.streamed:
        inputs = inputs._replace(X=encoded_lazily(audit.streamed, steps[0]))
    if options["estimator"] == "boosting" and sparse.issparse(inputs.X):
        raise InputError("boosting takes no sparse rows. Use forest or rbf.")
    return tuple(steps), inputs


def _table_steps(inputs: Inputs, labels: Any, audit: Audit, consumer: Any) -> list[Any]:
    """The `consumer` is a user's own model or transformer. It gets the frame if it can take it."""
    if not audit.policy.prepares_itself:
        return [] if _is_ready(inputs, audit) else [_encoder(audit)]
    from curvecast.features.blanked import Blanked

    frame, labels = _with_test_rows(inputs, labels)
    missing = _missing(audit, audit.number_names)
    as_given = [Blanked(tuple(audit.left_out), missing)] if audit.left_out or missing else []
    if (_is_plain(frame) and not missing) or _can_fit(as_given, consumer, frame, labels):
        return as_given
    encoded = [_encoder(audit)]
    # If neither works, the real fits say why.
    return encoded if _can_fit(encoded, consumer, frame, labels) else as_given


def _with_test_rows(inputs: Inputs, labels: Any) -> tuple[Any, Any]:
    """For a trial fit, since the gaps may all be among them. Any labels will do for those."""
    if not is_frame(inputs.test):
        return inputs.X, labels
    frame = stacked(inputs.X, inputs.test.filter(inputs.X.columns))
    return frame, np.resize(labels, (len(frame), *labels.shape[1:]))


def _is_ready(inputs: Inputs, audit: Audit) -> bool:
    has_options = audit.rows.categorical or audit.rows.missing or audit.streamed
    is_changed = audit.left_out or audit.codes or is_standardised(audit)
    return not (has_options or is_changed) and all(map(_is_plain, filter(is_frame, inputs)))


def _is_plain(frame: Any) -> bool:
    return all(dtype.kind in "biuf" for dtype in frame.dtypes) and not frame.isna().any(axis=None)


def _encoder(audit: Audit) -> Any:
    """Its arguments spell out what was decided, since other rows could be judged otherwise."""
    from curvecast.data.tables.encoder import TableEncoder

    assert audit.columns
    kinds = audit.columns.kinds
    unused = [name for name, kind in kinds.items() if name in audit.left_out or not kind.is_feature]
    if len(unused) == len(kinds):
        reasons = "".join(f" {each}" for each in audit.findings)
        raise InputError(
            f"X has no features.{reasons}\nGive it a column of numbers, categories or texts."
        )
    is_by_column = audit.codes or isinstance(audit.rows.missing, Mapping)
    return TableEncoder(
        drop=tuple(unused),
        categorical=tuple(audit.levels),
        mapped={name: audit.policy.item_map(kinds[name]) for name in audit.items} or None,
        scale=is_standardised(audit),
        missing=_missing(audit, list(kinds)) if is_by_column else audit.rows.missing,
    )


def _missing(audit: Audit, names: list[Any]) -> dict[Any, list[Any]] | None:
    """For these columns, the values that the user named and the codes that the audit found."""
    assert audit.columns
    named = audit.rows.missing
    if not isinstance(named, Mapping):
        named = {} if named is None else dict.fromkeys(names, named)
    found = {audit.columns.entries.get(name, name): codes for name, codes in audit.codes.items()}
    both = {**named, **found}
    columns = [name for name in audit.rows.X.columns if both.get(name) is not None]
    return {name: list(both[name]) for name in columns} or None


def _can_fit(steps: list[Any], consumer: Any, frame: Any, labels: Any) -> bool:
    """On a few rows, among them some of each class and some with gaps."""
    import pandas as pd
    from sklearn.base import clone

    try:
        with warnings.catch_warnings(action="ignore"):
            for step in steps:
                frame = clone(step).fit_transform(frame)
            chosen = [np.random.default_rng(0).permutation(len(labels))[:_PROBED_ROWS]]
            chosen.append(np.asarray(pd.isna(frame)).argmax(axis=0))
            chosen.append(np.unique(labels, return_index=True, axis=0)[1][:_PROBED_ROWS])
            rows = np.unique(np.concatenate(chosen))
            clone(consumer).fit(rows_of(frame, rows), labels[rows])
    except Exception:  # It is the user's code, and may raise anything.
        return False
    return True


def matched_by_name(name: str, rows: Any, columns: Any) -> Any:
    if not is_frame(rows):
        return rows
    if absent := [column for column in columns if column not in rows.columns]:
        raise InputError(f"{name} lacks the column {absent[0]!r} of X.")
    return rows[columns]


def _map_steps(X: Any, audit: Audit, options: Options) -> list[Any]:
    from curvecast.features.named import map_steps

    if can_stream(X) and not isinstance(X, np.ndarray):
        raise InputError("A feature map needs the rows in memory. Leave it out, or use fewer rows.")
    return map_steps(
        options["feature_map"],
        seed=options["seed"],
        image_shape=audit.rows.image_shape,
        is_sparse=sparse.issparse(X),
    )
