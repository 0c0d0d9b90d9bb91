"""What a curve, a plan and a comparison all do: print, plot and save themselves."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from html import escape
from os import PathLike
from typing import TYPE_CHECKING, Any

from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord
from curvecast.replacing import as_path, replacing, write_text
from curvecast.report.answer import Answer
from curvecast.results.saving import as_json
from curvecast.words import inert

if TYPE_CHECKING:
    import pandas as pd

PIPE_WIDTH = 240


class Result(ABC):
    @property
    @abstractmethod
    def answer(self) -> Answer | None:
        """Its `state`, and its `headline`. An exact or a measured curve has none."""

    @abstractmethod
    def tables(self, width: int = PIPE_WIDTH) -> str:
        """What the command prints below the answer, for a terminal of this many characters."""

    @abstractmethod
    def points(self) -> list[dict[str, Any]]:
        """A record for each size."""

    @abstractmethod
    def _drawn(self) -> tuple[Mapping[str | None, CurveRecord], PlanRecord | None]:
        """The curves by their labels, and the plan whose goal is marked."""

    def sentences(self) -> list[str]:
        """The decision, and then what qualifies it."""
        return self.answer.sentences() if self.answer else []

    def to_json(self) -> str:
        """As `save` writes it, and the command's --json prints it."""
        return as_json(self, self.answer)

    def save(self, path: str | PathLike[str]) -> None:
        """As JSON, which `load` reads."""
        write_text(as_path(path), self.to_json() + "\n")

    def save_points(self, path: str | PathLike[str]) -> None:
        """As CSV."""
        import pandas as pd

        from curvecast.data.tables.formulas import as_inert_table

        with replacing(as_path(path)) as draft:
            as_inert_table(pd.DataFrame(self.points()).map(_printable)).to_csv(draft, index=False)

    def save_plot(self, path: str | PathLike[str]) -> None:
        """In the format that the suffix names, such as .png, .pdf or .svg."""
        from curvecast.report.plots import whole_figure

        with replacing(as_path(path)) as draft:
            whole_figure(*self._drawn()).savefig(draft, dpi=200)


def frame_as_text(heading: Iterable[str], frame: "pd.DataFrame", *, index: bool = False) -> str:
    table = frame.to_string(index=index, max_rows=30, float_format="{:.5g}".format)
    return "\n".join([*heading, table])


def frame_as_html(heading: Iterable[str], frame: "pd.DataFrame", *, index: bool = False) -> str:
    table = frame.to_html(index=index, max_rows=60, float_format="{:.5g}".format)
    return "".join(f"<p>{escape(line)}</p>" for line in heading) + table


def _printable(value: Any) -> Any:
    return inert(value) if isinstance(value, str) else value
