"""`forecast` with every default, on one thread: this checkout against another version of it."""

import json
import os
import subprocess
import sys
import time
import warnings
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import curvecast as cc
from benchmarks import everyday
from benchmarks.timing import peak_memory, print_table, timed

CASES: dict[str, Callable[[Path], everyday.Data]] = {
    "Ridge, 70,000 × 784": lambda folder: everyday.even_against_odd(
        folder, "fashion_mnist", 70_000
    ),
    "Two classes, 5,000 × 768": lambda _: everyday.gaussian(5000, 768),
    "Two classes, 200,000 × 50": lambda _: everyday.gaussian(200_000, 50),
    "Two classes, sparse 2,000 × 30,000": lambda _: everyday.documents(2000, 30_000),
    "Two classes, 3,000 × 4,096": lambda _: everyday.gaussian(3000, 4096),
}


def measure_here(case: str, folder: Path) -> list[float]:
    """CPU seconds and peak bytes, from one call: both versions bear the cost of tracing."""
    X, y = CASES[case](folder)
    task = "regression" if case.startswith("Ridge") else "auto"
    with warnings.catch_warnings(action="ignore"):
        cc.forecast(*everyday.gaussian(100, 5))  # The imports.
        work = partial(peak_memory, partial(cc.forecast, X, y, task=task))
        return list(timed(work, clock=time.process_time))


def measure_with(source: Path, case: str, folder: Path) -> list[float]:
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment = os.environ | threads | {"PYTHONPATH": str(source)}
    command = [sys.executable, "-m", "benchmarks.defaults", case, str(folder)]
    return json.loads(subprocess.check_output(command, env=environment))


def run(options: Namespace) -> None:
    if options.data is None or options.other is None:
        print("\nThe default calls need --data and --other.")
        return
    sources = Path(cc.__file__).parents[1], options.other / "src"

    def row(case: str) -> list[str]:
        ours, theirs = (measure_with(source, case, options.data) for source in sources)
        cells = (f"{seconds:.1f} s, {peak / 1e6:.0f} MB" for seconds, peak in (ours, theirs))
        return [case, *cells, f"{ours[0] / theirs[0]:.2f}, {ours[1] / theirs[1]:.2f}"]

    print_table("All defaults", ["Work", "This checkout", "The other", "Ratios"], map(row, CASES))


if __name__ == "__main__":
    print(json.dumps(measure_here(sys.argv[1], Path(sys.argv[2]))))
