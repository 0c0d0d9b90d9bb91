"""The feature sets of `compare`: each file under each map, for the same samples."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from curvecast.cli.feature_maps import MapChoice
from curvecast.cli.feature_set import FeatureSet, without_duplicates
from curvecast.cli.flags import Reading
from curvecast.errors import InputError
from curvecast.forecasting.named_warnings import named_warnings
from curvecast.io.formats import format_of
from curvecast.io.source import Source


def read_sets(
    reading: Reading,
    files: list[Path],
    unlabelled: list[Path] | None,
    test: list[Path] | None,
    maps: dict[str, MapChoice],
) -> dict[str, FeatureSet]:
    extras = _one_for_each("--unlabelled", unlabelled, files)
    tests = _one_for_each("--test", test, files)
    sets = {}
    with named_warnings() as about:
        for stem, file, extra, tested in zip(_names(files), files, extras, tests, strict=True):
            own = _reading_of(file, reading, files)
            # A file is read once for all maps, or twice if one of them takes unscaled pixels.
            with about(stem):
                read = {
                    scale: FeatureSet.read(file, own, extra, tested, scale=scale)
                    for scale in {not mapping.takes_pixels for mapping in maps.values()}
                }
            for text, mapping in maps.items():
                if len(maps) == 1:
                    name = stem
                elif len(files) == 1:
                    name = text
                else:
                    name = f"{stem}, {text}"
                sets[name] = read[not mapping.takes_pixels].mapped(mapping)
    _require_same("label", {name: rows.data.y for name, rows in sets.items()})
    tested_labels = {name: rows.data.test[1] for name, rows in sets.items() if rows.data.test}
    _require_same("test label", tested_labels)
    sets = _sharing(_sharing(sets, "sample_weight", "weight"), "groups", "group")
    if reading.drop_duplicates:
        return dict(zip(sets, without_duplicates(list(sets.values())), strict=True))
    return sets


def _one_for_each(flag: str, paths: list[Path] | None, files: list[Path]) -> list[Path | None]:
    if paths and len(paths) != len(files):
        raise InputError(f"Give {flag} once for each of the {len(files)} files, or never.")
    return [*paths] if paths else [None] * len(files)


def _reading_of(file: Path, reading: Reading, files: list[Path]) -> Reading:
    """Beside a table that holds the groups and weights, an array need not."""

    def is_array(path: Path) -> bool:
        return format_of(Source(path, format=reading.format)) in ("npy", "npz", "svmlight", "idx")

    if is_array(file) and not all(map(is_array, files)):
        return replace(reading, group=None, weight=None)
    return reading


def _sharing(sets: dict[str, FeatureSet], field: str, noun: str) -> dict[str, FeatureSet]:
    """Every set gets the groups, or the weights, of those that have them."""
    own = {name: getattr(rows.data, field) for name, rows in sets.items()}
    given = {name: values for name, values in own.items() if values is not None}
    if not given:
        return sets
    _require_same(noun, given)
    shared = {field: next(iter(given.values()))}
    return {name: replace(rows, data=replace(rows.data, **shared)) for name, rows in sets.items()}


def _names(files: list[Path]) -> list[str]:
    """The shortest that tell the files apart."""
    for names in ([f.stem for f in files], [f.name for f in files], [str(f) for f in files]):
        if len(set(names)) == len(files):
            return names
    raise InputError("A file is named twice. Give each once.")


def _require_same(noun: str, columns: dict[str, NDArray[Any]]) -> None:
    remedy = "The files must hold the same samples, in the same order."
    for (first, reference), (name, values) in pairwise(columns.items()):
        if len(values) != len(reference):
            raise InputError(
                f"{first} has {len(reference):,} rows with a {noun}, but {name} has "
                f"{len(values):,}. {remedy}"
            )
        pairs = zip(reference.tolist(), values.tolist(), strict=True)
        for number, (one, other) in enumerate(pairs, start=1):
            if not _is_same(one, other):
                raise InputError(
                    f"{noun.capitalize()} {number:,} is {one!r} in {first}, but {other!r} in "
                    f"{name}. {remedy}"
                )


def _is_same(one: object, other: object) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        # One file may hold the labels in single precision.
        return abs(one - other) <= 1e-6 * abs(one)
    return one == other
