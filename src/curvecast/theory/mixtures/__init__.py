"""Gaussian classes that share a covariance (Loureiro, Sicuro, Gerbelot and others, 2021).

A row has `width` scores. A held-out row of class k has them normal, with the mean Mₖ and the
covariance Q. V and Q are matrices of that width.
"""
