"""Files made after public bug reports and published data sets, through the command."""

import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from curvecast.cli.app import app


@pytest.fixture
def run(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / "files")
    return lambda line: CliRunner().invoke(
        app, shlex.split(f"forecast {line} --sizes 20 --lam 1 --json")
    )


@pytest.mark.parametrize(
    ("line", "control"),
    [
        ("utf8_euro.csv", "utf8_euro.csv --encoding utf-8"),
        ("utf8_french.csv --target catégorie", "utf8_french.csv --encoding utf-8"),
        ("cp1252_degree.csv", "control.csv"),
        ("cp1252_preco.csv --target preço", "control.csv"),
        ("cp932.csv --target 評価", "cp932.csv --encoding cp932"),
        ("cp1251.csv --target качество --encoding cp1251", "cp1251.csv --encoding latin-1"),
        *(
            (f"keyed_features.csv --labels {name}", "weka.arff")
            for name in ("keyed_labels.csv", "control_keyed_labels.csv")
        ),
        ("sentinel_999.csv --missing -999", "control_sentinel_blank.csv"),
        ("sentinel_999.csv --missing A=-999 --missing y=-999.0", "control_sentinel_blank.csv"),
        ("embedding_cell.csv", "control_embedding.parquet"),
        ("embedding.jsonl", "control_embedding.parquet"),
        ("embedding_cell_numpy.csv", "control_embedding.parquet --drop n_tokens"),
        ("repeated_header.csv", "control.csv"),
        ("notes_below.csv", "control.csv"),
        ("mixed_ids.csv", "control.csv"),
        ("phone_number.csv", "control.csv --drop b"),
        ("row_labels_repeat.data --target 1 --skip 1", "weka.arff"),
    ],
)
def test_it_gives_the_forecast_of_its_clean_twin(run, line, control):
    found, expected = (json.loads(run(each).stdout) for each in (line, control))
    assert (found["rows"], found["features"]) == (expected["rows"], expected["features"])
    error = expected["points"][0]["test_error"]
    assert found["points"][0]["test_error"] == pytest.approx(error, rel=1e-6)


@pytest.mark.parametrize(
    ("line", "rows", "features", "said"),
    [
        ("utf8_euro.csv", 300, 2, "Took as numbers: price, z."),
        ("cp1252_degree.csv", 60, 2, "Temperature(°C)"),
        ("cp1251.csv", 60, 4, "as cp1252 (see --encoding)"),
        ("sentinel_999.csv", 60, 2, "range of a. If it means missing, add --missing -999"),
        ("sentinel_999.csv", 60, 2, "range of y. If it means missing, add --missing -999"),
        ("missing_spss_null.csv", 60, 2, "Imputed 4 missing"),
        ("missing_sql_null.csv", 60, 2, "Imputed 4 missing"),
        ("missing_word_missing.csv", 60, 2, "Imputed 4 missing"),
        ("class_NA.csv", 40, 2, "To keep it, add --missing ''"),
        ("class_NA.csv --missing ''", 60, 2, "'APAC': 20, 'EU': 20, 'NA': 20"),
        ("repeated_header_text.csv", 60, 4, "Skipped 1 repeat of the header"),
        ("qualtrics.csv --target Q3", 60, 3, "Skipped 2 more rows of the header"),
        ("spaces_then_tab.data --target 1 --separator space", 60, 3, "60 rows and 5 columns"),
        ("backslash_escape.csv --escape backslash", 100, 1, "100 rows and 3 columns"),
        ("index_level_0.parquet", 60, 2, "the target is 'label'"),
        ("count_target.csv", 60, 2, "counts are (--task regression)"),
        ("minus_one_unlabelled.csv", 60, 2, "without a label, set those aside (--missing -1)"),
        ("minus_one_unlabelled.csv --missing -1", 30, 2, "Set aside 30 rows"),
        ("apostrophe.csv", 60, 3, "region as 2 features"),
        ("quoted_codes.csv --categorical cyl", 60, 5, "cyl as 4 features"),
        ("embedding.jsonl --columns", 60, 9, "Column 'embedding[]': numbers."),
        (
            "phone_number.csv --columns",
            60,
            1,
            "Column 'record_id': left out as row numbers.\n"
            "Column 'phone': left out as identifiers or free text.\n"
            "Column 'a': numbers.\nColumn 'y': the target.\n",
        ),
    ],
)
def test_it_is_read_and_says_how(run, line, rows, features, said):
    result = run(line)
    record = json.loads(result.stdout)
    assert (record["rows"], record["features"]) == (rows, features)
    assert said in result.stderr


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("cp1251.csv --target качество", "--encoding"),
        ("spaces_then_tab.data --target 1", "--separator space"),
        ("row_labels_repeat.data --target 1", "--skip 1"),
        ("backslash_escape.csv", "--escape backslash"),
        ("quoted_codes.csv", "--categorical"),
    ],
)
def test_an_ambiguous_one_is_refused_with_the_flag_that_works(run, line, flag):
    result = run(line)
    assert result.exit_code == 2
    assert flag in result.stderr
