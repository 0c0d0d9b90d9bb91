"""Forecasts against real training, inside a data set and beyond a pilot."""
