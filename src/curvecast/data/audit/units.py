"""Columns in unlike units, which one penalty cannot serve unless they are standardised."""

import numpy as np

from curvecast.data.audit.finding import Finding
from curvecast.data.audit.state import Audit

_SAMPLED_ROWS = 500
_WIDE = 32
_LIKE_SPREADS = 3
_LIKE_SPREADS_IF_WIDE = 30
"""Many columns whose spreads fall off steadily are principal components, or the like."""
_DEAD_SHARE = 0.02
"""Of an embedding's entries, which hardly vary."""


def check_units(audit: Audit) -> Audit:
    if audit.policy.scale is not None or audit.policy.prepares_itself:
        return audit
    if audit.levels or audit.items or not is_standardised(audit):
        return audit
    finding = Finding(
        kind="units",
        text="The columns are in unlike units, so they were standardised",
        remedy="to use them as given, add --no-scale (in Python, scale=False)",
        rank="note",
    )
    return audit.found(finding)


def is_standardised(audit: Audit) -> bool:
    """Beside categories, texts or images, numbers always are. Gaps play no part."""
    if audit.policy.scale is not None or not audit.is_table:
        return bool(audit.policy.scale)
    if audit.items:
        return True
    if audit.policy.has_own_lam:
        return any(audit.rows.X[name].dtype.kind != "b" for name in audit.levels)
    return bool(audit.levels) or _are_unlike(audit)


def _are_unlike(audit: Audit) -> bool:
    """Pixels share a range, although those at the edge seldom leave the end of it."""
    values = np.sort(audit.numbers(audit.sample(_SAMPLED_ROWS), audit.number_names), axis=0)
    spans = np.fmax.reduce(values) - values[0]
    varies = spans > 0
    if not varies.any():
        return False
    if len(spans) < _WIDE:
        return bool(spans[varies].max() > _LIKE_SPREADS * spans[varies].min())
    is_dense = varies & (values[len(values) // 2] != values[0])
    dead = int(_DEAD_SHARE * is_dense.sum()) if len(spans) >= 4 * _WIDE else 0
    least = np.sort(spans[is_dense])[dead] if is_dense.any() else np.median(spans[varies])
    return bool(spans[varies].max() > _LIKE_SPREADS_IF_WIDE * least)
