"""Arguments as people pass them: taken as meant, or met with a message that names the cause."""

import copy
import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

import curvecast as cc


def error(X, y, **options):
    return cc.forecast(X, y, [100], lam=1.0, **options).test_error[0]


def test_indexes_in_another_order_are_warned_of(regression):
    X, y = pd.DataFrame(regression[0]), pd.Series(regression[1])
    with pytest.warns(cc.CurvecastWarning, match="index"):
        error(X, y[::-1])


def test_masked_values_and_a_missing_class_are_refused(regression):
    X, y = regression
    with pytest.raises(cc.InputError, match=r"mask|missing"):
        error(np.ma.masked_greater(X, 4), y)
    with pytest.raises(cc.InputError, match=r"missing|NaN"):
        error(X, [np.nan, "a", "b"] * 200)


def test_tensors_series_of_vectors_and_nested_lists_are_taken(regression):
    X, y = regression
    narrow = torch.tensor(X).bfloat16()
    assert error(narrow, y) == pytest.approx(error(narrow.double().numpy(), y), rel=1e-4)
    assert error(pd.Series(list(X)), y) == pytest.approx(error(X, y))
    assert error(X, torch.tensor(y, requires_grad=True)) == pytest.approx(error(X, y))
    assert error(X, np.c_[y, -y].tolist()) == pytest.approx(error(X, np.c_[y, -y]))


def test_a_dask_arrays_chunks_may_be_sparse(regression):
    X, y = regression
    chunks = da.from_array(X, chunks=(200, -1)).map_blocks(sparse.csr_array)
    assert error(chunks, y) == pytest.approx(error(X, y), rel=1e-3)


def test_a_score_given_as_the_metric_is_noticed(regression):
    with pytest.raises(cc.InputError, match="scoring"):
        error(*regression, metric=r2_score)


def test_a_functions_name_changes_nothing(regression):
    def mae(label, score):
        return np.abs(label - score)

    def my_mae(label, score):
        return mae(label, score)

    first, second = (cc.forecast(*regression, [3000], metric=each) for each in (mae, my_mae))
    assert first.test_error == second.test_error


def test_a_negative_metric_works_up_to_the_last_row(regression):
    def shifted(label, score):
        return (label - score) ** 2 - 10

    found = cc.forecast(*regression, [580], lam=1.0, metric=shifted).test_error
    assert found + 10 == pytest.approx(
        cc.forecast(*regression, [580], lam=1.0).test_error, rel=0.02
    )


def test_unlabelled_rows_of_another_population_are_warned_of(population):
    X, y = population(900, 20)
    cc.forecast(X[:300], y[:300], [3000], unlabelled=X[300:])
    with pytest.warns(cc.CurvecastWarning, match="unlabelled"):
        cc.forecast(X[:300], y[:300], [3000], unlabelled=0.3 * X[300:])


@pytest.mark.parametrize("lam", [0, 1e-3])
def test_the_peak_is_named(population, lam):
    with pytest.warns(cc.CurvecastWarning, match="peaks near n = 41"):
        cc.forecast(*population(200, 40), [41], lam=lam)


@pytest.mark.parametrize("name", ["progress", "n_jobs"])
def test_junk_is_refused_by_name(regression, name):
    with pytest.raises(cc.InputError, match=name):
        error(*regression, **{name: "junk"})


@pytest.mark.parametrize("channel", [cc.LabelChannel, cc.ClassChannel])
def test_a_channel_needs_a_function(channel):
    with pytest.raises(cc.InputError, match="must be a function"):
        channel("junk")


def test_calls_in_another_librarys_manner_are_corrected(regression):
    with pytest.raises(cc.InputError, match="estimator="):
        cc.forecast(Ridge(), *regression)
    with pytest.raises(cc.InputError, match="method"):
        cc.measure(*regression, [50], method="junk")


def test_a_copied_curve_stays_frozen(regression):
    curve = cc.forecast(*regression, [100], lam=1.0)
    for twin in (copy.deepcopy(curve), pickle.loads(pickle.dumps(curve))):
        assert twin.test_error == curve.test_error
        assert not twin.test_error.flags.writeable
