"""What one simulated training set gives: a minimiser, or draws from the Gibbs measure."""

from collections.abc import Callable

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.scenario import Scenario
from curvecast.training.fits import Fit, train
from curvecast.training.sampler import Posterior, sample_gibbs


def learn(
    scenario: Scenario, X: Floats, y: Floats, lam: float, rng: np.random.Generator
) -> Posterior | None:
    """At zero temperature the minimiser is the mean and the only draw. None if it failed."""
    learner = scenario.learner
    fit = train(learner.loss, X, y, lam, intercept=learner.intercept, penalty=learner.penalty)
    if fit is None:
        return None
    if scenario.beta == np.inf:
        return Posterior([fit], fit)
    return sample_gibbs(learner, X, y, lam, scenario.beta, fit, rng)


def judged(posterior: Posterior, judge: Callable[[Fit], dict[str, float]]) -> dict[str, float]:
    """The errors are means over the draws. The overlaps and `mean_error` are the mean's."""
    of_mean = judge(posterior.mean)
    if posterior.draws[0] is posterior.mean:
        return of_mean
    rows = [judge(draw) for draw in posterior.draws]
    of_draws = {name: float(np.mean([row[name] for row in rows])) for name in of_mean}
    overlaps = {name: of_mean[name] for name in ("q", "m", "intercept")}
    return of_draws | overlaps | {"mean_error": of_mean["test_error"]}
