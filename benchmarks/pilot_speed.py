"""The time of a forecast from a pilot with two classes, all defaults."""

from argparse import Namespace
from functools import partial

import numpy as np

import curvecast as cc
from benchmarks.timing import peak_memory, print_table, timed


def run(options: Namespace) -> None:
    rng, table = np.random.default_rng(0), []
    X = rng.standard_normal((1000, 768)) / np.sqrt(np.arange(1, 769))
    pilots = {"Gaussian": (X, X @ rng.standard_normal(768) + rng.standard_normal(1000) > 0)}
    if options.data:
        for name in ("mnist", "adult"):
            archive = np.load(options.data / f"{name}.npz")
            pilots[name] = archive["X"][:1000], archive["y"][:1000] % 2
    for name, (X, y) in pilots.items():
        for rows in (300, 1000):
            work = partial(cc.forecast, X[:rows], y[:rows])
            seconds, _ = timed(work, repeats=3)
            peak = peak_memory(work)
            table.append(
                [name, f"{rows} × {X.shape[1]}", f"{seconds:.1f} s", f"{peak / 1e6:.0f} MB"]
            )
    print_table("A pilot with two classes", ["Features", "Shape", "Time", "Peak memory"], table)
