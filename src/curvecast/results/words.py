"""Errors and counts, as a sentence says them."""

_METRICS = {
    "mse": "a mean squared error",
    "mae": "a mean absolute error",
    "relative_mse": "an unexplained share of variance",
    "error": "an error rate",
    "balanced_error": "a balanced error rate",
    "auc_error": "a ranking error (1 − AUC)",
    "log_loss": "a log loss",
}


def in_words(metric: str, value: float) -> str:
    return f"{_METRICS.get(metric, f'a {metric}')} of {figure(value)}"


def rough_count(n: float) -> str:
    return f"{float(f'{n:.2g}'):,.0f}"


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"
