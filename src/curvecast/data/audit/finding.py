"""What a check saw in the rows."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from curvecast.words import for_shell, inert, joined

Rank: TypeAlias = Literal["alarm", "lead", "caution", "context", "note"]
"""Where an answer says a finding. An alarm flatters the figures, and takes the answer's place. A
lead comes before the headline, a caution or context right after it, and a note in the small print.
The first three are also warnings."""

_MOST_NAMED = 4


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Its words name columns, but quote no cell, so that a report can be shared."""

    kind: str
    """"leak", "strong_column", "tool_fields", "groups", "copies", "missing_code", "time",
    "units", "unused", "items", "rare_class", "at_random" or "population"."""
    text: str
    """What was seen, and what was done."""
    remedy: str = ""
    """How to overrule that, or to mend what could not be mended."""
    rank: Rank = "caution"
    acts: bool = True
    """Whether it changed what the model is trained or scored on."""
    columns: tuple[str, ...] = ()

    @property
    def is_warning(self) -> bool:
        return self.rank in ("alarm", "lead", "caution")

    @property
    def is_about_rows(self) -> bool:
        """Whether it bears on which rows are trained and scored on, and not on columns."""
        return self.kind in ("groups", "copies", "time")

    def __str__(self) -> str:
        return inert(f"{self.text}; {self.remedy}." if self.remedy else f"{self.text}.")


def the_columns(names: Iterable[Hashable]) -> str:
    """As in "the columns 'a' and 'b'". An array's columns go by their numbers."""
    spelt = [f"'{name}'" if isinstance(name, str) else str(name) for name in names]
    if len(spelt) > _MOST_NAMED:
        spelt[_MOST_NAMED - 1 :] = [f"{len(spelt) - _MOST_NAMED + 1} more"]
    return f"the column{'s' * (len(spelt) > 1)} {joined(spelt)}"


def option(name: str, columns: Iterable[Hashable]) -> str:
    """How to name these columns in an option, both for the command and in Python."""
    names = list(columns)[:_MOST_NAMED]
    if not all(isinstance(each, str) for each in names):
        return f"{name}={names}"
    flags = " ".join(f"--{name} {for_shell(str(each))}" for each in names)
    return f"{flags} (in Python, {name}=)"
