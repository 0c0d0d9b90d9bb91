"""A forecast's context, in sentences."""

import numpy as np

from curvecast.learner.metrics import METRICS
from curvecast.report.text import number, size
from curvecast.results.comparison import Comparison
from curvecast.results.curve import Curve
from curvecast.results.words import figure, in_words, rough_count


def heading(curve: Curve) -> str:
    constant = METRICS[curve.metric].best_constant
    return (
        f"{curve.task.capitalize()} with the {curve.loss} loss, by the {curve.method} method. "
        f"{constant} gives {curve.metric} {number(curve.baseline)}."
    )


def outlook(curve: Curve, rows: int) -> str:
    """From the size nearest the rows in hand, to the largest."""
    assert curve.low is not None
    assert curve.high is not None
    (known,) = np.nonzero(np.isfinite(curve.test_error))
    if not len(known):
        return "There is no finite forecast at these sizes."
    now = known[abs(curve.n[known] - rows).argmin()]
    last = known[curve.n[known].argmax()]
    band = f"(90% band: {figure(curve.low[last])} to {figure(curve.high[last])})."
    first = (
        f"With {size(curve.n[now])} labels, expect {in_words(curve.metric, curve.test_error[now])}"
    )
    if now == last:
        return f"{first} {band}"
    return f"{first}; with {size(curve.n[last])}, about {figure(curve.test_error[last])} {band}"


def comparison_answer(result: Comparison) -> str:
    reached = {name: plan.n for name, plan in result.plans.items() if plan.n}
    if reached:
        name = min(reached, key=reached.__getitem__)
        goal = in_words(result.curves[name].metric, result.plans[name].goal)
        count = rough_count(reached[name])
        return f"{name} is forecast to reach {goal} first, at about {count} labels."
    last = int(result.n.argmax())
    best = result.best[last]
    where = f"With {size(result.n[last])} labels"
    if best is None:
        return f"{where}, there is no finite forecast."
    error = in_words(result.curves[best].metric, result.curves[best].test_error[last])
    if result.clear[last]:
        return f"{where}, {best} is best, with {error}."
    return f"{where}, it is too close to call: {best} leads with {error}, but within the noise."


def recommendation(curve: Curve, rows: int) -> str:
    """For the size nearest the rows in hand."""
    nearest = abs(curve.n - rows).argmin()
    n = curve.n[nearest]
    lam = curve.lam[nearest]
    if not (call := training_call(curve, lam)):
        return (
            f"scikit-learn has no exact solver for this loss. At {size(n)} rows, lam is {lam:.3g}."
        )
    line = f"To train it on {size(n)} rows: {call}"
    if curve.task == "classification" and curve.loss == "square":
        line += ", which is least squares on the classes, not softmax"
    return line + "."


def training_call(curve: Curve, lam: float) -> str | None:
    """The scikit-learn estimator with this objective, if there is one."""
    if curve.loss == "square":
        estimator = "RidgeClassifier" if curve.task == "classification" else "Ridge"
        return f"{estimator}(alpha={lam:.3g})"
    return {
        "logistic": f"LogisticRegression(C={1 / lam:.3g}, max_iter=1000)",
        "hinge": f'SVC(kernel="linear", C={1 / lam:.3g})',
        "squared_hinge": f"LinearSVC(C={1 / lam:.3g}, intercept_scaling=100)",
        "absolute": f'SVR(kernel="linear", epsilon=0, C={1 / lam:.3g})',
    }.get(curve.loss)
