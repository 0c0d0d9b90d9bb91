"""The feature maps that have a short name, as in "random:relu:2000"."""

import re
from typing import Any

from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from curvecast.errors import InputError
from curvecast.features.random import DeepRandomFeatures, RandomFeatures, TangentFeatures
from curvecast.features.scattering import Scattering

_RANDOM = {"random": RandomFeatures, "deep": DeepRandomFeatures, "tangent": TangentFeatures}
_SYNTAX = re.compile(
    r"(?P<kind>random|deep|tangent)?:?(?P<activation>erf|tanh|relu|sign)?(:(?P<width>\d{1,9}))?"
)


def map_steps(
    feature_map: Any, *, seed: int, image_shape: tuple[int, ...] | None, is_sparse: bool
) -> list[Any]:
    """The unfitted transformers for a name, or for a user's own transformer."""
    if hasattr(feature_map, "fit_transform"):
        return [clone(feature_map)]
    name = str(feature_map).strip().lower()
    if name == "scattering":
        return [Scattering(shape=image_shape)]
    found = _SYNTAX.fullmatch(name)
    if not found or not (found["kind"] or found["activation"]):
        raise InputError(
            f"Unknown --features (feature_map) {feature_map!r}. It takes raw, scattering, or "
            "random, deep or tangent[:ACTIVATION][:WIDTH], as in random:relu:2000.\n"
            "The activations are erf, tanh, relu and sign."
        )
    settings: dict[str, Any] = {"seed": seed}
    if found["activation"]:
        settings["activation"] = found["activation"]
    if found["width"]:
        settings["width"] = int(found["width"])
    centring = [] if is_sparse else [StandardScaler(with_std=False)]
    return [*centring, _RANDOM[found["kind"] or "random"](**settings)]
