"""Flags that several commands share."""

import re
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from curvecast.errors import InputError

if TYPE_CHECKING:
    from curvecast.results.words import Price

MetricName = Annotated[
    str,
    Option(help="error, balanced_error, auc_error, log_loss; mse, mae, relative_mse; or auto."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else.")]
Csv = Annotated[Path | None, Option(help="Write the points to this CSV file.")]
Plot = Annotated[Path | None, Option(help="Draw the curve to this .png, .pdf or .svg file.")]

LOSSES_HELP = "square, absolute, huber, logistic, hinge or squared_hinge."
LAM_HELP = 'The penalty: a number, one for each size, or "best".'
SIZES_HELP = "Training sizes, as in 100,1000,10000."


def parse_numbers(flag: str, text: str, example: str) -> list[float]:
    words = re.split(r"[,;\s]+", text.strip(" ,[]"))
    if any(re.fullmatch(r"0\d\d", word) for word in words):
        raise InputError(
            f"{flag} {text}: commas separate values, so write plain numbers, as in {example}."
        )
    try:
        return [float(word) for word in words]
    except ValueError:
        raise InputError(f"{flag} takes {example}, but it is {text!r}.") from None


def parse_goal(text: str | None) -> float | None:
    if text is None:
        return None
    number = text.strip().removesuffix("%")
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", number):  # As results are printed.
        number = number.replace(",", "")
    try:
        # In binary, 14.1 / 100 is not 0.141.
        return float(Decimal(number).scaleb(-2) if "%" in text else number)
    except (ValueError, ArithmeticError):
        raise InputError(f"--goal takes a number such as 0.05 or 5%, but it is {text!r}.") from None


def parse_price(text: str | None) -> "Price | None":
    from curvecast.results.words import Price

    if text is None:
        return None
    found = re.fullmatch(r"([$€£¥₹]?) ?(\d{1,9}\.?\d*|\.\d+)", text.strip())
    if not found or not float(found[2]):
        raise InputError(
            f"--cost takes the price of one label, such as 0.40 or €2, but it is {text!r}."
        )
    return Price(float(found[2]), found[1])


def parse_sizes(text: str | None) -> list[float] | None:
    if text is None:
        return None
    return parse_numbers("--sizes", text, "a list such as 100,1000,10000")


def parse_lam(text: str) -> list[float] | str:
    if text.strip().lower() == "best":
        return "best"
    if re.fullmatch(r"0,\d+", text.strip()):
        raise InputError(f"--lam {text} is ambiguous. Write a decimal point, or 0.0 in a list.")
    return parse_numbers("--lam", text, 'a number such as 0.1, a list of them, or "best"')
