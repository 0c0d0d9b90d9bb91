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
from curvecast.numerics.quadrature import normal_density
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
        if (
            problem.metric.name in ("mae", "log_loss", "balanced_error")
            and not problem.metric.rough
        ):
            options["metric"] = problem.metric.name
        rare = 0.5
        if len(problem.data.classes) == 2 and not problem.metric.rough:
            rare = problem.data.class_counts.min() / len(problem.data)
            rare = 0.5 if rare > 0.45 else rare
        if problem.data.classes:
            options |= self._sign_teacher(rare)
        fixed, best = (self._solved(model, n, each, **options).test_error for each in (lam, None))
        if not problem.metric.rate:
            return least * np.maximum(fixed / best, 1)
        # On a normal scale, the model's way from its best error to the majority's, and on to a
        # guess's, is laid over the pilot's.
        guess = 0.5 if problem.metric.rough else 1 - 1 / len(problem.data.classes)
        majority = ndtri(rare if problem.metric.name == "error" else 0.5)
        own = ndtri(np.clip(least / (2 * guess), 1e-300, 0.999))
        laid = [
            np.interp(
                at,
                [start, max(start, majority) + 1e-9, 1e-8],
                [pilots, max(pilots, majority), max(pilots, 0)],
            )
            for at, start, pilots in zip(ndtri(fixed), np.minimum(ndtri(best), 0), own, strict=True)
        ]
        return 2 * guess * ndtr(laid)

    def _sign_teacher(self, rare: float) -> dict[str, Any]:
        """One whose labels are as unbalanced as the pilot's, and as predictable by a line."""
        rho, cut = self._model.rho, -ndtri(rare)
        at_most = float(normal_density(cut)) ** 2 / (rare * (1 - rare))
        variance = rho / min(rho / (rho + self._noise) / at_most, 0.98)
        return {
            "teacher": "sign",
            "noise": variance - rho,
            "threshold": cut * np.sqrt(variance),
            "intercept": self._problem.intercept,
        }

    def _solved(self, model: Spectrum, n: Floats, lam: Floats | None, **options: Any) -> Curve:
        free = n - self._problem.intercept
        # With very many rows only lam/n matters, and fewer are easier to solve for.
        cap = np.inf if "loss" not in options else _MOST_ROWS_A_FEATURE * model.rank
        fewer = np.minimum(cap / free, 1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # The forecast reports its NaNs.
            return solve(model, free * fewer, lam="best" if lam is None else lam * fewer, **options)
