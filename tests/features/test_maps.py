import pickle
import sys

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import erf
from sklearn.utils.estimator_checks import check_estimator
from torch import nn

import curvecast as cc
from curvecast.features import (
    DeepRandomFeatures,
    RandomFeatures,
    Scattering,
    TangentFeatures,
    TorchFeatures,
)

DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
MAPS = [RandomFeatures(20), DeepRandomFeatures(20), TangentFeatures(3), TorchFeatures()]


@pytest.mark.parametrize("transformer", MAPS, ids=repr)
def test_scikit_learns_checks_pass(transformer):
    results = check_estimator(transformer, on_fail=None, on_skip=None)
    assert len(results) > 30
    assert [each for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "transformer", [*MAPS, TangentFeatures(3, "erf"), Scattering(J=2, L=2)], ids=repr
)
def test_batches_pickling_and_the_device_change_nothing(transformer, device, rng):
    X = rng.standard_normal((9, 64))
    expected = transformer.fit_transform(X)
    other = pickle.loads(pickle.dumps(transformer)).set_params(batch_size=4, device=device)
    assert_allclose(other.transform(X), expected, atol=1e-6 * np.abs(expected).max())


@pytest.mark.parametrize(
    ("transformer", "kernel"),
    [
        (RandomFeatures(40_000, "erf"), "arcsine"),
        (RandomFeatures(40_000, "relu"), "arccos"),
        (TangentFeatures(40_000), "ntk"),
    ],
)
def test_wide_maps_tend_to_their_kernels(transformer, kernel, rng):
    X = 50 * rng.standard_normal((6, 8))
    features = transformer.fit_transform(X)
    exact = cc.kernel_matrix(X, kernel)
    assert_allclose(features @ features.T, exact, atol=0.03 * exact.max())


def test_deep_features_are_the_layers_in_turn(rng):
    X = rng.standard_normal((5, 7))
    deep = DeepRandomFeatures(30, erf, depth=2, seed=3).fit(X)
    first, second = deep.weights_
    assert_allclose(deep.transform(X), erf(erf(X @ first.T) @ second.T) / np.sqrt(30))
    assert not np.allclose(first, deep.set_params(seed=4).fit(X).weights_[0])


def test_tangent_features_are_the_networks_gradient(rng):
    x = rng.standard_normal((1, 4))
    tangent = TangentFeatures(5, "tanh", gamma=1).fit(x)
    w = torch.tensor(tangent.weights_[0], requires_grad=True)
    a = torch.tensor(tangent.readout_, requires_grad=True)
    (a @ torch.tanh(w @ torch.tensor(x[0])) / 5**0.5).backward()
    assert_allclose(tangent.transform(x), np.c_[w.grad, a.grad].reshape(1, -1), atol=1e-9)


def test_scattering_has_the_papers_width_however_images_are_laid_out(rng):
    images = rng.integers(0, 256, (2, 28, 28), dtype=np.uint8)
    features = Scattering().fit_transform(images)
    assert features.shape == (2, 1953)
    assert_array_equal(Scattering().fit_transform(images.reshape(2, -1)), features)
    colour = rng.random((2, 3, 8, 8))
    small = Scattering(J=1, L=2)
    assert_allclose(small.fit_transform(colour), small.fit_transform(np.moveaxis(colour, 1, 3)))


def test_torch_features_are_a_snapshot_of_a_layer(rng):
    net = nn.Sequential(nn.Dropout(0.5), nn.Linear(6, 4), nn.ReLU(inplace=True), nn.Linear(4, 1))
    X = rng.standard_normal((10, 6))
    expected = X @ net[1].weight.detach().numpy().T + net[1].bias.detach().numpy()
    snapshot = TorchFeatures(net, "1").fit(X)
    nn.init.zeros_(net[1].weight)
    assert_allclose(snapshot.transform(X), expected, atol=1e-5)
    assert net.training


def test_torch_features_take_tokens_and_reshape_rows(rng):
    tokens = rng.integers(0, 9, (5, 3))
    assert TorchFeatures(nn.Embedding(9, 2)).fit_transform(tokens).shape == (5, 6)
    pixels = rng.integers(0, 256, (5, 16), dtype=np.uint8)
    assert TorchFeatures(nn.Conv2d(1, 2, 3), shape=(1, 4, 4)).fit_transform(pixels).shape == (5, 8)


@pytest.mark.parametrize(
    ("transformer", "message"),
    [
        (RandomFeatures(0), "width"),
        (RandomFeatures(10**12), "GB of memory"),
        (RandomFeatures(activation="swish"), "erf, relu"),
        (RandomFeatures(device="abacus"), "device 'abacus'"),
        (TangentFeatures(activation="sign"), "no gradient"),
        (Scattering(), "no image"),
        (Scattering(shape=(3, 4)), "smaller J"),
        (TorchFeatures(nn.Sequential(nn.ReLU()), "last"), "no layer 'last'. It has: 0"),
        (TorchFeatures(nn.Linear(5, 1)), r"shape \(1, 12\)"),
        (TorchFeatures(np.tanh), "torch.nn.Module"),
    ],
)
def test_bad_settings_are_refused(transformer, message):
    with pytest.raises(cc.InputError, match=message):
        transformer.fit(np.ones((3, 12)))


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[torch\]"'):
        TorchFeatures().fit(np.ones((3, 4)))
    assert RandomFeatures(5).fit_transform(np.ones((3, 4))).shape == (3, 5)


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("wrap", [torch.jit.script, torch.nn.utils.weight_norm])
def test_scripted_and_hooked_modules(wrap, rng):
    module = wrap(torch.nn.Linear(4, 3))
    X = rng.standard_normal((5, 4), dtype=np.float32)
    found = cc.features.TorchFeatures(module, shape=4).fit_transform(X)
    np.testing.assert_allclose(found, module(torch.tensor(X)).detach(), atol=1e-6)


def test_an_activation_of_the_wrong_library_is_refused(rng):
    with pytest.raises(cc.InputError, match="must take a NumPy array"):
        cc.features.RandomFeatures(3, torch.tanh).fit(rng.random((4, 2)))
