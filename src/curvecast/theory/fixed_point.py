"""The solution of the equations at many (n, λ), each from a cold start."""

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.numerics.newton import continuation, newton
from curvecast.theory.equations import Equations
from curvecast.theory.recovery import recovered_state, recovers
from curvecast.theory.state import State

# The quadrature is good to about 1e-9. Points that magnify that more are solved again, finer.
_SENSITIVE = 50.0
_HOPELESS = 1e9


def find_state(equations: Equations, n: Floats, lam: Floats) -> State:
    """NaN where it did not converge."""
    exact = recovers(equations, n, lam)
    state = np.empty((len(State._fields), len(n)))
    state[:, exact] = recovered_state(equations, int(exact.sum()))
    if not exact.all():
        n, lam = n[~exact], lam[~exact]
        state[:, ~exact] = equations.state(_find_unknowns(equations, n, lam), lam)
    return State(*state)


def _find_unknowns(equations: Equations, n: Floats, lam: Floats) -> Floats:
    def coarse(unknowns: Floats, points: Indices) -> tuple[Floats, Floats]:
        return equations.residual(unknowns, n[points], lam[points])

    def fine(unknowns: Floats, points: Indices) -> tuple[Floats, Floats]:
        return equations.residual(unknowns, n[points], lam[points], pieces=3)

    def stiffer(unknowns: Floats, points: Indices, by: Floats) -> tuple[Floats, Floats]:
        return equations.residual(unknowns, n[points], lam[points] * np.exp(by), pieces=2)

    unknowns, sensitivity = newton(coarse, equations.start(n, lam), np.arange(len(n)))

    if len(lost := np.flatnonzero(np.isnan(sensitivity))):
        # Under a penalty this strong the student barely moves, and the first guess is good.
        trace = equations.levels.variances @ equations.levels.counts
        strong = np.maximum(lam[lost], 10 * (n[lost] + trace) * equations.force_per_residual)
        unknowns[lost], sensitivity[lost] = continuation(
            stiffer, equations.start(n[lost], strong), lost, np.log(strong / lam[lost])
        )

    if len(delicate := np.flatnonzero(sensitivity > _SENSITIVE)):
        unknowns[delicate], sensitivity[delicate] = newton(fine, unknowns[delicate], delicate)
    unknowns[sensitivity > _HOPELESS] = np.nan
    return unknowns
