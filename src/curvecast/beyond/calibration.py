"""The constants of a forecast that are fitted to real training.

`python -m benchmarks.corpus --write` makes calibration.json, which is not to be edited by hand.
A deviation is a standard deviation of the logarithm of the error.
"""

from dataclasses import dataclass
from importlib.resources import files

import msgspec


@dataclass(frozen=True, kw_only=True)
class Blend:
    """How one kind of learner's fall in log error is made up. A part that does not pay is zero."""

    theory_share: float = 0.0
    """Multiplies the fall of the Gaussian model."""
    own_share: float = 0.0
    """Multiplies the fall along the learner's own last slope."""
    quiet_share: float = 0.0
    """Is added to `own_share` where few columns fit the training rows exactly."""
    gap_share: float = 0.0
    """Multiplies the fall of an error that nears its training error at a usual pace."""
    misfit_below: float
    """The deviation below the forecast, as a share of its fall."""
    misfit_above: float
    """The deviation above the forecast, as a share of its fall."""


@dataclass(frozen=True, kw_only=True)
class ScorePrior:
    """What is expected of a curve whose points were measured elsewhere."""

    recency_power: float
    """A point's weight is its size to this power."""
    usual_power: float
    """The median power of n with which the error nears its floor."""
    power_spread: float
    """The standard deviation of the logarithm of that power."""
    floor_spread: float
    """The standard deviation of the logarithm of the error's share that lies above its floor."""
    wander_below: float
    """The deviation below the law, a decade ahead, where the log error has fallen by 1."""
    wander_above: float
    """The deviation above the law, a decade ahead, where the log error has fallen by 1."""


@dataclass(frozen=True, kw_only=True)
class Calibration:
    ridge: Blend
    other_regression: Blend
    two_classes: Blend
    many_classes: Blend
    classifier: Blend
    regressor: Blend
    scores: ScorePrior

    train_fall_steps: float
    """For how many more doublings a training error that falls is taken to go on falling."""
    trusted_noise: float
    """The pilot's relative noise at which the learner's own slope counts half."""
    pace_fading: float
    """The power of the size with which an estimator's own pace fades."""
    pace_leeway: float
    """For quantities, the theory's fall is at most this multiple of the learner's own."""

    gap_misfit_share: float
    """A further deviation far ahead, as a share of the relative gap to the training error."""
    quiet_misfit_share: float
    """A further deviation, as a share of the fall that is owed to an exact fit."""
    small_pilot_rows: float
    """Over the pilot's size, it is a further deviation for each decade ahead."""
    penalty_misfit_share: float
    """The deviation of a fixed penalty's harm, as a share of that harm."""

    gain_noise_share: float
    """The deviation of a gain from the pilot on, over the pilot's relative noise."""
    gain_shape_share: float
    """The share of the forecast's deviation beyond the pilot that a gain bears."""


CALIBRATION = msgspec.json.decode(
    files("curvecast.beyond").joinpath("calibration.json").read_bytes(), type=Calibration
)
