"""One data set in every format. A new format joins by a row in TABLES or ARRAYS."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from curvecast.errors import InputError
from curvecast.io.dataset import read_dataset
from curvecast.io.formats import FORMATS, format_of
from curvecast.io.source import Source

X = np.random.default_rng(0).integers(0, 9, (12, 4)).astype(np.uint8)
Y = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8], np.uint8)
FRAME = pd.DataFrame({"size": X[:, 0] + 0.125, "town": ["Oslo", "São Paulo"] * 6, "price": Y})


def write_idx(path, array):
    sizes = np.array(array.shape, ">u4").tobytes()
    path.write_bytes(bytes([0, 0, 8, array.ndim]) + sizes + array.tobytes())


TABLES = {
    "t.csv": lambda path: FRAME.to_csv(path),
    "t.TSV": lambda path: FRAME.to_csv(path, sep="\t", index=False),
    "t.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
    "t.parquet": lambda path: FRAME.to_parquet(path),
}
ARRAYS = {
    "a.npy": lambda path: np.save(path, X.reshape(-1, 2, 2)),
    "a.npz": lambda path: np.savez(path, X=X),
    "unnamed.npz": lambda path: np.savez(path, X),
    "sparse.npz": lambda path: sparse.save_npz(path, sparse.csc_matrix(X)),
    "a.svm": lambda path: dump_svmlight_file(X * 1.0, Y * 1.0, str(path)),
    "from-one.txt": lambda path: dump_svmlight_file(X * 1.0, Y * 1.0, str(path), zero_based=False),
    "images-idx3-ubyte": lambda path: write_idx(path, X.reshape(-1, 2, 2)),
}
LABELS = {
    "y.npy": lambda path: np.save(path, Y),
    "y.txt": lambda path: np.savetxt(path, Y),
    "y.csv": lambda path: FRAME["price"].to_csv(path),
    "nameless.csv": lambda path: pd.Series(Y).to_csv(path, index=False),
    "labels-idx1-ubyte": lambda path: write_idx(path, Y),
}


@pytest.fixture
def save(tmp_path):
    def save(name, gzipped=False):
        (TABLES | ARRAYS | LABELS)[name](path := tmp_path / name)
        if gzipped:
            content = path.read_bytes()
            path = tmp_path / f"{name}.gz"
            path.write_bytes(gzip.compress(content))
        return path

    return save


def test_every_format_is_tried(tmp_path):
    assert {format_of(Source(tmp_path / name)) for name in TABLES | ARRAYS} == FORMATS.keys()


@pytest.mark.parametrize("gzipped", [False, True])
@pytest.mark.parametrize("name", TABLES)
def test_tables_give_the_same_features(name, gzipped, save):
    data = read_dataset(Source(save(name, gzipped)))
    size = (X[:, 0] - X[:, 0].mean()) / X[:, 0].std()
    assert_allclose(data.X, np.c_[size, np.tile(np.eye(2), (6, 1))], atol=1e-12)
    assert_array_equal(data.y, Y)


@pytest.mark.parametrize("gzipped", [False, True])
@pytest.mark.parametrize("name", ARRAYS)
def test_arrays_give_the_same_matrix(name, gzipped, save):
    path = save(name, gzipped)
    data = read_dataset(Source(path), labels=save("y.npy"), unlabelled=path)
    for rows in (data.X, data.unlabelled):
        assert_array_equal(sparse.coo_array(rows).toarray(), X)


@pytest.mark.parametrize("features", ["a.npy", "t.csv"])
@pytest.mark.parametrize("name", LABELS)
def test_labels_in_a_file_of_their_own(name, features, save):
    drop = ["price"] if features in TABLES else []
    assert_array_equal(read_dataset(Source(save(features)), labels=save(name), drop=drop).y, Y)


def test_labels_of_another_length_are_refused(save, tmp_path):
    np.save(tmp_path / "short.npy", Y[1:])
    with pytest.raises(InputError, match=r"12 rows.* 11 labels"):
        read_dataset(Source(save("a.npy")), labels=tmp_path / "short.npy")


@pytest.mark.parametrize(
    ("name", "gzipped"),
    [("t.csv", True), *((n, False) for n in TABLES | ARRAYS if n[-2:].lower() not in "sv vm xt")],
)
def test_a_cut_file_is_called_damaged(name, gzipped, save):
    path = save(name, gzipped)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="is damaged"):
        read_dataset(Source(path), labels=save("y.npy"))


@pytest.mark.parametrize("gzipped", [False, True])
def test_nothing_is_unpickled(gzipped, tmp_path, monkeypatch, save):
    monkeypatch.setitem(ARRAYS, "objects.npy", lambda path: np.save(path, X.astype(object)))
    with pytest.raises(InputError, match="Python objects"):
        read_dataset(Source(save("objects.npy", gzipped)))


def test_a_workbook_of_two_tables_needs_a_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        FRAME.to_excel(book, sheet_name="North")
        FRAME[::-1].to_excel(book, sheet_name="South")
    with pytest.raises(InputError, match=r"North, South. Name one with --sheet"):
        read_dataset(Source(path))
    assert_array_equal(read_dataset(Source(path, sheet="south")).y, Y[::-1])


def test_a_parquet_column_of_embeddings_becomes_features(tmp_path):
    pd.DataFrame({"vector": list(X * 1.0), "y": Y}).to_parquet(path := tmp_path / "e.parquet")
    assert_allclose(read_dataset(Source(path)).X, (X - X.mean(0)) / X.std(0), atol=1e-12)
