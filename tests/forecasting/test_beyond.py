import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVC, SVR

import curvecast as cc
from curvecast.beyond.population import estimate_population
from curvecast.numerics.principal import principal_axes

PILOT = 300


def task(classes):
    """Many classes get the equations here. Softmax has tests of its own."""
    loss = "square" if classes > 2 else "auto"
    return {"task": "classification" if classes else "regression", "loss": loss}


@pytest.mark.parametrize("classes", [0, 2, 5])
def test_it_beats_the_last_value_and_its_band_holds(classes, population):
    X, y = population(6000, 250, classes)
    curves = [
        cc.forecast(X[rows], y[rows], [PILOT, 3000], **task(classes))
        for rows in np.arange(6 * PILOT).reshape(6, -1)
    ]
    truth = cc.measure(X, y, [3000], lam=curves[0].lam[1], trials=3, **task(classes)).test_error[0]
    last, ahead = np.abs([curve.test_error / truth - 1 for curve in curves]).mean(axis=0)
    assert ahead < 0.6 * last
    assert sum(curve.low[1] < truth < curve.high[1] for curve in curves) >= 5


def test_the_spectrum_past_the_samples_rank(rng):
    true = 1 / np.arange(1.0, 801)
    X = rng.standard_normal((200, 800)) * np.sqrt(true)
    axes = principal_axes(X, np.zeros((200, 1)), centre=True)
    levels, counts, _ = estimate_population(axes, 800, centred=True)
    for kappa in (1e-2, 1e-3):
        freedom = counts @ (levels / (levels + kappa))
        assert freedom == pytest.approx(np.sum(true / (true + kappa)), rel=0.1)


@pytest.mark.parametrize("lam", ["best", 0.01, 30])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_it_is_continuous_and_marks_what_is_extrapolated(classes, lam, population):
    sizes = [268, 271, 299, 300, 301]
    curve = cc.forecast(*population(PILOT, 100, classes), sizes, lam=lam, **task(classes))
    assert curve.extrapolated.tolist() == [False] * 4 + [True]
    for values in (curve.test_error, curve.low, curve.high):
        np.testing.assert_allclose(values[[1, 3, 4]], values[[0, 2, 3]], rtol=0.02)


@pytest.mark.parametrize("classes", [0, 2])
def test_the_curve_falls_and_the_band_widens(classes, population):
    curve = cc.forecast(*population(PILOT, 400, classes), [300, 600, 3000, 30_000])
    assert (np.diff(curve.test_error) < 0).all()
    assert (np.diff(curve.high / curve.low) > 0).all()
    assert (curve.train_error <= curve.test_error).all()


@pytest.mark.filterwarnings("ignore:The error peaks")
@pytest.mark.parametrize("classes", [0, 2])
def test_it_sees_a_peak_ahead(classes, population):
    X, y = population(3000, 400, classes)
    options = {"sizes": [200, 400, 1500], "lam": 1e-4, "loss": "square"}
    found = cc.forecast(X[:200], y[:200], **options)
    real = cc.measure(X, y, trials=10, **options)
    assert found.test_error.argmax() == 1
    np.testing.assert_array_less(found.low, real.test_error)
    np.testing.assert_array_less(real.test_error, found.high)


@pytest.mark.filterwarnings("ignore:.*no clear sign")
@pytest.mark.parametrize("columns", [10, 150, 1000])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_noise_never_becomes_learnable(classes, columns, rng):
    for _ in range(5):
        X = rng.standard_normal((200, columns)) / np.sqrt(np.arange(1, columns + 1))
        y = rng.integers(classes, size=200) if classes else rng.standard_normal(200)
        curve = cc.forecast(X, y, [2000, 20_000], **task(classes))
        assert (curve.test_error > 0.93 * curve.baseline).all()


def test_one_lam_for_each_size(population):
    X, y = population(PILOT, 50)
    both = cc.forecast(X, y, [900, 600], lam=[0.01, 50], method="spectral")
    for n, lam, error in zip(both.n, both.lam, both.test_error, strict=True):
        assert cc.forecast(X, y, [n], lam=lam, method="spectral").test_error == pytest.approx(error)


@pytest.mark.filterwarnings("ignore:.*no clear sign")
def test_sparse_unlabelled_rows_are_checked_and_change_no_figure(rng):
    rows = sparse.random_array((250, 2000), density=0.05, rng=rng, format="csr")
    X, y = rows[:100], rows[:100] @ rng.standard_normal(2000)
    found = cc.forecast(X, y, [500], unlabelled=rows[100:])
    assert found.test_error == cc.forecast(X, y, [500]).test_error
    with pytest.warns(cc.CurvecastWarning, match="another population"):
        cc.Forecaster(X, y, unlabelled=3 * rows[100:])


def test_a_tiny_pilot_says_that_it_cannot_tell(population):
    X, y = population(12, 4)[0], list("abc") * 4
    with pytest.warns(cc.CurvecastWarning) as caught:
        curve = cc.forecast(X, y, [10_000])
    assert any("cannot tell" in str(each.message) for each in caught)
    assert curve.high[0] - curve.low[0] > 0.4


@pytest.mark.filterwarnings("ignore:The error peaks near n = 201")
def test_constant_and_repeated_columns_leave_the_peak_in_place(population):
    X, y = population(100, 200)
    plain = cc.forecast(X, y, lam=1e-3)
    assert plain.n[plain.test_error.argmax()] == 201
    padded = cc.forecast(np.c_[X, X, np.full((100, 50), 0.1)], y, lam=2e-3)
    np.testing.assert_allclose(padded.test_error, plain.test_error, rtol=1e-3)


def test_a_strong_penalty_keeps_to_the_majority(population):
    X, y = population(20_000, 10, classes=2, shift=-1)
    options = {"sizes": [1000, 10_000], "lam": 1000}
    found, real = cc.forecast(X[:300], y[:300], **options), cc.measure(X, y, trials=3, **options)
    np.testing.assert_array_less(found.low, real.test_error)
    np.testing.assert_array_less(real.test_error, found.high)
    assert found.test_error[0] == pytest.approx(found.baseline, rel=0.02)


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (5, {"loss": "logistic"}),
        (2, {"estimator": SVC()}),
        (0, {"estimator": SVR()}),
        (2, {"scoring": "roc_auc"}),
        (0, {"l1": 3.0, "lam": 0.1}),
        (0, {"l1": 15.0, "lam": 0.1}),
    ],
    ids=["softmax", "classifier", "regressor", "scorer", "lasso", "strong lasso"],
)
def test_other_learners_are_carried_beyond_the_pilot(classes, options, population):
    X, y = population(3500, 60, classes, noise=0.2)
    options = task(classes) | options
    curves = [
        cc.forecast(X[rows], y[rows], [150, 1500], **options)
        for rows in np.arange(1200).reshape(8, -1)
    ]
    trained = options if "estimator" in options else options | {"lam": curves[0].lam[1]}
    start, truth = cc.measure(X, y, [150, 1500], trials=4, **trained).test_error
    # So small a pilot's luck is as large as the gain, but it cancels in the fall.
    falls = [np.log(curve.test_error[0] / curve.test_error[1]) for curve in curves]
    assert np.mean(falls) == pytest.approx(np.log(start / truth), rel=0.35)
    assert sum(curve.low[1] < truth < curve.high[1] for curve in curves) >= 6
    # A band that says nothing would not pass.
    assert np.median([curve.high[1] / curve.test_error[0] for curve in curves]) < 1.25


def test_groups_are_carried_beyond_the_pilot(rng):
    groups = np.arange(8000) // 10
    X = rng.standard_normal((800, 20))[groups] + 0.7 * rng.standard_normal((8000, 20))
    y = X @ rng.standard_normal(20) / 5 + 0.7 * rng.standard_normal(800)[groups]
    truth = cc.measure(X, y, [4000], lam=10, groups=groups, trials=5).test_error[0]
    curves = [
        cc.forecast(X[rows], y[rows], [4000], groups=groups[rows])
        for rows in np.arange(2400).reshape(6, -1)
    ]
    assert sum(curve.low[0] < truth < curve.high[0] for curve in curves) >= 5
