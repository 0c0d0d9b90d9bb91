"""Two classes from a Dask array, on a local cluster whose workers have one thread each."""

import os
import subprocess
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
import pandas as pd
import psutil
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_limits

import curvecast as cc
from benchmarks.timing import print_table, timed

_COLUMNS = 256
_CHUNK = 50_000
_PART = 250_000
forecast = partial(cc.forecast, sizes=[1000, 10_000, 80_000], lam=1.0)


def labelled(rows: int) -> tuple[Any, np.ndarray]:
    rng = da.random.default_rng(0)
    X = rng.standard_normal((rows, _COLUMNS), chunks=(_CHUNK, -1))
    X = X / np.sqrt(np.arange(1, _COLUMNS + 1))
    noise = np.random.default_rng(1).standard_normal(rows)
    return X, X.sum(axis=1).compute() + noise > 0


class Run(NamedTuple):
    seconds: float
    memory: float
    """The most that the driver's resident memory grows, over the size of X."""
    traffic: float
    """In bytes, on the loopback interface."""
    errors: np.ndarray


def on_cluster(rows: int, workers: int, *, kill: bool = False, classes: int = 2) -> Run:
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
        if classes > 2:
            y = np.where(y, X[:, 1:classes].argmax(axis=1).compute() + 1, 0).astype(str)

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
        sent = _bytes_sent()
        seconds, curve = timed(partial(forecast, X, y, sizes=sizes, progress=kill_a_worker))
        sent = _bytes_sent() - sent
        finished.set()
    return Run(seconds, (max(resident) - resident[0]) / X.nbytes, sent, curve.test_error)


def _bytes_sent() -> int:
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def from_parquet(rows: int = 10_000_000, columns: int = 40) -> list[str]:
    """The whole command, without a cluster."""
    rng = np.random.default_rng(0)
    weights = rng.standard_normal(columns)
    with TemporaryDirectory() as folder:
        for part in range(rows // _PART):
            X = rng.standard_normal((_PART, columns), np.float32)
            table = pd.DataFrame(X).add_prefix("x")
            table["y"] = X @ weights + 3 * rng.standard_normal(_PART) > 0
            table.to_parquet(f"{folder}/{part}.parquet")
        line = [sys.executable, "-m", "curvecast", "forecast", folder]
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(line, stdout=subprocess.DEVNULL).pid, 0)
    assert not status
    memory = f"{usage.ru_maxrss / 1e6:.1f} GB"
    seconds = f"{time.perf_counter() - start:.0f} s"
    return [f"{rows:,} × {columns} from Parquet, as a command", seconds, memory, "", ""]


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
    yield ["1,000,000 rows, in memory", f"{seconds:.1f} s", "", "", ""]
    same = set(runs)
    runs["100,000 rows, two workers"] = on_cluster(rows // 10, 2)
    runs["1,000,000 rows, two workers, softmax on 5 classes"] = on_cluster(rows, 2, classes=5)
    for name, run in runs.items():
        gap = f"{np.abs(run.errors / serial.test_error - 1).max():.3%}" if name in same else ""
        cells = f"{run.seconds:.1f} s", f"{run.memory:.2f} X", f"{run.traffic / 1e6:,.0f} MB"
        yield [name, *cells, gap]
    del X, work
    yield from_parquet()


def run(options: Namespace) -> None:
    header = ["Work", "Time", "Driver's memory", "Traffic", "Gap from memory"]
    print_table("A Dask array", header, table())
