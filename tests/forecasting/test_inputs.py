"""Inputs that people really bring."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import special_ortho_group

import curvecast as cc


def errors(X, y, **options):
    return cc.forecast(X, y, **{"sizes": [40, 300], "lam": 1.0, **options}).test_error


def test_a_constant_column_changes_nothing(regression):
    X, y = regression
    np.testing.assert_allclose(errors(np.c_[X, np.full(len(X), 0.1)], y), errors(X, y), rtol=1e-4)


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_units_change_nothing(regression, unit):
    X, y = regression
    np.testing.assert_allclose(errors(X * unit, y, lam=unit**2), errors(X, y), rtol=1e-4)
    np.testing.assert_allclose(errors(X, y * unit + unit), errors(X, y) * unit**2, rtol=1e-4)
    np.testing.assert_allclose(errors(X * unit, y, lam="best"), errors(X, y, lam="best"), 1e-3)


@pytest.mark.parametrize("dtype", [np.uint8, np.float16])
def test_narrow_dtypes_equal_their_float64_copy(regression, dtype):
    X, y = (30 * regression[0] + 60).clip(0, 255).astype(dtype), regression[1]
    np.testing.assert_allclose(errors(X, y), errors(X.astype(float), y), rtol=1e-9)


def test_frames_series_columns_and_lists(regression):
    X, y = regression
    for same in ((pd.DataFrame(X), pd.Series(y)), (X.tolist(), y[:, None])):
        np.testing.assert_allclose(errors(*same, sizes=[40.0, 300]), errors(X, y), rtol=1e-6)


def test_twins_are_counted(regression):
    X, y = regression
    with pytest.warns(cc.CurvecastWarning, match="600 of 1,200 rows are duplicates"):
        errors(np.r_[X, X], np.r_[y, y])


def test_whole_number_labels_name_the_guess(regression):
    with pytest.warns(cc.CurvecastWarning, match="regression was assumed. Set task"):
        errors(regression[0], np.round(regression[1]))


def spoil(array, where, value):
    array = array.copy()
    array[where] = value
    return array


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda X, y: {"X": spoil(X, np.s_[32:], np.nan)}, "17,040 NaN.*row 32, column 0"),
        (lambda X, y: {"X": spoil(X, (3, 4), np.inf)}, r"\(inf\) at row 3, column 4"),
        (lambda X, y: {"y": spoil(y, 7, np.nan)}, "y has 1 NaN.*position 7"),
        (lambda X, y: {"y": ["a", None] * 300}, "300 missing"),
        (lambda X, y: {"y": y[1:]}, "600 rows, but y has 599"),
        (lambda X, y: {"X": X[:, 0]}, "reshape"),
        (lambda X, y: {"X": X + 1j}, "real numbers"),
        (lambda X, y: {"X": 0 * X}, "No column of X varies"),
        (lambda X, y: {"y": ["cat"] * 600}, "single class, 'cat'"),
        (lambda X, y: {"sizes": [0.5]}, "whole counts"),
        (lambda X, y: {"sizes": [0]}, "positive"),
        (lambda X, y: {"lam": -1}, "not negative"),
        (lambda X, y: {"loss": "hinge"}, "needs two classes"),
        (lambda X, y: {"task": "ranking"}, "Unknown task"),
        (lambda X, y: {"kernel": "precomputed"}, "square matrix"),
    ],
)
def test_bad_input_names_its_cause(regression, change, cause):
    X, y = regression
    with pytest.raises(cc.InputError, match=cause):
        errors(**{"X": X, "y": y, **change(X, y)})


def test_label_names_and_row_order_change_nothing(population):
    X, y = population(200, 20, classes=2)
    expected = errors(X, y, lam="best")
    for labels in (np.where(y, "no", "yes"), y + 1, 2 * y - 1, pd.Series(y, dtype="category")):
        np.testing.assert_allclose(errors(X, labels, lam="best"), expected, rtol=1e-6)
    order = np.argsort(y)
    np.testing.assert_allclose(errors(X[order], y[order], lam="best"), expected, rtol=0.01)


@pytest.mark.parametrize("unit", [1e-12, 1e12])
@pytest.mark.parametrize("loss", ["logistic", "hinge"])
def test_units_change_no_classification(loss, unit, population):
    X, y = population(200, 20, classes=2)
    for scaled, lam in ((unit**2, 1.0), ("best", "best")):
        found = errors(X * unit, y, lam=scaled, loss=loss)
        np.testing.assert_allclose(found, errors(X, y, lam=lam, loss=loss), rtol=1e-3)


def test_a_rare_class_is_counted(rng):
    with pytest.warns(cc.CurvecastWarning, match="an error rate of 2.0%.*1 has 4, 0 has 196"):
        curve = cc.forecast(rng.standard_normal((200, 5)), 1 * (np.arange(200) < 4), [20], lam=1)
    assert curve.baseline == pytest.approx(0.02)


@pytest.mark.parametrize("intercept", [True, False])
def test_noise_on_rows_that_are_already_centred_is_not_learnt(intercept, rng):
    X, y = rng.standard_normal((30, 100)), rng.standard_normal(30)
    options = {"sizes": [29, 30], "lam": 1e-3, "intercept": intercept, "method": "rowwise"}
    assert (errors(X - X.mean(axis=0), y - y.mean(), **options) > 0.7 * y.var()).all()


@pytest.mark.parametrize("columns", [10, 300])
def test_rowwise_is_continuous_at_zero_lam(columns, population):
    X, y = population(100, columns)
    zero, *small = (
        errors(X, y, lam=lam, sizes=[50, 100, 900], method="rowwise") for lam in (0, 1e-15, 1e-8)
    )
    np.testing.assert_allclose(small, [zero] * 2, rtol=1e-3)


@pytest.mark.parametrize(
    ("classes", "options", "cause"),
    [
        (2, {"lam": 0}, "no unique minimum"),
        (2, {"method": "spectral"}, "spectral method covers regression"),
        (2, {"metric": lambda label, score: -np.mean(label * score > 0)}, "never negative"),
        (4, {"loss": "hinge"}, "not the hinge loss"),
        (4, {"unlabelled": np.full((3, 5), np.nan)}, "unlabelled has 15 NaN"),
    ],
)
def test_what_is_not_covered_is_refused(classes, options, cause, population):
    with pytest.raises(cc.InputError, match=cause):
        errors(*population(100, 5, classes), task="classification", **options)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_order_units_rotation_and_names_change_nothing(classes, seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(80, 200), rng.integers(3, 150)
    X = rng.standard_t(8, (rows, columns)) / np.arange(1, columns + 1)
    y = X[:, :3] @ rng.standard_normal(3) + 0.3 * rng.standard_normal(rows)
    named = y - 5
    if classes:
        y = np.argsort(np.argsort(y)) * classes // rows
        named = rng.permutation(["cat", "dog", "eel"])[y]
    options = {"sizes": [30, rows], "task": "classification" if classes else "regression"}
    options["loss"] = "square" if classes > 2 else "auto"  # Softmax draws its training sets.
    expected, unit = errors(X, y, **options), 10 ** rng.uniform(-6, 6)
    turned = unit * (X @ special_ortho_group.rvs(columns, random_state=rng) + 3)
    order = rng.permutation(rows)
    found = errors(turned[order], named[order], lam=unit**2, **options)
    # Only the draws that score many classes depend on the order.
    np.testing.assert_allclose(found, expected, rtol=0.02 if classes > 2 else 1e-3)


def test_a_million_sparse_columns_equal_the_few_that_are_filled(rng):
    X = sparse.random_array((200, 10**6), density=2e-5, rng=rng, format="lil")
    X[:, :3] = rng.standard_normal((200, 3))
    X = X.tocsr()
    dense, y = X[:, np.unique(X.indices)].toarray(), X[:, :3].sum(axis=1) + rng.random(200)
    np.testing.assert_allclose(
        errors(X, y, sizes=[50, 200]), errors(dense, y, sizes=[50, 200]), 1e-4
    )


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array, pd.DataFrame])
@pytest.mark.parametrize(
    "use",
    [
        lambda X, y: cc.forecast(X, y + 10, [50, 500], unlabelled=X).test_error,
        lambda X, y: cc.measure(X, y + 10, [50], lam=1, trials=3).test_error,
        lambda X, y: cc.samples_needed(X, y, 0.5).floor,
        lambda X, y: cc.compare({"a": X, "b": 2 * X}, y, [50], lam=1).curves["b"].test_error,
        lambda X, y: cc.solve(cc.Spectrum.from_data(X, y), [50], lam=1).test_error,
        lambda X, y: cc.features.RandomFeatures(5).fit_transform(X),
        lambda X, y: cc.kernel_matrix(X, kernel="rbf"),
    ],
)
@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
def test_frames_and_sparse_matrices_work_wherever_X_does(use, form, rng):
    X = rng.standard_normal((100, 30)) * (rng.random((100, 30)) < 0.5)
    y = X[:, 0] + 0.5 * rng.standard_normal(100)
    np.testing.assert_allclose(use(form(X), y), use(X, y), rtol=1e-4, atol=1e-9)


def test_a_frames_unused_column_is_named(regression):
    X, y = regression
    curve = cc.forecast(pd.DataFrame(X).assign(town="Oslo"), y, [40], lam=1.0)
    assert "The column 'town' was left out as the same text throughout." in str(curve)
    np.testing.assert_allclose(curve.test_error, errors(X, y, sizes=[40]))
