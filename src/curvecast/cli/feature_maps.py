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
        settings = {
            "activation": found["activation"],
            "width": found["width"] and int(found["width"]),
        }
        given = {key: value for key, value in settings.items() if value is not None}
        return cls(found["kind"] or "random", given | {"seed": seed})

    @property
    def takes_pixels(self) -> bool:
        """Scaling each column by itself would distort an image."""
        return self.kind == "scattering"

    def applied(self, data: "LabelledFile") -> "LabelledFile":
        if self.kind == "raw":
            return data
        from scipy.sparse import issparse

        centre = None
        if self.takes_pixels:
            transformer = cc.features.Scattering(shape=data.image_shape)
        else:
            transformer = getattr(cc.features, _RANDOM[self.kind])(**self.settings)
            # Centring would fill a sparse matrix.
            centre = data.X.mean(axis=0, dtype=float) if not issparse(data.X) else None
        X, spare = (
            rows if rows is None or centre is None else rows - centre
            for rows in (data.X, data.unlabelled)
        )
        X = transformer.fit_transform(X)
        spare = None if spare is None else transformer.transform(spare)
        rows = "rows" if centre is None else "centred rows"
        note = f"Mapped the {rows} to {X.shape[1]:,} features, by {transformer!r}."
        return replace(data, X=X, unlabelled=spare, notes=(*data.notes, note))
