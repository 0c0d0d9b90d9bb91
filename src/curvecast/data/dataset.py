"""Rows as a model gets them, and their targets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Indices, Mask, numbered
from curvecast.data.rows import rows_of
from curvecast.data.task import Task

_FOR_EACH_ROW = ("targets", "sample_weight", "groups", "at_random", "given", "features")


@dataclass(frozen=True, kw_only=True)
class Dataset:
    task: Task
    targets: Floats
    """(rows, outputs)."""
    sample_weight: Floats | None = None
    groups: Indices | None = None
    """A number for each row. Rows that share one are trained on or held out together."""
    at_random: Mask | None = None
    """If some rows were chosen: the others, which alone may be scored."""

    steps: tuple[Any, ...] = ()
    """The transformers that turn the user's X into `given`."""
    given: Any = None
    """What the model gets. It may be sparse, and for an estimator anything."""
    features: NDArray[Any] | None = None
    """For a linear model: dense rows with the inner products of `given`, or with the kernel's.
    Very many sparse rows stay sparse."""
    kernel: tuple[str, float | None] | None = None
    """Its name and its γ."""
    is_truncated: bool = False
    """Whether the features are only a kernel's leading axes, which will do inside the pilot."""
    dimension: float = np.inf
    """The number of distinct features that vary. A kernel's is infinite."""

    test: "Dataset | None" = None
    """Rows that are only scored on."""
    later: int = 0
    """How many of the labels in hand are the test rows, since they come later in time."""
    unused: int = 0
    """How many more labels are in hand, if these rows are a sample of them."""
    drift: float = 0.0
    """The share of the error on those rows that random rows do not have."""

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def in_hand(self) -> int:
        """The labels that the user has for training."""
        return len(self) + self.later + self.unused

    @property
    def X(self) -> NDArray[Any]:
        """(rows, features), in the dtype that it came in. It may be on disk, or a Dask array."""
        assert self.features is not None
        return self.features

    @property
    def is_sparse(self) -> bool:
        return hasattr(self.features, "nnz")

    @property
    def scored_targets(self) -> Floats:
        if self.test is not None:
            return self.test.targets
        return self.targets if self.at_random is None else self.targets[self.at_random]

    @cached_property
    def random_part(self) -> "Dataset":
        """Without the rows that were chosen."""
        return self if self.at_random is None else self.only(np.flatnonzero(self.at_random))

    def only(self, rows: Indices) -> "Dataset":
        parts = {name: getattr(self, name) for name in _FOR_EACH_ROW}
        kept = {name: rows_of(part, rows) for name, part in parts.items() if part is not None}
        if self.groups is not None:
            kept["groups"] = numbered(kept["groups"])
        if self.at_random is not None and kept["at_random"].all():
            kept["at_random"] = None
        return replace(self, **kept)

    @cached_property
    def all_targets(self) -> Floats:
        """Its own, and then the test rows'."""
        return self.targets if self.test is None else np.vstack([self.targets, self.test.targets])

    @cached_property
    def class_counts(self) -> Indices:
        """With several labels a row: how many rows lack a label, and have it, on average."""
        codes = self.task.codes_of(self.targets)
        counts = np.bincount(codes.ravel(), minlength=len(self.task.classes))
        return -(-counts * len(self) // codes.size)

    @property
    def units(self) -> int:
        """How many independent parts it has: groups, or else rows."""
        return len(self) if self.groups is None else int(self.groups.max()) + 1
