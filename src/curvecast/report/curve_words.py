"""A curve in sentences: its model, how it was made, and its outlook."""

import numpy as np

from curvecast.records.curve import CurveRecord
from curvecast.report.answer import Answer
from curvecast.words import inert

CHECK_LABELS = (
    "Before you pay for more labels, check that each label belongs to its row, and try other "
    "features or another model. A weak pattern could still show with many more."
)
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


def model_name(curve: CurveRecord) -> str:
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


def _has_estimator(curve: CurveRecord) -> bool:
    """Only an estimator has no lam."""
    return bool(curve.converged.any() and np.isnan(curve.lam).all())


def heading(curve: CurveRecord) -> list[str]:
    """Of a printed curve."""
    if curve.rows is None:
        model = f"{curve.loss} loss"
    elif _has_estimator(curve):
        model = curve.loss
    else:
        model = f"{model_name(curve)} ({curve.loss} loss)"
    about = f"{curve.task}, {model}, {curve.metric} (baseline {curve.baseline:.4g})"
    lines = [f"Curve ({curve.method}): {curve.metric if curve.method == 'scores' else about}"]
    lines += map(str, curve.findings)
    if curve.shows_learning is False:
        lines.append(no_learning(curve).headline)
    if curve.scoring:
        formula = f"{curve.perfect:g} − score" if curve.perfect else "−score"
        lines.append(f"score is {curve.scoring}, and test_error is {formula}.")
    return list(map(inert, [*lines, *notes(curve)]))


def notes(curve: CurveRecord) -> list[str]:
    """What every printed result says of the model and the method."""
    said = []
    if curve.threshold is not None:
        said.append(
            f"The threshold between the classes is the best for the {curve.judge.noun}, and the "
            "model has it."
        )
    if curve.method == "resampled":
        said.append("For this forecast, the model was trained on parts of the labelled rows.")
    if curve.method == "scores":
        said.append(
            "This forecast rests on your values alone. It holds for the same test set, and for "
            "the same way of training."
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


def groups_in(curve: CurveRecord, rows: float) -> float:
    assert curve.groups is not None
    return float(rows * curve.groups[0] / curve.n[0])


def guessing(curve: CurveRecord) -> str:
    """What gives the baseline."""
    if curve.task == "regression":
        return "always guessing the same number"
    if curve.metric == "label_error":
        return "always guessing the same labels"
    return "always guessing the commonest class" if curve.metric == "error" else "blind guessing"


def for_scale(curve: CurveRecord) -> str:
    if not np.isfinite(curve.baseline):
        return ""
    return f"For scale, {guessing(curve)} gives {curve.judge.phrase(curve.baseline)}."


def likely_range(curve: CurveRecord, low: float, high: float) -> str:
    return f"very likely between {curve.judge.span(low, high, 'and')}"


def no_learning(curve: CurveRecord, subject: str = "these features") -> Answer:
    return Answer(
        "noise",
        f"There is no sign yet that {model_name(curve)} can learn the labels from {subject}.",
        [
            f"It is not clearly better than {guessing(curve)}, which gives "
            f"{curve.judge.phrase(curve.baseline)}.",
            CHECK_LABELS,
        ],
    )


def outlook(curve: CurveRecord) -> Answer:
    """The answer of a forecast that has no goal."""
    answer = no_learning(curve) if curve.shows_learning is False else _now_and_later(curve)
    return answer.with_findings(curve.findings, notes(curve))


def _now_and_later(curve: CurveRecord) -> Answer:
    """From the size nearest the rows in hand, to the largest."""
    assert curve.low is not None
    assert curve.high is not None
    assert curve.rows
    (known,) = np.nonzero(np.isfinite(curve.test_error))
    if not len(known):
        return Answer("cannot_tell", "There is no finite forecast at these sizes.")
    judge = curve.judge
    now = known[np.abs(np.log(curve.n[known] / curve.rows)).argmin()]
    last = known[curve.n[known].argmax()]
    outcome = f"{judge.phrase(curve.test_error[now])} with {model_name(curve)}"
    if curve.n[now] == curve.rows:
        headline = f"Your {curve.rows:,} labels give {outcome}."
    else:
        headline = f"You have {curve.rows:,} labels, and {curve.n[now]:,} would give {outcome}."
    ranges = (
        f"With {curve.n[now]:,} labels, the true figure is "
        f"{likely_range(curve, curve.low[now], curve.high[now])}"
    )
    if now != last:
        headline += f" With {curve.n[last]:,}, expect {judge.number(curve.test_error[last])}."
        later = judge.span(curve.low[last], curve.high[last], "and")
        ranges += f"; with {curve.n[last]:,}, between {later}"
    return Answer("outlook", headline, [f"{ranges}."])
