"""Copies, and rows in time order."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

import curvecast as cc

CONTAINERS = {"frame": lambda X: X, "array": np.asarray, "sparse": sparse.csr_array}


@pytest.mark.parametrize("container", CONTAINERS)
def test_no_row_is_scored_on_its_copy(container, table, audit, error):
    wrap = CONTAINERS[container]
    X, y = table[0], table[1].to_numpy()
    twice = np.r_[:300, :100]
    forecaster = audit(wrap(X.iloc[twice]), y[twice], lam=1)
    assert forecaster.curve([200]).test_error[0] == pytest.approx(error(X, y, lam=1))
    assert forecaster.plan(0.5).duplicates == 100

    def scored_on(rows):
        test = None if rows is None else (wrap(X[rows]), y[rows])
        return error(wrap(X[:200]), y[:200], 100, test=test, lam=1)

    assert scored_on(slice(100, 300)) == pytest.approx(scored_on(slice(200, 300)))
    assert scored_on(slice(200)) == pytest.approx(scored_on(None))


def test_copies_in_a_file_that_stays_on_disk(table, error, tmp_path):
    X, y = (each.to_numpy() for each in table)
    np.save(tmp_path / "X.npy", np.r_[X, X])
    on_disk = np.load(tmp_path / "X.npy", mmap_mode="r")
    with pytest.warns(cc.FindingWarning, match="300 of 600 rows are duplicates"):
        curve = cc.forecast(on_disk, np.r_[y, y], [200], lam=1)
    assert curve.test_error[0] == pytest.approx(error(X, y, lam=1))


def test_equal_rows_that_chance_explains_go_only_on_request(rng, audit):
    X = pd.DataFrame(rng.integers(3, size=(300, 3)))
    y = X.sum(axis=1) + rng.standard_normal(300) > 3
    assert audit(X, y).curve([20]).rows == 300
    distinct = len(X.assign(y=y).drop_duplicates())
    assert audit(X, y, drop_duplicates=True).curve([20]).rows == distinct


DAYS = pd.date_range("2023-01-01", periods=300)
DATES = {
    "datetimes": DAYS,
    "periods": DAYS.to_period("D"),
    "iso": DAYS.strftime("%Y-%m-%d"),
    "day first": DAYS.strftime("%d/%m/%Y"),
    "month first": DAYS.strftime("%m/%d/%Y"),
    "words": DAYS.strftime("%d %b %Y"),
}


@pytest.fixture
def drifting(table):
    X, y = table
    return X, y + X.d * np.linspace(-3, 3, 300)


@pytest.mark.parametrize("spelling", DATES)
def test_drift_is_scored_on_later_rows(spelling, drifting, audit):
    X, y = drifting
    real = np.mean((Ridge().fit(X[:225], y[:225]).predict(X[225:]) - y[225:]) ** 2)
    shuffled = np.random.default_rng(1).permutation(300)
    dated = X.assign(day=DATES[spelling])
    curve = audit(dated.iloc[shuffled], y.iloc[shuffled], lam=1).curve([225, 300, 3000])
    assert curve.test_error[0] == pytest.approx(real, rel=0.02)
    assert (curve.rows, curve.extrapolated.tolist()) == (300, [False, False, True])
    assert "Later rows, by 'day', are harder" in curve.sentences()[1]
    # More rows of the past do not mend it.
    assert curve.test_error[2] > 0.9 * real


def test_dates_in_the_index_or_as_numbers_count_too(drifting, found):
    X, y = drifting
    assert "time" in found(X.set_axis(DAYS), y.to_numpy())
    assert "time" in found(X.assign(date=45_000 + np.arange(300) // 2), y)


def test_dates_without_drift_change_nothing(table, found, error):
    X, y = table
    assert found(X.assign(day=DAYS), y) == {}
    assert error(X.assign(day=DAYS), y) == pytest.approx(error(X, y))


def test_time_can_be_named_or_turned_off(drifting, table, error):
    X, y = drifting
    assert error(X.assign(day=DAYS), y, time="none") == pytest.approx(error(X, y))
    X, y = table
    expected = error(X[:225], y[:225], test=(X[225:], y[225:]))
    assert error(X.assign(day=DAYS), y, time="day") == pytest.approx(expected)
    assert error(X.to_numpy(), y, time=np.arange(300)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("time", "cause"),
    [("dya", "Did you mean 'day'"), (np.arange(5), "each of the 300"), (np.ones(300), "too few")],
)
def test_a_time_that_cannot_work_is_refused(table, time, cause):
    X, y = table
    with pytest.raises(cc.InputError, match=cause):
        cc.Forecaster(X.assign(day=DAYS), y, time=time)


def test_duplicates_must_agree_in_every_output_and_in_every_set(table):
    X, y = table
    coarse = 1.0 * (X[["a", "b"]] > 0)
    assert cc.forecast(coarse, np.c_[y, -y], [100], drop_duplicates=True).rows == 300
    sets = {"full": X, "coarse": coarse}
    result = cc.compare(sets, y > 0, [100], drop_duplicates=True)
    assert [curve.rows for curve in result.curves.values()] == [300, 300]
    assert not result.findings


def test_an_index_that_mostly_lacks_its_dates_is_no_order(drifting, found):
    X, y = drifting
    assert found(X.set_axis(DAYS.where(np.arange(300) > 200)), y.to_numpy()) == {}


def test_a_check_follows_the_penalty_of_its_size(table):
    forecaster = cc.Forecaster(*table, lam=[1e-3, 1e3])
    for sizes, lam in (([20, 5000], 1e-3), ([5000, 20], 1e3)):
        assert forecaster.curve(sizes, check=True).measured.lam == [lam]


def test_a_date_that_only_one_class_has_is_no_order(table, found):
    X, y = table
    is_ill = y > y.quantile(0.4)
    X = X.assign(treated=DAYS.where(is_ill))
    assert found(X, is_ill) == {}
    with pytest.raises(cc.InputError, match="later rows of one class"):
        cc.Forecaster(X, is_ill, time="treated")
