"""--features: a feature map, applied to a file's rows."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import curvecast as cc
from curvecast.errors import InputError

if TYPE_CHECKING:
    from curvecast.io.labelled import LabelledFile

HELP = "raw, scattering, or random, deep or tangent[:ACTIVATION][:WIDTH], as in random:relu:2000."
_RANDOM = {"random": "RandomFeatures", "deep": "DeepRandomFeatures", "tangent": "TangentFeatures"}
_SYNTAX = re.compile(
    r"(?P<kind>random|deep|tangent)?:?(?P<activation>erf|tanh|relu|sign)?(:(?P<width>\d{1,9}))?"
)


@dataclass(frozen=True)
class MapChoice:
    kind: str
    settings: dict[str, Any]

    @classmethod
    def parse(cls, text: str, seed: int) -> "MapChoice":
        name = text.strip().lower()
        if name in ("raw", "none", "scattering"):
            return cls(name.replace("none", "raw"), {})
        found = _SYNTAX.fullmatch(name)
        if not found or not (found["kind"] or found["activation"]):
            raise InputError(
                f"Unknown --features {text!r}. It takes {HELP}\n"
                "The activations are erf, tanh, relu and sign."
            )
        settings: dict[str, Any] = {"seed": seed}
        if found["activation"]:
            settings["activation"] = found["activation"]
        if found["width"]:
            settings["width"] = int(found["width"])
        return cls(found["kind"] or "random", settings)

    @property
    def takes_pixels(self) -> bool:
        """Scaling each column by itself would distort an image."""
        return self.kind == "scattering"

    def applied(self, data: "LabelledFile") -> "tuple[LabelledFile, list[Any]]":
        """The mapped rows, and the transformers that made them."""
        if self.kind == "raw":
            return data, []
        from scipy.sparse import issparse
        from sklearn.preprocessing import StandardScaler

        data.require_in_memory("--features")
        if self.takes_pixels:
            transformer = cc.features.Scattering(shape=data.image_shape)
        else:
            transformer = getattr(cc.features, _RANDOM[self.kind])(**self.settings)
        # Centring would fill a sparse matrix.
        is_centred = not self.takes_pixels and not issparse(data.X)
        centre = data.X.mean(axis=0, dtype=float) if is_centred else None

        def centred(rows: Any) -> Any:
            return rows if centre is None else rows - centre

        X = transformer.fit_transform(centred(data.X))
        rows = "centred rows" if is_centred else "rows"
        note = f"Mapped the {rows} to {X.shape[1]:,} features, by {transformer!r}."
        mapped = replace(data, X=X, notes=(*data.notes, note))
        if data.unlabelled is not None:
            mapped = replace(mapped, unlabelled=transformer.transform(centred(data.unlabelled)))
        if data.test is not None:
            test_X, test_y = data.test
            mapped = replace(mapped, test=(transformer.transform(centred(test_X)), test_y))
        centring = [StandardScaler(with_std=False)] if is_centred else []
        return mapped, [*centring, transformer]
