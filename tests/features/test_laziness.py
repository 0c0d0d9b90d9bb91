import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn

import curvecast as cc


class TwoLayers(nn.Module):
    def __init__(self, width, scale, activation=torch.relu):
        super().__init__()
        torch.manual_seed(0)
        self.w = nn.Parameter(torch.randn(width, 8))
        self.a = nn.Parameter(torch.randn(width))
        self.scale = scale
        self.activation = activation

    def forward(self, x):
        return self.scale * self.activation(x @ self.w.T) @ self.a


@pytest.fixture
def sphere(rng):
    X = rng.standard_normal((16, 8))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    return X, 8**0.5 * X[:, 0]


def test_the_criterion_of_a_linear_network_has_a_closed_form(sphere):
    X, y = sphere
    network = TwoLayers(30, 0.1, lambda z: z)
    w = network.w.detach().numpy()
    a = network.a.detach().numpy()
    slopes = 0.01 * (np.sum((X @ w.T) ** 2, axis=1) + a @ a)
    expected = np.sqrt(np.mean((y - 0.1 * X @ w.T @ a) ** 2)) * 0.1 / slopes.mean()
    assert cc.laziness(network, X, y) == pytest.approx(expected, rel=1e-3)
    assert cc.laziness(nn.Linear(8, 1), X, y) == 0


def test_the_tangent_kernel_of_a_wide_network_is_its_limit(sphere):
    X, _ = sphere
    kernel = cc.tangent_kernel(TwoLayers(20_000, 20_000**-0.5), X)
    assert_allclose(kernel, cc.kernel_matrix(X, "ntk"), atol=0.03)


def test_gradients_too_large_to_hold_at_once_give_the_same_kernel(rng, monkeypatch):
    X = rng.standard_normal((101, 8))
    network = TwoLayers(100, 0.1)
    kernel = cc.tangent_kernel(network, X)
    network.unused = nn.Parameter(torch.zeros(100))
    monkeypatch.setattr("curvecast.features.laziness._BLOCK_VALUES", 40_000)  # 40 rows a block
    assert_allclose(cc.tangent_kernel(network, X), kernel, atol=1e-12)


def test_only_a_lazy_network_follows_its_kernel(sphere):
    X, y = sphere
    lazy = TwoLayers(2000, 2000**-0.5)
    rich = TwoLayers(2000, 1 / 2000)
    before = lazy.w.detach().clone()
    path = cc.kernel_drift(lazy, X, y, steps=50, step_size=0.5, test=(X, y))
    shrink = np.linalg.matrix_power(np.eye(16) - 0.5 * cc.tangent_kernel(lazy, X) / 16, 50)
    assert path["train_error"].iloc[-1] == pytest.approx(np.mean((shrink @ y) ** 2), rel=0.05)
    assert_allclose(path["test_error"], path["train_error"])
    assert cc.laziness(lazy, X, y) < 0.05
    assert path["drift"].max() < 0.05
    assert cc.laziness(rich, X, y) > 0.5
    assert cc.kernel_drift(rich, X, y, steps=50, step_size=1000)["drift"].max() > 0.5
    assert torch.equal(lazy.w, before)


def test_refusals(sphere):
    with pytest.raises(cc.InputError, match="one number a sample"):
        cc.tangent_kernel(nn.Linear(8, 3), sphere[0])
    with pytest.raises(cc.InputError, match="smaller step_size"):
        cc.kernel_drift(nn.Linear(8, 1), *sphere, steps=200, step_size=100)
    with pytest.raises(cc.InputError, match="smaller step_size"):
        cc.kernel_drift(nn.Linear(8, 1), *sphere, steps=5, step_size=50)
    with pytest.raises(cc.InputError, match="must be a pair"):
        cc.kernel_drift(nn.Linear(8, 1), *sphere, steps=5, step_size=1, test=sphere[0])
    with torch.no_grad(), pytest.raises(cc.InputError, match="needs gradients"):
        cc.laziness(nn.Linear(8, 1), *sphere)


def test_scaling_a_centred_network_makes_it_lazy(sphere):
    one = cc.laziness(TwoLayers(30, 1, torch.tanh), *sphere, centred=True)
    hundred = cc.laziness(TwoLayers(30, 100, torch.tanh), *sphere, centred=True)
    assert hundred == pytest.approx(one / 100, rel=1e-3)


def test_a_zero_that_comes_from_kinks_is_flagged(sphere):
    network = TwoLayers(30, 1)
    network.a.requires_grad_(False)
    with pytest.warns(cc.CurvecastWarning, match="only at kinks"):
        cc.laziness(network, *sphere)
