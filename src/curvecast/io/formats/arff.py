"""Weka's ARFF, by liac-arff."""

import csv
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from curvecast.errors import InputError
from curvecast.io.limits import require_table
from curvecast.io.source import Source

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table

_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute[ \t]+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(.*)""", re.I | re.M
)
_DATA = re.compile(r"^[ \t]*@data", re.I | re.M)


def read_arff(source: Source) -> "Table":
    import arff
    import pandas as pd

    from curvecast.io.tables.table import distinct_names
    from curvecast.io.tables.typed import table_from_frame

    text, encoding = source.decoded()
    data = _DATA.search(text)
    if data is None:
        raise InputError(f"{source} is damaged, or is not ARFF: it has no line @data.")
    header, columns = _ATTRIBUTE.subn(_plain_declaration, text[: data.start()])
    body = text[data.start() :].rstrip()
    # A sparse row is filled in, and each cell is an object at first.
    require_table(source, body.count("\n"), columns, copies=2)
    try:
        content = arff.load([*header.split("\n")[:-1], *body.split("\n")])
    except arff.ArffException as error:
        # A value with a % in it breaks the library's own message.
        raise InputError(
            f"{source}, line {error.line}: this is not valid ARFF ({type(error).__name__}).\n"
            "Correct the line, or export the table as CSV."
        ) from None
    except (ValueError, csv.Error) as error:
        raise InputError(f"{source} is damaged, or is not ARFF ({error}).") from None
    names = distinct_names([name for name, _ in content["attributes"]])
    frame = pd.DataFrame(content["data"], columns=names)
    for name, (_, kind) in zip(names, content["attributes"], strict=True):
        if isinstance(kind, list):
            frame[name] = frame[name].astype("category")
    return replace(table_from_frame(source, frame), encoding=encoding)


def _plain_declaration(found: re.Match[str]) -> str:
    """The library takes no tab after the keyword and no dates, and would round an `integer`."""
    name, kind = found.groups()
    kind = re.sub(r"(?i)^date\b.*", "string", kind.strip())
    kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
    return f"@attribute {name} {kind}"
