"""curvecast demo"""

import curvecast as cc
from curvecast.cli import options
from curvecast.cli.terminal import plain_messages, say
from curvecast.io.output import check_outputs, write_plot
from curvecast.progress import progress_bar

_CHECKED_SIZES = [100, 200, 400, 800]
_GOAL = 0.98


def demo(plot: options.Plot = None) -> None:
    """Check a forecast against real training, then plan beyond the labels in hand."""
    from sklearn.datasets import load_digits

    from curvecast.cli.printing import print_answer, print_sheet
    from curvecast.report.sheets import forecast_sheet, gains_sheet
    from curvecast.results.plan_words import plan_answer

    with plain_messages():
        check_outputs([], plot)
        X, digits = load_digits(return_X_y=True)
        y = digits.astype(str)
        say(f"We have {len(y):,} labelled images of handwritten digits, and use them all.\n")
        say("1. Can the forecast be trusted? Inside the data, we can train and see.", stressed=True)
        with progress_bar("Forecasting") as progress:
            curve = cc.forecast(X, y, _CHECKED_SIZES, scoring="accuracy", progress=progress)
        with progress_bar("Training") as progress:
            measured = cc.measure(
                X, y, curve.n, lam=curve.lam, scoring="accuracy", progress=progress
            )
        print_sheet(forecast_sheet(curve, measured))
        worst = curve.gauge.difference(float(abs(curve.test_error - measured.test_error).max()))
        say(f"The forecast for least squares trained nothing, and is at most {worst} off.\n")

        say(f"2. How many labels would {_GOAL:.0%} accuracy take, with softmax?", stressed=True)
        with progress_bar("Planning") as progress:
            plan = cc.samples_needed(
                X, y, _GOAL, loss="logistic", scoring="accuracy", progress=progress
            )
        print_answer(plan_answer(plan))
        if gains := gains_sheet(plan.curve, None):
            print_sheet(gains)
        say("\nOn your own data:")
        say("curvecast forecast FILE --target COL --scoring accuracy --goal 90% --report page.html")
        if plot:
            from curvecast.report.figures import curve_figure

            title = "Reading handwritten digits"
            write_plot(plot, curve_figure(plan.curve, None, title, plan))
