"""Several learners on the same samples, each with its own random features."""

from typing import Any, NamedTuple

import numpy as np

from curvecast.checks import as_choice, as_count
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.metrics.metric import Metric


class Ensemble(NamedTuple):
    size: float
    votes: bool
    """If not, the scores are averaged."""


def as_ensemble(
    size: Any, combine: str, network: RandomFeatureModel | None, task: Task, metric: Metric
) -> Ensemble | None:
    """None for a single learner."""
    if not (isinstance(size, float) and size == np.inf):
        size = as_count("ensemble", size)
    votes = as_choice("combine", combine, ["average", "vote"]) == "vote"
    if votes and not task.is_classification:
        raise InputError('Only classes can be voted on. For real labels, use combine="average".')
    if size == 1:
        return None
    if network is None:
        raise InputError(
            "An ensemble needs a RandomFeatureModel. A Spectrum has one fixed set of features, so "
            "its learners would all be the same."
        )
    if network.given_weights:
        raise InputError("With given weights the learners would all be the same. Leave them out.")
    if not network.linear_teacher[0]:
        raise InputError("An ensemble is covered only if the teacher's field has a linear part.")
    if votes and size % 2 == 0:
        raise InputError(f"A vote among {size} learners can tie. Make ensemble odd, not even.")
    if votes and metric.needs_scores:
        raise InputError(f'A vote gives no score for {metric.name}. Use combine="average".')
    return Ensemble(size, votes)
