"""The constants that fit real training best, from all data sets or with one source left out.

It is Gauss and Newton's method, in the constants' logarithms. Each step makes the forecasts with
the package's own code, and their slopes by finite differences.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import pandas as pd
from scipy.optimize import minimize

from benchmarks.corpus.outcomes import Outcome
from curvecast.beyond.calibration import Calibration

Constants = dict[str, float]

GUESSES: Constants = (
    pd.json_normalize(json.loads(Path(__file__).with_name("guesses.json").read_text()))
    .iloc[0]
    .to_dict()
)
"""Round numbers. The fit starts from them, and is drawn weakly towards them."""
_OF_THE_BAND = ("misfit", "small_pilot", "wander")
_STEPS = 3
_DIFFERENCE = 0.1
_LONGEST_STEP = 0.3
_PULL = 0.05
"""What a doubling from its guess costs a constant, in units of one data set's loss."""
_TAIL = 0.05
_SMOOTHING = 0.01
_LEAST_SHARE = 0.02
"""Of the truth: a band's lower edge counts as no lower."""
_WEIGHTS = {"Gaussian": 0.5, "more": 0.6}
"""The first kind is made up, and the second has several tasks on the same rows."""

_WORK: list[Callable[[], np.ndarray]] = []


@dataclass(frozen=True)
class Fit:
    constants: Constants
    points: pd.DataFrame
    linear: np.ndarray
    """(points, 6, 1 + constants): the forecasts as the loss sees them, and their slopes."""

    @classmethod
    def of(cls, outcomes: list[Outcome]) -> Self:
        points = pd.DataFrame([point for each in outcomes for point in each.points])
        constants = GUESSES
        for step in range(_STEPS + 1):
            fit = cls(constants, points, _linearised(outcomes, constants))
            if step < _STEPS:
                constants = {name: float(f"{value:.3g}") for name, value in fit.without("").items()}
        return fit

    def without(self, source: str) -> Constants:
        """One more step, on the other sources. The centre moves first, and each band around it."""
        points = self.points
        is_usable = np.isfinite(self.linear[:, :3]).all(axis=(1, 2)) & (points.source != source)
        is_ahead = (points.n > points.labelled) & points.lam.isna()
        gain = (points.true_gain / points.truth).to_numpy()
        stages = {
            "centre": (is_usable & is_ahead, {0: 0.5}, np.zeros(len(points))),
            "band": (is_usable, {1: _TAIL, 2: 1 - _TAIL}, np.zeros(len(points))),
            "gain": (is_usable & np.isfinite(gain), {4: _TAIL, 5: 1 - _TAIL}, gain),
        }
        moves = np.zeros(len(GUESSES))
        strays = np.log([self.constants[name] / guess for name, guess in GUESSES.items()])
        for stage, (chosen, quantiles, truth) in stages.items():
            free = [place for place, name in enumerate(GUESSES) if _stage_of(name) == stage]
            part = self.linear[chosen][:, list(quantiles)]
            misses = part[..., 0] + part[..., 1:] @ moves - truth[chosen, None]
            slopes = part[..., 1:][..., free]
            loss = _quantile_loss(misses, slopes, [*quantiles.values()], _weights(points[chosen]))
            moves[free] = _least(loss, strays[free])
        return _moved(self.constants, dict(zip(GUESSES, moves, strict=True)))


def calibration(constants: Constants) -> Calibration:
    return msgspec.json.decode(as_json(constants), type=Calibration)


def as_json(constants: Constants) -> str:
    nested: dict[str, Any] = {}
    for name, value in constants.items():
        owner, _, field = name.rpartition(".")
        (nested.setdefault(owner, {}) if owner else nested)[field] = float(value)
    return json.dumps(nested, indent=2) + "\n"


def _moved(constants: Constants, moves: dict[str, float]) -> Constants:
    return {name: value * np.exp(moves.get(name, 0)) for name, value in constants.items()}


def _stage_of(name: str) -> str:
    if name.startswith("gain"):
        return "gain"
    return "band" if any(word in name for word in _OF_THE_BAND) else "centre"


def _linearised(outcomes: list[Outcome], constants: Constants) -> np.ndarray:
    """In two forked processes, which see the outcomes without a copy."""
    moved = {name: calibration(_moved(constants, {name: _DIFFERENCE})) for name in GUESSES}
    _WORK[:] = [partial(_linear, each, calibration(constants), moved) for each in outcomes]
    with get_context("fork").Pool(2) as pool:
        return np.concatenate(pool.map(_work_at, range(len(outcomes)), chunksize=20))


def _work_at(place: int) -> np.ndarray:
    return _WORK[place]()


def _linear(outcome: Outcome, tuned: Calibration, moved: dict[str, Calibration]) -> np.ndarray:
    truth = np.array([[point.truth] for point in outcome.points])

    def scaled(own: Calibration) -> np.ndarray:
        shares = outcome.forecasts(own) / truth
        return np.c_[np.log(np.maximum(shares[:, :3], _LEAST_SHARE)), shares[:, 3:]]

    found = np.zeros((len(truth), 6, 1 + len(GUESSES)))
    found[..., 0] = scaled(tuned)
    for index, name in enumerate(GUESSES, 1):
        if _matters(name, outcome):
            found[..., index] = (scaled(moved[name]) - found[..., 0]) / _DIFFERENCE
    return found


def _matters(name: str, outcome: Outcome) -> bool:
    if np.isfinite(outcome.points[0].lam):  # Each such forecast solves the paper's equations.
        return name == "penalty_misfit_share"
    if "." in name or outcome.part == "scores":
        return name.startswith(f"{outcome.part}.")
    if name.startswith("gain"):
        return np.isfinite(outcome.points[-1].true_gain)
    return name != "penalty_misfit_share"


def _weights(points: pd.DataFrame) -> np.ndarray:
    """Each learner on each data set counts once, and k sets from one source as √k."""
    count = points.groupby(["data_set", "learner"]).n.transform("size")
    siblings = points.groupby("source").data_set.transform("nunique")
    return (points.kind.map(_WEIGHTS).fillna(1) / count / siblings**0.5).to_numpy()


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
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]], strays: np.ndarray
) -> np.ndarray:
    """`strays` are the logarithms of the constants over their guesses."""

    def with_prior(moves: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(moves)
        doublings = (strays + moves) / np.log(2)
        return value + _PULL * doublings @ doublings, gradient + 2 * _PULL * doublings / np.log(2)

    bounds = [(-_LONGEST_STEP, _LONGEST_STEP)] * len(strays)
    return minimize(with_prior, np.zeros(len(strays)), jac=True, bounds=bounds).x
