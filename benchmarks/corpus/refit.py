"""The constants that fit real training best, from all data sets or with one source left out.

The forecasts are made linear in the constants, so that a fit takes no further forecast. A fit that
moves a constant far is to be pasted into `Calibration`, and repeated.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from benchmarks.corpus.cases import Case
from benchmarks.corpus.outcomes import forecasts
from benchmarks.corpus.trials import Trial
from curvecast.beyond.calibration import CALIBRATION, Calibration
from curvecast.beyond.shape import blend_name

# Each constant that is fitted, with a round guess that it is drawn weakly towards.
_OF_CLASSES = {"theory_power": 1.0, "own_share": 0.4, "exact_own_share": 0.1}
_OF_REAL_LABELS = {"theory_power": 0.6, "own_share": 0.4}
_BLENDS = {
    "ridge": {"theory_power": 1.0},
    "other_regression": _OF_REAL_LABELS,
    "two_classes": _OF_CLASSES,
    "many_classes": _OF_CLASSES,
    "softmax": _OF_CLASSES,
    "classifier": _OF_CLASSES,
    "regressor": _OF_REAL_LABELS,
}
_CENTRE = {
    "exponent_mean": -0.25,
    "regression_tail_power": 3.0,
    "masking_rows": 20.0,
    "model_level_share": 0.5,
    "grouped_own_share": 0.3,
    "train_fall_steps": 2.0,
} | {f"{blend}.{name}": guess for blend, own in _BLENDS.items() for name, guess in own.items()}
_BAND = {
    "gap_misfit_share": 0.1,
    "small_pilot_rows": 5.0,
    "noise_kept": 0.9,
    "quiet_quantile": 0.2,
    "few_groups": 0.3,
    "penalty_misfit_share": 0.3,
} | {
    f"{blend}.{name}": guess
    for blend in _BLENDS
    for name, guess in (("hoped_own_share", 1.0), ("misfit_share", 0.3))
}
_GAIN = {"gain_noise_share": 0.3, "inside_fall_share": 0.15, "gain_shape_share": 1.0}
_GUESSES = _CENTRE | _BAND | _GAIN
NAMES = list(_GUESSES)

_STEP = 0.2
_BOUNDS = (-0.6, 1.0)
"""Of a constant's relative change, within which the forecasts are nearly linear in it."""
_PULL = 0.01
"""What a doubling from its guess costs a constant, in units of one data set's loss."""
_TAIL = 0.05
_SMOOTHING = 0.01
_LEAST_SHARE = 0.02
"""Of the truth: a band's lower edge counts as no lower."""
_GAUSSIAN_WEIGHT = {"centre": 0.2, "band": 1.0, "gain": 0.1}
_FURTHER_WEIGHT = 0.3
"""Half of the further wide sets are random features of narrow tables, which few people ship."""


def value_of(name: str, tuned: Calibration = CALIBRATION) -> float:
    return reduce(getattr, name.split("."), tuned)


def changed(changes: dict[str, float]) -> Calibration:
    """`changes` are relative."""
    tuned: Any = CALIBRATION
    for name, change in changes.items():
        value = value_of(name) * (1 + change)
        owner, _, field = name.rpartition(".")
        if owner:
            field, value = owner, replace(getattr(tuned, owner), **{field: value})
        tuned = replace(tuned, **{field: value})
    return tuned


def linearised(trial: Trial, case: Case, truths: dict[int, float]) -> np.ndarray:
    """(sizes, 6, 1 + constants): the forecasts as the loss sees them, and their slopes."""
    truth = np.array([*truths.values()])[:, None]

    def scaled(tuned: Calibration) -> np.ndarray:
        shares = forecasts(case, list(truths), trial.lam, tuned) / truth
        return np.c_[np.log(np.maximum(shares[:, :3], _LEAST_SHARE)), shares[:, 3:]]

    found = np.zeros((len(truths), 6, 1 + len(NAMES)))
    found[..., 0] = scaled(CALIBRATION)
    for index, name in enumerate(NAMES, 1):
        if _matters(name, trial, case):
            found[..., index] = (scaled(changed({name: _STEP})) - found[..., 0]) / _STEP
    return found


def fitted(points: pd.DataFrame, linear: np.ndarray) -> dict[str, float]:
    """The relative changes. The centre is fitted first, and each band around it."""
    is_usable = np.isfinite(linear[:, :3]).all(axis=(1, 2))
    gain = (points.true_gain / points.truth).to_numpy()
    has_gain = is_usable & np.isfinite(gain)
    is_beyond = (points.n > points.labelled).to_numpy()
    at_best_lam = points.lam.isna().to_numpy()
    stages = (
        ("centre", _CENTRE, is_usable & is_beyond & at_best_lam, {0: 0.5}, 0 * gain),
        ("band", _BAND, is_usable, {1: _TAIL, 2: 1 - _TAIL}, 0 * gain),
        ("gain", _GAIN, has_gain, {4: _TAIL, 5: 1 - _TAIL}, gain),
    )
    changes = np.zeros(len(NAMES))
    for stage, guesses, chosen, quantiles, truth in stages:
        free = [NAMES.index(name) for name in guesses]
        part = linear[chosen][:, list(quantiles)]
        misses = part[..., 0] + part[..., 1:] @ changes - np.nan_to_num(truth[chosen, None])
        weight = _weights(points[chosen], _GAUSSIAN_WEIGHT[stage])
        loss = _quantile_loss(misses, part[..., 1:][..., free], [*quantiles.values()], weight)
        changes[free] = _least(loss, guesses)
    return dict(zip(NAMES, changes.tolist(), strict=True))


def _matters(name: str, trial: Trial, case: Case) -> bool:
    if trial.lam is not None:  # Each such forecast solves the paper's equations, which is slow.
        return name == "penalty_misfit_share"
    if "." in name:
        return name.startswith(f"{blend_name(case.problem)}.")
    if "group" in name:
        return case.rows.groups is not None
    return name != "penalty_misfit_share"


def _weights(points: pd.DataFrame, of_gaussian: float) -> np.ndarray:
    """Each learner on each data set counts once, and k sets from one source as √k."""
    count = points.groupby(["data_set", "learner"]).n.transform("size")
    siblings = points.groupby("source").data_set.transform("nunique")
    of_kind = points.kind.map({"Gaussian": of_gaussian, "more": _FURTHER_WEIGHT}).fillna(1)
    return (of_kind / count / siblings**0.5).to_numpy()


def _quantile_loss(
    misses: np.ndarray, slopes: np.ndarray, quantiles: list[float], weight: np.ndarray
) -> Callable[[np.ndarray], tuple[float, np.ndarray]]:
    """The pinball loss and its gradient. It is least when the truth is below a share q of them."""
    tilt = 0.5 - np.array(quantiles)
    # A tail's loss is small, so it is scaled to weigh as much as the median's.
    scale = weight[:, None] * 2 / np.sqrt(1 - 4 * tilt**2)

    def loss(changes: np.ndarray) -> tuple[float, np.ndarray]:
        miss = misses + slopes @ changes
        size = np.hypot(miss, _SMOOTHING)
        gradient = np.tensordot(scale * (miss / size / 2 + tilt), slopes, 2)
        return float(np.sum(scale * (size / 2 + tilt * miss))), gradient

    return loss


def _least(
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]], guesses: dict[str, float]
) -> np.ndarray:
    ratios = np.array([value_of(name) / guess for name, guess in guesses.items()])

    def with_prior(changes: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(changes)
        doublings = np.log2(ratios * (1 + changes))
        pull = 2 * _PULL * doublings / (np.log(2) * (1 + changes))
        return value + _PULL * doublings @ doublings, gradient + pull

    return minimize(with_prior, np.zeros(len(ratios)), jac=True, bounds=[_BOUNDS] * len(ratios)).x
