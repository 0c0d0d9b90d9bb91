"""A workbook's cells have types, which text would lose."""

from datetime import date
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal
from prepared import prepare

import curvecast as cc


@pytest.fixture
def read(tmp_path):
    def read(*rows, merged=(), **flags):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(tmp_path / "t.xlsx")
        return prepare(tmp_path / "t.xlsx", **flags, scale=False)

    return read


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_no_decimal_mark_changes_a_number(read, decimal):
    data = read(["a", "b", "y"], [1.234, "1,5", 5], [2.345, 2.125, 3], [7, "9", 8], decimal=decimal)
    assert_array_equal(data.X, [[1.234, 1.5], [2.345, 2.125], [7, 9]])


def test_fractions_settle_a_text_that_reads_both_ways(read):
    assert_array_equal(read(["a", "y"], [1.234, "1,234"], [2.345, 3], [7, 8]).y, [1234, 3, 8])
    with pytest.raises(cc.InputError, match=r"line 2: '1,234' in column 'y' could be"):
        read(["a", "y"], [5, "1,234"], [None, 3], [7, 8])


def test_text_is_kept_as_typed(read):
    labels = ["a\\b", "a/b", 'a "b"'] * 2
    assert read(["x", "y"], *enumerate(labels)).y.tolist() == labels


def test_dates_and_truth_values_are_no_numbers(read):
    rows = [[date(2024, 1, day), day % 2 == 0, day**2] for day in range(1, 7)]
    assert read(["day", "even", "y"], *rows).encoder.kinds_ == {"day": "date", "even": "category"}


def test_titles_and_sums_are_skipped_and_lines_are_the_sheets(read):
    values = np.random.default_rng(0).integers(1, 50, (8, 3))
    top = [[], ["Sales"], [], ["a", "b", "y"]]
    data = read(*top, *values.tolist(), values.sum(axis=0).tolist(), [], ["Source: a survey"])
    assert_array_equal(data.X, values[:, :2])
    assert data.rows.X.index.tolist() == list(range(8))
    assert "Skipped line 13, which holds the columns' sums." in data.notes
    with pytest.raises(cc.InputError, match="line 6: 'x' in column 'a'"):
        read(*top, [1, 2, 3], ["x", 5, 6], [7, 8, 9])


def test_a_merged_label_holds_for_all_its_rows():
    files = Path(__file__).parent / "files"
    found = prepare(files / "merged_cells.xlsx", scale=False)
    control = prepare(files / "control_topics.csv", scale=False)
    assert sorted(zip(found.y, found.X.tolist(), strict=True)) == sorted(
        zip(control.y, control.X.tolist(), strict=True)
    )


def test_merged_titles_are_skipped_and_other_gaps_stay(read):
    top = [[], [None, "Sales"], [], [None, "a", "b", "y"]]
    body = [[1.5, None, "up"], [2, 7, None], [4, 3, None], [9, 5, "down"], [6, 8, "down"]]
    rows = [*top, *([None, *row] for row in body), [], [None, "Source: a survey"]]
    data = read(*rows, merged=["B2:D3", "B5:C5", "D5:D6", "B11:F12", "H20:J21"])
    assert_array_equal(data.X, [[1.5, 1.5], [2, 7], [9, 5], [6, 8]])
    assert data.y.tolist() == ["up", "up", "down", "down"]
    assert_array_equal(data.unlabelled, [[4, 3]])
