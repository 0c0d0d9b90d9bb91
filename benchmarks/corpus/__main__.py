"""python -m benchmarks.corpus --data FOLDER [refit verdicts]"""

import argparse
import warnings
from pathlib import Path

from benchmarks.corpus import left_out, verdicts

PARTS = {"refit": left_out.run, "verdicts": verdicts.run}

parser = argparse.ArgumentParser(description="Forecasts beyond a pilot, against real training.")
parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(PARTS)}; all by default.")
parser.add_argument("--data", type=Path, required=True, help="The folder that holds corpus/.")
arguments = parser.parse_args()
warnings.simplefilter("ignore")
for part in arguments.parts or PARTS:
    PARTS[part](arguments.data)
