"""A frozen result whose arrays make a table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, fields
from html import escape
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Columns: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True, repr=False, eq=False)
class Tabular(ABC):
    @abstractmethod
    def _heading(self) -> str: ...

    def __post_init__(self) -> None:
        for column in self.columns().values():
            column.flags.writeable = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy is frozen too."""
        self.__dict__.update(state)
        self.__post_init__()

    def columns(self) -> Columns:
        """The arrays that this result has, by name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.columns())

    def __repr__(self) -> str:
        table = self.to_frame().to_string(index=False, max_rows=30, float_format="{:.5g}".format)
        return f"{self._heading()}\n{table}"

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, max_rows=60, float_format="{:.5g}".format)
        return paragraphs(self._heading().splitlines()) + table


def paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines)
