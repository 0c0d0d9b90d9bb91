"""What a fixed penalty costs beyond the pilot, next to the best one."""

import warnings
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from curvecast.arrays import TINY, Floats
from curvecast.beyond.posterior import Posterior
from curvecast.errors import ConvergenceWarning
from curvecast.numerics.quadrature import normal_density
from curvecast.problem import Problem
from curvecast.results.curve import Curve
from curvecast.theory.solve import solve

_MOST_ROWS_A_FEATURE = 3000
_BALANCED_SHARE = 0.45
_MOST_PREDICTABLE = 0.98
"""The largest share of a sign teacher's field that is taken to be linear in the features."""
_NEAR_BEST = np.geomspace(0.01, 30, 8)
"""Multiples of a guess at the best lam. The error is flat around its least, so a few will do."""


class PenaltyModel:
    """The paper's equations on the posterior's mean model, for the problem's own loss."""

    def __init__(self, problem: Problem, posterior: Posterior) -> None:
        self._problem = problem
        self._model, self._noise = posterior.mean_model()

    def ridge(self, n: Floats, lam: Floats) -> Curve:
        return self._solved(n, lam, noise=self._noise)

    def worsened(self, least: Floats, n: Floats, lam: Floats, near_best: Floats) -> Floats:
        """The errors at `lam`, from the least ones at the same sizes."""
        metric = self._problem.metric
        options: dict[str, Any] = {"loss": self._problem.learner.loss, "noise": self._noise}
        if not metric.rough:
            options["metric"] = metric.name.removeprefix("label_")
        if self._problem.task.is_classification:
            options |= self._sign_teacher()
        tried = np.c_[lam, np.outer(near_best, _NEAR_BEST)]
        solved = self._solved(np.repeat(n, tried.shape[1]), tried.ravel(), **options)
        errors = solved.test_error.reshape(tried.shape)
        fixed, best = errors[:, 0], np.fmin.reduce(errors, axis=1)
        if metric.is_rate:
            return self._worsened_rate(least, fixed, best)
        return least * np.maximum(fixed / best, 1)

    def _worsened_rate(self, least: Floats, fixed: Floats, best: Floats) -> Floats:
        """The model's way from its best error to the majority's, and on to a guess's, is laid
        over the pilot's. Both are on a normal scale, where a guess is at zero.
        """
        metric = self._problem.metric
        guess = 0.5 if metric.rough else 1 - 1 / len(self._problem.task.classes)
        majority = ndtri(0.5 if metric.is_balanced else self._rare_share)
        pilot_starts = ndtri(np.clip(least / (2 * guess), TINY, 0.999))
        model_starts = np.minimum(ndtri(best), 0)
        laid = []
        for at, model, pilot in zip(ndtri(fixed), model_starts, pilot_starts, strict=True):
            model_way = [model, max(model, majority) + 1e-9, 1e-8]
            pilot_way = [pilot, max(pilot, majority), max(pilot, 0)]
            laid.append(np.interp(at, model_way, pilot_way))
        return 2 * guess * ndtr(laid)

    @property
    def _rare_share(self) -> float:
        data = self._problem.data
        if len(data.task.classes) != 2 or self._problem.metric.rough:
            return 0.5
        share = data.class_counts.min() / len(data)
        return 0.5 if share > _BALANCED_SHARE else share

    def _sign_teacher(self) -> dict[str, Any]:
        """One whose labels are as unbalanced as the pilot's, and as predictable by a line."""
        rare = self._rare_share
        rho = self._model.rho
        cut = -ndtri(rare)
        explained = rho / (rho + self._noise)
        noiseless_explained = float(normal_density(cut)) ** 2 / (rare * (1 - rare))
        variance = rho / min(explained / noiseless_explained, _MOST_PREDICTABLE)
        return {
            "teacher": "sign",
            "noise": variance - rho,
            "threshold": cut * np.sqrt(variance),
            "intercept": self._problem.learner.intercept,
        }

    def _solved(self, n: Floats, lam: Floats, **options: Any) -> Curve:
        free = n - self._problem.learner.intercept
        # With very many rows only lam/n matters, and fewer are easier to solve for.
        cap = _MOST_ROWS_A_FEATURE * self._model.rank if "loss" in options else np.inf
        fewer = np.minimum(cap / free, 1)
        # The forecast reports its own NaNs.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return solve(self._model, free * fewer, lam=lam * fewer, **options)
