"""Rows and labels in whatever holds them."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import sparse

import curvecast as cc


@pytest.fixture
def rows(regression):
    """Exact in bfloat16."""
    X, y = (torch.tensor(each).bfloat16().double().numpy() for each in regression)
    return X[:80, :4], y[:80]


def error(X, y, **options):
    return cc.forecast(X, y, [30], lam=1, **options).test_error


def test_indexes_in_different_orders_are_warned_of(rows):
    X = pd.DataFrame(rows[0])
    y = pd.Series(rows[1])
    with pytest.warns(cc.CurvecastWarning, match=r"y.loc\[X.index\]"):
        assert_allclose(error(X, y[::-1]), error(rows[0], rows[1][::-1]))
    assert_allclose(error(X, y[::-1].loc[X.index]), error(*rows))
    assert_allclose(error(X.set_axis(X.index * 3), y), error(*rows))


@pytest.mark.parametrize("wrap", [pd.Categorical, lambda codes: codes.astype(str)])
def test_a_frames_codes_are_categories(wrap, rng):
    levels = np.arange(120) % 4
    y = np.array([2, -1, 3, 0.0])[levels] + 0.1 * rng.normal(size=120)
    postcodes = np.array([10115, 20095, 50667, 80331])[levels]
    assert_allclose(error(pd.DataFrame({"code": wrap(postcodes)}), y), error(np.eye(4)[levels], y))


def test_masked_values_are_refused(rows):
    X, y = map(np.ma.masked_array, rows)
    assert_allclose(error(X, y), error(*rows))
    X[5, 2] = y[7] = np.ma.masked
    for given in (X, list(X)):
        with pytest.raises(cc.InputError, match="X has 1 masked value"):
            error(given, rows[1])
    with pytest.raises(cc.InputError, match=r"y has 1 masked value.* row 7"):
        error(rows[0], y)


@pytest.mark.parametrize("wrap", [list, tuple, pd.Series, lambda y: [[each] for each in y]])
def test_nan_among_text_labels_is_refused(rows, wrap):
    with pytest.raises(cc.InputError, match="1 missing"):
        error(rows[0], wrap([np.nan, "a", *"ab" * 39]))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda values: torch.tensor(values).bfloat16(),
        lambda values: torch.tensor(values, requires_grad=True),
        lambda values: list(torch.tensor(values, requires_grad=True)),
        lambda values: pd.Series(list(values)),
        lambda values: pd.Series(values.tolist()),
        np.ndarray.tolist,
    ],
)
def test_each_container_gives_the_same_forecast(rows, wrap):
    X, y = rows
    outputs = np.c_[y, y[::-1]]
    assert_allclose(error(wrap(X), wrap(y)), error(X, y), rtol=1e-6)
    assert_allclose(error(X, wrap(outputs)), error(X, outputs), rtol=1e-6)
    with pytest.warns(cc.CurvecastWarning, match="another population"):
        cc.Forecaster(X, y, unlabelled=wrap(X + 5))


def test_a_gram_matrix_may_be_a_tensor_with_a_gradient(rows):
    X, y = rows
    gram = torch.tensor(X @ X.T, requires_grad=True)
    assert_allclose(error(gram, y, kernel="precomputed"), error(X @ X.T, y, kernel="precomputed"))


def test_only_the_unlabelled_chunks_in_use_are_computed(rows, monkeypatch):
    X, y = rows
    computed = []

    def noting(chunk):
        computed.append(len(chunk))
        return chunk

    monkeypatch.setattr("curvecast.forecasting.choosing.sampling._MOST_ROWS", 2)
    extra = da.from_array(X, chunks=(10, 4)).map_blocks(noting, meta=X[:0])
    cc.Forecaster(X, y, unlabelled=extra)
    assert computed == [10, 10]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="It needs a GPU.")
def test_rows_and_labels_may_be_on_a_gpu(rows):
    on_gpu = (torch.tensor(each, device="cuda") for each in rows)
    assert_allclose(error(*on_gpu), error(*rows))


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
@pytest.mark.parametrize("count", [10, 80])
def test_dask_chunks_may_be_sparse(rows, kind, count):
    X, y = (each[:count] for each in rows)
    chunked = da.from_array(X, chunks=(30, 2)).map_blocks(kind)
    options = {"sizes": [6], "lam": 1}
    for given, plain in [({}, {}), ({"unlabelled": chunked}, {"unlabelled": X})]:
        found = cc.forecast(chunked, y, **options, **given)
        assert_allclose(found.test_error, cc.forecast(X, y, **options, **plain).test_error)
