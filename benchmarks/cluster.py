"""Two classes from a Dask array, on a local cluster whose workers have one thread each."""

import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
import psutil
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_limits

import curvecast as cc
from benchmarks.timing import print_table, timed

_COLUMNS = 256
_CHUNK = 50_000
forecast = partial(cc.forecast, sizes=[1000, 10_000, 80_000], lam=1.0)


def labelled(rows: int) -> tuple[Any, np.ndarray]:
    rng = da.random.default_rng(0)
    X = rng.standard_normal((rows, _COLUMNS), chunks=(_CHUNK, -1))
    X = X / np.sqrt(np.arange(1, _COLUMNS + 1))
    noise = np.random.default_rng(1).standard_normal(rows)
    return X, X.sum(axis=1).compute() + noise > 0


def on_cluster(rows: int, workers: int, *, kill: bool = False) -> tuple[float, float, np.ndarray]:
    """The seconds; the most that the driver's resident memory grows, over X; and the errors."""
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    )
    with cluster, Client(cluster):
        forecast(*labelled(_CHUNK))  # The workers' imports.
        X, y = labelled(rows)
        X = X.persist()
        X.sum().compute()

        def kill_a_worker(done: int, total: int) -> None:
            if kill and done == 1:
                psutil.Process(cluster.workers[0].pid).kill()

        sizes = [1000, rows // 50, int(0.8 * rows)]
        resident = [psutil.Process().memory_info().rss]
        finished = threading.Event()

        def watch() -> None:
            while not finished.is_set():
                resident.append(psutil.Process().memory_info().rss)
                time.sleep(0.02)

        threading.Thread(target=watch, daemon=True).start()
        seconds, curve = timed(partial(forecast, X, y, sizes=sizes, progress=kill_a_worker))
        finished.set()
    return seconds, (max(resident) - resident[0]) / X.nbytes, curve.test_error


def table() -> Iterator[list[str]]:
    rows = 1_000_000
    runs = {
        "1,000,000 rows, two workers": on_cluster(rows, 2),
        "1,000,000 rows, one worker": on_cluster(rows, 1),
        "1,000,000 rows, one of two killed": on_cluster(rows, 2, kill=True),
    }
    X, y = labelled(rows)
    with threadpool_limits(1):
        work = partial(forecast, X.compute(), y, sizes=[1000, rows // 50, int(0.8 * rows)])
        seconds, serial = timed(work)
    yield ["1,000,000 rows, serial", f"{seconds:.1f} s", "", ""]
    for name, (seconds, memory, errors) in runs.items():
        gap = np.abs(errors / serial.test_error - 1).max()
        yield [name, f"{seconds:.1f} s", f"{memory:.2f} X", f"{gap:.3%}"]
    yield ["100,000 rows, two workers", f"{on_cluster(rows // 10, 2)[0]:.1f} s", "", ""]


def run(options: Namespace) -> None:
    print_table("A Dask array", ["Work", "Time", "Driver's memory", "Gap from serial"], table())
