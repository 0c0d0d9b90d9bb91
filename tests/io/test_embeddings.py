"""Columns of lists as people save them, and folders of Parquet parts."""

import json

import dask
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from prepared import encoder_for, prepare
from table_writers import write_parts

import curvecast as cc

VECTORS = np.random.default_rng(0).normal(size=(12, 40)).round(4)
Y = np.arange(12.0) % 5
FREE_MEMORY = "curvecast.io.formats.parquet.free_memory"
PRINTERS = {
    "json": lambda v: json.dumps(v.tolist(), separators=(",", ":")),
    "numpy, wrapped": str,
    "repr": lambda v: repr(v.astype(np.float32)),
    "list of scalars": lambda v: str(list(v)),
    "batch of one": lambda v: str([v.tolist()]),
    "torch": lambda v: f"tensor({v.tolist()}, device='cuda:0')",
    "quoted entries": lambda v: str(list(map(str, v))),
    "tuple": lambda v: str(tuple(v.tolist())),
    "R": lambda v: f"c{tuple(v.tolist())}",
    "joined by spaces": lambda v: " ".join(map(str, v)),
    "postgresql": lambda v: "{" + ",".join(map(str, v)) + "}",
}


@pytest.fixture
def read(tmp_path):
    def read(cells, separator=",", **columns):
        frame = pd.DataFrame({"y": Y, **columns, "vector": cells})
        frame.to_csv(tmp_path / "t.csv", sep=separator, index=False)
        return prepare(tmp_path / "t.csv", target="y" if columns else None, scale=False)

    return read


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("printer", PRINTERS)
def test_a_printed_list_makes_a_feature_an_entry_and_is_no_target(read, printer, separator):
    data = read(list(map(PRINTERS[printer], VECTORS)), separator)
    assert_array_equal(data.X, VECTORS)
    assert_array_equal(data.y, Y)


@pytest.mark.parametrize("mark", ",;")
def test_a_list_without_brackets_does_not_outvote_the_separator(read, mark, tmp_path):
    cells = [mark.join(map(str, vector)) for vector in VECTORS]
    assert_array_equal(read(cells, mark).X, VECTORS)
    assert_array_equal(read(cells, "\t").X, VECTORS)
    assert_array_equal(prepare(tmp_path / "t.csv", separator="tab", scale=False).X, VECTORS)


@pytest.mark.parametrize("written", ["+47 22 33 44 {}", "1,5;2,5;3,5;4,5;{}", "(a, {})"])
def test_other_text_with_numbers_makes_no_list(read, written):
    assert read([written.format(row) for row in range(12)], x=VECTORS[:, 0]).X.shape == (12, 1)


def test_a_json_list_may_hold_its_numbers_as_text(tmp_path):
    frame = pd.DataFrame(
        {"vector": VECTORS.astype(str).tolist(), "tags": [["a"], ["b"]] * 6, "y": Y}
    )
    frame.to_json(path := tmp_path / "t.json", orient="records")
    expected = np.c_[VECTORS, np.tile(np.eye(2), (6, 1))]
    assert_array_equal(prepare(path, scale=False).X, expected)


def test_sparks_vectors_may_be_dense_or_sparse(tmp_path):
    dense = [{"type": 1, "size": None, "indices": None, "values": each} for each in VECTORS[1:]]
    sparse = {"type": 0, "size": 40, "indices": [3], "values": np.array([2.5])}
    pd.DataFrame({"features": [sparse, *dense], "y": Y}).to_parquet(path := tmp_path / "t.parquet")
    expected = np.vstack([2.5 * np.eye(40)[3], VECTORS[1:]])
    assert_array_equal(prepare(path, scale=False).X, expected)


@pytest.mark.parametrize("suffix", ["parquet", "feather"])
def test_the_fields_of_records_are_columns_as_in_json(suffix, tmp_path):
    users = [{"age": each[0], "taste": {"vector": each[1:]}} for each in VECTORS]
    getattr(pd.DataFrame({"user": users, "y": Y}), f"to_{suffix}")(path := tmp_path / f"t.{suffix}")
    data = prepare(path, scale=False)
    assert_array_equal(data.X, VECTORS)
    assert data.rows.X.columns[:2].tolist() == ["user.age", "user.taste.vector[0]"]


def test_a_list_may_be_longer_than_the_sniffed_text(read):
    wide = np.tile(VECTORS, 12) / 3
    assert_array_equal(
        read([str(each).replace(" ", "    ") for each in wide.tolist()], ";").X, wide
    )


@pytest.mark.parametrize(
    ("odd", "cause"),
    [("[0.1 0.2 ... 0.3]", "line 13 was shortened"), ("[1, 2]", "line 13 has 2"), ("x", "no list")],
)
def test_lists_that_make_no_matrix_are_warned_of(read, odd, cause):
    with pytest.warns(cc.CurvecastWarning, match=f"'vector' make no features: .*{cause}") as caught:
        data = read([*map(str, VECTORS[1:].tolist()), odd], x=VECTORS[:, 0])
    assert data.X.shape == (12, 1)
    assert len(caught) == 1
    assert repr(odd) not in str(caught[0].message)


@pytest.mark.parametrize("gap", [[], None])
@pytest.mark.parametrize("suffix", ["parquet", "feather", "json", "csv"])
def test_an_empty_list_is_missing(gap, suffix, tmp_path):
    frame = pd.DataFrame({"vector": [gap, *VECTORS[1:].tolist()], "y": Y})
    getattr(frame, f"to_{suffix}")(path := tmp_path / f"t.{suffix}")
    expected = np.vstack([np.median(VECTORS[1:], axis=0), VECTORS[1:]])
    assert_allclose(prepare(path, scale=False).X, expected)


@pytest.fixture
def frame(rng):
    vectors = rng.normal(size=(400, 5))
    town = np.repeat(["Lima", "Oslo"], 200)
    y = vectors.sum(axis=1) + (town == "Lima") + rng.normal(size=400)
    y[::50] = np.nan
    return pd.DataFrame({"n": range(400), "vector": list(vectors), "town": town, "y": y})


@pytest.fixture
def short_of_memory(monkeypatch):
    with dask.config.set(num_workers=None):
        yield lambda: monkeypatch.setattr(FREE_MEMORY, lambda: 150_000)


@pytest.mark.parametrize("column", ["town", "y"])
def test_a_partitioned_folder_keeps_its_columns_in_place(column, frame, tmp_path):
    frame["y"] = np.where(frame.y > 0, "up", "down")
    frame = frame.sort_values(column).drop(columns="n")
    frame.to_parquet(tmp_path / "one.parquet")
    frame.to_parquet(tmp_path / "folder", partition_cols=[column])
    one, folder = (prepare(tmp_path / name) for name in ("one.parquet", "folder"))
    assert_allclose(folder.X, one.X)
    assert_array_equal(folder.y, one.y)


@pytest.mark.parametrize("has_label_file", [False, True])
def test_a_folder_larger_than_memory_gives_the_same_rows(
    has_label_file, frame, tmp_path, short_of_memory
):
    frame.insert(1, "rent", [f"{n % 90},5 €" for n in range(400)])
    options = {}
    if has_label_file:
        options["labels"] = tmp_path / "y.csv"
        frame[["n", "y"]][::-1].to_csv(options["labels"], index=False)
        del frame["y"]
    write_parts(frame, tmp_path / "folder")
    whole = prepare(tmp_path / "folder", **options)
    short_of_memory()
    lazy = cc.read(tmp_path / "folder", **options)
    assert lazy.X.npartitions == 12
    found = lazy.X.compute()
    pd.testing.assert_frame_equal(found, whole.rows.X, check_dtype=False)
    assert found["rent"].dtype == float
    assert_array_equal(encoder_for(lazy).fit_transform(found), whole.X)
    assert_array_equal(lazy.y, whole.y)
    pd.testing.assert_frame_equal(lazy.unlabelled, whole.rows.unlabelled.loc[lazy.unlabelled.index])
    for flag in ({"drop_duplicates": True}, {"group": "town"}, {"weight": "rent"}):
        with pytest.raises(cc.InputError, match=r"--[a-z-]+ needs the rows in memory"):
            cc.read(tmp_path / "folder", **options, **flag)


def test_a_part_on_disk_may_lack_all_its_lists(frame, tmp_path, short_of_memory):
    frame["vector"] = [[]] * 34 + [each.tolist() for each in frame.vector[34:]]
    write_parts(frame, tmp_path / "folder")
    short_of_memory()
    assert cc.read(tmp_path / "folder").X.compute()["vector[4]"].isna().sum() == 33


@pytest.mark.parametrize("length", [2, 6])
def test_other_rows_must_have_lists_of_the_same_length(length, frame, tmp_path):
    frame.to_parquet(tmp_path / "t.parquet")
    frame[:9].assign(vector=[[1.5] * length] * 9).to_parquet(tmp_path / "more.parquet")
    with pytest.raises(cc.InputError, match="row 1 to row 9: not every list in 'vector' has 5"):
        cc.read(tmp_path / "t.parquet", unlabelled=tmp_path / "more.parquet")


def test_a_folder_that_would_only_just_fit_stays_on_disk(frame, tmp_path, monkeypatch):
    write_parts(frame, tmp_path / "folder", 2)
    monkeypatch.setattr(FREE_MEMORY, lambda: 1.2 * 400 * (250 + 28 * 8))
    with dask.config.set(num_workers=None):
        assert cc.read(tmp_path / "folder").X.npartitions == 2


def test_a_folder_of_anything_else_is_refused(frame, tmp_path):
    write_parts(frame, folder := tmp_path / "folder", 2)
    frame[["y"]].to_parquet(folder / "part.2.parquet")
    with pytest.raises(cc.InputError, match=r"part.2.parquet has other columns"):
        prepare(folder)
    (folder / "part.2.parquet").write_text("cut short")
    with pytest.raises(cc.InputError, match=r"is damaged.*part.2.parquet"):
        prepare(folder)
