"""python -m benchmarks.accuracy --data FOLDER [inside beyond ...]"""

import argparse
import warnings
from functools import partial
from pathlib import Path

from benchmarks.accuracy import beyond, inside

PARTS = {
    "inside": inside.run,
    "300": partial(beyond.run, labelled=300, size=3000, lam="best", pilots=12, plans=True),
    "100": partial(beyond.run, labelled=100, size=1000, lam="best", pilots=12),
    "1000": partial(beyond.run, labelled=1000, size=10_000, lam="best", pilots=4),
    "fixed": partial(beyond.run, labelled=300, size=3000, lam=1e-3, pilots=12),
    "peak": partial(beyond.run, labelled=300, size=600, lam=1e-3, pilots=12),
}

parser = argparse.ArgumentParser(description="Forecasts against real training.")
parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(PARTS)}; all by default.")
parser.add_argument("--data", type=Path, required=True, help="The folder of .npz data sets.")
arguments = parser.parse_args()
warnings.simplefilter("ignore")
for part in arguments.parts or PARTS:
    PARTS[part](arguments.data)
