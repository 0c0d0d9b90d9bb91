"""curvecast demo"""

from dataclasses import replace

import curvecast as cc
from curvecast.cli.outputs import Outputs, Plot
from curvecast.cli.terminal import plain_messages, print_result, say

_CHECKED_SIZES = [100, 200, 400, 800]
_GOAL = "97%"


def demo(plot: Plot = None) -> None:
    """Check a forecast against real training, then plan beyond the labels in hand."""
    from sklearn.datasets import load_digits

    with plain_messages():
        Outputs(plot=plot).check([])
        X, digits = load_digits(return_X_y=True)
        y = digits.astype(str)
        say(f"We have {len(y):,} labelled images of handwritten digits.\n")
        say("1. Can the forecast be trusted? Inside the data, we can train and see.", stressed=True)
        least_squares = cc.Forecaster(X, y, loss="square", scoring="accuracy", progress=True)
        curve = least_squares.curve(_CHECKED_SIZES, check=True)
        assert curve.measured
        say("\n" + curve.tables().partition("\n\n")[0])
        worst = 100 * abs(curve.test_error - curve.measured.test_error).max()
        say(f"The least-squares forecast trained nothing, and is at most {worst:.2f} points off.")
        X, y = X[::4], y[::4]
        say(f"\n2. From only {len(y)} of them: how many would {_GOAL} take?", stressed=True)
        plan = cc.samples_needed(X, y, _GOAL, scoring="accuracy", progress=True)
        print_result(plan)
        say("\nOn your own data:")
        say("curvecast forecast FILE --target COL --scoring accuracy --goal 90% --report page.html")
        if plot:
            titled = replace(plan.curve, subject="Reading handwritten digits")
            replace(plan, curve=titled).save_plot(plot)
