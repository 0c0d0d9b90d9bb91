"""A curve in sentences: its model, how it was made, and its outlook."""

import numpy as np

from curvecast.data.tables.names import inert
from curvecast.results.answer import Answer
from curvecast.results.curve import Curve

_ESTIMATORS = {
    "RandomForest": "a random forest",
    "HistGradientBoosting": "gradient boosting",
    "GradientBoosting": "gradient boosting",
    "SVC": "an SVM",
    "SVR": "an SVM",
}
_CLASSIFIERS = {
    "square": "least squares",
    "logistic": "logistic regression",
    "hinge": "an SVM",
    "squared_hinge": "a squared-hinge SVM",
}


def model_name(curve: Curve) -> str:
    recipe = curve.recipe
    if _has_estimator(curve):
        kind = curve.loss.removesuffix("Classifier").removesuffix("Regressor")
        return _ESTIMATORS.get(kind, curve.loss)
    name = f"a linear model with the {curve.loss} loss"
    if curve.task == "classification":
        is_softmax = curve.loss == "logistic" and (curve.classes or 0) > 2
        name = "softmax" if is_softmax else _CLASSIFIERS.get(curve.loss, name)
    elif curve.loss == "square" and recipe and recipe.l1:
        return "an elastic net" if curve.lam.any() else "the lasso"
    elif curve.loss == "square":
        name = "ridge regression" if curve.lam.any() else "least squares"
    if recipe and recipe.kernel:
        return f"{name} on the {recipe.kernel} kernel"
    return name.replace("an SVM", "a linear SVM")


def _has_estimator(curve: Curve) -> bool:
    """Only an estimator has no lam."""
    return bool(curve.converged.any() and np.isnan(curve.lam).all())


def heading(curve: Curve) -> str:
    """Of a printed curve."""
    if curve.rows is None:
        model = f"{curve.loss} loss"
    elif _has_estimator(curve):
        model = curve.loss
    else:
        model = f"{model_name(curve)} ({curve.loss} loss)"
    lines = [
        f"Curve ({curve.method}): {curve.task}, {model}, {curve.metric} "
        f"(baseline {curve.baseline:.4g})"
    ]
    lines += [" ".join(alarm) for alarm in curve.alarms]
    if curve.shows_learning is False:
        lines.append(no_learning(curve).headline)
    if score := curve.scoring:
        formula = f"{score.perfect:g} − score" if score.perfect else "−score"
        lines.append(f"score is {score.name}, and test_error is {formula}.")
    return inert("\n".join([*lines, *notes(curve)]))


def notes(curve: Curve) -> list[str]:
    """What every printed result says of the model and the method."""
    said = []
    if curve.loss == "square" and (curve.classes or 0) > 2:
        said.append(
            "The model is least squares on the classes, not softmax. For softmax, add "
            '--loss logistic (in Python, loss="logistic").'
        )
    if curve.method == "resampled":
        said.append(
            "This forecast was resampled: it rests on real fits to parts of the labelled rows."
        )
    if curve.groups is not None and curve.rows:
        groups = round(groups_in(curve, curve.rows))
        said.append(
            f"The {curve.rows:,} rows come in {groups:,} groups, and every figure is for groups "
            "that the model has not seen."
        )
    if curve.test_rows:
        said.append(f"Every figure is for rows like the {curve.test_rows:,} test rows.")
    return said


def softmax_advice(curve: Curve, n: int, least_squares: float, softmax: float) -> str:
    gauge = curve.gauge
    return (
        f"Softmax is clearly better here, by {gauge.difference(least_squares - softmax)}: "
        f"trained on {n:,} of your labels, it gives {gauge.phrase(softmax)}, against "
        f"{gauge.number(least_squares)} for least squares."
    )


def groups_in(curve: Curve, rows: float) -> float:
    assert curve.groups is not None
    return float(rows * curve.groups[0] / curve.n[0])


def guessing(curve: Curve) -> str:
    """What gives the baseline."""
    if curve.task == "regression":
        return "always guessing the same number"
    return "always guessing the commonest class" if curve.metric == "error" else "blind guessing"


def for_scale(curve: Curve) -> str:
    return f"For scale, {guessing(curve)} gives {curve.gauge.phrase(curve.baseline)}."


def likely_range(curve: Curve, low: float, high: float) -> str:
    return f"very likely between {curve.gauge.span(low, high, 'and')}"


def no_learning(curve: Curve, subject: str = "these features") -> Answer:
    return Answer(
        "noise",
        f"There is no sign yet that {model_name(curve)} can learn the labels from {subject}.",
        [
            f"It is not clearly better than {guessing(curve)}, which gives "
            f"{curve.gauge.phrase(curve.baseline)}.",
            "Before you pay for more labels, check that each label belongs to its row, and try "
            "other features or another model. A weak pattern could still show with many more.",
        ],
    )


def outlook(curve: Curve) -> Answer:
    """The answer of a forecast that has no goal."""
    answer = no_learning(curve) if curve.shows_learning is False else _now_and_later(curve)
    return answer.with_notes(notes(curve)).after(curve.alarms)


def _now_and_later(curve: Curve) -> Answer:
    """From the size nearest the rows in hand, to the largest."""
    assert curve.low is not None
    assert curve.high is not None
    assert curve.rows
    (known,) = np.nonzero(np.isfinite(curve.test_error))
    if not len(known):
        return Answer("cannot_tell", "There is no finite forecast at these sizes.")
    gauge = curve.gauge
    now = known[np.abs(np.log(curve.n[known] / curve.rows)).argmin()]
    last = known[curve.n[known].argmax()]
    outcome = f"{gauge.phrase(curve.test_error[now])} with {model_name(curve)}"
    if curve.n[now] == curve.rows:
        headline = f"Your {curve.rows:,} labels give {outcome}."
    else:
        headline = f"You have {curve.rows:,} labels, and {curve.n[now]:,} would give {outcome}."
    ranges = (
        f"With {curve.n[now]:,} labels, the true figure is "
        f"{likely_range(curve, curve.low[now], curve.high[now])}"
    )
    if now != last:
        headline += f" With {curve.n[last]:,}, expect {gauge.number(curve.test_error[last])}."
        later = gauge.span(curve.low[last], curve.high[last], "and")
        ranges += f"; with {curve.n[last]:,}, between {later}"
    return Answer("outlook", headline, [f"{ranges}."])
