import pickle

import numpy as np
import pytest

import curvecast as cc


def test_the_plan_holds_the_true_size_and_sits_on_the_curve(population):
    X, y = population(5000, 200)
    goal = cc.measure(X, y, [700], lam="best", trials=5).test_error[0]
    plan = cc.samples_needed(X[:400], y[:400], goal)
    assert plan.status == "reachable"
    assert plan.low < min(plan.n, 700) <= max(plan.n, 700) < plan.high
    assert plan.floor_low < plan.floor < min(plan.floor_high, goal)
    assert cc.forecast(X[:400], y[:400], [plan.n]).test_error[0] == pytest.approx(goal, rel=0.005)
    assert plan.more == plan.n - 400
    assert f"You have 400 labels. About {round(plan.more, -1):,} more reach" in repr(plan)


def test_a_goal_that_is_met_inside_the_pilot(population):
    X, y = population(2000, 30, classes=2, noise=0.1)
    goal = cc.measure(X, y, [70], lam="best").test_error[0]
    assert cc.samples_needed(X, y, goal).n == pytest.approx(70, rel=0.2)


def test_the_size_lies_past_a_peak(rng):
    X = rng.standard_normal((1000, 20))
    y = X.sum(axis=1) / 20**0.5 + 0.5 * rng.standard_normal(1000)
    # The error is 1 at n = 10, infinite at 20, and 0.25·n/(n − 20) after that.
    plan = cc.samples_needed(X, y, 1.2, lam=0, intercept=False)
    assert plan.n == pytest.approx(25.3, abs=2)


def test_a_goal_below_the_floor(population):
    plan = cc.samples_needed(*population(500, 10), 0.2)
    assert (plan.status, plan.n, plan.low) == ("below_floor", None, np.inf)
    assert plan.floor_low < 0.5 < plan.floor_high


def test_a_goal_at_the_floor_and_a_tiny_pilot_cannot_tell(population):
    X, y = population(500, 10)
    floor = cc.samples_needed(X, y, 0.2).floor
    assert cc.samples_needed(X, y, floor).status == "cannot_tell"
    with pytest.warns(cc.CurvecastWarning, match="cannot tell|no clear sign"):
        assert cc.samples_needed(X[:12], y[:12], 0.1).status == "cannot_tell"


def test_noise_is_never_reachable(rng):
    X, y = rng.standard_normal((300, 500)), rng.random(300) < 0.5
    with pytest.warns(cc.CurvecastWarning, match="no clear sign"):
        assert cc.samples_needed(X, y, 0.4).status != "reachable"


@pytest.mark.parametrize(
    ("goal", "options", "cause"),
    [(5, {}, "0.05 for 5%"), (-1, {}, "negative"), (0.1, {"lam": [1, 2]}, "one number")],
)
def test_bad_goals(goal, options, cause, population):
    with pytest.raises(cc.InputError, match=cause):
        cc.samples_needed(*population(100, 5, classes=2), goal, **options)


@pytest.fixture
def rivals(rng):
    """A few columns win early, and all of them later."""
    X = rng.standard_normal((1500, 150))
    y = X[:, :3].sum(axis=1) + 0.1 * X[:, 3:].sum(axis=1) + 0.5 * rng.standard_normal(1500)
    return {"few": X[:, :3], "all": X}, y


def test_compare_finds_the_crossing(rivals):
    features, y = rivals
    result = cc.compare(features, y, [30, 60, 120, 200, 600, 5000], goal=1.0)
    assert (result.best[0], result.best[-1]) == ("few", "all")
    assert result.clear[[0, -1]].all()
    ((n, *facts),) = result.crossings
    assert facts == ["few", "all", True]
    few, every = (cc.measure(X, y, [n], lam="best").test_error[0] for X in features.values())
    assert few == pytest.approx(every, rel=0.08)
    assert [plan.status for plan in result.plans.values()] == ["below_floor", "reachable"]
    assert len(result.to_frame()) == 12
    assert "all overtakes few" in repr(pickle.loads(pickle.dumps(result)))
    assert len(result.plot().get_legend().get_texts()) == 3


def test_pairing_resolves_less_than_a_band_but_not_nothing(population, rng):
    X, y = population(1000, 20)
    padded = np.c_[X, 0.3 * rng.standard_normal((1000, 25))]
    result = cc.compare({"plain": X, "padded": padded}, y, [300])
    assert result.clear[0]
    assert result.curves["plain"].high[0] > result.curves["padded"].test_error[0]
    blurred = X + 1e-3 * rng.standard_normal(X.shape)
    assert not cc.compare({"plain": X, "blurred": blurred}, y, [100, 5000]).clear.any()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda sets: {"features": list(sets.values())}, "map names"),
        (lambda sets: {"features": {"few": sets["few"]}}, "at least two"),
        (lambda sets: {"features": {**sets, "short": sets["few"][1:]}}, "short: X has 1,499"),
        (lambda sets: {"unlabelled": {"other": sets["few"]}}, "names 'other'"),
        (lambda sets: {"unlabelled": {"all": sets["few"]}}, "150 columns, but unlabelled has 3"),
    ],
)
def test_bad_comparisons(change, cause, rivals):
    with pytest.raises(cc.InputError, match=cause):
        cc.compare(**{"features": rivals[0], "y": rivals[1], **change(rivals[0])})
