"""A user's scikit-learn estimator: what it is, and what it can be asked."""

import inspect
from typing import Any

import numpy as np
from scipy.special import logit

from curvecast.arrays import Floats, Indices
from curvecast.errors import InputError

LEAST_CHANCE = float(np.finfo(float).eps)
"""scikit-learn's log loss clips there too."""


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
            f"RandomForestClassifier(), or a model's name, but it is {estimator!r}."
        )
    try:
        copy = clone(estimator)
    except (TypeError, RuntimeError, AttributeError) as error:
        raise InputError(f"estimator cannot be copied by sklearn.base.clone: {error}") from None
    unseeded = [name for name, value in _parameters(copy, "random_state") if value is None]
    # With one seed, the members of an ensemble would all be the same.
    return copy.set_params(**{name: seed + place for place, name in enumerate(unseeded)})


def task_of(estimator: Any, task_name: str) -> str:
    """The task's name, which an estimator that knows its own kind settles."""
    tags = estimator.__sklearn_tags__() if hasattr(estimator, "__sklearn_tags__") else None
    own = {"classifier": "classification", "regressor": "regression"}.get(
        getattr(tags, "estimator_type", None) or ""
    )
    if own and task_name in ("classification", "regression") and task_name != own:
        raise InputError(f"task is {task_name}, but the estimator is one for {own}.")
    return own if own and task_name == "auto" else task_name


def takes_several_labels(estimator: Any) -> bool:
    from sklearn.utils import get_tags

    tags = get_tags(final_step(estimator))
    return bool(
        tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)
    )


def log_odds_of(model: Any, X: Any) -> Floats:
    """Of two classes, or of each of several labels. A margin will do."""
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(X), float)
    chances = model.predict_proba(X)
    if isinstance(chances, list):  # An array for each label, with a column for each class seen.
        pairs = zip(chances, model.classes_, strict=True)
        chances = np.column_stack([each @ np.equal(classes, 1) for each, classes in pairs])
    elif np.ndim(model.classes_[0]) == 0 and np.allclose(chances.sum(axis=1), 1):
        chances = chances[:, 1]
    return logit(np.clip(chances, LEAST_CHANCE, 1 - LEAST_CHANCE))


def takes_gram_matrix(estimator: Any) -> bool:
    has_tags = hasattr(estimator, "__sklearn_tags__")
    return has_tags and bool(estimator.__sklearn_tags__().input_tags.pairwise)


def final_step(estimator: Any) -> Any:
    """The model at the end of a Pipeline, or the one that a fitted search chose."""
    if hasattr(estimator, "steps"):
        return final_step(estimator.steps[-1][1])
    if hasattr(estimator, "best_estimator_"):
        return final_step(estimator.best_estimator_)
    return estimator


def weight_argument(estimator: Any) -> str:
    """The name under which its `fit` takes a weight for each row."""
    from sklearn import get_config

    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        is_routed = get_config()["enable_metadata_routing"]
        return "sample_weight" if is_routed else f"{name}__{weight_argument(last)}"
    arguments = inspect.signature(estimator.fit).parameters
    if "sample_weight" in arguments:
        return "sample_weight"
    if any(each.kind == each.VAR_KEYWORD for each in arguments.values()):
        # A search hands its arguments to its one model, and a vote or a stack to its members.
        inner = getattr(estimator, "estimator", None)
        return "sample_weight" if inner is None else weight_argument(inner)
    raise InputError(
        f"{type(estimator).__name__} takes no weights, so it cannot be combined with "
        "sample_weight or class_weight."
    )


def split_by_groups(model: Any, labels: Any, groups: Indices) -> None:
    """Give each splitter in the model that needs groups its folds for these training rows.

    Not every model passes groups on to its splitter, but every one takes ready folds.
    """
    for name, splitter in _parameters(model, "cv"):
        requests = getattr(splitter, "get_metadata_routing", None)
        if requests and requests().consumes("split", ["groups"]):
            model.set_params(**{name: list(splitter.split(labels, labels, groups))})


def _parameters(estimator: Any, own_name: str) -> list[tuple[str, Any]]:
    """Those of this name, at any depth."""
    pairs = estimator.get_params().items()
    return [(name, value) for name, value in pairs if name.split("__")[-1] == own_name]
