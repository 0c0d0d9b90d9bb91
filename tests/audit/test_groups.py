import numpy as np
import pandas as pd
import pytest

FIRST_NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]
SURNAMES = ["Ash", "Birch", "Cole", "Dean", "Eve"]
SPELLINGS = {
    "patient_id": lambda k: k,
    "Subject": lambda k: k + 1.0,
    "PatientID": lambda k: f"P{k:03}",
    "owner": lambda k: f"{(k + 1) * 2654435761 % 2**32:08x}f",
    "contact": lambda k: f"u{k}@example.org",
    "USUBJID": lambda k: f"01-701-{1000 + k}",
    "code": lambda k: f"A{k}",
    "who": lambda k: f"{FIRST_NAMES[k % 6]} {SURNAMES[k // 6]}",
    "v7": lambda k: 100 + 7 * k,
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_identifiers_however_spelt_are_held_out_together(name, visits, audit, error):
    X, y, person = visits
    forecaster = audit(X.assign(**{name: [SPELLINGS[name](k) for k in person]}), y, lam=10)
    assert [each.columns for each in forecaster.findings if each.kind == "groups"] == [(name,)]
    # A nameless number stays a feature, which is harmless once its groups are held out.
    plain = X.assign(v7=100 + 7 * person) if name == "v7" else X
    expected = error(plain, y, groups=person, lam=10)
    assert forecaster.curve([200]).test_error[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "spelling", "count"),
    [
        ("family", lambda k: ["wife", "husband", "child", "other", "alone", "aunt"][k], 6),
        ("family", lambda k: k + 1, 6),
        ("subject", lambda k: ["maths", "art", "music", "latin", "sport", "drama"][k], 6),
        ("region_id", lambda k: k, 30),
        ("zip", lambda k: f"N{k}", 30),
        ("town", lambda k: f"{FIRST_NAMES[k % 6]}{SURNAMES[k // 6].lower()}", 30),
        ("patient_age", lambda k: 20 + k, 30),
        ("v7", lambda k: 100 + k, 30),
        ("weight", lambda k: f"{50 + k} kg", 30),
    ],
)
def test_a_category_or_a_count_is_no_identifier(name, spelling, count, table, found, rng):
    X, y = table
    level = rng.integers(count, size=300)
    effect = rng.standard_normal(count)[level]
    assert found(X.assign(**{name: [spelling(k) for k in level]}), y + effect) == {}


def test_keep_overrules_and_drop_does_not(visits, found):
    X, y, person = visits
    X = X.assign(patient_id=[f"P{k}" for k in person])
    assert "groups" not in found(X, y, keep=["patient_id"])
    assert found(X, y, drop=["patient_id"]) == {"groups": ("patient_id",)}


def test_the_column_of_the_users_own_groups_is_no_feature(visits, error):
    X, y, person = visits
    named = X.assign(who=[f"P{k}" for k in person])
    expected = error(X, y, groups=person, lam=10)
    for groups in ("who", named["who"], pd.MultiIndex.from_arrays([person // 4, person % 4])):
        assert error(named, y, groups=groups, lam=10) == pytest.approx(expected)


@pytest.mark.parametrize("options", [{}, {"groups": "patient_id"}])
def test_no_test_row_is_of_a_group_that_is_trained_on(visits, error, options):
    X, y, person = visits
    X = X.assign(patient_id=person)
    is_trained = (person < 20) & (np.arange(300) % 3 > 0)

    def scored_on(rows):
        test = None if rows is None else (X[rows], y[rows])
        return error(X[is_trained], y[is_trained], 100, test=test, lam=10, **options)

    assert scored_on(~is_trained) == pytest.approx(scored_on(person >= 20))
    assert scored_on(~is_trained & (person < 20)) == pytest.approx(scored_on(None))


def test_a_budget_is_also_in_groups(visits, audit):
    X, y, person = visits
    forecaster = audit(X.assign(patient_id=person), y + 2 * X.x0)
    plan = forecaster.plan(forecaster.curve([900]).test_error[0])
    assert "new groups" in str(plan)
