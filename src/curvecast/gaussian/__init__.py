"""Gaussian models of the data: spectra, teachers, kernels and the limits of random features."""
