"""Refit `Calibration`, and judge each data set under the constants that the others give."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.corpus import refit, report
from benchmarks.corpus.outcomes import forecasts, points
from benchmarks.corpus.rival import pow3
from benchmarks.corpus.trials import PILOT, Trial, trials
from benchmarks.timing import print_table
from curvecast.beyond.calibration import Calibration


def run(folder: Path) -> None:
    known = [(trial, truths) for trial in trials(folder) if (truths := trial.truths())]
    pilots = [
        (list(points(trial, truths)), refit.linearised(trial, case, truths))
        for trial, truths in known
        for case in trial.cases()
    ]
    table = pd.DataFrame([point for own, _ in pilots for point in own])
    linear = np.concatenate([slopes for _, slopes in pilots])

    changes = refit.fitted(table, linear)
    rows = [
        [name, refit.value_of(name), f"{refit.value_of(name) * (1 + change):.2f}"]
        for name, change in changes.items()
    ]
    print_table("The constants", ["name", "in Calibration", "fitted to all the data"], rows)

    without = {}
    for source in table.source.unique():
        others = (table.source != source).to_numpy()
        without[source] = refit.changed(refit.fitted(table[others], linear[others]))
    judged = [_judged(trial, truths, without[trial.job.data_set.source]) for trial, truths in known]
    table[[*report.FORECASTS, "pow3"]] = np.concatenate(judged)
    report.print_accuracy(table)
    report.print_gains(table)


def _judged(trial: Trial, truths: dict[int, float], tuned: Calibration) -> np.ndarray:
    """(pilots × sizes, 7): the forecasts, and pow3's."""
    job = trial.job
    has_rival = (
        trial.labelled == PILOT
        and trial.lam is None
        and job.learner != "groups"
        and job.data_set.kind != "Gaussian"
    )
    return np.concatenate(
        [
            np.c_[
                forecasts(case, list(truths), trial.lam, tuned),
                [pow3(case, n) if has_rival else np.nan for n in truths],
            ]
            for case in trial.cases()
        ]
    )
