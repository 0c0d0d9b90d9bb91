import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import curvecast as cc
from curvecast.data.audit.codes import likely_codes

AGES = np.arange(18.0, 90)
SCALE = np.arange(1.0, 6).repeat(9)


@pytest.mark.parametrize(
    ("readings", "added", "codes"),
    [
        (AGES, [999] * 2, [999]),
        (AGES, [np.nan, -999, -999, 9999, 9999], [-999, 9999]),
        (SCALE, [98, 98, 99, 99], [98, 99]),
        (np.arange(1990.0, 2020), [0] * 5, [0]),
        (np.linspace(0, 1, 5000), [-999] * 9000, [-999]),
        (np.arange(2.0).repeat(9), [-999] * 3, [-999]),
        (np.arange(1.0, 4).repeat(9), [98, 98, 99, 99], [98, 99]),
        (np.arange(2.0).repeat(9), [60] * 3, []),
        (AGES, [999], []),
        (AGES, [120] * 9, []),
        (np.arange(240.0, 256), [0] * 500, []),
        (np.r_[np.zeros(500), 1, 2, 3, 9], [255] * 4, []),
        (np.zeros(50), [1] * 5, []),
        (AGES / 99, AGES + 500, []),
    ],
)
def test_only_a_repeated_value_far_out_is_a_code(readings, added, codes):
    assert likely_codes(np.r_[readings, added]) == codes


def test_the_encoder_takes_missing_values_for_all_columns_or_some():
    frame = pd.DataFrame({"a": np.float32([1, -99.9, 5]), "b": [2, -99.9, 8]})
    everywhere = cc.TableEncoder(missing=[-99.9], scale=False).fit(frame)
    assert_array_equal(everywhere.transform(frame)[1], [3, 5])
    in_one = cc.TableEncoder(missing={"a": -99.9}, scale=False)
    assert_array_equal(in_one.fit_transform(frame)[1], [3, -99.9])
    with pytest.raises(cc.InputError, match="missing names c"):
        cc.TableEncoder(missing={"c": 0}).fit(frame)


@pytest.mark.parametrize("dtype", [float, str])
def test_infinity_may_be_named_as_missing(dtype):
    frame = pd.DataFrame({"a": [1, np.inf, 5, -np.inf]}).astype(dtype)
    encoder = cc.TableEncoder(missing=["inf", "-Inf"], scale=False)
    assert_array_equal(encoder.fit_transform(frame).ravel(), [1, 3, 5, 3])
