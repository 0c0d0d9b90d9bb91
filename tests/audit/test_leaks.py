import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import curvecast as cc


def few(rows):
    return np.arange(len(rows)) % 50 == 0


LEAKS = {
    "a line": lambda y: (3 * y + 1, y),
    "a curve": lambda y: (np.exp(y), y),
    "a copy but for a few rows": lambda y: (y.mask(few(y), 40.0), y),
    "the quantity behind a class": lambda y: (y, y > 0),
    "the class in other words": lambda y: (np.where(y > 0, "upper", "lower"), y > 0),
    "the class but for a few rows": lambda y: (1 * ((y > 0) ^ few(y)), y > 0),
    "a finer class": lambda y: (np.array(list("pqrs"))[np.digitize(y, [-1, 0, 1])], y > 0),
    "a gap for one class": lambda y: (pd.Series(np.cos(y.index)).mask(y > 0), y > 0),
    "one of many classes": lambda y: (
        10 * np.digitize(y, [-1, 1]),
        pd.cut(y, [-99, -1, 1, 99]).astype(str),
    ),
}


@pytest.mark.parametrize("case", LEAKS)
def test_a_leak_is_left_out_and_said_first(case, table, audit, error):
    X, y = table
    leak, y = LEAKS[case](y)
    curve = audit(X.assign(leak=leak), y, lam=1).curve([200])
    assert curve.test_error[0] == pytest.approx(error(X, y, lam=1))
    assert curve.sentences()[0].startswith("The column 'leak' gives the label away")
    assert "would show" in curve.sentences()[0]
    assert "--keep leak" in curve.sentences()[0]


def test_two_columns_that_make_up_the_label_both_go(table, found):
    X, y = table
    assert found(X.assign(p=y - X.d**2, q=X.d**2), y) == {"leak": ("p", "q")}
    assert found(X.assign(p=np.exp(y - X.d**2), q=np.exp(X.d**2)), np.exp(y))["leak"] == ("p", "q")


def test_a_leak_never_meets_a_goal_unless_it_is_kept(table, audit):
    X, y = table
    X = X.assign(tax=y / 5)
    assert audit(X, y).plan(0.1).status == "below_floor"
    kept = audit(X, y, keep=["tax"])
    assert not [each for each in kept.findings if each.kind == "leak"]
    assert kept.plan(0.1).more == 0


def test_the_model_takes_the_frame_and_ignores_the_leak(table, audit):
    X, y = table
    X = X.assign(tax=y / 5)
    naming_it = make_pipeline(
        make_column_transformer(("passthrough", ["a", "b", "c", "tax"])), Ridge()
    )
    for options in ({}, {"estimator": naming_it}):
        curve = audit(X, y, **options).curve([200])
        model = curve.estimator(200).fit(X, y)
        assert curve.test_error[0] == pytest.approx(1, rel=0.15)
        np.testing.assert_array_equal(model.predict(X), model.predict(X.assign(tax=0.0)))


def test_an_array_is_used_as_given_but_its_plan_never_says_enough(table, audit, error):
    X, y = table
    rows = np.c_[X, y / 5]
    plan = audit(rows, y).plan(0.1)
    assert plan.today.error < 0.01
    assert (plan.status, plan.more, plan.answer.state) == ("cannot_tell", None, "flattered")
    assert "The column 5 gives the label away" in plan.sentences()[0]
    assert "enough" not in str(plan)
    assert error(rows, y, drop=[5]) == pytest.approx(error(X.to_numpy(), y))
    assert audit(rows, y, keep=[5]).plan(0.1).more == 0


def test_a_column_that_nearly_decides_stays_and_opens_the_answer(table, audit, error, rng):
    X, y = table
    with_it = X.assign(estimate=y + 0.3 * rng.standard_normal(300))
    curve = audit(with_it, y).curve([300])
    assert curve.test_error[0] == pytest.approx(error(with_it, y, 300, keep=["estimate"]))
    first = curve.sentences()[0]
    assert first.startswith("The column 'estimate' alone nearly decides the label")
    assert f"{curve.test_error[0]:#.3g} with it, and {error(X, y, 300):#.3g} without" in first


@pytest.mark.parametrize(
    "label",
    [
        lambda X, noise: X.a + X.b + 0.1 * noise,
        lambda X, noise: X.a + X.b + 0.3 * noise > 0,
        lambda X, noise: X.a + 0.6 * noise,
        lambda X, noise: np.exp(3 * (X.a + X.b)),
        lambda X, noise: X.a + X.b + noise > 2.8,
    ],
)
def test_good_features_and_rare_classes_are_no_leak(table, found, label, rng):
    X, _ = table
    assert set(found(X, label(X, rng.standard_normal(300)))) <= {"rare_class"}


def test_classes_that_lie_far_apart_are_no_leak(found):
    X, y = load_iris(return_X_y=True, as_frame=True)
    assert found(X, y == 0) == {}


def test_a_labelling_tools_fields_go_but_a_bookings_lead_time_stays(table, found, rng):
    X, y = table
    X = X.assign(lead_time=rng.exponential(size=300))
    assert found(X, y) == {}
    X = X.assign(annotator=rng.integers(3, size=300))
    assert found(X, y) == {"tool_fields": ("lead_time", "annotator")}
    assert found(X, y, keep=["lead_time"]) == {"tool_fields": ("annotator",)}


def test_a_leak_in_the_blanks_does_not_pass_its_figure_off_as_flattered(table, audit):
    X, y = table
    X = X.assign(days=np.where(y > 0, np.arange(300) % 19, np.nan))
    (leak,) = (each for each in audit(X, y > 0).findings if each.kind == "leak")
    assert leak.text.startswith(
        "The column 'days' gives the label away to a model that can read it"
    )


@pytest.mark.filterwarnings("ignore::curvecast.FindingWarning")
@pytest.mark.parametrize(("noise", "kind"), [(0.0, "leak"), (0.45, "strong_column")])
def test_a_telling_column_is_still_found_among_many_rows(rng, noise, kind):
    X = rng.standard_normal((12_000, 20))
    y = rng.random(len(X)) < 0.5
    X[:, 0] = 2.0 * y + noise * rng.standard_normal(len(X))
    assert kind in [each.kind for each in cc.Forecaster(X, y, loss="square").findings]
