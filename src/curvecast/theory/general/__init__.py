"""The equations for any loss, teacher, penalty and intercept.

A channel turns a student's state into the hats, and a student turns the hats into a state.
"""
