"""The user's model, trained once with its preparation, to say which rows it is unsure of."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from curvecast.arrays import Floats, Indices
from curvecast.checks import require_finite
from curvecast.data.audit.state import Audit
from curvecast.data.containers import is_frame
from curvecast.data.rows import rows_of
from curvecast.errors import InputError
from curvecast.forecasting.steps import transformed_by
from curvecast.inside.choice import heights_of
from curvecast.problem import Problem
from curvecast.training.estimator_fitter import EstimatorFitter
from curvecast.training.fits import Fit
from curvecast.training.fitters import LinearFitter, linear_fit, with_absent_classes


def settings_of(problem: Problem, lam: float | None) -> tuple[float, float]:
    """The penalty and the threshold. Chosen rows look noisy, so the random ones decide."""
    if problem.has_estimator or not (lam is None or problem.tunes_threshold):
        return lam or 0.0, 0.0
    return heights_of(problem.on_random_rows).settings(lam)


class Trained:
    def __init__(self, audit: Audit, problem: Problem, trained: Indices, lam: float) -> None:
        """`trained` are positions in the problem's data."""
        from sklearn.base import clone

        self._problem = problem
        self._trained = trained
        self._lam = lam
        data = problem.data
        self._steps = [clone(step) for step in data.steps]
        if data.kernel:
            from curvecast.features.kernel import KernelFeatures

            self._steps.append(KernelFeatures(data.kernel[0], gamma=data.kernel[1]))
        rows = rows_of(audit.rows.X, audit.trained[trained])
        labels = data.task.given_labels(data.targets[trained])
        with warnings.catch_warnings(action="ignore"):  # The same were given of all the rows.
            for step in self._steps:
                rows = step.fit_transform(rows, labels)
        self.inputs = self._as_taken(rows)
        """The training rows, prepared."""

    def prepared(self, rows: Any) -> Any:
        return self._as_taken(transformed_by("unlabelled", rows, self._steps))

    def scores(self, rows: Any) -> Floats:
        """(rows, outputs), for classes."""
        inputs = self.prepared(rows)
        if self._problem.has_estimator:
            fitter = EstimatorFitter(self._problem)
            estimator = self._estimator
            try:
                return fitter.class_scores(estimator, inputs, len(self._trained))
            except Exception as error:  # It is the user's code, and may raise anything.
                name = self._problem.learner.name
                raise InputError(f"{name} cannot score the unlabelled rows. {error}") from None
        weights, offset = self._fit
        # In the rows' own precision, which spares a copy of them.
        products = inputs @ weights.astype(np.result_type(inputs.dtype, np.float32))
        scores = (products + offset).reshape(inputs.shape[0], -1)
        if not np.isfinite(scores).all():
            require_finite("unlabelled", inputs.data if sparse.issparse(inputs) else inputs)
        return with_absent_classes(scores, self._present, len(self._trained))

    def _as_taken(self, rows: Any) -> Any:
        if self._problem.has_estimator:
            return rows
        if sparse.issparse(rows):
            return sparse.csr_array(rows)
        return rows.to_numpy(float) if is_frame(rows) else np.asarray(rows)

    @cached_property
    def _present(self) -> Any:
        has_rows = (self._problem.data.targets[self._trained] > 0).any(axis=0)
        return has_rows | (not self._problem.is_softmax)

    @cached_property
    def _estimator(self) -> Any:
        fitter = EstimatorFitter(self._problem)
        try:
            return fitter.trained(self.inputs, self._trained, fitter.weight_of(self._trained))
        except Exception as error:  # It is the user's code, and may raise anything.
            name = self._problem.learner.name
            raise InputError(f"{name} could not be fitted. {error}") from None

    @cached_property
    def _fit(self) -> Fit:
        problem = self._problem
        weight = LinearFitter(problem).weight_of(self._trained)
        kept = np.flatnonzero(weight)
        X = self.inputs[kept].astype(float)
        targets = problem.data.targets[self._trained[kept]][:, self._present]
        fit = linear_fit(problem.learner, problem.task, X, targets, weight[kept], self._lam, True)
        if fit is None:
            raise InputError("The fit did not converge. Use a larger lam, or scale the columns.")
        return fit


def sureness(problem: Problem, scores: Floats) -> Floats:
    """How far each row is from getting another class, or another label."""
    if not problem.task.has_many_classes:
        return np.abs(scores).min(axis=1)
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T
    return first - second
