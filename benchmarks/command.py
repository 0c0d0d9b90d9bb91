"""The command as a whole process: starting, forecasting, reading and refusing."""

import gzip
import resource
import subprocess
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import peak_memory, print_table, timed
from curvecast.io.dataset import read_dataset
from curvecast.io.formats import read_file
from curvecast.io.source import Source

CAP = 2 * 10**9


def command(*arguments: object, status: int = 0, capped: bool = False) -> str:
    limit = partial(resource.setrlimit, resource.RLIMIT_AS, (CAP, CAP)) if capped else None
    line = [sys.executable, "-m", "curvecast", *map(str, arguments)]
    seconds, done = timed(partial(subprocess.run, line, capture_output=True, preexec_fn=limit), 3)
    if done.returncode != status:
        raise RuntimeError(done.stderr.decode())
    return f"{seconds:.2f} s"


def pilots(folder: Path, data: Path | None) -> list[list[str]]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1000, 768)) / np.sqrt(np.arange(1, 769))
    found = {"Gaussian": (X, X @ rng.standard_normal(768) + rng.standard_normal(1000) > 0)}
    if data:
        archive = np.load(data / "mnist.npz")
        found["MNIST"] = archive["X"][:1000, :768], archive["y"][:1000] % 2
    table = []
    file = folder / "pilot.npz"
    for name, (X, y) in found.items():
        for rows in (300, 1000):
            np.savez(file, X=X[:rows], y=y[:rows])
            table.append([f"forecast, {name}, {rows} × 768", command("forecast", file)])
    return table


def reading(folder: Path) -> list[list[str]]:
    rng = np.random.default_rng(0)
    costs = []
    table = []
    kinds = {"integers": partial(rng.integers, 256), "decimals": rng.standard_normal}
    for kind, draw in kinds.items():
        for rows in (2000, 20_000):
            file = folder / f"{rows}.csv"
            pd.DataFrame(draw(size=(rows, 785))).round(5).add_prefix("x").to_csv(file, index=False)
            read = partial(read_dataset, Source(file))
            costs.append([timed(read, repeats=3)[0], peak_memory(read)])
        works = [partial(pd.read_csv, file), partial(read_file, Source(file)), read]
        bare, *ours = np.median([[timed(work)[0] for work in works] for _ in range(5)], axis=0)
        ratios = ", ".join(f"{each / bare:.1f}×" for each in ours)
        time, memory = np.divide(costs[-1], costs[-2])
        table.append([f"20,000 × 784 {kind} over pandas.read_csv: read, and prepared too", ratios])
        table.append(["The same over 2,000 rows: time, memory", f"{time:.1f}×, {memory:.1f}×"])
    return table


def refusals(folder: Path) -> list[list[str]]:
    (folder / "bomb.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**24) * 150)
    (folder / "wide.csv").write_text(("1," * 150_000 + "1\n") * 20)
    np.savez(folder / "small.npz", X=np.eye(5), y=np.arange(5.0))
    cases = {
        "10 GB once decompressed": [folder / "bomb.csv.gz"],
        "150,000 columns": [folder / "wide.csv"],
        "20,000 sizes": [folder / "small.npz", "--sizes", ",".join(["9"] * 20_000)],
    }
    return [
        [f"Refusing {name}, under 2 GB", command("forecast", *line, status=2, capped=True)]
        for name, line in cases.items()
    ]


def run(options: Namespace) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        table = [["--help", command("--help")], *pilots(folder, options.data)]
        print_table("The command", ["Work", "Cost"], [*table, *reading(folder), *refusals(folder)])
