"""From audited rows to the problem that is solved: the model, its input and its metric."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from curvecast.arrays import Floats, Indices, Mask, numbered
from curvecast.checks import as_array
from curvecast.data.audit.state import FEWEST_SCORED, Audit
from curvecast.data.dataset import Dataset
from curvecast.data.dense import can_stream
from curvecast.data.leading_axes import Penalty
from curvecast.data.preparation import with_features, with_sparse_features
from curvecast.data.rows import rows_of
from curvecast.errors import InputError
from curvecast.forecasting.options import Options
from curvecast.forecasting.steps import Inputs, transformed
from curvecast.inside.ridge import SpectralRidge
from curvecast.learners.estimators import as_estimator
from curvecast.learners.learner import Learner, as_class_weight, learner_for
from curvecast.learners.losses import LOSSES
from curvecast.learners.named import named_model
from curvecast.metrics.metric import Metric
from curvecast.metrics.table import as_metric, require_lower_is_better
from curvecast.numerics.device import as_device
from curvecast.numerics.principal import principal_axes
from curvecast.problem import Problem

_MOST_DENSE_SIDE = 3000
_SAMPLED_VALUES = 25_000_000
_LEAST_SAMPLED = 50_000


def problem_of(audit: Audit, options: Options) -> Problem:
    data = _labelled(audit)
    learner = _learner(data, options)
    metric = _metric(data, options, learner)
    is_linear = learner.estimator is None
    steps, inputs = transformed(_inputs(audit), audit, options, learner.estimator)
    data = replace(data, steps=steps, given=inputs.X)
    if data.test is not None:
        data = replace(data, test=replace(data.test, given=inputs.test))
    is_softmax = is_linear and data.task.has_many_classes and not learner.loss.quadratic
    if is_softmax and can_stream(inputs.X) and data.groups is None:
        data = _sample_that_fits(data, options["seed"])
    if is_linear:
        if _stays_sparse(inputs.X, learner, options):
            data = with_sparse_features(data)
        else:
            penalty = _ridge_penalty(data, learner, options["lam"])
            data = with_features(data, data.given, kernel=options["kernel"], penalty=penalty)
    has_threshold = is_linear and len(data.task.classes) == 2 and metric.of_counts is not None
    return Problem(
        data,
        learner,
        metric,
        method=options["method"],
        seed=options["seed"],
        device=as_device(options["device"]),
        n_jobs=options["n_jobs"],
        tunes_threshold=has_threshold and not audit.policy.has_own_lam,
    )


def _sample_that_fits(data: Dataset, seed: int) -> Dataset:
    """Softmax is fitted in memory. Past so many rows, its curve has little left to do."""
    count = max(_SAMPLED_VALUES // data.given.shape[1], _LEAST_SAMPLED)
    if count >= len(data):
        return data
    rows = np.random.default_rng(seed).choice(len(data), count, replace=False)
    of_each_class = np.unique(data.task.codes_of(data.targets), return_index=True)[1]
    sample = data.only(np.union1d(rows, of_each_class))
    return replace(sample, given=as_array("X", sample.given), unused=len(data) - len(sample))


def _ridge_penalty(data: Dataset, learner: Learner, lam: Any) -> Penalty | None:
    """None where a penalty may weigh far less than it does in ridge regression."""
    is_weighted = data.sample_weight is not None or learner.class_weight is not None
    if is_weighted or not (learner.loss.quadratic or data.task.is_classification):
        return None
    return partial(_best_ridge_penalty, data) if isinstance(lam, str) else float(np.min(lam))


def _best_ridge_penalty(data: Dataset, features: Floats) -> float:
    targets = data.targets - data.targets.mean(axis=0)
    ridge = SpectralRidge.of(
        principal_axes(features, targets, centre=True), targets, intercept=True
    )
    return float(ridge.best_penalties(np.array([len(data) * 1.0]))[0])


def _stays_sparse(X: Any, learner: Learner, options: Options) -> bool:
    """Whether real fits to the sparse rows are lighter than the equations on dense ones."""
    has_sparse_fit = learner.loss in (LOSSES["logistic"], LOSSES["square"]) and not learner.l1
    is_free = options["method"] in ("auto", "resampled") and options["kernel"] is None
    return sparse.issparse(X) and min(X.shape) > _MOST_DENSE_SIDE and has_sparse_fit and is_free


def _labelled(audit: Audit) -> Dataset:
    """All but the features."""
    task = audit.task
    test = None
    if len(audit.later):
        test = Dataset(task=task, targets=audit.targets[audit.later])
    elif audit.test_targets is not None and len(audit.tested):
        test = Dataset(task=task, targets=audit.test_targets[audit.tested])
    if whole := audit.streamed:
        weight = whole.sample_weight
        return Dataset(task=whole.task, targets=whole.targets, sample_weight=weight, test=test)
    weight = audit.rows.sample_weight
    groups = audit.groups
    return Dataset(
        task=task,
        targets=audit.targets[audit.trained],
        sample_weight=None if weight is None else weight[audit.trained],
        groups=None if groups is None else numbered(groups[audit.trained]),
        at_random=_at_random(audit),
        test=test,
        later=len(audit.later),
        drift=audit.drift,
    )


def _at_random(audit: Audit) -> Mask | None:
    if audit.rows.at_random is None or (mask := audit.rows.at_random[audit.trained]).all():
        return None
    if not can_score(audit.targets[audit.trained[mask]]):
        raise InputError(
            f"at_random marks {mask.sum():,} of the {len(mask):,} labelled rows as random. Scoring "
            f"a model takes {FEWEST_SCORED}, not all with one label. Label more rows at random."
        )
    return mask


def can_score(targets: Floats) -> bool:
    return len(targets) >= FEWEST_SCORED and bool(np.ptp(targets, axis=0).any())


def _inputs(audit: Audit) -> Inputs:
    rows = audit.rows

    def chosen(X: Any, positions: Indices, count: int) -> Any:
        X = X if len(positions) == count else rows_of(X, positions)
        if audit.policy.is_gram and len(audit.trained) < len(audit.targets):
            return np.asarray(X)[:, audit.trained]
        return X

    test = None
    if len(audit.later):
        test = chosen(rows.X, audit.later, len(audit.targets))
    elif audit.test_targets is not None and len(audit.tested):
        test = chosen(rows.test[0], audit.tested, len(audit.test_targets))
    X = chosen(rows.X, audit.trained, len(audit.targets))
    return Inputs(X, test)


def _learner(data: Dataset, options: Options) -> Learner:
    estimator = options["estimator"]
    if estimator is None:
        loss = options["loss"]
        if loss == "auto" and data.task.has_many_classes and options["method"] == "rowwise":
            loss = "square"  # The equations do not cover softmax.
        return learner_for(
            data.task,
            loss=loss,
            intercept=options["intercept"],
            l1=options["l1"],
            class_weight=options["class_weight"],
        )
    if isinstance(estimator, str):
        estimator = as_estimator(named_model(estimator, data.task, data.targets), options["seed"])
    return Learner(
        LOSSES["logistic" if hasattr(estimator, "predict_proba") else "square"],
        intercept=True,
        class_weight=as_class_weight(options["class_weight"], data.task),
        estimator=estimator,
    )


def _metric(data: Dataset, options: Options, learner: Learner) -> Metric:
    targets = data.scored_targets
    if options["scoring"] is not None:
        from curvecast.metrics.scoring import as_scored_metric

        metric = as_scored_metric(options["scoring"], data.task, learner.loss, targets)
    else:
        variance = float(targets.var(axis=0).mean())
        metric = as_metric(options["metric"], data.task, learner.loss, variance)
        if callable(options["metric"]):
            require_lower_is_better(metric, targets)
    if metric.needs_scores and not learner.gives_scores:
        raise InputError(f"{metric.name} needs scores, but {learner.name} only predicts classes.")
    if data.test is not None and np.isnan(metric.baseline(data.task, targets)):
        raise InputError(f"{metric.name} is not defined on the scored rows. Do they lack a class?")
    return metric
