"""Groups of flags that several commands share, each declared once as a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from curvecast.cli import options
from curvecast.errors import InputError
from curvecast.io.source import Source

if TYPE_CHECKING:
    from curvecast.io.labelled import LabelledFile

_CHARACTERS = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "comma": ",",
    "semicolon": ";",
    "backslash": "\\",
}


@dataclass(frozen=True)
class Reading:
    target: Annotated[str | None, Option(help="The column to predict; else the last.")] = None
    labels: Annotated[Path | None, Option(help="A file of labels, one for each row.")] = None
    key: Annotated[str | None, Option(help="The column that matches --labels to rows.")] = None
    group: Annotated[
        str | None, Option(help="A column such as patient_id, whose rows are held out together.")
    ] = None
    weight: Annotated[str | None, Option(help="A column of weights for training.")] = None
    drop: Annotated[list[str] | None, Option(help="A column to leave out. Repeatable.")] = None
    categorical: Annotated[
        list[str] | None, Option(help="A column whose numbers are categories. Repeatable.")
    ] = None
    missing: Annotated[
        list[str] | None,
        Option(help="A value that means missing, as in -999 or age=0. Repeatable."),
    ] = None
    columns: Annotated[bool, Option("--columns", help="List what every column was taken for.")] = (
        False
    )
    drop_duplicates: Annotated[
        bool, Option("--drop-duplicates", help="Keep one of equal rows.")
    ] = False
    format: Annotated[str | None, Option(help="If the suffix misleads, as in parquet.")] = None
    sheet: Annotated[str | None, Option(help="The name of a workbook's sheet.")] = None
    encoding: Annotated[str | None, Option(help="If misread, as in cp1252.")] = None
    separator: Annotated[str | None, Option(help="If misread: a character, or tab.")] = None
    quote: Annotated[str | None, Option(help="If misread: the character around text.")] = None
    escape: Annotated[str | None, Option(help="If misread: a character, or backslash.")] = None
    skip: Annotated[int, Option(min=0, help="If misread: how many lines to pass over first.")] = 0
    decimal: Annotated[str | None, Option(help="If misread: a point or a comma.")] = None
    header: Annotated[
        bool | None, Option(help="If misread: whether the first row holds names.")
    ] = None

    def read(
        self, file: Path, unlabelled: Path | None, test: Path | None, *, scale: bool
    ) -> "LabelledFile":
        from curvecast.io.dataset import read_dataset

        return read_dataset(
            self._source(file),
            target=self.target,
            labels=self.labels,
            key=self.key,
            drop=self.drop or (),
            categorical=self.categorical or (),
            unlabelled=unlabelled,
            weight=self.weight,
            group=self.group,
            test=test,
            scale=scale,
            list_columns=self.columns,
        )

    def read_arguments(self) -> dict[str, Any]:
        """Those of `cc.read`, where they are not the defaults."""
        source = self._source(Path())
        arguments = {}
        for field in fields(self):
            # The source has a character where the flag may have its name.
            value = getattr(source, field.name, getattr(self, field.name))
            if field.name != "columns" and getattr(self, field.name) not in (field.default, []):
                arguments[field.name] = str(value) if isinstance(value, Path) else value
        return arguments

    def _source(self, file: Path) -> Source:
        decimal = {"point": ".", "comma": ","}.get(str(self.decimal).lower(), self.decimal)
        if decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes a point or a comma, not {decimal!r}.")
        return Source(
            file,
            format=self.format,
            sheet=self.sheet,
            encoding=self.encoding,
            separator=_as_character("--separator", self.separator),
            decimal=decimal,
            header=self.header,
            quote=_as_character("--quote", self.quote),
            escape=_as_character("--escape", self.escape),
            skip=self.skip,
            missing=tuple(self.missing or ()),
        )


def _as_character(flag: str, text: str | None) -> str | None:
    if text is None:
        return None
    character = _CHARACTERS.get(text.lower(), text)
    if len(character) != 1 or not character.isascii() or character in "\r\n":
        raise InputError(f"{flag} takes one ASCII character or tab, not {text!r}.")
    return character


@dataclass(frozen=True)
class Outputs:
    as_json: options.Json = False
    csv: options.Csv = None
    plot: options.Plot = None
    report: Annotated[Path | None, Option(help="Write a page to share to this .html file.")] = None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each field of a dataclass argument as a flag, which it cannot do itself."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in parameters if is_dataclass(each.annotation)
    }

    @wraps(command)
    def gathered(**flags: Any) -> None:
        for name, group in groups.items():
            flags[name] = group(**{field.name: flags.pop(field.name) for field in fields(group)})
        command(**flags)

    flat = []
    for parameter in parameters:
        if parameter.name in groups:
            members = list(inspect.signature(parameter.annotation).parameters.values())
        else:
            members = [parameter]
        flat += [each.replace(kind=each.KEYWORD_ONLY) for each in members]
    gathered.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in flat}
    return gathered
