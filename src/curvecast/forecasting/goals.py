"""A goal and a price, as numbers or as people type them."""

import math
import re
from decimal import Decimal
from typing import Any

import numpy as np

from curvecast.checks import as_number
from curvecast.errors import InputError
from curvecast.forecasting.cautions import warn_of_easy_goal
from curvecast.metrics.metric import Metric
from curvecast.words import Price


def checked_goal(metric: Metric, baseline: float, goal: Any, lam: Any) -> float:
    """In the direction of the metric, or of the score."""
    number = _parsed(goal) if isinstance(goal, str) else goal
    number = as_number("goal", number, minimum=-math.inf if metric.scoring else 0.0)
    if metric.scoring and not metric.perfect:
        # Results show a negated error as the error, so its goal may have either sign.
        number = -abs(number)
    if metric.scoring and number > metric.perfect:
        raise InputError(
            f"goal is {number:g}, but {metric.scoring} is at most {metric.perfect:g}. "
            "Write 0.9 for 90%."
        )
    if metric.is_rate and number >= 1 and not metric.scoring:
        raise InputError(
            f"goal is {number:g}, but an error rate is a share. Write 0.05 for 5%, or for an "
            'accuracy add scoring="accuracy".'
        )
    if np.size(lam) > 1:
        raise InputError(
            'With a goal, lam must be one number or "best", since any size may be next.'
        )
    warn_of_easy_goal(metric, baseline, number)
    return number


def is_in_percent(goal: Any) -> bool:
    return isinstance(goal, str) and "%" in goal


def as_price(cost: Any) -> Price | None:
    if cost is None:
        return None
    text = re.sub(r"(?<=\d),(?=\d\d?(?!\d))", ".", str(cost).strip())  # A decimal comma.
    found = re.fullmatch(r"([$€£¥₹]?) ?(\d{1,9}\.?\d*(?:e-\d+)?|\.\d+) ?([$€£¥₹]?)", text)
    if not found or not float(found[2]) or (found[1] and found[3]):
        raise InputError(
            f"cost takes the price of one label, such as 0.40 or €2, but it is {cost!r}."
        )
    return Price(float(found[2]), found[1] or found[3])


def _parsed(text: str) -> float:
    number = text.strip().removesuffix("%")
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", number):  # As results are printed.
        number = number.replace(",", "")
    try:
        # In binary, 14.1 / 100 is not 0.141.
        return float(Decimal(number).scaleb(-2) if "%" in text else number)
    except (ValueError, ArithmeticError):
        raise InputError(f"goal takes a number such as 0.05 or 5%, but it is {text!r}.") from None
