"""The models that have a short name: scikit-learn's, at its defaults."""

from typing import Any

from curvecast.arrays import Floats
from curvecast.data.task import Task

MODELS = ("forest", "boosting", "rbf")
_SVR_TUBE = 0.1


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
    if task.is_classification:
        return classifier()
    if name != "rbf":
        return regressor()
    # Its defaults suit labels of unit spread. These give the same model in any other units.
    spread = float(targets.std())
    return regressor(C=float(f"{spread:.3g}"), epsilon=float(f"{_SVR_TUBE * spread:.3g}"))
