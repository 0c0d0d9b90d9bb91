"""The limits, the lasso, long spectra, random features, the flow, temperature and mixtures."""

import time
from argparse import Namespace
from functools import partial

import numpy as np

import curvecast as cc
from benchmarks.solver import CROSS, EIGENVALUES, SIZES
from benchmarks.timing import print_table, timed


def run(options: Namespace) -> None:
    model = cc.Spectrum(EIGENVALUES, CROSS, 1.0)
    separable = np.geomspace(20, 0.95 * cc.separability_threshold(model), 50)
    index = np.arange(400)
    omega, theta = 0.02 * 0.5 ** np.abs(index[:, None] - index), 1.0 * (index % 10 == 0)
    correlated = cc.Spectrum.from_covariances(omega, omega @ theta, theta @ omega @ theta)
    rank = np.arange(1.0, 10**6 + 1)
    network, grid = cc.RandomFeatureModel(200, 300, "tanh"), np.geomspace(20, 10_000, 100).round()
    cases = {
        "Max-margin, d = 2000, 50 points": lambda: cc.solve(model, separable, lam=0, loss="hinge"),
        "Lasso, d = 2000, 50 points": lambda: cc.solve(model, SIZES, lam=0, l1=0.05),
        "Logistic lasso, the same": lambda: cc.solve(model, SIZES, lam=0, l1=0.05, loss="logistic"),
        "Correlated lasso, d = 400, 1 point": lambda: cc.solve(
            correlated, [200], lam=0.5, l1=0.5, noise=0.1
        ),
        "Logistic, 10⁶ eigenvalues, 50 points": lambda: cc.solve(
            cc.Spectrum(rank**-2, rank**-2, 2.0), SIZES, lam=0.01, loss="logistic"
        ),
        "Logistic ensemble of 5, 50 points": lambda: cc.solve(
            network, SIZES, lam=0.01, loss="logistic", ensemble=5
        ),
        "Gradient flow, d = 2000, 50 times": lambda: cc.gradient_flow(
            model, 1000, np.geomspace(1, 1e7, 50)
        ),
    }
    for lam in (1e-3, 0):
        cases[f"Logistic phase diagram, 100 × 100, lam={lam}"] = partial(
            cc.sweep, network, grid, width=grid, lam=lam, loss="logistic"
        )
    for loss in ("logistic", "hinge"):
        cases[f"Gibbs measure, {loss}, β = 2, d = 2000, 50 points"] = partial(
            cc.solve, model, SIZES, lam=0.01, loss=loss, beta=2
        )
    cases["The same, logistic, with a threshold and an intercept"] = partial(
        cc.solve, model, SIZES, lam=0.01, loss="logistic", beta=2, threshold=0.5, intercept=True
    )
    means = np.random.default_rng(0).normal(0, 2e-3, (10, 1000))
    mixture = cc.Mixture(means, np.linspace(0.4, 1.6, 1000) / 1000)
    for loss, name in (("logistic", "softmax"), ("square", "square loss")):
        cases[f"Mixture of 10 classes, {name}, d = 1000, 50 points"] = partial(
            cc.solve, mixture, SIZES, lam=0.01, loss=loss, intercept=True
        )
    rows = []
    for name, work in cases.items():
        seconds, curve = timed(work, repeats=3, clock=time.process_time)
        rows.append(
            [name, f"{seconds:.2f} s", f"{curve.converged.sum()} of {len(curve.converged)}"]
        )
    print_table("The rest of the theory", ["Work", "CPU time", "Converged"], rows)
