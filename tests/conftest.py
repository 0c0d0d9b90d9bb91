import matplotlib
import numpy as np
import pytest

import curvecast as cc
from curvecast.gaussian.teachers import TEACHERS
from curvecast.learners.losses import LOSSES
from curvecast.metrics.table import METRICS

matplotlib.use("agg")

PAIRS = [
    (teacher.name, loss.name)
    for teacher in TEACHERS.values()
    for loss in LOSSES.values()
    if loss.takes_real_labels or teacher.task == "classification"
]


REAL_LOSSES = [name for name, loss in LOSSES.items() if loss.takes_real_labels]


@pytest.fixture
def losses():
    return list(LOSSES)


@pytest.fixture
def metrics():
    return list(METRICS)


@pytest.fixture(params=LOSSES)
def any_loss(request):
    return request.param


@pytest.fixture(params=REAL_LOSSES)
def real_loss(request):
    return request.param


@pytest.fixture(params=PAIRS, ids="-".join)
def pair(request):
    """Every teacher with every loss that it allows. A new loss joins by being in LOSSES."""
    return dict(zip(("teacher", "loss"), request.param, strict=True))


@pytest.fixture
def model():
    eigenvalues = 1 / np.arange(5.0, 155)
    eigenvalues /= eigenvalues.sum()
    return cc.Spectrum(eigenvalues, np.sqrt(2.7) * eigenvalues, rho=3.0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def regression(rng):
    X = rng.standard_normal((600, 30)) / np.sqrt(np.arange(1, 31))
    return X + 2, X @ rng.standard_normal(30) + 0.7 * rng.standard_normal(600) + 10


@pytest.fixture
def population(rng):
    """Draws rows with a power-law spectrum: real labels, or that many classes."""

    def draw(rows, columns, classes=0, noise=0.5, shift=0.0):
        X = rng.standard_normal((rows, columns)) / np.sqrt(np.arange(3, columns + 3))
        field = X @ rng.standard_normal((columns, classes if classes > 2 else 1))
        field = field / field.std() + np.sqrt(noise) * rng.standard_normal(field.shape) + shift
        if classes:
            return X, field.argmax(axis=1) if classes > 2 else field[:, 0] > 0
        return X, field[:, 0]

    return draw


@pytest.fixture
def agrees():
    """Theory is within 3 standard errors of training, plus 3/d of the value at d = 150."""

    def check(model, sizes, trials=20, **options):
        theory = cc.solve(model, sizes, **options)
        real = cc.simulate(model, sizes, trials=trials, **options)
        gap = np.abs(theory.test_error - real.test_error)
        assert (gap < 3 * real.standard_error + 0.02 * real.test_error).all(), (theory, real)
        return theory, real

    return check
