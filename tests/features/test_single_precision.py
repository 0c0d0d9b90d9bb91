"""A device without float64, such as Apple's GPUs, as a mock on the CPU."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch.overrides import TorchFunctionMode

import curvecast as cc
from curvecast.features import RandomFeatures, Scattering, TangentFeatures, TorchFeatures

GPU = "cpu:7"


def leaves(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [leaf for each in value for leaf in leaves(each)]
    return [value]


class SinglePrecisionDevice(TorchFunctionMode):
    """It follows which tensors are on the device, and lets no operation on them touch float64."""

    def __init__(self):
        super().__init__()
        self.held = {}

    def holds(self, value):
        return torch.is_tensor(value) and value.untyped_storage().data_ptr() in self.held

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        given = leaves([args, kwargs])
        places = [str(each) for each in given if isinstance(each, str | torch.device)]
        if GPU not in places and not any(map(self.holds, given)):
            return result
        is_move = function is torch.Tensor.to
        if is_move:
            result = result.clone()
        made = [each for each in leaves(result) if torch.is_tensor(each)]
        written = [args[0]] if function is torch.Tensor.__setitem__ else made
        if any(each.dtype in (torch.float64, torch.complex128) for each in written):
            raise TypeError("Cannot convert a Tensor to float64")
        if not (is_move and "cpu" in places):
            # The tensors are kept, so that no other is given the same address.
            self.held |= {each.untyped_storage().data_ptr(): each for each in made if each.numel()}
        return result


def on_both(run):
    """The results on the device and without one."""
    with SinglePrecisionDevice() as device:
        found = run(GPU)
    assert device.held
    return found, run(None)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
@pytest.mark.parametrize(
    "transformer",
    [
        RandomFeatures(5),
        RandomFeatures(5, nn.PReLU().double()),
        TangentFeatures(3),
        Scattering(J=1, L=2),
        TorchFeatures(nn.Tanh()),
        TorchFeatures(nn.Linear(16, 2).double()),
    ],
    ids=["random", "PReLU", "tangent", "scattering", "no parameters", "double parameters"],
)
def test_feature_maps_run_in_float32(transformer, dtype, rng):
    X = rng.integers(0, 4, (3, 16)).astype(dtype)
    found, expected = on_both(lambda place: transformer.set_params(device=place).fit_transform(X))
    assert found.dtype == expected.dtype
    assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_gradients_reach_the_cpu_before_they_become_float64(regression, dtype):
    X = regression[0][:4]
    network = nn.Linear(30, 1, dtype=dtype)
    for kernel in on_both(lambda place: cc.tangent_kernel(network, X, device=place)):
        assert_allclose(kernel, X @ X.T + 1, rtol=1e-6)


def test_laziness_and_drift(rng):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1))
    rows = rng.standard_normal((4, 3)), rng.standard_normal(4)
    assert_allclose(*on_both(lambda place: cc.laziness(network, *rows, device=place)), rtol=1e-5)
    paths = on_both(
        lambda place: cc.kernel_drift(network, *rows, steps=2, step_size=0.1, device=place)
    )
    assert_allclose(*paths, rtol=1e-5)


def test_generated_batches_are_summed_on_the_cpu():
    generator = nn.Linear(3, 4).double()
    teacher = nn.Linear(4, 1)

    def eigenvalues(place):
        data = cc.GeneratedData(generator, 3, teacher, nn.Tanh(), batch_size=50, device=place)
        return cc.estimate_spectrum(data, 2, device=place, progress=False).eigenvalues

    assert_allclose(*on_both(eigenvalues), atol=1e-6)


def test_a_forecast_leaves_its_sums_to_the_cpu(regression):
    curves = on_both(lambda place: cc.forecast(*regression, [50], lam=1, device=place))
    assert_allclose(*(curve.test_error for curve in curves))
