import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier

import curvecast as cc


def rounds(X, y, start, count, times, **options):
    rows, marks = np.arange(start), np.ones(start, bool)
    for _ in range(times):
        pool = np.delete(np.arange(len(y)), rows)
        batch = cc.next_rows(X[rows], y[rows], X[pool], count, at_random=marks, **options)
        rows, marks = np.r_[rows, pool[batch.rows]], np.r_[marks, batch.at_random]
    return rows, marks


@pytest.fixture
def quiet(population):
    X, y = population(16_000, 40, classes=2, noise=0.01)
    return X[:6000], y[:6000], (X[6000:], y[6000:])


def test_a_batch_is_distinct_shuffled_and_a_fifth_random(quiet):
    X, y, _ = quiet
    batch = cc.next_rows(X[:200], y[:200], X[200:], 100)
    assert (len(batch), len(set(batch.rows)), batch.at_random.sum()) == (100, 100, 20)
    assert 0 < batch.at_random[:50].sum() < 20
    margins = np.abs(LogisticRegression(C=10).fit(X[:200], y[:200]).decision_function(X[200:]))
    assert np.median(margins[batch.rows[~batch.at_random]]) < np.quantile(margins, 0.2)
    assert np.median(margins[batch.rows[batch.at_random]]) > np.quantile(margins, 0.2)
    assert "Label these 100 rows: 80 that the model is unsure of" in str(batch)
    assert_array_equal(cc.next_rows(X[:200], y[:200], X[200:], 100).rows, batch.rows)
    assert set(cc.next_rows(X[:200], y[:200], X[200:], 100, seed=1).rows) != set(batch.rows)


def test_chosen_rows_beat_random_ones_and_the_forecast_from_them_holds(quiet):
    X, y, test = quiet
    rows, marks = rounds(X, y, 300, 150, 2)
    curve = cc.forecast(X[rows], y[rows], [600, 3000], at_random=marks)
    more = np.r_[rows, np.delete(np.arange(len(y)), rows)[:2400]]
    for place, trained in enumerate((rows, more)):
        real = 1 - curve.estimator(len(trained)).fit(X[trained], y[trained]).score(*test)
        assert curve.low[place] < real < curve.high[place]
    chosen = 1 - curve.estimator(600).fit(X[rows], y[rows]).score(*test)
    assert chosen < 0.85 * (1 - curve.estimator(600).fit(X[:600], y[:600]).score(*test))
    assert cc.forecast(X[rows], y[rows], [600]).test_error[0] > 2 * chosen
    assert "scored on the 360 that were drawn at random" in " ".join(curve.sentences())


def test_only_the_random_rows_are_scored_and_all_are_trained_on(rng):
    X = rng.standard_normal((400, 20))
    y = X.sum(axis=1) + 0.1 * rng.standard_normal(400)
    marks = np.arange(400) < 24  # Alone, they are too few for 20 weights.
    X[~marks] *= 10
    y[~marks] = X[~marks].sum(axis=1) + 2 * rng.standard_normal(376)
    for found in (
        cc.forecast(X, y, [300], at_random=marks),
        cc.measure(X, y, [300], at_random=marks),
    ):
        assert found.test_error[0] < 0.1  # The other rows' noise alone is 4.
        assert found.baseline == pytest.approx(y[marks].var())


def test_for_quantities_the_rows_lower_the_variance(rng):
    X = rng.standard_normal((4000, 30)) * rng.choice([0.3, 2], (4000, 1))
    y = X.sum(axis=1) + rng.standard_normal(4000)
    rows, _ = rounds(X, y, 40, 60, 2)

    def variance(chosen):
        return np.trace(np.linalg.inv(X[chosen].T @ X[chosen]))

    assert variance(rows) < 0.8 * variance(np.arange(160))
    assert Ridge().fit(X[rows], y[rows]).score(X, y) > 0.97


def test_rare_classes_are_sought_out(rng):
    y = rng.choice(list("abcd"), 6000, p=[0.33, 0.33, 0.325, 0.015])
    X = rng.standard_normal((6000, 8)) + 1.5 * (y[:, None] == np.array(list("abcdeeee")))
    batch = cc.next_rows(X[:400], y[:400], X[400:], 200)
    assert np.mean(y[400:][batch.rows] == "d") > 0.045


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize("classes", [0, 2])
def test_no_row_is_a_copy_of_another_or_of_a_labelled_one(population, wrap, classes):
    X, y = population(300, 6, classes=classes)
    sources = np.tile(np.arange(300), 8)
    batch = cc.next_rows(wrap(X[:100]), y[:100], wrap(X[sources]), 150)
    assert len(set(sources[batch.rows]) - set(range(100))) == 150
    with pytest.raises(cc.InputError, match="only 200 of the unlabelled rows are no copy"):
        cc.next_rows(wrap(X[:100]), y[:100], wrap(X[sources]), 201)


def test_rows_of_a_few_categories_are_no_copies(rng):
    X = pd.DataFrame(rng.choice(list("abc"), (2000, 2)), columns=["size", "colour"])
    y = rng.random(2000) < np.where(X["size"] == "a", 0.8, 0.3)
    assert len(set(cc.next_rows(X[:200], y[:200], X[200:], 100).rows)) == 100


def test_few_rows_come_from_one_group(rng):
    patient = np.repeat(np.arange(300), 20)
    X = rng.standard_normal((300, 5))[patient] + 0.01 * rng.standard_normal((6000, 5))
    frame = pd.DataFrame(X).add_prefix("x").assign(patient=patient)
    y = X[:, 0] + 0.3 * rng.standard_normal(6000) > 0
    labelled = np.arange(0, 1000, 4)
    batch = cc.next_rows(frame.iloc[labelled], y[labelled], frame[1000:], 60, groups="patient")
    assert np.bincount(patient[1000:][batch.rows[~batch.at_random]]).max() <= 2


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (2, {"estimator": KNeighborsClassifier(15)}),
        (2, {"kernel": "rbf", "loss": "hinge", "lam": 1}),
        (2, {"scoring": "f1", "class_weight": "balanced"}),
        (2, {"feature_map": "random:relu:40"}),
        (3, {"loss": "square", "task": "classification"}),
        (3, {"estimator": "rbf", "task": "classification"}),
    ],
    ids=str,
)
def test_any_model_gets_rows_that_it_often_has_wrong(population, classes, options):
    X, y = population(3000, 5, classes=classes, noise=0.05)
    batch = cc.next_rows(X[:200], y[:200], X[200:], 100, **options)
    model = cc.forecast(X[:200], y[:200], [200], **options).estimator(200).fit(X[:200], y[:200])
    is_wrong = model.predict(X[200:]) != y[200:]
    assert is_wrong[batch.rows[~batch.at_random]].mean() > 2 * is_wrong.mean()


@pytest.mark.parametrize("options", [{"estimator": ExtraTreesRegressor(5)}, {"kernel": "rbf"}])
def test_any_regressor_gets_rows(population, options):
    X, y = population(600, 5)
    assert len(set(cc.next_rows(X[:100], y[:100], X[100:], 50, **options).rows)) == 50


def test_texts_are_chosen_and_a_random_sample_of_them_raises_no_alarm(rng):
    words = ["".join(each) for each in rng.choice(list("abdeiklmnorstu"), (3000, 6))]
    y = rng.random(1500) < 0.5
    cues = np.where(y, "lovely", "awful")
    has_cue = rng.random(1500) < 0.7
    texts = [
        " ".join([*rng.choice(words, 8), *[cue] * is_cued])
        for cue, is_cued in zip(cues, has_cue.tolist(), strict=True)
    ]
    batch = cc.next_rows(texts[:300], y[:300], texts[300:], 50)
    assert has_cue[300:][batch.rows[~batch.at_random]].mean() < 0.2
    kinds = [
        each.kind for each in cc.Forecaster(texts[:300], y[:300], unlabelled=texts[300:]).findings
    ]
    assert "population" not in kinds


def test_a_pool_on_disk_or_in_dask_gives_the_same_rows(quiet, tmp_path):
    X, y, _ = quiet
    np.save(tmp_path / "pool.npy", X[200:])
    expected = cc.next_rows(X[:200], y[:200], X[200:], 50).rows
    for pool in (np.load(tmp_path / "pool.npy", mmap_mode="r"), da.from_array(X[200:], (999, 9))):
        assert_array_equal(cc.next_rows(X[:200], y[:200], pool, 50).rows, expected)


def test_rows_that_were_chosen_elsewhere_are_not_taken_for_random(quiet):
    X, y, _ = quiet
    rows, marks = rounds(X, y, 60, 150, 2)
    pool = np.delete(X, rows, axis=0)
    with pytest.warns(cc.FindingWarning, match="no random sample"):
        plan = cc.samples_needed(X[rows], y[rows], 0.02, unlabelled=pool)
    assert (plan.status, plan.more) == ("cannot_tell", None)
    assert "no random sample of the unlabelled ones" in plan.sentences()[0]
    assert not cc.forecast(X[rows], y[rows], [300], unlabelled=pool, at_random=marks).alarms


def test_a_batch_does_not_pass_earlier_chosen_rows_off_as_random(quiet):
    X, y, _ = quiet
    rows, _ = rounds(X, y, 60, 150, 2)
    pool = np.delete(X, rows, axis=0)
    with pytest.warns(cc.FindingWarning, match="no random sample"):
        assert "no random sample" in cc.next_rows(X[rows], y[rows], pool, 50).sentences()[0]
    with pytest.warns(cc.FindingWarning, match="no random sample"):
        cc.Forecaster(X[rows], y[rows], unlabelled=pool, at_random=np.arange(360) < 320)


def test_random_samples_raise_no_alarm(rng):
    patient = np.repeat(np.arange(60), 30)
    X = rng.standard_normal((60, 8))[patient] + 0.3 * rng.standard_normal((1800, 8))
    y = (X[:, 0] + rng.standard_normal(60)[patient]) > 0
    some = rng.permutation(1800)[:300]
    forest = {"estimator": ExtraTreesClassifier(20)}
    for rows, options in (
        (some, {"groups": patient[some], "unlabelled": np.delete(X, some, axis=0), **forest}),
        (some, {"unlabelled": X, **forest}),
        (np.arange(450), {"groups": patient[:450], "unlabelled": X[450:]}),
    ):
        findings = cc.Forecaster(X[rows], y[rows], **options).findings
        assert "population" not in [each.kind for each in findings]


def test_an_estimator_is_told_of_another_population_and_of_rows_that_it_cannot_take(population):
    X, y = population(600, 4, classes=2)
    options = {"estimator": LogisticRegression()}
    with pytest.warns(cc.FindingWarning, match="population|no random sample"):
        cc.Forecaster(X[:200], y[:200], unlabelled=X[200:] + 1, **options)
    X[-1] = np.nan
    with pytest.raises(cc.InputError, match="cannot score the unlabelled rows"):
        cc.next_rows(X[:200], y[:200], X[200:], 20, **options)


def test_copies_may_differ_in_last_digits_and_letter_case(population):
    X, y = population(300, 3, classes=2)
    frame = pd.DataFrame(X).add_prefix("x").assign(town=np.where(X[:, 0] > 0, "oslo", "rome"))
    saved = frame[:200].map(
        lambda cell: cell.upper() if cell in ("oslo", "rome") else float(f"{cell:.15g}")
    )
    assert cc.next_rows(saved, y[:200], frame, 90).rows.min() >= 200


def test_of_test_rows_too_only_the_random_ones_are_scored(population):
    X, y = population(400, 3, classes=2)
    frame = pd.DataFrame(X).add_prefix("x")
    marks = np.arange(200) < 50
    found = cc.forecast(
        frame[:200], y[:200], [100], test=(frame[200:].assign(at_random=marks), y[200:])
    )
    assert found.test_rows == 50


def test_a_plan_with_a_pool_gives_the_budget_both_ways(quiet, tmp_path):
    X, y, _ = quiet
    plan = cc.Forecaster(X[:200], y[:200], unlabelled=X[200:]).plan(0.08, cost="€2")
    least, most = plan.more_if_chosen
    assert 0 < least < most < plan.more == cc.samples_needed(X[:200], y[:200], 0.08).more
    assert "If curvecast next (in Python, next_rows) chooses them" in str(plan)
    plan.save(tmp_path / "plan.json")
    assert cc.load(tmp_path / "plan.json").sentences() == plan.sentences()
    few = cc.samples_needed(X[:200], y[:200], 0.08, unlabelled=X[200:210])
    assert "All of your 10 unlabelled rows are too few" in str(few)


def test_with_noisy_labels_it_says_that_choosing_will_not_help(population):
    X, y = population(5000, 40, classes=2, noise=2.5)
    forecaster = cc.Forecaster(X[:800], y[:800], unlabelled=X[800:], scoring="accuracy")
    plan = forecaster.plan(forecaster.curve([1500]).score[0])
    assert "unlikely to save much, since the labels are noisy" in str(plan)


@pytest.mark.parametrize("blank", [np.nan, None, ""])
def test_a_frames_mark_is_found_and_is_no_feature(population, blank):
    X, y = population(300, 4, classes=2)
    frame = pd.DataFrame(X).add_prefix("x")
    marks = np.where(y, 1, np.arange(300) % 2).astype(object)
    marks[:100] = blank
    found = cc.forecast(frame.assign(at_random=marks), y, [250], lam=1)
    expected = cc.forecast(frame, y, [250], lam=1, at_random=marks != 0)
    assert found.features == 4
    assert found.test_error == pytest.approx(expected.test_error)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda X: {"unlabelled": X[:0]}, "no unlabelled rows"),
        (lambda X: {"unlabelled": []}, "no unlabelled rows"),
        (lambda X: {"unlabelled": None}, "no unlabelled rows"),
        (lambda X: {"count": 201}, "only 200 unlabelled rows"),
        (lambda X: {"count": 0}, "count"),
        (lambda X: {"count": 10**9}, "at most 100,000"),
        (lambda X: {"unlabelled": X[:, :3]}, "4 columns, but unlabelled has 3"),
        (lambda X: {"unlabelled": X * np.nan}, "unlabelled has .* NaN"),
        (lambda X: {"at_random": [True] * 5}, "for each of the 100"),
        (lambda X: {"at_random": np.arange(100)}, "'2' at position 2"),
    ],
)
def test_bad_input(population, change, said):
    X, y = population(300, 4, classes=2)
    with pytest.raises(cc.InputError, match=said):
        cc.next_rows(X[:100], y[:100], **{"unlabelled": X[100:], "count": 20} | change(X[100:]))


def test_a_pool_with_other_columns_and_too_few_random_rows_are_refused(population):
    X, y = population(300, 4, classes=2)
    frame = pd.DataFrame(X).add_prefix("x")
    with pytest.raises(cc.InputError, match="unlabelled lacks the column 'x3'"):
        cc.next_rows(frame[:100], y[:100], frame[100:].rename(columns={"x3": "z"}), 20)
    marks = np.arange(100) < 5
    assert len(cc.next_rows(X[:100], y[:100], X[100:], 20, at_random=marks)) == 20
    with pytest.raises(cc.InputError, match="marks 5 of the 100"):
        cc.forecast(X[:100], y[:100], at_random=marks)
