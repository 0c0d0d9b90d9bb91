"""A loss with a clipped force, such as the hinge. Each output learns one class against the rest.

So each output has scalar equations of its own, and only Q ties the outputs together.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from scipy.special import factorial

from curvecast.arrays import TINY, Floats, Indices
from curvecast.gaussian.mixture import MixtureScenario
from curvecast.numerics.newton import continuation
from curvecast.numerics.quadrature import GAUSSIAN_CUTS
from curvecast.theory.channels.nodes import normal_response
from curvecast.theory.differences import by_differences
from curvecast.theory.mixtures.scoring import error_of_draws, normal_draws, normal_error

_SOFTNESS = 2.0
"""With this much more, the force of an untrained score lies between its bounds."""
_ROUNDING = 1e-6
"""A corner can pin the fit on a constant, where logarithmic unknowns could not follow."""
_LEAST_DISTANCE = 16.0
_RESTRAINT = 1e-7
"""It keeps the intercept near zero where no sample holds it."""
_DEGREES = np.arange(24)
_ROUNDS = 60


class _Outputs(NamedTuple):
    """Each array has a row for each output, at one point or at several."""

    V: Floats
    q: Floats
    M: Floats
    """(rows, classes), with the intercept."""
    V_hat: Floats
    q_hat: Floats
    mean_weights: Floats
    """(rows, features), as is `resolvent`."""
    resolvent: Floats
    restraint: Floats
    """The Σ m̂/√(nq̂) that it takes to hold the mean score."""


@dataclass(frozen=True)
class AgainstRest:
    """The unknowns are log(V̂ + λ/the largest ω), log q̂, each class's m̂/√(nq̂), and an offset.

    That is the intercept. Without one, it is the mean score where the features have a large mean,
    and Σ m̂/√(nq̂) where they have none.
    """

    scenario: MixtureScenario

    def solve(self, n: Floats, lam: Floats) -> list[_Outputs]:
        """For each point, by continuation from a strong penalty and a softened loss."""
        mixture = self.scenario.mixture
        outputs = self.scenario.targets.shape[1]
        labels = np.tile(self.scenario.targets.T, (len(n), 1))
        n = n.repeat(outputs)
        lam = lam.repeat(outputs)
        strong = 10 * (n * self.scenario.power + mixture.eigenvalues.sum())
        distance = np.maximum(np.log(100 * strong / lam), _LEAST_DISTANCE)

        def eased(unknowns: Floats, rows: Indices, left: Floats) -> tuple[Floats, Floats]:
            def residual(moved: Floats, copies: Indices) -> Floats:
                at = rows[copies]
                ease = np.expm1(left[copies]) / np.expm1(distance[at])
                penalty = lam[at] + ease * strong[at]
                return self._residual(moved, labels[at], n[at], penalty, ease * _SOFTNESS)

            return by_differences(residual, unknowns, 1e-7, central=False)

        start = self._untrained(labels, n, lam + strong)
        roots, _ = continuation(eased, start, np.arange(len(n)), distance, tolerance=1e-5)
        by_point = (np.split(each, len(n) // outputs) for each in (roots, n, lam))
        return [self._outputs(*point) for point in zip(*by_point, strict=True)]

    def _untrained(self, labels: Floats, n: Floats, lam: Floats) -> Floats:
        """The unknowns of the best constant score under the softened loss."""
        mixture = self.scenario.mixture
        intercept = self.scenario.learner.intercept
        offset = labels @ mixture.weights * intercept
        force = (labels - offset[:, None]) / _SOFTNESS
        power = force**2 @ mixture.weights
        pulls = force * mixture.weights / np.sqrt(power)[:, None]
        curvature = lam / mixture.eigenvalues.max()
        return np.c_[np.log(curvature), np.log(n * power), pulls, offset + pulls.sum(axis=1)]

    def _outputs(self, unknowns: Floats, n: Floats, lam: Floats) -> _Outputs:
        mixture = self.scenario.mixture
        omega = mixture.eigenvalues
        centre = mixture.weights @ mixture.centres
        deviations = mixture.centres - centre
        V_hat = np.exp(unknowns[:, 0]) - lam / omega.max()
        q_hat = np.exp(unknowns[:, 1])
        resolvent = 1 / (lam[:, None] + np.outer(V_hat, omega))
        by_pull = resolvent * np.sqrt(n * q_hat)[:, None]
        weights = by_pull * (unknowns[:, 2:-1] @ deviations)
        offset = unknowns[:, -1]
        restraint = _RESTRAINT * offset
        if not self.scenario.learner.intercept:  # The weights must make the mean score themselves.
            restraint = (offset - weights @ centre) / (1 + by_pull @ centre**2)
            weights += by_pull * np.outer(restraint, centre)
            offset = offset - restraint
        V = resolvent @ omega + _ROUNDING
        q = weights**2 @ omega + q_hat * (resolvent**2 @ omega**2)
        M = weights @ deviations.T + offset[:, None]
        return _Outputs(V, q, M, V_hat, q_hat, weights, resolvent, restraint)

    def _residual(
        self, unknowns: Floats, labels: Floats, n: Floats, lam: Floats, softness: Floats
    ) -> Floats:
        mixture = self.scenario.mixture
        shares = mixture.weights
        V, q, M, *_, restraint = self._outputs(unknowns, n, lam)
        # For a clipped force, a softer loss acts as a larger V.
        averages = self.scenario.learner.loss.average(
            labels, M, q[:, None], (V + softness)[:, None]
        )
        force, squared_force, stiffness = (each * shares for each in averages)
        power = squared_force.sum(axis=1)
        curvature = n * stiffness.sum(axis=1) + lam / mixture.eigenvalues.max()
        pulls = force / np.sqrt(power)[:, None]
        found = np.c_[np.log(curvature), np.log(n * power), pulls]
        return np.c_[found - unknowns[:, :-1], pulls.sum(axis=1) - restraint]

    def columns(self, found: _Outputs, n: float, lam: float) -> dict[str, float] | None:
        """At one of the points of `solve`. None if it did not converge."""
        if np.isnan(found.q).any():
            return None
        scenario = self.scenario
        loss = scenario.learner.loss
        shares = scenario.mixture.weights
        # A row for each class and output.
        labels = scenario.targets.reshape(-1, 1)
        spread, V = np.tile([np.sqrt(found.q), found.V], len(shares))
        nodes = normal_response(loss, labels, found.M.T.ravel(), spread, V, GAUSSIAN_CUTS, 2)
        response, x, weight = nodes
        losses = np.vecdot(weight, loss.value(labels, response.fitted)).reshape(len(shares), -1)
        train_loss = float(shares @ losses.sum(axis=1))
        hermite = np.vecmat(weight * response.force, hermevander(x, _DEGREES[-1]))
        Q = self._covariance(found, hermite / np.sqrt(factorial(_DEGREES)), n)
        if scenario.learner.intercept:
            # Where few samples hold the intercept, it strays between training sets, up to a label.
            Q = Q + np.diag(np.minimum(found.q_hat / (found.V_hat**2 + TINY), 1))
        fitted = loss.respond(scenario.targets[:, None], normal_draws(found.M.T, Q), found.V).fitted
        scatter = found.q_hat @ found.resolvent**2 @ scenario.mixture.eigenvalues
        squared_norm = float(np.sum(found.mean_weights**2) + scatter)
        return {
            "test_error": normal_error(scenario, found.M.T, Q),
            "train_error": error_of_draws(scenario, fitted),
            "train_loss": train_loss,
            "free_energy": n * train_loss + lam * squared_norm / 2,
        }

    def _covariance(self, found: _Outputs, hermite: Floats, n: float) -> Floats:
        """Q. By Mehler, the forces' `hermite` coefficients make Q̂ a series in the correlation."""
        mixture = self.scenario.mixture
        by_class = hermite.reshape(len(mixture.weights), len(found.q), -1)
        series = n * np.einsum("k,kaj,kbj->abj", mixture.weights, by_class, by_class)
        gains = found.resolvent * mixture.eigenvalues
        series *= (gains @ gains.T)[..., None]
        of_means = (found.mean_weights * mixture.eigenvalues) @ found.mean_weights.T
        Q = np.diag(found.q)
        for _ in range(_ROUNDS * (len(Q) > 1)):
            correlation = Q / np.sqrt(np.outer(found.q, found.q))
            Q = of_means + np.vecdot(series, correlation[..., None] ** _DEGREES)
            np.fill_diagonal(Q, found.q)
        return Q
