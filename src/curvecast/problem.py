"""A question about real rows: which learner is trained on them, and how it is judged."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats, Indices
from curvecast.checks import as_penalties
from curvecast.data.dataset import Dataset
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.learners.learner import Learner
from curvecast.metrics.metric import Metric
from curvecast.metrics.table import as_metric, held_out_loss
from curvecast.numerics.device import Device


@dataclass(frozen=True)
class Problem:
    data: Dataset
    learner: Learner
    metric: Metric
    method: str
    seed: int
    device: Device
    n_jobs: int | None = None
    tunes_threshold: bool = False
    """Whether two classes part at the score that is best for the metric, and not at zero."""

    def judged_by(self, metric: Metric) -> Self:
        return self if metric is self.metric else replace(self, metric=metric)

    @cached_property
    def on_random_rows(self) -> Self:
        return self if self.data.at_random is None else replace(self, data=self.data.random_part)

    @cached_property
    def penalty_guide(self) -> Metric:
        """The metric whose least gives the best lam."""
        if self.metric.steers_penalty and not self.tunes_threshold:
            return self.metric
        return held_out_loss(self.learner, self.task)

    @property
    def error_rate(self) -> Metric:
        """The share of mistakes, whatever the problem's own metric is. It needs classes."""
        return as_metric("error", self.task, self.learner.loss, 1.0)

    @property
    def task(self) -> Task:
        return self.data.task

    @property
    def is_softmax(self) -> bool:
        learner = self.learner
        return self.task.has_many_classes and not (learner.loss.quadratic or self.has_estimator)

    @property
    def has_estimator(self) -> bool:
        return self.learner.estimator is not None

    @property
    def has_doubts(self) -> bool:
        """Whether the model can say which rows it is unsure of."""
        return self.task.is_classification and self.learner.gives_scores

    @property
    def is_weighted(self) -> bool:
        return self.data.sample_weight is not None or self.learner.class_weight is not None

    @property
    def beyond_equations(self) -> str:
        """The name of what only real fits can serve. It is empty if the equations cover it all."""
        causes = {
            "an estimator": self.has_estimator,
            "softmax": self.is_softmax,
            "groups": self.data.groups is not None,
            "at_random": self.data.at_random is not None,
            "so many sparse rows": self.data.is_sparse,
            "l1": self.learner.penalty is not None,
        }
        return " and ".join(name for name, applies in causes.items() if applies)

    @property
    def is_ridge(self) -> bool:
        """Whether the loss and the metric are both the squared error, and all rows are alike."""
        if self.task.is_classification or self.beyond_equations:
            return False
        if self.is_weighted or self.data.test is not None:
            return False
        return self.learner.loss.quadratic and self.metric.normal_costs is not None

    def sampled_rows(self, most: int) -> Indices:
        """The rising positions of a random sample, which the seed decides."""
        return np.sort(np.random.default_rng(self.seed).permutation(len(self.data))[:most])

    def strata(self, targets: Floats) -> Indices:
        """The classes, if the metric ignores their shares. Else those are part of its noise."""
        if self.metric.is_balanced and not self.task.has_several_labels:
            return self.task.codes_of(targets)
        return np.zeros(len(targets), np.intp)

    def penalties(self, lam: ArrayLike | str, count: int) -> Floats | None:
        """One for each of `count` sizes, or None for the best."""
        penalties = as_penalties(lam, count)
        if penalties is not None and self.has_estimator:
            raise InputError(
                "estimator (--model) cannot be combined with lam: it has its own penalty. "
                "Leave one out."
            )
        if penalties is not None and self.is_softmax and not (penalties.all() or self.learner.l1):
            raise InputError(
                'With lam=0 softmax has no unique minimum. Use a positive lam, or loss="square".'
            )
        return penalties

    @cached_property
    def weight(self) -> Floats:
        """What each row's loss is multiplied by in training. Test rows follow, with 1."""
        data = self.data
        weight = np.ones(len(data.all_targets))
        if self.is_weighted:
            weight[: len(data)] = self.learner.row_weights(
                self.task, data.targets, data.sample_weight
            )
        return weight

    @cached_property
    def mean_weight(self) -> float:
        return float(self.weight[: len(self.data)].mean())

    @cached_property
    def baseline(self) -> float:
        targets = self.data.scored_targets
        at_zero = self.metric.baseline(self.task, targets)
        if not self.tunes_threshold:
            return at_zero
        # With a threshold of its own, a guess may as well be the rarer class.
        either = (float(self.metric(targets, np.full_like(targets, sign))) for sign in (-1, 1))
        return min(at_zero, *either)
