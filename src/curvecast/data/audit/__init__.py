"""Checks on rows, one a file. Each says what it saw, and changes what a model gets."""
