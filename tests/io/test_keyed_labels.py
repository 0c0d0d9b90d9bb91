"""--labels beside a table: each row gets its own label, in whatever order they come."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from curvecast.errors import CurvecastWarning, InputError
from curvecast.io.dataset import read_dataset
from curvecast.io.source import Source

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
        return read_dataset(Source(tmp_path / "x.csv"), labels=tmp_path / "y.csv", **options)

    return read


@pytest.mark.parametrize("labels", [LABELS, LABELS.iloc[ORDER], LABELS.iloc[ORDER, ::-1]])
def test_the_shared_column_pairs_them_and_is_no_feature(read, labels):
    data = read(labels, scale=False)
    assert_array_equal(data.y, Y)
    assert_array_equal(data.X.ravel(), FEATURES.x)


def test_keys_match_across_formats(tmp_path):
    FEATURES.to_parquet(tmp_path / "x.parquet")
    labels = LABELS.assign(patient="00" + LABELS.patient.astype(str))
    labels.iloc[ORDER].to_json(tmp_path / "y.json", orient="records")
    data = read_dataset(Source(tmp_path / "x.parquet"), labels=tmp_path / "y.json")
    assert_array_equal(data.y, Y)


def test_rows_without_a_label_are_unlabelled_and_spare_labels_are_ignored(read):
    data = read(LABELS[:0:-1], scale=False)
    assert_array_equal(data.y, Y[1:])
    assert_array_equal(data.unlabelled, [[3.5]])
    assert "Ignored 2 labels without a row." in read(LABELS, FEATURES[2:]).notes
    with pytest.warns(CurvecastWarning, match="2 labels and 1 row have no match"):
        read(LABELS[1:], FEATURES[:-2])


def test_several_rows_may_share_a_label(read):
    assert_array_equal(read(LABELS.iloc[ORDER], pd.concat([FEATURES] * 2)).y, np.tile(Y, 2))


def test_keys_that_repeat_or_never_match_are_refused(read):
    with pytest.raises(InputError, match=r"y.csv, line 10: .* comes again in 'patient'"):
        read(LABELS.iloc[[*ORDER, 0]])
    with pytest.raises(InputError, match="share no value of 'patient'"):
        read(LABELS.assign(patient=range(8)))


def test_a_nameless_index_in_another_order_is_warned_of_and_can_be_the_key(read):
    files = (LABELS[["y"]].iloc[ORDER], FEATURES[["x"]], True)
    with pytest.warns(CurvecastWarning, match="--key 'unnamed 1'"):
        assert_array_equal(read(*files).y, Y[ORDER])
    assert_allclose(read(*files, key="unnamed 1").y, Y)


def test_an_arrays_labels_take_missing_too(tmp_path):
    np.savez(tmp_path / "a.npz", X=-np.eye(4), y=[0, -1, 1, 1])
    data = read_dataset(Source(tmp_path / "a.npz", missing=("-1",)))
    assert data.y.tolist() == [0, 1, 1]
    assert_array_equal(data.unlabelled, [[0, -1, 0, 0]])
