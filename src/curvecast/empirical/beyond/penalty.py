"""What a fixed penalty costs beyond the pilot, next to the best one."""

import warnings
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from curvecast.arrays import Floats
from curvecast.empirical.beyond.posterior import Posterior
from curvecast.errors import ConvergenceWarning
from curvecast.model.problem import Problem
from curvecast.model.spectrum import Spectrum
from curvecast.results.curve import Curve
from curvecast.theory.solve import solve

_MOST_ROWS_A_FEATURE = 3000


class PenaltyModel:
    """The paper's equations on the posterior's mean model, for the problem's own loss."""

    def __init__(self, problem: Problem, posterior: Posterior) -> None:
        self._problem = problem
        self._model, self._noise = posterior.mean_model()

    def ridge(self, n: Floats, lam: Floats | None) -> Curve:
        return self._solved(self._model, n, lam, noise=self._noise)

    def worsened(self, least: Floats, n: Floats, lam: Floats) -> Floats:
        """The errors at `lam`, from the least ones at the same sizes."""
        problem, model = self._problem, self._model
        options: dict[str, Any] = {"loss": problem.loss, "noise": self._noise}
        if problem.data.classes:
            # A sign teacher whose labels are as predictable by a line as the pilot's are.
            explained = min(np.pi / 2 * model.rho / (model.rho + self._noise), 0.98)
            options |= {"teacher": "sign", "noise": model.rho * (1 / explained - 1)}
        if problem.metric.name in ("mae", "log_loss") and problem.metric.separable:
            options["metric"] = problem.metric.name
        fixed, best = (self._solved(model, n, each, **options).test_error for each in (lam, None))
        if not problem.metric.rate:
            return least * np.maximum(fixed / best, 1)
        # The margin shrinks against its noise. With none left, the error is that of a guess.
        kept = np.clip(ndtri(fixed) / np.minimum(ndtri(best), -1e-9), 0, 1)
        guess = 0.5 if problem.metric.rough else 1 - 1 / len(problem.data.classes)
        return 2 * guess * ndtr(kept * ndtri(np.clip(least / (2 * guess), 1e-300, 0.999)))

    def _solved(self, model: Spectrum, n: Floats, lam: Floats | None, **options: Any) -> Curve:
        free = n - self._problem.intercept
        # With very many rows only lam/n matters, and fewer are easier to solve for.
        cap = np.inf if "loss" not in options else _MOST_ROWS_A_FEATURE * model.rank
        fewer = np.minimum(cap / free, 1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # The forecast reports its NaNs.
            return solve(model, free * fewer, lam="best" if lam is None else lam * fewer, **options)
