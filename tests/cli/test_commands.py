import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import linear_model, svm

import curvecast as cc


def test_json_is_one_object_with_the_librarys_numbers(run, regression):
    result = run("forecast data.npz --sizes 50,600,200 --lam 2 --check --json")
    record = json.loads(result.stdout)
    expected = cc.forecast(*regression, [50, 600, 200], lam=2)
    facts = {"format": 1, "task": "regression", "loss": "square", "rows": 600, "features": 30}
    assert record.items() >= facts.items()
    first, whole, last = record["points"]
    assert first.keys() >= {"n", "lam", "test_error", "low", "high", "extrapolated", "converged"}
    assert [p["test_error"] for p in record["points"]] == pytest.approx(expected.test_error)
    assert whole["measured"] is None
    assert last["measured"] == pytest.approx(last["test_error"], rel=0.05)


def test_a_table_with_text_gives_a_table_a_csv_and_a_plot(run, tmp_path):
    result = run(
        "forecast table.csv --target PRICE --sizes 20,100 --check --csv o.csv --plot o.png"
    )
    assert result.exit_code == 0
    assert "colour" in result.stdout
    assert "trained" in result.stdout
    assert pd.read_csv("o.csv")["n"].tolist() == [20, 100]
    assert (tmp_path / "o.png").read_bytes().startswith(b"\x89PNG")
    assert not list(tmp_path.glob(".*"))


def test_a_goal_gives_a_plan_and_the_call_that_trains(run, regression):
    X, y = regression
    np.savez("classes.npz", X=X[:300], y=y[:300] > 10)
    np.savez("more.npz", X=X[300:])
    line = "forecast classes.npz --unlabelled more.npz --goal 25% --plot o.png"
    expected = cc.samples_needed(X[:300], y[:300] > 10, 0.25, unlabelled=X[300:])
    assert json.loads(run(f"{line} --json").stdout)["plan"]["n"] == expected.n
    text = run(line).stdout
    assert "\n".join(expected.sentences()) in text
    assert "commonest class" in text
    assert "LogisticRegression(C=" in text


@pytest.mark.parametrize("loss", ["absolute", "hinge", "logistic", "square", "squared_hinge"])
def test_the_recommended_call_trains_the_forecast_model(loss, population):
    X, y = population(200, 5, classes=2)
    y = 2.0 * y - 1
    line = cc.forecast(X, y, [200], lam=10, loss=loss).tables().splitlines()[-1]
    model = eval(line, vars(linear_model) | vars(svm) | {"cc": cc})
    exact = cc.LinearClassifier(loss, lam=10).fit(X, y).coef_.ravel()
    np.testing.assert_allclose(model.fit(X, y).coef_.ravel(), exact, atol=0.02)


def test_compare_gives_one_table_and_one_object(run):
    line = "compare data.npz table.csv --sizes 50,2000 --goal 1"
    pd.read_csv("table.csv")[["a", "colour", "price"]].to_csv("table.csv", index=False)
    record = json.loads(run(f"{line} --json --check").stdout)
    assert [each["plan"]["status"] for each in record["curves"].values()] == [
        "reachable",
        "below_floor",
    ]
    assert record["best"][1] == {"n": 2000, "name": "data", "clear": True}
    assert "data wins" in run(f"{line} --check --csv o.csv --plot o.png").stdout
    assert pd.read_csv("o.csv")["name"].tolist() == ["data"] * 2 + ["table"] * 2


def test_solve_gives_null_at_the_peak(run):
    result = run("solve model.json --sizes 10,20,40 --lam 0 --noise 0.25 --json --plot o.svg")
    errors = [point["test_error"] for point in json.loads(result.stdout)["points"]]
    assert errors == [pytest.approx(1), None, pytest.approx(0.5)]
    assert "train loss" in run("solve model.json --sizes 10 --lam best --loss hinge").stdout


def test_users_text_stays_text(run, regression):
    name = "[red]$\\frac$\x1b[2J"
    pd.DataFrame({"a": regression[0][:, 0], name: regression[1]}).to_csv("odd.csv", index=False)
    result = run("forecast odd.csv --sizes 50 --plot o.png")
    assert result.exit_code == 0
    assert "[red]" in result.stdout
    assert "\x1b" not in result.output


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("forecast absent.csv", "absent.csv"),
        ("forecast table.csv --target cost", "price"),
        ("forecast data.npz --lam -1", "lam must be"),
        ("forecast data.npz --lam 0,1", "ambiguous"),
        ("forecast data.npz --sizes ten", "--sizes takes"),
        ("forecast data.npz --sizes 1,000", "commas separate"),
        ("forecast data.npz --sizes 0.5", "whole counts"),
        ("forecast data.npz --plot o.txt", "must end in"),
        ("forecast data.npz --csv no/o.csv", "does not exist"),
        ("forecast table.csv --csv table.csv", "overwrite an input"),
        ("forecast data.npz --goal low", "goal takes"),
        ("forecast data.npz --report o.pdf", "must end in .html"),
        ("forecast table.csv --separator ;;", "one ASCII character"),
        ("forecast table.csv --format yaml", "Unknown --format"),
        ("forecast table.csv --quote ,", "must differ"),
        ("forecast table.csv --skip 9999", "is empty"),
        ("forecast table.csv --missing prise=0", "Did you mean 'price'"),
        ("forecast table.csv --key a", "Give both"),
        ("forecast data.npz --sizes " + "5," * 10_001, "10,000"),
        ("forecast data.npz --goal 0,050", "goal takes"),
        ("forecast data.npz --cost free", "cost takes"),
        ("forecast data.npz --model tree", "forest"),
        ("forecast data.npz --model rbf --lam 1", "(--model) cannot be combined with lam"),
        ("forecast data.npz --scoring r2 --metric mae", "cannot be combined with metric"),
        ("forecast table.csv --target price --group a --method rowwise", "does not cover groups"),
        ("forecast data.npz --class-weight balanced", "needs classes"),
        ("forecast data.npz --scoring r2 --goal 90", "Write 0.9 for 90%"),
        ("forecast table.csv --target price --weight colour", "holds words"),
        ("forecast table.csv --target price --group price", "names the target"),
        ("forecast table.csv --target price --test data.npz", "--test must be too"),
        ("compare data.npz table.csv", "same order"),
        ("compare data.npz data.npz", "named twice"),
        ("compare data.npz table.csv --unlabelled data.npz", "once for each"),
        ("solve model.json --sizes 5 --lam 1 --loss l2", "Unknown loss"),
        ("solve data.npz --sizes 5 --lam 1", "eigenvalues"),
    ],
    ids=lambda text: text[:50],
)
def test_bad_input_exits_with_2_in_a_line_or_two(run, line, cause):
    result = run(line)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert result.stderr.count("\n") <= 2


def test_the_demo_checks_a_forecast_and_then_plans_beyond_its_data(run):
    result = run("demo")
    assert result.exit_code == 0
    check, plan = result.stdout.split("\n2. ")
    assert "trained" in check
    assert re.search(r"About [\d,]+ more reach 97% accuracy with softmax", plan)


def test_help_loads_no_heavy_library():
    code = "import sys, curvecast.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "scipy", "pandas", "sklearn", "matplotlib"} & set(loaded)


@pytest.mark.parametrize("command", ["forecast", "compare", "solve"])
def test_help_names_every_loss_and_metric(run, command, losses, metrics):
    assert {*losses, *metrics} <= set(re.findall(r"\w+", run(f"{command} --help").stdout))


def test_a_feature_map_is_the_librarys_on_centred_rows(run, regression):
    X, y = regression
    result = run("forecast data.npz --features random:relu:40 --sizes 100 --lam 1 --json")
    features = cc.features.RandomFeatures(40, "relu").fit_transform(X - X.mean(axis=0))
    (point,) = json.loads(result.stdout)["points"]
    assert point["test_error"] == pytest.approx(cc.forecast(features, y, [100], lam=1).test_error)
    assert "Unknown --features" in run("forecast data.npz --features wavelets").stderr


def test_one_file_of_images_is_compared_under_several_maps(run, rng):
    images = rng.random((60, 8, 8))
    np.savez("images.npz", X=images, y=images[:, :4].sum(axis=(1, 2)))
    result = run("compare images.npz --features raw --features scattering --sizes 30 --json")
    curves = json.loads(result.stdout)["curves"]
    assert {name: curve["features"] for name, curve in curves.items()} == {
        "raw": 64,
        "scattering": 217,
    }


def test_standard_input_equals_the_file(run, tmp_path):
    flags = ["--target", "price", "--sizes", "50", "--json"]
    piped = subprocess.check_output(
        [sys.executable, "-m", "curvecast", "forecast", "-", *flags],
        input=(tmp_path / "table.csv").read_bytes(),
    )
    from_file = json.loads(run(["forecast", "table.csv", *flags]).stdout)
    assert json.loads(piped) == from_file | {"subject": "Predicting price"}


def test_ctrl_c_leaves_no_traceback_and_keeps_the_old_output(run, tmp_path, population):
    X, y = population(2000, 500, classes=2)
    np.savez("slow.npz", X=X, y=y)
    (tmp_path / "o.csv").write_text("old")
    line = [sys.executable, "-um", "curvecast", "forecast", "slow.npz", "--check", "--csv", "o.csv"]
    with subprocess.Popen(
        line,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A job in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline().startswith("Read 2,000 rows")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert (tmp_path / "o.csv").read_text() == "old"


def test_a_name_is_no_formula_in_a_csv(run, tmp_path):
    (tmp_path / "=1+1.npz").write_bytes((tmp_path / "data.npz").read_bytes())
    run("compare data.npz =1+1.npz --sizes 50 --csv o.csv")
    assert pd.read_csv("o.csv")["name"].tolist() == ["data", "'=1+1"]


def test_a_folder_that_stays_on_disk_gives_the_same_forecast(run, monkeypatch):
    frame = pd.read_csv("table.csv")
    Path("parts").mkdir()
    for part in range(3):
        frame[200 * part : 200 * part + 200].to_parquet(f"parts/part-{part}.parquet", index=False)
    line = "forecast parts --target price --sizes 100,2000 --json"
    expected = json.loads(run(line).stdout)["points"]
    monkeypatch.setattr("curvecast.io.formats.parquet.free_memory", lambda: 1000)
    assert hasattr(cc.read("parts").X, "map_partitions")
    found = json.loads(run(line).stdout)["points"]
    for one, other in zip(found, expected, strict=True):
        assert one["test_error"] == pytest.approx(other["test_error"], rel=1e-3)


def test_a_sparse_matrix_that_the_equations_cannot_hold_is_refused(run):
    sparse.save_npz("vast.npz", sparse.eye_array(200_000, format="csr"))
    np.save("y.npy", np.arange(200_000) / 3)
    result = run("forecast vast.npz --labels y.npy --method rowwise")
    assert (result.exit_code, "GB of memory" in result.stderr) == (2, True)


def test_the_next_round_has_the_last_ones_goal_and_scoring(run, regression, tmp_path):
    X, y = regression
    for rows in (200, 300):
        np.savez(f"{rows}.npz", X=X[:rows], y=y[:rows] > 10)
    last = run("forecast 200.npz --scoring accuracy --goal 80% --json").stdout
    (tmp_path / "plan.json").write_text(last)
    said = run("forecast 300.npz --previous plan.json").stdout
    assert "80% accuracy" in said
    assert "Last round's forecast" in said


def test_a_file_of_scores_is_carried_on_and_forecast_points_there(run, tmp_path):
    n = 100 * 2 ** np.arange(7)
    values = (0.95 - 2.5 / np.sqrt(n)).round(4)
    pd.DataFrame({"n": n, "accuracy": values}).to_csv("scores.csv", index=False, sep=";")
    expected = cc.Forecaster.from_scores(n, values, "accuracy").plan(0.93)
    said = run("extrapolate scores.csv --goal 0.93 --plot o.png --report o.html --csv o.csv").stdout
    assert "\n".join(expected.sentences()) in said
    assert expected.sentences()[0] in (tmp_path / "o.html").read_text(encoding="utf-8")
    assert "nan" not in said.lower()
    assert "curvecast extrapolate" in run("forecast scores.csv --goal 0.93").stderr
    assert "overwrite" in run("extrapolate scores.csv --csv scores.csv").stderr
