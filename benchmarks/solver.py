"""`solve` against the paper's reference code, which is run from a checkout and never copied."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

import numpy as np

import curvecast as cc
from benchmarks.timing import print_table, timed

DIMENSION, LAM = 2000, 0.01
SIZES = np.geomspace(20, 20_000, 50)
_RANKS = np.arange(1.0, DIMENSION + 1)
EIGENVALUES = 1 / _RANKS / np.sum(1 / _RANKS)
CROSS = np.sqrt(EIGENVALUES * 0.9 * _RANKS**-1.5 / np.sum(_RANKS**-1.5))

# The reference code needs half an hour for all 50 logistic points, so it gets 5, evenly spread.
_CASES = {
    "square": ("ridge_regression", slice(None)),
    "logistic": ("logistic_regression", slice(4, None, 10)),
}


def our_curve(loss: str) -> cc.Curve:
    return cc.solve(cc.Spectrum(EIGENVALUES, CROSS, 1.0), SIZES, lam=LAM, loss=loss)


def peer_errors(task: str, sizes: np.ndarray) -> np.ndarray:
    from state_evolution.data_models.custom import CustomSpectra
    from state_evolution.experiments.learning_curve import CustomExperiment

    model = CustomSpectra(
        rho=1.0, spec_Omega=DIMENSION * EIGENVALUES, diagonal_term=(DIMENSION * CROSS) ** 2, gamma=1
    )
    experiment = CustomExperiment(
        task=task, regularisation=LAM, data_model=model, tolerance=1e-7, damping=0.5, max_steps=1000
    )
    experiment.learning_curve(alphas=sizes / DIMENSION)
    return experiment.get_curve()["test_error"].to_numpy()


def compare(loss: str, peer: Path | None) -> list[str]:
    seconds, curve = timed(partial(our_curve, loss), repeats=21)
    if peer is None:
        return [loss, f"{seconds * 1e3:.1f} ms", "needs --peer", "", ""]
    task, chosen = _CASES[loss]
    peer_seconds, errors = timed(partial(peer_errors, task, SIZES[chosen]))
    peer_point = peer_seconds / len(errors)
    return [
        loss,
        f"{seconds * 1e3:.1f} ms",
        f"{peer_point:.3g} s",
        f"{peer_point / (seconds / len(SIZES)):,.0f}×",
        f"{np.abs(errors / curve.test_error[chosen] - 1).max():.0e}",
    ]


def run(options: Namespace) -> None:
    if options.peer:
        sys.path.insert(0, str(options.peer))
        peer_errors("ridge_regression", SIZES[:1])  # Its imports are not timed.
    print_table(
        "The solver",
        ["Loss", "curvecast, 50 points", "Reference code, a point", "Ratio a point", "Largest gap"],
        (compare(loss, options.peer) for loss in _CASES),
    )
