"""A table as a file and as a frame: the command and the library are one product."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import curvecast as cc

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.FindingWarning")

ROWS = 160


@pytest.fixture
def table(run, rng):
    X = rng.standard_normal((ROWS, 3)).round(3)
    town = rng.integers(3, size=ROWS)
    field = X.sum(axis=1) + town + 0.7 * rng.standard_normal(ROWS)
    frame = pd.DataFrame({"n": np.arange(ROWS), "a": X[:, 0], "b": 1000 * X[:, 1], "c": X[:, 2]})
    frame = frame.assign(town=np.array(["Ayr", "Bath", "Cork"])[town], y=field.round(3))
    frame.loc[::20, "a"] = np.nan
    return frame


CASES = {
    "plain": (lambda t: t, "", {}),
    "numbers and a lam": (lambda t: t.drop(columns="town"), "--lam 2", {"lam": 2}),
    "leak": (lambda t: t.assign(tax=t.y / 4), "", {}),
    "kept leak": (lambda t: t.assign(tax=t.y / 4), "--keep tax", {"keep": ["tax"]}),
    "groups": (lambda t: t.assign(who=[f"u{k // 4}@example.org" for k in t.n]), "", {}),
    "named groups": (lambda t: t.assign(who=t.n // 4), "--group who", {"groups": "who"}),
    "copies": (lambda t: pd.concat([t, t[:40]]).drop(columns="n"), "", {}),
    "code": (lambda t: t.assign(c=t.c.mask(t.n % 16 == 3, -999)), "", {}),
    "time": (
        lambda t: t.assign(day=pd.date_range("2024", periods=ROWS).astype(str), y=t.y + t.n / 25),
        "",
        {},
    ),
    "rare class": (
        lambda t: t.assign(y=np.where(t.y > t.y.quantile(0.92), "ill", "well")),
        "--scoring auc",
        {"scoring": "auc"},
    ),
    "model": (lambda t: t, "--model rbf --drop c", {"estimator": "rbf", "drop": ["c"]}),
    "map": (lambda t: t, "--features random:tanh:20", {"feature_map": "random:tanh:20"}),
}


@pytest.mark.filterwarnings("ignore:Below n")
@pytest.mark.parametrize("case", CASES)
def test_findings_points_plan_and_sentences_are_the_same(run, table, case):
    change, flags, options = CASES[case]
    change(table).to_csv("rows.csv", index=False)
    frame = pd.read_csv("rows.csv")
    line = f"forecast rows.csv --target y --goal 0.9 --cost €2 --sizes 80,600 {flags}"
    Path("plan.json").write_text(run(f"{line} --json").stdout)
    printed = cc.load("plan.json")
    forecaster = cc.Forecaster(frame.drop(columns="y"), frame["y"], **options)
    plan = forecaster.plan(0.9, sizes=[80, 600], cost="€2")

    assert printed.findings == plan.findings == forecaster.findings
    pd.testing.assert_frame_equal(printed.curve.to_frame(), plan.curve.to_frame())
    assert printed.facts() == pytest.approx(plan.facts())
    assert json.loads(Path("plan.json").read_text())["answer"]["sentences"] == plan.sentences()
    assert case.replace(" ", "_").replace("code", "missing_code") in {
        *(each.kind for each in plan.findings),
        *("plain", "numbers_and_a_lam", "kept_leak", "named_groups", "model", "map"),
    }


def test_python_writes_the_commands_report(run, table):
    table.to_csv("rows.csv", index=False)
    run("forecast rows.csv --goal 0.9 --cost 2 --report command.html")
    cc.Forecaster(cc.read("rows.csv")).report("library.html", goal=0.9, cost=2)
    command, library = (Path(f"{name}.html").read_text("utf-8") for name in ("command", "library"))
    assert re.sub(r"<h2>To reproduce.*\n.*\n", "", command) == library


def test_the_report_of_a_frame_has_code_that_runs(table, tmp_path):
    X, y = table.drop(columns="y"), table["y"] > 1
    plan = cc.Forecaster(X, y, scoring="f1").report(tmp_path / "page.html", "90%")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert plan.answer.headline in page
    code = re.search(r'<pre class="code">(.*?)</pre>', page, re.DOTALL)[1].replace("&#34;", '"')
    exec(code, names := {"X": X, "y": y})
    assert names["model"].score(X, y) > 0.8


def test_a_report_holds_no_cell(run, table):
    table = table.assign(
        salary=np.where(table.n < 2, 1_234_567, 30_000 + 97 * (table.n * 37 % 160)),
        who=[f"secret{k // 4}@example.org" for k in table.n],
        paid=[f"{4000 + 7 * (k * 11 % 160):,}" for k in table.n],
        y=np.where(table.y > table.y.quantile(0.96), "Secret-diagnosis", "Bath"),
    )
    table.to_csv("rows.csv", index=False)
    result = run("forecast rows.csv --target y --scoring f1 --report o.html")
    assert "Secret-diagnosis" in result.stderr
    page = Path("o.html").read_text("utf-8")
    assert "the column &#39;salary&#39;" in page
    assert not re.search(r"(?i)secret|1,?234,?567|Bath|Cork|4,?000", page)


def test_compared_sets_share_what_one_of_them_shows(run, table):
    table.assign(patient_id=table.n // 4).to_csv("full.csv", index=False)
    table[["a", "y"]].to_csv("few.csv", index=False)
    record = json.loads(run("compare full.csv few.csv --target y --sizes 80 --json").stdout)
    assert [each["points"][0]["groups"] for each in record["curves"].values()] == [20, 20]
    assert sum("repeated identifiers" in each for each in record["answer"]["sentences"]) == 1
