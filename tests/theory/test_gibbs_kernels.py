"""The two kernels behind a finite temperature, whose own output no public call shows."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.special import logsumexp

import curvecast as cc
from curvecast.learners.learner import Learner
from curvecast.theory.channels.tempered import TemperedLoss
from curvecast.training.fits import Fit
from curvecast.training.sampler import sample_gibbs


def test_the_square_losss_force_has_its_closed_form(losses):
    score = np.linspace(-5, 5, 11)
    V = np.full(1, 0.7)
    response = TemperedLoss(losses["square"], beta=0.3).respond(1.5, score, V)
    assert_allclose(response.force, (1.5 - score) / 1.7, atol=1e-8)
    assert_allclose(response.stiffness, 1 / 1.7, rtol=1e-6)


def test_the_sampler_against_quadrature_in_two_dimensions(losses, rng):
    X = rng.standard_normal((6, 2))
    y = np.sign(X[:, 0] + rng.standard_normal(6))
    hinge = losses["hinge"]
    grid = np.stack(np.meshgrid(*[np.linspace(-8, 8, 200)] * 2), axis=-1).reshape(-1, 2)
    energy = hinge.value(y, grid @ X.T).sum(axis=1) + 0.25 * np.sum(grid**2, axis=1)
    chance = np.exp(-0.7 * energy - logsumexp(-0.7 * energy))
    mode = Fit(cc.LinearClassifier("hinge", lam=0.5, intercept=False).fit(X, y).coef_, 0.0)
    runs = [sample_gibbs(Learner(hinge, False), X, y, 0.5, 0.7, mode, rng) for _ in range(8)]
    means = np.array([run.mean.weights for run in runs])
    assert (abs(means.mean(axis=0) - chance @ grid) < 4 * means.std(axis=0) / np.sqrt(8)).all()
    squares = np.array([fit.weights @ fit.weights for run in runs for fit in run.draws])
    assert abs(squares.mean() - chance @ np.sum(grid**2, axis=1)) < 3 * squares.std() / 8
