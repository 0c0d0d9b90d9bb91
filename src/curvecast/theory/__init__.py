"""Exact curves of the Gaussian covariate model."""
