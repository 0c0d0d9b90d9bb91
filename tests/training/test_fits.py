import numpy as np
import pytest

import curvecast as cc
from curvecast.model.losses import LOSSES
from curvecast.training.fits import train


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("shape", [(60, 8), (12, 40)])
def test_no_nearby_weights_have_a_lower_objective(name, intercept, shape, rng):
    loss, X = LOSSES[name], 3 * rng.standard_normal(shape) + 1
    y = X[:, 0] + rng.standard_normal(len(X))
    y = y if loss.takes_real_labels else np.sign(y)
    fit = train(loss, X, y, 2.0, intercept=intercept)

    def objective(w, b):
        return loss.value(y, X @ w + b).sum() + w @ w

    least = objective(*fit)
    for step in 1e-3 * rng.standard_normal((200, X.shape[1] + 1)):
        assert objective(fit.weights + step[1:], fit.offset + intercept * step[0]) > least - 1e-5
    assert intercept or fit.offset == 0


def test_measure_matches_the_closed_form_of_least_squares(rng):
    X = rng.standard_normal((20_000, 5))
    y = X.sum(axis=1) + rng.standard_normal(20_000)
    curve = cc.measure(X, y, [30], lam=0, trials=300)
    expected = np.var(y - X.sum(axis=1)) * (1 + 1 / 30) * (30 - 2) / (30 - 5 - 2)
    assert abs(curve.test_error[0] - expected) < 3 * curve.standard_error[0]


def test_measure_is_seeded_and_reports_progress(regression):
    steps = []
    first = cc.measure(*regression, [20, 50], lam=1, trials=3, progress=lambda *s: steps.append(s))
    alone, other = (cc.measure(*regression, [50], lam=1, trials=3, seed=seed) for seed in (0, 1))
    assert first.test_error[1] == alone.test_error[0] != other.test_error[0]
    assert steps[0] == (1, 6)
    assert steps[-1] == (6, 6)


def test_a_subsample_with_one_class_still_trains(rng):
    X, y = rng.standard_normal((200, 3)), np.arange(200) < 4
    for intercept in (True, False):
        assert cc.measure(X, y, [5], lam=1, intercept=intercept).converged.all()


def test_sizes_that_cannot_be_trained_are_refused(regression, model):
    with pytest.raises(cc.InputError, match="below the 600 rows"):
        cc.measure(*regression, [600], lam=1)
    with pytest.raises(cc.InputError, match="whole counts"):
        cc.simulate(model, [2.5], lam=1)
    with pytest.raises(cc.InputError, match="past the limit"):
        cc.simulate(model, [10**9], lam=1)
