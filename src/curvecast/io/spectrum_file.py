"""A model of the data, from a .json or .npz file."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from curvecast.errors import InputError
from curvecast.gaussian.spectrum import Spectrum
from curvecast.io.npz import open_archive, require_keys
from curvecast.io.source import Source

_KEYS = ("format", "eigenvalues", "covariance", "cross", "rho", "multiplicities")
_CONTENTS = "A spectrum file holds eigenvalues (or covariance), cross and rho."


def read_spectrum(path: str | PathLike[str]) -> Spectrum:
    """The model in a file of eigenvalues (or a covariance), cross and rho."""
    path = Path(path)
    values, keys = _load(path)
    if (version := values.get("format", 1)) != 1:
        raise InputError(
            f"{path} has format {version!r}, but this version of curvecast reads only format 1. "
            "Upgrade curvecast, or write the file in format 1."
        )
    if "covariance" in values:
        for rival in ("eigenvalues", "multiplicities"):
            if values.get(rival) is not None:
                raise InputError(f"{path} holds both covariance and {rival}. Remove one of them.")
    needed = ["covariance" if "covariance" in values else "eigenvalues", "cross", "rho"]
    require_keys(Source(path), needed, keys, _CONTENTS)
    if values.get("multiplicities") is not None:
        needed.append("multiplicities")
    build = Spectrum.from_covariances if "covariance" in values else Spectrum
    return build(**{key: values[key] for key in needed})


def _load(path: Path) -> tuple[dict[str, Any], list[str]]:
    suffix = path.suffix.lower()
    if suffix == ".npz":
        with open_archive(Source(path)) as archive:
            keys = archive.keys
            arrays = {key: archive[key] for key in _KEYS if key in keys}
        values: dict[str, Any] = {
            key: array.item() if array.ndim == 0 else array for key, array in arrays.items()
        }
        if "format" in arrays:
            values["format"] = arrays["format"].tolist()
        return values, keys
    if suffix != ".json":
        raise InputError(f"{path} is not a .json or .npz file. {_CONTENTS}")
    try:
        content = json.loads(Source(path).text())
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: this is not valid JSON "
            f"({error.msg}). Correct it there."
        ) from None
    if not isinstance(content, dict):
        raise InputError(f"{path} does not hold a JSON object. {_CONTENTS}")
    return content, list(content)
