"""python -m benchmarks.corpus --data FOLDER [--write]

It fits `Calibration` to real training, and judges each source under what the others give.
"""

import argparse
import warnings
from importlib.resources import files
from pathlib import Path

import pandas as pd

from benchmarks.corpus import given_scores, refit, report
from benchmarks.corpus.outcomes import of_pilots
from benchmarks.timing import print_table

parser = argparse.ArgumentParser(description="Forecasts beyond a pilot, against real training.")
parser.add_argument("--data", type=Path, required=True, help="It holds corpus/ and lcdb.npz.")
parser.add_argument("--write", action="store_true", help="Replace the package's constants.")
arguments = parser.parse_args()
warnings.simplefilter("ignore")

outcomes = [*of_pilots(arguments.data), *given_scores.outcomes(arguments.data)]
fit = refit.Fit.of(outcomes)
rows = [[name, refit.GUESSES[name], value] for name, value in fit.constants.items()]
print_table("The constants", ["name", "guess", "fitted to all the data"], rows)
if arguments.write:
    Path(str(files("curvecast.beyond")), "calibration.json").write_text(
        refit.as_json(fit.constants)
    )

without = {source: refit.calibration(fit.without(source)) for source in set(fit.points.source)}
table = pd.concat([each.judged(without[each.points[0].source]) for each in outcomes])
report.print_accuracy(table)
report.print_gains(table)
report.print_floors(table)
