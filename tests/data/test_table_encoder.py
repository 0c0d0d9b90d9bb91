import pickle
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import curvecast as cc


@pytest.fixture
def houses():
    return pd.DataFrame(
        {
            "n": range(1, 7),
            "town": ["Oslo", "Lima", "oslo ", "Lima", "Oslo", "Lima"],
            "area": [10, 20, np.nan, 40, 50, 90],
            "rent": ["1.200,5 €", "900 €", "1.000 €", "750,25 €", "2.000 €", "80 €"],
            "sold": ["2024-01-31", "2024-02-01"] * 3,
            "owner": list("abcdef"),
            "spare": None,
            "source": "export",
            "floor": [3, 1, 4, 1, 5, 9],
        }
    ).set_axis(list("uvwxyz"))


def one_column(cells, dtype=None):
    return pd.DataFrame({"x": pd.Series(cells, dtype=dtype)})


def test_scikit_learns_checks_pass():
    results = check_estimator(cc.TableEncoder(), on_fail=None, on_skip=None)
    assert len(results) > 30
    assert [each for each in results if each["status"] == "failed"] == []


def test_it_shows_what_it_did(houses):
    before = houses.copy()
    encoder = cc.TableEncoder(drop=["floor"], scale=False)
    X = encoder.fit_transform(houses)
    assert_array_equal(X[:, 0], [10, 20, 40, 40, 50, 90])
    assert_array_equal(X[:, 1], [1200.5, 900, 1000, 750.25, 2000, 80])
    assert_array_equal(X[:, 2:], [[0, 1], [1, 0]] * 3)
    assert encoder.get_feature_names_out().tolist() == ["area", "rent", "town=lima", "town=oslo"]
    assert encoder.kinds_ == {
        "n": "row_number",
        "town": "category",
        "area": "number",
        "rent": "number",
        "sold": "date",
        "owner": "identifier",
        "spare": "empty",
        "source": "constant",
        "floor": "dropped",
    }
    assert encoder.notes_[0] == "Left out on request: floor."
    assert "Merged levels that differ only in letter case, in town." in encoder.notes_
    assert "Imputed 1 missing number by the median, in area." in encoder.notes_
    pd.testing.assert_frame_equal(houses, before)


@pytest.mark.parametrize("rows", [50, 51])
def test_numbers_are_imputed_and_scaled_as_by_scikit_learn(rows, rng):
    X = rng.lognormal(size=(2 * rows, 5))
    X[:, 3] = 0.1
    X[::7, :2] = np.nan
    X[rows::5] = np.nan
    reference = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(X[:rows])
    assert_allclose(
        cc.TableEncoder().fit(X[:rows]).transform(X), reference.transform(X), atol=1e-12
    )


def test_a_clone_a_pickle_and_each_row_alone_give_the_same(houses):
    encoder = cc.TableEncoder(categorical="floor")
    X = encoder.fit_transform(houses)
    assert_array_equal(clone(encoder).fit_transform(houses), X)
    assert_array_equal(pickle.loads(pickle.dumps(encoder)).transform(houses), X)
    assert_array_equal(np.vstack([encoder.transform(houses.loc[[k]]) for k in houses.index]), X)
    assert encoder.transform(houses[:0]).shape == (0, X.shape[1])


def test_columns_are_found_by_name_and_only_features_are_needed(houses):
    encoder = cc.TableEncoder()
    X = encoder.fit_transform(houses)
    assert_array_equal(encoder.transform(houses[["floor", "rent", "area", "town"]].assign(z=1)), X)
    assert_array_equal(encoder.transform(houses.to_numpy()), X)
    with pytest.raises(cc.InputError, match="lacks 1 fitted column: rent"):
        encoder.transform(houses.rename(columns={"rent": "price"}))


def test_an_unseen_level_joins_the_rare_ones_or_is_zero():
    new = one_column(["z", None, " A"])
    pooled = cc.TableEncoder().fit(one_column([*"aaabbcd", None, None]))
    assert pooled.get_feature_names_out().tolist() == ["x=(missing)", "x=a", "x=b", "x=(rare)"]
    assert_array_equal(pooled.transform(new), np.eye(4)[[3, 0, 1]])
    plain = cc.TableEncoder().fit(one_column([*"aabb"]))
    assert_array_equal(plain.transform(new), [[0, 0], [0, 0], [1, 0]])


def test_a_gap_does_not_rename_integer_levels():
    encoder = cc.TableEncoder(categorical=["x"]).fit(one_column([10, 20] * 2))
    assert_array_equal(encoder.transform(one_column([20, np.nan])), [[0, 1], [0, 0]])


@pytest.mark.parametrize(
    ("cells", "dtype", "kind"),
    [
        ([7, 3, None] * 2, "category", "category"),
        ([0.5, 1.5] * 3, "category", "category"),
        (list("abcdef"), "category", "category"),
        (pd.to_datetime(["2024-01-31", "2024-02-01"] * 3), "category", "category"),
        ([True, False] * 3, bool, "category"),
        ([True, False, None] * 2, "boolean", "category"),
        (["a", "b", None] * 2, "string", "category"),
        (["a", "b", None] * 2, object, "category"),
        (pd.date_range("2024", periods=6, tz="UTC"), None, "date"),
        (pd.period_range("2024", periods=6, freq="Y"), None, "date"),
        ([date(2024, 1, 31), None] * 3, object, "date"),
        ([[k, k] for k in range(6)], object, "number"),
        ([["a", str(k)] for k in range(6)], object, "identifier"),
    ],
)
def test_dtypes_are_taken_as_meant(cells, dtype, kind):
    frame = one_column(cells, dtype).assign(other=["1.234", "5"] * 3)
    assert cc.TableEncoder().fit(frame).kinds_["x"] == kind


@pytest.mark.parametrize(
    ("cells", "dtype"),
    [
        ([4, None, 8], "Int64"),
        ([4, None, 8], "Float32"),
        ([4, None, 8], "int64[pyarrow]"),
        ([4, None, 8], "Sparse[float]"),
        ([4, pd.NA, "8"], object),
        ([Decimal(4), None, Decimal(8)], object),
        (pd.to_timedelta([4, None, 8], unit="s"), None),
    ],
)
def test_each_dtype_of_numbers_may_have_gaps(cells, dtype):
    X = cc.TableEncoder(scale=False).fit_transform(one_column(cells, dtype))
    assert_array_equal(X.ravel(), [4, 6, 8])


def test_a_decimal_mark_applies_only_to_text():
    encoder = cc.TableEncoder(scale=False, decimal=",")
    X = encoder.fit_transform(one_column([1.234, "1.234", "2,5", 0.1 + 0.2]))
    assert_array_equal(X.ravel(), [1.234, 1234, 2.5, 0.1 + 0.2])


def test_an_arrays_columns_are_numbered():
    rows = [[5, "a", 7], [3, "b", 7], [9, "a", 8], [4, "b", 8]]
    encoder = cc.TableEncoder(drop=[0], categorical=[2])
    for X in (rows, np.array(rows), np.array(rows, "S"), pd.DataFrame(rows)):
        assert_array_equal(encoder.fit_transform(X)[0], [1, 0, 1, 0])
        assert encoder.get_feature_names_out().tolist() == ["x1=a", "x1=b", "x2=7", "x2=8"]
    assert encoder.get_feature_names_out(["p", "q", "r"])[0] == "q=a"


def test_it_gives_frames_on_request(houses):
    with config_context(transform_output="pandas"):
        encoder = cc.TableEncoder().fit(houses)
        found = encoder.transform(houses)
    assert found.index.equals(houses.index)
    assert found.columns.tolist() == encoder.get_feature_names_out().tolist()
    assert_array_equal(found, cc.TableEncoder().fit_transform(houses))


def test_a_pipeline_is_cross_validated_on_a_frame(rng):
    size = rng.standard_normal(200)
    shop = rng.choice(["north", "south"], 200)
    y = size + 2 * (shop == "north")
    frame = pd.DataFrame({"size": size, "shop": shop})
    frame.loc[0, "size"] = np.nan
    frame.loc[1, "shop"] = "east"
    frame.loc[2, "shop"] = None
    model = make_pipeline(cc.TableEncoder(), Ridge(0.01))
    assert cross_val_score(model, frame, y, cv=KFold(4), error_score="raise").min() > 0.9


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1, "oops", 3], "Row 'b': 'oops' in column 'x' is not a number.*\n.*in drop"),
        ([1, 2, np.inf], "Row 'c': 'inf' in column 'x' is infinite"),
        (["5", "1,234", "7"], "Row 'b': '1,234' in column 'x' could be .*\n.*decimal="),
        (["1,5", "2.5", "7"], "Row 'b': '2.5' in column 'x' does not fit"),
    ],
)
def test_a_bad_cell_is_named_by_its_column_and_its_rows_label(cells, message):
    with pytest.raises(cc.InputError, match=message) as caught:
        cc.TableEncoder().fit(one_column(cells).set_axis(list("abc")))
    assert "--" not in str(caught.value)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_an_arrays_bad_cell_is_named_by_position():
    with pytest.raises(cc.InputError, match="Row 2: 'inf' in column 1 is"):
        cc.TableEncoder().fit(np.array([[5, 2], [3, 4], [4, np.inf]]))


@pytest.mark.parametrize(
    ("fitted", "new", "message"),
    [
        (["12 kg", "9 kg"], "5 lb", "is not a number in 'kg'"),
        (["45%", "9%"], "0.45", "is not a number in '%'"),
        ([12, 9], "heavy", "is not a number"),
        (["1,5", "9"], "2.5", "does not fit the decimal mark ','"),
    ],
)
def test_new_rows_must_keep_to_the_fitted_notation(fitted, new, message):
    with pytest.raises(cc.InputError, match=message):
        cc.TableEncoder().fit(one_column(fitted)).transform(one_column([new]))


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"drop": ["xx"]}, one_column([5, 3]), "drop 'xx' is not a column. Did you mean 'x'"),
        ({"categorical": [3]}, np.eye(2), "categorical '3' is not a column"),
        ({"decimal": ";"}, np.eye(2), "decimal must be"),
        ({"scale": "no"}, np.eye(2), "scale must be"),
        ({}, one_column(["a1", "b2", "c3"]), "no features. Left out as identifiers: x"),
        ({}, pd.DataFrame(np.eye(2), columns=["a", "a"]), "several columns named 'a'"),
        ({}, sparse.eye_array(3), "is sparse"),
        ({}, [[1, 2], [3]], "a row for each sample"),
    ],
)
def test_unusable_arguments_are_refused(options, X, message):
    with pytest.raises(cc.InputError, match=message):
        cc.TableEncoder(**options).fit(X)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (pd.Categorical([10115, 20095, 80331] * 8), "category"),
        (["10115", "20095", "80331"] * 8, "category"),
        (["10115", None, "80331"] * 8, "category"),
        (["02134", "?", "94305"] * 8, "category"),
        ([f"{37 * n:05}" for n in range(24)], "identifier"),
        (["10115", "?", "80331"] * 8, "number"),
        ([str(52_000 + 37 * n) for n in range(24)], "number"),
        (["1999", "2004", "2021"] * 8, "number"),
        (["950", "1200", "1500"] * 8, "number"),
    ],
)
def test_codes_in_digits_are_no_quantities(cells, kind):
    frame = pd.DataFrame({"code": cells, "x": np.arange(24.0) % 5})
    assert cc.TableEncoder().fit(frame).kinds_["code"] == kind


@pytest.mark.parametrize("wrap", [np.array, list, lambda vector: str(vector.tolist())])
def test_a_column_of_lists_makes_a_feature_an_entry(wrap, rng):
    vectors = rng.normal(size=(5, 2))
    frame = pd.DataFrame({"v": list(map(wrap, vectors)), "x": [3.0, 1, 4, 1, 5]}, index=[7] * 5)
    encoder = cc.TableEncoder(scale=False)
    assert_allclose(encoder.fit_transform(frame), np.c_[vectors, frame.x])
    assert encoder.kinds_ == {"v": "number", "x": "number"}
    assert encoder.get_feature_names_out().tolist() == ["v[0]", "v[1]", "x"]
    assert_allclose(encoder.transform(frame[["x", "v"]]), np.c_[vectors, frame.x])
    assert_allclose(encoder.transform(frame[:1].assign(v=None)), [[*np.median(vectors, 0), 3]])
    with pytest.raises(cc.InputError, match="Give each 2 numbers"):
        encoder.transform(frame.assign(v="[1, 2, 3]"))
    assert cc.TableEncoder(drop="v").fit_transform(frame).shape == (5, 1)


def test_lists_of_several_lengths_are_warned_of():
    frame = pd.DataFrame({"v": [[1], [2, 3], [4]], "x": [3.0, 1, 4]})
    with pytest.warns(cc.CurvecastWarning, match="'v' make no features: .* row 1 has 2"):
        assert cc.TableEncoder().fit_transform(frame).shape == (3, 1)


def test_the_encoder_takes_missing_values_for_all_columns_or_some():
    frame = pd.DataFrame({"a": np.float32([1, -99.9, 5]), "b": [2, -99.9, 8]})
    everywhere = cc.TableEncoder(missing=[-99.9], scale=False).fit(frame)
    assert_array_equal(everywhere.transform(frame)[1], [3, 5])
    in_one = cc.TableEncoder(missing={"a": -99.9}, scale=False)
    assert_array_equal(in_one.fit_transform(frame)[1], [3, -99.9])
    with pytest.raises(cc.InputError, match="missing names c"):
        cc.TableEncoder(missing={"c": 0}).fit(frame)


@pytest.mark.parametrize("dtype", [float, str])
def test_infinity_may_be_named_as_missing(dtype):
    frame = pd.DataFrame({"a": [1, np.inf, 5, -np.inf]}).astype(dtype)
    encoder = cc.TableEncoder(missing=["inf", "-Inf"], scale=False)
    assert_array_equal(encoder.fit_transform(frame).ravel(), [1, 3, 5, 3])


def test_later_rows_may_add_a_unit_to_plain_numbers():
    encoder = cc.TableEncoder(scale=False, decimal=",").fit(one_column([12, 9]))
    assert_array_equal(encoder.transform(one_column(["5,5 kg", "1.200 kg"])).ravel(), [5.5, 1200])


def test_the_notes_name_the_numbers_and_the_markers():
    frame = pd.DataFrame({"v": [[1, 5], [3, 2]] * 3, "a": 0.5, "region": ["NA", "EU", "EU"] * 2})
    notes = cc.TableEncoder().fit(frame).notes_
    assert "Took as numbers: v[], a." in notes
    assert any(note.startswith("Took 'NA' as missing in region (2 rows).") for note in notes)
    kept = cc.TableEncoder(missing="").fit(frame)
    assert "region=na" in kept.get_feature_names_out()
    assert any(note.startswith("Kept 'NA' in region") for note in kept.notes_)


@pytest.mark.parametrize("first", [0, 1])
def test_row_numbers_survive_filtering_and_shuffling(first, rng):
    frame = pd.DataFrame({"n": np.arange(50) + first, "later": np.arange(50) + 2})
    fold = frame.iloc[rng.permutation(50)[:20]]
    assert cc.TableEncoder().fit(fold).kinds_ == {"n": "row_number", "later": "number"}
    assert cc.TableEncoder().fit(fold[["n"]]).kinds_ == {"n": "number"}


def test_identifiers_that_repeat_stay_features():
    patients = np.arange(60) // 6
    frame = pd.DataFrame({"patient_id": patients, "code": [f"P{each:03}" for each in patients]})
    kinds = {"patient_id": "number", "code": "category"}
    assert cc.TableEncoder().fit(frame).kinds_ == kinds
    assert cc.TableEncoder().fit(frame.set_axis(patients)).kinds_ == kinds


def test_it_ignores_metadata_routing(houses):
    expected = cc.TableEncoder().fit_transform(houses)
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(cc.TableEncoder(), Ridge().set_fit_request(sample_weight=True))
        model.fit(houses, np.arange(6.0), sample_weight=np.arange(1.0, 7))
        assert_array_equal(model[0].transform(houses), expected)


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, lambda frame: pl.from_pandas(frame).lazy(), pa.Table.from_pandas],
    ids=["polars", "lazy", "Arrow"],
)
def test_other_libraries_frames_are_taken_as_pandas_are(convert, houses):
    frame = houses.reset_index(drop=True).assign(
        code=pd.Categorical(["1", "2", None] * 2),
        lift=[True, None, False] * 2,
        seen=pd.date_range("2024", periods=6),
        v=[[0.5, k * k] for k in range(5)] + [None],
    )
    expected = cc.TableEncoder(drop="floor").fit(frame)
    found = cc.TableEncoder(drop="floor").fit(convert(frame))
    assert (found.kinds_, found.notes_) == (expected.kinds_, expected.notes_)
    assert_array_equal(found.transform(convert(frame.iloc[:, ::-1])), expected.transform(frame))


def test_polars_needs_no_pyarrow(monkeypatch):
    frame = pl.DataFrame({"a": [4, None, 8, 6], "b": ["1", "2"] * 2}).cast({"b": pl.Categorical})
    for conversion in ("to_pandas", "to_arrow"):
        monkeypatch.delattr(pl.DataFrame, conversion)
        monkeypatch.delattr(pl.Series, conversion)
    X = cc.TableEncoder(scale=False).fit_transform(frame)
    assert_array_equal(X, [[4, 1, 0], [6, 0, 1], [8, 1, 0], [6, 0, 1]])
