"""Which pilots are drawn, and which forecasts from them are set against real training."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus.cases import Case, Job
from benchmarks.corpus.sets import GAUSSIAN, GROUPED_GAUSSIAN, DataSet, corpus, further_wide_sets

PILOT = 300
SMALL_LAM = 0.01
_MOST_COLUMNS_FOR_TREES = 256
_FAR = (3000, 10_000)


class Trial(NamedTuple):
    """Pilots of one size from one job, and the sizes that each is asked about."""

    job: Job
    labelled: int
    pilots: int
    sizes: tuple[int, ...]
    lam: float | None = None

    def cases(self) -> list[Case]:
        return [Case(self.job, self.labelled, index) for index in range(self.pilots)]

    def truths(self) -> dict[int, float]:
        """At the sizes that the data set has rows enough for."""
        found = {n: self.job.truth(n, self.lam or "best") for n in self.sizes}
        return {n: error for n, error in found.items() if error is not None}


def trials(folder: Path) -> Iterator[Trial]:
    real = corpus(folder)
    for data_set in real:
        yield Trial(Job(data_set, "default"), PILOT, 6, (270, 1000, 3000, 10_000))
    for data_set in GAUSSIAN:
        yield Trial(Job(data_set, "default"), PILOT, 5, (1000, 3000))
    for data_set in further_wide_sets(folder):
        yield Trial(Job(data_set, "default"), PILOT, 3, (3000,))
    for data_set in real:
        yield Trial(Job(data_set, "rbf"), PILOT, 3, _FAR if data_set.kind == "narrow" else (3000,))
        yield Trial(Job(data_set, "default"), 100, 2, (1000, 3000))
        yield Trial(Job(data_set, "default"), 1000, 1, (10_000,))
        if data_set.task == "many":
            yield Trial(Job(data_set, "least squares"), PILOT, 4, (1000, 3000))
        else:
            yield Trial(Job(data_set, "default"), PILOT, 2, (3000,), SMALL_LAM)
    for data_set in real + GROUPED_GAUSSIAN:
        if data_set.has_groups:
            yield Trial(Job(data_set, "groups"), PILOT, 5, (650, 3000))
    for data_set in real:
        yield from _of_trees(data_set)


def _of_trees(data_set: DataSet) -> Iterator[Trial]:
    """On wide rows they take minutes a pilot, unless a forest draws a few columns for a split."""
    if data_set.kind == "narrow":
        yield Trial(Job(data_set, "forest"), PILOT, 2, _FAR)
        yield Trial(Job(data_set, "boosting"), PILOT, 2, _FAR)
    elif data_set.task != "regression" and data_set.load().X.shape[1] <= _MOST_COLUMNS_FOR_TREES:
        yield Trial(Job(data_set, "forest"), PILOT, 1, (3000,))
        if data_set.task == "two":
            yield Trial(Job(data_set, "boosting"), PILOT, 1, (3000,))
