"""Curves from values that were measured elsewhere."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.model_selection import learning_curve

import curvecast as cc

SIZES = 100 * 2 ** np.arange(7)


def accuracy(n):
    return 0.95 - 2.5 / np.sqrt(n)


@pytest.mark.parametrize("n", [SIZES, np.arange(100, 4100, 100)], ids=["doubling", "dense"])
def test_an_exact_law_is_followed(n):
    forecaster = cc.Forecaster.from_scores(n, accuracy(n).round(4), "accuracy")
    plan = forecaster.plan("93%")
    assert plan.n == pytest.approx(15_625, rel=0.1)
    assert plan.low < 15_625 < plan.high
    assert plan.sentences()[0].endswith("more reach 93% accuracy with your model.")
    assert forecaster.plan("80%").more == 0
    assert forecaster.plan("99.9%").status == "unlikely"


def test_errors_scores_and_their_units_give_one_curve():
    at = [150, 6400, 50_000]
    errors = 1 - accuracy(SIZES)
    expected = cc.extrapolate(SIZES, errors, at)
    assert expected.extrapolated.tolist() == [False, False, True]
    assert expected.score is None
    for values, scoring, unit in (
        (1 - errors, "accuracy", 1),
        (100 - 100 * errors, "f1", 1),
        (-1e-9 * errors, "neg_mean_squared_error", 1e-9),
        (1e9 * errors, "rmse", 1e9),
    ):
        found = cc.extrapolate(SIZES[::-1], values[::-1], at, scoring)
        assert_allclose(found.test_error, unit * expected.test_error, rtol=1e-6)
        assert_allclose(found.low, unit * expected.low, rtol=1e-6)


def test_the_output_of_learning_curve_is_carried_to_real_training(population):
    X, y = population(9000, 60, noise=0.5)
    scoring = "neg_mean_squared_error"
    sizes, _, scores = learning_curve(
        Ridge(), X, y, train_sizes=[75, 150, 300, 600, 6000], scoring=scoring
    )
    curve = cc.extrapolate(sizes[:-1], scores[:-1], [6000], scoring)
    assert curve.score_low[0] < scores[-1].mean() < curve.score_high[0]
    repeated = cc.extrapolate(np.repeat(sizes[:-1], 5), scores[:-1].ravel(), [6000], scoring)
    assert repeated.score == pytest.approx(curve.score)


def test_points_that_wobble_or_are_few_get_a_wider_band():
    def width(sizes, errors):
        curve = cc.extrapolate(sizes, errors, [64_000])
        return curve.high[0] / curve.low[0]

    errors = 0.1 + 0.1 / np.sqrt(SIZES)
    steady = width(SIZES, errors)
    assert width(SIZES, errors * [1, 1.1, 0.9, 1.1, 0.9, 1.1, 0.9]) > 1.3 * steady
    assert width(SIZES[-3:], errors[-3:]) > steady
    close = cc.Forecaster.from_scores([1000, 1100, 1200], [0.2, 0.195, 0.191])
    with pytest.warns(cc.CurvecastWarning, match="cannot tell"):
        assert close.plan(0.15).status == "cannot_tell"


@pytest.mark.parametrize(
    ("sizes", "values", "scoring", "cause"),
    [
        ([100, 200, 200], [0.3, 0.2, 0.2], None, "3 to 1,000 different sizes, but there are 2"),
        ([100, 200, 400], [0.3, np.nan, 0.2], None, "but there are 2"),
        ([], [], None, "but there are 0"),
        (np.arange(1, 2000), np.ones(1999), None, "but there are 1,999"),
        ([100, 200, 400], [0.7, 0.8, 0.9], None, "get worse with more labels.*name the score"),
        ([100, 200, 400], [0.3, 0.2, 0.1], "accuracy", "get worse with more labels"),
        ([0.25, 0.5, 1], [0.3, 0.2, 0.1], None, "whole counts"),
        ([100, 200, 400], [0.3, 0.2], None, "one number for each"),
        ([100, 200, 400], [np.inf, 0.2, 0.1], None, "finite"),
        ([100, 200, 400], ["a", "b", "c"], None, "must be numbers"),
        ([100, 200, 400], [-0.3, -0.2, -0.1], None, "negative"),
        ([100, 200, 400], [70, 80, 300], "accuracy", "at most 1"),
        ([100, 200, 400], [0.8, 0.9, 1], "accuracy", "largest size is perfect"),
        ([100, 200, 400], [0.7, 0.8, 0.9], "acuracy", "nearest are: accuracy"),
    ],
)
def test_what_is_no_curve_is_refused(sizes, values, scoring, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.extrapolate(sizes, values, [1000], scoring)


def test_a_curve_is_not_carried_downwards():
    with pytest.raises(cc.InputError, match="below the smallest that was measured, 100"):
        cc.extrapolate(SIZES, 1 - accuracy(SIZES), [50])


@pytest.mark.parametrize(
    "columns",
    [
        {"n": SIZES, "accuracy": accuracy(SIZES)},
        {"Val Acc": 100 * accuracy(SIZES), "TrainSize": SIZES, "train_acc": 99, "seed": 0},
        {"labels": SIZES, "acc_run1": accuracy(SIZES) + 1e-9, "acc_run2": accuracy(SIZES) - 1e-9},
    ],
)
def test_a_tables_names_say_what_it_holds(columns):
    found = cc.Forecaster.from_scores(pd.DataFrame(columns)).curve([20_000])
    assert found.score == pytest.approx(
        cc.extrapolate(SIZES, accuracy(SIZES), [20_000], "accuracy").score
    )


def test_an_ambiguous_table_is_refused():
    table = pd.DataFrame({"n": SIZES, "accuracy": accuracy(SIZES), "loss": 1 - accuracy(SIZES)})
    with pytest.raises(cc.InputError, match="'accuracy' or 'loss'"):
        cc.Forecaster.from_scores(table)
    assert cc.Forecaster.from_scores(table, "loss").curve().scoring is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n,recall@1,recall@10|100,.5,.8|200,.6,.9|400,.7,.95", "Which column"),
        ("n,split,acc|100,val,.5|100,test,.6|200,val,.6|400,val,.7", "'split' differs"),
        ("n,epoch,acc|100,1,.5|100,2,.6|200,2,.7|400,2,.8", "'epoch' differs"),
        ("n,acc,train_loss|100,78 ± 1,.3|200,82 ± 1,.2|400,86 ± 2,.1", "'acc' must hold plain"),
        ("n,loss|100,.9|200,.7|400,diverged|800,.5", "'loss' must hold plain"),
        ("n|100|200|400", "no column of scores"),
        ("epoch,val_loss|1,.9|2,.7|3,.6", "counts of training rows"),
        ("n,acc|100,.78|200,83|400,86", "at most 1"),
    ],
)
def test_a_file_that_is_not_one_curve_is_refused(tmp_path, text, cause):
    (tmp_path / "scores.csv").write_text(text.replace("|", "\n"), encoding="utf-8")
    with pytest.raises(cc.InputError, match=cause):
        cc.Forecaster.from_scores(cc.read_scores(tmp_path / "scores.csv"))


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("n,error|500,22%|1000,17%|2000,14%|4000,12%", "10%"),
        ("n,error (%)|500,22|1k,17|2k,14|4k,12", "10%"),
        ("n,error|500,22|1000,17|2000,14|4000,12", 10),
        (",n,acc,seed|0,500,.78,0|1,1000,.83,0|2,2000,.86,0|3,4000,.88,0", 0.9),
        ("My runs||accuracy;utterances|0,78;500|0,83;1000|0,86;2000|0,88;4000", "90%"),
    ],
)
def test_files_as_people_type_them_give_one_plan(tmp_path, text, goal):
    (tmp_path / "scores.csv").write_text(text.replace("|", "\n"))
    found = cc.Forecaster.from_scores(cc.read_scores(tmp_path / "scores.csv")).plan(goal)
    expected = cc.Forecaster.from_scores([500, 1000, 2000, 4000], [0.22, 0.17, 0.14, 0.12]).plan(
        0.1
    )
    assert found.n == pytest.approx(expected.n, abs=1)


def test_a_goal_in_per_cent_needs_values_that_are_shares():
    with pytest.raises(cc.InputError, match="not shares"):
        cc.Forecaster.from_scores([500, 1000, 2000], [22, 17, 14]).plan("10%")


def test_a_plateau_is_taken_and_a_last_jump_is_warned_of():
    flat = cc.extrapolate([500, 1000, 2000, 4000], [0.990, 0.991, 0.989, 0.991], [9000], "accuracy")
    assert flat.score_low[0] < 0.991 < flat.score_high[0]
    with pytest.warns(cc.CurvecastWarning, match="at 1,600 labels is clearly worse"):
        cc.extrapolate(SIZES[:5], [0.9, 0.7, 0.6, 0.5, 0.9])


def test_a_plan_from_scores_is_saved_whole(tmp_path):
    plan = cc.Forecaster.from_scores(SIZES, accuracy(SIZES), "accuracy").plan(0.93, cost="$2")
    plan.save(tmp_path / "plan.json")
    loaded = cc.load(tmp_path / "plan.json")
    assert (str(loaded), loaded.tables()) == (str(plan), plan.tables())


def test_labelled_rows_with_such_names_can_be_kept(rng):
    X = pd.DataFrame({"size": rng.integers(1, 90, 100)})
    y = pd.Series(X["size"] / 30 + rng.standard_normal(100), name="loss")
    with pytest.raises(cc.InputError, match="curvecast extrapolate"):
        cc.Forecaster(X, y)
    assert cc.forecast(X, y, [50], keep=["size"]).test_error[0] < 2
    assert cc.forecast(X + 0.5, y, [50]).test_error[0] < 2
    assert cc.forecast(X.assign(age=rng.random(100)), y, [50]).test_error[0] < 2
