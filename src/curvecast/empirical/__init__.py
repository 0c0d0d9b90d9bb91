"""Curves forecast from real rows."""
