"""What a plan advises: when to stop, which model, which threshold, and how last round fared."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.metrics import precision_score, recall_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import curvecast as cc


@pytest.fixture
def wide(population):
    """More columns than a pilot has rows, so that no floor is proved."""
    return population(1500, 400, 2, noise=0.8)


@pytest.fixture
def bent(rng):
    X = pd.DataFrame(rng.uniform(-1, 1, (240, 2)), columns=["a", "b"])
    return X, X.a + 2 * np.abs(X.b) + 0.1 * rng.standard_normal(240)


def test_a_hopeless_goal_is_unlikely_and_buys_nothing(wide, tmp_path):
    X, y = wide
    forecaster = cc.Forecaster(X[:300], y[:300])
    plan = forecaster.plan("1%", cost=2)
    assert (plan.status, plan.more, plan.next_look, plan.floor_low) == ("unlikely", None, None, 0)
    headline, *details = plan.sentences()
    assert "unlikely to reach an error rate of 1%" in headline
    assert f"With 3,000 labels, expect {plan.ahead.error:.1%}" in " ".join(details)
    assert "cost" not in str(plan)
    plan.save(tmp_path / "plan.json")
    assert str(cc.load(tmp_path / "plan.json")) == str(plan)

    # The odds are those of the band at 100 times the pilot.
    far = forecaster.curve([30_000])
    goals = (far.low[0], far.test_error[0], far.high[0])
    assert [forecaster.plan(goal).odds for goal in goals] == pytest.approx(
        [0.05, 0.5, 0.95], abs=0.01
    )


def test_the_next_look_is_nearer_where_less_is_needed_to_decide(wide):
    X, y = wide
    forecaster = cc.Forecaster(X[:300], y[:300])
    far = forecaster.curve([30_000])
    low, middle = far.low[0], far.test_error[0]
    doubtful, even = (forecaster.plan(low**k * middle ** (1 - k)) for k in (0.7, 0.05))
    assert doubtful.status == even.status == "cannot_tell"
    assert 450 <= doubtful.next_look.n < even.next_look.n <= 1200
    assert "doubtful" in doubtful.sentences()[0]
    assert "about 1 chance in 10" in doubtful.sentences()[0]
    assert "about 5 chances in 10" in even.sentences()[1]


def test_a_plan_on_a_table_tries_boosting_unless_a_model_is_named(bent, tmp_path):
    plan = cc.samples_needed(*bent, 0.1, sizes=[200])
    assert (plan.status, plan.alternative.more) == ("below_floor", 0)
    assert plan.sentences()[0].startswith("Gradient boosting does clearly better here")
    assert "already meets the goal" in plan.sentences()[0]
    plan.save(tmp_path / "plan.json")
    loaded = cc.load(tmp_path / "plan.json")
    assert str(loaded) == str(plan)
    assert "HistGradientBoosting" in repr(loaded.alternative.curve.estimator(240))
    for options in ({"estimator": "linear"}, {"lam": 1}):
        assert cc.samples_needed(*bent, 0.1, **options).alternative is None


def test_boosting_goes_unsaid_where_it_is_no_better(bent):
    X, y = bent
    plan = cc.samples_needed(X, y - 2 * np.abs(X.b) + X.b, 0.001)
    assert plan.alternative is None
    assert "oosting" not in str(plan)


def test_models_are_compared_where_the_lead_changes_hands(bent):
    X, y = bent
    models = {"line": "linear", "neighbours": KNeighborsRegressor(12)}
    result = cc.compare(X, y + 2 * X.a, [15, 30, 60, 200], models=models, goal=0.08, lam=0.1)
    assert (result.best[0], result.best[-1]) == ("line", "neighbours")
    assert [(each.after, each.clear) for each in result.crossings] == [("neighbours", True)]
    assert result.sentences()[0].startswith("neighbours wins")
    assert "ridge" not in result.sentences()[0]
    alone = cc.forecast(X, y + 2 * X.a, result.n, lam=0.1, method="rowwise")
    np.testing.assert_allclose(result.curves["line"].test_error, alone.test_error, rtol=1e-3)


def test_sets_and_models_are_crossed_and_clear_losers_get_fewer_fits(bent):
    X, y = bent
    sizes = []

    class Counted(DecisionTreeRegressor):
        def fit(self, X, y):
            sizes.append((X.shape[1], len(y)))
            return super().fit(X, y)

    result = cc.compare({"both": X, "a": X[["a"]]}, y, [200], models=[Counted(), DummyRegressor()])
    assert list(result.curves)[:2] == ["both, Counted", "both, DummyRegressor"]
    assert result.best == ("both, Counted",)
    assert sizes.count((1, 200)) == 8 < sizes.count((2, 200))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"models": ["linear"]}, "at least two"),
        ({"models": "boosting"}, "must be a list"),
        ({"models": ["linear", "trees"]}, "trees"),
        ({"models": ["rbf", "rbf"]}, "two of one kind"),
        ({"models": ["linear", "rbf"], "estimator": "forest"}, "among the models"),
        ({"models": ["forest", "rbf"], "lam": 1}, "cannot be combined with lam"),
    ],
)
def test_bad_models_are_refused(bent, options, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.compare(*bent, **options)


@pytest.fixture
def screening(rng):
    """Classes two deviations apart, of which the ill are a quarter."""
    y = rng.random(20_000) < 0.25
    return rng.standard_normal((20_000, 3)) + np.outer(y, [2, 0, 0]), y


@pytest.mark.parametrize(
    "scoring", ["recall@specificity=0.9", "recall@precision=0.8", "precision@recall=0.8"]
)
def test_an_operating_point_is_the_closed_form_and_the_estimator_has_it(screening, scoring):
    X, y = screening
    cuts = np.linspace(-2, 4, 4000)
    rates = {"recall": norm.sf(cuts - 2), "specificity": norm.cdf(cuts)}
    rates["precision"] = rates["recall"] / (rates["recall"] + 3 * norm.sf(cuts))
    scored, held, level = scoring.replace("=", "@").split("@")
    exact = rates[scored][np.abs(rates[held] - float(level)).argmin()]

    curve = cc.forecast(X[:6000], y[:6000], [3000], scoring=scoring)
    assert curve.score[0] == pytest.approx(exact, rel=0.05)
    guess = clone(curve.estimator(3000)).fit(X[:3000], y[:3000]).predict(X[6000:])
    real = {
        "recall": recall_score(y[6000:], guess),
        "specificity": recall_score(~y[6000:], ~guess),
        "precision": precision_score(y[6000:], guess),
    }
    assert real[held] == pytest.approx(float(level), abs=0.03)
    assert real[scored] == pytest.approx(curve.score[0], rel=0.08)


def test_the_rarer_class_is_the_one_to_find_whatever_its_name(screening, tmp_path):
    X, y = (each[:400] for each in screening)
    expected = cc.forecast(X, y, [300], scoring="recall@specificity=0.9")
    with pytest.warns(cc.CurvecastWarning, match="rarer one"):
        found = cc.forecast(
            X, np.where(y, "ill", "well"), [300], scoring="Sensitivity @ specificity = 90%"
        )
    assert found.score == pytest.approx(expected.score, rel=0.01)
    assert "recall at 90% specificity" in found.sentences()[0]
    found.save(tmp_path / "curve.json")
    model = cc.load(tmp_path / "curve.json").estimator(300).fit(X, np.where(y, "ill", "well"))
    assert np.mean(model.predict(X[~y]) == "well") == pytest.approx(0.9, abs=0.02)
    for scoring in ("recall@specificity=90", "recall@recall=0.5", "recall@"):
        with pytest.raises(cc.InputError, match="must be one of recall@specificity"):
            cc.forecast(X, y, scoring=scoring)


def test_a_goal_of_recall_alone_is_met_by_a_threshold(screening):
    X, y = (each[:600] for each in screening)
    first = cc.samples_needed(X, y, "95%", scoring="recall").sentences()[0]
    precision = cc.forecast(X, y, [600], scoring="precision@recall=0.95").score[0]
    assert first.startswith(
        f"A lower threshold gives 95% recall today, at {precision:.1%} precision"
    )
    assert "6,000 labels would make" in first


def test_the_last_round_is_reviewed_and_a_miss_comes_first(population, tmp_path, rng):
    X, y = population(600, 100, noise=0.3)
    first = cc.Forecaster(X[:200], y[:200])
    last = first.plan(first.curve([500]).test_error[0])
    last.save(tmp_path / "plan.json")
    plan = cc.samples_needed(X[:400], y[:400], previous=tmp_path / "plan.json")
    assert plan.goal == last.goal
    came_true, budget = plan.sentences()[1:3]
    assert came_true.startswith("Last round's forecast held: from 200 labels")
    assert f"and they give {plan.today.error:.3f}" in came_true
    assert budget.startswith("The budget for this goal was about 500 labels in all last round")

    careless = np.r_[y[:200], y[200:] + y.std() * rng.standard_normal(400)]
    curve = cc.Forecaster(X, careless).curve(previous=last)
    assert curve.sentences()[0].startswith("Last round's forecast was too hopeful")
    for rows, options, cause in ((600, {"metric": "mae"}, "same metric"), (100, {}, "only 100")):
        with pytest.raises(cc.InputError, match=cause):
            cc.samples_needed(X[:rows], y[:rows], previous=last, **options)


def test_the_last_rounds_goal_keeps_its_meaning(screening):
    X, y = screening
    last = cc.samples_needed(X[:200], y[:200], "86%", scoring="accuracy")
    same = cc.samples_needed(X[:400], y[:400], previous=last)
    assert (same.goal, same.curve.scoring) == (0.86, "accuracy")
    as_errors = cc.Forecaster(X[:400], y[:400]).plan(previous=last)
    assert (as_errors.goal, as_errors.status) == (0.14, same.status)
    assert "The budget for this goal" in str(as_errors)


def test_the_next_round_keeps_the_named_model_and_the_price(bent, tmp_path):
    X, y = bent
    cc.Forecaster(X[:120], y[:120], estimator="rbf").plan(0.3, cost="0,40 €").save(tmp_path / "p")
    same = cc.samples_needed(X[:240], y[:240], previous=tmp_path / "p")
    assert (same.curve.loss, same.curve.price) == ("SVR", (0.4, "€"))
    assert "The budget for this goal" in str(same)
    other = cc.samples_needed(X[:240], y[:240], previous=tmp_path / "p", lam=1.0)
    assert other.curve.loss == "square"
    assert "The budget for this goal" not in str(other)


def test_a_column_that_was_dropped_last_round_is_named_first(bent):
    X, y = bent
    name = "b"
    last = cc.samples_needed(X[:120], y[:120], 0.3, estimator="linear", drop=name)
    assert f"--drop {name}" in cc.samples_needed(X[:240], y[:240], previous=last).sentences()[0]


@pytest.mark.parametrize(
    ("judge", "task"),
    [
        ({"scoring": "accuracy"}, "classification"),
        ({"metric": "balanced_error"}, "classification"),
        ({"scoring": "r2"}, "regression"),
        ({"metric": "mae"}, "regression"),
    ],
)
@pytest.mark.parametrize("lowest", [0, 4])
def test_the_score_says_what_whole_numbers_are(rng, judge, task, lowest):
    X = rng.standard_normal((300, 3))
    grades = lowest + np.digitize(X[:, 0] + rng.standard_normal(300) / 2, [-0.5, 0.5])
    assert cc.forecast(X, grades, [200], **judge).task == task


def test_a_score_that_does_not_suit_the_last_column_names_it(tmp_path):
    rows = [f"{k * 7 % 11},{k * k % 97}.5,{'ab'[k % 2]}" for k in range(60)]
    (tmp_path / "houses.csv").write_text("\n".join(["rooms,price,town", *rows]), encoding="utf-8")
    with pytest.raises(cc.InputError, match=r"scoring is one for regression.*'town'.*--target"):
        cc.Forecaster(cc.read(tmp_path / "houses.csv"), scoring="mae")


def test_another_question_is_not_reviewed_as_the_same(bent):
    X, y = bent
    y = y.rename("height")
    last = cc.samples_needed(X[:120], y[:120], 0.3, estimator="linear")
    for rows, labels, cause in (
        (X, y.rename("width"), "for predicting height"),
        (X.add_prefix("other "), y, "another table"),
    ):
        with pytest.raises(cc.InputError, match=cause):
            cc.samples_needed(rows, labels, previous=last)
    for rows, model, cause in ((120, "linear", "no labels were added"), (240, "rbf", "an SVM")):
        said = str(cc.samples_needed(X[:rows], y[:rows], previous=last, estimator=model))
        assert cause in said.partition("cannot be checked")[2].partition(".")[0]


def test_too_strong_a_penalty_loses_a_rare_class_beyond_the_pilot_too(rng):
    X = rng.standard_normal((40_000, 6))
    y = X[:, 0] + X[:, 1] + rng.standard_normal(len(X)) > 3
    curve = cc.forecast(X[:800], y[:800], [2000, 10_000], scoring="recall", lam=120)
    for n, recall in zip(curve.n, curve.score, strict=True):
        model = curve.estimator(n).fit(X[:n], y[:n])
        assert recall == pytest.approx(
            recall_score(y[10_000:], model.predict(X[10_000:])), abs=0.08
        )


@pytest.mark.filterwarnings("ignore:Below n = ")
def test_a_forecast_does_not_hang_on_the_other_sizes(rng):
    y = rng.random(400) < 0.15
    X = (rng.random((400, 1500)) < 0.01 + 0.12 * np.outer(y, np.arange(1500) < 100)) / 4
    alone, among = (cc.forecast(X, y, n, scoring="f1") for n in ([350], [50, 100, 200, 350]))
    assert alone.test_error[-1] == pytest.approx(among.test_error[-1], rel=0.05)


def test_a_steep_start_is_no_promise_of_an_error_below_the_noise(bent):
    forecaster = cc.Forecaster(*bent, estimator="boosting")
    assert forecaster.curve([5000]).high[0] > 0.1**2
    assert forecaster.plan(0.002, sizes=[240]).status != "reachable"
