"""One pilot's curve at any size: the choice of method, the band and the cautions."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import Floats, Progress
from curvecast.checks import as_choice, as_count
from curvecast.empirical import cautions
from curvecast.empirical.beyond.extrapolator import Extrapolator
from curvecast.empirical.estimate import Estimate
from curvecast.empirical.pilot import Pilot
from curvecast.empirical.rowwise.budget import memory_needed
from curvecast.empirical.rowwise.tuning import TunedRowwise
from curvecast.empirical.spectral_estimator import TOLERABLE_STRAIN, Spectral
from curvecast.empirical.unlabelled import pool
from curvecast.errors import InputError, warn
from curvecast.model.losses import Loss
from curvecast.model.metrics import MetricArgument
from curvecast.model.problem import Problem, as_problem
from curvecast.resources import free_memory
from curvecast.results.curve import Curve, warn_of_failures

_NEGLIGIBLE_STRAIN = 0.01


class Forecaster:
    def __init__(
        self, problem: Problem, pooled: NDArray[Any] | None, method: str, seed: int
    ) -> None:
        """`pooled` holds the pilot's rows, and then unlabelled ones."""
        self._method = as_choice("method", method, ["auto", "spectral", "rowwise"])
        self._seed, self._pooled, self.problem = as_count("seed", seed, minimum=0), pooled, problem
        if not problem.is_ridge:
            if self._method == "spectral":
                raise InputError(
                    "The spectral method covers regression with the square loss, and the metrics "
                    'mse and relative_mse. Leave method out, or use "rowwise".'
                )
            self._method = "rowwise"
        self.pilot = Pilot.of(problem)
        cautions.warn_of_twins(problem.data, self.pilot.prints)
        self._inside: Spectral | TunedRowwise | None = None

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        *,
        task: str = "auto",
        loss: str | Loss = "auto",
        intercept: bool = True,
        metric: MetricArgument = "auto",
        unlabelled: Any = None,
        kernel: str | None = None,
        method: str = "auto",
        seed: int = 0,
        device: str | None = None,
        **unknown: Any,
    ) -> Self:
        if unknown:
            raise TypeError(f"{next(iter(unknown))!r} is not an option of a forecast.")
        problem = as_problem(
            X,
            y,
            task=task,
            loss=loss,
            metric=metric,
            intercept=intercept,
            kernel=kernel,
            device=device,
            lazy=True,
        )
        return cls(problem, pool(X, unlabelled, kernel), method, seed)

    def estimates(
        self, n: Floats, lam: Floats | None, progress: Progress | None = None
    ) -> list[Estimate]:
        """The first call settles the method."""
        if lam is not None and not lam.all() and not self.problem.loss.quadratic:
            raise InputError(
                f"With lam=0 the {self.problem.loss.name} loss has no unique minimum on rows that "
                "it can separate or fit exactly. Use a small positive lam."
            )
        inside = self._inside = self._inside or self._choose(np.minimum(n, len(self.pilot)), lam)
        found: dict[int, Estimate] = {}
        (within,), (beyond,) = (
            np.nonzero(n <= inside.largest_size),
            np.nonzero(n > inside.largest_size),
        )
        with np.errstate(all="ignore"):
            within = within[np.argsort(n[within], kind="stable")]
            for batch in filter(len, [within, beyond]):
                source = self._extrapolator if batch is beyond else inside
                estimates = source.estimates(n[batch], None if lam is None else lam[batch])
                for index, estimate in zip(batch.tolist(), estimates, strict=True):
                    found[index] = estimate
                    if progress:
                        progress(len(found), len(n))
            doubts = self._peak_noise(n, lam)
        return [found[index].blurred(doubt) for index, doubt in enumerate(doubts)]

    def peaks(self, lam: ArrayLike | str) -> list[int]:
        """Where one fixed penalty may leave a peak: as many rows as features."""
        if isinstance(lam, str) or np.size(lam) > 1:
            return []
        pilot, dimension = self.pilot, self.problem.data.dimension
        features = pilot.rank if pilot.rank < len(pilot) - 1 else max(dimension, pilot.rank)
        return [int(features) + self.problem.intercept] if np.isfinite(features) else []

    def bands(self, n: Floats, estimates: list[Estimate]) -> tuple[Floats, Floats]:
        data, metric = self.problem.data, self.problem.metric
        pairs = zip(np.minimum(n, len(data)), estimates, strict=True)
        low, high = np.array([each.band(size, skewed=not metric.rate) for size, each in pairs]).T
        if not metric.rate:
            return low, high
        # A pilot without a mistake still allows three in as many rows.
        rows = len(data) if metric.separable else 2 * data.class_counts.min()
        return low, np.clip(high, min(3 / rows, 1), 1)

    def curve(self, n: NDArray[np.int64], estimates: list[Estimate]) -> Curve:
        problem, (low, high) = self.problem, self.bands(n * 1.0, estimates)
        lam, test_error, train_error = np.array([each[:3] for each in estimates]).T
        cautions.warn_of_scarce_classes(problem, n)
        cautions.warn_of_long_reach(problem.data, n)
        if n.max() > len(problem.data) and self._extrapolator.belief < 0.5:
            warn(
                "The pilot shows no clear sign that the labels can be learnt from these features, "
                "so beyond it the forecast stays near the baseline."
            )
        curve = Curve(
            task=problem.data.task,
            loss=problem.loss.name,
            metric=problem.metric.name,
            baseline=problem.baseline,
            method=self._inside.name if self._inside else self._method,
            n=n,
            lam=lam,
            test_error=test_error,
            low=low,
            high=high,
            train_error=train_error,
            extrapolated=n > len(problem.data),
            converged=~np.isnan(test_error),
        )
        return warn_of_failures(curve, "A larger lam, or a larger size, is better conditioned.")

    def _peak_noise(self, n: Floats, lam: Floats | None) -> Floats:
        if lam is None or not self.problem.loss.quadratic:
            return np.zeros(len(n))
        rows = len(self.pilot)
        noise = self.pilot.ridge.peak_noise(np.minimum(n, rows), lam) * np.minimum(rows / n, 1)
        # An error rate levels off at chance.
        return np.nan_to_num(noise) * (0.3 if self.problem.metric.rate else 1)

    def _choose(self, n: Floats, lam: Floats | None) -> Spectral | TunedRowwise:
        if self._method == "rowwise":
            return TunedRowwise(self.pilot, self._seed)
        spectral = Spectral(self.pilot)
        strain = spectral.strain(n, lam)
        strains = not strain.max() < _NEGLIGIBLE_STRAIN
        if self._method == "auto" and strains and memory_needed(self.pilot) < free_memory():
            return TunedRowwise(self.pilot, self._seed)
        if (strained := n[strain > TOLERABLE_STRAIN]).size:
            warn(
                "The rows have uneven leverage, so the spectral method is unreliable from "
                f'n = {strained.min():,.0f} to {strained.max():,.0f}. Use method="rowwise".'
            )
        return spectral

    @cached_property
    def _extrapolator(self) -> Extrapolator:
        assert self._inside
        return Extrapolator(self.pilot, self._inside, self._pooled)
