import json
from pathlib import Path

import pytest

import curvecast as cc

REFERENCE = json.loads((Path(__file__).parents[1] / "reference.json").read_text())


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda c: f"{c['teacher']}-{c['loss']}")
def test_reference_case(case):
    model = cc.Spectrum(**REFERENCE["spectra"][case["spectrum"]])
    options = {key: case[key] for key in ("lam", "loss", "teacher", "noise")}
    curve = cc.solve(model, [case["n"]], **options)
    for name in ("V", "q", "m", "test_error"):
        assert getattr(curve, name)[0] == pytest.approx(case[name], rel=1e-7, abs=0), name
    for name in ("train_error", "train_loss"):
        assert getattr(curve, name)[0] == pytest.approx(case[name], rel=1e-7, abs=1e-14), name
