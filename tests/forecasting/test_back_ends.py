"""NumPy, torch and Dask run the same steps, so they give the same curve."""

import dask.array as da
import numpy as np
import pytest
import torch
from distributed import Client, LocalCluster

import curvecast as cc

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
CASES = [("square", 0), ("huber", 0), ("logistic", 2), ("hinge", 2), ("square", 4)]


def errors(X, y, loss, classes, **options):
    task = "classification" if classes else "regression"
    sizes = [100, len(y) // 2]
    curve = cc.forecast(X, y, sizes, lam=0.1, loss=loss, task=task, method="rowwise", **options)
    return np.r_[curve.test_error, curve.high]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("shape", [(500, 20), (13_000, 100), (500, 600)])
@pytest.mark.parametrize(("loss", "classes"), CASES)
def test_a_device_gives_the_same_curve(loss, classes, shape, device, population):
    case = *population(*shape, classes), loss, classes
    np.testing.assert_allclose(errors(*case, device=device), errors(*case), rtol=2e-3)


@pytest.mark.parametrize(("loss", "classes"), CASES)
def test_a_dask_array_gives_the_same_curve(loss, classes, population):
    X, y = population(13_000, 100, classes)
    chunked = da.from_array(X, chunks=((6000, 0, 6990, 10), 60))
    np.testing.assert_allclose(*(errors(each, y, loss, classes) for each in (chunked, X)), 2e-3)


def test_rare_categories_in_a_dask_array(population, rng):
    X, y = population(2000, 5)
    X = np.c_[X, 20.0 * (np.minimum(rng.permutation(2000) // 2, 2)[:, None] == np.arange(2))]
    chunked = da.from_array(X, chunks=(1100, -1))
    np.testing.assert_allclose(*(errors(each, y, "square", 0) for each in (chunked, X)), 2e-3)


def test_softmax_on_rows_beyond_memory_is_fitted_to_a_sample(population, monkeypatch):
    X, y = population(30_000, 10, classes=4)
    options = {"sizes": [1000, 24_000], "task": "classification", "lam": 1}
    real = cc.measure(X, y, trials=4, **options).test_error
    monkeypatch.setattr("curvecast.forecasting.preparing._SAMPLED_VALUES", 0)
    monkeypatch.setattr("curvecast.forecasting.preparing._LEAST_SAMPLED", 10_000)
    curve = cc.forecast(da.from_array(X, chunks=(7000, -1)), y, **options)
    assert (curve.rows, curve.extrapolated.any()) == (30_000, False)
    assert "Fitted softmax to a random 10,00" in curve.notes[-1]
    assert ((curve.low < real) & (real < curve.high)).all()
    twice = da.from_array(np.vstack([X, X]), chunks=(7000, -1))
    with pytest.warns(cc.FindingWarning, match="30,000 of 60,000 rows are duplicates"):
        assert cc.forecast(twice, np.tile(y, 2), **options).rows == 30_000


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_the_curve_survives_the_loss_of_a_worker():
    X = da.random.default_rng(0).standard_normal((15_000, 30), chunks=(4000, -1))
    whole = X.compute()
    y = whole[:, :3].sum(axis=1) + np.random.default_rng(1).standard_normal(len(whole)) > 0
    options = {"sizes": [100, 9000], "lam": 1, "method": "rowwise"}
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    )
    with cluster, Client(cluster) as client:

        def kill_a_worker(done, total):
            if done == 1:
                holders = [worker for worker, keys in client.has_what().items() if keys]
                assert holders, "the blocks should stay on the workers"
                client.restart_workers(holders[:1])

        found = cc.forecast(X, y, progress=kill_a_worker, **options)
    np.testing.assert_allclose(found.test_error, cc.forecast(whole, y, **options).test_error, 2e-3)
