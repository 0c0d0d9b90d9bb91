import warnings

import numpy as np
import pandas as pd
import pytest

import curvecast as cc


@pytest.fixture
def table(rng):
    """Five honest columns, and a label that they explain in part."""
    X = pd.DataFrame(rng.standard_normal((300, 5)), columns=list("abcde"))
    return X, X.a + X.b - X.c + rng.standard_normal(300)


@pytest.fixture
def audit():
    """A forecaster, whose findings must be its warnings."""

    def audit(X, y, **options):
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always", cc.FindingWarning)
            forecaster = cc.Forecaster(X, y, **options)
        warned = [str(each.message) for each in said]
        assert warned == [str(each) for each in forecaster.findings if each.is_warning]
        assert all(str(each).count(". ") == 0 for each in forecaster.findings)
        return forecaster

    return audit


@pytest.fixture
def found(audit):
    """What was found, as {kind: columns}, leaving out the small print."""

    def found(X, y, **options):
        findings = audit(X, y, **options).findings
        return {each.kind: each.columns for each in findings if each.rank != "note"}

    return found


@pytest.fixture
def error(audit):
    return lambda X, y, n=200, **options: audit(X, y, **options).curve([n]).test_error[0]


@pytest.fixture
def visits(rng):
    """Ten rows for each of 30 people, who differ in the features and in the label."""
    person = rng.permutation(np.arange(300) // 10)
    X = rng.standard_normal((30, 6))[person] + 0.5 * rng.standard_normal((300, 6))
    y = X[:, 0] + 1.5 * rng.standard_normal(30)[person] + 0.3 * rng.standard_normal(300)
    return pd.DataFrame(X).add_prefix("x"), y, person
