"""The page's own code block, run on the page's own file."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import curvecast as cc

BAND_DEVIATIONS = 1.645
ROWS = 200


@pytest.fixture
def write_tables(rng):
    """Text, gaps and columns of unlike scales, so that a model without preparation fails."""

    def write(labels):
        count = ROWS + 2000
        X = rng.standard_normal((count, 3))
        town = rng.integers(3, size=count)
        field = X.sum(axis=1) + 2 * (town - 1) + 0.5 * rng.standard_normal(count)
        frame = pd.DataFrame(X * [1e-3, 1, 1e4], columns=["tiny", "plain", "huge"])
        frame["plain"] = frame["plain"].mask(rng.random(count) < 0.03)
        frame["town"] = np.array(["Ayr", "Bath", "Cork"])[town]
        frame["importance"] = rng.uniform(0.5, 2, count)
        frame["y"] = {
            "real": field,
            "two": np.where(field > 0, "yes", "no"),
            "three": np.array(["low", "mid", "high"])[np.digitize(field, [-1, 1])],
        }[labels]
        frame[:ROWS].to_csv("rows.csv", index=False)
        frame[ROWS:].to_csv("new.csv", index=False)

    return write


def code_on_page():
    (block,) = re.findall(r'<pre class="code">(.*?)</pre>', Path("o.html").read_text(), re.DOTALL)
    return html.unescape(block)


def test_the_code_of_each_loss_for_quantities(run, write_tables, real_loss):
    assert_the_code_gives_the_forecast(run, write_tables, "real", f"--loss {real_loss}")


def test_the_code_of_each_loss_for_classes(run, write_tables, any_loss):
    assert_the_code_gives_the_forecast(run, write_tables, "two", f"--loss {any_loss}")


@pytest.mark.parametrize(
    ("labels", "flags"),
    [
        ("three", ""),
        ("real", "--features random:relu:30 --weight importance"),
        ("two", "--features random:tanh:30 --class-weight balanced"),
        ("two", "--model rbf --class-weight balanced --weight importance"),
        ("real", "--l1 5 --lam 1"),
        ("real", "--model rbf"),
    ],
)
def test_the_code_of_other_models(run, write_tables, labels, flags):
    assert_the_code_gives_the_forecast(run, write_tables, labels, flags)


def assert_the_code_gives_the_forecast(run, write_tables, labels, flags):
    write_tables(labels)
    result = run(f"forecast rows.csv --sizes {ROWS} {flags} --report o.html --json")
    (point,) = json.loads(result.stdout)["points"]
    exec(code_on_page(), names := {})
    new = cc.read("new.csv")
    predicted = names["model"].predict(new.X)
    error = np.mean((predicted - new.y) ** 2 if labels == "real" else predicted != new.y)
    deviation = (point["high"] - point["low"]) / (2 * BAND_DEVIATIONS)
    assert error == pytest.approx(point["test_error"], abs=3 * deviation)


def test_the_code_is_for_the_size_that_the_goal_needs(run, population):
    X, y = population(150, 200, noise=0.1)
    np.savez("rows.npz", X=X, y=y)
    goal = cc.forecast(X, y, [400]).test_error[0]
    result = run(f"forecast rows.npz --goal {goal} --report o.html")
    total = int(re.search(r"A total of (\d+) has", result.stdout)[1])
    assert total == pytest.approx(400, rel=0.05)
    assert f"Set for {total} labelled rows" in code_on_page()
    exec(code_on_page(), names := {})
    assert names["model"].alpha == pytest.approx(cc.forecast(X, y, [total]).lam[0], rel=0.05)


def test_the_code_leaves_out_the_rows_that_the_forecast_did(run, regression):
    X, y = regression
    frame = pd.DataFrame(X[:, :4]).add_prefix("x").assign(y=np.where(np.arange(600) < 9, -999, y))
    pd.concat([frame, frame[100:103]]).to_csv("rows.csv", index=False)
    assert run("forecast rows.csv --drop-duplicates --sizes 500 --report o.html").exit_code == 0
    names = {}
    exec(code_on_page(), names)
    assert names["labelled"].sum() == 591
    assert names["model"].score(frame.iloc[9:, :4], y[9:]) > 0.1


def test_the_code_and_the_saved_result_have_the_texts_features(run):
    tickets = Path(__file__).parents[2] / "examples" / "tickets.csv"
    frame = pd.read_csv(tickets)
    frame["topic"] += np.where(frame.text.str.contains("urgent"), "|urgent", "")
    frame[:200].to_csv("rows.csv", index=False)
    result = run(
        "forecast rows.csv --sizes 200 --scoring f1_micro --lam 0.05 --json --report o.html"
    )
    exec(code_on_page(), names := {})
    found = names["model"].predict(frame[["text"]][200:])
    real = f1_score(frame.topic[200:].str.get_dummies(), found, average="micro")
    Path("curve.json").write_text(result.stdout)
    curve = cc.load("curve.json")
    assert curve.score_low[0] < real < curve.score_high[0]
    assert repr(curve.estimator(200)) == repr(names["model"])
