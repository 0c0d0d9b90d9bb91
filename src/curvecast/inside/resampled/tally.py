"""From the held-out scores of several fits to one error, with its two kinds of noise."""

from abc import ABC, abstractmethod

import numpy as np

from curvecast.arrays import Floats, Indices, Mask
from curvecast.inside.deviations import by_group, by_jackknife, by_row
from curvecast.problem import Problem

_AMPLE_PANEL = 1000
_JACKKNIFED_ROWS = 2
"""The jackknife takes panels until they hold each row about this often."""


class Tally(ABC):
    def __init__(self, problem: Problem) -> None:
        data = problem.data
        self._problem = problem
        self._targets = (data.test or data).targets
        self._first_row = 0 if data.test is None else len(data)
        self._groups = data.groups if data.test is None else None

    @staticmethod
    def of(problem: Problem) -> "Tally":
        return _RowTally(problem) if problem.metric.separable else _PanelTally(problem)

    def add(self, tested: Indices, scores: Floats) -> None:
        if len(tested):
            self._add(tested - self._first_row, scores)

    @abstractmethod
    def _add(self, rows: Indices, scores: Floats) -> None: ...

    @abstractmethod
    def error(self) -> float: ...

    @abstractmethod
    def standard_error(self) -> float:
        """How far endless draws from this pilot would move the error. Infinite if unknown."""

    @abstractmethod
    def deviations(self) -> Floats:
        """Those of an `Estimate`: how far another pilot would."""


class _RowTally(Tally):
    """Each row's mean cost counts once, however often the row was tested."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._draws: list[tuple[Indices, Floats]] = []
        self._sums = np.zeros(len(self._targets))
        self._counts = np.zeros(len(self._targets))

    def _add(self, rows: Indices, scores: Floats) -> None:
        costs = self._problem.metric.costs(self._targets[rows], scores, np.ones(len(rows)))
        self._draws.append((rows, costs))
        self._sums[rows] += costs
        self._counts[rows] += 1

    def error(self) -> float:
        return float(np.nanmean(self._means()))

    def standard_error(self) -> float:
        repeats = self._counts[self._counts > 0].mean()
        if repeats < 1.5:
            return np.inf
        means = self._means()
        swings = np.array([np.mean(costs - means[rows]) for rows, costs in self._draws])
        return float(np.sqrt(np.mean(swings**2) * repeats / (repeats - 1) / len(swings)))

    def deviations(self) -> Floats:
        means = self._means()
        # A row that was never tested says nothing, and leaves more to each of the others.
        swings = np.nan_to_num(means - np.nanmean(means)) / np.mean(self._counts > 0)
        return by_row(swings) if self._groups is None else by_group(swings, self._groups)

    def _means(self) -> Floats:
        return self._sums / np.where(self._counts > 0, self._counts, np.nan)


class _PanelTally(Tally):
    """A measure such as F1 is biased on few rows, so small test sets are pooled into panels."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._waiting: list[tuple[Indices, Floats]] = []
        self._panels: list[tuple[Indices, Floats]] = []
        self._errors: list[float] = []

    def _add(self, rows: Indices, scores: Floats) -> None:
        self._waiting.append((rows, scores))
        waiting_rows = sum(len(each) for each, _ in self._waiting)
        if waiting_rows >= min(0.45 * len(self._targets), _AMPLE_PANEL):
            self._close_panel()

    def error(self) -> float:
        if self._waiting and not self._errors:
            self._close_panel()
        return float(np.mean(self._errors)) if self._errors else np.nan

    def standard_error(self) -> float:
        if len(self._errors) < 3:
            return np.inf
        return float(np.std(self._errors, ddof=1) / np.sqrt(len(self._errors)))

    def deviations(self) -> Floats:
        held = np.cumsum([len(rows) for rows, _ in self._panels])
        panels = self._panels[: 1 + np.searchsorted(held, _JACKKNIFED_ROWS * len(self._targets))]

        def error_on(kept: Mask) -> float:
            parts = ((rows[kept[rows]], scores[kept[rows]]) for rows, scores in panels)
            errors = [self._error_of(*part) for part in parts]
            return float(np.mean(errors))

        return by_jackknife(self._problem.strata(self._targets), error_on, self._groups)

    def _close_panel(self) -> None:
        """One that lacks a class which the metric needs stays open."""
        rows, scores = map(np.concatenate, zip(*self._waiting, strict=True))
        error = self._error_of(rows, scores)
        if not np.isnan(error):
            self._panels.append((rows, scores))
            self._errors.append(error)
            self._waiting = []

    def _error_of(self, rows: Indices, scores: Floats) -> float:
        return float(self._problem.metric(self._targets[rows], scores)) if len(rows) else np.nan
