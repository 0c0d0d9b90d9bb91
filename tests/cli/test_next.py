import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import curvecast as cc

NOTES = ["=1+1", "+SUM(A1)", "@cmd", "-2+3", "plain", "é, and\na line", "-", "'=kept"]


@pytest.fixture
def table(run, rng):
    """All cells are text. The first 150 of the file's rows have their label."""
    x = rng.standard_normal((600, 2))
    frame = pd.DataFrame(
        {
            "id": [f"{k:05d}" for k in range(600)],
            "x": [f"{each:.2f}0" for each in x[:, 0]],
            "z": [f"{each:.3f}" for each in x[:, 1]],
            "note": rng.choice(NOTES, 600),
            "label": np.where(x.sum(axis=1) + 0.3 * rng.standard_normal(600) > 0, "yes", "no"),
        }
    )
    frame.assign(label=frame.label.where(frame.index < 150)).to_csv("all.csv", index=False)
    frame[:150].to_csv("labelled.csv", index=False)
    frame[150:].drop(columns="label").to_csv("pool.csv", index=False)
    return frame.set_index("id", drop=False)


def cells(path, **options):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)


def filled(table, path="batch.csv"):
    batch = cells(path)
    return batch.assign(label=table.label[batch.id].to_numpy())


@pytest.mark.parametrize("files", ["all.csv", "labelled.csv --unlabelled pool.csv"])
def test_the_batch_has_the_users_cells_an_empty_label_and_no_formula(run, table, files):
    result = run(f"next {files} --count 50 --csv batch.csv")
    assert "Label these 50 rows" in result.stdout
    batch = cells("batch.csv")
    assert list(batch) == [*table, "at_random"]
    assert set(batch.label) == {""}
    assert batch.at_random.value_counts().to_dict() == {"0": 40, "1": 10}
    assert not batch.id.is_monotonic_increasing
    assert batch.id.min() >= "00150"
    own = table.loc[batch.id]
    assert batch[["x", "z"]].to_numpy().tolist() == own[["x", "z"]].to_numpy().tolist()
    is_formula = own.note.isin([*NOTES[:4], NOTES[-1]])
    assert batch.note.tolist() == own.note.mask(is_formula, "'" + own.note).tolist()


def by_pandas(batch):
    pd.concat([cells("labelled.csv"), batch]).to_csv("next.csv", index=False)


def end_to_end(batch, header=True):
    text = Path("labelled.csv").read_text("utf-8") + batch.to_csv(index=False, header=header)
    Path("next.csv").write_text(text, "utf-8")


def in_a_spreadsheet(batch):
    both = pd.concat([cells("labelled.csv"), batch])
    both.rename(columns={"at_random": ""}).to_csv("next.csv", index=False)


@pytest.mark.parametrize(
    "add", [by_pandas, end_to_end, lambda batch: end_to_end(batch, False), in_a_spreadsheet]
)
def test_filled_in_and_added_it_is_the_next_rounds_input(run, table, add):
    run("next labelled.csv --unlabelled pool.csv --count 50 --csv batch.csv")
    first = filled(table)
    add(first)
    assert set(cc.read("next.csv").X.note) == set(NOTES)
    found = json.loads(run("forecast next.csv --sizes 200 --lam 1 --json").stdout)
    assert (found["rows"], found["roles"]["at_random"][:8]) == (200, "left out")
    assert "scored on the 160 that were drawn at random" in " ".join(found["answer"]["sentences"])
    assert run("next next.csv --unlabelled pool.csv --count 200 --csv second.csv").exit_code == 0
    second = cells("second.csv")
    assert list(second) == list(first)
    assert not set(second.id) & set(first.id)


def test_a_mark_of_another_name(run, table):
    marked = table[:150].assign(sampled=["x" if k % 3 else "" for k in range(150)])
    marked.replace({"sampled": {"x": "yes"}}).to_csv("marked.csv", index=False)
    printed = run("forecast marked.csv --at-random Sampled --sizes 150 --lam 1").stdout
    assert "the target is 'label'" in printed
    assert "scored on the 100 that were drawn at random" in printed


def test_the_batch_keeps_the_files_separator_and_decimal_commas(run, table):
    frame = cells("all.csv").drop(columns="note")
    frame[["x", "z"]] = frame[["x", "z"]].map(lambda cell: cell.replace(".", ","))
    frame.to_csv("all.csv", sep=";", index=False)
    assert run("next all.csv --count 30 --csv batch.csv").exit_code == 0
    with Path("batch.csv").open() as lines:
        _, *rows = csv.reader(lines, delimiter=";")
    assert [row[:-1] for row in rows] == [frame.iloc[int(row[0])].tolist() for row in rows]


def test_the_rows_of_an_array_go_by_their_places(run, regression):
    X, y = regression
    np.savez("some.npz", X=X, y=np.where(np.arange(600) % 2, np.nan, y))
    assert run("next some.npz --count 40 --csv batch.csv").exit_code == 0
    batch = pd.read_csv("batch.csv")
    assert list(batch) == ["row", "y", "at_random"]
    assert (batch.row % 2 == 1).all()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("all.csv --count 10 --csv all.csv", "would overwrite an input"),
        ("labelled.csv --unlabelled pool.csv --count 10 --csv pool.csv", "would overwrite"),
        ("all.csv --count 10 --csv batch.xlsx", "must end in .csv"),
        ("labelled.csv --count 10 --csv batch.csv", "no unlabelled rows"),
        ("all.csv --count 451 --csv batch.csv", "only 450"),
        ("labelled.csv --unlabelled table.csv --count 10 --csv batch.csv", "the feature"),
    ],
)
def test_bad_input_changes_no_file(run, table, line, said):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(f"next {line}")
    assert (result.exit_code, said in result.stderr) == (2, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_neither_an_input_nor_new_labels_are_overwritten(run, table):
    batch = cc.next_rows(cc.read("labelled.csv", unlabelled="pool.csv"), count=20)
    with pytest.raises(cc.InputError, match="would overwrite an input"):
        batch.save("pool.csv")
    batch.save("batch.csv")
    batch.save("batch.csv")
    filled(table).to_csv("batch.csv", index=False)
    with pytest.raises(cc.InputError, match="holds labels"):
        batch.save("batch.csv")
    assert set(cells("batch.csv").label) == {"yes", "no"}
    by_pandas(cells("batch.csv"))
    assert run("next next.csv --unlabelled pool.csv --count 20 --csv batch.csv").exit_code == 0


def test_the_mark_may_come_with_a_file_of_labels(run, table):
    table.drop(columns="label").to_csv("features.csv", index=False)
    table[["id", "label"]][:150].to_csv("labels.csv", index=False)
    run("next features.csv --labels labels.csv --count 50 --csv batch.csv")
    both = pd.concat([cells("labels.csv"), filled(table)[["id", "label", "at_random"]]])
    both.to_csv("labels.csv", index=False)
    printed = run("forecast features.csv --labels labels.csv --sizes 200 --lam 1").stdout
    assert "scored on the 160 that were drawn at random" in printed


@pytest.mark.parametrize("header", [True, False])
def test_a_file_without_a_header(run, table, header):
    table = table.drop(columns="note")
    table[:150].to_csv("labelled.csv", index=False, header=False)
    table[150:].drop(columns="label").to_csv("pool.csv", index=False, header=False)
    run("next labelled.csv --unlabelled pool.csv --count 50 --csv batch.csv")
    batch = cells("batch.csv")
    end_to_end(batch.assign(**{"4": table.label[batch["1"]].to_numpy()}), header)
    rows = cc.read("next.csv", unlabelled="pool.csv")
    assert (set(rows.y), rows.X.at_random.eq(0).sum()) == ({"yes", "no"}, 40)


def test_the_batch_is_in_the_files_encoding(run, table):
    Path("all.csv").write_text(Path("all.csv").read_text("utf-8"), "cp1252")
    run("next all.csv --encoding cp1252 --count 50 --csv batch.csv")
    assert NOTES[5] in set(cells("batch.csv", encoding="cp1252").note)


def test_a_folder_of_images_takes_the_filled_batch(run, rng):
    def shade(path):
        return "dark" if int(Path(path).stem) % 2 else "light"

    for k in range(120):
        folder = Path("photos", shade(f"{k}.png") if k < 40 else "")
        folder.mkdir(parents=True, exist_ok=True)
        pixels = rng.integers(0, 200, (8, 8), np.uint8) + (0 if k % 2 else 20)
        Image.fromarray(pixels).save(folder / f"{k}.png")
    printed = run("next photos --features raw --count 20 --csv batch.csv").stdout
    assert "put the filled file into the folder" in printed
    batch = cells("batch.csv")
    batch.assign(label=batch.image.map(shade)).to_csv("photos/batch.csv", index=False)
    printed = run("forecast photos --features raw --sizes 60 --lam 1").stdout
    assert "trained on all 60 rows, and scored on the 44" in printed
