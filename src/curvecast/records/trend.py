"""A curve between its sizes, and the gain from one size to another."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.checks import as_number
from curvecast.errors import InputError
from curvecast.records.tabular import Columns

BAND_DEVIATIONS = 1.645
"""A 90% band reaches this many standard deviations to each side."""


class Gain(NamedTuple):
    """The fall in test error, with its 90% band."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Trend:
    """The arrays have an entry for each size, and the sizes rise."""

    n: Floats
    lam: Floats
    error: Floats
    steeper: Floats
    """Its rise between two sizes is the deviation by which the log error may fall further."""
    flatter: Floats
    """Its rise between two sizes is the deviation by which the log error may fall less."""
    noise: float
    """The relative deviation of the curve's level, which scales a gain too."""
    threshold: Floats | None = None

    @classmethod
    def of_columns(cls, columns: Columns) -> Self:
        """For a curve that has no other. Its sizes' errors are taken to be independent."""
        n, first = np.unique(columns["n"], return_index=True)
        error = columns["test_error"][first]
        spread = np.zeros(len(n))
        if "high" in columns:
            spread = (columns["high"] - columns["low"])[first] / (2 * BAND_DEVIATIONS)
        elif "standard_error" in columns:
            spread = columns["standard_error"][first]
        relative = np.nan_to_num(spread / (np.abs(error) + TINY))
        steps = np.r_[0, np.cumsum(np.hypot(relative[1:], relative[:-1]))]
        lam = columns["lam"][first]
        return cls(
            n=n * 1.0,
            lam=lam,
            error=error,
            steeper=steps,
            flatter=steps,
            noise=0.0,
            threshold=columns["threshold"][first] if "threshold" in columns else None,
        )

    def gain(self, n_from: float, n_to: float) -> Gain:
        n_from = self.checked_size("n_from", n_from)
        n_to = self.checked_size("n_to", n_to)
        if n_to < n_from:
            value, low, high = self.gain(n_to, n_from)
            return Gain(-value, -high, -low)
        after = self.error_at(n_to)
        value = self.error_at(n_from) - after
        steeper, flatter = (
            BAND_DEVIATIONS * abs(self._at(each, n_to) - self._at(each, n_from))
            for each in (self.steeper, self.flatter)
        )
        level = BAND_DEVIATIONS * self.noise
        above = np.hypot(after * np.expm1(-steeper), value * np.expm1(level))
        below = np.hypot(after * np.expm1(flatter), value * np.expm1(-level))
        return Gain(value, value - float(below), value + float(above))

    def error_at(self, n: float) -> float:
        return self._along_power_law(self.error, n)

    def lam_at(self, n: float) -> float:
        return self._along_power_law(self.lam, n)

    def threshold_at(self, n: float) -> float | None:
        return None if self.threshold is None else self._at(self.threshold, n)

    def checked_size(self, name: str, n: float) -> float:
        n = as_number(name, n, minimum=1)
        if not self.n[0] <= n <= self.n[-1]:
            raise InputError(
                f"{name} is {n:,.0f}, but this curve runs from {self.n[0]:,.0f} to "
                f"{self.n[-1]:,.0f}. Make it again, with that among its sizes."
            )
        return n

    def _along_power_law(self, values: Floats, n: float) -> float:
        right = int(np.searchsorted(self.n, n))
        if self.n[right] == n or values[right] == values[right - 1]:
            return float(values[right])
        if not values[right - 1 : right + 1].min() > 0:
            return self._at(values, n)
        with np.errstate(all="ignore"):
            return float(np.exp(self._at(np.log(values), n)))

    def _at(self, values: Floats, n: float) -> float:
        return float(np.interp(np.log(n), np.log(self.n), values))
