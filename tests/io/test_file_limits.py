"""What is too large is refused before the memory is taken."""

import gzip
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from table_writers import write_parts, writers

import curvecast as cc
from curvecast import resources
from curvecast.io import limits

FRAME = pd.DataFrame(np.zeros((500, 20)), columns=list("abcdefghijklmnopqrst"))
WRITERS = {
    **writers(FRAME),
    "t.zip": FRAME.to_csv,
    "t.csv.gz": FRAME.to_csv,
    "t.npz": lambda path: np.savez_compressed(path, X=FRAME, y=FRAME["a"]),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    "lowered",
    [{"MOST_BYTES": 900}, {"MOST_ROWS": 499}, {"MOST_TABLE_COLUMNS": 9, "MOST_ARRAY_COLUMNS": 9}],
    ids=["bytes", "rows", "columns"],
)
def test_each_limit_holds_for_each_format(name, lowered, tmp_path, monkeypatch):
    WRITERS[name](tmp_path / name)
    for limit, value in lowered.items():
        monkeypatch.setattr(limits, limit, value)
    with pytest.raises(cc.InputError, match="the limit is"):
        cc.read(tmp_path / name)


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_TABLE_COLUMNS"])
def test_a_folder_has_the_limits_of_a_table(limit, tmp_path, monkeypatch):
    write_parts(FRAME, tmp_path / "parts", 2)
    monkeypatch.setattr(limits, limit, 9)
    with pytest.raises(cc.InputError, match="the limit is"):
        cc.read(tmp_path / "parts")


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"t.npz"}))
def test_each_format_asks_for_its_memory_first(name, tmp_path, monkeypatch):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, "table_memory", lambda rows, columns: 1e6 * rows * columns)
    monkeypatch.setattr(resources, "free_memory", lambda: 2e9)
    with pytest.raises(cc.InputError, match=r"cells of .* GB of memory"):
        cc.read(tmp_path / name)


def inflating_csv(path):
    path.write_bytes(gzip.compress(b"1,2,3,4\n" * 2**21) * 1000)


def far_flung_sheet(path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


def test_a_sheet_with_a_cell_far_out_is_refused_for_its_size(tmp_path):
    far_flung_sheet(tmp_path / "t.xlsx")
    with pytest.raises(cc.InputError, match=r"too large .*Cell limit"):
        cc.read(tmp_path / "t.xlsx")


@pytest.mark.skipif(sys.platform != "linux", reason="The cap is Linux's.")
def test_a_small_file_that_needs_much_memory_is_refused_under_a_cap(tmp_path):
    inflating_csv(tmp_path / "t.csv.gz")
    script = "import curvecast; curvecast.read('t.csv.gz')"
    command = f"ulimit -v 2000000; '{sys.executable}' -c \"{script}\""
    result = subprocess.run(["sh", "-c", command], cwd=tmp_path, capture_output=True, text=True)
    assert re.search(r"InputError: .* GB of memory", result.stderr)
