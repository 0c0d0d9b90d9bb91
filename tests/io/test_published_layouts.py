"""Files made after public bug reports and published data sets."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from prepared import prepare

import curvecast as cc


@pytest.fixture(autouse=True)
def in_the_folder_of_files(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / "files")


@pytest.mark.parametrize(
    ("name", "arguments", "twin", "twins_arguments"),
    [
        ("utf8_euro.csv", {}, "utf8_euro.csv", {"encoding": "utf-8"}),
        ("utf8_french.csv", {"target": "catégorie"}, "utf8_french.csv", {"encoding": "utf-8"}),
        ("cp1252_degree.csv", {}, "control.csv", {}),
        ("cp1252_preco.csv", {"target": "preço"}, "control.csv", {}),
        ("cp932.csv", {"target": "評価"}, "cp932.csv", {"encoding": "cp932"}),
        (
            "cp1251.csv",
            {"target": "качество", "encoding": "cp1251"},
            "cp1251.csv",
            {"encoding": "latin-1"},
        ),
        ("keyed_features.csv", {"labels": "keyed_labels.csv"}, "weka.arff", {}),
        ("keyed_features.csv", {"labels": "control_keyed_labels.csv"}, "weka.arff", {}),
        ("sentinel_999.csv", {"missing": -999}, "control_sentinel_blank.csv", {}),
        ("sentinel_999.csv", {"missing": ["A=-999", "y=-999.0"]}, "control_sentinel_blank.csv", {}),
        (
            "sentinel_999.csv",
            {"missing": {"a": -999, "y": [-999]}},
            "control_sentinel_blank.csv",
            {},
        ),
        ("embedding_cell.csv", {}, "control_embedding.parquet", {}),
        ("embedding.jsonl", {}, "control_embedding.parquet", {}),
        ("embedding_cell_numpy.csv", {}, "control_embedding.parquet", {"drop": "n_tokens"}),
        ("repeated_header.csv", {}, "control.csv", {}),
        ("notes_below.csv", {}, "control.csv", {}),
        ("mixed_ids.csv", {}, "control.csv", {}),
        ("phone_number.csv", {}, "control.csv", {"drop": "b"}),
        ("row_labels_repeat.data", {"target": "1", "skip": 1}, "weka.arff", {}),
    ],
)
def test_it_gives_the_rows_of_its_clean_twin(name, arguments, twin, twins_arguments):
    found = prepare(name, **arguments)
    expected = prepare(twin, **twins_arguments)
    # The columns may come in another order, and classes may have other names.
    assert found.X.shape == expected.X.shape
    assert_allclose(found.X @ found.X.T, expected.X @ expected.X.T, atol=1e-6)
    if found.y.dtype.kind == expected.y.dtype.kind == "f":
        assert_allclose(found.y, expected.y)
    else:
        assert_array_equal(*(np.equal.outer(each.y, each.y) for each in (found, expected)))


@pytest.mark.parametrize(
    ("name", "arguments", "shape", "said"),
    [
        ("utf8_euro.csv", {}, (300, 2), "Took as numbers: price, z."),
        ("cp1252_degree.csv", {}, (60, 2), "Temperature(°C)"),
        ("cp1251.csv", {}, (60, 4), "as cp1252 (see --encoding)"),
        ("sentinel_999.csv", {}, (60, 2), "Took as numbers: a, b."),
        ("missing_spss_null.csv", {}, (60, 2), "Imputed 4 missing"),
        ("missing_sql_null.csv", {}, (60, 2), "Imputed 4 missing"),
        ("missing_word_missing.csv", {}, (60, 2), "Imputed 4 missing"),
        ("class_NA.csv", {}, (40, 2), "To keep it, add --missing ''"),
        ("class_NA.csv", {"missing": [""]}, (60, 2), "Kept 'NA'"),
        ("repeated_header_text.csv", {}, (60, 4), "Skipped 1 repeat of the header"),
        ("qualtrics.csv", {"target": "Q3"}, (60, 3), "Skipped 2 more rows of the header"),
        (
            "spaces_then_tab.data",
            {"target": 1, "separator": "space", "drop": 5},
            (60, 3),
            "and 5 columns",
        ),
        ("backslash_escape.csv", {"escape": "backslash"}, (100, 1), "100 rows and 3 columns"),
        ("index_level_0.parquet", {}, (60, 2), "the target is 'label'"),
        ("count_target.csv", {}, (60, 2), "Read 60 rows"),
        ("minus_one_unlabelled.csv", {}, (60, 2), "Read 60 rows"),
        ("minus_one_unlabelled.csv", {"missing": ["-1"]}, (30, 2), "Set aside 30 rows"),
        ("apostrophe.csv", {}, (60, 3), "region as 2 features"),
        ("quoted_codes.csv", {"categorical": ["cyl"]}, (60, 5), "cyl as 4 features"),
        ("embedding.jsonl", {}, (60, 9), "embedding[]"),
    ],
)
def test_it_is_read_and_says_how(name, arguments, shape, said):
    data = prepare(name, **arguments)
    assert data.X.shape == shape
    assert said in "\n".join(data.notes)


def test_na_can_be_a_class():
    assert Counter(cc.read("class_NA.csv", missing="").y) == {"APAC": 20, "EU": 20, "NA": 20}


def test_telephone_numbers_are_no_feature():
    kinds = prepare("phone_number.csv").encoder.kinds_
    assert kinds == {"record_id": "row_number", "phone": "identifier", "a": "number"}


@pytest.mark.parametrize(
    ("name", "target", "flag"),
    [
        ("cp1251.csv", "качество", "--encoding"),
        ("spaces_then_tab.data", "1", "--separator space"),
        ("row_labels_repeat.data", "1", "--skip 1"),
        ("backslash_escape.csv", None, "--escape backslash"),
        ("quoted_codes.csv", None, "--categorical"),
    ],
)
def test_an_ambiguous_one_is_refused_with_the_flag_that_works(name, target, flag):
    with pytest.raises(cc.InputError, match=flag):
        cc.read(name, target=target)
