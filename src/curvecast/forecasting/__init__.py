"""Forecasts from real rows: the choice of method, the band, plans and comparisons."""
