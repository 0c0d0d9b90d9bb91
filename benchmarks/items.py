"""Texts and images: the forecast against really training `curve.estimator`, and the time."""

import subprocess
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.base import clone

import curvecast as cc
from benchmarks.timing import print_table

_ROWS = 1500
_FITS = {300: 24, 1000: 12}


def run(options: Namespace) -> None:
    """`items` has tables of texts, and folders of images, as the command reads them."""
    if options.data is None:
        return
    paths = sorted((options.data / "items").iterdir())
    with warnings.catch_warnings(action="ignore"):
        sizes = [f"{word} at {n:,}" for n in _FITS for word in ("Forecast", "Miss")]
        header = ["Data", "Features", *sizes, f"Forecast at {10 * _ROWS:,}"]
        print_table(f"Error rates from {_ROWS:,} labels", header, _misses(paths))
        tables = [path for path in paths if path.is_file()]
        header = ["Data", "Texts", "Command", "Over an array of 768 columns", "Memory"]
        print_table("From a file of texts to the answer", header, _costs(tables))


def _sample(path: Path, count: int) -> tuple[Any, Any]:
    """Of distinct items, so that real training has no copies to flatter it."""
    rows = cc.read(path)
    name = max(rows.X, key=lambda column: rows.X[column].astype(str).str.len().mean())
    distinct = np.flatnonzero(~rows.X[name].str.casefold().duplicated())
    chosen = np.random.default_rng(0).permutation(distinct)[:count]
    return rows.X[[name]].iloc[chosen], np.asarray(rows.y)[chosen]


def _misses(paths: list[Path]) -> Iterator[list[str]]:
    for path in paths:
        X, y = _sample(path, _ROWS)
        for feature_map in ("raw", "embed"):
            sizes = [*_FITS, 10 * _ROWS]
            curve = cc.forecast(X, y, sizes, feature_map=feature_map, task="classification")
            cells = []
            for n, error in zip(_FITS, curve.test_error, strict=False):
                cells += [
                    f"{error:.1%}",
                    f"{error / _trained(curve.estimator(n), X, y, n) - 1:+.1%}",
                ]
            yield [path.stem, feature_map, *cells, f"{curve.test_error[-1]:.1%}"]


def _trained(model: Any, X: Any, y: Any, n: int) -> float:
    """In rounds that test every row equally often."""
    errors = []
    for draw in range(_FITS[n]):
        ring = np.random.default_rng(draw // 6).permutation(len(y))
        trained, tested = np.split(np.roll(ring, draw * len(y) // 6), [n])
        fitted = clone(model).fit(X.iloc[trained], y[trained])
        errors.append(np.mean(fitted.predict(X.iloc[tested]) != y[tested]))
    return float(np.mean(errors))


def _costs(tables: list[Path]) -> Iterator[list[str]]:
    """The array has the same labels, and features that predict them in part."""
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        texts, array = Path(folder, "texts.csv"), Path(folder, "array.npz")
        for path in tables:
            for count in (2000, 20_000):
                X, y = _sample(path, count)
                if len(y) < count or y.ndim > 1:
                    continue
                X.assign(label=[f"class {each}" for each in y]).to_csv(texts, index=False)
                seconds, memory = _command(texts)
                ratio = ""
                if count == 2000:
                    codes = np.unique(y, return_inverse=True)[1]
                    centres = rng.standard_normal((codes.max() + 1, 768)) / 10
                    rows = (centres[codes] + rng.standard_normal((count, 768))) / np.arange(
                        1, 769
                    ) ** 0.5
                    np.savez(array, X=rows, y=y.astype(str))
                    ratio = f"{seconds / _command(array)[0]:.1f}×"
                yield [path.stem, f"{count:,}", f"{seconds:.1f} s", ratio, f"{memory / 1e9:.2f} GB"]


def _command(path: Path) -> tuple[float, float]:
    """Its CPU seconds, and its most bytes. Linux would count this process's own among those."""
    report = "print(time.process_time(), open('/proc/self/status').read().split('VmHWM:')[1])"
    script = f"import atexit, runpy, time; atexit.register(lambda: {report}); "
    script += "runpy.run_module('curvecast', run_name='__main__')"
    words = [sys.executable, "-c", script, "forecast", str(path), "--json"]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    seconds, kilobytes = printed.split("\n")[1].split()[:2]
    return float(seconds), 1024 * float(kilobytes)
