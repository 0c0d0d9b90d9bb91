import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from curvecast.errors import CurvecastWarning, InputError
from curvecast.io.dataset import read_dataset
from curvecast.io.duplicates import without_duplicates
from curvecast.io.source import Source

X = np.arange(12, dtype=np.uint8).reshape(4, 3)
Y = np.array([0, 1, 1, 0])


def read(path, **options):
    return read_dataset(Source(path), **options)


@pytest.fixture
def save(tmp_path):
    def save(name="data.npz", **arrays):
        np.savez(tmp_path / name, **arrays)
        return tmp_path / name

    return save


def test_arrays_are_used_as_given(save):
    data = read(save(X=X, y=Y[:, None], remarks=np.array([{}])))
    assert_array_equal(data.X, X, strict=True)
    assert_array_equal(data.y, Y, strict=True)
    assert data.unlabelled is None


def test_byte_labels_become_text(save):
    assert read(save(X=X, y=[b"a", b"b"] * 2)).y.tolist() == ["a", "b"] * 2


def test_drop_reaches_the_unlabelled_rows(save):
    path = save(X=X, y=[1, np.nan, 2, 3], feature_names=["a", "b", "c"])
    data = read(path, drop=[" B"], unlabelled=save("more.npz", X=X[:1]))
    assert_array_equal(data.X, [[0, 2], [6, 8], [9, 11]])
    assert_array_equal(data.y, [1, 2, 3])
    assert_array_equal(data.unlabelled, [[3, 5], [0, 2]])


def test_duplicates_go_on_request(save):
    (data,) = without_duplicates([read(save(X=X[[2, 0, 2, 2]], y=[1, 1, 1, 0]))])
    assert_array_equal(data.X, X[[2, 0, 2]])


@pytest.mark.parametrize(
    ("arrays", "options", "message"),
    [
        ({"X": X, "labels": Y}, {}, "lacks y; it holds X, labels"),
        ({"X": X, "y": Y.astype(object)}, {}, "y holds Python objects"),
        ({"X": X, "y": Y[:3]}, {}, "X has 4 rows"),
        ({"X": Y, "y": Y}, {}, "X has shape"),
        ({"X": X.astype(str), "y": Y}, {}, "X has dtype"),
        ({"X": X, "y": [0, 1, np.inf, 2]}, {}, r"y\[2\] is infinite"),
        ({"X": X, "y": Y}, {"drop": ["a"]}, "needs an array feature_names"),
        ({"X": X, "y": Y}, {"target": "price"}, "Leave out --target"),
    ],
)
def test_unusable_archives_are_refused(save, arrays, options, message):
    with pytest.raises(InputError, match=message):
        read(save(**arrays), **options)


def test_unlabelled_rows_must_match(save, tmp_path):
    path = save(X=X, y=Y)
    with pytest.raises(InputError, match="has 2 features but the labelled file has 3"):
        read(path, unlabelled=save("more.npz", X=X[:, :2]))
    (tmp_path / "more.csv").write_text("a,b,c\n1,2,3\n")
    with pytest.raises(InputError, match="--unlabelled must be too"):
        read(path, unlabelled=tmp_path / "more.csv")


@pytest.mark.parametrize(("kept", "message"), [(0, "is empty"), (200, "is damaged")])
def test_a_cut_archive_is_refused(save, kept, message):
    path = save(X=X, y=Y)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=message):
        read(path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.npz", "does not exist"),
        ("absent.csv", "does not exist"),
        ("", "is a directory"),
        ("rows.MAT", "Export it as CSV"),
        ("table.csv.7z", "Unpack it"),
        ("table.csv.gz.gz", "Unpack it"),
        ("model.pkl", "can run code"),
    ],
)
def test_other_paths_are_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_an_archive_loads_no_table_libraries(save):
    script = (
        "import pathlib, sys; from curvecast.io.dataset import read_dataset;"
        "from curvecast.io.source import Source; read_dataset(Source(pathlib.Path(sys.argv[1])));"
        "assert not {'pandas', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, save(X=X, y=Y)], check=True)


def test_codes_for_missing_values_are_warned_of(save, rng):
    clean = rng.normal(size=(30, 2))
    coded = clean.copy()
    coded[:3, 1] = -999
    with pytest.warns(CurvecastWarning, match=r"-999 recurs .* X\[:, 1\]\. .* as a table"):
        read(save(X=coded, y=clean[:, 0]))
    with pytest.warns(CurvecastWarning, match=r"range of y\. .* add --missing -999\."):
        read(save(X=clean, y=coded[:, 1]))
