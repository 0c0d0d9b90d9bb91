"""curvecast demo"""

import curvecast as cc
from curvecast.cli import options
from curvecast.cli.terminal import plain_messages, say, show
from curvecast.io.output import check_outputs, write_plot
from curvecast.progress import progress_bar

_PILOT = 300
_GOAL = 0.07
_SIZES = [150, 300, 500, 1000, 1500]


def demo(plot: options.Plot = None) -> None:
    """Forecast from a few hundred labels, then train on more to see what really happens."""
    import numpy as np
    from sklearn.datasets import load_digits

    from curvecast.report.advice import heading, recommendation
    from curvecast.report.tables import forecast_table

    with plain_messages():
        check_outputs([], plot)
        X, y = load_digits(return_X_y=True)
        pilot, others = np.split(np.random.default_rng(0).permutation(len(y)), [_PILOT])
        say(f"Of {len(y):,} images of handwritten digits, suppose that {_PILOT} are labelled.")
        say(f"How many labels does an error of {_GOAL:.0%} take?\n")
        plan = cc.samples_needed(
            X[pilot], y[pilot], _GOAL, sizes=_SIZES, task="classification", unlabelled=X[others]
        )
        say(f"{plan}\n\nThe forecast saw only those labels. Now we train on the real ones too.")
        curve = plan.curve
        with progress_bar("Training") as progress:
            measured = cc.measure(X, y, curve.n, lam=curve.lam, task=curve.task, progress=progress)
        say(heading(curve))
        show(forecast_table(curve, measured))
        assert curve.low is not None
        assert curve.high is not None
        held = np.sum((curve.low <= measured.test_error) & (measured.test_error <= curve.high))
        say(f"The band holds the trained error at {held} of {len(curve)} sizes.")
        say("Its width is mostly luck: an easy or a hard pilot shifts the whole curve.")
        say(recommendation(curve, _PILOT))
        say("On your own data: curvecast forecast FILE --target COLUMN --goal 0.05")
        if plot:
            from curvecast.report.figures import curve_figure

            write_plot(plot, curve_figure(curve, measured, f"Digits, from {_PILOT} labels", plan))
