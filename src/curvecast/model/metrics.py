"""Measures of performance. Lower is always better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy.special import ndtr

from curvecast.arrays import Floats
from curvecast.checks import as_choice
from curvecast.errors import InputError
from curvecast.model.losses import LOSSES, Loss

MetricArgument: TypeAlias = str | Callable[[Floats, Floats], Any]
_Costs: TypeAlias = Callable[[Floats, Floats, Floats], Floats]

_EQUAL_SAMPLES = 100_000


@dataclass(frozen=True)
class Metric:
    """A weighted mean of costs, over samples or over quadrature nodes.

    Those run along the weights' last axis. With many classes or outputs, a score is a vector.
    """

    name: str
    costs: _Costs
    """(label, score, weight) -> each sample's cost. Only class-wise measures need the weights."""
    rough: bool = False
    """Whether it may bend or jump anywhere, and depend on more than the residual or the margin."""
    separable: bool = False
    """Whether a sample's cost is its own affair, whatever the others are."""
    rate: bool = False
    """Whether it is a share of mistakes, between 0 and 1."""
    normal_costs: _Costs | None = None
    """(label, mean, variance) -> each sample's expected cost under a normal score, if known."""

    def __call__(self, label: Floats, score: Floats, weight: Floats | None = None) -> Floats:
        if weight is None:
            weight = np.full(len(label), 1 / len(label))
        return (weight * self.costs(label, score, weight)).sum(axis=-1)


def baseline(
    metric: Metric, label: Floats, target: Floats, weight: Floats, *, two_classes: bool
) -> float:
    """The metric of the best constant score. `target` is what scores are fitted to."""
    if two_classes:
        constants = [np.log(weight[label > 0].sum() / weight[label < 0].sum())]
    else:
        order = np.argsort(target, axis=0)
        middle = (np.cumsum(weight[order], axis=0) < 0.5 * weight.sum()).sum(axis=0, keepdims=True)
        median = np.take_along_axis(target, np.take_along_axis(order, middle, 0), 0)
        constants = [np.einsum("i,i...->...", weight, target), median]
    return min(float(metric(label, np.zeros_like(target) + each, weight)) for each in constants)


def as_metric(metric: MetricArgument, task: str, loss: Loss, label_variance: float) -> Metric:
    if callable(metric):
        return Metric(getattr(metric, "__name__", "metric"), _user_costs(metric), rough=True)
    tasks: dict[str, dict[str, _Costs]] = {
        "regression": {
            "mse": _residual_costs(np.square),
            "mae": _residual_costs(np.abs),
            "relative_mse": _residual_costs(lambda miss: miss**2 / label_variance),
        },
        "classification": {
            "error": _mistakes,
            "balanced_error": _balanced_mistakes,
            "auc_error": _misrankings,
            "log_loss": lambda label, score, _: np.logaddexp(0, -label * score),
        },
    }
    name = as_choice("metric", metric, ["auto", *tasks["classification"], *tasks["regression"]])
    if name == "auto":
        name = next(iter(tasks[task]))
    if name not in tasks[task]:
        raise InputError(
            f"The metric {name} does not apply to {task}. Choose from: {', '.join(tasks[task])}."
        )
    if name == "log_loss" and loss != LOSSES["logistic"]:
        raise InputError(
            f"The metric log_loss needs scores that are log-odds, which the {loss.name} loss does "
            'not give. Use loss="logistic", or another metric.'
        )
    closed_forms: dict[str, _Costs] = {
        "mse": partial(_normal_squares, 1.0),
        "relative_mse": partial(_normal_squares, label_variance),
        "error": _normal_mistakes,
    }
    return Metric(
        name,
        tasks[task][name],
        rough=name == "auc_error",
        separable=name not in ("auc_error", "balanced_error"),
        rate=name.endswith("error"),
        normal_costs=closed_forms.get(name),
    )


def _normal_squares(unit: float, label: Floats, mean: Floats, variance: Floats) -> Floats:
    return (((label - mean) ** 2).reshape(len(label), -1).mean(axis=1) + variance) / unit


def _normal_mistakes(label: Floats, mean: Floats, variance: Floats) -> Floats:
    return ndtr(-label * mean / np.sqrt(variance + 1e-300))


def _residual_costs(cost: Callable[[Floats], Floats]) -> _Costs:
    def costs(label: Floats, score: Floats, weight: Floats) -> Floats:
        each = cost(label - score)
        return each.mean(axis=-1) if each.ndim > weight.ndim else each

    return costs


def _mistakes(label: Floats, score: Floats, weight: Floats) -> Floats:
    if score.ndim > label.ndim:
        return 1.0 * (score.argmax(axis=-1) != label)
    return (1 - np.sign(label * score)) / 2  # A score of zero is a coin toss.


def _balanced_mistakes(label: Floats, score: Floats, weight: Floats) -> Floats:
    if score.ndim > label.ndim:
        shares = np.bincount(codes := label.astype(int), weight)
        return _mistakes(label, score, weight) / (np.count_nonzero(shares) * shares[codes])
    return _mistakes(label, score, weight) / (2 * _class_share(label, weight))


def _class_share(label: Floats, weight: Floats) -> Floats:
    """NaN if a class is absent, since a comparison between the two then has no meaning."""
    ups, downs = ((weight * side).sum(axis=-1, keepdims=True) for side in (label > 0, label < 0))
    return np.where(ups * downs > 0, np.where(label > 0, ups, downs), np.nan)


def _misrankings(label: Floats, score: Floats, weight: Floats) -> Floats:
    """The share of the other class that is ranked on the wrong side of each sample."""
    if score.ndim > label.ndim:  # Each class against the rest.
        present = np.unique(label).astype(int)
        sides = [_misrankings(2.0 * (label == k) - 1, score[:, k], weight) for k in present]
        return np.mean(sides, axis=0)
    share = _class_share(label, weight)
    wrong = np.empty(score.shape)
    for row in np.ndindex(score.shape[:-1]):
        level = np.unique(score[row], return_inverse=True)[1]
        positive, within_class = label[row] > 0, weight[row] / share[row]
        ups, downs = (np.bincount(level, within_class * side) for side in (positive, ~positive))
        ups_below = np.cumsum(ups) - ups / 2
        downs_above = np.cumsum(downs[::-1])[::-1] - downs / 2
        wrong[row] = np.where(positive, downs_above[level], ups_below[level])
    return np.where(np.isnan(score), np.nan, wrong / (2 * share))


def _user_costs(function: Callable[[Floats, Floats], Any]) -> _Costs:
    """The function returns a cost for each sample, or one number for them all."""

    def costs(label: Floats, score: Floats, weight: Floats) -> Floats:
        result = np.full(weight.shape, np.nan)
        for row in np.ndindex(weight.shape[:-1]):
            if not np.isfinite(score[row]).all():
                continue
            value = np.asarray(function(label[row], score[row]), dtype=float)
            if value.shape not in ((), weight[row].shape):
                raise InputError(
                    f"metric must return one number, or one for each of {len(label[row])} "
                    f"samples, but it returned the shape {value.shape}."
                )
            if value.ndim == 0 and np.ptp(weight[row]) > 0:
                # It cannot take weights, so repeat each sample in proportion to its own.
                marks = (np.arange(_EQUAL_SAMPLES) + 0.5) / _EQUAL_SAMPLES * weight[row].sum()
                picks = np.searchsorted(np.cumsum(weight[row]), marks)
                value = function(label[row][picks], score[row][picks])
            result[row] = value
        return result

    return costs
