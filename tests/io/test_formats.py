"""One data set in every format. A new format joins by a row in `writers` or ARRAYS."""

import gzip
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from prepared import prepare
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from table_writers import write_parts, writers

import curvecast as cc

X = np.random.default_rng(0).integers(0, 9, (12, 4)).astype(np.uint8)
Y = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8], np.uint8)
FRAME = pd.DataFrame({"size": X[:, 0] + 0.125, "town": ["Oslo", "São Paulo"] * 6, "price": Y})


def write_idx(path, array):
    sizes = np.array(array.shape, ">u4").tobytes()
    path.write_bytes(bytes([0, 0, 8, array.ndim]) + sizes + array.tobytes())


TABLES = writers(FRAME)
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


def test_every_format_is_tried_and_can_be_named(save, tmp_path):
    samples = {"csv": "t.csv", "excel": "t.xlsx", "stata": "t.dta", "spss": "t.sav"}
    samples |= {"npy": "a.npy", "npz": "a.npz", "svmlight": "a.svm", "idx": "images-idx3-ubyte"}
    with pytest.raises(cc.InputError, match="Choose from: ") as caught:
        cc.read(save("t.csv"), format="unknown")
    kinds = str(caught.value).removesuffix(".").split("Choose from: ")[1].split(", ")
    # These two hold no numbers, and are named in test_exports.py and test_image_folders.py.
    kinds.remove("fasttext")
    kinds.remove("images")
    for kind in kinds:
        name = samples.get(kind, f"t.{kind}")
        path = save(name).rename(tmp_path / "nameless")
        labels = None if name in TABLES else save("y.npy")
        assert_array_equal(cc.read(path, format=kind, labels=labels).y, Y)


@pytest.mark.parametrize("gzipped", [False, True])
@pytest.mark.parametrize("name", TABLES)
def test_tables_give_the_same_features(name, gzipped, save):
    data = prepare(save(name, gzipped))
    size = (X[:, 0] - X[:, 0].mean()) / X[:, 0].std()
    assert_allclose(data.X, np.c_[size, np.tile(np.eye(2), (6, 1))], atol=1e-12)
    assert_array_equal(data.y, Y)


def test_every_format_gives_the_same_rows(tmp_path, regression):
    X, y = regression
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y}).round(4)[:80]
    frame.insert(2, "town", np.where(X[:80, 2] > 2, "Oslo", "São Paulo"))
    frame.loc[3, "a"] = np.nan
    expected = cc.TableEncoder().fit_transform(frame.drop(columns="y"))
    more = {
        "t.zip": frame.to_csv,
        "folder": lambda path: write_parts(frame, path),
        "lines.json": lambda path: frame.to_json(path, orient="records", lines=True),
        "columns.json": frame.to_json,
        "index.json": lambda path: frame.to_json(path, orient="index"),
        "split.json": lambda path: frame.to_json(path, orient="split"),
        "table.json": lambda path: frame.to_json(path, orient="table"),
        "values.json": lambda path: frame.to_json(path, orient="values"),
        "t.zsav": lambda path: pyreadstat.write_sav(frame, path, compress=True),
    }
    for name, write in (writers(frame) | more).items():
        write(tmp_path / name)
        data = prepare(tmp_path / name)
        assert_allclose(data.X, expected, rtol=1e-9, err_msg=name)
        assert_allclose(data.y, frame.y, rtol=1e-9, err_msg=name)


@pytest.mark.parametrize("name", [*TABLES, "a.npy", "a.npz"])
def test_a_zip_of_one_file_is_that_file(name, save, tmp_path):
    with ZipFile(tmp_path / "a.zip", "w", ZIP_DEFLATED) as archive:
        archive.write(save(name), f"data/{name}")
        archive.writestr(f"__MACOSX/data/._{name}", "")
    zipped, plain = (
        prepare(tmp_path / each, labels=None if name in TABLES else save("y.npy"))
        for each in ("a.zip", name)
    )
    assert_array_equal(zipped.X, plain.X)


def test_a_zip_of_two_files_or_a_cut_one_is_refused(save, tmp_path):
    with ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.write(save("t.csv"), "train.csv")
        archive.write(save("t.csv"), "test.csv")
    with pytest.raises(cc.InputError, match=r"2 files: train.csv, test.csv. Unpack it"):
        prepare(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(cc.InputError, match="is damaged, or is not a zip"):
        prepare(path)


def test_value_labels_make_categories_only_if_every_value_has_one(tmp_path):
    frame = pd.DataFrame({"age": [*Y[1:] + 20.0, 99], "sex": [1.0, 2.0] * 6, "y": [1.0, 2, 2] * 4})
    labels = {"age": {21: "youngest"}, "sex": {1: "m", 2: "f"}, "y": {1: "no", 2: "yes"}}
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"age": [99]})
    data = prepare(path)
    assert data.encoder.kinds_ == {"age": "number", "sex": "category"}
    assert data.y.tolist() == ["no", "yes", "yes"] * 4
    assert "Imputed 1 missing number by the median, in age." in data.notes


ARFF = """% A comment
@RELATION t
@ATTRIBUTE\t'the size'\tINTEGER
@attribute day date "yyyy-MM-dd"
@attribute code{1,2}
@attribute y real
@DATA
1.5,2024-01-31,1,4
{0 2.5, 1 2024-02-01, 2 2, 3 7}
?,2024-01-31,1,5
"""


def test_arff_as_weka_takes_it(tmp_path):
    (path := tmp_path / "t.arff").write_text(ARFF)
    data = prepare(path, scale=False)
    assert_array_equal(data.X[:, :2], [[1.5, 1], [2.5, 0], [2, 1]])
    assert data.encoder.kinds_ == {"the size": "number", "day": "date", "code": "category"}
    path.write_text(ARFF + "3,2024-01-31,9%,5\n")
    with pytest.raises(cc.InputError, match="line 11: this is not valid ARFF"):
        prepare(path)


def test_arff_quotes_escapes_and_sparse_defaults(tmp_path):
    head = "@attribute x real\n@attribute s string\n@attribute y {'a, b', \"it's\"}\n@data\n"
    rows = [r"1, 'c\'d\u00e9', 'a, b'", "% none", r"""{1 "p, q", 2 'it\'s'}""", "{0 3}", "4,?,it's"]
    (path := tmp_path / "t.arff").write_text(head + "\n".join(rows))
    found = cc.read(path)
    assert found.X.to_dict("list") == {"x": [1, 0, 3, 4], "s": ["c'dé", "p, q", "0", ""]}
    assert found.y.tolist() == ["a, b", "it's"] * 2
    for row in ("1,2", "one,s,it's", "{7 1}", "{1}"):
        path.write_text(head + row)
        with pytest.raises(cc.InputError, match="line 5: this is not valid ARFF"):
            cc.read(path)


def test_json_records_may_nest_and_lack_fields(tmp_path):
    rows = ['{"user": {"age": 30}, "y": 4}', '{"y": 7}', '{"y": 5, "user": {"age": 50}}']
    (path := tmp_path / "t.jsonl").write_text("\n\n".join(rows))
    data = prepare(path, scale=False)
    assert data.rows.X.columns.tolist() == ["user.age"]
    assert_array_equal(data.X.ravel(), [30, 40, 50])
    for text, cause in [
        ("\n".join([*rows, "{y: 1}"]), "line 4, column 2"),
        ("[{}, 3]", "no table"),
    ]:
        path.write_text(text)
        with pytest.raises(cc.InputError, match=cause):
            prepare(path)


@pytest.mark.parametrize(("first", "one"), [("1,3", 1), ("3", 0)])
def test_svmlight_may_have_several_labels_a_row(first, one, tmp_path):
    (path := tmp_path / "t.txt").write_text(f"{first} 1:0.5 2:1\n1,12 1:2 3:1\n")
    (test := tmp_path / "test.svm").write_text("3 1:1\n")
    rows = cc.read(path, test=test)
    assert rows.y.to_dict("list") == {"1": [one, 1], "3": [1, 0], "12": [0, 1]}
    assert rows.test[1].to_dict("list") == {"1": [0], "3": [1], "12": [0]}


def test_skip_counts_a_sheets_own_rows(save):
    path = save("t.xlsx")  # Its header is in row 3.
    assert_array_equal(prepare(path, skip=5, header=False).y, Y[2:])
    with pytest.raises(cc.InputError, match="--skip 15 leaves no rows"):
        prepare(path, skip=15)


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        FRAME.to_excel(book, sheet_name="Data")
        pd.concat([FRAME] * 9).to_excel(book, sheet_name="lookup")
        book.sheets["lookup"].sheet_state = "hidden"
    assert_array_equal(prepare(path).y, Y)
    assert len(prepare(path, sheet="lookup").y) == 9 * len(Y)


@pytest.mark.parametrize("gzipped", [False, True])
@pytest.mark.parametrize("name", ARRAYS)
def test_arrays_give_the_same_matrix(name, gzipped, save):
    path = save(name, gzipped)
    data = prepare(path, labels=save("y.npy"), unlabelled=path)
    for rows in (data.X, data.unlabelled):
        assert_array_equal(sparse.coo_array(rows).toarray(), X)


@pytest.mark.parametrize("features", ["a.npy", "t.csv"])
@pytest.mark.parametrize("name", LABELS)
def test_labels_in_a_file_of_their_own(name, features, save):
    drop = ["price"] if features in TABLES else []
    assert_array_equal(prepare(save(features), labels=save(name), drop=drop).y, Y)


def test_labels_of_another_length_are_refused(save, tmp_path):
    np.save(tmp_path / "short.npy", Y[1:])
    with pytest.raises(cc.InputError, match=r"12 rows.* 11 labels"):
        prepare(save("a.npy"), labels=tmp_path / "short.npy")


@pytest.mark.parametrize(
    ("name", "gzipped"),
    [
        ("t.csv", True),
        *((n, False) for n in TABLES | ARRAYS if n[-2:].lower() not in "sv vm xt ff"),
    ],
)
def test_a_cut_file_is_called_damaged(name, gzipped, save):
    path = save(name, gzipped)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(cc.InputError, match="is damaged"):
        prepare(path, labels=save("y.npy"))


@pytest.mark.parametrize("gzipped", [False, True])
def test_nothing_is_unpickled(gzipped, tmp_path, monkeypatch, save):
    monkeypatch.setitem(ARRAYS, "objects.npy", lambda path: np.save(path, X.astype(object)))
    with pytest.raises(cc.InputError, match="Python objects"):
        prepare(save("objects.npy", gzipped))


def test_a_workbook_of_two_tables_needs_a_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        FRAME.to_excel(book, sheet_name="North")
        FRAME[::-1].to_excel(book, sheet_name="South")
    with pytest.raises(cc.InputError, match=r"North, South. Name one with --sheet"):
        prepare(path)
    assert_array_equal(prepare(path, sheet="south").y, Y[::-1])


def test_a_parquet_column_of_embeddings_becomes_features(tmp_path):
    pd.DataFrame({"vector": list(X * 1.0), "y": Y}).to_parquet(path := tmp_path / "e.parquet")
    assert_allclose(prepare(path).X, (X - X.mean(0)) / X.std(0), atol=1e-12)


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("t.xlsx", "python_calamine.load_workbook"),
        ("t.parquet", "pyarrow.parquet.ParquetFile"),
        ("t.feather", "pyarrow.ipc.open_file"),
        ("t.dta", "pyreadstat.read_dta"),
        ("t.sav", "pyreadstat.read_sav"),
    ],
)
@pytest.mark.parametrize("fault", [DeprecationWarning, TypeError])
def test_a_librarys_own_fault_is_not_blamed_on_the_file(name, reader, fault, save, monkeypatch):
    def fail(*arguments, **options):
        raise fault

    path = save(name)
    monkeypatch.setattr(reader, fail)
    with pytest.raises(fault):
        prepare(path)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("latin1.dta", each) for each in ("latin-1", "L1", "iso8859_15", "windows_1252")),
        *(("plain.sav", each) for each in ("latin-1", "utf_8", "utf-8-sig", "euc_jp", "macroman")),
    ],
)
def test_stata_and_spss_take_pythons_names_for_an_encoding(name, encoding):
    files = Path(__file__).parent / "files"
    found = prepare(files / name, encoding=encoding)
    assert_allclose(found.X, prepare(files / "control_topics.csv").X)


def test_a_wrong_encoding_is_not_called_damage():
    with pytest.raises(cc.InputError, match=r"cannot be read as utf_8.*Name another --encoding"):
        prepare(Path(__file__).parent / "files" / "latin1.dta", encoding="utf_8")
