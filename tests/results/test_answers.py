"""The sentences that the library, the terminal and the page share."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

import curvecast as cc


@pytest.fixture
def pilot(population):
    return population(300, 100)


def test_more_counts_from_the_labels_in_hand(pilot):
    curve = cc.forecast(*pilot, [100, 600])
    met, ahead = (cc.samples_needed(*pilot, goal) for goal in curve.test_error)
    assert met.more == 0
    assert ahead.more == pytest.approx(300, abs=15)
    assert ahead.n < ahead.likely < ahead.high
    assert cc.samples_needed(*pilot, 0).more is None
    for plan in (met, ahead):
        assert "ridge regression" in plan.sentences()[0]
        assert not re.search("pilot|floor|band", str(plan))


def test_a_goal_that_guessing_meets_gets_no_count(pilot):
    headline, advice, *_ = cc.samples_needed(*pilot, 5).sentences()
    assert headline.startswith("The goal, a mean squared error of 5, needs no model")
    assert advice == "Choose a harder goal."


def test_an_accuracy_typed_as_an_error_is_pointed_out(pilot):
    X, y = pilot
    with pytest.warns(cc.CurvecastWarning, match="scoring"):
        plan = cc.samples_needed(X, y > 0, 0.9, loss="square")
    assert plan.sentences()[1].startswith("If you meant 90% accuracy, add --scoring accuracy")


def test_a_doubtful_goal_says_so_before_it_asks_for_patience(pilot):
    plan = cc.samples_needed(*pilot, 0)
    plan = replace(
        plan,
        status="cannot_tell",
        goal=plan.floor / 2,
        odds=0.2,
        next_look=replace(plan.today, n=600),
    )
    headline, doubt, *_ = plan.sentences()
    assert headline.startswith("It is doubtful that more labels reach")
    assert headline.endswith("2 chances in 10. To find out, label about 300 more, then ask again.")
    assert doubt.startswith("Those odds are for up to 30,000 labels.")


def test_copies_are_named_and_not_counted(pilot):
    X, y = pilot
    with pytest.warns(cc.CurvecastWarning, match="duplicates"):
        plan = cc.samples_needed(np.r_[X, X], np.r_[y, y], 0.7)
    assert plan.rows == 300
    assert plan.sentences()[1].startswith("300 of 600 rows are duplicates")


def test_a_few_labels_of_difference_crown_nobody(pilot, rng):
    X, y = pilot
    goal = cc.forecast(X, y, [500]).test_error[0]
    sets = {"one": X, "other": X + 0.003 * rng.standard_normal(X.shape)}
    result = cc.compare(sets, y, [100], goal=goal)
    assert re.match(r"It is a tie between (one and other|other and one)\.", result.verdicts()[0])


def test_a_set_that_cannot_tell_stays_in_the_race(pilot):
    X, y = pilot
    easy_goal = cc.forecast(X[:, :25], y, [50]).test_error[0]
    result = cc.compare({"all": X, "some": X[:, :25]}, y, [300], goal=easy_goal)
    assert result.verdicts()[0].startswith("all wins")
    unsure = replace(
        result.plans["all"], status="cannot_tell", n=None, next_look=result.plans["all"].today
    )
    headline = replace(result, plans=result.plans | {"all": unsure}).verdicts()[0]
    assert headline.startswith("There is no winner yet: all is ahead")


def test_sets_may_be_named_by_numbers(pilot, tmp_path):
    X, y = pilot
    result = cc.compare({0: X, 1: X[:, :25]}, y, [300], goal=0.5, report=tmp_path / "page.html")
    header, _, row, *_ = map(str.split, result.tables().splitlines())
    assert (header, row[-1]) == (["labels", "0", "1", "best"], "0")


def test_a_warning_names_its_set(pilot, rng):
    X, y = pilot
    with pytest.warns(cc.CurvecastWarning, match="^static: These rows show no clear sign"):
        result = cc.compare({"real": X, "static": rng.standard_normal((300, 10))}, y, [1000])
    assert "There is no sign of learning from static." in result.verdicts()


@pytest.mark.parametrize(
    ("value", "written"),
    [(0, "0"), (0.5, "0.500"), (999.7, "1,000"), (5.6789e9, "5,680,000,000"), (math.nan, "n/a")],
)
def test_large_numbers_have_one_style(model, value, written):
    assert cc.solve(model, [10], lam=1).judge.number(value) == written


def test_a_goal_is_echoed_as_typed_and_a_small_error_is_not_zero(model):
    judge = cc.solve(model, [10], lam=1, loss="hinge").judge
    assert [judge.goal_number(goal) for goal in (0.16, 0.07, 0.0125)] == ["16%", "7%", "1.25%"]
    assert judge.number(0.0003) == "0.030%"


def test_a_price_keeps_its_currency(pilot):
    price = cc.Forecaster(*pilot).curve([50], cost="€0.40").price
    assert [price.of(count) for count in (3, 50, 10_000)] == ["€1.20", "€20", "€4,000"]
