"""Whether the labelled rows are a random sample, as a forecast takes them to be."""

from contextlib import suppress

import numpy as np

from curvecast.checks import as_array
from curvecast.data.audit.finding import Finding
from curvecast.data.audit.state import FEWEST_SCORED, Audit
from curvecast.data.rows import rows_of
from curvecast.data.unlabelled import clear_lead, differ, lead_of
from curvecast.errors import InputError
from curvecast.forecasting.choosing.model import Model, gives_scores, settings_of, sureness
from curvecast.forecasting.choosing.pool import Pool
from curvecast.forecasting.steps import passed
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
    remedy="mark those that were drawn at random with --at-random COL (in Python, at_random=), or "
    "label some at random, and pass those as test",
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


def findings_on_sampling(audit: Audit, problem: Problem, lam: float | None) -> tuple[Finding, ...]:
    data = problem.data
    is_scored_apart = data.test is not None and not data.later
    is_shifted = audit.rows.unlabelled is not None and _is_shifted(audit, problem, Pool(audit))
    if data.at_random is not None:
        # The rows that were chosen have left the pool, which is then unlike any sample.
        count = data.at_random.sum()
        text = f"The model is trained on all {len(data):,} rows, and scored on the {count:,} "
        finding = Finding(kind="at_random", text=f"{text}that were drawn at random", rank="context")
        return (finding,) if data.test is None else ()
    if audit.rows.unlabelled is None or is_scored_apart:
        return ()
    with suppress(InputError):  # A part of the rows may be too few to train on.
        if _were_chosen(audit, problem, Pool(audit), lam):
            return (_CHOSEN,)
    return (_SHIFTED,) if is_shifted else ()


def _is_shifted(audit: Audit, problem: Problem, pool: Pool) -> bool:
    """It also refuses rows that the model could not take."""
    given = problem.data.given
    if not len(pool):
        return False
    # Texts have words that their own vocabulary lacks, which makes any others seem to differ.
    if audit.items or len(getattr(given, "shape", ())) != 2 or problem.has_estimator:
        passed("unlabelled", pool.rows(pool.sample(FEWEST_SCORED)), problem.data.steps)
        return False
    most = _MOST_ROWS if hasattr(given, "nnz") else min(_MOST_ROWS, _MOST_VALUES // given.shape[1])
    unlabelled = passed("unlabelled", pool.rows(pool.sample(most)), problem.data.steps)
    labelled = rows_of(given, np.unique(np.linspace(0, len(problem.data) - 1, most).astype(int)))
    if not hasattr(labelled, "nnz"):
        labelled = as_array("X", labelled)
    return differ(labelled, unlabelled if hasattr(unlabelled, "nnz") else np.asarray(unlabelled))


def _were_chosen(audit: Audit, problem: Problem, pool: Pool, lam: float | None) -> bool:
    """A model is as sure of held-out rows as of unlabelled ones, unless doubt picked the former."""
    data = problem.data
    if not gives_scores(problem) or min(len(pool), data.units) < FEWEST_SCORED:
        return False
    if audit.streamed or hasattr(data.given, "compute"):  # Nobody has chosen so many.
        return False
    rng = np.random.default_rng(problem.seed)
    rows = np.sort(rng.permutation(len(data))[:_MOST_ROWS])
    units = rows if data.groups is None else data.groups[rows]
    folds = rng.permutation(data.units)[units] % _FOLDS
    sample = pool.sample(_MOST_ITEMS if audit.items else _MOST_ROWS)
    unlabelled = pool.rows(sample)
    lam, _ = settings_of(problem, lam)
    leads = []
    for fold in np.unique(folds):
        model = Model(audit, problem, rows[folds != fold], lam)
        held_out = rows_of(audit.rows.X, audit.trained[rows[folds == fold]])
        pair = (sureness(problem, model.scores(each)) for each in (held_out, unlabelled))
        leads.append(lead_of(*pair))
    return bool(np.mean(leads) > max(_LEAST_LEAD, clear_lead(len(np.unique(units)), len(sample))))
