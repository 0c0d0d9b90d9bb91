"""Which pilots are drawn, and which forecasts from them are set against real training."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus.cases import Case, Job
from benchmarks.corpus.sets import GAUSSIAN, GROUPED_GAUSSIAN, corpus, further_wide_sets

PILOT = 300
SMALL_LAM = 0.01
ESTIMATORS = ("svm", "forest", "boosting")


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
    ahead = (270, 1000, 3000, 10_000)
    for data_set in real:
        yield Trial(Job(data_set, "default"), PILOT, 8, ahead)
    for data_set in GAUSSIAN:
        yield Trial(Job(data_set, "default"), PILOT, 6, ahead)
    for data_set in real:
        if data_set.task == "many":
            yield Trial(Job(data_set, "softmax"), PILOT, 6, ahead)
    for data_set in real + GROUPED_GAUSSIAN:
        if data_set.has_groups:
            yield Trial(Job(data_set, "groups"), PILOT, 8, (650, 3000))
    for data_set in further_wide_sets(folder):
        yield Trial(Job(data_set, "default"), PILOT, 4, (3000,))
    for learner in ESTIMATORS:
        for data_set in real:
            if (learner, data_set.kind, data_set.task) == ("boosting", "wide", "many"):
                continue  # A tree for each class at each step takes minutes a pilot.
            yield Trial(Job(data_set, learner), PILOT, 3 if learner == "svm" else 2, (3000,))
    for data_set in real:
        yield Trial(Job(data_set, "default"), PILOT, 4, (3000,), SMALL_LAM)
    for data_set in real:
        yield Trial(Job(data_set, "default"), 100, 4, (1000, 3000))
        yield Trial(Job(data_set, "default"), 1000, 2, (10_000,))
