"""Missing codes, units, and the kind of the labels."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge

import curvecast as cc

AGES = np.arange(18.0, 90)
SCALE = np.arange(1.0, 6).repeat(9)


@pytest.mark.parametrize(
    ("readings", "added", "verdict"),
    [
        (AGES, [999] * 2, "missing"),
        (AGES, [999], "missing"),
        (AGES, [np.nan, -999, -999, 9999, 9999], "missing"),
        (SCALE, [98, 98, 99, 99], "missing"),
        (np.linspace(0, 1, 500), [-999] * 900, "missing"),
        (np.arange(2.0).repeat(19), [-999] * 3, "missing"),
        (1000 * AGES, [-999] * 3, "missing"),
        (np.float32(SCALE), np.float32([-99.9] * 2), "missing"),
        (np.arange(1990.0, 2020), [0] * 5, "said"),
        (np.arange(2.0).repeat(19), [60] * 3, None),
        (AGES, [120] * 9, None),
        (AGES, [99] * 9, None),
        (SCALE - 1, [-1] * 9, None),
        (np.arange(240.0, 256), [0] * 500, None),
        (np.r_[np.zeros(500), 100, 2000, 3000, 9000], [99999] * 4, None),
        (AGES / 99, AGES + 500, None),
    ],
)
def test_only_a_code_far_out_is_missing(readings, added, verdict, audit, rng):
    column = rng.permutation(np.r_[readings, added])
    X = pd.DataFrame({"v": column, "w": rng.standard_normal(len(column))})
    findings = audit(X, X.w + rng.standard_normal(len(X))).findings
    said = ["missing" if each.acts else "said" for each in findings if each.kind == "missing_code"]
    assert said == ([verdict] if verdict else [])


@pytest.mark.parametrize("options", [{}, {"estimator": Ridge()}], ids=["linear", "estimator"])
def test_a_code_is_a_gap_in_training_and_test_rows(table, error, options):
    X, y = table
    for rows in (slice(None, None, 25), slice(250, None, 5)):
        gaps = X.copy()
        gaps.iloc[rows, 0] = np.nan
        with_codes, with_gaps = (
            error(each[:200], y[:200], 100, test=(each[200:], y[200:]), **options)
            for each in (gaps.fillna(-999), gaps)
        )
        assert with_codes == pytest.approx(with_gaps)


def test_missing_overrules_and_an_array_is_only_told(table, error, audit):
    X, y = table
    coded = X.assign(a=X.a.mask(X.index % 25 == 0, -999))
    assert error(coded, y, missing=[]) > 1.5 * error(coded, y)
    (finding,) = audit(coded.to_numpy(), y).findings
    assert (finding.kind, finding.acts) == ("missing_code", False)
    assert error(coded.to_numpy(), y, missing=[-999]) == pytest.approx(error(coded, y), rel=0.01)


def test_a_coded_label_is_no_label(table, error):
    X, y = table
    assert error(X, y.mask(y.index >= 290, -999)) == pytest.approx(error(X[:290], y[:290]))


def test_unlike_units_are_standardised_unless_lam_is_the_users(error):
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    standard = ((X - X.mean()) / X.std(ddof=0)).to_numpy()
    assert error(X, y, 100) == pytest.approx(error(standard, y, 100), rel=1e-3)
    for options in ({"lam": 1}, {"scale": False}):
        assert error(X, y, 100, **options) == error(X.to_numpy(), y, 100, **options)


@pytest.mark.parametrize("lam", ["best", 1])
def test_a_gap_changes_nothing_else(table, error, lam):
    X, y = table
    X = X * [1, 1e-3, 1e3, 1, 1]
    gap = X.copy()
    gap.iloc[0, 4] = np.nan
    assert error(gap, y, lam=lam) == pytest.approx(error(X, y, lam=lam), rel=0.005)


def test_pixels_and_embeddings_stay_as_given_with_a_gap_too(population, error):
    pixels, digits = load_digits(return_X_y=True)
    embedded, y = population(300, 200)
    embedded[:, 5] *= 1e-9
    for X, labels in ((pixels[:300], digits[:300] % 2), (embedded, y)):
        gap = pd.DataFrame(X).copy()
        gap.iloc[0, 3] = np.nan
        assert error(gap, labels) == pytest.approx(error(X, labels), rel=0.01)


@pytest.mark.parametrize(
    "convert", [pl.from_pandas, pa.table, lambda frame: dd.from_pandas(frame, npartitions=2)]
)
def test_other_libraries_frames_are_as_pandas(table, error, convert):
    X, y = table
    frame = X.assign(a=X.a.mask(X.index % 9 == 0), sign=np.where(X.d > 0, "up", "down"), y=y)
    other = convert(frame)
    features = other.drop(columns="y") if hasattr(other, "compute") else other.drop(["y"])
    assert error(features, other["y"]) == pytest.approx(error(frame.drop(columns="y"), y))


def test_a_dask_frame_too_large_for_memory_is_audited_on_a_sample(table, audit, monkeypatch):
    X, y = table
    X = X.assign(sign=np.where(X.d > 0, "up", "down"), tax=y / 5)
    expected = audit(X, y).curve([200, 900])
    monkeypatch.setattr("curvecast.data.containers.free_memory", lambda: 1)
    found = audit(dd.from_pandas(X, npartitions=3), y).curve([200, 900])
    np.testing.assert_allclose(found.test_error, expected.test_error, rtol=1e-3)
    assert found.findings == expected.findings


def test_a_streamed_frame_refuses_a_time_for_each_row(table, audit, monkeypatch):
    X, y = table
    monkeypatch.setattr("curvecast.data.containers.free_memory", lambda: 1)
    with pytest.raises(cc.InputError, match="need the rows in memory"):
        audit(dd.from_pandas(X, npartitions=3), y, time=np.arange(len(y)))


def test_a_frame_is_prepared_only_for_a_model_that_needs_it(table, audit):
    X, y = table
    X = X.assign(sign=pd.Categorical(np.where(X.d > 0, "up", "down")))
    for model, needs_it in ((Ridge(), True), (HistGradientBoostingRegressor(max_iter=3), False)):
        made = audit(X, y, estimator=model).measure([100], trials=2).estimator(100)
        assert hasattr(made, "steps") == needs_it
        assert made.fit(X, y).score(X, y) > 0.2


def test_many_class_numbers_are_classes_and_counts_are_not(rng):
    labels = rng.choice(np.delete(np.arange(150), 77), 900)
    X = rng.normal(size=(150, 8))[labels] + 0.8 * rng.normal(size=(900, 8))
    counts = rng.poisson(np.exp(2 + X[:, 0] / 2))
    for y, task in ((labels, "classification"), (counts, "regression")):
        with pytest.warns(cc.CurvecastWarning, match=f"{task} was assumed"):
            assert task in repr(cc.Forecaster(X, y))


@pytest.mark.parametrize(
    ("labels", "hint"), [([-1, 0, 1, 2], "--missing -1"), ([0] * 20 + [1] * 6 + [2, 3], "counts")]
)
def test_a_doubtful_guess_at_the_task_names_its_likely_cause(table, labels, hint):
    with pytest.warns(cc.CurvecastWarning, match=hint):
        cc.Forecaster(table[0], np.resize(labels, 300))


@pytest.mark.parametrize("missing", [None, [-999], -999, np.array([-999, -1]), {"y": [-999]}])
def test_a_coded_label_goes_with_its_row_wherever_it_stands(table, error, missing, rng):
    X, y = table
    coded = y.mask(np.arange(300) % 30 == 0, -999)
    known = coded != -999
    asides = {"sample_weight": rng.uniform(1, 2, 300), "time": np.arange(300)}
    for name, values in [*asides.items(), ("groups", range(300))]:
        expected = error(X[known], y[known], **{name: np.array(values)[known]})
        assert error(X, coded, missing=missing, **{name: values}) == pytest.approx(expected)
    found = error(X[:200], y[:200], test=(X[200:], coded[200:]), missing=missing)
    fair = known & (np.arange(300) >= 200)
    assert found == pytest.approx(error(X[:200], y[:200], test=(X[fair], y[fair])))
    with pytest.raises(cc.InputError, match="400 entries"):
        cc.Forecaster(X, coded, missing=missing, sample_weight=np.ones(400))


def test_missing_may_be_zero_and_name_its_column_in_any_case(table, error):
    X, y = table
    gaps = X.assign(a=X.a.mask(np.arange(300) % 3 == 0) + 5)
    for missing in (0, {"A": 0}):
        assert error(gaps.fillna(0), y, missing=missing) == pytest.approx(error(gaps, y))


def test_a_streamed_frame_loses_its_coded_labels_too(table, audit, monkeypatch):
    X, y = table
    coded = y.mask(np.arange(300) % 30 == 0, -999)
    expected = audit(X, coded).curve([200])
    monkeypatch.setattr("curvecast.data.containers.free_memory", lambda: 1000)
    found = audit(dd.from_pandas(X, npartitions=3), coded).curve([200])
    assert (found.rows, found.findings) == (290, expected.findings)
    assert found.test_error == pytest.approx(expected.test_error, rel=1e-3)
