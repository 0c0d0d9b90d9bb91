"""The feature maps that have a short name, as in "random:relu:2000"."""

import re
from importlib.util import find_spec
from typing import Any

from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from curvecast.data.tables.item_features import Pixels, Tfidf
from curvecast.data.tables.kinds import Kind
from curvecast.errors import InputError
from curvecast.features.pretrained import ImageEmbeddings, TextEmbeddings
from curvecast.features.random import DeepRandomFeatures, RandomFeatures, TangentFeatures
from curvecast.features.scattering import Scattering

_DENSE_TEXT_COLUMNS = 64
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
            f"Unknown --features (feature_map) {feature_map!r}. It takes raw, embed[:MODEL], "
            "scattering, or random, deep or tangent[:ACTIVATION][:WIDTH], as in random:relu:2000.\n"
            "The activations are erf, tanh, relu and sign."
        )
    settings: dict[str, Any] = {"seed": seed}
    if found["activation"]:
        settings["activation"] = found["activation"]
    if found["width"]:
        settings["width"] = int(found["width"])
    centring = [] if is_sparse else [StandardScaler(with_std=False)]
    return [*centring, _RANDOM[found["kind"] or "random"](**settings)]


def item_map(kind: Kind, choice: Any, *, is_dense: bool, device: str | None) -> Any:
    """For a column of texts or images. The choice is None, raw, embed[:MODEL] or a transformer."""
    if getattr(choice, "kind", None) is kind:
        return clone(choice)
    word, _, model = choice.partition(":") if isinstance(choice, str) else ("", "", "")
    word = word.strip().lower()
    named = {"model": model.strip()} if model.strip() else {}
    if kind is Kind.TEXT:
        components = _DENSE_TEXT_COLUMNS if is_dense else None
        return TextEmbeddings(**named) if word == "embed" else Tfidf(components)
    has_extra = all(map(find_spec, ("transformers", "torch")))
    is_pretrained = word == "embed" or (word != "raw" and has_extra)
    return ImageEmbeddings(**named, device=device) if is_pretrained else Pixels()
