"""Forecasts beyond a pilot on many data sets, and the refit of their constants."""
