"""Columns that give the label away, and columns that alone nearly decide it."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from curvecast.data.audit.finding import Finding, option, the_columns
from curvecast.data.audit.state import Audit, Trial
from curvecast.data.audit.suspects import Suspects, suspects_in
from curvecast.words import capitalised

_MUCH_WORSE = 2
"""Times the error with a column. Otherwise the answer does not hang on it."""
_SCREENED_ROWS = 5000
_SOMEWHAT_WORSE = 1.25


def check_leaks(audit: Audit) -> Audit:
    suspects = suspects_in(audit)
    while suspects.leaks:
        if not audit.is_table and _matter_little_in_a_sample(audit, suspects.leaks):
            return audit
        clean = audit.without(suspects.leaks, "as a leak")
        flattered = audit.tried()
        if not (audit.is_table and (clean.number_names or clean.levels or clean.items)):
            return _with_alarm(audit, suspects, flattered, clean.tried())
        audit = clean.found(_leak_finding(suspects, flattered, flattered and clean.tried()))
        suspects = suspects_in(audit)  # One leak may have hidden another.
    return _with_strong_columns(audit, suspects.strong) if suspects.strong else audit


def _giving_away(suspects: Suspects) -> str:
    verb = "gives" if len(suspects.leaks) == 1 else "give"
    together = "together " * suspects.are_together
    return f"{capitalised(the_columns(suspects.leaks))} {together}{verb} the label away"


def _if_honest(names: list[Hashable]) -> str:
    it = "it" if len(names) == 1 else "them"
    return f"if new rows will have {it} before their label, add {option('keep', names)}"


def _leak_finding(suspects: Suspects, flattered: Trial | None, honest: Trial | None) -> Finding:
    it_was = "it was" if len(suspects.leaks) == 1 else "they were"
    would_give = f", and would show {flattered.phrase}" if flattered else ""
    if flattered and honest and flattered.error > honest.error - honest.deviation:
        # It may lie in a curve, or in which cells are blank.
        would_give = f" to a model that can read it (this one would show {flattered.phrase})"
    return Finding(
        kind="leak",
        text=f"{_giving_away(suspects)}{would_give}, so {it_was} left out",
        remedy=_if_honest(suspects.leaks),
        rank="lead",
        columns=tuple(map(str, suspects.leaks)),
    )


def _with_alarm(audit: Audit, suspects: Suspects, own: Trial | None, clean: Trial | None) -> Audit:
    """For an array, which is used as given, and for a table that has no other column."""
    if own and clean and not _is_much_worse(clean, own):
        return audit
    it = "it" if len(suspects.leaks) == 1 else "them"
    without = f": without {it} the model has {clean.phrase}" if clean else ""
    finding = Finding(
        kind="leak",
        text=f"{_giving_away(suspects)}{without}",
        remedy=f"leave {it} out with {option('drop', suspects.leaks)}, "
        f"or {_if_honest(suspects.leaks)}",
        rank="alarm",
        acts=False,
        columns=tuple(map(str, suspects.leaks)),
    )
    return audit.found(finding)


def _with_strong_columns(audit: Audit, names: list[Hashable]) -> Audit:
    if _matter_little_in_a_sample(audit, names):
        return audit
    without = audit.without(names, "").tried()
    own = without and audit.tried()
    if not (own and without and _is_much_worse(without, own)):
        return audit
    it, decides = (
        ("it", "alone nearly decides") if len(names) == 1 else ("them", "each nearly decide")
    )
    finding = Finding(
        kind="strong_column",
        text=f"{capitalised(the_columns(names))} {decides} the label, and stayed in: the model has "
        f"{own.phrase} with {it}, and {without.number} without",
        remedy=f"if new rows will lack {it} before their label, add {option('drop', names)}",
        # An array's columns are its owner's own work, and such a one is seldom a slip.
        rank="lead" if audit.is_table else "context",
        acts=False,
        columns=tuple(map(str, names)),
    )
    return audit.found(finding)


def _matter_little_in_a_sample(audit: Audit, names: list[Hashable]) -> bool:
    """Two trials on all of many rows would take twice as long as the forecast itself."""
    if len(audit.trained) < 2 * _SCREENED_ROWS:
        return False
    chosen = np.random.default_rng(0).choice(audit.trained, _SCREENED_ROWS, replace=False)
    sample = replace(audit, trained=np.sort(chosen))
    own, without = sample.tried(), sample.without(names, "").tried()
    return bool(own and without and without.error < _SOMEWHAT_WORSE * own.error)


def _is_much_worse(one: Trial, other: Trial) -> bool:
    return one.error > max(_MUCH_WORSE * other.error, other.error + 2 * one.deviation)
