"""The options of every question about real rows, and their checks."""

from numbers import Integral
from typing import Any, TypedDict

import numpy as np

from curvecast.checks import as_choice, as_count, as_flag
from curvecast.data.kernels import KERNELS
from curvecast.errors import InputError
from curvecast.learners.estimators import as_estimator, weight_argument
from curvecast.learners.losses import Loss
from curvecast.learners.named import MODELS
from curvecast.metrics.table import MetricArgument


class Options(TypedDict, total=False):
    """`Forecaster` documents them."""

    task: str
    loss: str | Loss
    lam: Any
    l1: float
    intercept: bool
    kernel: str | None
    estimator: Any
    class_weight: Any
    sample_weight: Any
    metric: MetricArgument
    scoring: Any
    groups: Any
    at_random: Any
    time: Any
    test: Any
    unlabelled: Any
    keep: Any
    drop: Any
    categorical: Any
    missing: Any
    scale: bool | None
    drop_duplicates: bool
    feature_map: Any
    method: str
    seed: int
    n_jobs: int | None
    device: str | None
    progress: Any
    # No user gives these. `checked` adds them.
    item_map: Any
    """A feature map that is for texts or images."""
    named_model: str | None


DEFAULTS = Options(
    task="auto",
    loss="auto",
    lam="best",
    l1=0.0,
    intercept=True,
    kernel=None,
    estimator=None,
    class_weight=None,
    sample_weight=None,
    metric="auto",
    scoring=None,
    groups=None,
    at_random=None,
    time="auto",
    test=None,
    unlabelled=None,
    keep=None,
    drop=None,
    categorical=None,
    missing=None,
    scale=None,
    drop_duplicates=False,
    feature_map=None,
    method="auto",
    seed=0,
    n_jobs=None,
    device=None,
    progress=None,
)

OF_A_LINEAR_MODEL = ("loss", "lam", "l1", "intercept", "kernel", "method")
_EXCLUSIVE = (
    ("scoring", "metric", "each says how the model is judged"),
    ("estimator", "loss", "it has its own"),
    ("estimator", "intercept", "it has its own"),
    ("estimator", "l1", "it has its own penalty"),
    ("estimator", "kernel", "it gets X as it is given"),
    ("kernel", "l1", "a kernel has no columns to select"),
)


def checked(options: Options) -> Options:
    """With one spelling for each choice. What depends on the rows is checked with them."""
    is_linear = _is_word(options["estimator"], "linear")
    for first, second, reason in _EXCLUSIVE:
        if (
            is_given(options, first)
            and not (first == "estimator" and is_linear)
            and is_given(options, second)
        ):
            named = "estimator (--model)" if first == "estimator" else first
            raise InputError(f"{named} cannot be combined with {second}: {reason}. Leave one out.")
    options = options.copy()
    methods = ["auto", "spectral", "rowwise", "resampled"]
    options["method"] = as_choice("method", options["method"], methods)
    options["seed"] = as_count("seed", options["seed"], minimum=0)
    options["n_jobs"] = _as_job_count(options["n_jobs"])
    as_flag("drop_duplicates", options["drop_duplicates"])
    if options["scale"] is not None:
        as_flag("scale", options["scale"])
    if options["kernel"] is not None:
        options["kernel"] = as_choice("kernel", options["kernel"], ["precomputed", *KERNELS])
    options["named_model"] = None
    if isinstance(options["estimator"], str):
        name = as_choice("estimator (--model)", options["estimator"], ["linear", *MODELS])
        options["named_model"] = name
        options["estimator"] = None if is_linear else name
    elif options["estimator"] is not None:
        options["estimator"] = as_estimator(options["estimator"], options["seed"])
        if options["class_weight"] is not None or options["sample_weight"] is not None:
            weight_argument(options["estimator"])
    options["item_map"] = None
    if _is_for_items(options["feature_map"]):
        options["item_map"] = options["feature_map"]
        options["feature_map"] = None
    if _is_word(options["feature_map"], "scattering") and options["scale"] is None:
        options["scale"] = False  # Scaling each pixel by itself would distort an image.
    if options["time"] is False or _is_word(options["time"], "none"):
        options["time"] = None
    return options


def _is_for_items(feature_map: Any) -> bool:
    if isinstance(feature_map, str):
        return feature_map.partition(":")[0].strip().lower() in ("raw", "embed")
    return hasattr(feature_map, "kind") and hasattr(feature_map, "fit_transform")


def _is_word(value: Any, word: str) -> bool:
    return isinstance(value, str) and value.strip().lower() == word


def is_given(options: Options, name: str) -> bool:
    value: Any = options.get(name)
    default: Any = DEFAULTS.get(name)
    return value is not None if default is None else not np.array_equal(value, default)


def _as_job_count(n_jobs: Any) -> int | None:
    if n_jobs is None:
        return None
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(
            f"n_jobs must be a number of processes, or -1 for all cores, but it is {n_jobs!r}."
        )
    return int(n_jobs)
