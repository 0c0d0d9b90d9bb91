"""Weka's ARFF. SciPy's reader takes no strings, sparse rows or letters beyond ASCII."""

import re
from typing import Any, NamedTuple

import pandas as pd

from curvecast.errors import InputError
from curvecast.io.limits import require_table
from curvecast.io.source import Source
from curvecast.io.tables.table import Table, distinct_names
from curvecast.io.tables.typed import table_from_frame

_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_ATTRIBUTE = re.compile(rf"^[ \t]*@attribute[ \t]+({_QUOTED}|[^\s{{]+)[ \t]*(.*)", re.I | re.M)
_DATA = re.compile(r"^[ \t]*@data.*", re.I | re.M)
# In a sparse row, the column's number comes before the value.
_FIELD = re.compile(rf"""(\s*(?:\d+\s+)?{_QUOTED}\s*|[^,]*),""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


class _Attribute(NamedTuple):
    name: str
    is_numeric: bool
    levels: dict[str, None] | None
    """Of a nominal attribute, in their order."""

    def value(self, field: str | None) -> Any:
        """None stands for a field that a sparse row leaves out."""
        if field is None:
            return next(iter(self.levels)) if self.levels else self.value("0")
        if field in ("?", ""):
            return None
        text = _unquoted(field)
        if self.levels and text not in self.levels:
            raise ValueError(f"{text[:60]!r} is no declared value of {self.name!r}")
        return float(text) if self.is_numeric else text


def read_arff(source: Source) -> Table:
    text = source.text().rstrip()
    data = _DATA.search(text)
    declared = _ATTRIBUTE.findall(text, 0, data.start()) if data else []
    if not data or not declared:
        raise InputError(f"{source} is damaged, or is not ARFF: it lacks @attribute or @data.")
    attributes = [_attribute(source, name, kind.strip()) for name, kind in declared]
    # A sparse row is filled in, and each cell is an object at first.
    require_table(source, text.count("\n", data.end()), len(attributes), copies=2)
    rows = []
    first_line = text.count("\n", 0, data.end()) + 1
    for number, line in enumerate(map(str.strip, text[data.end() :].split("\n")), first_line):
        if line and not line.startswith("%"):
            try:
                fields = _row(line, len(attributes))
                rows.append(list(map(_Attribute.value, attributes, fields)))
            except ValueError as error:
                raise InputError(
                    f"{source}, line {number}: this is not valid ARFF ({str(error)[:120]}).\n"
                    "Correct the line, or export the table as CSV."
                ) from None
    names = distinct_names([each.name for each in attributes])
    frame = pd.DataFrame(rows, columns=names)
    nominal = [name for name, each in zip(names, attributes, strict=True) if each.levels]
    return table_from_frame(source, frame.astype(dict.fromkeys(nominal, "category")))


def _attribute(source: Source, name: str, kind: str) -> _Attribute:
    name = _unquoted(name)
    if kind.startswith("{") and "}" in kind:
        levels = map(_unquoted, _fields(kind[1 : kind.rindex("}")]))
        return _Attribute(name, False, dict.fromkeys(levels))
    if found := re.match(r"(?i)(numeric|real|integer)|string|date", kind):
        return _Attribute(name, bool(found[1]), None)
    raise InputError(f"{source}: cannot read the ARFF type of {name!r}. Export the table as CSV.")


def _row(line: str, width: int) -> list[Any]:
    """A field for each attribute."""
    if not (line.startswith("{") and line.endswith("}")):
        if len(fields := _fields(line)) != width:
            raise ValueError(f"{len(fields)} values for {width} attributes")
        return fields
    pairs = (field.split(None, 1) for field in _fields(line[1:-1]) if field)
    given = {int(place): value for place, value in pairs}
    if not all(0 <= place < width for place in given):
        raise ValueError(f"a column beyond the {width} attributes")
    return [given.get(place) for place in range(width)]


def _fields(text: str) -> list[str]:
    return [field.strip() for field in _FIELD.findall(f"{text},")]


def _unquoted(field: str) -> str:
    if not field.startswith(("'", '"')) or not re.fullmatch(_QUOTED, field):
        return field
    return _ESCAPE.sub(_unescaped, field[1:-1])


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
