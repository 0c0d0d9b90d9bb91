"""--labels beside a table: each row gets its own label, in whatever order they come."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from prepared import prepare

import curvecast as cc

# As floats, these identifiers would all be equal.
FEATURES = pd.DataFrame({"patient": 2**62 + np.arange(8), "x": [3.5, 1, 4, 1, 5, 9, 2, 6]})
Y = np.array([2.5, 7, 1, 8, 2, 8, 1, 9])
LABELS = FEATURES[["patient"]].assign(y=Y)
ORDER = [3, 0, 7, 1, 6, 2, 5, 4]


@pytest.fixture
def read(tmp_path):
    def read(labels, features=FEATURES, index=False, **options):
        features.to_csv(tmp_path / "x.csv", index=index)
        labels.to_csv(tmp_path / "y.csv", index=index)
        return prepare(tmp_path / "x.csv", labels=tmp_path / "y.csv", **options)

    return read


@pytest.mark.parametrize("labels", [LABELS, LABELS.iloc[ORDER], LABELS.iloc[ORDER, ::-1]])
def test_the_shared_column_pairs_them_and_is_no_feature(read, labels):
    data = read(labels, scale=False)
    assert_array_equal(data.y, Y)
    assert_array_equal(data.X.ravel(), FEATURES.x)
    assert data.rows.drop == ("patient",)
    assert_array_equal(data.rows.X.patient, FEATURES.patient, strict=True)


def test_keys_match_across_formats(tmp_path):
    FEATURES.to_parquet(tmp_path / "x.parquet")
    labels = LABELS.assign(patient="00" + LABELS.patient.astype(str))
    labels.iloc[ORDER].to_json(tmp_path / "y.json", orient="records")
    data = prepare(tmp_path / "x.parquet", labels=tmp_path / "y.json")
    assert_array_equal(data.y, Y)


def test_rows_without_a_label_are_unlabelled_and_spare_labels_are_ignored(read):
    data = read(LABELS[:0:-1], scale=False)
    assert_array_equal(data.y, Y[1:])
    assert_array_equal(data.unlabelled, [[3.5]])
    assert "Ignored 2 labels without a row." in read(LABELS, FEATURES[2:]).notes
    with pytest.warns(cc.CurvecastWarning, match="2 labels and 1 row have no match"):
        read(LABELS[1:], FEATURES[:-2])


def test_several_rows_may_share_a_label(read):
    assert_array_equal(read(LABELS.iloc[ORDER], pd.concat([FEATURES] * 2)).y, np.tile(Y, 2))


def test_keys_that_repeat_or_never_match_are_refused(read):
    with pytest.raises(cc.InputError, match=r"y.csv, line 10: .* comes again in 'patient'"):
        read(LABELS.iloc[[*ORDER, 0]])
    with pytest.raises(cc.InputError, match="share no value of 'patient'"):
        read(LABELS.assign(patient=range(8)))


def test_a_nameless_index_in_another_order_is_warned_of_and_can_be_the_key(read):
    files = (LABELS[["y"]].iloc[ORDER], FEATURES[["x"]], True)
    with pytest.warns(cc.CurvecastWarning, match="--key 'unnamed 1'"):
        assert_array_equal(read(*files).y, Y[ORDER])
    assert_allclose(read(*files, key="unnamed 1").y, Y)


def test_an_arrays_labels_take_missing_too(tmp_path):
    np.savez(tmp_path / "a.npz", X=-np.eye(4), y=[0, -1, 1, 1])
    data = prepare(tmp_path / "a.npz", missing=("-1",))
    assert data.y.tolist() == [0, 1, 1]
    assert_array_equal(data.unlabelled, [[0, -1, 0, 0]])


@pytest.mark.parametrize(
    ("header", "key"), [(["Case no", "y"], "patient=Case no"), (False, "patient=1")]
)
def test_a_key_under_another_name_is_warned_of_and_can_be_named(header, key, tmp_path):
    FEATURES.to_csv(tmp_path / "x.csv", index=False)
    LABELS.iloc[ORDER].to_csv(tmp_path / "y.csv", index=False, header=header)
    source = tmp_path / "x.csv"
    with pytest.warns(cc.CurvecastWarning, match=f"different orders.*--key '{key}'"):
        prepare(source, labels=tmp_path / "y.csv", target="y" if header else "2")
    assert_array_equal(prepare(source, labels=tmp_path / "y.csv", key=key).y, Y)


def test_a_key_of_two_columns_in_another_order_is_warned_of(read):
    visits = pd.DataFrame({"subject": [1, 1, 2, 2, 3, 3, 4, 4], "visit": [1, 2] * 4})
    features = visits.assign(x=FEATURES.x)
    assert_array_equal(read(visits.assign(y=Y), features, target="y").y, Y)
    with pytest.warns(cc.CurvecastWarning, match="'subject' in different orders.*Sort both alike"):
        read(visits.assign(y=Y).iloc[ORDER], features, target="y")


@pytest.mark.parametrize("order", [ORDER, slice(None, None, -1)])
@pytest.mark.parametrize(
    ("suffix", "options"), [("parquet", {}), ("json", {}), ("json", {"orient": "index"})]
)
def test_an_index_that_pandas_stored_in_another_order_is_warned_of(
    suffix, options, order, tmp_path
):
    def read(labels):
        for name, frame in (("x", FEATURES[["x"]]), ("y", labels)):
            getattr(frame, f"to_{suffix}")(tmp_path / f"{name}.{suffix}", **options)
        return prepare(tmp_path / f"x.{suffix}", labels=tmp_path / f"y.{suffix}")

    assert_array_equal(read(LABELS[["y"]]).y, Y)
    with pytest.warns(cc.CurvecastWarning, match="the same index in different orders"):
        read(LABELS[["y"]].iloc[order])
