"""The JSON of `save` and of --json, in format 1. What is infinite or unknown is null.

A key with a default is one that some release did not write. Keys that are not listed are ignored.
"""

from typing import Any, TypeAlias

from msgspec import Struct

from curvecast.data.audit.finding import Finding
from curvecast.records.plan import Saving, Status

FORMAT = 1

Number: TypeAlias = int | float | None


class Stored(Struct, omit_defaults=True):
    pass


class StoredLevel(Stored):
    n: int
    error: Number
    low: Number
    high: Number


class StoredPlan(Stored, omit_defaults=False):
    status: Status
    goal: float
    n: int | None
    low: Number
    high: Number
    floor: Number
    floor_low: Number
    floor_high: Number
    more: int | None = None
    likely: int | None = None
    today: StoredLevel | None = None
    ahead: StoredLevel | None = None
    odds: float | None = None
    even: int | None = None
    next_look: StoredLevel | None = None
    duplicates: int = 0
    cost: float | None = None
    saving: Saving | None = None
    more_if_chosen: tuple[int, int] | None = None


class StoredAnswer(Stored):
    state: str
    sentences: list[str]


class StoredAlarm(Stored):
    finding: str
    remedy: str


class StoredInfinity(Stored):
    """A place among the points where null stands for an infinity."""

    key: str
    point: int
    sign: int


class StoredScoring(Stored):
    name: str
    perfect: float


class StoredCurve(Stored):
    format: int
    task: str
    loss: str
    metric: str
    method: str
    baseline: Number
    points: list[dict[str, Number | bool | str]]
    rows: int | None = None
    test_rows: int | None = None
    features: int | None = None
    classes: int | None = None
    shows_learning: bool | None = None
    in_percent: bool | None = None
    rare_share: float | None = None
    notes: tuple[str, ...] | None = None
    roles: dict[str, str] | None = None
    subject: str | None = None
    named_model: str | None = None
    price: tuple[float, str] | None = None
    infinities: list[StoredInfinity] | None = None
    alarms: list[StoredAlarm] | None = None
    findings: list[Finding] | None = None
    scoring: StoredScoring | None = None
    trend: dict[str, list[Number] | Number] | None = None
    model: dict[str, Any] | None = None
    plan: StoredPlan | None = None
    alternative: "StoredCurve | None" = None
    answer: StoredAnswer | None = None


PLAIN_KEYS = (
    *("task", "loss", "metric", "method", "rows", "test_rows", "features", "classes"),
    *("shows_learning", "in_percent", "rare_share", "notes", "roles", "subject", "named_model"),
)
"""Those that a curve and its JSON hold alike."""


class StoredBest(Stored):
    n: int
    name: str | None
    clear: bool


class StoredCrossing(Stored):
    n: int
    before: str
    after: str
    clear: bool


class StoredStanding(Stored):
    n: int
    name: str | None
    rivals: list[str]


class StoredComparison(Stored, omit_defaults=False):
    format: int
    curves: dict[str, StoredCurve]
    best: list[StoredBest]
    crossings: list[StoredCrossing]
    rivals: list[list[str]] | None = None
    finish: StoredStanding | None = None
    answer: StoredAnswer | None = None
