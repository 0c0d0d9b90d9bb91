from importlib import import_module

import pytest


@pytest.fixture(autouse=True)
def fewer_test_samples(monkeypatch):
    """At these sizes, training sets differ by far more than the noise of 20,000 test samples."""
    monkeypatch.setattr(import_module("curvecast.training.simulate"), "_TEST_SAMPLES", 20_000)
