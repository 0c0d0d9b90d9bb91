"""A data file, with any files of labels and of unlabelled rows, to features and labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from curvecast.data.tables.names import fold
from curvecast.errors import InputError
from curvecast.io.arrays import Arrays, prepare_arrays
from curvecast.io.formats import read_file
from curvecast.io.label_file import read_label_file
from curvecast.io.labelled import LabelledFile
from curvecast.io.source import Source


def read_dataset(
    source: Source,
    *,
    target: str | None = None,
    labels: Path | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    unlabelled: Path | None = None,
    scale: bool = True,
) -> LabelledFile:
    """As docs/files.md describes."""
    content = read_file(source)
    extra = read_file(replace(source, path=unlabelled, sheet=None)) if unlabelled else None
    if extra and type(extra) is not type(content):
        kind = "an array" if isinstance(content, Arrays) else "a table"
        raise InputError(f"{source} is {kind}, so --unlabelled must be too. {unlabelled} is not.")
    given = None
    if labels:
        rows = content.features().shape[0] if isinstance(content, Arrays) else len(content.frame)
        beside = replace(source, path=labels, format=None, sheet=None, header=None)
        given = read_label_file(beside, target, rows)

    if isinstance(content, Arrays):
        assert extra is None or isinstance(extra, Arrays)
        if categorical or (not given and target is not None and fold(target) != "y"):
            flag = "--categorical" if categorical else "--target"
            raise InputError(f"{source} holds arrays, which are used as given. Leave out {flag}.")
        return prepare_arrays(content, given or content.own_labels(), drop, extra)

    # Imported here because pandas and scikit-learn take a second to load.
    from curvecast.io.tables.prepare import prepare_table

    assert not isinstance(extra, Arrays)
    return prepare_table(content, given or target, drop, categorical, extra, scale=scale)
