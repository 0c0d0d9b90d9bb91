"""The model that is forecast is the one that `estimator` gives, whatever it is judged by."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge, RidgeCV
from sklearn.metrics import get_scorer, precision_score, recall_score, roc_auc_score
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    ShuffleSplit,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

import curvecast as cc


def trained(model, X, y, n, scoring, repeats=8, **settings):
    splits = ShuffleSplit(repeats, train_size=n, random_state=0)
    return cross_val_score(model, X, y, scoring=scoring, cv=splits, **settings).mean()


@pytest.fixture
def unbalanced(population):
    X, y = population(6000, 12, classes=2, noise=0.8, shift=-1.4)
    return X, 1 * y


@pytest.mark.parametrize(
    "scoring", ["f1", "balanced_accuracy", "matthews_corrcoef", "precision", "recall", "roc_auc"]
)
def test_the_estimator_meets_the_forecast_inside_and_beyond(unbalanced, scoring):
    X, y = unbalanced
    curve = cc.forecast(X[:500], y[:500], [300, 4000], scoring=scoring)
    for n, low, high in zip(curve.n, curve.score_low, curve.score_high, strict=True):
        assert low < trained(curve.estimator(n), X, y, n, scoring) < high
    assert np.all(curve.score_high - curve.score_low < 0.4)


@pytest.mark.parametrize("scoring", ["f1", "balanced_accuracy"])
def test_the_threshold_is_tuned_unless_lam_is_the_users(unbalanced, scoring):
    X, y = unbalanced
    forecaster = cc.Forecaster(X[:500], y[:500], scoring=scoring)
    tuned = forecaster.curve([400], check=True)
    plain = cc.forecast(X[:500], y[:500], [400], scoring=scoring, lam=tuned.lam)
    assert type(plain.estimator(400)) is LogisticRegression
    gain = np.subtract(
        *(trained(each.estimator(400), X, y, 400, scoring) for each in (tuned, plain))
    )
    assert gain > 0.04
    assert tuned.measured.score == pytest.approx(tuned.score, abs=0.04)


def test_a_score_that_leaves_lam_free_takes_the_log_losss(unbalanced):
    X, y = (each[:400] for each in unbalanced)
    expected = cc.forecast(X, y, [200, 2000], scoring="log_loss").lam
    for scoring in ("auc", "precision", "recall"):
        assert cc.forecast(X, y, [200, 2000], scoring=scoring).lam == pytest.approx(
            expected, rel=0.1
        )


def test_a_median_error_is_not_that_of_a_model_that_hardly_predicts(rng):
    X = rng.standard_normal((4000, 4))
    y = 50 * np.maximum(X[:, 0] + 0.3 * rng.standard_normal(4000), 0)
    scoring = "neg_median_absolute_error"
    curve = cc.forecast(X[:400], y[:400], [1000], loss="absolute", scoring=scoring)
    assert curve.low[0] < -trained(curve.estimator(1000), X, y, 1000, scoring, 2) < curve.high[0]


def test_a_rare_class_gets_its_count_its_recall_and_its_precision(population):
    X, y = population(9000, 5, classes=2, noise=0.3, shift=-1.9)
    forecaster = cc.Forecaster(X[:2000], y[:2000])
    curve = forecaster.curve([2000, 6000])
    said = re.search(
        r"Only (\d+) of the 2,000 .* (\d+)% recall and (\d+)% precision", curve.sentences()[1]
    )
    predicted = curve.estimator(2000).fit(X[:2000], y[:2000]).predict(X[2000:])
    assert int(said[1]) == y[:2000].sum()
    assert int(said[2]) / 100 == pytest.approx(recall_score(y[2000:], predicted), abs=0.1)
    assert int(said[3]) / 100 == pytest.approx(precision_score(y[2000:], predicted), abs=0.1)
    assert "rows of the rare class" in str(forecaster.plan(curve.test_error[1]))


def test_the_largest_error_has_no_curve(regression):
    with pytest.raises(cc.InputError, match="changes with the number of rows"):
        cc.forecast(*regression, scoring="neg_max_error")


def test_a_deviance_takes_counts_of_zero(rng):
    X = rng.standard_normal((200, 2))
    y = rng.poisson(np.exp(X[:, 0] / 2))
    scoring = "neg_mean_poisson_deviance"
    curve = cc.forecast(X, y, [100], estimator=PoissonRegressor(), scoring=scoring)
    assert curve.score[0] == pytest.approx(
        trained(PoissonRegressor(), X, y, 100, scoring, 20), 0.05
    )


@pytest.mark.parametrize(
    "options",
    [{"loss": "square", "lam": 1}, {"loss": "hinge", "lam": 1}, {"estimator": GaussianNB()}],
    ids=["square", "hinge", "estimator"],
)
def test_balanced_classes_with_row_weights_are_balanced_by_weight(population, options):
    X, y = population(900, 4, classes=2, shift=-0.5)
    weight = np.where(y, 8.0, 1.0)
    curve = cc.forecast(X, y, [300], class_weight="balanced", sample_weight=weight, **options)
    real = trained(curve.estimator(300), X, y, 300, "accuracy", params={"sample_weight": weight})
    assert curve.test_error[0] == pytest.approx(1 - real, abs=0.015)


def test_each_member_of_a_vote_has_its_own_seed_and_gets_the_weights(population):
    X, y = population(200, 4, classes=2)
    vote = VotingClassifier([(f"tree{k}", ExtraTreeClassifier()) for k in range(3)])
    curve = cc.measure(X, y, [100], estimator=vote, sample_weight=np.ones(200), trials=2)
    assert len({tree.random_state for _, tree in curve.estimator(100).estimators}) == 3


def test_margins_between_pairs_are_not_taken_for_classes(population):
    X, y = population(200, 4, classes=3)
    pairs, classes = (
        cc.measure(
            X, y, [100], estimator=SVC(decision_function_shape=shape), metric="auc_error", trials=2
        )
        for shape in ("ovo", "ovr")
    )
    assert pairs.test_error == classes.test_error


def test_a_scorer_gets_a_thresholded_models_own_classes(unbalanced):
    def both(model, X, y):
        return (
            recall_score(y, model.predict(X)) + roc_auc_score(y, model.predict_proba(X)[:, 1])
        ) / 2

    X, y = (each[:1500] for each in unbalanced)
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.1)
    curve = cc.measure(X, y, [500], estimator=model, scoring=both, trials=8)
    assert curve.score[0] == pytest.approx(trained(model, X, y, 500, both), abs=0.02)


def test_weights_follow_metadata_routing(regression, rng):
    options = {"sizes": [100], "sample_weight": rng.uniform(0.5, 2, 600), "trials": 2}
    expected = cc.measure(
        *regression, estimator=make_pipeline(StandardScaler(), Ridge()), **options
    )
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        routed = make_pipeline(scaler, Ridge().set_fit_request(sample_weight=True))
        assert (
            cc.measure(*regression, estimator=routed, **options).test_error == expected.test_error
        )


@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(Ridge(), {"alpha": [0.1, 1]}, cv=GroupKFold(3)),
        make_pipeline(StandardScaler(), RidgeCV([0.1, 1], cv=GroupKFold(3))),
        CalibratedClassifierCV(GaussianNB(), cv=GroupKFold(3)),
    ],
    ids=["search", "pipeline", "calibration"],
)
def test_an_inner_splitter_gets_the_groups(population, model):
    X, y = population(200, 4, noise=0.1)
    y = y > 0 if hasattr(model, "method") else y
    curve = cc.measure(X, y, [100], estimator=model, groups=np.arange(200) // 5, trials=2)
    assert curve.test_error[0] < 0.5 * curve.baseline


def test_workers_get_scikit_learns_settings(population):
    X, y = population(100, 3)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    by_name = make_column_transformer(("passthrough", ["a", "b"]))
    options = {"estimator": make_pipeline(StandardScaler(), by_name, Ridge()), "trials": 2}
    with config_context(transform_output="pandas"):
        alone, shared = (cc.measure(frame, y, [50], n_jobs=jobs, **options) for jobs in (1, 2))
    assert shared.test_error == pytest.approx(alone.test_error)


@pytest.mark.parametrize(
    "name",
    [
        *("f1", "precision", "recall", "jaccard", "matthews_corrcoef"),
        *("f1_weighted", "precision_macro", "precision_weighted", "jaccard_macro"),
    ],
)
def test_scores_of_counts_are_scikit_learns(population, name):
    X, y = population(300, 4, classes=3 if "_" in name else 2)

    def called(model, X, y):
        return get_scorer(name)(model, X, y)

    options = {"lam": 1, "trials": 2, "task": "classification"}
    own, theirs = (cc.measure(X, 1 * y, [100], scoring=each, **options) for each in (name, called))
    assert own.score == pytest.approx(theirs.score)


def test_every_average_of_the_auc_has_one_band_on_two_classes(population):
    X, y = population(300, 10, classes=2, shift=-1.5)
    plain, weighted = (
        cc.forecast(X, y, [200, 3000], scoring=name) for name in ("roc_auc", "roc_auc_ovo_weighted")
    )
    assert weighted.score_low.tolist() == plain.score_low.tolist()
