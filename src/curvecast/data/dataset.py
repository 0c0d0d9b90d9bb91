"""Rows and their targets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curvecast.arrays import Floats, Indices
from curvecast.checks import as_choice
from curvecast.data.features import as_features, can_stream, count_dimensions, gram_features
from curvecast.data.labels import require_label_for_each
from curvecast.data.task import Task
from curvecast.data.unlabelled import pool


@dataclass(frozen=True)
class Dataset:
    X: NDArray[Any]
    """(rows, features), in the dtype that it came in. It may be on disk, or a Dask array."""
    targets: Floats
    """(rows, outputs)."""
    task: Task
    dimension: float
    """The number of distinct features that vary. A kernel's is infinite."""
    pooled: NDArray[Any] | None
    """The rows of X, and then unlabelled ones, if any add to what X says of the features."""

    @classmethod
    def of(
        cls, X: Any, targets: Floats, task: Task, *, kernel: str | None, unlabelled: Any
    ) -> Self:
        """A tall X that is not in memory is left unread, for its one pass to check."""
        if kernel is None:
            features = X if can_stream(X) else as_features(X)
            dimension = count_dimensions(X if sparse.issparse(X) else features)
        else:
            as_choice("kernel", kernel, ["precomputed"])
            features = gram_features("X", X)
            dimension = np.inf
        require_label_for_each(len(features), len(targets))
        return cls(features, targets, task, dimension, pool(X, unlabelled, kernel))

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def class_counts(self) -> Indices:
        return np.bincount(self.task.codes_of(self.targets))
