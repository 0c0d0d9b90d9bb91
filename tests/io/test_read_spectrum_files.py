import json

import numpy as np
import pytest

import curvecast as cc

DIAGONAL = {"eigenvalues": [2.0, 1.0], "cross": [0.5, 0.1], "rho": 1.5}
MATRIX = {"covariance": [[2.0, 0.1], [0.1, 1.0]], "cross": [0.5, 0.1], "rho": 1.5}


@pytest.fixture(params=["model.json", "model.npz"])
def read(request, tmp_path):
    def read(content):
        path = tmp_path / request.param
        if path.suffix == ".npz":
            np.savez(path, **content)
        else:
            path.write_text(json.dumps(content), encoding="utf-8-sig")
        return cc.read_spectrum(path)

    return read


@pytest.mark.parametrize("content", [DIAGONAL, MATRIX, DIAGONAL | {"multiplicities": [3, 4]}])
def test_a_file_gives_the_model_of_its_arguments(read, content):
    found = read(content | {"format": 1, "remark": "a test"})
    build = cc.Spectrum.from_covariances if "covariance" in content else cc.Spectrum
    for name in ("eigenvalues", "cross", "rho", "multiplicities"):
        np.testing.assert_array_equal(getattr(found, name), getattr(build(**content), name))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"format": 2}, "has format 2, but"),
        ({"eigenvalues": [1.0], "c": [1.0]}, "lacks cross and rho; it holds eigenvalues, c"),
        (DIAGONAL | MATRIX, "both covariance and eigenvalues"),
    ],
)
def test_wrong_keys_are_named(read, content, message):
    with pytest.raises(cc.InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("model.json", '{\n"rho": oops}', "line 2, column 8"),
        ("model.json", "[1, 2]", "JSON object"),
        ("model.csv", "1,2", "not a .json or .npz"),
    ],
)
def test_other_contents_are_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(cc.InputError, match=message):
        cc.read_spectrum(tmp_path / name)
