"""One trial on samples of a `Mixture`."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from curvecast.arrays import Floats, Indices
from curvecast.gaussian.mixture import MixtureScenario
from curvecast.training.fits import Fit, train

FIELDS = ("test_error", "train_error", "train_loss", "free_energy")
_TEST_SAMPLES = 50_000
_ABSENT = -1e6
"""The logit of a class that training never saw, where an intercept runs off to −∞."""


def mixture_trial(
    scenario: MixtureScenario, n: int, lam: float, rng: np.random.Generator
) -> dict[str, float] | None:
    """The ridge penalty is the same in any basis, so the features are the covariance's axes."""
    mixture = scenario.mixture
    classes = len(mixture.weights)
    spread = np.sqrt(mixture.eigenvalues)
    codes = rng.choice(classes, n, p=mixture.weights)
    X = mixture.centres[codes] + spread * rng.standard_normal((n, len(spread)))
    fit = _fit(scenario, X, codes, lam)
    if fit is None:
        return None
    weights = fit.weights.reshape(len(spread), -1)
    train_scores: Floats = X @ weights + fit.offset
    if lam == 0 and scenario.is_softmax and (scenario.targets[codes] * train_scores).min() > 0.999:
        train_scores = scenario.learner.loss.at_max_margin(train_scores)
    losses = scenario.losses(scenario.targets[codes], train_scores)
    # A new sample matters only in the span of the weight vectors, so only that is drawn.
    span = np.linalg.qr(spread[:, None] * weights, mode="r")
    test_codes = rng.choice(classes, _TEST_SAMPLES, p=mixture.weights)
    noise = rng.standard_normal((_TEST_SAMPLES, len(span))) @ span
    test_scores = (mixture.centres @ weights + fit.offset)[test_codes] + noise
    return {
        "test_error": float(scenario.metric(scenario.targets[test_codes], test_scores)),
        "train_error": float(scenario.metric(scenario.targets[codes], train_scores)),
        "train_loss": float(losses.mean()),
        "free_energy": float(losses.sum() + lam / 2 * np.sum(weights**2)),
    }


def _fit(scenario: MixtureScenario, X: Floats, codes: Indices, lam: float) -> Fit | None:
    learner = scenario.learner
    if learner.loss.quadratic or scenario.task.has_two_classes:
        y = scenario.task.plain_scores(scenario.targets[codes])
        return train(learner.loss, X, y, lam, intercept=learner.intercept)
    if not scenario.is_softmax:
        targets = scenario.targets[codes].T
        fits = [train(learner.loss, X, y, lam, intercept=learner.intercept) for y in targets]
        if any(fit is None for fit in fits):
            return None
        weights, offsets = zip(*filter(None, fits), strict=True)
        return Fit(np.column_stack(weights), np.array(offsets))
    classes = len(scenario.task.classes)
    absent = np.setdiff1d(np.arange(classes), codes)
    # A row of no weight keeps an absent class in the model.
    rows = np.vstack([X, np.zeros((len(absent), X.shape[1]))])
    row_weights = np.r_[np.ones(len(X)), np.zeros(len(absent))]
    scale = np.sqrt(np.mean(np.vecdot(X, X)))
    model = LogisticRegression(
        C=scale**2 / lam,
        fit_intercept=learner.intercept,
        solver="newton-cg",
        tol=1e-8,
        max_iter=500,
    )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(rows / scale, np.r_[codes, absent], sample_weight=row_weights)
    if any(issubclass(each.category, ConvergenceWarning) for each in caught):
        return None
    offset = np.zeros(classes) + model.intercept_
    if learner.intercept:
        offset[absent] = _ABSENT
    return Fit(model.coef_.T / scale, offset)
