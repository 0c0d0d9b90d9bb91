"""A user's scikit-learn estimator: what it is, and what it can be asked."""

from typing import Any

from curvecast.errors import InputError


def is_estimator(thing: Any) -> bool:
    return hasattr(thing, "fit") and hasattr(thing, "get_params")


def as_estimator(estimator: Any, seed: int) -> Any:
    """An unfitted copy, in which whatever was left to chance follows the seed."""
    from sklearn.base import clone

    if isinstance(estimator, type) or not (
        is_estimator(estimator) and hasattr(estimator, "predict")
    ):
        raise InputError(
            "estimator must be a scikit-learn estimator or Pipeline that can predict, such as "
            f"RandomForestClassifier(), but it is {estimator!r}."
        )
    try:
        copy = clone(estimator)
    except (TypeError, RuntimeError, AttributeError) as error:
        raise InputError(f"estimator cannot be copied by sklearn.base.clone: {error}") from None
    unseeded = [
        name
        for name, value in copy.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return copy.set_params(**dict.fromkeys(unseeded, seed))


def task_of(estimator: Any, task_name: str) -> str:
    """The task's name, which an estimator that knows its own kind settles."""
    tags = estimator.__sklearn_tags__() if hasattr(estimator, "__sklearn_tags__") else None
    own = {"classifier": "classification", "regressor": "regression"}.get(
        getattr(tags, "estimator_type", None) or ""
    )
    if own and task_name in ("classification", "regression") and task_name != own:
        raise InputError(f"task is {task_name}, but the estimator is one for {own}.")
    return own if own and task_name == "auto" else task_name


def final_step(estimator: Any) -> Any:
    return final_step(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def weight_argument(estimator: Any) -> str:
    """The name under which its `fit` takes a weight for each row."""
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        return f"{name}__{weight_argument(last)}"
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return weight_argument(estimator.estimator)  # A search hands its arguments on.
    if not has_fit_parameter(estimator, "sample_weight"):
        raise InputError(
            f"{type(estimator).__name__} takes no weights, so it cannot be combined with "
            "sample_weight or class_weight."
        )
    return "sample_weight"
