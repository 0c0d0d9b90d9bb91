"""Forecasts from real rows: the `Forecaster`, its plans, and comparisons."""
