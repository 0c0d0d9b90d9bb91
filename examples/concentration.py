"""Real training concentrates on the theory as the dimension grows."""

import numpy as np
from gallery import Figure
from sklearn.linear_model import LogisticRegression

import curvecast as cc

SAMPLES_A_FEATURE, LAM, NOISE = 2, 0.05, 0.1
figure = Figure(__file__, columns=2)
DIMENSIONS, TRIALS = ((25, 100), 10) if figure.quick else ((25, 100, 400), 30)
rng = np.random.default_rng(0)


def variances(d: int) -> np.ndarray:
    return np.linspace(0.2, 1.8, d) / d


def train(d: int) -> tuple[float, np.ndarray, np.ndarray]:
    """One fit: its test error, and its scores on the positives it saw and on new ones."""
    n = SAMPLES_A_FEATURE * d
    X = rng.standard_normal((n + 1000, d)) * np.sqrt(variances(d))
    y = rng.normal(X.sum(axis=1), np.sqrt(NOISE)) > 0
    fit = LogisticRegression(C=1 / LAM, fit_intercept=False, tol=1e-8).fit(X[:n], y[:n])
    score = fit.decision_function(X)
    w, omega = fit.coef_[0], variances(d)
    cosine = w @ omega / np.sqrt(w**2 @ omega * (omega.sum() + NOISE))
    return np.arccos(cosine) / np.pi, score[:n][y[:n]], score[n:][y[n:]]


d = DIMENSIONS[-1]
model = cc.Spectrum(variances(d), variances(d), rho=variances(d).sum())
options = {"lam": LAM, "loss": "logistic", "noise": NOISE}
law = cc.distributions(model, SAMPLES_A_FEATURE * d, **options)
left, right = figure.axes

for size in DIMENSIONS:
    errors, seen, new = zip(*(train(size) for _ in range(TRIALS)), strict=True)
    left.plot(size * rng.uniform(0.9, 1.1, TRIALS), errors, ".", color="0.3")
theory = cc.solve(model, [law.n], **options)
left.axhline(theory.test_error[0], label="Theory")
figure.note("Test error", (theory.n, theory.test_error), (theory.n, np.mean(errors)), "error")
left.set(xscale="log", xlabel="Dimension", ylabel="Test error of each fit")
left.set_xticks(DIMENSIONS, map(str, DIMENSIONS))
left.minorticks_off()

grid = np.linspace(-5, 9, 141)
for name, scores, density in (
    ("Training", seen, law.train_density),
    ("Test", new, law.test_density),
):
    (line,) = right.plot(grid, density(grid, label=1), label=name)
    right.hist(np.concatenate(scores), grid[::2], density=True, color=line.get_color(), alpha=0.3)
right.set(xlabel=f"Score of a positive sample, d = {d}", ylabel="Density")
figure.save()
