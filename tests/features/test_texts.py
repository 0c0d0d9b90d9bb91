"""Free text as a feature. The pretrained model is a small one that the test makes."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import ShuffleSplit, cross_val_score

import curvecast as cc

WORDS = [a + b + c for a in "bdgkmps" for b in "aeiou" for c in "lnrst"]


@pytest.fixture
def tickets(rng):
    """Two topics, each of which favours some words."""
    y = rng.random(300) < 0.5
    odds = np.exp(0.5 * np.outer([-1, 1], rng.standard_normal(len(WORDS))))
    chances = odds / odds.sum(axis=1, keepdims=True)
    return [" ".join(rng.choice(WORDS, 9, p=chances[int(k)])) for k in y], y


def trained_error(model, X, y, n):
    splits = ShuffleSplit(25, train_size=n, random_state=0)
    return 1 - cross_val_score(model, X, y, cv=splits).mean()


def test_the_forecast_is_that_of_the_estimator_with_its_own_tfidf(tickets, rng):
    texts, y = tickets
    X = pd.DataFrame({"hour": rng.integers(24, size=300), "text": texts})
    curve = cc.forecast(X, y, [100], lam=1)
    assert curve.test_error[0] == pytest.approx(
        trained_error(curve.estimator(100), X, y, 100), rel=0.04
    )
    assert curve.test_error[0] < 0.7 * curve.baseline
    assert [(each.kind, each.columns) for each in curve.findings] == [("items", ("text",))]
    assert sparse.issparse(curve.estimator(100)[0].fit_transform(X))


def test_a_list_a_series_and_a_frame_are_alike(tickets):
    texts, y = tickets
    forms = (texts, np.array(texts), pd.Series(texts, name="t"), pd.DataFrame({"t": texts}))
    curves = [
        cc.forecast(X[:200], y[:200], [200], test=(texts[200:], y[200:]), lam=1) for X in forms
    ]
    assert np.ptp([curve.test_error for curve in curves]) < 1e-9
    model = curves[0].estimator(200).fit(texts[:200], y[:200])
    assert 1 - model.score(texts[200:], y[200:]) == pytest.approx(
        curves[0].test_error[0], abs=0.011
    )


def test_a_script_without_spaces_is_learnt_by_its_characters(rng):
    y = rng.random(120) < 0.5
    fillers = list("今日明天問題注文確認連絡商品")
    texts = [
        "".join(rng.permutation([*rng.choice(fillers, 9), "返金" if k else "認証"])) for k in y
    ]
    assert cc.forecast(texts, y, [80]).test_error[0] < 0.02


@pytest.mark.parametrize(
    ("spelling", "kind"),
    [
        ("{word} is number {k} of these", "text"),
        ("{word}-{k:05}", "identifier"),
        ("https://example.org/{word}/{k}", "identifier"),
        ("{word}{k}@example.org", "identifier"),
        ("Annual report {word} {k}.pdf", "identifier"),
        ("{k}.png", "file_name"),
        ("Ann {Word}", "identifier"),
        ("Mon Apr 06 22:19:{k:02} PDT 2009", "identifier"),
    ],
)
def test_only_prose_is_text(spelling, kind, rng):
    cells = [spelling.format(word=WORDS[k], Word=WORDS[k].title(), k=k) for k in range(60)]
    frame = pd.DataFrame({"c": cells, "x": rng.standard_normal(60)})
    assert cc.TableEncoder().fit(frame).kinds_["c"] == kind


def test_a_repeated_text_counts_once(tickets):
    texts, y = tickets
    with pytest.warns(cc.FindingWarning, match="60 of 360 rows are duplicates"):
        curve = cc.forecast(
            texts + [each.upper() for each in texts[:60]], [*y, *y[:60]], [200], lam=1
        )
    assert curve.test_error == pytest.approx(cc.forecast(texts, y, [200], lam=1).test_error)


def test_boosting_gets_dense_columns(tickets):
    curve = cc.forecast(*tickets, [200], estimator="boosting")
    assert curve.estimator(200)[0].fit_transform(tickets[0]).shape == (300, 64)
    assert curve.test_error[0] < 0.8 * curve.baseline


@pytest.mark.parametrize("options", [{}, {"loss": "square"}])
def test_very_many_sparse_rows_stay_sparse(tickets, options, monkeypatch):
    texts, y = tickets
    expected = cc.forecast(texts, y, [100, 1000], lam=1, **options)
    monkeypatch.setattr("curvecast.forecasting.preparing._MOST_DENSE_SIDE", 200)
    monkeypatch.setattr("curvecast.inside.pilot._SAMPLED_ROWS", 200)
    found = cc.forecast(texts, y, [100, 1000], lam=1, **options)
    assert (expected.method, found.method) == ("rowwise", "resampled")
    assert found.test_error[0] == pytest.approx(expected.test_error[0], rel=0.05)
    assert expected.low[1] < found.test_error[1] < expected.high[1]


def test_a_vast_text_is_refused(tickets):
    texts, y = tickets
    with pytest.raises(cc.InputError, match="Text 300 has 149,999 characters"):
        cc.forecast([*texts[:-1], "word " * 30_000], y)


@pytest.fixture
def model_folder(tmp_path, rng, monkeypatch):
    """A model whose vector for a token is a row of a table. It returns the folder and that."""
    from onnx import TensorProto, helper, numpy_helper, save
    from tokenizers import Tokenizer, models, pre_tokenizers

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = tmp_path / "model"
    folder.mkdir()
    vocabulary = {word: k for k, word in enumerate(["[PAD]", *WORDS])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[PAD]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    table = rng.standard_normal((len(vocabulary), 12)).astype("float32")
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [None, None])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, [None, None, 12])],
        [numpy_helper.from_array(table, "table")],
    )
    versions = {"ir_version": 9, "opset_imports": [helper.make_opsetid("", 17)]}
    save(helper.make_model(graph, **versions), folder / "model.onnx")
    return str(folder), table[1:]


def test_embeddings_are_mean_tokens_and_are_kept(model_folder, tmp_path, monkeypatch):
    folder, table = model_folder
    texts = [" ".join(WORDS[:5]), WORDS[7], None]
    expected = np.array([table[:5].mean(axis=0), table[7]])
    expected = np.vstack([expected / np.linalg.norm(expected, axis=1, keepdims=True), np.zeros(12)])
    embed = cc.features.TextEmbeddings(folder).fit_transform
    np.testing.assert_allclose(embed(texts), expected, atol=1e-6)
    monkeypatch.setattr("onnxruntime.InferenceSession", None)
    np.testing.assert_allclose(embed(texts), expected, atol=1e-6)
    (kept,) = (tmp_path / "cache" / "curvecast").iterdir()
    assert " ".join(WORDS[:5]).encode() not in kept.read_bytes()


def test_compare_tells_tfidf_from_embeddings(tickets, model_folder):
    texts, y = tickets
    maps = {"raw": "raw", "embed": f"embed:{model_folder[0]}"}
    steps = []
    result = cc.compare(
        dict.fromkeys(maps, texts),
        y,
        [250],
        feature_map=maps,
        progress=lambda *step: steps.append(step),
    )
    assert (result.best, list(result.clear)) == (("raw",), [True])
    assert (300, 300) in steps
    by_object = cc.forecast(
        texts, y, [250], feature_map=cc.features.TextEmbeddings(model_folder[0])
    )
    assert by_object.test_error == pytest.approx(result.curves["embed"].test_error)
    assert by_object.estimator(250).fit(texts, y)[0].transform(texts).shape == (300, 12)


def test_only_embed_downloads_and_a_failure_names_the_model(tickets, monkeypatch):
    asked = []

    def download(name, **options):
        asked.append((name, options.get("local_files_only", False)))
        raise FileNotFoundError

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    cc.Forecaster(*tickets)
    assert not asked
    with (
        pytest.warns(cc.CurvecastWarning, match="Downloading the model some/model"),
        pytest.raises(cc.InputError, match=r"'some/model' could not be downloaded.*embed:FOLDER"),
    ):
        cc.Forecaster(*tickets, feature_map="embed:some/model")
    assert asked == [("some/model", True), ("some/model", False)]
    with pytest.raises(cc.InputError, match="is for texts or images"):
        cc.Forecaster(np.eye(300), tickets[1], feature_map="embed")
