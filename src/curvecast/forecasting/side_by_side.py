"""A forecaster for each feature set and model, all of which train and score on the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import filterfalse, pairwise, product
from typing import Any

import numpy as np

from curvecast.data.audit.state import Audit
from curvecast.data.rows import Rows
from curvecast.data.scored_rows import as_test_pair
from curvecast.errors import InputError
from curvecast.forecasting.forecaster import Forecaster
from curvecast.forecasting.named_warnings import About
from curvecast.forecasting.options import DEFAULTS, OF_A_LINEAR_MODEL, Options
from curvecast.forecasting.study import Study
from curvecast.learners.estimators import final_step

_SAME_SAMPLES = "The files must hold the same samples, in the same order."


def forecasters_of(
    features: Any, y: Any, models: Any, options: Options, about: About
) -> dict[str, Forecaster]:
    by_model = _options_by_model(models, options)
    if models is not None and not isinstance(features, Mapping):
        features = {"": features}
        by_set = {"": options}
    else:
        by_set = _options_by_name(features, options)
    if len(by_set) * len(by_model) < 2:
        raise InputError(
            f"compare needs at least two feature sets, or two models, but has {len(by_set)}."
        )
    forecasters = {}
    for (set_name, X), model in product(_with_shared_asides(features).items(), by_model):
        name = f"{set_name}, {model}" if len(by_set) > 1 < len(by_model) else set_name
        name = model if len(by_set) == 1 else name
        with about(name):
            forecasters[name] = Forecaster(X, y, **(by_set[set_name] | by_model[model]))
    audits = [each.study.audit for each in forecasters.values()]
    for name, forecaster in forecasters.items():
        study = forecaster.study
        is_marked = any(each.rows.at_random is not None for each in audits)
        if is_marked or any(finding.is_about_rows for each in audits for finding in each.findings):
            with about(name):
                shared = _on_shared_rows(study.audit, audits)
                forecaster.study = Study(shared, study.options, study.warnings)
        forecaster.study.avoid_spectral_method()
    return forecasters


def _options_by_model(models: Any, options: Options) -> dict[str, Any]:
    """What each model changes in the options. Naming the linear one stops a plan trying others."""
    if models is None:
        return {
            "": {"estimator": "linear" if options["estimator"] is None else options["estimator"]}
        }
    if options["estimator"] is not None:
        raise InputError("models cannot be combined with estimator. Put that among the models.")
    if isinstance(models, str) or not isinstance(models, Mapping | Sequence):
        raise InputError('models must be a list, as in ["linear", "boosting"], or a dict of them.')
    if not isinstance(models, Mapping):
        names = [
            each if isinstance(each, str) else type(final_step(each)).__name__ for each in models
        ]
        if len(set(names)) < len(names):
            raise InputError("models has two of one kind. Give each a name, in a dict.")
        models = dict(zip(names, models, strict=True))
    linear = {
        name for name, each in models.items() if each is None or str(each).lower() == "linear"
    }
    unset = {name: DEFAULTS.get(name) for name in OF_A_LINEAR_MODEL} if linear else {}
    return {
        name: {"estimator": "linear"} if name in linear else {**unset, "estimator": each}
        for name, each in models.items()
    }


def _options_by_name(features: Any, options: Options) -> dict[str, Options]:
    unlabelled = {} if options["unlabelled"] is None else options["unlabelled"]
    tested, test_y = ({}, None) if options["test"] is None else as_test_pair(options["test"])
    for name, value in (("features", features), ("unlabelled", unlabelled), ("test's X", tested)):
        if not isinstance(value, Mapping):
            raise InputError(f'{name} must map names to matrices, as in {{"a": X1, "b": X2}}.')
    maps = options["feature_map"]
    maps = maps if isinstance(maps, Mapping) else dict.fromkeys(features, maps)
    for argument, names in (("unlabelled", unlabelled), ("feature_map", maps)):
        if strays := [name for name in names if name not in features]:
            raise InputError(f"{argument} names {strays[0]!r}, which is none of {list(features)}.")
    if options["test"] is not None and (
        absent := [each for each in features if each not in tested]
    ):
        raise InputError(f"test's X has no rows for {absent[0]!r}. Give them for every name.")
    by_name = {}
    for name in features:
        own = options.copy()
        own["unlabelled"] = unlabelled.get(name)
        own["feature_map"] = maps.get(name)
        own["test"] = (tested[name], test_y) if tested else None
        is_foreign = partial(_is_foreign, features, name)
        if options["keep"] is not None:
            own["keep"] = list(filterfalse(is_foreign, np.ravel(np.array(options["keep"], object))))
        if isinstance(options["time"], str) and is_foreign(options["time"]):
            own["time"] = "auto"
        by_name[name] = own
    return by_name


def _is_foreign(features: Mapping[str, Any], name: str, column: Any) -> bool:
    """Whether only other sets have the column, so that an option for it is theirs."""
    owners = [
        each
        for each, X in features.items()
        for own in getattr(X.X if isinstance(X, Rows) else X, "columns", ())
        if str(own).casefold() == str(column).casefold()
    ]
    return bool(owners) and name not in owners


def _with_shared_asides(features: Mapping[str, Any]) -> Mapping[str, Any]:
    """Files' labels must agree. Every set gets the groups and weights of those that have them."""
    if not all(isinstance(each, Rows) for each in features.values()):
        return features
    _require_same("label", {name: rows.y for name, rows in features.items()})
    _require_same(
        "test label", {name: rows.test[1] for name, rows in features.items() if rows.test}
    )
    for field, noun in (("sample_weight", "weight"), ("groups", "group")):
        given = {name: getattr(rows, field) for name, rows in features.items()}
        given = {name: values for name, values in given.items() if values is not None}
        _require_same(noun, given)
        shared = {field: next(iter(given.values()), None)}
        features = {name: replace(rows, **shared) for name, rows in features.items()}
    return features


def _on_shared_rows(own: Audit, audits: list[Audit]) -> Audit:
    """What one set's columns show of the rows holds for every set."""
    if len({len(each.targets) for each in audits}) > 1:
        raise InputError(f"The sets keep different rows. {_SAME_SAMPLES}")
    ordered = next((each for each in audits if len(each.later)), own)
    later = ordered.later
    counted = reduce(np.intersect1d, (np.r_[each.trained, each.later] for each in audits))
    findings = list(own.findings)
    for each in audits:
        kinds = {finding.kind for finding in findings}
        findings += [f for f in each.findings if f.is_about_rows and f.kind not in kinds]
    if own.policy.drop_duplicates:
        # Rows that only a coarse set cannot tell apart are no duplicates.
        finest = min(audits, key=lambda each: each.duplicates)
        counted = np.r_[finest.trained, finest.later]
        findings = [each for each in findings if each.kind != "copies"]
        findings += [each for each in finest.findings if each.kind == "copies"]
    marks = next((each.rows.at_random for each in audits if each.rows.at_random is not None), None)
    return replace(
        own,
        rows=replace(own.rows, at_random=marks),
        groups=next((each.groups for each in audits if each.groups is not None), None),
        trained=np.setdiff1d(counted, later),
        later=np.intersect1d(counted, later),
        tested=reduce(np.intersect1d, (each.tested for each in audits)),
        drift=own.drift or ordered.drift,
        findings=tuple(findings),
    )


def _require_same(noun: str, columns: dict[str, Any]) -> None:
    for (first, reference), (name, values) in pairwise(columns.items()):
        if len(values) != len(reference):
            raise InputError(
                f"{first} has {len(reference):,} rows with a {noun}, but {name} has "
                f"{len(values):,}. {_SAME_SAMPLES}"
            )
        pairs = zip(reference.tolist(), values.tolist(), strict=True)
        for number, (one, other) in enumerate(pairs, start=1):
            if not _is_same(one, other):
                raise InputError(
                    f"{noun.capitalize()} {number:,} is {one!r} in {first}, but {other!r} in "
                    f"{name}. {_SAME_SAMPLES}"
                )


def _is_same(one: object, other: object) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        # One file may hold the labels in single precision.
        return abs(one - other) <= 1e-6 * abs(one)
    return one == other
