"""Streamed second moments: against bare BLAS, at ten times the samples, and on Dask."""

from argparse import Namespace
from functools import partial

import numpy as np
from distributed import Client, LocalCluster
from scipy.linalg.blas import dsyrk

import curvecast as cc
from benchmarks.timing import peak_memory, print_table, timed
from curvecast.sampling.batches import run_batches

WIDTH, ROWS = 2000, 1000


def draw(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return rng.standard_normal((ROWS, WIDTH)), rng.standard_normal(ROWS)


def on_workers(count: int) -> float:
    settings = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs=settings,
    )
    with cluster, Client(cluster) as client:
        cc.estimate_spectrum(draw, 24, client=client, progress=False)  # The workers' imports.
        return timed(partial(cc.estimate_spectrum, draw, 300, client=client, progress=False))[0]


def run(options: Namespace) -> None:
    batch = draw(np.random.default_rng(0))

    def bare() -> None:
        total = np.zeros((WIDTH, WIDTH), order="F")
        for _ in range(50):
            dsyrk(1.0, batch[0].T, 1.0, total, lower=True, overwrite_c=True)

    floor, _ = timed(bare, repeats=3)
    ours, _ = timed(partial(run_batches, lambda rng: batch, range(50), 0, None), repeats=3)
    short, long = (partial(run_batches, draw, range(count), 0, None) for count in (20, 200))
    one, two = on_workers(1), on_workers(2)
    print_table(
        f"Moments of {WIDTH} features, in batches of {ROWS}",
        ["Measure", "Value"],
        [
            ["Speed over a bare rank-k update's, 50 batches", f"{floor / ours:.0%}"],
            ["Time at ten times the samples", f"{timed(long)[0] / timed(short, 3)[0]:.1f}×"],
            ["Memory at ten times the samples", f"{peak_memory(long) / peak_memory(short):.2f}×"],
            [
                "Two Dask workers over one, 300 batches",
                f"{one / two:.2f}× ({one:.0f} s, {two:.0f} s)",
            ],
        ],
    )
