"""Fitting noisy labels exactly does no harm, if many weak features absorb the noise."""

from gallery import Figure, between

import curvecast as cc

figure = Figure(__file__)
(ax,), NOISE = figure.axes, 0.25
sizes = [20, 60] if figure.quick else [10, 20, 40, 80, 160, 320]

# Ten strong features hold the signal. The weak ones hold none, and have the same total variance.
for weak in (100, 2000) if figure.quick else (400, 1000, 10_000):
    model = cc.Spectrum([0.1, 1 / weak], [0.1**0.5, 0], rho=1, multiplicities=[10, weak])
    theory = cc.solve(model, between(sizes), lam=0, noise=NOISE)
    trained = cc.simulate(model, sizes, lam=0, noise=NOISE, trials=20)
    figure.compare(ax, theory, trained, f"{weak:,} weak features")

bayes = cc.bayes_error(model, between(sizes), teacher="linear", noise=NOISE)
ax.plot(bayes.n, bayes.test_error, "--", color="0.3", label="Bayes-optimal")
ax.set(ylabel="Test squared error, at zero training error", ylim=(0, None))
figure.save()
