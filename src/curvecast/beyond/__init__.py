"""Sizes beyond the pilot: a Gaussian model of the population gives the curve's shape."""
