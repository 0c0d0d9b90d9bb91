"""A frozen result whose arrays make a table."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Columns: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True, repr=False, eq=False)
class Tabular:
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
