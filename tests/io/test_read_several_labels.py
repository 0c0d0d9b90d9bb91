"""Several labels a row, however they are written, are a frame of 0 and 1."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import curvecast as cc

TAGS = [["b", "a"], ["a"], ["c", "b", "a"], ["b"], ["c", "a"], ["c"]] * 2
Y = pd.DataFrame({name: [int(name in tags) for tags in TAGS] for name in "abc"})
X = np.arange(12) * 7 % 12 + 0.5
PRINTERS = {
    "json": json.dumps,
    "python": str,
    "numpy": lambda tags: str(np.array(tags)),
    "wrapped": lambda tags: json.dumps({"choices": tags}) if len(tags) > 1 else "".join(tags),
    **{mark: mark.join for mark in ["|", ";", ",", ", ", "#"]},
}


def records(tags):
    return [{"x": row + 0.5, "tags": each} for row, each in enumerate(tags)]


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet", "t.feather"])
def test_stored_lists(read_twice, name):
    rows = read_twice(name, records([[], None, *TAGS]))
    assert_frame_equal(rows.y, Y)
    assert (len(rows.X), len(rows.unlabelled), rows.origin.target) == (12, 2, "tags")
    assert "Set aside 2 rows without a label as unlabelled." in rows.origin.notes


@pytest.mark.parametrize("printer", PRINTERS)
def test_printed_and_joined_lists(read_twice, printer):
    rows = read_twice("t.csv", records(map(PRINTERS[printer], [*TAGS, []])))
    assert_frame_equal(rows.y, Y)
    assert len(rows.unlabelled) == 1
    assert any("joined by" in note for note in rows.origin.notes) == (len(printer) < 3)


@pytest.mark.parametrize("printer", ["json", ",", "|"])
def test_labels_may_be_numbered(read_twice, printer):
    codes = [[str("abc".index(tag)) for tag in tags] for tags in TAGS]
    rows = read_twice("t.csv", records(map(PRINTERS[printer], codes)))
    assert_frame_equal(rows.y, Y.set_axis(["0", "1", "2"], axis=1))


@pytest.mark.parametrize(
    "classes",
    [
        ["Paris, France", "Lyon, France", "Singapore", "France"],
        ["red;large", "red;small", "blue;large", "blue;small"],
        ["C#", "C", "F#", "F"],
        ["[unknown]", "[other]", "known"],
    ],
)
def test_other_marks_leave_a_class_whole(read_twice, classes):
    assert read_twice("t.csv", records(classes * 3)).y.tolist() == classes * 3


def test_decimal_commas_join_no_labels(read_twice):
    rows = read_twice("t.csv", records(["3", "3,5", "4", "4,5", "4,3"] * 2))
    assert rows.y.tolist() == [3, 3.5, 4, 4.5, 4.3] * 2


def test_categorical_overrules_joined_labels(read_twice):
    cells = list(map("|".join, TAGS))
    assert read_twice("t.csv", records(cells), categorical="tags").y.tolist() == cells


def test_letter_case_makes_no_new_label(read_twice):
    assert_frame_equal(read_twice("t.jsonl", records([["B", "a "], *TAGS[1:]])).y, Y)


def test_lists_of_one_label_are_classes(read_twice):
    rows = read_twice("t.jsonl", records([["a"], ["b"], []] * 3))
    assert (rows.y.tolist(), len(rows.unlabelled)) == (["a", "b"] * 3, 3)


@pytest.mark.parametrize("spelling", [(0, 1), ("No", "yes"), (False, True), (None, 1)])
def test_a_repeated_target(read_twice, spelling):
    frame = Y.map(spelling.__getitem__).assign(x=X)
    rows = read_twice("t.csv", frame, target=["c", "A", "b"])
    assert_frame_equal(rows.y, Y[["c", "a", "b"]])
    assert (list(rows.X), rows.origin.target) == (["x"], "c, a, b")


def test_a_row_of_zeros_is_labelled_and_one_with_a_gap_is_not(read_twice):
    frame = {"x": X[:5], "a": [1, 0, 0, 1, None], "b": [0, 1, 0, 0, 1]}
    rows = read_twice("t.csv", frame, target=["a", "b"])
    assert rows.y.to_dict("list") == {"a": [1, 0, 0, 1], "b": [0, 1, 0, 0]}


def test_one_hot_columns_are_classes(read_twice):
    frame = {"x": X, "a": [1, 0] * 6, "b": [0, 1] * 6}
    assert read_twice("t.csv", frame, target=["a", "b"]).y.tolist() == ["a", "b"] * 6


def test_real_columns_are_outputs_and_words_are_refused(read_twice):
    frame = pd.DataFrame({"x": X, "u": X**2, "v": -X, "town": ["Oslo", "Lima"] * 6})
    assert_frame_equal(read_twice("t.csv", frame, target=["u", "v"]).y, frame[["u", "v"]])
    with pytest.raises(cc.InputError, match="'town' holds words"):
        read_twice("t.csv", frame, target=["u", "town"])


def test_a_record_or_a_list_of_zeros_and_ones_is_named_whole(read_twice):
    assert_frame_equal(read_twice("t.jsonl", records(Y.to_dict("records")), target="tags").y, Y)
    assert_array_equal(read_twice("t.jsonl", records(Y.to_numpy().tolist()), target="tags").y, Y)


@pytest.mark.parametrize("printer", ["json", "|"])
@pytest.mark.parametrize("other", [["new"], ["new", "other"]])
def test_test_rows_get_the_training_columns(write, printer, other):
    train = write("t.csv", records(map(PRINTERS[printer], TAGS)))
    test = write("test.csv", records(map(PRINTERS[printer], [["C"], [], ["a"], other])))
    rows = cc.read(train, test=test)
    assert rows.test[1].to_dict("list") == {"a": [0, 1, 0], "b": [0, 0, 0], "c": [1, 0, 0]}
    assert len(rows.test[0]) == 3
    assert "that no training row has" in " ".join(rows.origin.notes)


def test_test_rows_may_not_have_more_labels_than_training_rows(write):
    train = write("t.jsonl", records([["a"], ["b"]] * 3))
    with pytest.raises(cc.InputError, match="differ in how many labels"):
        cc.read(train, test=write("test.jsonl", records(TAGS)))


def test_a_file_of_labels_may_hold_several(write, tmp_path):
    features = write("x.csv", {"id": range(12), "x": X})
    labels = write("y.csv", Y.assign(id=range(12))[::-1])
    assert_frame_equal(cc.read(features, labels=labels, target=list("abc")).y, Y)
    np.save(tmp_path / "y.npy", Y)
    assert_array_equal(cc.read(features, labels=tmp_path / "y.npy").y, Y)


def test_an_archive_may_hold_several(tmp_path):
    np.savez(path := tmp_path / "t.npz", X=X[:, None], y=np.r_[[[np.nan] * 3], Y[1:]])
    rows = cc.read(path, test=path)
    expected = pd.DataFrame(Y[1:].to_numpy(), columns=["0", "1", "2"])
    assert_frame_equal(rows.y, expected)
    assert_frame_equal(rows.test[1], expected)
    np.savez(path, X=X[:, None], y=np.tile(np.eye(2), (6, 1)))
    assert cc.read(path).y.tolist() == ["0", "1"] * 6


def test_duplicates_agree_in_every_label(read_twice):
    rows = read_twice("t.jsonl", [{"x": 1.5, "y": tags} for tags in TAGS], drop_duplicates=True)
    assert_frame_equal(rows.y, Y[:6])


def test_a_label_for_each_token_is_refused(read_twice):
    with pytest.raises(cc.InputError, match="as those of tokens"):
        read_twice("t.jsonl", records([["O", "O", "B-PER"], ["O", "O"]] * 3))
