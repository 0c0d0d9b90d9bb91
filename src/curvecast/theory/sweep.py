"""Curves over a grid of settings, as one tidy frame."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from curvecast.errors import InputError
from curvecast.gaussian.mixture import Mixture
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.spectrum import Spectrum
from curvecast.results.curve import Curve
from curvecast.theory.solve import solve

if TYPE_CHECKING:
    import pandas as pd

_OF_THE_MODEL = ("input_dim", "width", "activation", "teacher_activation", "teacher_width")


def sweep(
    model: Spectrum | RandomFeatureModel | Mixture,
    sizes: ArrayLike,
    *,
    using: Callable[..., Curve] = solve,
    **options: Any,
) -> "pd.DataFrame":
    """A row for each size and each combination of the options that are lists.

    Where `intercept` is such a list, the fitted ones are in the column `fitted_intercept`.

    Args:
        using: `solve`, `simulate` or `bayes_error`.
        options: Its arguments, and a `RandomFeatureModel`'s, such as `width`.
    """
    import pandas as pd

    lists = (list, tuple, range, np.ndarray, pd.Series, pd.Index)
    swept = {name: values for name, values in options.items() if isinstance(values, lists)}
    changed = [name for name in options if name in _OF_THE_MODEL]
    if changed and not isinstance(model, RandomFeatureModel):
        raise InputError(f"Only a RandomFeatureModel has a {changed[0]} to sweep.")
    if empty := [name for name, values in swept.items() if len(values) == 0]:
        raise InputError(f"{empty[0]} is an empty list, so there is nothing to sweep.")
    frames = []
    for values in product(*swept.values()):
        point = dict(zip(swept, values, strict=True))
        settings = options | point
        variant = model
        if changed and isinstance(model, RandomFeatureModel):
            shape: dict[str, Any] = {name: settings.pop(name) for name in changed}
            variant = replace(model, **shape)
        curve = using(variant, sizes, **settings)
        if not isinstance(curve, Curve):
            raise InputError("using must return a Curve, as solve, simulate and bayes_error do.")
        repeated = {name: [value] * len(curve) for name, value in point.items()}
        columns = curve.columns()
        if "intercept" in point and "intercept" in columns:  # The option keeps its own name.
            columns["fitted_intercept"] = columns.pop("intercept")
        frames.append(pd.DataFrame(repeated | columns))
    return pd.concat(frames, ignore_index=True)
