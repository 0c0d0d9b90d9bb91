"""The flags that choose the model, its rows and its score give the library's numbers."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier, is_regressor
from sklearn.svm import SVC

import curvecast as cc


@pytest.fixture
def visits(run, population, rng):
    """Four rows for each patient. The last 100 rows are another file's."""
    X, y = population(220, 3, classes=2, shift=0.7)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    frame["patient_id"] = np.arange(220) // 4
    frame["trust"] = rng.uniform(0.1, 3, 220)
    frame["ill"] = np.where(y, "yes", "no")
    frame[:120].to_csv("visits.csv", index=False)
    frame[120:].to_csv("site.csv", index=False)
    return frame[:120], frame[120:]


@pytest.mark.parametrize(
    "flags",
    [
        "--model rbf",
        "--l1 0.5 --lam 1",
        "--class-weight balanced --lam 1",
        "--weight trust --lam 1",
        "--group patient_id --lam 1",
        "--test site.csv --lam 1",
        "--scoring roc_auc --lam 1",
    ],
)
def test_a_flag_is_the_librarys_option(run, visits, flags):
    own, site = visits
    encoder = cc.TableEncoder().fit(own[["a", "b", "c"]])
    X, site_X = (encoder.transform(rows[["a", "b", "c"]]) for rows in visits)
    options = {
        "--model": {"estimator": SVC(), "lam": "best"},
        "--l1": {"l1": 0.5},
        "--class-weight": {"class_weight": "balanced"},
        "--weight": {"sample_weight": own["trust"]},
        "--group": {"groups": own["patient_id"].astype(str)},
        "--test": {"test": (site_X, site["ill"])},
        "--scoring": {"scoring": "roc_auc"},
    }[flags.split()[0]]
    expected = cc.forecast(X, own["ill"], [60], **{"lam": 1} | options)
    dropped = " ".join(f"--drop {name}" for name in ("trust", "patient_id") if name not in flags)
    line = f"forecast visits.csv --sizes 60 --scale --keep patient_id {dropped} {flags} --json"
    record = json.loads(run(line).stdout)
    assert record["method"] == expected.method
    assert record["points"][0]["test_error"] == pytest.approx(expected.test_error[0])


@pytest.mark.parametrize("name", ["forest", "boosting", "rbf"])
def test_each_named_model_suits_its_task(name, population):
    X, y = population(30, 2)
    for labels, is_its_kind in ((y, is_regressor), (y > 0, is_classifier)):
        assert is_its_kind(cc.measure(X, labels, [20], estimator=name, trials=1).estimator(20))


@pytest.mark.usefixtures("visits")
@pytest.mark.parametrize("flags", ["", "--drop patient_id", "--group patient_id"])
def test_repeated_identifiers_are_held_out_together(run, flags):
    result = run(f"forecast visits.csv --sizes 60 --loss square {flags}")
    assert ("holds repeated identifiers" in result.stdout) == ("--group" not in flags)
    assert "The 120 rows come in 30 groups" in result.stdout
    assert "trained on parts of the labelled rows" in result.stdout
    assert re.search(r"labels +groups.*\n.*\n +60 +15 ", result.stdout)


def test_a_goal_is_in_the_scores_direction_and_units(run, regression):
    X, y = regression
    np.savez("classes.npz", X=X[:200, :5], y=y[:200] > np.median(y))
    line = "forecast classes.npz --loss square --sizes 50"
    by_error = json.loads(run(f"{line} --goal 40% --json").stdout)
    by_score = json.loads(run(f"{line} --scoring accuracy --goal 60% --json").stdout)
    assert by_score["plan"]["n"] == by_error["plan"]["n"] > 0
    assert "for 60% accuracy with least squares" in by_score["answer"]["sentences"][0]
    np.savez("prices.npz", X=X[:100, :3], y=1000 * y[:100])
    text = run("forecast prices.npz --scoring rmse --goal 1,500 --sizes 50").stdout
    assert "an RMSE of 1,500" in text


def test_a_goal_in_per_cent_is_the_same_number(regression):
    forecaster = cc.Forecaster(*regression, metric="relative_mse")
    goals = [forecaster.plan(text, sizes=[50]).goal for text in ("14.1%", " 7 %", "1e-2")]
    assert goals == [0.141, 0.07, 0.01]


def test_many_classes_get_softmax_where_least_squares_would_mask_one(run, rng):
    classes = rng.integers(3, size=150)
    X = 4 * classes[:, None] + rng.standard_normal((150, 2))
    np.savez("line.npz", X=X, y=np.array(["low", "mid", "high"])[classes])
    default, old = (
        json.loads(run(f"forecast line.npz --sizes 100 --json {flags}").stdout)
        for flags in ("", "--loss square")
    )
    assert "with softmax" in default["answer"]["sentences"][0]
    assert default["points"][0]["test_error"] < old["points"][0]["test_error"] - 0.1
