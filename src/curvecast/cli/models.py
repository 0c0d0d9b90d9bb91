"""--model: scikit-learn's estimators, by a short name."""

from typing import Any

from curvecast.errors import InputError

NAMES = ("forest", "boosting", "rbf")
HELP = "In place of a linear model: forest, boosting, or rbf for an SVM."
_SVR_TUBE = 0.1


def estimator_for(name: str, X: Any, y: Any, task: str) -> Any:
    """At scikit-learn's defaults. `task` is regression or classification."""
    from scipy.sparse import issparse
    from sklearn import ensemble, svm

    has_classes = task == "classification"
    if name == "forest":
        return (
            ensemble.RandomForestClassifier() if has_classes else ensemble.RandomForestRegressor()
        )
    if name == "boosting":
        if issparse(X):
            raise InputError("--model boosting takes no sparse rows. Use forest or rbf.")
        if has_classes:
            return ensemble.HistGradientBoostingClassifier()
        return ensemble.HistGradientBoostingRegressor()
    if has_classes:
        return svm.SVC()
    # Its defaults suit labels of unit spread. These give the same model in any other units.
    spread = float(y.std())
    return svm.SVR(C=float(f"{spread:.3g}"), epsilon=float(f"{_SVR_TUBE * spread:.3g}"))
