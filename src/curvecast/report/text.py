"""Numbers and users' words, as a terminal or a page should show them."""

import math
from typing import Any

from curvecast.data.tables.names import inert as inert


def number(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return "n/a"
    rounded = float(f"{value:.{digits}g}")
    if min(10**digits, 1e3) <= abs(rounded) < 1e7:
        return f"{rounded:,.0f}"
    return f"{value:#.{digits}g}".rstrip(".") if value else "0"


def size(n: float) -> str:
    return f"{n:,.0f}" if n == round(n) else f"{n:,.6g}"


def band(point: dict[str, Any]) -> str:
    return f"{number(point['low'], 3)} to {number(point['high'], 3)}"


def trained(point: dict[str, Any]) -> str:
    if point.get("measured") is None:
        return ""
    return f"{number(point['measured'])} ± {number(point['standard_error'], 2)}"
