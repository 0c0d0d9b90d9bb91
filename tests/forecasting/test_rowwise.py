import tracemalloc
from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel

import curvecast as cc
from curvecast.errors import NotConvergedError

rowwise = partial(cc.forecast, method="rowwise")
# The method's own error, next to the training runs' noise.
ALLOWANCE = 0.04


def assert_agrees(X, y, trials=40, **options):
    found, real = rowwise(X, y, **options), cc.measure(X, y, trials=trials, **options)
    gap = np.abs(found.test_error - real.test_error)
    np.testing.assert_array_less(gap, 3 * real.standard_error + ALLOWANCE * real.test_error)
    return found, real


@pytest.mark.parametrize("intercept", [True, False])
def test_every_loss_on_unbalanced_classes(any_loss, intercept, population):
    X, y = population(900, 40, classes=2, shift=0.6)
    found, real = assert_agrees(X, y, sizes=[60, 250], lam=0.5, loss=any_loss, intercept=intercept)
    np.testing.assert_allclose(found.train_error, real.train_error, atol=0.025)


def test_every_loss_on_real_labels(real_loss, population):
    X, y = population(900, 40)
    found, real = assert_agrees(
        X, 3 * y + 1e6, trials=200, sizes=[30, 200], lam=0.2, loss=real_loss
    )
    np.testing.assert_allclose(found.train_error, real.train_error, rtol=0.15)


def cost_of_misses(label, score):
    return np.where(label > 0, 5.0, 1.0) * (label * score < 0)


def worst_class(label, score):
    return max(np.mean(side * score[label == side] < 0) for side in (-1, 1))


@pytest.mark.parametrize(
    "metric", ["balanced_error", "auc_error", "log_loss", cost_of_misses, worst_class]
)
def test_metrics_of_two_classes(metric, population):
    found, _ = assert_agrees(*population(900, 30, 2, shift=0.6), sizes=[200], lam=1, metric=metric)
    assert 0.03 < found.high[0] / found.test_error[0] - 1 < 0.4


@pytest.mark.parametrize("metric", ["mae", "relative_mse"])
def test_metrics_of_several_outputs(metric, population):
    X, y = population(700, 30)
    assert_agrees(
        X, np.c_[y, 4 * X[:, 1] + 0.1 * y[::-1] + 7], sizes=[40, 300], lam=1, metric=metric
    )


@pytest.mark.parametrize("metric", ["error", "balanced_error", "auc_error"])
def test_ten_real_classes(metric):
    X, y = load_digits(return_X_y=True)
    assert_agrees(
        X, y, sizes=[200, 900], lam=300, task="classification", metric=metric, loss="square"
    )


def test_at_the_pilots_size_ridge_is_exact_leave_one_out(population):
    X, y = population(80, 120)
    exact = -RidgeCV([0.3]).fit(X, y).best_score_
    assert rowwise(X, y, [80], lam=0.3).test_error[0] == pytest.approx(exact, rel=1e-8)


def test_it_follows_double_descent(population):
    with pytest.warns(cc.CurvecastWarning, match="peaks near n = 81"):
        found, _ = assert_agrees(*population(600, 80), sizes=[40, 80, 200], lam=1e-3, trials=100)
    assert found.test_error[1] > 3 * found.test_error[[0, 2]].max()


def test_a_kernel_machine(population):
    X, y = population(400, 8, classes=2, noise=0.1)
    gram = rbf_kernel(X, gamma=0.5)
    assert_agrees(gram, y, sizes=[150], lam=0.1, kernel="precomputed", loss="hinge", trials=20)


def test_outliers_that_hide_one_another(rng):
    size = rng.standard_normal(3000)
    X = size[:, None] + 0.02 * rng.standard_normal((3000, 3))
    X[:4, 1] += 40
    y = size + 0.3 * rng.standard_normal(3000)
    options = {"sizes": [300, 800], "lam": 1e-2}
    found, _ = assert_agrees(X, y, trials=1500, **options)
    assert cc.forecast(X, y, **options).method == "rowwise"
    assert found.test_error[0] > 2 * 0.3**2


def test_rare_categories_make_no_false_peak(population, rng):
    X, y = population(2000, 5)
    level = np.minimum(rng.permutation(2000) // 5, 20)
    rare = 20.0 * (level[:, None] == np.arange(20))
    assert_agrees(np.c_[X, rare], y, sizes=[200, 400, 800], lam=0.01, trials=100)


@pytest.mark.parametrize(("rows", "levels"), [(600, 40), (5000, 120)])
def test_rare_categories_under_a_vanishing_penalty(rows, levels, rng):
    level = np.minimum(rng.zipf(1.5, rows), levels) - 1
    X = np.c_[rng.standard_normal((rows, 3)), np.eye(levels)[level]]
    y = X @ rng.standard_normal(levels + 3) + 0.3 * rng.standard_normal(rows)
    found, _ = assert_agrees(X, y, sizes=[150, 400], lam=0, trials=200)
    for lam in (1.5e-4, 1e-3):
        assert rowwise(X, y, found.n, lam=lam).test_error == pytest.approx(
            found.test_error, rel=0.01
        )


@pytest.mark.filterwarnings("ignore:Below n = ")
@pytest.mark.parametrize("rare_class", [False, True])
def test_among_many_rows_the_few_that_matter_are_not_missed(rare_class, population):
    X, y = population(30_000, 10)
    y = y > np.quantile(y, 0.99) if rare_class else np.r_[[100] * 15, y[15:]]
    metric = "log_loss" if rare_class else "mse"
    assert_agrees(X, y, sizes=[1000], lam=1, metric=metric, trials=100)


@pytest.mark.filterwarnings("ignore:Below n = ")
def test_the_auc_of_a_rare_class_hardly_depends_on_the_seed(population):
    X, y = population(3000, 60)
    options = {"sizes": [300], "lam": 30, "metric": "auc_error"}
    found = [rowwise(X, y > np.quantile(y, 0.97), seed=k, **options).test_error for k in range(5)]
    assert np.std(found) < 0.025 * np.mean(found)


def test_auto_is_spectral_where_that_is_as_good(population):
    X, y = population(5000, 30)
    auto = cc.forecast(X, y, [200, 2000])
    assert auto.method == "spectral"
    np.testing.assert_allclose(auto.test_error, rowwise(X, y, auto.n).test_error, rtol=0.01)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_best_lam_is_as_good_as_any(classes, population):
    X, y = population(400, 100, classes)
    options = {"sizes": [100, 300], "task": "classification" if classes else "regression"}
    grid = [rowwise(X, y, lam=lam, **options).test_error for lam in np.geomspace(0.01, 100, 9)]
    np.testing.assert_array_less(rowwise(X, y, **options).test_error, 1.02 * np.min(grid, axis=0))


@pytest.mark.parametrize("method", ["spectral", "rowwise"])
def test_best_lam_below_the_peak_of_a_flat_spectrum(method, rng):
    X = rng.standard_normal((1500, 150))
    y = X.sum(axis=1) / 7 + rng.standard_normal(1500)
    # The optimum of an isotropic model is d·noise/signal at every size.
    found = cc.forecast(X, y, [40, 120], method=method)
    np.testing.assert_allclose(found.lam, 49, rtol=0.3)


def test_best_lam_on_unscaled_real_columns():
    X, y = load_breast_cancer(return_X_y=True)
    found = cc.forecast(X, y, [100, 400])
    real = cc.measure(X, y, found.n, lam=found.lam, trials=60)
    np.testing.assert_allclose(found.test_error, real.test_error, rtol=0.12)


@pytest.mark.filterwarnings("ignore:The error peaks")
def test_auto_takes_the_spectral_method_size_by_size(population):
    X, y = population(5000, 30)
    X *= np.exp(0.3 * np.random.default_rng(1).standard_normal((5000, 1)))
    auto = cc.forecast(X, y, [35, 3000], lam=1e-3)
    assert auto.method == "rowwise"
    assert auto.test_error[0] == rowwise(X, y, [35], lam=1e-3).test_error[0]
    easy = cc.forecast(X, y, [3000], lam=1e-3, method="spectral")
    assert auto.test_error[1] == pytest.approx(easy.test_error[0], rel=1e-9)


@pytest.mark.parametrize("shape", [(14_000, 100), (600, 900)], ids=["tall", "wide"])
@pytest.mark.parametrize(
    ("loss", "classes"), [("square", 0), ("huber", 0), ("logistic", 2), ("hinge", 2), ("square", 4)]
)
def test_large_data_agree_with_training(loss, classes, shape, population):
    options = {"lam": 0.3, "loss": loss, "task": "classification" if classes else "regression"}
    assert_agrees(*population(*shape, classes), sizes=[120, 450], trials=12, **options)


@pytest.mark.parametrize("columns", [450, 700, 3000])
def test_wide_ridge_is_leave_one_out_at_the_pilots_size(columns, population):
    X, y = population(600, columns)
    exact = -RidgeCV([0.1]).fit(X, y).best_score_
    assert rowwise(X, y, [600], lam=0.1).test_error[0] == pytest.approx(exact, rel=0.01)


def test_a_column_of_round_off_changes_nothing(population, rng):
    X, y = population(300, 20, classes=2)
    padded = np.c_[X, 1e-8 * rng.standard_normal(300)]
    curves = [rowwise(each, y, [50, 200], lam=0.3) for each in (X, padded)]
    np.testing.assert_allclose(*(curve.test_error for curve in curves), rtol=2e-3)


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize("lam", [1e-4, 0.3, "best"])
@pytest.mark.filterwarnings("ignore:The error peaks")
def test_many_sizes_at_once_keep_the_curve_and_its_peak(lam, classes, population):
    X, y = population(4000, 120, classes)
    together = rowwise(X, y, np.geomspace(20, 3500, 30).astype(int), lam=lam)
    for index in range(1, 30, 4):
        alone = rowwise(X, y, together.n[[index]], lam=lam)
        assert together.test_error[index] == pytest.approx(alone.test_error[0], rel=0.02)
        assert together.high[index] == pytest.approx(alone.high[0], rel=0.03)


def test_a_weak_penalty_settles_on_rows_that_are_barely_separable(population):
    X, y = population(1200, 40, 2)
    sizes = [70, 90, 105]
    alone = [rowwise(X, y, [n], lam=1e-4).test_error[0] for n in sizes]
    real = cc.measure(X, y, sizes, lam=1e-4, trials=40)
    np.testing.assert_allclose(alone, real.test_error, rtol=0.05)


def test_a_point_that_fails_is_flagged_with_its_cause(population, monkeypatch):
    def unsettled(*arguments):
        raise NotConvergedError("the iteration diverged")

    monkeypatch.setattr("curvecast.inside.rowwise.heights.solve", unsettled)
    with pytest.warns(cc.ConvergenceWarning, match="1 of 1 points.*the iteration diverged"):
        curve = rowwise(*population(200, 10, classes=2), [100], lam=1)
    assert np.isnan(curve.test_error[0])
    assert not curve.converged[0]


@pytest.mark.filterwarnings("ignore:.*no clear sign")
@pytest.mark.parametrize("shape", [(20_000, 60), (150, 40_000)])
def test_memory_stays_near_the_size_of_X(shape, population):
    X, y = population(*shape, classes=2)
    rowwise(X[:100, :5], y[:100], [50], lam=1)
    tracemalloc.start()
    rowwise(X, y, [len(X) // 2, 3 * len(X)], lam=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * X.nbytes


def test_best_lam_leaves_the_plateau_of_a_rare_class(population):
    X, y = population(400, 150, classes=2, noise=2, shift=-2.3)
    options = {"sizes": [300], "metric": "balanced_error"}
    grid = [rowwise(X, y, lam=lam, **options).test_error[0] for lam in (1e-3, 0.1, 10)]
    assert rowwise(X, y, **options).test_error[0] < 1.05 * min(grid)
