"""The model that a curve is for: its preparation, and the estimator with its objective."""

import pickle
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from scipy import sparse

from curvecast.errors import InputError
from curvecast.learners.estimators import takes_several_labels
from curvecast.learners.losses import LOSSES, Loss
from curvecast.problem import Problem
from curvecast.records.calls import Call, NotPlainError, made

_MOST_STEPS = 100_000
_TOLERANCE = 1e-8
"""At scikit-learn's defaults, a fit with a small penalty stops far from its minimum."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Recipe:
    task: str
    steps: tuple[Any, ...] = ()
    """The transformers, in order: each a `Call`, or the user's own."""
    estimator: Any = None
    """The user's own, or the `Call` that makes it. It stands in for the fields up to `lost`."""
    loss: str | Loss = "square"
    intercept: bool = True
    l1: float = 0.0
    class_weight: Any = None
    kernel: str | None = None
    mean_weight: float = 1.0
    has_weights: bool = False
    is_sparse: bool = False
    operating_point: tuple[str, Any] | None = None
    """The `scoring` and the `pos_label` of an `AtOperatingPoint`."""
    is_by_label: bool = False
    """Whether each of several labels a row gets a model of its own."""
    lost: str = ""
    """The part that a file could not hold."""

    @classmethod
    def of(cls, problem: Problem) -> Self:
        learner = problem.learner
        class_weight: Any = learner.class_weight
        if isinstance(class_weight, tuple):
            class_weight = dict(zip(problem.task.classes, class_weight, strict=True))
        data = problem.data
        steps = [_as_call(step) for step in data.steps]
        shared: dict[str, Any] = {
            "task": problem.task.name,
            "class_weight": class_weight,
            "has_weights": data.sample_weight is not None,
            "is_by_label": problem.task.has_several_labels
            and not (problem.has_estimator and takes_several_labels(learner.estimator)),
        }
        if problem.metric.positive is not None:
            shared["operating_point"] = (problem.metric.scoring, problem.metric.positive)
        if problem.has_estimator:
            return cls(steps=tuple(steps), estimator=learner.estimator, **shared)
        kernel, gamma = data.kernel or (None, None)
        if kernel:
            arguments = {"kernel": kernel} | ({} if gamma is None else {"gamma": gamma})
            steps.append(Call("curvecast.features", "KernelFeatures", arguments))
        is_built_in = LOSSES.get(learner.loss.name) == learner.loss
        return cls(
            steps=tuple(steps),
            loss=learner.loss.name if is_built_in else learner.loss,
            intercept=learner.intercept,
            l1=learner.l1,
            kernel=kernel,
            mean_weight=problem.mean_weight,
            is_sparse=sparse.issparse(data.given) and not kernel,
            **shared,
        )

    def made(self, n: float, lam: float, threshold: float | None) -> Any:
        from sklearn.pipeline import make_pipeline

        if self.lost:
            raise InputError(
                f"This result was saved without its model, since the file could not hold "
                f"{self.lost}. Make the forecast again."
            )
        *steps, last = map(made, self.parts(n, lam, threshold))
        return make_pipeline(*steps, last) if steps else last

    def parts(self, n: float, lam: float, threshold: float | None) -> list[Any]:
        """The steps of `made`. Each is a `Call`, or a user's own object."""
        last = self._linear_model(n, lam) if self.estimator is None else self._own_model()
        if self.operating_point:
            point = dict(zip(("scoring", "pos_label"), self.operating_point, strict=True))
            last = Call("curvecast", "AtOperatingPoint", {"estimator": last, **point})
        elif self.is_by_label:
            cut = {} if threshold is None else {"threshold": _rounded(threshold)}
            last = Call("curvecast", "EachLabel", {"estimator": last, **cut})
        elif threshold is not None:
            arguments = {
                "estimator": last,
                "threshold": _rounded(threshold),
                "response_method": "decision_function",
            }
            last = Call("sklearn.model_selection", "FixedThresholdClassifier", arguments)
        return [*self.steps, last]

    def without_model(self, lost: str) -> Self:
        return replace(self, steps=(), estimator=None, loss="", class_weight=None, lost=lost)

    def as_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __getstate__(self) -> dict[str, Any]:
        """A result can be pickled even if the user's functions cannot."""
        try:
            pickle.dumps([self.steps, self.estimator, self.loss])
        except (pickle.PicklingError, AttributeError, TypeError):
            return self.without_model("a function of yours that pickle cannot name").as_dict()
        return self.as_dict()

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def _own_model(self) -> Any:
        if self.class_weight is None:
            return self.estimator
        arguments = {"estimator": self.estimator, "class_weight": self.class_weight}
        return Call("curvecast", "ClassWeighted", arguments)

    def _linear_model(self, n: float, lam: float) -> Call:
        """scikit-learn's own, where that has exactly this objective."""
        has_classes = self.task == "classification"
        shared = {} if self.class_weight is None else {"class_weight": self.class_weight}
        if call := self._of_scikit_learn(n, lam):
            if not self.intercept:
                shared["fit_intercept"] = False
            return replace(call, arguments={**call.arguments, **shared})
        arguments: dict[str, Any] = {"loss": self.loss, "lam": _rounded(lam), **shared}
        if self.l1:
            arguments["l1"] = self.l1
        if not self.intercept:
            arguments["intercept"] = False
        return Call(
            "curvecast", "LinearClassifier" if has_classes else "LinearRegressor", arguments
        )

    def _of_scikit_learn(self, n: float, lam: float) -> Call | None:
        has_classes = self.task == "classification"
        patient = {"tol": _TOLERANCE, "max_iter": _MOST_STEPS}
        if self.l1 and self.loss == "square" and not has_classes:
            # It averages the loss, so its penalty depends on the size.
            alpha = _rounded((self.l1 + lam) / (n * self.mean_weight))
            arguments = {"alpha": alpha, "l1_ratio": _rounded(self.l1 / (self.l1 + lam), 6)}
            return Call("sklearn.linear_model", "ElasticNet", arguments | patient)
        if self.l1 or not lam:
            return None
        if self.has_weights and self.class_weight == "balanced":
            return None  # Most of them would balance the classes' counts, and not their weights.
        C = _rounded(1 / lam)
        match self.loss:
            case "square":
                arguments = {"alpha": _rounded(lam)} | (patient if self.is_sparse else {})
                name = "RidgeClassifier" if has_classes else "Ridge"
                return Call("sklearn.linear_model", name, arguments)
            case "logistic":
                return Call("sklearn.linear_model", "LogisticRegression", {"C": C} | patient)
            case "squared_hinge":
                # It penalises the intercept, unless that has a large feature of its own.
                primal = {"C": C, "dual": False, "intercept_scaling": 100}
                return Call("sklearn.svm", "LinearSVC", primal | patient)
            case "hinge" if self.intercept:
                return Call("sklearn.svm", "SVC", {"kernel": "linear", "C": C})
            case "absolute" if self.intercept and not has_classes:
                return Call("sklearn.svm", "SVR", {"kernel": "linear", "epsilon": 0, "C": C})
        return None


def _as_call(step: Any) -> Any:
    """What was fitted to the user's rows stays out of a result."""
    from sklearn.base import clone

    try:
        return Call.of(step)
    except NotPlainError:
        return clone(step)


def _rounded(value: float, digits: int = 4) -> float:
    """The code on a page is then the very model that `estimator` gives."""
    return float(f"{value:.{digits}g}")
