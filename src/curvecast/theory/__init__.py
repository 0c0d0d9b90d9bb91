"""Exact curves of the Gaussian covariate model. Equation numbers are Loureiro et al.'s (2021).

A channel turns a student's state into the hats, and a student turns the hats into a state. A
`System` finds their fixed point, and `regimes` picks the system for each point of a curve.
"""
