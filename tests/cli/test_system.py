"""Outputs, when the system gets in the way."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import curvecast as cc
from curvecast.io.output import write_csv, write_plot

SOLVE = "solve model.json --sizes 10 --lam 1"


def command(line, stdout):
    words = [sys.executable, "-m", "curvecast", *line.split()]
    return subprocess.run(words, stdout=stdout, stderr=subprocess.PIPE, text=True)


def test_a_private_file_stays_private(run, tmp_path):
    (tmp_path / "o.csv").touch(0o600)
    run(f"{SOLVE} --csv o.csv")
    assert pd.read_csv("o.csv")["n"].tolist() == [10]
    assert (tmp_path / "o.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "line",
    [
        "forecast {}",
        "forecast {}.npy",
        "forecast {}.zip",
        SOLVE + " --csv {}",
        SOLVE + " --csv {}/o.csv",
    ],
)
@pytest.mark.parametrize(
    ("name", "cause"), [("loop", "links"), ("n" * 300, "too long")], ids=["loop", "long"]
)
def test_a_path_that_the_system_refuses_is_bad_input(run, tmp_path, line, name, cause):
    for suffix in ("", ".npy", ".zip"):
        (tmp_path / f"loop{suffix}").symlink_to(f"loop{suffix}")
    result = run(line.format(name))
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a device that is full.")
@pytest.mark.parametrize("line", [SOLVE, "--help"])
def test_a_full_standard_output_is_one_line(run, line):
    with Path("/dev/full").open("w") as full:
        result = command(line, full)
    assert result.returncode == 2
    assert result.stderr == "Error: Cannot write to standard output: No space left on device.\n"


def test_a_closed_pipe_still_gets_the_files_written(run):
    reading, writing = os.pipe()
    os.close(reading)
    result = command(f"{SOLVE} --csv o.csv", writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, "")
    assert pd.read_csv("o.csv")["n"].tolist() == [10]


def test_termination_leaves_the_old_file_and_no_draft(tmp_path):
    def savefig(draft, dpi):
        draft.write_text("half")
        assert callable(signal.getsignal(signal.SIGTERM))
        signal.raise_signal(signal.SIGTERM)

    (path := tmp_path / "o.png").write_text("old")
    with pytest.raises(SystemExit, match="143"):
        write_plot(path, SimpleNamespace(savefig=savefig))
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_escape_codes_in_names_are_spelt_out(tmp_path, regression):
    X, y = regression
    result = cc.compare({"all\x1b[2J": X, "few": X[:, :2]}, y, [200], lam=1)
    write_csv(tmp_path / "o.csv", result.to_frame().to_dict("records"))
    for text in (str(result), (tmp_path / "o.csv").read_text()):
        assert "\x1b" not in text
        assert "all\\x1b[2J" in text
