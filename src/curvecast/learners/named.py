"""The models that have a short name: scikit-learn's, at its defaults."""

from typing import Any

import numpy as np

from curvecast.arrays import Floats
from curvecast.data.task import Task

MODELS = ("forest", "boosting", "rbf")
_SVR_TUBE = 0.1
_RARE = 0.02
_LEAF_PENALTY = 0.01


def named_model(name: str, task: Task, targets: Floats) -> Any:
    from sklearn import ensemble, svm

    classifier, regressor = {
        "forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor),
        "boosting": (
            ensemble.HistGradientBoostingClassifier,
            ensemble.HistGradientBoostingRegressor,
        ),
        "rbf": (svm.SVC, svm.SVR),
    }[name]
    if name == "boosting" and task.has_many_classes and _rarest_share(task, targets) < _RARE:
        # Without a penalty, the leaves for a class of a few rows grow without bound.
        return classifier(l2_regularization=_LEAF_PENALTY)
    if task.is_classification:
        return classifier()
    if name != "rbf":
        return regressor()
    # Its defaults suit labels of unit spread. These give the same model in any other units.
    spread = float(targets.std())
    return regressor(C=float(f"{spread:.3g}"), epsilon=float(f"{_SVR_TUBE * spread:.3g}"))


def _rarest_share(task: Task, targets: Floats) -> float:
    return float(np.bincount(task.codes_of(targets)).min() / len(targets))
