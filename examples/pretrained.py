"""How many labels a pretrained network saves, on Fashion-MNIST. It needs `transformers`."""

import torch
from gallery import Figure, between
from images import load, normalised
from torch import nn

import curvecast as cc

figure = Figure(__file__, model="an image model's name on the Hugging Face hub, or its folder")
images, garment = load(figure.options, "fashion", 2000)
sizes, (ax,) = [150, 600] if figure.quick else [100, 200, 400, 800, 1600], figure.axes
name = figure.options.model or "microsoft/resnet-50"

if figure.quick and not figure.options.model:
    torch.manual_seed(0)
    name, backbone = "An untrained network", nn.Sequential(nn.Conv2d(3, 8, 32, 16), nn.ReLU())
else:
    from transformers import AutoModel

    backbone = AutoModel.from_pretrained(name)
# It expects larger pictures, in colour.
enlarge = nn.Upsample((3, 64, 64), mode="trilinear")
network = nn.Sequential(enlarge, nn.Flatten(1, 2), backbone)
extractor = cc.features.TorchFeatures(network, shape=(1, 1, *images.shape[1:]), batch_size=64)

for label, features in {"Pixels": images, name: extractor.fit_transform(images)}.items():
    X, options = normalised(features), {"task": "classification", "lam": 0.3}
    forecast = cc.forecast(X, garment, between(sizes, 2 if figure.quick else 10), **options)
    figure.compare(ax, forecast, cc.measure(X, garment, sizes, **options), label)
ax.set(ylabel="Test error rate")
figure.save()
