"""The rows under audit, and what the checks have decided about them so far."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from curvecast.arrays import Floats, Indices, Mask
from curvecast.data.audit.finding import Finding
from curvecast.data.rows import PURPOSES, Rows
from curvecast.data.task import Task

if TYPE_CHECKING:
    from curvecast.data.tables.columns import Columns
    from curvecast.data.tables.kinds import Kind

FEWEST_SCORED = 20
AS_THE_GROUPS = f"as {PURPOSES['groups']}"
"""Why the column that holds them is left out."""
ON_REQUEST = "on request"
"""Why a column that the user dropped is."""


class Trial(NamedTuple):
    """The user's own model's held-out error, on the rows as some audit leaves them."""

    error: float
    deviation: float
    phrase: str
    """As in "an error rate of 4.1%"."""
    number: str


class Streamed(NamedTuple):
    """All the rows of a Dask frame, of which an audit holds only a sample."""

    frame: Any
    labelled: list[Mask]
    """Which rows of each partition have a label."""
    task: Task
    targets: Floats
    sample_weight: Any


@dataclass(frozen=True, kw_only=True)
class Policy:
    """What the checks need to know of the user's options."""

    keep: tuple[Hashable, ...] = ()
    time: Any = "auto"
    scale: bool | None = None
    drop_duplicates: bool = False
    has_own_lam: bool = False
    is_linear: bool = True
    """Whether the model is linear in the columns themselves."""
    prepares_itself: bool = False
    """Whether the model is the user's own, which may know what to do with any column."""
    is_gram: bool = False
    item_map: Callable[["Kind"], Any]
    """The unfitted transformer for a column of texts, or of images."""
    trial: Callable[["Audit", int], Trial | None]
    """At a training size. None if the model cannot be trained or scored on those rows."""

    @property
    def gives_time(self) -> bool:
        """Whether `time` is a column's name, or holds a time for each row."""
        return self.time is not None and not (isinstance(self.time, str) and self.time == "auto")


@dataclass(frozen=True, kw_only=True, eq=False)
class Audit:
    rows: Rows
    """Any frame is one of pandas, and the names of columns are spelt as it spells them."""
    policy: Policy
    task: Task
    targets: Floats
    test_targets: Floats | None
    columns: "Columns | None"
    """Of a frame. An array has no kinds, and is used as given."""
    groups: Indices | None

    trained: Indices
    """The positions of the rows that may be trained on."""
    later: Indices
    """Of those that are scored in their place, since they come later in time."""
    tested: Indices
    """Of the test rows that are scored."""
    drift: float = 0.0
    left_out: Mapping[Hashable, str] = field(default_factory=dict)
    """The columns that could be features but are not, each with the reason."""
    codes: Mapping[Hashable, tuple[float, ...]] = field(default_factory=dict)
    """The numbers that were taken to mean missing, by column."""
    missing_labels: tuple[Any, ...] = ()
    """The labels that stand for none. Their rows have stand-ins as targets, and are never used."""
    labelled: int
    """How many rows have a label."""
    findings: tuple[Finding, ...] = ()
    streamed: Streamed | None = None

    def found(self, finding: Finding, **changes: Any) -> Self:
        return replace(self, findings=(*self.findings, finding), **changes)

    def without(self, names: list[Hashable], reason: str) -> Self:
        return replace(self, left_out={**self.left_out, **dict.fromkeys(names, reason)})

    def scoring_only(self, fair: Indices, finding: Finding) -> Self:
        """These of the test rows. If they are too few, training rows are held out instead."""
        fair = np.intersect1d(self.tested, fair)
        if len(fair) >= min(FEWEST_SCORED, len(self.tested) / 2) > 0:
            done = f"so only the other {len(fair):,} were scored"
        else:
            fair = fair[:0]
            done = "so the model was scored on held-out training rows instead"
        return self.found(replace(finding, text=f"{finding.text}, {done}"), tested=fair)

    def tried(self, n: int | None = None) -> Trial | None:
        """By default at the labels in hand."""
        return self.policy.trial(self, n or len(self.trained) + len(self.later))

    @property
    def duplicates(self) -> int:
        return self.labelled - len(self.trained) - len(self.later)

    @property
    def is_table(self) -> bool:
        return self.columns is not None

    @property
    def number_names(self) -> list[Hashable]:
        """Of the features that are numbers. Sparse or remote rows show none."""
        if self.columns is None:
            has_columns = is_matrix(self.rows.X) and not self.policy.is_gram
            names = range(self.rows.X.shape[1] if has_columns else 0)
            return [name for name in names if name not in self.left_out]
        source = self.columns.entries
        return [
            each for each in self.columns.numbers if source.get(each, each) not in self.left_out
        ]

    @property
    def levels(self) -> dict[Hashable, Any]:
        """Of the features that are categories."""
        levels = {} if self.columns is None else self.columns.levels
        return {name: each for name, each in levels.items() if name not in self.left_out}

    @property
    def items(self) -> dict[Hashable, Any]:
        """Of the features that are texts or images."""
        items = {} if self.columns is None else self.columns.items
        return {name: each for name, each in items.items() if name not in self.left_out}

    def numbers(self, rows: Indices | slice, names: list[Hashable]) -> Floats:
        """(rows, names), with NaN where missing."""
        if not names:
            return np.empty((len(self.targets[rows]), 0))
        if self.columns is None:
            positions = np.arange(len(self.targets))[rows]
            return np.asarray(self.rows.X[positions[:, None], names], float)
        return np.array([self.columns.numbers[name][rows] for name in names], float).T

    def sample(self, most: int) -> Indices:
        """Of the training rows, shuffled, so that their order shows no pattern of its own."""
        count = min(most, len(self.trained))
        return np.random.default_rng(0).choice(self.trained, count, replace=False)


def is_matrix(X: Any) -> bool:
    """Whether it is a dense array of real numbers, at hand or on disk."""
    return isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf"


def spaced(entries: list[Any], most: int) -> list[Any]:
    return entries[:: -(-len(entries) // most) or 1]
