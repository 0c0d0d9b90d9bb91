"""python -m benchmarks.accuracy --data FOLDER"""

import argparse
import warnings
from pathlib import Path

from benchmarks.accuracy import inside

parser = argparse.ArgumentParser(description="Forecasts inside the data, against real training.")
parser.add_argument("--data", type=Path, required=True, help="The folder of .npz data sets.")
warnings.simplefilter("ignore")
inside.run(parser.parse_args().data)
