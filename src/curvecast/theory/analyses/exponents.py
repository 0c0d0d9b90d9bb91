"""How fast the error falls on a power-law spectrum."""

from curvecast.checks import as_number
from curvecast.errors import InputError


def decay_exponents(decay: float, target_decay: float) -> dict[str, float]:
    """For each regime, the β with which the error above the noise falls as n^−β.

    The arguments are those of `Spectrum.power_law`, with d far above n.
    """
    capacity = as_number("decay", decay)
    source = as_number("target_decay", target_decay) - 1
    if capacity <= 1 or source <= 0:
        raise InputError("decay and target_decay must be above 1, or the variances have no sum.")
    ridge = min(source, 2 * capacity)
    margin = min(source, capacity)
    return {
        "noiseless, lam=0": ridge,
        "noiseless, fixed lam": ridge / capacity,
        "noisy, lam=0": 0.0,
        "noisy, fixed lam": min(ridge, capacity - 1) / capacity,
        "noisy, best lam": ridge / (ridge + 1),
        "max-margin": margin / (2 + margin),
    }
