"""What `cc.read` gives for a table, before any encoding."""

import ast
import io
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from prepared import encoder_for, prepare
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import curvecast as cc

TABLE = """Rents, 2024

n;Rent;town;day;who;w;code;y
1;1.200,5 €;Oslo;2024-01-31;ann;1;7 x;Yes
2;900 €;lima;2024-02-01;ann;2;oops;
3;-999;NA;2024-02-02;bob;3 kg;9;no
4;750,25 €;Lima;2024-02-03;bob;4 kg;8;Yes
5;80 €;Oslo;2024-02-04;cy;0,5 kg;3;no
"""
ROLES = {"drop": ["CODE"], "group": "Who", "weight": "w", "missing": ["rent=-999"]}


@pytest.fixture
def save(tmp_path):
    def save(text, name="t.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def test_numbers_come_parsed_and_text_as_typed(save):
    rows = cc.read(save(TABLE), **ROLES)
    assert rows.X.columns.tolist() == ["n", "Rent", "town", "day", "who", "w", "code"]
    assert rows.X.index.tolist() == [0, 2, 3, 4]
    assert_array_equal(rows.X.n, np.array([1, 3, 4, 5]), strict=True)
    assert_array_equal(rows.X.Rent, [1200.5, np.nan, 750.25, 80])
    assert rows.X.town.tolist() == ["Oslo", "NA", "Lima", "Oslo"]
    assert rows.X.w.tolist() == ["1", "3 kg", "4 kg", "0,5 kg"]
    assert (rows.drop, rows.missing) == (("code", "w", "who"), {"Rent": ("-999",)})
    assert rows.sample_weight.tolist() == [1, 3, 4, 0.5]
    assert rows.groups.tolist() == ["ann", "bob", "bob", "cy"]
    assert rows.unlabelled.Rent.to_dict() == {1: 900}
    assert encoder_for(rows).fit(rows.X).kinds_["n"] == "row_number"


def test_the_origin_gives_the_same_rows_again(save):
    path = save(TABLE)
    rows = cc.read(path, **ROLES, separator="semicolon", decimal="comma", test=path, skip=None)
    arguments = ast.literal_eval(repr(rows.origin.arguments))
    assert arguments == ROLES | {"target": "y", "separator": ";", "decimal": ","}
    assert (rows.origin.path, rows.origin.target) == (str(path), "y")
    pd.testing.assert_frame_equal(cc.read(rows.origin.path, **arguments).X, rows.X)


def test_no_note_or_warning_quotes_a_cell(save):
    rows = [f'"7,77{n}",secret{n % 2},"[{n}, 2]",SECRET{n % 2}' for n in range(9)]
    table = "\n".join(["secret title", "a,b,v,y", *rows, '"7,779",secret0,secret,secret0'])
    with warnings.catch_warnings(record=True, action="always") as caught:
        notes = prepare(save(table)).notes
    said = " ".join([*notes, *(str(each.message) for each in caught)]).lower()
    assert "thousands" in said
    assert "no list" in said
    assert "secret" not in said
    assert "777" not in said.replace(",", "")


def test_test_rows_are_read_alike_under_the_training_names(save):
    test = save(
        "Y,TOWN,rent,day,more\nyes,Oslo,2.5 €,2024-03-01,1\n,Lima,3 €,,2\nNO,x,-999,,3", "b"
    )
    rows = cc.read(save(TABLE), **ROLES, test=test)
    frame, y = rows.test
    assert frame.columns.tolist() == ["Rent", "town", "day"]
    assert_array_equal(frame.Rent, [2.5, np.nan])
    assert y.tolist() == ["Yes", "no"]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("Rent;town\n5 €;Oslo\n6 €;Lima\n", "the target 'y' is not a column"),
        ("Rent;y\n5 €;Yes\n6 €;no\n", "the feature 'town' is not a column"),
        ("Rent;town;y\n5 €;Oslo;Yes\n6 $;Lima;no\n", "line 3: '6 \\$' .* not a number in '€'"),
    ],
)
def test_unlike_test_rows_are_refused(save, test, message):
    with pytest.raises(cc.InputError, match=message):
        cc.read(save(TABLE), **ROLES, test=save(test, "test.csv"))


def test_unlabelled_rows_of_two_files_have_distinct_positions(save):
    more = save("town;Rent\nOslo;5 €\nLima;6 €\n", "more.csv")
    assert cc.read(save(TABLE), **ROLES, unlabelled=more).unlabelled.index.tolist() == [1, 5, 6]


def test_unlabelled_rows_may_show_that_a_column_holds_categories(save):
    data = prepare(save("kids,y\n0,1\n1,4\n2,2\n1,8\n3+,\n3+,\n"))
    assert data.rows.categorical == ("kids",)
    assert data.unlabelled.shape == (2, data.X.shape[1])


def test_long_identifiers_keep_their_digits(tmp_path):
    identifiers = [str(2**62 + n) for n in range(5)]
    pd.DataFrame({"id": identifiers, "y": [3, 1, 4, 1, 5]}).to_parquet(tmp_path / "t.parquet")
    assert cc.read(tmp_path / "t.parquet").X.id.tolist() == identifiers


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"x,y\n5,1\n2,3\n7,4\n")))
    rows = cc.read("-")
    assert (rows.y.tolist(), rows.origin.path) == ([1, 3, 4], "-")


def test_the_script_of_an_earlier_report_still_runs(save):
    rows = cc.read(save(TABLE), target="n", **ROLES)
    left_out = ["day", "who", "w", "code"]
    encoder = cc.TableEncoder(
        drop=left_out, categorical=["town", "y"], decimal=",", missing={"Rent": ["-999"]}
    )
    model = make_pipeline(encoder, Ridge()).fit(rows.X, rows.y)
    raw = pd.read_csv(io.StringIO(TABLE), sep=";", skiprows=2)
    assert_allclose(model.predict(raw), model.predict(rows.X))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"separator": "::"}, "--separator takes one ASCII character"),
        ({"quote": "«"}, "--quote takes one ASCII character"),
        ({"decimal": "tab"}, "--decimal takes a point or a comma"),
        ({"skip": -1}, "--skip must be a whole number"),
        ({"header": "no"}, "header must be True or False"),
        ({"key": "n"}, "--key matches the rows of --labels"),
        ({"group": "y"}, "--group names the target"),
        (ROLES | {"weight": "town"}, "--weight 'town' holds words"),
        (ROLES | {"weight": "Rent", "drop": ["w", "code"]}, "line 6: the --weight column 'Rent'"),
        (ROLES | {"missing": ["cost=0"]}, "--missing 'cost' is not a column"),
    ],
)
def test_unusable_arguments_are_refused(save, arguments, message):
    with pytest.raises(cc.InputError, match=message):
        cc.read(save(TABLE), **arguments)


def test_duplicates_agree_in_gaps_levels_and_declared_categories(save):
    lines = ["0,Oslo,a,1", "-0.0,oslo ,a,1", "?,Oslo,b,2", ",Oslo,b,2", ",Oslo,c,2", "0,Oslo,a,3"]
    rows = cc.read(
        save("\n".join(["x,town,code,y", *lines])), categorical="code", drop_duplicates=True
    )
    assert rows.X.index.tolist() == [0, 2, 4, 5]
