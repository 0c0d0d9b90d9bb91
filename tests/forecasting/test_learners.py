"""The models that people ship, against plain scikit-learn on the same rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import GroupShuffleSplit, ShuffleSplit, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import curvecast as cc

MSE = "neg_mean_squared_error"
N = 150


def assert_agrees(curve, model, X, y, scoring=MSE, cv=None, **settings):
    """Within 3 standard errors of the splits' mean, plus 3% of the error."""
    cv = cv or ShuffleSplit(30, train_size=N, random_state=0)
    scores = cross_val_score(model, X, y, cv=cv, scoring=scoring, **settings)
    errors = -scores if scoring.startswith("neg_") else 1 - scores
    allowed = 3 * errors.std() / len(errors) ** 0.5 + 0.03 * errors.mean()
    assert curve.test_error[0] == pytest.approx(errors.mean(), abs=allowed)


@pytest.mark.parametrize(
    ("metric", "scoring"), [("error", "accuracy"), ("log_loss", "neg_log_loss")]
)
def test_softmax(population, metric, scoring):
    X, y = population(500, 12, classes=4, noise=0.2)
    curve = cc.forecast(X, y, [N], task="classification", loss="logistic", lam=0.5, metric=metric)
    assert curve.method == "resampled"
    assert_agrees(curve, LogisticRegression(C=2), X, y, scoring)


def test_many_classes_get_softmax_unless_the_equations_are_asked_for(population):
    X, y = population(200, 5, classes=3)
    for method, model in (("auto", "softmax"), ("rowwise", "least squares")):
        assert model in str(cc.forecast(X, y, [N], lam=1, task="classification", method=method))


def test_class_weights_stay_with_the_equations(population):
    X, y = population(700, 10, classes=2, shift=1.0)
    curve = cc.forecast(X, y, [N], lam=1.0, class_weight="balanced")
    assert curve.method == "rowwise"
    assert_agrees(curve, LogisticRegression(class_weight="balanced"), X, y, "accuracy")


def test_sample_weights_weigh_training_only(regression, rng):
    X, y = regression
    weight = rng.exponential(size=len(y)) ** 2
    curve = cc.forecast(X, y, [N], lam=1.0, sample_weight=weight)
    assert curve.method == "rowwise"
    assert_agrees(curve, Ridge(), X, y, params={"sample_weight": weight})


def test_another_test_set(regression):
    X, y = regression
    X = np.r_[X[:400], 2 * X[400:] - 2]
    y = np.r_[y[:400], 2 * y[400:] - y.mean()]
    curve = cc.forecast(X[:400], y[:400], [N], lam=1.0, test=(X[400:], y[400:]))
    splits = ShuffleSplit(30, train_size=N, random_state=0).split(X[:400])
    assert curve.method == "rowwise"
    assert_agrees(curve, Ridge(), X, y, cv=[(rows, np.arange(400, 600)) for rows, _ in splits])


def test_the_lasso(regression):
    assert_agrees(cc.forecast(*regression, [N], lam=0, l1=6.0), Lasso(6 / N), *regression)


def test_a_named_kernel(regression):
    X, y = regression[0][:, :4], regression[1] - regression[1].mean()
    curve = cc.forecast(X, y, [N], lam=0.1, kernel="rbf", intercept=False)
    model = KernelRidge(alpha=0.1, kernel="precomputed")
    assert_agrees(curve, model, cc.kernel_matrix(X, kernel="rbf"), y)


def test_groups_are_held_out_whole(rng):
    groups = np.arange(500) // 10
    X = rng.standard_normal((50, 12))[groups] + 0.3 * rng.standard_normal((500, 12))
    y = X[:, 0] + rng.standard_normal(50)[groups]
    curve = cc.forecast(X, y, [N], lam=10.0, groups=groups)
    splits = GroupShuffleSplit(60, train_size=N // 10, random_state=0)
    assert_agrees(curve, Ridge(10), X, y, cv=splits, groups=groups)
    assert curve.groups == pytest.approx([N / 10])


@pytest.mark.parametrize(
    "scoring", ["accuracy", "f1_macro", "roc_auc", "average_precision", "neg_log_loss"]
)
def test_scorers_of_classes(population, scoring):
    X, y = population(600, 10, classes=2, shift=-0.5)
    curve = cc.forecast(X, y, [N], lam=1.0, scoring=scoring)
    assert_agrees(curve, LogisticRegression(), X, y, scoring)
    assert curve.score_low < curve.score < curve.score_high <= 1


@pytest.mark.parametrize("scoring", ["r2", "neg_root_mean_squared_error"])
def test_scorers_of_real_labels(regression, scoring):
    curve = cc.forecast(*regression, [N], lam=1.0, scoring=scoring)
    assert_agrees(curve, Ridge(), *regression, scoring)
    assert curve.score == pytest.approx((scoring == "r2") - curve.test_error)


def test_a_goal_is_in_the_scores_direction(population):
    X, y = population(300, 20, classes=2, noise=0.1)
    by_score = cc.samples_needed(X, y, 0.8, lam=1.0, scoring="accuracy")
    assert by_score.n == pytest.approx(cc.samples_needed(X, y, 0.2, lam=1.0).n, rel=0.05)
    with pytest.warns(cc.CurvecastWarning, match='scoring="accuracy"'):
        cc.samples_needed(X, y, 0.8, lam=1.0)


@pytest.fixture
def frame(rng):
    level = rng.integers(5, size=300)
    table = pd.DataFrame({"size": rng.standard_normal(300), "zone": pd.Categorical(level)})
    return table, table["size"] + 3 * (level % 2) + 0.3 * rng.standard_normal(300)


def test_a_frames_whole_number_categories_are_no_numbers(frame):
    prepare = make_column_transformer((OneHotEncoder(), ["zone"]), remainder="passthrough")
    assert_agrees(cc.forecast(*frame, [N], lam=0.01), make_pipeline(prepare, Ridge(0.01)), *frame)


def test_a_pipeline_gets_raw_text(rng):
    y = rng.random(240) < 0.5
    texts = [" ".join(f"w{k}" for k in rng.integers(40, size=5) + 12 * label) for label in y]
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    curve = cc.forecast(texts, y, [N, 1000], estimator=model)
    assert_agrees(curve, model, texts, y, "accuracy")
    assert 0 <= curve.low[1] < curve.test_error[1] <= curve.test_error[0]


def test_several_processes_give_the_same_curve(regression):
    alone, shared = (
        cc.forecast(*regression, [N], estimator=KNeighborsRegressor(), n_jobs=jobs)
        for jobs in (1, 2)
    )
    assert shared.test_error == pytest.approx(alone.test_error)


def test_a_fit_that_fails_is_reported_with_its_cause(regression):
    with pytest.warns(cc.CurvecastWarning, match="n_neighbors"):
        curve = cc.forecast(*regression, [10, N], estimator=KNeighborsRegressor(20))
    assert np.isnan(curve.test_error).tolist() == [True, False]


@pytest.mark.parametrize(
    "options",
    [
        {"estimator": Ridge(), "lam": 1.0},
        {"estimator": Ridge(), "l1": 1.0},
        {"estimator": Ridge(), "method": "rowwise"},
        {"groups": np.arange(600) // 6, "method": "spectral"},
        {"class_weight": "balanced"},
        {"metric": "mae", "scoring": "r2"},
        {"scoring": "roc_auc"},
        {"sample_weight": np.ones(5)},
    ],
    ids="-".join,
)
def test_what_cannot_work_is_refused_by_name(regression, options):
    with pytest.raises(cc.InputError, match=next(iter(options))):
        cc.forecast(*regression, [N], **options)


def test_softmax_on_wide_rows_has_one_limit_as_its_penalty_vanishes(rng):
    y = np.arange(300) % 3
    X = 0.2 * rng.standard_normal((3, 600))[y] + rng.standard_normal((300, 600))
    real = cc.measure(X, y.astype(str), [100], lam=1e-3, trials=5).test_error[0]
    for lam in (1e-2, 1e-3, 1e-10):
        found = cc.forecast(X, y.astype(str), [100], lam=lam).test_error[0]
        assert found == pytest.approx(real, abs=0.01)
