import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import curvecast as cc

X = np.arange(12, dtype=np.uint8).reshape(4, 3)
Y = np.array([0, 1, 1, 0])


@pytest.fixture
def save(tmp_path):
    def save(name="data.npz", **arrays):
        np.savez(tmp_path / name, **arrays)
        return tmp_path / name

    return save


def test_arrays_are_used_as_given(save):
    data = cc.read(save(X=X, y=Y[:, None], remarks=np.array([{}])))
    assert_array_equal(data.X, X, strict=True)
    assert_array_equal(data.y, Y, strict=True)
    assert data.unlabelled is None


def test_byte_labels_become_text(save):
    assert cc.read(save(X=X, y=[b"a", b"b"] * 2)).y.tolist() == ["a", "b"] * 2


def test_drop_reaches_the_unlabelled_rows(save):
    path = save(X=X, y=[1, np.nan, 2, 3], feature_names=["a", "b", "c"])
    data = cc.read(path, drop=[" B"], unlabelled=save("more.npz", X=X[:1]))
    assert_array_equal(data.X, [[0, 2], [6, 8], [9, 11]])
    assert_array_equal(data.y, [1, 2, 3])
    assert_array_equal(data.unlabelled, [[3, 5], [0, 2]])


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_duplicates_go_on_request(container, save, tmp_path):
    saver = np.savez if container is np.array else sparse.save_npz
    saver(tmp_path / "x.npz", container(X[[2, 0, 2, 2]]))
    labels = save("y.npz", y=[1, 1, 1, 0])
    rows = cc.read(tmp_path / "x.npz", labels=labels, drop_duplicates=True)
    assert_array_equal(sparse.coo_array(rows.X).toarray(), X[[2, 0, 2]])
    assert "Dropped 1 duplicate row." in rows.origin.notes


def test_named_features_are_matched_by_name(save):
    path = save(X=X, y=Y, feature_names=["a", "b", "c"])
    other = save("other.npz", X=X[:, ::-1], y=Y, feature_names=["c", "b", "A"])
    rows = cc.read(path, test=other, unlabelled=other, drop="b")
    for found in (rows.X, rows.test[0], rows.unlabelled):
        assert_array_equal(found, X[:, [0, 2]])
    assert (rows.drop, rows.missing) == ((), None)
    for names, message in [("abd", "the feature 'c' is not"), ("aab", "a name of its own")]:
        with pytest.raises(cc.InputError, match=message):
            cc.read(path, test=save("other.npz", X=X, y=Y, feature_names=list(names)))


def test_weights_groups_and_test_rows_lose_those_without_a_label(save):
    path = save(X=X.reshape(4, 3, 1), y=[1, np.nan, 2, 3], w=[5, 6, 7, 8], who=list("ppqq"))
    rows = cc.read(path, weight="W", group="who", test=path)
    assert rows.sample_weight.tolist() == [5, 7, 8]
    assert rows.groups.tolist() == list("pqq")
    assert rows.image_shape == (3, 1)
    assert_array_equal(rows.test[0], X[[0, 2, 3]])


def test_svmlight_files_share_their_columns(tmp_path):
    (tmp_path / "a.svm").write_text("1 1:5 2:6\n0 2:7\n")
    (tmp_path / "test.svm").write_text("1 1:8 9:9\n")
    (tmp_path / "more.svm").write_text("0 3:4\n")
    rows = cc.read(tmp_path / "a.svm", test=tmp_path / "test.svm", unlabelled=tmp_path / "more.svm")
    assert_array_equal(rows.X.toarray(), [[5, 6, 0], [0, 7, 0]])
    assert_array_equal(rows.test[0].toarray(), [[8, 0, 0]])
    assert_array_equal(rows.unlabelled.toarray(), [[0, 0, 4]])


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
    with pytest.raises(cc.InputError, match=message):
        cc.read(save(**arrays), **options)


def test_unlabelled_rows_must_match(save, tmp_path):
    path = save(X=X, y=Y)
    with pytest.raises(cc.InputError, match="has 2 features but the labelled file has 3"):
        cc.read(path, unlabelled=save("more.npz", X=X[:, :2]))
    (tmp_path / "more.csv").write_text("a,b,c\n1,2,3\n")
    with pytest.raises(cc.InputError, match="--unlabelled must be too"):
        cc.read(path, unlabelled=tmp_path / "more.csv")


@pytest.mark.parametrize(("kept", "message"), [(0, "is empty"), (200, "is damaged")])
def test_a_cut_archive_is_refused(save, kept, message):
    path = save(X=X, y=Y)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(cc.InputError, match=message):
        cc.read(path)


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
    with pytest.raises(cc.InputError, match=message):
        cc.read(tmp_path / name)


def test_an_archive_loads_no_table_libraries(save):
    script = (
        "import sys, curvecast; curvecast.read(sys.argv[1]);"
        "assert not {'pandas', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, save(X=X, y=Y)], check=True)
