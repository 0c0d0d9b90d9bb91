"""Easy problems, on which a pilot must not deny what training goes on to reach."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsRegressor

import curvecast as cc


def error_after(model, X, y, n):
    return 1 - model.fit(X[:n], y[:n]).score(X[n:], y[n:])


def test_many_clusters(rng):
    y = rng.permutation(np.arange(24_000) % 100)
    X = 0.6 * rng.standard_normal((100, 64))[y] + rng.standard_normal((24_000, 64))
    options = {"task": "classification", "loss": "square", "sizes": [20_000]}
    plan = cc.samples_needed(X[:2000], y[:2000], 0.1, **options)
    real = error_after(RidgeClassifier(alpha=plan.curve.lam[0]), X, y, 20_000)
    assert real < 0.1
    assert plan.status != "below_floor"
    assert plan.floor_low < real
    assert plan.curve.low[0] < real < plan.curve.high[0]


def test_separable_classes(rng):
    X = rng.standard_normal((30_000, 100))
    y = X @ rng.standard_normal(100) > 0
    plan = cc.samples_needed(X[:1000], y[:1000], 0.01, sizes=[10_000])
    model = LogisticRegression(C=1 / plan.curve.lam[0], solver="newton-cholesky")
    real = error_after(model, X, y, 10_000)
    assert plan.status != "below_floor"
    assert plan.floor_low == 0
    assert plan.curve.low[0] < real < plan.curve.high[0]


@pytest.mark.filterwarnings("ignore:.*no clear sign")
def test_quiet_labels_with_more_columns_than_rows(rng):
    X = rng.standard_normal((3000, 300))
    y = X @ rng.standard_normal(300) / 300**0.5 + 0.1 * rng.standard_normal(3000)
    assert np.mean((Ridge(1).fit(X[:500], y[:500]).predict(X[500:]) - y[500:]) ** 2) < 0.2
    for rows in np.arange(500).reshape(5, -1):
        plan = cc.samples_needed(X[rows], y[rows], 0.2)
        assert plan.status != "below_floor"
        assert plan.floor_low == 0


@pytest.mark.parametrize(
    ("classes", "options"),
    [(0, {}), (0, {"metric": "mae"}), (2, {}), (3, {}), (3, {"loss": "square"})],
)
def test_a_narrow_table_still_proves_a_floor(classes, options, population):
    X, y = population(6000, 8, classes)
    options |= {"task": "classification" if classes else "regression"}
    floor = cc.measure(X, y, [4000], lam=0.1, trials=3, **options).test_error[0]
    plan = cc.samples_needed(X[:400], y[:400], floor / 2, **options)
    assert plan.status == "below_floor"
    assert floor / 2 < plan.floor_low < floor


def test_an_estimator_is_never_denied_by_a_linear_models_floor(rng):
    X = rng.uniform(-1, 1, (5000, 2))
    y = np.sin(6 * X[:, 0]) * np.sin(6 * X[:, 1])
    model = KNeighborsRegressor()
    real = np.mean((model.fit(X[:4000], y[:4000]).predict(X[4000:]) - y[4000:]) ** 2)
    plan = cc.samples_needed(X[:300], y[:300], real, estimator=model, sizes=[4000])
    assert plan.floor_low == 0
    assert plan.curve.test_error[0] < plan.today.error / 3
    with pytest.warns(cc.CurvecastWarning, match="no clear sign"):
        assert cc.samples_needed(X[:300], y[:300], real).status == "below_floor"


def test_the_best_penalty_moves_smoothly_and_gives_the_forecast(rng):
    rows, words, length = 6000, 8000, 60
    slant = np.exp(0.35 * rng.standard_normal(words))
    y = rng.random(rows) > 0.5
    texts = np.empty((rows, length), int)
    for label, power in ((True, 1), (False, -1)):
        odds = slant**power / np.arange(1, words + 1)
        texts[y == label] = rng.choice(words, (np.sum(y == label), length), p=odds / odds.sum())
    places = (np.repeat(np.arange(rows), length), texts.ravel())
    X = TfidfTransformer().fit_transform(sparse.csr_array((np.ones(texts.size), places)))

    curve = cc.forecast(X[:700], y[:700], np.geomspace(630, 2500, 20).round())
    assert np.abs(np.diff(np.log(curve.lam))).max() < np.log(3)
    model = LogisticRegression(C=1 / curve.lam[-1], tol=1e-8, max_iter=500)
    assert curve.low[-1] < error_after(model, X, y, 2500) < curve.high[-1]


def test_the_gain_is_known_better_than_the_level(population):
    X, y = population(8000, 30)
    real = cc.measure(X, y, [270, 3000], lam=1.0, trials=30).test_error
    curves = [
        cc.forecast(X[rows], y[rows], [270, 3000]) for rows in np.arange(3000).reshape(10, -1)
    ]
    gains = [curve.gain(270, 3000) for curve in curves]
    assert sum(gain.low < real[0] - real[1] < gain.high for gain in gains) >= 8
    for curve, gain in zip(curves, gains, strict=True):
        assert gain.value == pytest.approx(curve.test_error[0] - curve.test_error[1])
        assert gain.high - gain.low < 0.7 * (curve.high[1] - curve.low[1])
    assert curves[0].gain(3000, 270).value == -gains[0].value
    with pytest.raises(cc.InputError, match="this curve runs from"):
        curves[0].gain(10, 3000)


@pytest.mark.parametrize("jitter", [0, 1e-4])
def test_copies_are_named_and_no_plan_rests_on_them(rng, jitter):
    X, y = rng.standard_normal((60, 80)), rng.random(60) < 0.5
    X, y = np.r_[X, X + jitter * rng.standard_normal(X.shape)], np.r_[y, y]
    with pytest.warns(cc.CurvecastWarning) as caught:
        plan = cc.samples_needed(X, y, 0.1)
    assert any("groups" in str(each.message) for each in caught)
    assert plan.more is None


def test_rows_that_repeat_by_chance_are_no_copies(rng):
    X = rng.integers(3, size=(300, 3)) * 1.0
    y = X.sum(axis=1) + rng.standard_normal(300) > 3
    assert cc.samples_needed(X, y, 0.35).more == 0
