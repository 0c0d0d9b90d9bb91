"""Rows and their targets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Indices
from curvecast.checks import as_array
from curvecast.data.labels import require_label_for_each
from curvecast.data.preparation import Preparation
from curvecast.data.shift import if_alike
from curvecast.data.task import Task
from curvecast.data.unlabelled import pool
from curvecast.errors import InputError
from curvecast.resources import require_memory


class TestRows(NamedTuple):
    """Rows that are only scored on. The fields are as in a `Dataset`."""

    given: Any
    targets: Floats
    X: NDArray[Any]


@dataclass(frozen=True, kw_only=True)
class Dataset:
    task: Task
    targets: Floats
    """(rows, outputs)."""
    sample_weight: Floats | None = None
    groups: Indices | None = None
    """A number for each row. Rows that share one are trained on or held out together."""
    test: TestRows | None = None
    given: Any = None
    """The rows as the model gets them."""
    preparation: Preparation | None = None
    """Of a linear model's features. An estimator does its own."""
    pooled: NDArray[Any] | None = None
    """The rows of X, and then unlabelled ones, if any add to what X says of the features."""

    def with_features(
        self, X: Any, test_X: Any, *, kernel: str | None, unlabelled: Any = None
    ) -> Self:
        """For a linear model."""
        prepared = Preparation.of(X, kernel)
        require_label_for_each(len(prepared.features), len(self))
        if unlabelled is not None and prepared.encoder:
            pooled = pool(prepared.columns, prepared.columns_of("unlabelled", unlabelled), kernel)
        else:
            pooled = pool(X, unlabelled, kernel)
        pooled = if_alike(pooled, len(self))
        test = self.test
        if test is not None:
            if prepared.encoder is None:
                test_X = _in_the_order_of(X, test_X)
            columns = prepared.columns_of("test", test_X)
            test = TestRows(columns, test.targets, prepared.features_of("test", columns))
            require_label_for_each(len(test.X), len(test.targets), "test's X")
        return replace(self, given=prepared.columns, preparation=prepared, pooled=pooled, test=test)

    def with_given(self, X: Any, test_X: Any) -> Self:
        """For an estimator, which takes rows of any kind."""
        X = _at_hand("X", X)
        require_label_for_each(_count_rows("X", X), len(self))
        test = self.test
        if test is not None:
            test_X = _at_hand("test", test_X)
            require_label_for_each(_count_rows("test", test_X), len(test.targets), "test's X")
            test = test._replace(given=test_X)
        return replace(self, given=X, test=test)

    def only(self, rows: Indices) -> Self:
        """These rows alone. They rise."""
        preparation = self.preparation
        if preparation:
            preparation = replace(preparation, features=preparation.features[rows])
        pooled = self.pooled
        if pooled is not None:
            pooled = pooled[np.r_[rows, len(self) : len(pooled)]]
        return replace(
            self,
            targets=self.targets[rows],
            sample_weight=None if self.sample_weight is None else self.sample_weight[rows],
            groups=None
            if self.groups is None
            else np.unique(self.groups[rows], return_inverse=True)[1],
            given=rows_of(self.given, rows),
            preparation=preparation,
            pooled=pooled,
        )

    def of_test_rows(self) -> "Dataset":
        assert self.test
        assert self.preparation
        preparation = replace(self.preparation, features=self.test.X)
        return Dataset(task=self.task, targets=self.test.targets, preparation=preparation)

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def X(self) -> NDArray[Any]:
        """(rows, features), in the dtype that it came in. It may be on disk, or a Dask array."""
        assert self.preparation
        return self.preparation.features

    @property
    def dimension(self) -> float:
        return self.preparation.dimension if self.preparation else np.inf

    @property
    def scored_targets(self) -> Floats:
        return self.targets if self.test is None else self.test.targets

    @cached_property
    def all_targets(self) -> Floats:
        """Its own, and then the test rows'."""
        return self.targets if self.test is None else np.vstack([self.targets, self.test.targets])

    @cached_property
    def class_counts(self) -> Indices:
        return np.bincount(self.task.codes_of(self.targets))

    @property
    def units(self) -> int:
        """How many independent parts it has: groups, or else rows."""
        return len(self) if self.groups is None else int(self.groups.max()) + 1


def rows_of(given: Any, rows: Indices) -> Any:
    """Of an array, a frame, a list or a sparse matrix."""
    if isinstance(given, np.ndarray) or hasattr(given, "to_delayed"):
        return given[rows]
    from sklearn.utils import _safe_indexing, indexable

    return _safe_indexing(indexable(given)[0], rows)


def _at_hand(name: str, X: Any) -> Any:
    """scikit-learn would compute a Dask array anew for each fit, and fail on a gradient."""
    if hasattr(X, "map_partitions"):
        return X.compute()
    if hasattr(X, "to_delayed"):
        require_memory(2.0 * X.nbytes, f"Holding {name}", "Use a random sample of the rows.")
        return as_array(name, X)
    return X.detach() if hasattr(X, "detach") else X


def _count_rows(name: str, X: Any) -> int:
    if isinstance(X, str | dict) or not (getattr(X, "shape", None) or hasattr(X, "__len__")):
        raise InputError(f"{name} must have an entry for each row, as a frame or a list does.")
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def _in_the_order_of(X: Any, test_X: Any) -> Any:
    """Two frames' columns are matched by name."""
    if not (hasattr(X, "select_dtypes") and hasattr(test_X, "select_dtypes")):
        return test_X
    if absent := [name for name in X.columns if name not in test_X.columns]:
        raise InputError(f"test lacks the column {absent[0]!r} of X.")
    return test_X[X.columns]
