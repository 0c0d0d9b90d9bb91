"""Whether the labelled rows are a random sample, as a forecast takes them to be."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from curvecast.arrays import Indices
from curvecast.beyond.stand_in import as_numbers
from curvecast.checks import as_array
from curvecast.data.audit.finding import Finding
from curvecast.data.audit.state import FEWEST_SCORED, Audit
from curvecast.data.dataset import Dataset
from curvecast.data.dense import as_features, can_stream
from curvecast.data.rows import rows_of, stacked
from curvecast.data.unlabelled import clear_lead, differ, lead_of
from curvecast.errors import InputError
from curvecast.forecasting.choosing.pool import Pool
from curvecast.forecasting.choosing.trained import Trained, settings_of, sureness
from curvecast.forecasting.steps import transformed_by
from curvecast.problem import Problem

_MOST_ROWS = 2000
_MOST_ITEMS = 500
_MOST_VALUES = 10_000_000
_FOLDS = 4
_LEAST_LEAD = 0.06

_CHOSEN = Finding(
    kind="population",
    text="The labelled rows are no random sample of the unlabelled ones: the model is less sure of "
    "them, as if they had been chosen for that, so they cannot tell its error on the others",
    remedy="give each row a mark in a column at_random (in Python, at_random=): 1 if it was drawn "
    "at random, and 0 if it was chosen",
    rank="alarm",
    acts=False,
)
_SHIFTED = Finding(
    kind="population",
    text="The unlabelled rows are plainly from another population than the labelled ones, so this "
    "forecast cannot speak for them",
    remedy="if they are what the model will meet, label some at random, and pass those as test",
    rank="lead",
    acts=False,
)


def findings_on_sampling(
    audit: Audit, problem: Problem, pool: Pool | None, lam: float | None
) -> tuple[Finding, ...]:
    data = problem.data
    findings = []
    if pool:
        # This also refuses rows that the model could not take.
        sample = pool.sample(_most_rows(audit, data))
        inputs = transformed_by("unlabelled", pool.rows(sample), data.steps)
        is_scored_apart = data.test is not None and not data.later
        if not is_scored_apart:
            findings += _against_pool(audit, problem, pool, sample, inputs, lam)
    if data.at_random is not None and data.test is None:
        text = f"The model is trained on all {len(data):,} rows, and scored on the "
        text += f"{data.at_random.sum():,} that were drawn at random"
        findings.append(Finding(kind="at_random", text=text, rank="context"))
    return tuple(findings)


def _most_rows(audit: Audit, data: Dataset) -> int:
    if audit.items:
        return _MOST_ITEMS
    is_dense = _is_matrix(data.given) and not sparse.issparse(data.given)
    return min(_MOST_ROWS, _MOST_VALUES // data.given.shape[1]) if is_dense else _MOST_ROWS


def _is_matrix(rows: Any) -> bool:
    return len(getattr(rows, "shape", ())) == 2


def _against_pool(
    audit: Audit, problem: Problem, pool: Pool, sample: Indices, inputs: Any, lam: float | None
) -> list[Finding]:
    """`inputs` are the `sample`'s rows, as the model gets them."""
    fair = problem.on_random_rows
    # The rows that were chosen have left the pool, which may have changed it by this much.
    chosen = len(problem.data) - len(fair.data)
    leeway = chosen / (chosen + len(pool)) / 2
    is_shifted = _is_shifted(audit, fair, inputs, leeway)
    with suppress(InputError):  # The model may fail on a part of the rows.
        if _can_tell_doubt(audit, fair):
            new = sample[pool.are_no_copies(sample)]
            if _excess_of_doubt(audit, problem, pool.rows(new), len(new), lam) > leeway:
                return [_CHOSEN]
    return [_SHIFTED] if is_shifted else []


def _is_shifted(audit: Audit, problem: Problem, unlabelled: Any, leeway: float) -> bool:
    data = problem.data
    # Texts have words that only their own vocabulary has, which makes any others seem to differ.
    if audit.items or not _is_matrix(data.given):
        return False
    rows = np.arange(len(data))
    if data.groups is not None:  # A group's rows are alike, so one stands for them.
        rows = np.unique(data.groups, return_index=True)[1]
    rows = rows[:: -(-len(rows) // _most_rows(audit, data))]
    labelled = rows_of(data.given, rows)
    if problem.has_estimator:
        try:
            both = as_numbers(stacked(labelled, unlabelled))
        except ValueError:  # Only the user's own model can read them.
            return False
    else:
        parts = [
            each if sparse.issparse(each) else as_array("X", each)
            for each in (labelled, unlabelled)
        ]
        both = stacked(*parts)
    # Sparse rows are made dense together, so that both get the same columns.
    numbers = as_features(both, "unlabelled")
    return differ(numbers[: len(rows)], numbers[len(rows) :], leeway)


def _can_tell_doubt(audit: Audit, problem: Problem) -> bool:
    """With groups, a model is surer of unlabelled rows whose group it knows."""
    is_in_memory = not (audit.streamed or can_stream(audit.rows.X))
    return problem.has_doubts and is_in_memory and problem.data.groups is None


def _excess_of_doubt(
    audit: Audit, problem: Problem, unlabelled: Any, count: int, lam: float | None
) -> float:
    """How much less sure a model is of held-out rows than of unlabelled ones, beyond chance."""
    data = problem.data
    rows = np.arange(len(data)) if data.at_random is None else np.flatnonzero(data.at_random)
    rows = np.random.default_rng(problem.seed).permutation(rows)[:_MOST_ROWS]
    if min(len(rows), count) < FEWEST_SCORED:
        return 0.0
    lam, _ = settings_of(problem, lam)
    leads = []
    for fold in np.array_split(rows, _FOLDS):
        model = Trained(audit, problem, np.setdiff1d(rows, fold), lam)
        held_out = rows_of(audit.rows.X, audit.trained[fold])
        leads.append(
            lead_of(*(sureness(problem, model.scores(each)) for each in (held_out, unlabelled)))
        )
    return float(np.mean(leads)) - max(_LEAST_LEAD, clear_lead(len(rows), count))
