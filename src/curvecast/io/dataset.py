"""A data file, with any files of labels and of unlabelled rows, to features and labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from curvecast.data.tables.names import fold
from curvecast.errors import InputError
from curvecast.io.arrays import Arrays, prepare_arrays
from curvecast.io.asides import aside_columns, with_aside_arrays, with_aside_columns
from curvecast.io.formats import read_file
from curvecast.io.label_file import read_label_file
from curvecast.io.labelled import LabelledFile
from curvecast.io.missing import require_named_columns
from curvecast.io.scored_file import with_test_rows
from curvecast.io.source import Source


def read_dataset(
    source: Source,
    *,
    target: str | None = None,
    labels: Path | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    unlabelled: Path | None = None,
    key: str | None = None,
    weight: str | None = None,
    group: str | None = None,
    test: Path | None = None,
    scale: bool = True,
    list_columns: bool = False,
) -> LabelledFile:
    """As docs/files.md describes."""
    content = read_file(source)
    extra = read_file(replace(source, path=unlabelled, sheet=None)) if unlabelled else None
    if extra and type(extra) is not type(content):
        kind = "an array" if isinstance(content, Arrays) else "a table"
        raise InputError(f"{source} is {kind}, so --unlabelled must be too. {unlabelled} is not.")
    given = None
    if labels:
        beside = replace(source, path=labels, format=None, sheet=None, header=None, skip=0)
        given = read_label_file(beside, content, target, key)
    elif key is not None:
        raise InputError("--key matches the rows of --labels to those of the file. Give both.")
    named = {"--weight": weight, "--group": group}
    asides = {flag: name for flag, name in named.items() if name is not None}

    if isinstance(content, Arrays):
        assert extra is None or isinstance(extra, Arrays)
        if categorical or (not given and target is not None and fold(target) != "y"):
            flag = "--categorical" if categorical else "--target"
            raise InputError(f"{source} holds arrays, which are used as given. Leave out {flag}.")
        require_named_columns(source.missing, ["y", given.name] if given else ["y"])
        given = given or content.own_labels()
        prepared = prepare_arrays(content, given, drop, extra)
        prepared = with_aside_arrays(prepared, content, given, asides)
    else:
        # Imported here because pandas and scikit-learn take a second to load.
        from curvecast.io.tables.prepare import prepare_table

        assert not isinstance(extra, Arrays)
        columns = aside_columns(content, asides, target, has_labels=bool(given))
        prepared = prepare_table(
            content,
            given or target,
            [*drop, *columns.values()],
            categorical,
            extra,
            scale=scale,
            list_columns=list_columns,
        )
        prepared = with_aside_columns(prepared, content, columns)
    if test is None:
        return prepared
    return with_test_rows(prepared, content, replace(source, path=test, sheet=None), drop)
