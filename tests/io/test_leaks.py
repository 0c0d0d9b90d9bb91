import numpy as np
import pandas as pd
import pytest

from curvecast.errors import CurvecastWarning
from curvecast.io.dataset import read_dataset
from curvecast.io.source import Source


@pytest.fixture
def read(rng, tmp_path):
    def read(make_target):
        table = pd.DataFrame(rng.lognormal(size=(300, 6)), columns=list("abcdef"))
        table["shop"] = rng.choice(["north", "south", "east", "west"], 300)
        table["y"] = make_target(table, rng.standard_normal(300))
        table.to_csv(tmp_path / "t.csv")
        return read_dataset(Source(tmp_path / "t.csv"))

    return read


@pytest.mark.parametrize(
    ("target", "named"),
    [
        (lambda t, noise: 3 * t.c + 1, "column 'c' gives"),
        (lambda t, noise: np.log(t.c), "column 'c' gives"),
        (lambda t, noise: t.b - t.e, "'b' and 'e' together"),
        (lambda t, noise: t.a * t.f, "'a' and 'f' together"),
        (lambda t, noise: np.where(t.d > 1, "big", "small"), "column 'd' gives"),
        (lambda t, noise: t.shop.isin(["north", "west"]), "column 'shop' gives"),
    ],
)
def test_columns_that_give_the_target_away_are_named(read, target, named):
    with pytest.warns(CurvecastWarning, match=named):
        read(target)


@pytest.mark.parametrize(
    "target",
    [
        lambda t, noise: t.a + t.b + 0.3 * noise,
        lambda t, noise: np.log(t.a) + 0.3 * noise > 0,
        lambda t, noise: noise > 2.2,
    ],
)
def test_good_features_and_rare_classes_are_no_leak(read, target, recwarn):
    read(target)
    assert not recwarn
