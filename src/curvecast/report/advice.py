"""A forecast's context, in sentences."""

from curvecast.report.text import number, size
from curvecast.results.curve import Curve


def heading(curve: Curve) -> str:
    constant = "Always guessing the majority class" if curve.metric == "error" else "A constant"
    return (
        f"{curve.task.capitalize()} with the {curve.loss} loss, by the {curve.method} method. "
        f"{constant} gives {curve.metric} {number(curve.baseline)}."
    )


def recommendation(curve: Curve, rows: int) -> str:
    """For the size nearest the rows in hand."""
    nearest = abs(curve.n - rows).argmin()
    n, lam = curve.n[nearest], curve.lam[nearest]
    if curve.loss == "huber":
        return (
            f"scikit-learn has no exact solver for this loss. At {size(n)} rows, lam is {lam:.3g}."
        )
    line = f"To train it on {size(n)} rows: {training_call(curve, lam)}"
    if curve.task == "classification" and curve.loss == "square":
        line += ", which is least squares on the classes, not softmax"
    return line + "."


def training_call(curve: Curve, lam: float) -> str:
    """The scikit-learn estimator with this objective."""
    if curve.loss == "square":
        return f"Ridge{'Classifier' * (curve.task == 'classification')}(alpha={lam:.3g})"
    return {
        "logistic": f"LogisticRegression(C={1 / lam:.3g}, max_iter=1000)",
        "hinge": f'SVC(kernel="linear", C={1 / lam:.3g})',
        "squared_hinge": f"LinearSVC(C={1 / lam:.3g}, intercept_scaling=100)",
        "absolute": f'SVR(kernel="linear", epsilon=0, C={1 / lam:.3g})',
    }[curve.loss]
