"""Outputs, when the system gets in the way."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import curvecast as cc

SOLVE = "solve model.json --sizes 10 --lam 1"


def command(line, stdout=subprocess.PIPE, **settings):
    words = [sys.executable, "-m", "curvecast", *line.split()]
    return subprocess.run(words, stdout=stdout, stderr=subprocess.PIPE, text=True, **settings)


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


def test_termination_leaves_the_old_file_and_no_draft(tmp_path, model, monkeypatch):
    def savefig(figure, draft, dpi):
        draft.write_text("half")
        assert callable(signal.getsignal(signal.SIGTERM))
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", savefig)
    (path := tmp_path / "o.png").write_text("old")
    with pytest.raises(SystemExit, match="143"):
        cc.solve(model, [10], lam=1).save_plot(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_escape_codes_in_names_are_spelt_out(tmp_path, regression):
    X, y = regression
    result = cc.compare({"all\x1b[2J": X, "few": X[:, :2]}, y, [200], lam=1)
    result.save_points(tmp_path / "o.csv")
    for text in (str(result), (tmp_path / "o.csv").read_text()):
        assert "\x1b" not in text
        assert "all\\x1b[2J" in text


def test_output_to_a_redirected_stream_is_added_to_it(run, tmp_path):
    (log := tmp_path / "log.txt").write_text("earlier results\n")
    with log.open("a") as appended:
        assert command(f"{SOLVE} --csv /dev/stdout", appended).returncode == 0
    assert log.read_text().startswith("earlier results\n")
    assert "\nn,lam," in log.read_text()


def test_the_file_on_standard_input_is_not_overwritten(run, tmp_path):
    before = (tmp_path / "table.csv").read_text()
    with (tmp_path / "table.csv").open() as given:
        assert command("forecast - --csv table.csv", stdin=given).returncode == 2
    assert (tmp_path / "table.csv").read_text() == before


@pytest.mark.parametrize(
    "line",
    [
        "forecast table.csv --csv hard.csv",
        "forecast table.csv --csv soft.csv",
        "forecast parts --csv parts/part-0.parquet",
        "forecast data.npz --labels table.csv --csv hard.csv",
        "compare data.npz parts --csv parts/part-0.parquet",
        "forecast data.npz --csv o.svg --plot O.svg",
    ],
)
def test_no_name_for_an_input_or_another_output_is_overwritten(run, tmp_path, line):
    (tmp_path / "hard.csv").hardlink_to("table.csv")
    (tmp_path / "soft.csv").symlink_to("table.csv")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "part-0.parquet").write_bytes(b"PAR1")
    result = run(line)
    assert result.exit_code == 2
    assert "would overwrite" in result.stderr


@pytest.mark.parametrize("plot", ["photos/cat/1.png", "elsewhere/2.JPG"])
def test_no_image_of_an_input_folder_is_overwritten(run, tmp_path, plot):
    for folder in ("photos/cat", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "photos" / "dog").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "photos" / "cat" / "circle").symlink_to(tmp_path / "photos")
    (tmp_path / plot).write_bytes(b"image")
    for line in ("forecast photos", "forecast data.npz --unlabelled photos"):
        assert "would overwrite an input" in run(f"{line} --plot {plot}").stderr


def test_a_legacy_encoding_gets_plain_spellings_and_the_report(run, tmp_path):
    line = "forecast data.npz --lam 1,1 --sizes 50,60 --scoring r2 --report o.html"
    result = command(line, env=os.environ | {"PYTHONIOENCODING": "cp932"}, encoding="cp932")
    assert result.returncode == 0
    assert "R^2" in result.stdout
    assert "R²" in (tmp_path / "o.html").read_text("utf-8")
