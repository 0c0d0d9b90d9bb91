"""What people add around a table, and the types that pandas stores."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from prepared import prepare

import curvecast as cc

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "a": RNG.integers(1, 50, 40),
        "b": RNG.normal(size=40).round(2),
        "town": ["Oslo", "Lima"] * 20,
        "y": RNG.gamma(2, size=40).round(2),
    }
)
CLEAN = FRAME.to_csv(index=False)
A, B, Y = FRAME[["a", "b", "y"]].sum().round(2)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        if isinstance(content, str):
            (path := tmp_path / "t.csv").write_text(content)
        else:
            content.to_parquet(path := tmp_path / "t.parquet")
        return prepare(path, **options)

    return read


@pytest.mark.parametrize(
    "footer",
    [
        f"{A},{B},Total,{Y}",
        f"Summe,{B},,{Y}",
        f",,,\n{A},{B},,{Y}",
        f",,,{Y}",
        ",,,\nSource: a survey,,,\nPrices in euros,,,",
        f"{A},{B},,{Y}\n\nSource: a survey",
    ],
)
def test_totals_and_footnotes_are_no_data(footer, read):
    clean = read(CLEAN)
    found = read(CLEAN + footer)
    assert_allclose(found.X, clean.X)
    assert_array_equal(found.y, clean.y)
    assert any("Skipped" in note for note in found.notes)


def test_a_last_row_with_one_sum_by_chance_is_data(read):
    assert len(read(CLEAN + f"{A},0.5,Oslo,1.5").y) == 41


def test_a_full_stop_makes_no_new_level(read):
    assert_allclose(read(CLEAN.replace("Oslo", "Oslo.", 5)).X, read(CLEAN).X)
    labels = read(FRAME.assign(y=["yes", "no", "yes", "yes."] * 10).to_csv(index=False)).y
    assert set(labels) == {"yes", "no"}


def test_a_stray_remark_is_no_target(read):
    with pytest.raises(cc.InputError, match=r"only 1 value.*--target"):
        read(FRAME.assign(note=["check this"] + [""] * 39).to_csv(index=False))


def test_dates_that_lost_their_format_are_numbers(read):
    days = 45_304 + 7 * (np.arange(40) % 9)
    table = pd.DataFrame({"Order Date": days}).join(FRAME).to_csv(index=False)
    assert_array_equal(read(table, scale=False).X[:, 0], days)
    assert_allclose(read(table, drop=["Order Date"]).X, read(CLEAN).X)


@pytest.mark.parametrize("identifiers", [np.arange(1, 41), 5000 + np.arange(40) * 37 % 101])
def test_an_identifier_as_the_last_column_is_warned_of(identifiers, read):
    table = FRAME.assign(CustomerID=identifiers).to_csv(index=False)
    with pytest.warns(cc.CurvecastWarning, match="'CustomerID', is the target.*--target"):
        read(table)
    assert_array_equal(read(table, target="CustomerID").y, identifiers)
    assert_allclose(read(table, target="y").X, read(CLEAN).X)


def test_classes_may_mix_numbers_and_words(read):
    labels = ["1", "2", "1", "other"] * 10
    assert read(FRAME.assign(y=labels).to_csv(index=False)).y.tolist() == labels
    with pytest.raises(cc.InputError, match="'oops'"):
        read(FRAME.assign(y=["1", "2", "3"] * 13 + ["oops"]).to_csv(index=False))


def test_identifiers_and_dates_stored_as_categories_are_left_out(read):
    extra = {"key": [f"k{k}" for k in range(40)], "day": ["2024-01-31", "2024-02-01"] * 20}
    frame = pd.DataFrame(extra, dtype="category").join(FRAME)
    assert_allclose(read(frame).X, read(CLEAN).X)


def test_codes_stored_as_categories_stay_categories(read):
    assert read(FRAME.assign(a=pd.Categorical([1, 2, 3, 4] * 10))).X.shape[1] == 1 + 4 + 2


def test_a_shuffled_frames_index_is_no_feature(read):
    shuffled = FRAME.sample(frac=1, random_state=0)
    assert_allclose(read(shuffled).X, read(shuffled.to_csv(index=False)).X)


def test_an_arrow_column_of_lists_is_read_or_dropped_whole(read):
    lists = pd.Series(
        RNG.normal(size=(40, 3)).tolist(), dtype=pd.ArrowDtype(pa.list_(pa.float64()))
    )
    frame = pd.DataFrame({"vector": lists}).join(FRAME)
    assert read(frame).X.shape[1] == 3 + 4
    assert_allclose(read(frame, drop=["Vector"]).X, read(CLEAN).X)
