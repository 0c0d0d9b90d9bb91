"""How often a plan says "below the floor", of goals that training reaches and of others."""

from pathlib import Path

import numpy as np

import curvecast as cc
from benchmarks.corpus.cases import Case, Job
from benchmarks.corpus.sets import GAUSSIAN, corpus
from benchmarks.timing import print_table
from curvecast.forecasting.floor import proven_floor

_PILOTS = {100: 4, 300: 4, 1000: 2}
"""How many are drawn of each size."""
_FEW_COLUMNS = 40


def run(folder: Path) -> None:
    real = [Job(data_set, "default") for data_set in corpus(folder)]
    softmax = [job._replace(learner="softmax") for job in real if job.data_set.task == "many"]
    tables = [job for job in real if job.rows().X.shape[1] < _FEW_COLUMNS]
    families = {"The corpus": real, "The corpus, with softmax": softmax} | {
        f"Gaussian: {data_set.name}": [Job(data_set, "default")] for data_set in GAUSSIAN
    }
    header = ["", *(f"{labelled:,} labels" for labelled in _PILOTS)]
    rows = ([name, *_shares_denied(jobs, 1.0)] for name, jobs in families.items())
    print_table("Said of the lowest error that training reached", header, rows)
    row = [f"Tables of under {_FEW_COLUMNS} columns", *_shares_denied(tables, 0.5)]
    print_table("Said of half that error", header, [row])


def _shares_denied(jobs: list[Job], share_of_floor: float) -> list[str]:
    cells = []
    for labelled, pilots in _PILOTS.items():
        denials = [
            _is_denied(Case(job, labelled, index), share_of_floor * _lowest_error(job))
            for job in jobs
            for index in range(pilots)
        ]
        cells.append(f"{sum(denials)} of {len(denials)} ({np.mean(denials):.1%})")
    return cells


def _lowest_error(job: Job) -> float:
    return min(error for n in (1000, 3000, 10_000) if (error := job.truth(n)) is not None)


def _is_denied(case: Case, goal: float) -> bool:
    if proven_floor(case.pilot) <= goal:  # No plan denies this, so none need be made.
        return False
    X, y, _ = case.rows
    return cc.samples_needed(X, y, goal, **case.job.options()).status == "below_floor"
