"""Errors and counts, as a sentence says them."""

from curvecast.learner.metrics import METRICS


def in_words(metric: str, value: float) -> str:
    phrase = METRICS[metric].phrase if metric in METRICS else f"a {metric}"
    return f"{phrase} of {figure(value)}"


def rough_count(n: float) -> str:
    return f"{float(f'{n:.2g}'):,.0f}"


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"
