"""Several labels a row, against a scikit-learn model for each."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, hamming_loss
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier

import curvecast as cc

NAMES = np.array(["billing", "delivery", "login", "returns"])


@pytest.fixture
def tagged(rng):
    X = rng.standard_normal((400, 8))
    fields = X @ rng.standard_normal((8, 4)) + rng.standard_normal((400, 4))
    return X, 1 * (fields > np.quantile(fields, [0.5, 0.7, 0.8, 0.9], axis=0).diagonal())


def held_out(model, X, Y, n, measure, repeats=15):
    orders = (np.random.default_rng(k).permutation(len(Y)) for k in range(repeats))
    splits = [(order[:n], order[n:]) for order in orders]
    return np.mean([measure(Y[b], clone(model).fit(X[a], Y[a]).predict(X[b])) for a, b in splits])


def test_the_default_is_the_share_of_wrong_labels_by_the_equations(tagged):
    X, Y = tagged
    curve = cc.forecast(X, Y, [150], lam=1)
    real = held_out(OneVsRestClassifier(LogisticRegression()), X, Y, 150, hamming_loss)
    assert (curve.method, curve.metric) == ("rowwise", "label_error")
    assert curve.test_error[0] == pytest.approx(real, rel=0.03)
    assert curve.baseline == pytest.approx(Y.mean())


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_f1_is_that_of_the_estimator_with_its_threshold(tagged, average):
    X, Y = tagged
    curve = cc.forecast(X, Y, [150], scoring=f"f1_{average}")
    model = curve.estimator(150)
    real = held_out(model, X, Y, 150, lambda *pair: f1_score(*pair, average=average))
    assert curve.score[0] == pytest.approx(real, rel=0.02)
    assert model.threshold == pytest.approx(curve.threshold[0], abs=1e-3)


def test_every_spelling_of_the_labels_gives_one_answer(tagged):
    X, Y = tagged
    lists = [list(NAMES[row == 1][::-1]) for row in Y]
    frame = pd.DataFrame(Y == 1, columns=NAMES)
    expected = cc.forecast(X, Y, [100], lam=1)
    for y in (lists, list(map(set, lists)), pd.Series(lists), frame, sparse.csr_array(Y)):
        assert cc.forecast(X, y, [100], lam=1).test_error == pytest.approx(expected.test_error)
    model = expected.estimator(100).fit(X, lists)
    assert list(model.labels_) == list(NAMES)
    assert np.mean(model.predict(X) != Y) < expected.test_error[0]
    scored = [
        cc.forecast(X[:200], y, [200], lam=1, test=(X[200:], other)).test_error
        for y, other in (
            (Y[:200], Y[200:]),
            (lists[:200], lists[200:]),
            (frame[:200], frame[200:][NAMES[::-1]]),
        )
    ]
    np.testing.assert_allclose(scored[1:], [scored[0]] * 2)


@pytest.mark.parametrize(
    "options",
    [
        {"estimator": OneVsRestClassifier(LogisticRegression())},
        {"estimator": KNeighborsClassifier()},
        {"lam": 1, "method": "resampled"},
        {"lam": 1, "loss": "square"},
    ],
)
def test_other_models_agree_with_their_estimator(tagged, options):
    X, Y = tagged
    curve = cc.forecast(X, Y, [150], **options)
    real = held_out(curve.estimator(150), X, Y, 150, hamming_loss, repeats=8)
    assert curve.test_error[0] == pytest.approx(real, rel=0.06)


def test_a_label_that_hardly_occurs_is_counted_and_said(tagged, tmp_path):
    X, Y = tagged
    rare = np.c_[Y[:, 3], np.zeros(400), np.arange(400) == 7]
    plan = cc.samples_needed(X, rare, "1.5%", lam=1)
    alone = cc.forecast(X, Y[:, 3], [360], lam=1).test_error[0]
    assert plan.today.error == pytest.approx((alone + 1 / 400) / 3, rel=0.03)
    assert "On average a label has only 14 of the 400 rows" in str(plan)
    plan.save(tmp_path / "plan.json")
    assert str(cc.load(tmp_path / "plan.json")) == str(plan)


def test_bad_labels_are_refused(tagged):
    X, Y = tagged
    for y, options, cause in [
        (np.eye(4)[Y.sum(axis=1) % 4], {}, "argmax"),
        (2 * Y + Y[::-1], {"task": "classification"}, "only 0 and 1"),
        ([["a", "b"], ["a"], None, []] * 100, {}, "in every row"),
        (Y, {"class_weight": "balanced"}, "one class a row"),
        ([["a", "b"], ["a"]] * 200, {"test": (X[:2], [["c"], []])}, "a label that y lacks"),
    ]:
        with pytest.raises(cc.InputError, match=cause):
            cc.forecast(X, y, [100], **options)
