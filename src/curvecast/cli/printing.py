"""An answer and its tables, on a terminal."""

import math

from curvecast.cli.terminal import say, show
from curvecast.report.code import model_line, training_size
from curvecast.report.sheets import Sheet, forecast_sheet, gains_sheet
from curvecast.report.tables import as_table
from curvecast.results.answer import Answer
from curvecast.results.curve import Curve
from curvecast.results.curve_words import for_scale
from curvecast.results.plan import Plan
from curvecast.results.words import Price


def print_answer(answer: Answer) -> None:
    headline, *details = answer.sentences()
    say()
    say(headline, stressed=True)
    for sentence in details:
        say(sentence)


def print_sheet(sheet: Sheet) -> None:
    say()
    show(as_table(sheet))
    if sheet.caption:
        say(sheet.caption)


def print_forecast(
    curve: Curve, measured: Curve | None, plan: Plan | None, price: Price | None
) -> None:
    print_sheet(forecast_sheet(curve, measured))
    say(for_scale(curve))
    if gains := gains_sheet(curve, price):
        print_sheet(gains)
    n = training_size(curve, plan)
    if math.isfinite(curve.between_sizes.error_at(n)):
        say(f"\nThe model for {n:,} labels (--report has the whole code):")
        say(model_line(curve, n))
