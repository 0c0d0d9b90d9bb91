"""A matrix from a file, with any test and unlabelled rows, to `Rows`. It is used as given."""

from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Indices, Mask
from curvecast.data.at_random import find_mark
from curvecast.data.rows import BatchLayout, Rows, stacked
from curvecast.data.tables.names import counted, find_name, fold, listed
from curvecast.errors import InputError
from curvecast.io.contents import Arrays, Labels
from curvecast.io.missing import require_named_columns
from curvecast.io.npz import open_archive


def rows_of_arrays(
    arrays: Arrays, labels: Labels | None, test: Arrays | None, unlabelled: Arrays | None
) -> tuple[Rows, str]:
    """The rows, and the target's name. `labels` are those from another file."""
    source = arrays.source
    if source.categorical or (labels is None and set(map(fold, source.target)) - {"y"}):
        flag = "--categorical" if source.categorical else "--target"
        raise InputError(f"{source} holds arrays, which are used as given. Leave out {flag}.")
    require_named_columns(source.missing, ["y", labels.name] if labels else ["y"])
    labels = labels or _own_labels(arrays, "Give the labels with --labels FILE, or save")
    arrays, test, unlabelled = _of_one_width(arrays, test, unlabelled)
    X = arrays.matrix
    shape = f"{counted(X.shape[0], 'row')} of {counted(X.shape[1], 'feature')}"
    source.notes.insert(0, f"Read {shape}, used as given.")
    labels.note_use(source)
    if source.missing:
        source.note("Applied --missing to the labels alone.")
    kept = _kept_names(arrays)
    X = _columns(arrays, arrays, kept)

    spare = [] if labels.present.all() else [X[~labels.present]]
    if unlabelled:
        spare.append(_columns(unlabelled, arrays, kept))
        source.note(f"Read {counted(unlabelled.rows, 'unlabelled row')} from {unlabelled.source}.")
    scored = None
    if test:
        known = _own_labels(test, "--test needs its own labels, so save")
        scored = (_labelled(_columns(test, arrays, kept), known), known.y_like(labels))
        source.note(f"Read {counted(len(known.y), 'labelled row')} to score on from {test.source}.")
    if labels.at_random is None:
        mark = source.at_random or find_mark(arrays.keys)
        at_random = _saved_beside(arrays, labels, "--at-random", mark)
    else:
        at_random = labels.at_random[labels.present]
    layout = BatchLayout(partial(_places_in_files, labels.present), [labels.name])
    rows = Rows(
        X=_labelled(X, labels),
        y=labels.y,
        sample_weight=_saved_beside(arrays, labels, "--weight", source.weight),
        groups=_saved_beside(arrays, labels, "--group", source.group),
        at_random=at_random,
        test=scored,
        unlabelled=reduce(stacked, spare) if spare else None,
        batch_layout=layout if spare else None,
        image_shape=arrays.X.shape[1:] if arrays.X.ndim > 2 else None,
    )
    return rows, labels.name


def _places_in_files(has_label: Mask, positions: Indices) -> Any:
    """Of some unlabelled rows, counted from 0 in the file that each is from."""
    import pandas as pd

    own = np.flatnonzero(~has_label)
    is_own = positions < len(own)
    places = positions - len(own)
    places[is_own] = own[positions[is_own]]
    frame = pd.DataFrame({"row": places})
    is_mixed = len(own) and not is_own.all()
    return frame.assign(file=np.where(is_own, "labelled", "unlabelled")) if is_mixed else frame


def _own_labels(arrays: Arrays, remedy: str) -> Labels:
    if arrays.y is None:
        raise InputError(
            f"{arrays.source} lacks y; it holds {listed(arrays.keys) or 'one array'}.\n"
            f"{remedy} both with numpy.savez(file, X=X, y=y)."
        )
    labels = Labels.of_array(arrays.source, arrays.y, arrays.label_names)
    labels.require_rows(arrays.source, arrays.rows)
    return labels


def _of_one_width(arrays: Arrays, test: Arrays | None, unlabelled: Arrays | None) -> list[Any]:
    """svmlight files share the width and the first column of the training and unlabelled rows.

    A column that only the test rows have would get no weight.
    """
    if not arrays.open_ended:
        return [arrays, test, unlabelled]
    telling = [each.matrix for each in (arrays, unlabelled) if each and each.open_ended]
    width = max(X.shape[1] for X in telling)
    first = 0 if width == 1 or any((X.indices == 0).any() for X in telling) else 1

    def closed(each: Arrays) -> Arrays:
        X = each.matrix.copy()
        X.resize(X.shape[0], width)
        return replace(each, X=X[:, first:])

    files = (arrays, test, unlabelled)
    return [closed(each) if each and each.open_ended else each for each in files]


def _feature_names(arrays: Arrays) -> list[str] | None:
    names = arrays.feature_names
    if names is None or names.shape != arrays.matrix.shape[1:]:
        return None
    if names.dtype.kind == "S":
        names = np.strings.decode(names, "utf-8", "replace")
    return names.astype(str).tolist()


def _kept_names(arrays: Arrays) -> list[str] | None:
    """Those of the features that --drop leaves, if the file names them."""
    source = arrays.source
    names = _feature_names(arrays)
    if not source.drop:
        return names
    if names is None:
        raise InputError(
            f"{source}: --drop needs an array feature_names of dtype str, with a name for each "
            "column. Add it to an .npz archive, or leave out --drop."
        )
    dropped = dict.fromkeys(find_name(name, names, "--drop") for name in source.drop)
    if dropped.keys() == set(names):
        raise InputError(f"{source}: --drop leaves no features. Drop fewer.")
    source.note(f"Left out on request: {listed(dropped)}.")
    return [name for name in names if name not in dropped]


def _columns(arrays: Arrays, training: Arrays, kept: list[str] | None) -> Any:
    """The `kept` training features: by name if both files have names, or else by position."""
    X = arrays.matrix
    own = _feature_names(arrays)
    names = _feature_names(training)
    if own and kept and own != names:
        return X[:, _places(kept, own, f"{arrays.source}: the feature")]
    if X.shape[1] != (width := training.matrix.shape[1]):
        raise InputError(
            f"{arrays.source} has {counted(X.shape[1], 'feature')} but the labelled file has "
            f"{width:,}. Give both the same features."
        )
    return X[:, np.isin(names, kept)] if names and kept and kept != names else X


def _places(wanted: list[str], names: list[str], what: str) -> list[int]:
    places = {name: place for place, name in enumerate(names)}
    if len(places) < len(names) or len(set(wanted)) < len(wanted):
        raise InputError(f"{what}s cannot be matched by name. Give each a name of its own.")
    return [places[name if name in places else find_name(name, names, what)] for name in wanted]


def _labelled(X: Any, labels: Labels) -> Any:
    """Without a copy if all rows have labels, since X may be on disk."""
    return X if labels.present.all() else X[labels.present]


def _saved_beside(
    arrays: Arrays, labels: Labels, flag: str, name: str | None
) -> NDArray[Any] | None:
    """The labelled rows' values in another array of the archive."""
    if name is None:
        return None
    if not arrays.keys:
        raise InputError(
            f"{arrays.source} has no names, so {flag} cannot find {name!r}. Save it beside X in "
            "an .npz archive."
        )
    key = find_name(name, arrays.keys, flag, "saved array")
    with open_archive(arrays.source) as archive:
        values = archive[key]
    if values.shape != labels.present.shape:
        raise InputError(
            f"{flag} {key!r} has the shape {values.shape}. Save one value for each of the "
            f"{len(labels.present):,} rows."
        )
    return values[labels.present]
