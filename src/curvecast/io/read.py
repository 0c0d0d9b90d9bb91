"""The one way from a file of data to rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

from curvecast.checks import as_count, as_flag
from curvecast.data.rows import Origin, Rows
from curvecast.data.tables.names import counted, each_of
from curvecast.errors import CurvecastWarning, InputError, noting_warnings
from curvecast.io.array_rows import rows_of_arrays
from curvecast.io.contents import Arrays, Labels
from curvecast.io.formats import ARRAY_FORMATS, format_of, read_file
from curvecast.io.source import Source

File: TypeAlias = str | PathLike[str]

_CHARACTERS = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "comma": ",",
    "point": ".",
    "semicolon": ";",
    "backslash": "\\",
}


def read(
    path: File,
    *,
    target: str | Sequence[str] | None = None,
    labels: File | None = None,
    key: str | None = None,
    drop: Sequence[str] | None = (),
    categorical: Sequence[str] | None = (),
    missing: Any = (),
    weight: str | None = None,
    group: str | None = None,
    at_random: str | None = None,
    drop_duplicates: bool | None = False,
    test: File | None = None,
    unlabelled: File | None = None,
    format: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    quote: str | None = None,
    escape: str | None = None,
    skip: int | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Rows:
    """The rows of a file: a table's as a frame with its numbers parsed, an array's as saved.

    The arguments are the command's flags, and the path "-" is standard input. Those from `format`
    on overrule what is detected. Columns that are no features stay in a frame, and `Rows.drop`
    lists those that were named.

    Args:
        target: The column to predict, by default the last, or a list of them.
        labels: A file that holds the labels, in the rows' order or beside a `key` column.
        drop: Columns to leave out.
        categorical: Columns that are categories, whatever they hold.
        missing: Values that mean missing, such as [-999, "age=0"], or a dict of them by column.
        weight: A column of weights for training.
        group: A column whose equal rows are held out together.
        at_random: A column that marks the rows which were drawn at random, if it has another name.
        drop_duplicates: Whether to keep only the first of rows equal in features and label.
        test: A file of labelled rows to score on.
        unlabelled: A file of more rows, whose labels are not read.
    """
    source = source_of(
        path,
        target=_texts(target),
        labels=None if labels is None else fspath(labels),
        key=_text(key),
        drop=_texts(drop),
        categorical=_texts(categorical),
        missing=_missing_values(missing),
        weight=_text(weight),
        group=_text(group),
        at_random=_text(at_random),
        drop_duplicates=as_flag("drop_duplicates", drop_duplicates or False),
        format=format,
        sheet=sheet,
        encoding=encoding,
        separator=separator,
        quote=quote,
        escape=escape,
        skip=skip,
        decimal=decimal,
        header=header,
    )
    said: list[CurvecastWarning] = []
    with noting_warnings(said):
        rows, origin = _rows_of(source, test, unlabelled)
    return replace(rows, origin=replace(origin, warnings=tuple(said)))


def source_of(
    path: File,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    quote: str | None = None,
    escape: str | None = None,
    skip: int | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    **others: Any,
) -> Source:
    """With the layout checked, and in one spelling."""
    return Source(
        Path(path),
        sheet=_text(sheet),
        separator=_character("--separator", separator),
        quote="none" if quote in ("", "none") else _character("--quote", quote),
        escape=_character("--escape", escape),
        skip=as_count("--skip", skip or 0, minimum=0),
        decimal=_decimal_mark(decimal),
        header=None if header is None else as_flag("header", header),
        **others,
    )


def _rows_of(source: Source, test: File | None, unlabelled: File | None) -> tuple[Rows, Origin]:
    content = read_file(source)
    given = _labels_from_file(content)
    scored = _read_beside(content, test, "--test")
    more = _read_beside(content, unlabelled, "--unlabelled")
    arguments = source.arguments()
    if isinstance(content, Arrays):
        rows, name = rows_of_arrays(content, given, scored, more)
    else:
        from curvecast.io.table_rows import rows_of_table  # It loads pandas.

        rows, name = rows_of_table(content, given, scored, more)
    if len(source.target) == 1:
        arguments["target"] = source.target[0]
    if len(source.target) < 2 and given is None and not isinstance(content, Arrays):
        arguments["target"] = name  # In case the file gains a column.
    if source.drop_duplicates:
        rows = _without_duplicates(rows, source)
    notes = tuple(dict.fromkeys(source.notes))
    others = tuple(fspath(each) for each in (source.labels, test, unlabelled) if each is not None)
    return rows, Origin(
        path=str(source.path), arguments=arguments, target=name, notes=notes, other_paths=others
    )


def _labels_from_file(features: Any) -> Labels | None:
    source: Source = features.source
    if source.labels is None:
        if source.key is not None:
            raise InputError("--key matches the rows of --labels to those of the file. Give both.")
        return None
    beside = source.beside(source.labels, format=None, header=None, skip=0)
    is_array = format_of(beside) in ARRAY_FORMATS
    if source.key is not None and (is_array or isinstance(features, Arrays)):
        raise InputError("--key needs two tables, since an array has no column of identifiers.")
    if is_array:
        arrays = read_file(beside)
        y = arrays.X if arrays.y is None else arrays.y
        labels = Labels.of_array(beside, y, arrays.label_names)
    else:
        from curvecast.io.label_table import read_label_table  # It loads pandas.

        labels = read_label_table(beside, features)
    labels.require_rows(source, features.rows)
    return labels


def _read_beside(training: Any, path: File | None, flag: str) -> Any:
    if path is None:
        return None
    content = read_file(training.source.beside(path))
    if isinstance(content, Arrays) != isinstance(training, Arrays):
        kind = "an array" if isinstance(training, Arrays) else "a table"
        raise InputError(f"{training.source} is {kind}, so {flag} must be too. {path} is not.")
    return content


def _without_duplicates(rows: Rows, source: Source) -> Rows:
    from curvecast.data.tables.duplicates import first_of_equal  # It loads pandas.

    reading = {"categorical": rows.categorical, "missing": rows.missing}
    y = rows.y if rows.y.ndim == 1 else rows.y.groupby(list(rows.y)).ngroup()
    kept = first_of_equal(rows.X, y, rows.drop, **reading)
    if len(kept) == len(rows.y):
        return rows
    source.note(f"Dropped {counted(len(rows.y) - len(kept), 'duplicate row')}.")
    rows = rows.only(kept)
    return rows if rows.y.ndim == 1 else replace(rows, y=rows.y.reset_index(drop=True))


def _text(value: Any) -> str | None:
    return None if value is None else str(value)


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(map(str, each_of(values)))


def _missing_values(missing: Any) -> tuple[str, ...]:
    if isinstance(missing, Mapping):
        return tuple(f"{name}={value}" for name in missing for value in _texts(missing[name]))
    return _texts(missing)


def _character(flag: str, text: str | None) -> str | None:
    if text is None:
        return None
    character = _CHARACTERS.get(str(text).lower(), str(text))
    if len(character) != 1 or not character.isascii() or character in "\r\n":
        raise InputError(f"{flag} takes one ASCII character or tab, not {text!r}.")
    return character


def _decimal_mark(text: str | None) -> str | None:
    mark = _CHARACTERS.get(str(text).lower(), text)
    if mark not in (None, ".", ","):
        raise InputError(f"--decimal takes a point or a comma, not {text!r}.")
    return mark
