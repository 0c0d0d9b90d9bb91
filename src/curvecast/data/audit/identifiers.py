"""A column that says whom a row is about, as a patient's number does, and that repeats.

A model that is tested on someone it has seen looks better than it will on someone new. A column is
judged by three things together: its name, the spelling of its values, and how alike the rows are
that share one. The plainer the first two, the less the third has to show.
"""

import re
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from curvecast.arrays import Indices
from curvecast.data.audit.finding import Finding, option, the_columns
from curvecast.data.audit.state import AS_THE_GROUPS, Audit, spaced
from curvecast.data.likeness import likeness, likeness_by_chance
from curvecast.data.weights_and_groups import as_groups
from curvecast.words import capitalised


def _any_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SOMEONE = _any_of(
    "patient pat pt subject subj usubjid subjid participant respondent person individual speaker "
    "writer author user customer client student donor animal employee owner mrn pid sid uid uuid"
)
_SOMETHING = _any_of(
    "id key family household group session case account member device machine unit document doc "
    "video recording study batch cluster trial"
)
_A_CATEGORY = _any_of(
    "category cat type kind class genre level grade status zip zipcode postcode postal fips region "
    "state county country city district area zone icd icd9 icd10 diag diagnosis drg cpt procedure "
    "product sku model brand make department dept industry naics sic occupation job airport "
    "carrier origin dest destination language version age year month week day hour"
)
_SUFFIXES = _any_of("id no nr num nbr number code key name hash")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")

_OPAQUE = re.compile(
    r"\S+@\S+|(?=.*\d)(?=.*[a-f])[\da-f-]{8,}|(?=.*\d)(?=.*[a-z])[\w+/=]{16,}", re.I
)
_CODE = re.compile(r"(?=.*\d)[^\W\d][\w./#-]*(?: #?\d+)?|\d+(?:[-_/]\w+){2,}|\d+[-_]\d{3,}|#\d+")
_FULL_NAME = re.compile(r"[^\W\d_a-z][\w.'’-]*,?(?: [^\W\d_a-z][\w.'’-]*){1,2}")
_QUANTITY = re.compile(r"[-+$€£]?\.?\d.*")
_WHOLE_NUMBER = re.compile(r"-?\d+")

_FEWEST_PEOPLE = 5
_FEWEST_NAMED = 10
_FEWEST_VALUES = 20
"""With fewer values than these, a column is more likely a category."""
_LEAST_REPEATED_SHARE = 0.1
_MOST_NAMELESS_COUNTS = 20
"""A table with more columns of whole numbers than this holds counts or pixels."""
_JUDGED_ROWS = 4000
_JUDGED_COLUMNS = 40
_JUDGED_VALUES = 200

# Shares of the other columns' variance that lie between the values.
_ALIKE = 0.15
_VERY_ALIKE = 0.3
_FINGERPRINT = 0.5


class _Repeats(NamedTuple):
    name: Hashable
    codes: Indices
    """For each row, in the order of the values. A row without a value has a code of its own."""
    values: list[str]


def check_identifiers(audit: Audit) -> Audit:
    if audit.columns is None:
        return audit
    if audit.groups is not None:
        return _with_given_groups(audit)
    candidates = [each for name in _possible(audit) if (each := _repeats(audit, name))]
    overruled = (*audit.policy.keep, *audit.rows.categorical)
    found = [each for each in candidates if each.name not in overruled and _identifies(audit, each)]
    if not found:
        return audit
    # The fewest values make the largest groups, which most likely hold the others'.
    name, codes, _ = min(
        found, key=lambda each: (not _words(each.name) & _SOMEONE, len(each.values))
    )
    finding = Finding(
        kind="groups",
        text=f"{capitalised(the_columns([name]))} holds repeated identifiers, so the rows that "
        "share one were held out together",
        remedy=f"if new rows will have these same values, add {option('keep', [name])}",
        columns=(str(name),),
    )
    audit = audit.found(finding, groups=as_groups(codes, len(codes)))
    if _is_only_a_name(audit, name):
        audit = audit.without([name], AS_THE_GROUPS)
    return _without_shared_test_rows(audit, name)


def _is_only_a_name(audit: Audit, name: Hashable) -> bool:
    """A number without a telling name may be an honest trait of each group, which does no harm."""
    return name not in audit.number_names or bool(_words(name) & (_SOMEONE | _SOMETHING))


def _with_given_groups(audit: Audit) -> Audit:
    """A column that spells out the user's groups is no feature, and shows the test rows' groups."""
    assert audit.groups is not None
    count = audit.groups.max() + 1
    for name in _possible(audit):
        codes = _codes(audit.rows.X[name])[0]
        is_same = codes.max() + 1 == count == len(np.unique(codes * count + audit.groups))
        if is_same and _is_only_a_name(audit, name) and name not in audit.policy.keep:
            return _without_shared_test_rows(audit.without([name], AS_THE_GROUPS), name)
    return audit


def _without_shared_test_rows(audit: Audit, name: Hashable) -> Audit:
    if audit.rows.test is None or name not in getattr(audit.rows.test[0], "columns", ()):
        return audit
    seen = set(_codes(audit.rows.X[name])[1])
    codes, values = _codes(audit.rows.test[0][name])
    is_shared = np.isin(codes, [code for code, value in enumerate(values) if value in seen])
    if not is_shared.any():
        return audit
    finding = Finding(
        kind="groups",
        text=f"{is_shared.sum():,} of the {len(codes):,} test rows share their '{name}' with "
        "training rows",
        remedy=f"to score them, leave out any groups and add {option('keep', [name])}",
        columns=(str(name),),
    )
    return audit.scoring_only(np.flatnonzero(~is_shared), finding)


def _possible(audit: Audit) -> list[Hashable]:
    """Text, and whole numbers. A dropped column counts: its rows are alike all the same."""
    assert audit.columns
    names: list[Hashable] = []
    counts: list[Hashable] = []
    for name, kind in audit.columns.kinds.items():
        if kind.name in ("CATEGORY", "IDENTIFIER", "DROPPED"):
            names.append(name)
        elif name in audit.columns.numbers:
            head = audit.columns.numbers[name][:_JUDGED_VALUES]
            if not (head % 1 > 0).any():
                (names if _words(name) & (_SOMEONE | _SOMETHING) else counts).append(name)
    if len(counts) <= _MOST_NAMELESS_COUNTS:
        names += counts
    return [name for name in names if name not in audit.left_out or name in audit.rows.drop]


def _codes(column: Any) -> tuple[Indices, list[str]]:
    """Each row's place among the distinct values, and those. Gaps are numbered after them."""
    from curvecast.data.tables.cells import is_missing
    from curvecast.data.tables.frames import as_text, distinct_cells

    codes, cells = distinct_cells(column)
    texts = [as_text(cell).strip() for cell in cells]
    # Shorter first, which sorts whole numbers by their value.
    values = sorted({text for text in texts if not is_missing(text)}, key=lambda t: (len(t), t))
    places = {value: place for place, value in enumerate(values)}
    codes = np.array([places.get(text, -1) for text in texts])[codes]
    codes[codes < 0] = len(values) + np.arange(np.sum(codes < 0))
    return codes, values


def _repeats(audit: Audit, name: Hashable) -> _Repeats | None:
    codes, values = _codes(audit.rows.X[name])
    sizes = np.bincount(codes)[: len(values)]
    rows = len(codes)
    if len(values) < _FEWEST_PEOPLE or 2 * sizes.sum() < rows or 2 * sizes.max() > rows:
        return None
    return (
        _Repeats(name, codes, values) if np.sum(sizes - 1) >= _LEAST_REPEATED_SHARE * rows else None
    )


def _words(name: Hashable) -> frozenset[str]:
    """Of a name such as patient_id. One that goes on, as patient_age does, has none."""
    words = [word.lower() for word in _WORD.findall(str(name))]
    if len(words) == 1 and words[0].endswith("id") and words[0][:-2] in _SOMEONE | _SOMETHING:
        words = [words[0][:-2], "id"]
    is_plain = bool(words) and (words[-1] in _SUFFIXES or len(words) == 1)
    return frozenset(words if is_plain else _A_CATEGORY.intersection(words))


def _identifies(audit: Audit, repeats: _Repeats) -> bool:
    from curvecast.data.tables.cells import is_date

    name, codes, values = repeats
    words = _words(name)
    some = spaced(values, _JUDGED_VALUES)

    def are(spelt: Callable[[str], Any]) -> bool:
        return bool(np.mean([bool(spelt(value)) for value in some]) >= 0.9)

    if words & _A_CATEGORY and not words & _SOMEONE:
        return False
    is_coded = are(_CODE.fullmatch) or are(_OPAQUE.fullmatch)
    is_number = are(_WHOLE_NUMBER.fullmatch)
    if are(is_date) or (are(_QUANTITY.fullmatch) and not (is_number or is_coded)):
        return False
    if words & _SOMEONE and (is_coded or is_number):
        return True
    is_many = len(values) >= _FEWEST_VALUES
    if is_many and (are(_OPAQUE.fullmatch) or words & _SOMEONE or (words & {"id", "key"})):
        return True

    rows = np.flatnonzero(codes <= np.sort(codes)[:_JUDGED_ROWS][-1])
    others = spaced([each for each in audit.number_names if each != name], _JUDGED_COLUMNS)
    in_features = likeness(codes[rows], audit.numbers(rows, others), erratic=is_number)
    in_labels = likeness(codes[rows], audit.targets[rows], erratic=is_number)
    beyond_chance = max(3 * likeness_by_chance(codes[rows]), 0.05)
    if words & _SOMEONE or (words & _SOMETHING and len(values) >= _FEWEST_NAMED):
        is_spelt_so = is_many and (is_coded or is_number)
        return in_features > max(_ALIKE, beyond_chance) or (
            is_spelt_so and in_labels > beyond_chance
        )
    if not is_many or in_labels < beyond_chance:
        return False
    if is_coded:
        return True
    if len(others) < 2 or 3 * len(values) > len(codes):
        return False
    return in_features > (_VERY_ALIKE if is_number or are(_FULL_NAME.fullmatch) else _FINGERPRINT)
