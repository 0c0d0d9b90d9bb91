"""`save` and `load`."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import curvecast as cc

RELEASES = Path(__file__).parents[1] / "release"
STORED = sorted(path for path in RELEASES.rglob("*.json") if '"points"' in path.read_text())
CALLS = {
    "forecast": lambda X, y: cc.forecast(X, y, [50, 2000], scoring="r2"),
    "measure": lambda X, y: cc.measure(X, y > 0, [50], lam=1, trials=3),
    "plan": lambda X, y: cc.samples_needed(X, y, 0.6),
    "plan out of reach": lambda X, y: cc.samples_needed(X, y, 0.01),
    "compare": lambda X, y: cc.compare({"all": X, "few": X[:, :2]}, y, [20, 900], goal=0.8),
    "peak": lambda X, y: cc.solve(cc.Spectrum.from_data(X, y), [5, 10, 20], lam=0),
}


@pytest.fixture
def reloaded(tmp_path):
    def save_and_load(result):
        result.save(tmp_path / "result.json")
        return cc.load(tmp_path / "result.json")

    return save_and_load


@pytest.mark.parametrize("call", CALLS)
def test_a_result_comes_back_whole(call, population, reloaded):
    result = CALLS[call](*population(200, 10))
    loaded = reloaded(result)
    assert type(loaded) is type(result)
    assert repr(loaded) == repr(result)
    pd.testing.assert_frame_equal(loaded.to_frame(), result.to_frame(), check_dtype=False)


def test_a_loaded_curve_still_gives_gains_and_its_model(population, reloaded):
    X, y = population(200, 10)
    frame = pd.DataFrame(X).rename(columns=str).assign(sign=np.where(X[:, 0] > 0, "up", "down"))
    curve = cc.forecast(frame, y, [100, 2000])
    loaded = reloaded(curve)
    assert loaded.gain(200, 700) == curve.gain(200, 700)
    first, second = (each.estimator(700).fit(frame, y).predict(frame) for each in (curve, loaded))
    np.testing.assert_array_equal(first, second)


def test_a_pipeline_is_kept_unless_it_holds_code(population, reloaded):
    X, y = population(60, 3)
    plain = make_pipeline(StandardScaler(with_mean=False), Ridge(alpha=3, random_state=1))
    assert repr(reloaded(cc.measure(X, y, [30], estimator=plain)).estimator(30)) == repr(plain)
    own = make_pipeline(FunctionTransformer(lambda rows: rows**2), Ridge())
    curve = cc.measure(X, y, [30], estimator=own, trials=2)
    with pytest.warns(cc.CurvecastWarning, match="JSON cannot hold"):
        loaded = reloaded(curve)
    for copy in (loaded, pickle.loads(pickle.dumps(curve))):
        assert copy.test_error == curve.test_error
        with pytest.raises(cc.InputError, match="without its model"):
            copy.estimator(30)


def test_a_file_can_name_only_an_estimator(population, tmp_path):
    path = tmp_path / "curve.json"
    cc.forecast(*population(60, 3), [30]).save(path)
    record = json.loads(path.read_text())
    record["model"]["steps"] = [{"call": {"module": "pathlib", "name": "Path", "arguments": {}}}]
    path.write_text(json.dumps(record))
    with pytest.raises(cc.InputError, match="no estimator of scikit-learn"):
        cc.load(path).estimator(30)


@pytest.mark.parametrize("path", STORED, ids=lambda path: "-".join(path.parts[-2:]))
def test_a_releases_json_loads_whole(path, reloaded):
    record = json.loads(path.read_text())
    loaded = cc.load(path)
    assert (
        type(loaded)
        is {"curves": cc.Comparison, "plan": cc.Plan, None: cc.Curve}[
            next((key for key in ("curves", "plan") if key in record), None)
        ]
    )
    again = dict(leaves(json.loads(loaded.to_json())))
    # The sentences are made afresh, and an alarm's two are now one finding.
    stored = {key: value for key, value in leaves(record) if not {"answer", "alarms"} & set(key)}
    assert stored.items() <= again.items()
    assert repr(reloaded(loaded)) == repr(loaded)
    assert loaded.plot().lines


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    elif value is not None:
        yield path, value


def test_a_released_model_and_alarm_still_work(tmp_path):
    saved = RELEASES / "5aee2f5" / "saved"
    assert type(cc.load(saved / "frame.json").estimator(600)[0]) is cc.TableEncoder
    assert cc.load(saved / "pipeline.json").estimator(600)[-1].alpha == 3
    assert "60 rows are duplicates" in str(cc.load(saved / "copies.json"))
    record = json.loads((saved / "undecided.json").read_text())
    record["alarms"] = [{"finding": "The column 'tax' gives it away.", "remedy": "Drop it."}]
    (tmp_path / "old.json").write_text(json.dumps(record))
    headline = cc.load(tmp_path / "old.json").sentences()[0]
    assert headline == "Do not rely on this forecast yet. The column 'tax' gives it away. Drop it."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n,error", "is not JSON"),
        ("[1]", "holds no result"),
        ('{"format": 2, "points": []}', "Upgrade"),
        ('{"format": 1, "points": []}', "is damaged"),
        ('{"format": 1, "points": [{"n": 1}]}', "missing required field"),
    ],
)
def test_another_file_is_refused_with_the_cause(text, cause, tmp_path):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(cc.InputError, match=cause):
        cc.load(tmp_path / "other.json")
