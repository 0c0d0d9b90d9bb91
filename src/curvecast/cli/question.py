"""The flags that say what is trained, how it is judged, and what is asked of it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Option

from curvecast.cli import models, options
from curvecast.errors import InputError

if TYPE_CHECKING:
    from curvecast.io.labelled import LabelledFile
    from curvecast.learners.problem import RowOptions
    from curvecast.results.words import Price

_EXCLUSIVE = (
    ("--scoring", "--metric", "each says how the model is judged"),
    ("--model", "--loss", "that model has its own"),
    ("--model", "--lam", "that model has its own penalty"),
    ("--model", "--l1", "that model has its own penalty"),
    ("--model", "--unlabelled", "only a linear model's forecast learns from such rows"),
)
_SHORT_SCORERS = {
    "rmse": "neg_root_mean_squared_error",
    "mse": "neg_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "log_loss": "neg_log_loss",
    "auc": "roc_auc",
}
_NEEDING_FITS = ("--model", "--l1", "--group")


@dataclass(frozen=True)
class Question:
    sizes: Annotated[str | None, Option(help=options.SIZES_HELP)] = None
    goal: Annotated[
        str | None, Option(help="Say how many labels this error, or this --scoring, takes.")
    ] = None
    cost: Annotated[str | None, Option(help="The price of one label, as in 0.40 or €2.")] = None
    task: Annotated[str, Option(help="regression, classification or auto.")] = "auto"
    model: Annotated[str | None, Option(help=models.HELP)] = None
    loss: Annotated[
        str, Option(help=f"{options.LOSSES_HELP} With many classes, logistic is softmax.")
    ] = "auto"
    lam: Annotated[str, Option(help=options.LAM_HELP)] = "best"
    l1: Annotated[float, Option("--l1", help="The lasso's strength.")] = 0.0
    class_weight: Annotated[
        str | None, Option(help="balanced makes each class count alike in training.")
    ] = None
    metric: options.MetricName = "auto"
    scoring: Annotated[
        str | None, Option(help="A scikit-learn score, as in accuracy, f1_macro, auc, r2 or rmse.")
    ] = None
    method: Annotated[str, Option(help="rowwise, spectral, resampled or auto.")] = "auto"
    seed: Annotated[int, Option(help="For the random draws.")] = 0
    jobs: Annotated[int | None, Option(help="Processes for real fits; -1 for all cores.")] = None
    check: Annotated[bool, Option("--check", help="Also train, below the file's size.")] = False

    def refuse_what_cannot_work(self, *, has_group: bool, has_unlabelled: bool) -> None:
        """As far as the flags alone show it, before any file is read."""
        from curvecast.checks import as_choice, as_number

        is_given = {
            "--scoring": self.scoring is not None,
            "--metric": self.metric != "auto",
            "--model": self.model is not None,
            "--loss": self.loss != "auto",
            "--lam": self.penalty != "best",
            "--l1": as_number("--l1", self.l1) > 0,
            "--unlabelled": has_unlabelled,
            "--group": has_group,
        }
        for first, second, reason in _EXCLUSIVE:
            if is_given[first] and is_given[second]:
                raise InputError(
                    f"{first} cannot be combined with {second}: {reason}. Leave one out."
                )
        needing_fits = [flag for flag in _NEEDING_FITS if is_given[flag]]
        if needing_fits and self.method.lower() in ("rowwise", "spectral"):
            raise InputError(
                f"{needing_fits[0]} cannot be combined with --method {self.method}: it takes real "
                "fits. Leave --method out."
            )
        if self.model is not None:
            as_choice("--model", self.model, models.NAMES)
        if self.class_weight is not None:
            as_choice("--class-weight", self.class_weight, ["balanced"])
        if self.jobs == 0:
            raise InputError("--jobs takes a number of processes, or -1 for all cores, not 0.")
        options.parse_sizes(self.sizes)
        options.parse_goal(self.goal)
        options.parse_price(self.cost)

    @property
    def penalty(self) -> Any:
        return options.parse_lam(self.lam)

    @property
    def scorer(self) -> str | None:
        return _SHORT_SCORERS.get(str(self.scoring).lower(), self.scoring)

    @property
    def goal_value(self) -> float | None:
        """Results show a negated error as the error, so its goal may be typed with either sign."""
        goal = options.parse_goal(self.goal)
        is_negated = str(self.scorer).startswith("neg_")
        return -abs(goal) if goal and is_negated else goal

    @property
    def price(self) -> "Price | None":
        return options.parse_price(self.cost)

    @property
    def is_goal_in_percent(self) -> bool:
        return "%" in (self.goal or "")

    def row_options(self, data: "LabelledFile") -> "RowOptions":
        """Those of `forecast`, for these rows."""
        from curvecast.checks import as_choice
        from curvecast.data.labels import as_targets
        from curvecast.learners.problem import ROW_DEFAULTS

        plain = ("task", "loss", "l1", "class_weight", "metric", "method", "seed")
        given = {name: getattr(self, name) for name in plain} | {
            "scoring": self.scorer,
            "n_jobs": self.jobs,
            "sample_weight": data.sample_weight,
            "groups": data.groups,
            "test": data.test,
            "unlabelled": data.unlabelled,
        }
        if self.model is not None:
            data.require_in_memory("--model")
            name = as_choice("--model", self.model, models.NAMES)
            task = as_targets(data.y, self.task)[0].name
            estimator = models.estimator_for(name, data.X, data.y, task)
            given |= {"estimator": estimator, "unlabelled": None}
        return cast("RowOptions", {**ROW_DEFAULTS, **given})
