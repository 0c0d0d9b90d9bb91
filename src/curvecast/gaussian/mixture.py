"""Gaussian classes that share a covariance, and a learner on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats
from curvecast.checks import as_count, as_flag, as_floats, as_numeric, require_each
from curvecast.data.matrices import semidefinite_eigenpairs
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.gaussian.scenario import SCENARIO_DEFAULTS, ScenarioOptions
from curvecast.learners.learner import Learner
from curvecast.learners.losses import LOSSES, as_loss
from curvecast.metrics.metric import Metric
from curvecast.metrics.table import as_metric

_MOST_CLASSES = 50
_OPTIONS = ("loss", "intercept", "metric", "seed")


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Mixture:
    """Rows of class k are normal, with the mean means[k] and the shared covariance.

    Args:
        means: A row for each class.
        covariance: A matrix, the variances of uncorrelated features, or one variance for all.
        weights: The classes' shares, in any unit. Equal by default.
    """

    means: Floats
    weights: Floats
    """They sum to 1."""
    eigenvalues: Floats
    """Of the covariance, (features,)."""
    centres: Floats
    """The means along its eigenvectors, (classes, features)."""

    def __init__(
        self, means: ArrayLike, covariance: ArrayLike, weights: ArrayLike | None = None
    ) -> None:
        rows = as_floats("means", means, ndim=2)
        classes, features = rows.shape
        if not 2 <= classes <= _MOST_CLASSES:
            raise InputError(
                f"means must have a row for each of 2 to {_MOST_CLASSES} classes, but its shape is "
                f"{rows.shape}."
            )
        shares = np.ones(classes) if weights is None else as_floats("weights", weights)
        if len(shares) != classes:
            raise InputError(f"weights has {len(shares)} entries, but means has {classes} rows.")
        require_each("weights", shares, shares > 0, "positive")
        shape = as_numeric("covariance", covariance).shape
        if shape not in ((), (features,), (features, features)):
            raise InputError(
                f"covariance must be {features} × {features}, {features} variances or one, as "
                f"means has {features} columns. Its shape is {shape}."
            )
        centres: Floats
        if len(shape) == 2:
            eigenvalues, basis, _ = semidefinite_eigenpairs("covariance", covariance)
            centres = rows @ basis
        else:
            eigenvalues = as_floats("covariance", np.broadcast_to(covariance, features))
            require_each("covariance", eigenvalues, eigenvalues >= 0, "zero or positive")
            centres = rows
        if not eigenvalues.any():
            raise InputError("covariance is zero throughout, so each class is a single point.")
        arrays = {"means": rows, "weights": shares / shares.sum()}
        arrays |= {"eigenvalues": eigenvalues, "centres": centres}
        for array in arrays.values():
            array.flags.writeable = False
        vars(self).update(arrays)

    def __repr__(self) -> str:
        return f"Mixture({len(self.means)} classes, {len(self.eigenvalues)} features)"


@dataclass(frozen=True)
class MixtureScenario:
    mixture: Mixture
    task: Task
    learner: Learner
    metric: Metric
    seed: int

    @cached_property
    def targets(self) -> Floats:
        """A row of ±1 for each class, (classes, outputs)."""
        return self.task.targets_of(np.arange(len(self.task.classes)))

    @property
    def baseline(self) -> float:
        return self.metric.baseline(self.task, self.targets, self.mixture.weights)

    @property
    def is_softmax(self) -> bool:
        """With two classes, that is the logistic loss. Any other loss has an output a class."""
        return self.learner.loss == LOSSES["logistic"]

    @property
    def power(self) -> float:
        """A bound on the mean square of the features along any direction."""
        mixture = self.mixture
        origin = mixture.weights @ mixture.centres if self.learner.intercept else 0
        return float(mixture.eigenvalues.max() + np.sum((mixture.centres - origin) ** 2, 1).max())

    def losses(self, targets: Floats, scores: Floats) -> Floats:
        """Each sample's. Both arrays are (samples, outputs)."""
        if self.is_softmax and self.task.has_many_classes:
            return np.logaddexp.reduce(scores, axis=1) - scores[targets > 0]
        return self.learner.loss.value(targets, scores).sum(axis=1)

    def require_covered(self, lam: Floats | None) -> None:
        if lam is None or lam.all() or not self.is_softmax:
            return
        if self.task.has_many_classes or self.metric.needs_log_odds:
            raise InputError(
                "For the logistic loss on a Mixture, the limit lam=0 is not covered with more than "
                "two classes, or with log_loss. Use a small lam."
            )


def as_mixture_scenario(mixture: Mixture, options: ScenarioOptions) -> MixtureScenario:
    defaults = dict(SCENARIO_DEFAULTS)
    for name, value in options.items():
        if name not in _OPTIONS and not np.array_equal(np.asarray(value), np.array(defaults[name])):
            raise InputError(f"{name} does not apply to a Mixture. It takes {', '.join(_OPTIONS)}.")
    loss = as_loss(options["loss"])
    if loss not in LOSSES.values():
        raise InputError(f"A Mixture takes a built-in loss, not the {loss.name} loss.")
    task = Task.of_classes(tuple(range(len(mixture.means))))
    return MixtureScenario(
        mixture=mixture,
        task=task,
        learner=Learner(loss, as_flag("intercept", options["intercept"])),
        metric=as_metric(options["metric"], task, loss, 1.0),
        seed=as_count("seed", options["seed"], minimum=0),
    )
