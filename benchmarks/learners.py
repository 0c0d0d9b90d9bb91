"""Each option of `forecast` against plain scikit-learn training, at sizes inside the data."""

import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import curvecast as cc
from benchmarks.accuracy.truth import MEMORY
from benchmarks.corpus.sets import DataSet, corpus
from benchmarks.timing import print_table

_ROWS = 1500
_SIZES = (100, 400, 1200)
_LAM = 10.0
_FOLDS = 5
_STEADY = 0.008
"""The reference's relative standard error, unless that takes more than the most rounds."""
_LEAST_ROUNDS = 6
_MOST_ROUNDS = 60
_ERROR_OF = {"regression": "neg_mean_squared_error", "classification": "accuracy"}


class Case(NamedTuple):
    name: str
    X: Any
    y: np.ndarray
    task: str
    options: dict[str, Any]
    """`forecast`'s. The reference reads groups, sample_weight, test and scoring from them too."""
    model_at: Callable[[int], Any]
    """scikit-learn's model, for a training size."""


def _linear(data_set: DataSet, **options: Any) -> Case:
    X, y, _ = data_set.load()
    is_regression = data_set.task == "regression"
    logistic = LogisticRegression(
        C=1 / _LAM, class_weight=options.get("class_weight"), max_iter=999
    )
    return Case(
        data_set.name,
        X[:_ROWS].astype(float),
        y[:_ROWS],
        "regression" if is_regression else "classification",
        {"loss": "square" if is_regression else "logistic", "lam": _LAM} | options,
        lambda n: Ridge(_LAM) if is_regression else logistic,
    )


def _lasso(data_set: DataSet) -> Case:
    l1 = 10 * float(data_set.load().y.std())
    return _linear(data_set, lam=0.0, l1=l1)._replace(model_at=lambda n: Lasso(l1 / n))


def _grouped(data_set: DataSet) -> Case:
    X, y, groups = data_set.load()
    names = np.unique(groups)
    most = max(-(-_ROWS // len(names)), 40)
    kept = np.concatenate([np.flatnonzero(groups == each)[:most] for each in names])[:_ROWS]
    return _linear(data_set, groups=groups[kept])._replace(X=X[kept].astype(float), y=y[kept])


def _shifted(data_set: DataSet) -> Case:
    """The test rows lean towards one end of the first principal axis."""
    X, y, _ = data_set.load()
    X, y = X[_ROWS : 3 * _ROWS].astype(float), y[_ROWS : 3 * _ROWS]
    along = X @ np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][0]
    kept = np.argsort(along + along.std() * np.random.default_rng(0).standard_normal(len(y)))[:1000]
    return _linear(data_set, test=(X[kept], y[kept]))


def _frames(folder: Path) -> Iterator[Case]:
    adult = pd.read_csv(
        folder / "raw/adult.data", header=None, skipinitialspace=True, na_values="?"
    )
    housing = pd.read_csv(folder / "raw/housing.csv")
    diamonds = pd.read_csv(folder / "raw/diamonds.csv")
    for name, table, target, task, model in (
        ("adult", adult.rename(columns=str), "14", "classification", LogisticRegression()),
        ("housing", housing, "median_house_value", "regression", Ridge(_LAM)),
        ("diamonds", diamonds, "price", "regression", DecisionTreeRegressor(min_samples_leaf=3)),
    ):
        rows = table.sample(_ROWS, random_state=0)
        preparation = make_column_transformer(
            (
                make_pipeline(SimpleImputer(), StandardScaler()),
                make_column_selector(dtype_include="number"),
            ),
            remainder=OneHotEncoder(handle_unknown="ignore"),
            sparse_threshold=0,
        )
        pipeline = make_pipeline(preparation, model)
        X, y = rows.drop(columns=target), rows[target].to_numpy()
        yield Case(name, X, y, task, {"estimator": pipeline}, lambda n, model=pipeline: model)


def cases(folder: Path) -> Iterator[tuple[str, list[Case]]]:
    sets = {each.name: each for each in corpus(folder)}

    def on(names: str, make: Callable[..., Case] = _linear, **options: Any) -> list[Case]:
        return [make(sets[name], **options) for name in names.split()]

    weight = np.random.default_rng(0).exponential(size=_ROWS)
    yield "Softmax", on("optdigits pendigits portal_rodents trec_questions")
    yield "Class weights", on("flchain nhis_insured tweet_hate sdss", class_weight="balanced")
    yield "Sample weights", on("irish_wind emobank_valence cces_vote sdss", sample_weight=weight)
    yield "The lasso", on("irish_wind pole_telecom emobank_valence nlswork", _lasso)
    yield "Groups", on("parkinsons_voice chem97 nlswork watch_exercises", _grouped)
    yield "Another test set", on("beijing_pm25 melting_point wives_insurance pendigits", _shifted)
    yield "A Pipeline on a frame", list(_frames(folder))
    yield "Accuracy", on("pension_401k tweet_irony texture", scoring="accuracy")
    yield "Macro-F1", on("flchain cces_vote pendigits tweet_sentiment", scoring="f1_macro")
    yield "Top-2 accuracy", on("pendigits tweet_emotion watch_exercises", scoring="top_k_accuracy")
    yield "ROC AUC", on("flchain nhis_insured cces_vote tweet_hate", scoring="roc_auc")
    yield "Average precision", on("flchain pension_401k tweet_hate", scoring="average_precision")
    yield "R²", on("irish_wind rain_innsbruck emobank_valence", scoring="r2")
    yield "RMSE", on("irish_wind pole_telecom melting_point", scoring="neg_root_mean_squared_error")


def _round(case: Case, n: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The folds of one shuffle, with each training set cut down to n rows."""
    rows = len(case.y)
    groups = np.unique(case.options.get("groups", np.arange(rows)), return_inverse=True)[1]
    order = np.argsort(rng.permutation(groups.max() + 1)[groups] + rng.random(rows))
    for fold in range(_FOLDS):
        first_group = groups[order[fold * rows // _FOLDS]]
        trained = np.roll(order, -np.argmax(groups[order] == first_group))[:n]
        if "test" in case.options:
            yield trained, rows + np.arange(len(case.options["test"][1]))
        else:
            yield trained, np.flatnonzero(~np.isin(groups, groups[trained]))


@MEMORY.cache(ignore=["case"])
def _trained(title: str, name: str, n: int, case: Case) -> tuple[float, float]:
    """The mean error, and its relative standard error."""
    X, y = case.X, case.y
    if "test" in case.options:
        X, y = map(np.concatenate, zip((X, y), case.options["test"], strict=True))
    scoring = case.options.get("scoring", _ERROR_OF[case.task])
    weight = case.options.get("sample_weight")
    params = None if weight is None else {"sample_weight": weight}
    rng = np.random.default_rng([1, n])
    errors: list[float] = []
    noise = np.inf
    while len(errors) < _LEAST_ROUNDS or (noise > _STEADY and len(errors) < _MOST_ROUNDS):
        folds = list(_round(case, n, rng))
        scores = cross_val_score(case.model_at(n), X, y, cv=folds, scoring=scoring, params=params)
        errors.append((0 if scoring.startswith("neg_") else 1) - np.nanmean(scores))
        noise = np.std(errors) / np.mean(errors) / np.sqrt(max(len(errors) - 1, 1))
    return float(np.mean(errors)), float(noise)


def _row(title: str, chosen: list[Case]) -> list[str]:
    misses = []
    noises = []
    for case in chosen:
        curve = cc.forecast(case.X, case.y, _SIZES, task=case.task, **case.options)
        truth, noise = np.array([_trained(title, case.name, n, case) for n in _SIZES]).T
        misses.append(np.abs(curve.test_error / truth - 1))
        noises.append(noise)
    worst_case, worst_size = np.unravel_index(np.argmax(misses), np.shape(misses))
    return [
        title,
        str(len(chosen)),
        f"{np.mean(misses):.1%}",
        f"{np.max(misses):.1%} ({chosen[worst_case].name}, n = {_SIZES[worst_size]:,})",
        f"{np.mean(noises):.1%}",
    ]


def run(options: Namespace) -> None:
    if not options.data:
        print("\nlearners needs --data.")
        return
    with warnings.catch_warnings(action="ignore"):
        print_table(
            "Each option against scikit-learn, inside the data",
            ["Option", "Tasks", "Mean miss", "Largest miss", "The reference's noise"],
            (_row(title, chosen) for title, chosen in cases(options.data)),
        )
