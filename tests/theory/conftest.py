from importlib import import_module

import numpy as np
import pytest

from curvecast.gaussian.teachers import TEACHERS
from curvecast.learners.losses import LOSSES


@pytest.fixture(autouse=True)
def fewer_test_samples(monkeypatch):
    """At these sizes, training sets differ by far more than the noise of 20,000 test samples."""
    monkeypatch.setattr(import_module("curvecast.training.simulate"), "_TEST_SAMPLES", 20_000)


@pytest.fixture
def losses():
    """The built-in losses, by name."""
    return LOSSES


@pytest.fixture(params=LOSSES)
def each_loss(request):
    """A new loss joins by being in LOSSES."""
    return LOSSES[request.param]


@pytest.fixture
def teachers():
    """The built-in teachers, by name."""
    return TEACHERS


@pytest.fixture
def assert_agrees():
    """The bound of `agrees`, for two curves that are already in hand."""

    def check(theory, real):
        gap = np.abs(theory.test_error - real.test_error)
        np.testing.assert_array_less(gap, 3 * real.standard_error + 0.02 * real.test_error)

    return check
