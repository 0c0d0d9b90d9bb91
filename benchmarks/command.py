"""The command as a whole process: starting, forecasting, reading and refusing."""

import gzip
import os
import pty
import resource
import subprocess
import sys
import time
from argparse import Namespace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

import curvecast as cc
from benchmarks.timing import peak_memory, print_table, timed
from curvecast.io.limits import MOST_ROWS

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


def starting(folder: Path) -> list[list[str]]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1000, 50))
    y = np.where(X @ rng.standard_normal(50) + 3 * rng.standard_normal(1000) > 0, "yes", "no")
    numbers = pd.DataFrame(X).round(4).add_prefix("x")
    tables = {
        "numbers": numbers,
        "numbers and a category": numbers.assign(x0=rng.choice(["a", "b", "c"], 1000)),
    }
    imports = [sys.executable, "-c", "import sklearn.linear_model, pandas"]
    bare = timed(partial(subprocess.run, imports), 5)[0]
    rows = [["Importing sklearn.linear_model and pandas", f"{bare:.2f} s"]]
    for name, table in tables.items():
        table.assign(y=y).to_csv(folder / "table.csv", index=False)
        line = [sys.executable, "-m", "curvecast", "forecast", folder / "table.csv"]
        seconds = timed(partial(subprocess.run, line, capture_output=True, check=True), 5)[0]
        rows.append([f"forecast, 1,000 × 50 {name}", f"{seconds:.2f} s, {seconds / bare:.2f}×"])
    return [*rows, ["Until a terminal shows progress", f"{first_output(line):.2f} s"]]


def first_output(line: list[Any]) -> float:
    screen, terminal = pty.openpty()
    start = time.perf_counter()
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=terminal) as process:
        os.read(screen, 1)
        seconds = time.perf_counter() - start
        process.kill()
    return seconds


def prepared(file: Path) -> np.ndarray:
    return cc.TableEncoder().fit_transform(cc.read(file).X)


def reading(folder: Path) -> list[list[str]]:
    rng = np.random.default_rng(0)
    costs = []
    table = []
    kinds = {"integers": partial(rng.integers, 256), "decimals": rng.standard_normal}
    for kind, draw in kinds.items():
        for rows in (2000, 20_000):
            file = folder / f"{rows}.csv"
            pd.DataFrame(draw(size=(rows, 785))).round(5).add_prefix("x").to_csv(file, index=False)
            read = partial(prepared, file)
            costs.append([timed(read, repeats=3)[0], peak_memory(read)])
        works = [partial(pd.read_csv, file), partial(cc.read, file), read]
        rounds = [[timed(work, clock=time.process_time)[0] for work in works] for _ in range(5)]
        bare, *ours = np.median(rounds, axis=0)
        ratios = ", ".join(f"{each / bare:.1f}×" for each in ours)
        seconds, memory = np.divide(costs[-1], costs[-2])
        table.append([f"20,000 × 784 {kind} over pandas.read_csv: read, and prepared too", ratios])
        table.append(["The same over 2,000 rows: time, memory", f"{seconds:.1f}×, {memory:.1f}×"])
    return table


def oversized(folder: Path) -> dict[str, list[object]]:
    """Small files that hold more rows than the limit, or more cells than fit under the cap."""
    import pyreadstat

    tall = pd.DataFrame({"y": np.zeros(MOST_ROWS + 1, np.int8)})
    tall.to_feather(folder / "tall.feather")
    tall.to_stata(folder / "tall.dta", write_index=False)
    (folder / "parts").mkdir()
    tall.to_parquet(folder / "parts" / "0.parquet")
    pyreadstat.write_sav(tall[:5_000_000], folder / "tall.zsav", compress=True)
    (folder / "tall.jsonl").write_bytes(b'{"y":1}\n' * (MOST_ROWS + 1))
    (folder / "tall.arff").write_bytes(b"@attribute y real\n@data\n" + b"1\n" * (MOST_ROWS + 1))
    with (
        ZipFile(folder / "bomb.zip", "w", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("bomb.csv", "w", force_zip64=True) as member,
    ):
        member.writelines([b"1,2\n" * 2**24] * 16)
    cases: dict[str, list[object]] = {
        f"over 50 million rows of {name}": [folder / file]
        for name, file in [
            ("Feather", "tall.feather"),
            ("Stata", "tall.dta"),
            ("Parquet parts", "parts"),
            ("JSON Lines", "tall.jsonl"),
            ("ARFF", "tall.arff"),
        ]
    }
    return cases | {
        "5 million rows of SPSS": [folder / "tall.zsav"],
        "a .zip of 1 GB once unpacked": [folder / "bomb.zip"],
    }


def refusals(folder: Path) -> list[list[str]]:
    (folder / "bomb.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**24) * 150)
    (folder / "wide.csv").write_text(("1," * 150_000 + "1\n") * 20)
    np.savez(folder / "small.npz", X=np.eye(5), y=np.arange(5.0))
    cases = {
        "10 GB once decompressed": [folder / "bomb.csv.gz"],
        "150,000 columns": [folder / "wide.csv"],
        "20,000 sizes": [folder / "small.npz", "--sizes", ",".join(["9"] * 20_000)],
        **oversized(folder),
    }
    return [
        [f"Refusing {name}, under 2 GB", command("forecast", *line, status=2, capped=True)]
        for name, line in cases.items()
    ]


def run(options: Namespace) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        table = [["--help", command("--help")], *starting(folder), *pilots(folder, options.data)]
        print_table("The command", ["Work", "Cost"], [*table, *reading(folder), *refusals(folder)])
