import numpy as np
import pytest

from curvecast.numerics.compression import compress
from curvecast.numerics.principal import principal_axes
from curvecast.numerics.search import minimise_on_log_scale
from curvecast.numerics.singular import thin_svd


def test_compression_keeps_the_sums(rng):
    levels, weights = 10 ** rng.uniform(-12, 0, 5000), rng.random(5000)
    short, short_weights = compress(levels, weights)
    assert len(short) < 250
    for kappa in (1e-14, 1e-6, 10):
        expected = weights @ (levels / (levels + kappa)) ** 2
        assert short_weights @ (short / (short + kappa)) ** 2 == pytest.approx(expected, rel=1e-11)


def test_the_search_finds_the_deeper_valley_and_the_edge():
    def objective(x, point):
        valleys = np.minimum(np.log(x / 1e-3) ** 2 + 1, np.log(x / 42) ** 2)
        return np.where(point == 0, valleys, x)

    best = minimise_on_log_scale(objective, np.full(2, 1e-6), np.full(2, 1e6))
    np.testing.assert_allclose(best, [42, 1e-6], rtol=1e-4)


def test_columns_in_wildly_different_units_keep_their_small_axes(rng):
    X = rng.standard_normal((200, 6)) @ rng.standard_normal((6, 6))
    y = X @ rng.standard_normal((6, 1))
    principal = principal_axes(X * np.geomspace(1e-5, 1e6, 6), y, centre=False)
    assert np.sum(principal.projections**2) == pytest.approx(np.sum(y**2), rel=1e-9)


@pytest.mark.parametrize("unit", [1e5, 1e8, 1e16])
@pytest.mark.parametrize("centre", [False, True])
def test_wide_data_keeps_its_axes_beside_a_column_in_huge_units(unit, centre, rng):
    X = rng.standard_normal((20, 600))
    X[1] = X[0]
    small = X - centre * X.mean(axis=0)
    # The huge column takes one axis for itself, and leaves the rest to the others.
    axis = small[:, 400] / np.linalg.norm(small[:, 400])
    expected = np.linalg.svd(small - np.outer(axis, axis @ small))[1][: 18 - centre] ** 2
    X[:, 400] *= unit
    principal = principal_axes(X, small[:, :1], centre=centre)
    np.testing.assert_allclose(principal.energies[1:], expected, rtol=1e-7)
    assert np.sum(principal.projections**2) == pytest.approx(np.sum(small[:, 0] ** 2))


@pytest.mark.parametrize("shape", [(30, 6), (6, 30)])
@pytest.mark.parametrize("least", [0.5, 2e-3, 1e-9, 0])
def test_the_thin_svd_keeps_weak_directions_and_drops_round_off(shape, least, rng):
    expected = np.array([least, 0.6, 0.7, 0.8, 0.9, 1])
    rows, columns = (np.linalg.qr(rng.standard_normal((size, 6)))[0] for size in shape)
    X = rows * expected @ columns.T
    left, values, right = thin_svd(X)
    np.testing.assert_allclose(np.sort(values), expected[expected > 0], rtol=1e-6)
    np.testing.assert_allclose(left * values @ right, X, atol=1e-13)
    np.testing.assert_allclose(left.T @ left, np.eye(len(values)), atol=1e-9)
