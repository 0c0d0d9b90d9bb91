"""The flags that several commands share, in groups that follow the library's arguments."""

import inspect
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import curvecast as cc

LOSSES_HELP = "square, absolute, huber, logistic, hinge or squared_hinge."
LAM_HELP = 'The penalty: a number, one for each size, or "best".'
SIZES_HELP = "Training sizes, as in 100,1000,10000."
MODEL_HELP = "linear, forest, boosting, or rbf for an SVM."
FEATURES_HELP = (
    "embed[:MODEL] or raw, for texts and images; scattering; or random, deep or "
    "tangent[:ACTIVATION][:WIDTH], as in random:relu:2000."
)

MetricName = Annotated[
    str,
    Option(help="error, balanced_error, auc_error, log_loss; mse, mae, relative_mse; or auto."),
]
Lasso = Annotated[float, Option("--l1", help="The lasso's strength.")]
Names = list[str] | None
Sizes = Annotated[str | None, Option(help=SIZES_HELP)]
Goal = Annotated[
    str | None, Option(help="Say how many labels this error, or this --scoring, takes.")
]
Cost = Annotated[str | None, Option(help="The price of one label, as in 0.40 or €2.")]


@dataclass(frozen=True)
class Question:
    """The arguments of a forecaster's methods."""

    sizes: Sizes = None
    goal: Goal = None
    cost: Cost = None
    check: Annotated[bool, Option("--check", help="Also train, below the file's size.")] = False

    def arguments(self) -> dict[str, Any]:
        """All but the goal."""
        return {"sizes": parse_sizes(self.sizes), "cost": self.cost, "check": self.check}


@dataclass(frozen=True)
class Model:
    """The options of a forecaster."""

    task: Annotated[str, Option(help="regression, classification or auto.")] = "auto"
    loss: Annotated[str, Option(help=f"{LOSSES_HELP} Logistic on many classes is softmax.")] = (
        "auto"
    )
    lam: Annotated[str, Option(help=LAM_HELP)] = "best"
    l1: Lasso = 0.0
    class_weight: Annotated[
        str | None, Option(help="balanced makes each class count alike in training.")
    ] = None
    metric: MetricName = "auto"
    scoring: Annotated[
        str | None,
        Option(help="As in accuracy, f1_macro, auc, r2, rmse or recall@specificity=0.9."),
    ] = None
    keep: Annotated[
        Names, Option(help="A column that is no leak or identifier, whatever it seems. Repeatable.")
    ] = None
    time: Annotated[str, Option(help="A column of dates, to score on later rows; or none.")] = (
        "auto"
    )
    scale: Annotated[
        bool | None, Option(help="Whether to standardise the numbers; else by their units.")
    ] = None
    drop_duplicates: Annotated[
        bool, Option("--drop-duplicates", help="Keep one of equal rows.")
    ] = False
    method: Annotated[str, Option(help="rowwise, spectral, resampled or auto.")] = "auto"
    seed: Annotated[int, Option(help="For the random draws.")] = 0
    jobs: Annotated[int | None, Option(help="Processes for real fits; -1 for all cores.")] = None

    def options(self) -> dict[str, Any]:
        options = asdict(self) | {"lam": parse_lam(self.lam), "progress": True}
        options["n_jobs"] = options.pop("jobs")
        return options


@dataclass(frozen=True)
class Layout:
    """The arguments of `read` that overrule what it detects."""

    format: Annotated[str | None, Option(help="If the suffix misleads, as in parquet.")] = None
    sheet: Annotated[str | None, Option(help="The name of a workbook's sheet.")] = None
    encoding: Annotated[str | None, Option(help="If misread, as in cp1252.")] = None
    separator: Annotated[str | None, Option(help="If misread: a character, or tab.")] = None
    quote: Annotated[str | None, Option(help="If misread: the mark around text, or none.")] = None
    escape: Annotated[str | None, Option(help="If misread: a character, or backslash.")] = None
    skip: Annotated[int, Option(min=0, help="If misread: how many lines to pass over first.")] = 0
    decimal: Annotated[str | None, Option(help="If misread: a point or a comma.")] = None
    header: Annotated[
        bool | None, Option(help="If misread: whether the first row holds names.")
    ] = None


@dataclass(frozen=True)
class Reading(Layout):
    """The arguments of `read`."""

    target: Annotated[
        Names, Option(help="The column to predict; else the last. Repeat it for several labels.")
    ] = None
    labels: Annotated[Path | None, Option(help="A file of labels, one for each row.")] = None
    key: Annotated[str | None, Option(help="The column that matches --labels to rows.")] = None
    group: Annotated[
        str | None, Option(help="A column such as patient_id, whose rows are held out together.")
    ] = None
    weight: Annotated[str | None, Option(help="A column of weights for training.")] = None
    at_random: Annotated[
        str | None, Option(help="A column that marks the random rows, if the others were chosen.")
    ] = None
    drop: Annotated[Names, Option(help="A column to leave out. Repeatable.")] = None
    categorical: Annotated[
        Names, Option(help="A column whose numbers are categories. Repeatable.")
    ] = None
    missing: Annotated[
        Names, Option(help="A value that means missing, as in -999 or age=0. Repeatable.")
    ] = None


def parse_sizes(text: str | None) -> list[float] | None:
    return None if text is None else _numbers("--sizes", text, "a list such as 100,1000,10000")


def parse_lam(text: str) -> list[float] | str:
    if text.strip().lower() == "best":
        return "best"
    if re.fullmatch(r"0,\d+", text.strip()):
        raise cc.InputError(f"--lam {text} is ambiguous. Write a decimal point, or 0.0 in a list.")
    return _numbers("--lam", text, 'a number such as 0.1, a list of them, or "best"')


def _numbers(flag: str, text: str, example: str) -> list[float]:
    words = re.split(r"[,;\s]+", text.strip(" ,[]"))
    if any(re.fullmatch(r"0\d\d", word) for word in words):
        raise cc.InputError(
            f"{flag} {text}: commas separate values, so write plain numbers, as in {example}."
        )
    try:
        return [float(word) for word in words]
    except ValueError:
        raise cc.InputError(f"{flag} takes {example}, but it is {text!r}.") from None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each field of a dataclass argument as a flag, which it cannot do itself."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in parameters if is_dataclass(each.annotation)
    }

    @wraps(command)
    def gathered(**flags: Any) -> None:
        built = {
            name: group(**{field.name: flags.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**flags, **built)

    flat = []
    for parameter in parameters:
        if parameter.name in groups:
            members = list(inspect.signature(parameter.annotation).parameters.values())
        else:
            members = [parameter]
        flat += [each.replace(kind=each.KEYWORD_ONLY) for each in members]
    gathered.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in flat}
    return gathered
