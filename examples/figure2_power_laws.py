"""The paper's Figure 2: kernels with power-law spectra, under a vanishing penalty."""

from gallery import Figure, between

import curvecast as cc

figure = Figure(__file__, columns=2)
d, sizes = (300, [20, 60]) if figure.quick else (4000, [20, 40, 80, 160, 320])
panels = {"hinge": "Max-margin: test error rate", "square": "Least norm: test squared error"}

for ax, (loss, title) in zip(figure.axes, panels.items(), strict=True):
    for source in (1.5, 2, 3):
        model = cc.Spectrum.power_law(d, decay=2, target_decay=source)
        theory = cc.solve(model, between(sizes), lam=0, loss=loss)
        trained = cc.simulate(model, sizes, lam=0, loss=loss, trials=10 if figure.quick else 30)
        label = f"{loss.capitalize()}, source {source}"
        figure.compare(ax, theory, trained, label, color=figure.colour(str(source)))
    ax.set(yscale="log", title=title)
figure.save()
