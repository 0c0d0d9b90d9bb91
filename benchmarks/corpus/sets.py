"""The data sets: the corpus, and Gaussian families whose labels are quieter than real ones."""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy.tasks import TASKS, Task

WIDE = 100
"""From this many columns."""
_GAUSSIAN_ROWS = 16_000
_MOST_FURTHER_ROWS = 8000
_CAPPED_GROUPS = {"parkinsons_voice": 20, "watch_exercises": 60}
"""These have few, large groups. A pilot of whole ones needs them cut down."""
_STEEP_TASKS = [
    Task("banking77 embeddings", "many classes", "banking77_minilm"),
    Task("banking77 embeddings, a tenth", "two classes", "banking77_minilm", lambda X, y: y < 8),
    Task("MNIST, zeros", "two classes", "mnist", lambda X, y: y == 0),
]
"""Many classes, or few mistakes."""


class Rows(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None = None


class DataSet(NamedTuple):
    name: str
    task: str
    """"regression", "two" or "many"."""
    kind: str
    """"narrow", "wide", "more" (wide too) or "Gaussian"."""
    load: Callable[[], Rows]
    trained: dict[str, dict[str, float]]
    """Published test errors at the best penalty, by loss and size."""
    source: str
    """Sets that share one are left out together."""
    has_groups: bool = False


def corpus(folder: Path) -> list[DataSet]:
    index = json.loads((folder / "corpus" / "index.json").read_text())
    return [
        DataSet(
            name,
            facts["task"],
            "wide" if facts["columns"] >= WIDE else "narrow",
            partial(_read, folder / "corpus" / f"{name}.npz"),
            facts["trained"],
            "tweet" if name.startswith("tweet") else name,
            "groups" in facts,
        )
        for name, facts in index.items()
    ]


def further_wide_sets(folder: Path) -> list[DataSet]:
    """Images, embeddings and random features, of which the corpus has few."""
    tasks = {"regression": "regression", "two classes": "two", "many classes": "many"}
    return [
        DataSet(task.name, tasks[task.kind], "more", partial(_load, task, folder), {}, task.file)
        for task in TASKS + _STEEP_TASKS
        if task.file.startswith(("mnist", "cifar", "movie", "banking"))
    ]


@cache
def _load(task: Task, folder: Path) -> Rows:
    X, y = task.load(folder)
    return Rows(X[:_MOST_FURTHER_ROWS].astype(np.float32), y[:_MOST_FURTHER_ROWS])


@cache
def _read(path: Path) -> Rows:
    archive = np.load(path)
    return Rows(archive["X"].astype(np.float32), archive["y"], archive.get("groups"))


def in_whole_groups(data_set: DataSet) -> Rows:
    X, y, groups = data_set.load()
    most = _CAPPED_GROUPS.get(data_set.name, 40)
    kept = np.concatenate([np.flatnonzero(groups == each)[:most] for each in np.unique(groups)])
    return Rows(X[kept], y[kept], groups[kept])


def _line(columns: int, decay: float, noise: float, is_sign: bool) -> Rows:
    rng = np.random.default_rng([columns, 1])
    spread = np.arange(1, columns + 1) ** (-decay / 2)
    X = rng.standard_normal((_GAUSSIAN_ROWS, columns)) * spread
    field = X @ rng.standard_normal(columns)
    field = field / field.std() + noise * rng.standard_normal(len(X))
    return Rows(X.astype(np.float32), field > 0 if is_sign else field)


def _clusters(columns: int, classes: int, distance: float) -> Rows:
    rng = np.random.default_rng([columns, classes])
    y = rng.integers(classes, size=_GAUSSIAN_ROWS)
    means = distance * rng.standard_normal((classes, columns))
    return Rows((means[y] + rng.standard_normal((len(y), columns))).astype(np.float32), y)


def _patients(columns: int, rows_a_group: int, own_effect: float, is_sign: bool) -> Rows:
    rng = np.random.default_rng([columns, rows_a_group])
    groups = np.arange(_GAUSSIAN_ROWS) // rows_a_group
    centres = rng.standard_normal((groups.max() + 1, columns))
    X = centres[groups] + 0.7 * rng.standard_normal((len(groups), columns))
    field = X @ rng.standard_normal(columns)
    field = field / field.std() + own_effect * rng.standard_normal(len(centres))[groups]
    field += 0.4 * rng.standard_normal(len(X))
    return Rows(X.astype(np.float32), field > 0 if is_sign else field, groups)


def _gaussian(name: str, task: str, make: Callable[..., Rows], *shape: float) -> DataSet:
    return DataSet(
        name, task, "Gaussian", cache(partial(make, *shape)), {}, name, make is _patients
    )


GAUSSIAN = [
    _gaussian("quiet labels, 400 columns", "regression", _line, 400, 0, 0.1, False),
    _gaussian("quiet labels, 100 columns", "regression", _line, 100, 0, 0.1, False),
    _gaussian("quiet labels, a power law", "regression", _line, 600, 1.2, 0.1, False),
    _gaussian("noisy labels", "regression", _line, 300, 0.5, 0.8, False),
    _gaussian("separable, 100 columns", "two", _line, 100, 0, 0.0, True),
    _gaussian("separable, 20 columns", "two", _line, 20, 0, 0.0, True),
    _gaussian("noisy classes", "two", _line, 200, 1.0, 0.5, True),
    _gaussian("2 clusters", "two", _clusters, 300, 2, 0.15),
    _gaussian("10 clusters", "many", _clusters, 100, 10, 0.35),
    _gaussian("30 clusters", "many", _clusters, 64, 30, 0.6),
]
GROUPED_GAUSSIAN = [
    _gaussian("groups of 10", "regression", _patients, 40, 10, 0.7, False),
    _gaussian("groups of 20", "regression", _patients, 15, 20, 0.7, False),
    _gaussian("groups of 5, two classes", "two", _patients, 100, 5, 0.5, True),
]
