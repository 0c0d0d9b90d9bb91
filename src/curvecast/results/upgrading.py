"""What earlier releases left out of their JSON, filled in once, so that nothing else asks."""

import math

import numpy as np

from curvecast.data.audit.finding import Finding
from curvecast.results import schema
from curvecast.words import rough


def upgrade_curve(stored: schema.StoredCurve) -> None:
    if stored.infinities is None:
        # An error that converged is not unknown.
        stored.infinities = [
            schema.StoredInfinity(key, index, 1)
            for index, point in enumerate(stored.points)
            for key in ("test_error", "low", "high")
            if point["converged"]
            and point.get(key, 0) is None
            and (key == "test_error" or stored.rows)
        ]
    plan = stored.plan
    if stored.findings is None:
        stored.findings = [_finding_of(alarm) for alarm in stored.alarms or ()]
        if plan and plan.duplicates:
            text = f"{plan.duplicates:,} rows are duplicates, so they do not count as labels"
            stored.findings.append(Finding(kind="copies", text=text))
    if plan is None:
        return
    if stored.price is None and plan.cost and plan.more:
        stored.price = (plan.cost / plan.more, "")
    if plan.today is None:
        plan.today = _level(stored, stored.rows or 0)
    if plan.ahead is None:
        largest = max(int(point["n"] or 0) for point in stored.points)
        plan.ahead = _level(stored, min(10 * plan.today.n, largest))
        plan.even = plan.n
    if plan.next_look is None and plan.status == "cannot_tell":
        plan.next_look = _level(stored, plan.today.n + rough(plan.today.n))


def upgrade_comparison(stored: schema.StoredComparison) -> None:
    if stored.rivals is None:
        stored.rivals = [
            [] if best.clear else [_runner_up(stored, index)]
            for index, best in enumerate(stored.best)
        ]
    plans = [each.plan for each in stored.curves.values() if each.plan and each.plan.n]
    if stored.finish is None and plans:
        rows = next(iter(stored.curves.values())).rows or 0
        n = max(min(plan.n or 0 for plan in plans), rows)
        nearest = int(np.argmin([abs(math.log(each.n / n)) for each in stored.best]))
        best = stored.best[nearest]
        stored.finish = schema.StoredStanding(best.n, best.name, stored.rivals[nearest])


def _finding_of(alarm: schema.StoredAlarm) -> Finding:
    text = f"{alarm.finding} {alarm.remedy}".strip().removesuffix(".")
    return Finding(kind="alarm", text=text, rank="alarm", acts=False)


def _level(stored: schema.StoredCurve, n: int) -> schema.StoredLevel:
    """Between the points. Outside them it is unknown."""
    keys = ("n", "test_error", "low", "high")
    table = np.array([[point[key] for key in keys] for point in stored.points], float)
    sizes, *columns = table[np.argsort(table[:, 0])].T
    values = (np.interp(np.log(n), np.log(sizes), each, np.nan, np.nan) for each in columns)
    return schema.StoredLevel(n, *map(float, values))


def _runner_up(stored: schema.StoredComparison, index: int) -> str:
    others = [name for name in stored.curves if name != stored.best[index].name]
    errors = np.array([stored.curves[name].points[index]["test_error"] for name in others], float)
    return others[int(np.nan_to_num(errors, nan=np.inf).argmin())]
