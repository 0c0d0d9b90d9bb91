"""Python's warning filters are shared between threads, and fits must leave them as they were."""

import sys
import warnings

import joblib
import numpy as np
import pytest

import curvecast as cc


@pytest.fixture
def busy_threads():
    """Threads take turns so often that their fits overlap."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with joblib.parallel_config(backend="threading"):
        yield
    sys.setswitchinterval(interval)


def require_same_filters(work):
    work(n_jobs=1)  # Libraries add filters as they are imported.
    before = list(warnings.filters)
    work(n_jobs=4)
    assert warnings.filters == before


@pytest.mark.parametrize("loss", ["logistic", "hinge"])
def test_measure_leaves_the_filters_alone(loss, population, busy_threads):
    X, y = population(200, 5, classes=2)
    require_same_filters(lambda n_jobs: cc.measure(X, y, [50], lam=1, loss=loss, n_jobs=n_jobs))


def test_simulating_a_mixture_leaves_the_filters_alone(busy_threads):
    model = cc.Mixture(np.eye(3), np.ones(3))
    require_same_filters(
        lambda n_jobs: cc.simulate(model, [30], lam=1, loss="logistic", n_jobs=n_jobs)
    )
