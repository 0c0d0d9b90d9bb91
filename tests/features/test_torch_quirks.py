"""Modules that lack a derivative, or that have a precision of their own."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn

import curvecast as cc


class Attention(nn.Module):
    def __init__(self, *, is_fused):
        super().__init__()
        torch.manual_seed(0)
        self.inner = nn.Linear(4, 4)
        self.is_fused = is_fused

    def forward(self, x):
        z = self.inner(x)[:, None]
        if self.is_fused:
            return nn.functional.scaled_dot_product_attention(z, z, z).sum((1, 2, 3))
        return ((z @ z.mT / 2).softmax(-1) @ z).sum((1, 2, 3))


def test_fused_attention_is_as_lazy_as_written_out(rng):
    rows = (rng.normal(size=(3, 5, 4)), rng.normal(size=3))
    fused, plain = (cc.laziness(Attention(is_fused=each), *rows) for each in (True, False))
    assert fused == pytest.approx(plain, rel=1e-4)


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = nn.LSTM(2, 1, batch_first=True)

    def forward(self, x):
        assert not torch.backends.cudnn.enabled
        return self.inner(x)[0][:, -1]


@pytest.mark.parametrize("place", ["cpu", *["cuda"] * torch.cuda.is_available()])
def test_a_recurrent_layer_is_differentiated_without_cudnn(rng, place):
    rows = (rng.normal(size=(2, 3, 2)), rng.normal(size=2))
    assert cc.laziness(Recurrent(), *rows, device=place) > 0
    assert torch.backends.cudnn.enabled


@pytest.mark.parametrize("place", [None, "cpu"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_activation_may_have_parameters(rng, place, dtype):
    X = rng.normal(size=(6, 3)).astype(dtype)
    module = nn.PReLU(init=0.25)
    found = cc.features.RandomFeatures(5, module, device=place).fit_transform(X)
    expected = cc.features.RandomFeatures(5, lambda z: np.maximum(z, z / 4)).fit_transform(X)
    assert_allclose(found, expected, rtol=1e-5)
    assert module.weight.dtype == torch.float32
