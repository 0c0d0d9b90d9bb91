"""Images as a feature. The pretrained model is a small one that the test makes."""

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

import curvecast as cc

ORIENTATION = 0x0112


@pytest.fixture
def photos(tmp_path, rng):
    """Of mixed sizes. One class is brighter at the top."""
    y = np.arange(80) % 2
    paths = []
    for number, label in enumerate(y):
        pixels = rng.uniform(0, 180, (4, 4, 3))
        pixels[:2] += 70 * label
        size = tuple(rng.integers(20, 60, 2).tolist())
        paths.append(tmp_path / f"{number}.{'png' if number % 3 else 'JPG'}")
        Image.fromarray(pixels.astype("uint8")).resize(size).save(paths[-1])
    return paths, y


def test_pixels_are_a_feature_of_a_list_or_a_table(photos, rng):
    paths, y = photos
    curve = cc.forecast(paths, y, [60], feature_map="raw")
    assert curve.test_error[0] < 0.1
    assert curve.estimator(60).fit(paths[:60], y[:60]).score(paths[60:], y[60:]) > 0.85
    table = pd.DataFrame({"photo": map(str, paths), "x": rng.standard_normal(80)})
    assert cc.Forecaster(table, y, feature_map="raw").roles == {"photo": "images", "x": "numbers"}


def test_any_mode_and_orientation_gives_the_same_pixels(tmp_path):
    greys = np.kron([[0, 255], [255, 255]], np.ones((32, 32))).astype("uint8")
    upright = Image.fromarray(greys)
    turned = Image.Exif()
    turned[ORIENTATION] = 6
    clear = Image.fromarray(np.dstack([0 * greys, 255 - greys]))
    versions = {
        "plain.png": (upright, {}),
        "palette.gif": (upright.convert("P"), {}),
        "print.tiff": (upright.convert("CMYK"), {}),
        "deep.png": (Image.fromarray(greys.astype("uint16") * 16), {}),
        "clear.png": (clear, {}),
        "phone.jpg": (upright.rotate(90), {"exif": turned, "quality": 100}),
    }
    for name, (image, options) in versions.items():
        image.save(tmp_path / name, **options)
    features = cc.features.Pixels().fit_transform([tmp_path / name for name in versions])
    assert np.abs(features - features[0]).mean(axis=1).max() < 0.01
    assert (features[0, 0], features[0, -1]) == (0, 1)


def test_a_copy_counts_once_also_if_it_was_saved_again(photos, tmp_path):
    paths, y = photos
    copies = [tmp_path / f"copy{k}.jpg" for k in range(10)]
    for path, copy in zip(paths, copies, strict=False):
        with Image.open(path) as image:
            image.resize((2 * image.width, 2 * image.height)).save(copy, quality=90)
    with pytest.warns(cc.FindingWarning, match="10 of 90 rows are duplicates"):
        assert cc.forecast(paths + copies, [*y, *y[:10]], [50], feature_map="raw").rows == 80


def test_a_file_that_cannot_be_read_is_named(photos, monkeypatch):
    paths, y = photos
    paths[5].write_bytes(paths[5].read_bytes()[:60])
    with pytest.raises(cc.InputError, match=r"5\.png' cannot be read: it is damaged"):
        cc.forecast(paths, y, feature_map="raw")
    paths[4].unlink()
    with pytest.raises(cc.InputError, match=r"4\.png' cannot be read: No such file"):
        cc.forecast(paths, y, feature_map="raw")
    Image.new("1", (12_000, 11_000)).save(paths[1])
    with pytest.raises(cc.InputError, match=r"1\.png' has over 120,000,000 pixels"):
        cc.forecast(paths, y, feature_map="raw")
    with pytest.raises(cc.InputError, match="the limit is 200,000"):
        cc.features.Pixels().fit(paths * 2600)


def test_the_default_is_a_backbone_if_the_extra_is_there(photos, tmp_path, monkeypatch):
    import transformers

    paths, y = photos
    folder = tmp_path / "backbone"
    torch.manual_seed(0)
    shape = {"embedding_size": 8, "hidden_sizes": [8], "depths": [1]}
    network = transformers.ResNetModel(transformers.ResNetConfig(**shape)).eval()
    network.save_pretrained(folder)
    prepare = transformers.ConvNextImageProcessorPil(size={"shortest_edge": 16})
    prepare.save_pretrained(folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **_: folder)

    curve = cc.forecast(paths, y, [60])
    assert "became a pretrained network's features" in str(curve.findings[0])
    with Image.open(paths[1]) as image, torch.no_grad():
        expected = network(**prepare([image], return_tensors="pt")).pooler_output.ravel()
    found = curve.estimator(60)[0].fit_transform(paths)[1]
    np.testing.assert_allclose(found, expected / expected.norm(), atol=1e-5)

    monkeypatch.setattr("curvecast.features.named.find_spec", lambda name: None)
    assert "became small pixels" in str(cc.Forecaster(paths, y).findings[0])
