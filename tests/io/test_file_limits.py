"""What is too large is refused before the memory is taken."""

import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from table_writers import write_parts, writers

from curvecast import resources
from curvecast.errors import InputError
from curvecast.io import limits
from curvecast.io.dataset import read_dataset
from curvecast.io.source import Source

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
    with pytest.raises(InputError, match="the limit is"):
        read_dataset(Source(tmp_path / name))


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_TABLE_COLUMNS"])
def test_a_folder_has_the_limits_of_a_table(limit, tmp_path, monkeypatch):
    write_parts(FRAME, tmp_path / "parts", 2)
    monkeypatch.setattr(limits, limit, 9)
    with pytest.raises(InputError, match="the limit is"):
        read_dataset(Source(tmp_path / "parts"))


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"t.npz"}))
def test_each_format_asks_for_its_memory_first(name, tmp_path, monkeypatch):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, "table_memory", lambda rows, columns: 1e6 * rows * columns)
    monkeypatch.setattr(resources, "free_memory", lambda: 2e9)
    with pytest.raises(InputError, match=r"cells of .* GB of memory"):
        read_dataset(Source(tmp_path / name))


def inflating_csv(path):
    path.write_bytes(gzip.compress(b"1,2,3,4\n" * 2**21) * 1000)


def vast_sparse_matrix(path):
    sparse.save_npz(path, sparse.eye_array(200_000, format="csr"))
    np.save(path.with_name("y.npy"), np.arange(200_000) / 3)


def far_flung_sheet(path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


@pytest.mark.skipif(sys.platform != "linux", reason="The cap is Linux's.")
@pytest.mark.parametrize(
    ("name", "write"),
    [("t.csv.gz", inflating_csv), ("t.npz", vast_sparse_matrix), ("t.xlsx", far_flung_sheet)],
)
def test_a_small_file_that_needs_much_memory_is_refused_under_a_cap(name, write, tmp_path):
    write(tmp_path / name)
    command = f"ulimit -v 2000000; '{sys.executable}' -m curvecast forecast {name} --labels y.npy"
    result = subprocess.run(["sh", "-c", command], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2
    assert ("Cell limit" if write is far_flung_sheet else "GB of memory") in result.stderr
