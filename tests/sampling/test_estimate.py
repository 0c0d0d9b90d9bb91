import os
import tracemalloc

import dask.array as da
import joblib
import numpy as np
import pytest
import torch
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn

import curvecast as cc

DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
SPREADS = np.linspace(1, 0.2, 12)


def gaussian(rows=200, dtype=float):
    def draw(rng):
        features = rng.standard_normal((rows, 12)) * np.linspace(1, 0.2, 12)
        return features.astype(dtype), features.sum(axis=1) + rng.standard_normal(rows)

    return draw


def assert_same(first, second):
    for name in ("eigenvalues", "cross", "rho"):
        assert_allclose(getattr(first, name), getattr(second, name), rtol=1e-10)


@pytest.mark.parametrize("device", [None, *DEVICES])
def test_the_moments_are_those_of_all_batches_in_float64(device):
    draw = gaussian(dtype=np.float16)
    seen = []
    batches = [draw(np.random.default_rng([3, number])) for number in range(5)]
    X = np.vstack([features for features, _ in batches]).astype(float)
    y = np.hstack([field for _, field in batches])
    model = cc.estimate_spectrum(draw, 5, seed=3, device=device, progress=lambda *p: seen.append(p))
    assert_same(model, cc.Spectrum.from_covariances(X.T @ X / 1000, y @ X / 1000, y @ y / 1000))
    assert model.samples == 1000
    assert seen == [(done, 5) for done in range(1, 6)]


def test_the_reported_sampling_error_is_the_real_one():
    exact = cc.solve(cc.Spectrum(SPREADS**2, SPREADS**2, SPREADS @ SPREADS + 1), [30], lam=1)
    curves = [cc.solve(cc.estimate_spectrum(gaussian(), 4, seed=k), [30], lam=1) for k in range(60)]
    real = np.mean([(curve.test_error - exact.test_error) ** 2 for curve in curves])
    reported = np.mean([curve.standard_error**2 for curve in curves])
    assert 0.7 < np.sqrt(reported / real) < 1.4


def test_memory_does_not_grow_with_the_batches():
    def peak(batches):
        tracemalloc.start()
        cc.estimate_spectrum(gaussian(2000), batches, progress=False)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert peak(100) < 1.2 * peak(10)


def spoilt(change):
    """A draw whose batch 3 is changed."""
    mark = np.random.default_rng([0, 3]).bit_generator.state
    draw = gaussian()
    return lambda rng: change(*draw(rng)) if rng.bit_generator.state == mark else draw(rng)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (np.where(X[7, 2] == X, np.nan, X), y), "batch 3 .* row 7, column 2"),
        (lambda X, y: (X, y * np.inf), "ν in batch 3"),
        (lambda X, y: (X[:, :5], y), "batch 3 has 5 features"),
        (lambda X, y: (X, y[1:]), "In batch 3"),
        (lambda X, y: X, "batch 3 is a ndarray"),
    ],
)
def test_a_bad_batch_is_named(change, message):
    with pytest.raises(cc.InputError, match=message):
        cc.estimate_spectrum(spoilt(change), 6)


def test_too_few_samples_warn():
    with pytest.warns(cc.CurvecastWarning, match="Draw more batches"):
        model = cc.estimate_spectrum(gaussian(50), 1)
    assert cc.solve(model, [5], lam=1).standard_error is None


@pytest.mark.parametrize("device", DEVICES)
def test_a_linear_pipeline_has_its_known_moments(device):
    torch.manual_seed(0)
    generator = nn.Linear(6, 4, bias=False)
    teacher = nn.Linear(4, 1, bias=False)
    student = nn.Sequential(nn.Linear(4, 3, bias=False), nn.Tanh())
    G = generator.weight.detach().double().numpy()
    t = teacher.weight.detach().double().numpy()
    S = student[0].weight.detach().double().numpy()
    data = cc.GeneratedData(generator, 6, teacher, student, layer="0", device=device)
    exact = cc.Spectrum.from_teacher(S @ G @ G.T @ S.T, G @ G.T, G @ G.T @ S.T, t[0])
    model = cc.estimate_spectrum(data, 50, device=device)
    assert_allclose(model.eigenvalues, exact.eigenvalues, rtol=0.03)
    assert_allclose([model.rho, model.unseen], [exact.rho, exact.unseen], rtol=0.03)
    features, field = data.sample(1500)
    assert (features.shape, field.shape) == ((1500, 3), (1500,))


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_cluster_gives_the_serial_result_even_if_a_worker_dies(tmp_path, model):
    draw = gaussian()
    flag = str(tmp_path / "died")

    def fatal(rng):
        if rng.bit_generator.seed_seq.entropy == [0, 9] and not os.path.exists(flag):  # noqa: PTH110
            open(flag, "x").close()  # noqa: PTH123
            os._exit(1)
        return draw(rng)

    settings = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=settings,
            silence_logs=50,
        ) as cluster,
        Client(cluster) as client,
    ):
        seen = []
        found = cc.estimate_spectrum(fatal, 21, client=client, progress=lambda *p: seen.append(p))
        with pytest.raises(cc.InputError, match="batch 3 has 5"):
            cc.estimate_spectrum(spoilt(lambda X, y: (X[:, :5], y)), 6, client=client)
        with joblib.parallel_config(backend="dask"):
            spread = cc.simulate(model, [30], lam=0.1, trials=4)
    assert (tmp_path / "died").exists()
    assert seen[-1] == (21, 21)
    assert_same(found, cc.estimate_spectrum(draw, 21))
    assert_allclose(spread.test_error, cc.simulate(model, [30], lam=0.1, trials=4).test_error)


class TestForecastsOutOfCore:
    SIZES = (100, 3000, 90_000)

    @pytest.fixture
    def rows(self, population):
        X, y = population(40_000, 40)
        return X + 1e4, y

    def forecast(self, X, y, **options):
        curve = cc.forecast(X, y, self.SIZES, **{"method": "spectral"} | options)
        return np.r_[curve.test_error, curve.low, curve.high]

    def test_a_dask_array_is_read_once(self, rows):
        X, y = rows
        reads = []

        def counted(block, block_id=None):
            reads.append(block_id)
            return block

        lazy = da.from_array(X, chunks=(7000, 25)).map_blocks(counted, meta=X[:0])
        assert_allclose(self.forecast(lazy, y), self.forecast(X, y), rtol=1e-5)
        assert len(reads) == len(set(reads)) == 12

    def test_a_mapped_file_is_never_held(self, population, tmp_path):
        X, y = population(160_000, 40)
        X = np.tile(X + 1e4, 3)  # Far larger than a block, and than the labels' own copies.
        np.save(tmp_path / "X.npy", X)
        mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
        expected = self.forecast(X, y)
        tracemalloc.start()
        found = self.forecast(mapped, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 0.5 * X.nbytes
        assert_allclose(found, expected, rtol=1e-5)

    def test_classes_are_read_whole(self, rows):
        X = rows[0][:500]
        y = rows[1][:500] > 0
        lazy = cc.forecast(da.from_array(X, 200), y, [100], lam=1)
        dense = cc.forecast(X, y, [100], lam=1)
        assert_allclose(lazy.test_error, dense.test_error, rtol=1e-6)

    def test_a_nan_is_placed(self, rows):
        X, y = rows
        X[31_234, 5] = np.nan
        with pytest.raises(cc.InputError, match="row 31234, column 5"):
            self.forecast(da.from_array(X, chunks=(7000, 40)), y)

    @pytest.mark.parametrize("device", DEVICES)
    def test_a_device_changes_nothing(self, rows, device):
        assert_allclose(self.forecast(*rows, device=device), self.forecast(*rows), rtol=1e-5)


def test_trials_on_several_workers_equal_the_serial_ones(regression):
    serial = cc.measure(*regression, [50], lam=1, trials=4)
    with joblib.parallel_config(backend="threading"):
        assert_array_equal(
            cc.measure(*regression, [50], lam=1, trials=4, n_jobs=2).test_error, serial.test_error
        )
