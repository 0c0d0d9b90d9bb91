"""curvecast demo"""

import curvecast as cc
from curvecast.cli.terminal import plain_messages, say, show


def demo() -> None:
    """Forecast a real learning curve, then train to check it."""
    from sklearn.datasets import load_diabetes

    from curvecast.report.tables import forecast_table

    with plain_messages():
        X, y = load_diabetes(return_X_y=True)
        curve = cc.forecast(X, y, [20, 50, 100, 200], task="regression")
        say("Diabetes progression from 10 measurements: the forecast beside real training.")
        show(forecast_table(curve, cc.measure(X, y, curve.n, lam=curve.lam, task="regression")))
